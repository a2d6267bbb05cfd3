"""Breaks in a track: teleports are measured, and short dropouts filled."""

import math

import numpy as np
import polars as pl

from alongside.analysis.smoothing import INSTANT
from alongside.jit import inline, kernel
from alongside.world.arrays import Floats, Ints
from alongside.world.scene import Scene

DROPOUT = 1.5  # usual steps; a longer step lacks a frame
JITTER = 0.5  # m; seven standard deviations of a step between points with 5 cm of noise
RUN_UP = 0.35  # s, over which the speed on either side of a suspect step is taken
BURST = 10  # a usual step this many times under the mean shows stamps that came in bursts
ROUNDS = 8


@kernel
def own_step(time: Floats, longest_step: float) -> float:
    """The mean of a track's steps that are no dropouts. It has two points or more."""
    total = 0.0
    for row in range(1, len(time)):
        total += min(time[row] - time[row - 1], longest_step)
    mean = total / (len(time) - 1)
    step = mean
    for _ in range(ROUNDS):  # the mean falls as dropouts are left out, which shows up shorter ones
        lower = _mean_step(time, DROPOUT * step)
        if not 0 < lower < step:
            break
        step = lower
    return step if mean < BURST * step else mean


@inline
def _mean_step(time: Floats, below: float) -> float:
    total, count = 0.0, 0
    for row in range(len(time) - 1):
        took = time[row + 1] - time[row]
        total += took if took < below else 0.0
        count += took < below
    return total / max(count, 1)


@inline
def time_seen(time: Floats, step: float) -> float:
    """A track's duration without its missing frames."""
    seen = 0.0
    for row in range(1, len(time)):
        took = time[row] - time[row - 1]
        seen += took if took < DROPOUT * step else step
    return seen


@inline
def is_feasible(distance: float, took: float, speed: float) -> bool:
    return distance <= speed * took + JITTER


@kernel
def longest_jump(time: Floats, x: Floats, y: Floats, speed: float) -> float:
    """The most by which a step outruns both `speed` and the track's own speed around it, in metres."""
    longest = 0.0
    for row in range(1, len(time)):
        took, squared = time[row] - time[row - 1], (x[row] - x[row - 1]) ** 2 + (y[row] - y[row - 1]) ** 2
        if squared > (speed * took + longest) ** 2:
            # A cyclist is fast on both sides of a step; a tracker's glitch is not.
            own = min(_speed_from(time, x, y, row - 1, -1), _speed_from(time, x, y, row, 1))
            longest = max(longest, math.sqrt(squared) - took * (max(speed, own) if own < math.inf else speed))
    return longest


@kernel
def _speed_from(time: Floats, x: Floats, y: Floats, row: int, direction: int) -> float:
    other = row
    while 0 <= other + direction < len(time) and abs(time[other] - time[row]) < RUN_UP:
        other += direction
    if other == row:
        return math.inf
    return float(math.hypot(x[other] - x[row], y[other] - y[row]) / abs(time[other] - time[row]))


def filled_points(
    scene: Scene, kept: Ints, steps: Floats, max_gap: float, speed: float
) -> tuple[pl.DataFrame, Ints, int]:
    """The points of the `kept` agents with dropouts filled, how many each has, and how many are new.

    `steps` has each agent's own step, or infinity for an agent who is to be left alone.
    """
    bounds, time, x, y, _, _ = scene.packed
    before, missing = _dropouts(bounds, time, x, y, kept, steps, max_gap, speed).T.copy()
    points = scene.points
    if "filled" not in points.columns:
        points = points.with_columns(pl.repeat(False, len(points), eager=True).alias("filled"))
    added = np.bincount(bounds.searchsorted(before, "right") - 1, missing, len(steps)).astype(np.int64)
    counts = (np.diff(bounds) + added)[kept]
    if len(before) or counts.sum() < len(points):
        order = pl.Series(_order(bounds, kept, before, missing, counts.sum()))
        rows, parts = before.repeat(missing), missing.repeat(missing) + 1
        along = (np.arange(1, len(rows) + 1) - (missing.cumsum() - missing).repeat(missing)) / parts
        # A column at a time, so that no more than one is ever held twice.
        points = pl.DataFrame(
            [column.append(_between(column, rows, along)).gather(order) for column in points]
        )
    return points, counts, int(missing.sum())


def _between(column: pl.Series, rows: Ints, along: Floats) -> pl.Series:
    """A column's values a fraction `along` of the way from each of `rows` to the next row."""
    first, second = column.gather(rows), column.gather(rows + 1)
    if column.name in ("time", "x", "y"):
        return first + (second - first) * pl.Series(along)
    if column.name == "yaw":
        return _wrapped(first + _wrapped(second - first) * pl.Series(along))
    if column.name == "filled":
        return pl.repeat(True, len(rows), eager=True)
    # A user's number may be a height, an angle or an id, so only a value that did not change is carried.
    return pl.select(pl.when(first == second).then(first)).to_series()


def _wrapped(angles: pl.Series) -> pl.Series:
    return (angles + math.pi) % math.tau - math.pi


@kernel
def _dropouts(
    bounds: Ints, time: Floats, x: Floats, y: Floats, kept: Ints, steps: Floats, max_gap: float, speed: float
) -> Ints:
    """(dropouts, 2): the row before each that is to be filled, and how many points it lacks."""
    found = []
    for agent in kept:
        for row in range(bounds[agent], bounds[agent + 1] - 1):
            took = time[row + 1] - time[row]
            is_dropout = DROPOUT * steps[agent] < took <= max_gap + INSTANT
            if is_dropout and is_feasible(math.hypot(x[row + 1] - x[row], y[row + 1] - y[row]), took, speed):
                found.append(row)
                found.append(round(took / steps[agent]) - 1)
    return np.array(found, np.int64).reshape(-1, 2)


@kernel
def _order(bounds: Ints, kept: Ints, before: Ints, missing: Ints, total: int) -> Ints:
    """Where each row of the result comes from. New points are numbered on from the scene's last row."""
    order = np.empty(total, np.uint32)
    place, dropout, new = 0, 0, bounds[-1]
    for agent in kept:
        for row in range(bounds[agent], bounds[agent + 1]):
            order[place] = row
            place += 1
            if dropout < len(before) and before[dropout] == row:
                for _ in range(missing[dropout]):
                    order[place] = new
                    place, new = place + 1, new + 1
                dropout += 1
    return order
