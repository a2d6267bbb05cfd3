"""Keeping a place beside or behind someone, while the goal is `Accompany`.

    C = weight · Σ_t dt · exp(-t / fade) · [ √(e² + 0.2²) - 0.2 + crowding · n² ]
    n = max(R² - d², 0) / (R² - r²)

e is the distance from that place, and d from the companion. At r they touch, and at R n falls to 0. This
replaces the other terms' costs for the companion, whose personal space would drive the robot away.
"""

import math
from dataclasses import dataclass

import numpy as np

from alongside.jit import Record, inline
from alongside.plan.costs.term import BuiltInTerm, nonzero
from alongside.plan.mppi.block import Array, floats, lanes, record, whole
from alongside.predict.forecast import STEP, STEPS
from alongside.world.geometry import ONE, TINY, ZERO, Scalar, greater, lesser, nearest_squared

# The companion's predicted path and the place beside it, now and at each step of a forecast; and R.
FORMATION = record(floats("x y place_x place_y", STEPS + 1), floats("outer"))
SLACK = np.float32(0.2)  # m, within which the cost is quadratic, so that noise does not make the robot surge
CLOSES_IN = np.float32(1.0)  # s in which a rollout that seeks its place would close the gap to it
PER_STEP, LAST = np.float32(1 / STEP), np.float32(STEPS - 1)


@dataclass(frozen=True)
class Formation(BuiltInTerm):
    """The time integral of the distance from the robot's place, and more for crowding the companion."""

    name = "formation"

    weight: float = 10.0
    fade: float = nonzero(1.5)  # s
    crowding: float = 4.0  # m from its place that are as bad as touching the companion

    @staticmethod
    @inline
    def add(block: Record, problem: Record, step: int, row: int) -> None:
        now, term, paths, contact = problem.now, problem.formation, problem.companion, problem.robot.contact
        if not now.accompanies:
            return
        start = problem.robot.delay + np.float32(step) * now.dt
        x0, y0, end = _at(paths.x, start), _at(paths.y, start), start + now.dt
        walk_x, walk_y = _at(paths.x, end) - x0, _at(paths.y, end) - y0
        place_x, place_y, crowding = _at(paths.place_x, end), _at(paths.place_y, end), term.crowding
        rate, outer2 = term.weight * now.dt * math.exp(-start / term.fade), paths.outer * paths.outer
        per_area = ONE / (outer2 - contact * contact)
        for k in lanes(block):
            dx, dy = block.x[k] - block.from_x[k], block.y[k] - block.from_y[k]
            distance2 = nearest_squared(x0 - block.from_x[k], y0 - block.from_y[k], walk_x - dx, walk_y - dy)
            near = greater((outer2 - distance2) * per_area, ZERO)
            x, y = place_x - block.x[k], place_y - block.y[k]
            off = math.sqrt(x * x + y * y + SLACK * SLACK) - SLACK
            block.costs[row, k] += rate * (off + crowding * near * near)


@inline
def aim_at_place(block: Record, problem: Record, steps: int) -> None:
    """Set the rollouts' desired velocity after `steps` steps: the place's, plus the error / CLOSES_IN."""
    paths, dt = problem.companion, problem.now.dt
    start = problem.robot.delay + np.float32(steps) * dt
    x, y = _at(paths.place_x, start), _at(paths.place_y, start)
    vx, vy = (_at(paths.place_x, start + dt) - x) / dt, (_at(paths.place_y, start + dt) - y) / dt
    for k in lanes(block):
        wanted_x, wanted_y = vx + (x - block.x[k]) / CLOSES_IN, vy + (y - block.y[k]) / CLOSES_IN
        block.aim_x[k], block.aim_y[k] = block.x[k] + wanted_x, block.y[k] + wanted_y
        block.to_goal[k] = block.pace[k] = math.sqrt(wanted_x * wanted_x + wanted_y * wanted_y + TINY)
        block.miss[k] = ZERO


@inline
def _at(values: Array, seconds: Scalar) -> Scalar:
    """Interpolate a path of `FORMATION` linearly at a look-ahead, and extrapolate beyond its end."""
    at = seconds * PER_STEP
    before = lesser(whole(at), LAST)
    return values[int(before)] + (at - before) * (values[int(before) + 1] - values[int(before)])
