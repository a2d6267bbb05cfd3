"""The cost, as weighted residuals with their slopes. Those that are 0 within a limit are left out there."""

from typing import Any, NamedTuple

import numpy as np

from alongside.forces.bodies import Records
from alongside.forces.walls import WALLS_FELT, Walls
from alongside.jit import Record, inline, routine
from alongside.predict.cohan.bands import (
    NODES,
    NOW,
    Points,
    Weights,
    dot,
    length,
    meets_wall,
    to_next_wall,
    unit,
)
from alongside.predict.forecast import STEP, STEPS
from alongside.world.arrays import Ints

RATE = 1 / STEP
HASTE = 1.5  # 1/s of speed over distance, above which the robot is too fast for how near it is
SOFTENING = 0.3  # m, which keeps that ratio finite
IN_A_WALL = 1e6  # the cost of a step through a wall, which is more than it could ever save

# A row of the Jacobian. Its slopes are by three successive points of one band, or by two each of two bands.
ROW = np.dtype(
    [("value", np.float64), ("slope", np.complex128, 4), ("first", np.int64), ("other", np.int64)], align=True
)
ALONE = -1  # as `other`
ROWS_PER_BAND, ROWS_PER_PAIR = (7 + WALLS_FELT) * STEPS + 1, 3 * STEPS


class Costs(NamedTuple):
    weights: Weights
    robot_gap: float  # m between surfaces
    people_gap: float


@routine
def linearise(
    points: Points, bands: Records, pairs: Ints, walls: Walls, costs: Costs, rows: Records
) -> tuple[float, int]:
    """Fill `rows` at `points`, which are the bands end to end. Return the cost and the number of rows."""
    cost = 0.0
    count: Any = np.int64(0)  # a literal 0 would have every term compiled twice
    for index in range(len(bands)):
        band = bands[index]
        for node in range(NOW + 1, NODES if band.moves else 0):
            at = index * NODES + node
            count = _motion(points, at, band, costs.weights, rows, count)
            to_wall = 0j
            for _ in range(WALLS_FELT if band.clearance else 0):
                to_wall = to_next_wall(walls, points[at], to_wall)
                short = band.clearance - length(to_wall)
                if to_wall == 0 or short < 1e-9:
                    break
                count = _own(rows, count, costs.weights.obstacles, short, at, unit(to_wall), 1.0, 0.0, 0.0)
            if band.clearance and meets_wall(walls, points[at - 1], points[at] - points[at - 1]):
                cost += IN_A_WALL
    for pair in range(len(pairs)):
        count = _encounter(points, bands, pairs[pair, 0], pairs[pair, 1], costs, rows, count)
    for row in range(count):
        cost += rows[row].value * rows[row].value
    return cost, count


@inline
def _motion(points: Points, at: int, band: Record, weights: Weights, rows: Records, count: int) -> int:
    """Keeping to the route and its timing, smoothly and within the limits."""
    node = at % NODES
    ahead, aside, off = band.heading[node], 1j * band.heading[node], points[at] - band.route[node]
    velocity = (points[at] - points[at - 1]) * RATE
    change = (velocity - (points[at - 1] - points[at - 2]) * RATE) * RATE
    hurry = velocity - (band.route[node] - band.route[node - 1]) * RATE

    route = weights.robot_route if band.is_robot else weights.person_route
    count = _own(rows, count, route, dot(off, aside), at, aside, 1.0, 0.0, 0.0)
    if node == NODES - 1:
        time = weights.robot_time if band.is_robot else weights.person_time
        count = _own(rows, count, time, dot(off, ahead), at, ahead, 1.0, 0.0, 0.0)
    count = _own(rows, count, weights.pace, dot(hurry, ahead), at, ahead, 0.0, RATE, 0.0)
    count = _own(rows, count, weights.shortest_path, dot(hurry, aside), at, aside, 0.0, RATE, 0.0)
    count = _own(rows, count, weights.smoothness, change.real, at, 1 + 0j, 0.0, 0.0, RATE * RATE)
    count = _own(rows, count, weights.smoothness, change.imag, at, 1j, 0.0, 0.0, RATE * RATE)
    over = length(velocity) - band.max_speed
    if over > 1e-9:  # not by rounding, for one who is at the limit
        count = _own(rows, count, weights.speed_limit, over, at, unit(velocity), 0.0, RATE, 0.0)
    over = length(change) - band.max_acceleration
    if over > 1e-9:
        count = _own(rows, count, weights.acceleration_limit, over, at, unit(change), 0.0, 0.0, RATE * RATE)
    return count


