"""The log of control cycles. As in Bi³, each has its prediction, goal and command."""

from collections.abc import Mapping, Sequence, Sized
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from alongside.world.arrays import Floats
from alongside.world.robot import Command, Point, Pose


class Cycle(NamedTuple):
    """One call of a controller: where the robot was, what it expected, and what it commanded."""

    time: float
    pose: Pose  # as the controller was told it
    goal: Point
    command: Command
    status: str
    reason: str
    planning_s: float  # wall clock
    path: Floats  # (points, 2): the robot's plan
    people: Sequence[str]  # those who were predicted
    prediction: Floats  # (people, 12, 2): the most likely one, 0.4 s apart
    sensed: Mapping[str, Sequence[float]] | None = None  # in a simulation: the people that it was told of
    seen_at: float | None = None  # s, the time at which that was true
    costs: Mapping[str, float] | None = None  # of the plan, by term


def as_table(cycles: Sequence[Cycle]) -> pl.DataFrame:
    """One row per cycle. Paths and predictions are rounded to 1 mm, which shrinks the file by two thirds."""
    logged = dict(zip(Cycle._fields, zip(*cycles, strict=True), strict=True))
    commands, paths, people, predictions = (
        logged[name] for name in ("command", "path", "people", "prediction")
    )
    sensed, costs = logged["sensed"], logged["costs"]
    ids = pl.Series([person for cycle in people for person in cycle], dtype=pl.String)
    width = max(map(len, commands))  # a holonomic robot's has a turn rate only while it turns
    table = pl.DataFrame(
        {
            "time": np.array(logged["time"], float),
            "pose": np.array(logged["pose"], float),
            "goal": np.array(logged["goal"], float),
            "command": np.array([(*command, 0.0)[:width] for command in commands], float),
            "status": logged["status"],
            "reason": logged["reason"],
            "planning_s": np.array(logged["planning_s"], float),
            "people": _split(ids, people),
            "path": _split(pl.Series(np.concatenate(paths).round(3)), paths),
            "prediction": _split(pl.Series(np.concatenate(predictions).round(3)), predictions),
        }
    )
    if terms := dict.fromkeys(term for cycle in costs for term in cycle or ()):
        columns = {
            str(term): np.array([(one or {}).get(term, 0) for one in costs], np.float32) for term in terms
        }
        table = table.with_columns(pl.DataFrame(columns).to_struct("costs"))
    if sensed[0] is None:  # a real robot's scene is itself what was sensed
        return table
    positions = np.reshape([position for cycle in sensed for position in cycle.values()], (-1, 2))
    return table.with_columns(
        seen_at=np.array(logged["seen_at"], float),
        sensed_ids=_split(
            pl.Series([person for cycle in sensed for person in cycle], dtype=pl.String), sensed
        ),
        sensed=_split(pl.Series(positions.round(3)), sensed),
    )


def _split(flat: pl.Series, parts: Sequence[Sized]) -> pl.Series:
    """Cut `flat` into lists with the lengths of `parts`. Polars would convert `parts` number by number."""
    ends = pairwise(accumulate(map(len, parts), initial=0))
    return pl.Series([flat.slice(start, stop - start) for start, stop in ends])
