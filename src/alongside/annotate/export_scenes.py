"""The project's scenes, with the responses that people have given."""

from collections import Counter, defaultdict
from pathlib import Path

import polars as pl

from alongside.annotate.project import Project
from alongside.annotate.store.database import Row
from alongside.world.meta import Step
from alongside.world.scene import Scene
from alongside.world.stored import write_scene

# Each column of a scene's agents, and what of a label fills it.
_COLUMNS = {
    "response_origin": "origin",
    "response_by": "maker",
    "response_corrected_by": "corrected_by",
    "response_reviewed_by": "reviewed_by",
    "response_review": "outcome",
}


def write_scenes(
    project: Project, labels: list[Row], folder: Path, *, accepted_only: bool
) -> tuple[dict[str, int], list[str]]:
    """Returns how many tracks have a response of each origin, and notes."""
    from alongside.analysis.responses.labelling import given_responses, label_responses

    chosen: dict[str, dict[str, Row]] = defaultdict(dict)
    for label in labels:
        chosen[label["item"]][label["agent"]] = label
    replaced, origins = 0, Counter[str]()
    for name, scene in project.tracks.scenes.items():
        given = given_responses(scene.agents)[0]
        replaced += given.filter(scene.agents["agent"].is_in(list(chosen[name]))).count()
        labelled = label_responses(_with_responses(scene, chosen[name], given))
        if accepted_only:  # the heuristic's answer stays in its own column, `heuristic_response`
            kept = dict(zip(("response", "response_origin"), given_responses(labelled.agents), strict=True))
            labelled = labelled.with_columns(Step(name="accepted_only"), agents=kept)
        origins.update(labelled.agents["response_origin"].drop_nulls())
        write_scene(labelled, folder / f"{name}.parquet")
    note = (
        f"{replaced:,} responses that came with the data gave way to labels, and are in `earlier_response`."
    )
    return dict(origins), [note] if replaced else []


def _with_responses(scene: Scene, labels: dict[str, Row], given: pl.Series) -> Scene:
    def column(name: str, values: list[str | None]) -> pl.Expr:
        before = scene.agents.get_column(name, default=pl.Series([None] * len(given), dtype=pl.String))
        return pl.col("agent").replace_strict(list(labels), values, default=before, return_dtype=pl.String)

    if not labels:
        return scene
    rows = labels.values()
    columns = {"response": column("response", [label["value"]["response"] for label in rows])}
    columns |= {name: column(name, [label[key] for label in rows]) for name, key in _COLUMNS.items()}
    if given.count():
        columns["earlier_response"] = pl.when(pl.col("agent").is_in(list(labels))).then(given)
    return scene.with_columns(Step(name="annotate"), agents=columns)