@routine
def _encounter(
    points: Points, bands: Records, a: int, b: int, costs: Costs, rows: Records, count: int
) -> int:
    """Between person `a` and `b`, who may be the robot."""
    one, other, weights = bands[a], bands[b], costs.weights
    safe = one.radius + other.radius + (costs.robot_gap if other.is_robot else costs.people_gap)
    if not other.is_robot:  # people who are nearer than that already, as companions are, are content with it
        safe = min(safe, length(one.position - other.position))
    for node in range(NOW + 1, NODES):
        i, j = a * NODES + node, b * NODES + node
        before, after = points[i - 1] - points[j - 1], points[i] - points[j]  # from b to a
        move = after - before

        # Safety is taken at the closest approach within the step, so that nobody slips between points.
        share = min(max(-dot(before, move) / (dot(move, move) + 1e-18), 0.0), 1.0)
        short = safe - length(before + share * move)
        if short > 1e-9:
            slope = -(2 * short + 1) * unit(before + share * move)
            weight = weights.robot_safety if other.is_robot else weights.people_safety
            by_move = (share - 0.5) * slope
            count = _shared(rows, count, weight, short * short + short, i, j, slope, by_move, 0j)
        if not other.is_robot:
            continue

        apart, own_move = 0.5 * (before + after), points[j] - points[j - 1]
        nearness = 1 / np.sqrt(dot(apart, apart) + SOFTENING * SOFTENING)
        away = apart * nearness
        closing = max(-dot(move, away) * RATE, 0.0)
        haste = (closing + length(own_move) * RATE + 1) * nearness
        if haste > HASTE:
            slope, by_move = -haste * nearness * away, 0j
            if closing:
                slope -= (move * RATE + closing * away) * (nearness * nearness)
                by_move = -away * (RATE * nearness)
            by_own = unit(own_move) * (RATE * nearness)
            count = _shared(rows, count, weights.relative_speed, haste - HASTE, i, j, slope, by_move, by_own)

        facing = one.heading[node]
        behind = dot(facing, away)
        if behind > 0 and dot(facing, other.heading[node]) > 1e-6 and dot(apart, apart) < 1:
            startle = 5 * np.exp(-np.log(2.0) * dot(apart, apart))
            slope = (startle - 2.5) * nearness * (facing - behind * away)
            slope -= 2 * np.log(2.0) * startle * behind * apart
            count = _shared(rows, count, weights.visibility, (startle - 2.5) * behind, i, j, slope, 0j, 0j)
    return count


@inline
def _own(
    rows: Records,
    count: int,
    weight: float,
    value: float,
    at: int,
    way: complex,
    p: float,
    v: float,
    a: float,
) -> int:
    """Add a residual that grows along `way`: by p with a point, v with its step, and a with that's change."""
    row, root = rows[count], np.sqrt(weight)
    row.value, row.first, row.other = root * value, at - 2, ALONE
    row.slope[0], row.slope[1], row.slope[2] = (
        root * a * way,
        -root * (v + 2 * a) * way,
        root * (p + v + a) * way,
    )
    return count + 1


@inline
def _shared(
    rows: Records,
    count: int,
    weight: float,
    value: float,
    i: int,
    j: int,
    by_offset: complex,
    by_move: complex,
    by_own: complex,
) -> int:
    """Add a residual of a step, with its slopes by i - j at mid-step, by that's change, and by j's move."""
    row, root = rows[count], np.sqrt(weight)
    row.value, row.first, row.other = root * value, i - 1, j - 1
    row.slope[0], row.slope[1] = root * (0.5 * by_offset - by_move), root * (0.5 * by_offset + by_move)
    row.slope[2], row.slope[3] = -row.slope[0] - root * by_own, -row.slope[1] + root * by_own
    return count + 1
