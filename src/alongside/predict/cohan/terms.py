"""The cost, as weighted residuals with their gradients. A residual for a limit that holds is left out."""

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
MOST_CLOSING_RATE = 1.5  # 1/s of speed over distance, above which the robot is too fast for how near it is
SOFTENING = 0.3  # m, which keeps that ratio finite
IN_A_WALL = 1e6  # the cost of a step through a wall, which is more than it could ever save

# A row of the Jacobian. `slope` is the gradient by three successive points of one band, or two each of two.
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
                count = _add_own_row(
                    rows, count, costs.weights.obstacles, short, at, unit(to_wall), 1.0, 0.0, 0.0
                )
            if band.clearance and meets_wall(walls, points[at - 1], points[at] - points[at - 1]):
                cost += IN_A_WALL
    for pair in range(len(pairs)):
        count = _encounter(points, bands, pairs[pair, 0], pairs[pair, 1], costs, rows, count)
    for row in range(count):
        cost += rows[row].value * rows[row].value
    return cost, count


@inline
def _motion(points: Points, at: int, band: Record, weights: Weights, rows: Records, count: int) -> int:
    """Add the residuals for keeping to the route and its timing, smoothly and within the limits."""
    node = at % NODES
    ahead, aside, off = band.heading[node], 1j * band.heading[node], points[at] - band.route[node]
    velocity = (points[at] - points[at - 1]) * RATE
    change = (velocity - (points[at - 1] - points[at - 2]) * RATE) * RATE
    velocity_error = velocity - (band.route[node] - band.route[node - 1]) * RATE

    route = weights.robot_route if band.is_robot else weights.person_route
    count = _add_own_row(rows, count, route, dot(off, aside), at, aside, 1.0, 0.0, 0.0)
    if node == NODES - 1:
        time = weights.robot_time if band.is_robot else weights.person_time
        count = _add_own_row(rows, count, time, dot(off, ahead), at, ahead, 1.0, 0.0, 0.0)
    count = _add_own_row(rows, count, weights.pace, dot(velocity_error, ahead), at, ahead, 0.0, RATE, 0.0)
    count = _add_own_row(
        rows, count, weights.shortest_path, dot(velocity_error, aside), at, aside, 0.0, RATE, 0.0
    )
    count = _add_own_row(rows, count, weights.smoothness, change.real, at, 1 + 0j, 0.0, 0.0, RATE * RATE)
    count = _add_own_row(rows, count, weights.smoothness, change.imag, at, 1j, 0.0, 0.0, RATE * RATE)
    over = length(velocity) - band.max_speed
    if over > 1e-9:  # not by rounding, for one who is at the limit
        count = _add_own_row(rows, count, weights.speed_limit, over, at, unit(velocity), 0.0, RATE, 0.0)
    over = length(change) - band.max_acceleration
    if over > 1e-9:
        count = _add_own_row(
            rows, count, weights.acceleration_limit, over, at, unit(change), 0.0, 0.0, RATE * RATE
        )
    return count


@routine
def _encounter(
    points: Points, bands: Records, a: int, b: int, costs: Costs, rows: Records, count: int
) -> int:
    """Add the residuals between person `a` and `b`, who may be the robot."""
    one, other, weights = bands[a], bands[b], costs.weights
    safe = one.radius + other.radius + (costs.robot_gap if other.is_robot else costs.people_gap)
    if not other.is_robot:  # people who are nearer than that already, as companions are, keep their distance
        safe = min(safe, length(one.position - other.position))
    for node in range(NOW + 1, NODES):
        i, j = a * NODES + node, b * NODES + node
        before, after = points[i - 1] - points[j - 1], points[i] - points[j]  # from b to a
        move = after - before

        # Safety is taken at the closest approach within the step, so that nobody slips between points.
        fraction = min(max(-dot(before, move) / (dot(move, move) + 1e-18), 0.0), 1.0)
        short = safe - length(before + fraction * move)
        if short > 1e-9:
            slope = -(2 * short + 1) * unit(before + fraction * move)
            weight = weights.robot_safety if other.is_robot else weights.people_safety
            by_move = (fraction - 0.5) * slope
            count = _add_pair_row(rows, count, weight, short * short + short, i, j, slope, by_move, 0j)
        if not other.is_robot:
            continue

        apart, own_move = 0.5 * (before + after), points[j] - points[j - 1]
        nearness = 1 / np.sqrt(dot(apart, apart) + SOFTENING * SOFTENING)
        away = apart * nearness
        closing = max(-dot(move, away) * RATE, 0.0)
        closing_rate = (closing + length(own_move) * RATE + 1) * nearness
        if closing_rate > MOST_CLOSING_RATE:
            slope, by_move = -closing_rate * nearness * away, 0j
            if closing:
                slope -= (move * RATE + closing * away) * (nearness * nearness)
                by_move = -away * (RATE * nearness)
            by_own = unit(own_move) * (RATE * nearness)
            count = _add_pair_row(
                rows,
                count,
                weights.relative_speed,
                closing_rate - MOST_CLOSING_RATE,
                i,
                j,
                slope,
                by_move,
                by_own,
            )

        headings = one.heading[node]
        behind = dot(headings, away)
        if behind > 0 and dot(headings, other.heading[node]) > 1e-6 and dot(apart, apart) < 1:
            startle = 5 * np.exp(-np.log(2.0) * dot(apart, apart))
            slope = (startle - 2.5) * nearness * (headings - behind * away)
            slope -= 2 * np.log(2.0) * startle * behind * apart
            count = _add_pair_row(
                rows, count, weights.visibility, (startle - 2.5) * behind, i, j, slope, 0j, 0j
            )
    return count


@inline
def _add_own_row(
    rows: Records,
    count: int,
    weight: float,
    value: float,
    at: int,
    direction: complex,
    p: float,
    v: float,
    a: float,
) -> int:
    """Add a residual with the gradients p, v and a along `direction`: by the point, step and its change."""
    row, root = rows[count], np.sqrt(weight)
    row.value, row.first, row.other = root * value, at - 2, ALONE
    row.slope[0], row.slope[1], row.slope[2] = (
        root * a * direction,
        -root * (v + 2 * a) * direction,
        root * (p + v + a) * direction,
    )
    return count + 1


@inline
def _add_pair_row(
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
    """Add a pair's residual, with its gradients by their offset at mid-step, its change, and j's move."""
    row, root = rows[count], np.sqrt(weight)
    row.value, row.first, row.other = root * value, i - 1, j - 1
    row.slope[0], row.slope[1] = root * (0.5 * by_offset - by_move), root * (0.5 * by_offset + by_move)
    row.slope[2], row.slope[3] = -row.slope[0] - root * by_own, -row.slope[1] + root * by_own
    return count + 1
