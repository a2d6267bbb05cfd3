"""The log of control cycles. As in Bi³, each has its prediction, goal and command."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from alongside.world.arrays import Floats
from alongside.world.robot import Command, Point, Pose


class Cycle(NamedTuple):
    time: float
    pose: Pose
    goal: Point
    command: Command
    status: str
    reason: str
    planning_s: float  # wall clock
    path: Floats  # (points, 2): the robot's plan
    people: Sequence[str]  # those who were predicted
    prediction: Floats  # (people, 12, 2): the most likely one, 0.4 s apart


def as_table(cycles: Sequence[Cycle]) -> pl.DataFrame:
    """One row per cycle. Paths and predictions are rounded to 1 mm, which shrinks the file by two thirds."""
    schema: dict[str, Any] = {
        "time": pl.Float64,
        "pose": pl.Array(pl.Float64, 3),
        "goal": pl.Array(pl.Float64, 2),
        "command": pl.Array(pl.Float64, 2),
        "status": pl.String,
        "reason": pl.String,
        "planning_s": pl.Float64,
        "people": pl.List(pl.String),
    }
    table = pl.DataFrame({name: [getattr(cycle, name) for cycle in cycles] for name in schema}, schema=schema)
    return table.with_columns(
        path=_ragged([cycle.path for cycle in cycles]),
        prediction=_ragged([cycle.prediction for cycle in cycles]),
    )


def _ragged(arrays: list[Floats]) -> pl.Series:
    """A list per array, of its rows. Given a list of arrays, Polars would convert number by number."""
    flat, lengths = pl.Series(np.concatenate(arrays).round(3)), np.array([len(array) for array in arrays])
    starts = (np.cumsum(lengths) - lengths).tolist()
    rows = [flat.slice(start, size).implode() for start, size in zip(starts, lengths.tolist(), strict=True)]
    return pl.concat(rows, rechunk=True)
