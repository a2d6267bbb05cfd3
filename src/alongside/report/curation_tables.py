"""Summaries of `data curate` and `data label`, as JSON values and as tables."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import polars as pl

from alongside.analysis.curation import RULES, Curated, Filters
from alongside.analysis.groups import group_agreement
from alongside.analysis.responses import response_agreement
from alongside.analysis.summary.influence import Influence
from alongside.report.dataset_summary import GHOSTS, INFLUENCED, percent, where_ghosts
from alongside.report.tables import Table, number
from alongside.world.categories import RESPONSES
from alongside.world.scene import Scene

NAMED = 8  # removed tracks that a table names, per rule


def curation_summary(results: Mapping[str, Curated], filters: Filters) -> dict[str, Any]:
    removed: dict[str, list[dict[str, Any]]] = {rule: [] for rule in RULES}
    for name, result in results.items():
        for agent, rule, value in result.removed.iter_rows():
            removed[rule].append({"scene": name, "agent": agent, "value": value})
    return {
        "settings": asdict(filters),
        "scenes": len(results),
        "kept": sum(len(_people(result.scene)) for result in results.values()),
        "filled": sum(result.filled for result in results.values()),
        "removed": removed,
    }


def curation_tables(summary: dict[str, Any]) -> list[Table]:
    rows = []
    for rule, tracks in summary["removed"].items():
        names = [f"{one['scene']}/" * (summary["scenes"] > 1) + one["agent"] for one in tracks[:NAMED]]
        limit = summary["settings"][RULES[rule].setting]
        limit_text = "off" if limit is None else f"{limit:g} {RULES[rule].unit}"
        rows.append([rule, limit_text, f"{len(tracks):,}", ", ".join(names + ["…"] * (len(tracks) > NAMED))])
    total = summary["kept"] + sum(map(len, summary["removed"].values()))
    note = (
        f"Kept {summary['kept']:,} of {total:,} people, and filled in {summary['filled']:,} points. "
        "A track counts under the first rule that it broke. --json lists them all, with their values."
    )
    return [Table("Removed tracks", ["Rule", "Limit", "Tracks", "Which"], rows, note)]


def label_summary(scenes: Mapping[str, Scene]) -> dict[str, Any]:
    """Count the labels. The scenes must already have both response labels and detected groups."""
    counts = Counter(
        row for scene in scenes.values() for row in _people(scene)["response_origin", "response"].iter_rows()
    )
    origins = sorted({origin for origin, _ in counts if origin})
    agreement = response_agreement(scenes)
    detected = [_people(scene)["detected_group"].drop_nulls() for scene in scenes.values()]
    return {
        "people": counts.total(),
        "responses": {origin: {one: counts[origin, one] for one in RESPONSES} for origin in origins},
        "agreement": agreement and agreement._asdict() | {"confusion": agreement.confusion.to_dicts()},
        "groups": sum(groups.n_unique() for groups in detected),
        "people_in_groups": sum(map(len, detected)),
        "group_agreement": {
            name: scores._asdict() for name, scene in scenes.items() if (scores := group_agreement(scene))
        },
    }


def label_tables(summary: dict[str, Any]) -> list[Table]:
    titles = [response.capitalize() for response in RESPONSES]
    rows = [[origin, *(f"{n:,}" for n in counts.values())] for origin, counts in summary["responses"].items()]
    unlabelled = summary["people"] - sum(sum(counts.values()) for counts in summary["responses"].values())
    note = (
        f"People who are never in view with a robot have no label: {unlabelled:,} of {summary['people']:,}."
    )
    note += "" if rows else " If an agent is a robot, name it with --robot."
    tables = [Table("Responses to the robot", ["Labels by", *titles], rows, note)]
    if agreement := summary["agreement"]:
        rows = [[row["data"], *(f"{row[one]:,}" for one in RESPONSES)] for row in agreement["confusion"]]
        note = (
            f"Columns are the heuristic's. The two agree on {agreement['share']:.1%} of "
            f"{agreement['tracks']:,} tracks, and Cohen's kappa is {number(agreement['kappa'])}."
        )
        tables.append(Table("Agreement with the data's labels", ["Data's label", *titles], rows, note))
    rows = [[name, *map(number, scores.values())] for name, scores in summary["group_agreement"].items()]
    note = f"Found {summary['groups']:,} groups, with {summary['people_in_groups']:,} people."
    note += " Scores are over pairs, against the data's own groups, which are kept." * bool(rows)
    return [*tables, Table("Walking groups", ["Scene", "Precision", "Recall", "F1"], rows, note)]


def influence_tables(found: Influence) -> list[Table]:
    if not found.with_robot:
        return []
    row = [f"{found.tracks:,}", f"{found.influenced:,}", percent(found.share), percent(found.ghost)]
    header = ["Labelled", "Influenced", *INFLUENCED]
    return [
        Table("Influenced by the robot", header, [row], GHOSTS + where_ghosts(found).replace("Its", "The"))
    ]


def _people(scene: Scene) -> pl.DataFrame:
    return scene.agents.filter(scene.agents["kind"] == "person")
