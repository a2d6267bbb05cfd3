"""Slowing down to pass someone closely.

    C = weight · Σ_t Σ_people dt · exp(-t / fade) · max(v - v_close, 0)²
    v_close = speed + rise · max(g - gap, 0)

v is the robot's speed, and g its least gap during the step to someone who is ahead of it or beside it, less
the standard deviation of their position. In the open, people who walk are exempt: the robot comes that near
to them only when it has to dodge, and a slow dodge is a worse one.
"""

import math
from dataclasses import dataclass

import numpy as np

from alongside.jit import Record, inline
from alongside.plan.costs.term import BuiltInTerm, nonzero
from alongside.plan.mppi.block import Box, around, gap_squared, lanes
from alongside.world.geometry import ONE, ZERO, greater, lesser, nearest_squared

LOOKS_AHEAD, WIDEST_SPREAD = np.float32(1.5), np.float32(0.1)  # s, m
WALKING = np.float32(0.5)  # m/s
BEHIND = np.float32(0.25)  # m behind the robot's centre, from which someone has been passed


@dataclass(frozen=True)
class ClosePassing(BuiltInTerm):
    """Driving faster than `speed` within `gap` of someone. Farther off, the speed allowed rises quickly."""

    name = "close_passing"
    person_fields = "inner sight rate"  # the distances up to which `speed` holds, and any limit does

    weight: float = 30.0
    speed: float = 0.4  # m/s
    gap: float = 0.25  # m between surfaces
    rise: float = nonzero(4.0)  # m/s for each metre more
    fade: float = nonzero(0.6)  # s

    def scale(self, caution: float) -> float:
        return 2 * caution

    @staticmethod
    @inline
    def prepare_person(problem: Record, person: Record) -> bool:
        term, robot, own, now = problem.close_passing, problem.robot, person.close_passing, problem.now
        too_fast = now.stride / now.dt - term.speed
        own.inner = robot.contact + term.gap + lesser(person.spread, WIDEST_SPREAD)
        own.sight = own.inner + too_fast / term.rise
        own.rate = ZERO
        x, y, walk_x, walk_y = person.x0, person.y0, person.x1 - person.x0, person.y1 - person.y0
        counts = now.is_confined or math.sqrt(walk_x * walk_x + walk_y * walk_y) < WALKING * now.dt
        if counts and too_fast > 0 and person.ahead < LOOKS_AHEAD:
            own.rate = person.weight * term.weight * now.dt * math.exp(-person.ahead / term.fade)
        reach = own.sight + person.reach
        return bool(own.rate > 0 and nearest_squared(x, y, walk_x, walk_y) < reach * reach)

    @staticmethod
    @inline
    def add_person(block: Record, problem: Record, person: Record, swept: Box, row: int) -> None:
        own, x0, y0 = person.close_passing, person.x0, person.y0
        if own.rate == 0 or gap_squared(swept, around(x0, y0, person.x1, person.y1)) > own.sight * own.sight:
            return
        walk_x, walk_y, inner, rate = person.x1 - x0, person.y1 - y0, own.inner, own.rate
        slow, rise, per_step = problem.close_passing.speed, problem.close_passing.rise, ONE / problem.now.dt
        for k in lanes(block):
            x, y = x0 - block.from_x[k], y0 - block.from_y[k]
            dx, dy = block.x[k] - block.from_x[k], block.y[k] - block.from_y[k]
            driven = math.sqrt(dx * dx + dy * dy)
            distance = math.sqrt(nearest_squared(x, y, walk_x - dx, walk_y - dy))
            excess = greater(driven * per_step - slow - rise * greater(distance - inner, ZERO), ZERO)
            is_passed = x * dx + y * dy < -BEHIND * driven
            block.costs[row, k] += block.exposed[k] * (ZERO if is_passed else rate) * excess * excess
