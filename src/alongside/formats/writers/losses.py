"""What is lost when a scene is written in a simpler format, and the notes that tell the user."""

from collections.abc import Collection, Iterable

import numpy as np
import polars as pl

from alongside.errors import AlongsideError
from alongside.world.filled import without_filled
from alongside.world.scene import Scene


class NothingToWriteError(AlongsideError):
    """The format holds nothing of this scene."""


def some(names: Iterable[object]) -> str:
    """The first four names, and how many more there are."""
    listed = list(map(str, names))
    return ", ".join(listed[:4]) + (f" and {len(listed) - 4:,} more" if len(listed) > 4 else "")


def not_kept(scene: Scene, kinds: Collection[str], kept: Collection[str]) -> list[str]:
    """Notes on what is lost if only these `kinds` are written, with their positions and columns `kept`."""
    agents = scene.agents
    is_seen = pl.Series(np.diff(scene.packed.bounds) > 0)
    is_held = agents["kind"].is_in(list(kinds))
    if not (is_seen & (is_held if "other" in kinds else agents["kind"] == "person")).any():
        whose, other = ("person's ", " or plain .csv") if is_seen.any() else ("", "")
        raise NothingToWriteError(f"The scene has no {whose}track. Write it as .parquet{other}.")
    gone = {
        "Robots": ~is_held & (agents["kind"] == "robot"),
        "Agents that are neither people nor robots": ~is_held & (agents["kind"] == "other"),
        "Agents without a position": is_held & ~is_seen,
    }
    notes = [
        f"{who} are left out: {some(agents['agent'].filter(are))}." for who, are in gone.items() if are.any()
    ]
    lost = [
        column.name
        for column in (*scene.points, *agents.filter(is_held))
        if column.name not in ("time", "agent", "kind", "x", "y", "response_origin", *kept)
        and column.null_count() < len(column)
    ]
    lost += [name for name in ("site", "condition", "split", "places") if getattr(scene.meta, name)]
    lost += ["the workspace"] * (scene.workspace is not None)
    lost += ["the record of processing"] * any(step.name != "read" for step in scene.meta.steps)
    return notes + [f"Not kept: {', '.join(dict.fromkeys(lost))}."] * bool(lost)


def measured(scene: Scene) -> tuple[Scene, list[str]]:
    """Drop interpolated points, for a format that cannot mark them. They would look like measurements."""
    kept = without_filled(scene, keep_smoothing=True)
    count = len(scene.points) - len(kept.points)
    return kept, [f"Filled points are left out, as the format cannot mark them: {count:,}."] * bool(count)


def whole_ids(scene: Scene) -> tuple[pl.Series, list[str]]:
    """An integer id for each person, and a note on any renumbering. Ids that are integers are kept."""
    names, is_person = scene.agents["agent"], scene.agents["kind"] == "person"
    own = pl.when(is_person & names.str.contains(r"^(0|-?[1-9][0-9]{0,14})$")).then(names)
    ids = pl.select(own).to_series().cast(pl.Int64)
    is_new = is_person & ids.is_null()
    ids = ids.fill_null(is_new.cum_sum().cast(pl.Int64) + max(ids.drop_nulls().to_list(), default=0))
    pairs = (
        f"{name} is {number}" for name, number in zip(names.filter(is_new), ids.filter(is_new), strict=True)
    )
    return ids, [f"Ids are renumbered: {some(pairs)}."] * is_new.any()
