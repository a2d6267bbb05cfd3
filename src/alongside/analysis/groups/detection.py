"""Who walks with whom, and how well that agrees with the groups that came with the data."""

from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from alongside.analysis.groups.companions import time_together
from alongside.analysis.smoothing import INSTANT
from alongside.analysis.together import MOST_COMPANY, VELOCITY_DIFFERENCE
from alongside.errors import AlongsideError
from alongside.files.settings import CheckedSettings, setting
from alongside.world.meta import Step
from alongside.world.scene import Scene


@dataclass(frozen=True)
class Grouping(CheckedSettings):
    """When two people count as companions. A group is everyone joined by a chain of companions."""

    max_distance: float = setting(1.5, ge=0.1, le=10)  # m
    max_velocity_difference: float = setting(VELOCITY_DIFFERENCE, gt=0)  # m/s
    min_share: float = setting(0.7, ge=0, le=1)  # of the walking time of whichever walks less
    min_time: float = setting(3.0, ge=0)  # s
    # People within 4 m going one's way; among more, closeness says nothing.
    max_company: int = setting(MOST_COMPANY, ge=1, le=1000)


class GroupAgreement(NamedTuple):
    """Over pairs of people in one group. A share of no pairs is None."""

    precision: float | None
    recall: float | None
    f1: float | None


def detect_groups(scene: Scene, settings: Grouping = Grouping()) -> Scene:
    """Write `detected_group` and `group_origin`, and `group` unless the data has groups of its own."""
    pairs, together, walked = time_together(
        scene, settings.max_distance, settings.max_velocity_difference, settings.max_company
    )
    needed = np.maximum(settings.min_time, settings.min_share * walked[pairs].min(axis=1))
    links = pairs[together >= needed - INSTANT]
    graph = coo_array((np.ones(len(links)), (links[:, 0], links[:, 1])), shape=(len(walked), len(walked)))
    _, parts = connected_components(graph, directed=False)
    numbers = pl.Series(parts).set(pl.Series(np.bincount(parts)[parts] < 2), None).rank("dense")
    detected, given = numbers.cast(pl.String), _given_groups(scene)
    group, origin = (given, "data") if given.count() else (detected, "detected")
    columns = {
        "detected_group": detected,
        "group": group,
        "group_origin": pl.when(group.is_not_null()).then(pl.lit(origin)),
    }
    return scene.with_columns(Step(name="detect_groups", arguments=asdict(settings)), agents=columns)


def group_agreement(scene: Scene) -> GroupAgreement | None:
    """The detected groups against the data's, among people with a track. None if the data has no groups."""
    given = _given_groups(scene)
    if not given.count():
        return None
    if "detected_group" not in scene.agents.columns:
        raise AlongsideError("This scene has no detected groups to compare. Call detect_groups on it first.")
    is_tracked = pl.Series(np.diff(scene.packed.bounds) > 0)
    people = scene.agents.with_columns(group=given).filter(is_tracked, kind="person")

    def pairs(*columns: str) -> int:
        sizes = people.drop_nulls(columns).group_by(columns).len()["len"].cast(pl.Int64)
        return int((sizes * (sizes - 1) // 2).sum())

    both, found, true = pairs("group", "detected_group"), pairs("detected_group"), pairs("group")
    shares = ((both, found), (both, true), (2 * both, found + true))
    return GroupAgreement(*(part / whole if whole else None for part, whole in shares))


def _given_groups(scene: Scene) -> pl.Series:
    """`group`, without what an earlier detection put there."""
    if "group_origin" not in scene.agents.columns:
        return scene.agents["group"]
    is_given = pl.col("group_origin").cast(pl.String).ne_missing("detected")
    return scene.agents.select(pl.when(is_given).then("group")).to_series()
