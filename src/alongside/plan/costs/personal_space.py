"""Keeping out of people's personal space: Kirby's asymmetric Gaussian (Bi³, Eq. 2).

    C = weight · Σ_t Σ_people dt · A²,    A = exp(-f² / 2σ_f² - s² / 2σ_s²)

f is the robot's offset along the person's heading and s across it; σ_f differs ahead and behind. The space
lies a little off the person, away from the side on which the robot is to pass, which breaks the tie.
"""

import math
from dataclasses import dataclass

import numpy as np

from alongside.jit import Record, inline
from alongside.plan.costs.term import BuiltInTerm, by_caution, nonzero
from alongside.plan.mppi.block import Box, extent, gap_squared, lanes
from alongside.world.geometry import HALF, ONE, TINY, ZERO, decay, greater

SPAN = np.float32(7**0.5)  # beyond this many scaled units, exp(-q) < 1e-3


@dataclass(frozen=True)
class PersonalSpace(BuiltInTerm):
    """The time integral of A², summed over people. By default the space is long and narrow: the lane ahead.

    Kirby's own is `front=0.5, front_time=2, side_ratio=2/3, rear_ratio=1/2`.
    With `squared`, Bi³'s released form instead: (the mean of A over steps and people)².
    """

    name = "personal_space"
    # The axes are scaled so that the exponent is f² + s². The circle holds all that is not negligible.
    person_fields = "forward_x forward_y side_x side_y rear_gain x y centre_x centre_y radius"

    weight: float = 0.5
    front: float = nonzero(0.9)  # m: σ ahead is the larger of this and front_time × speed
    front_time: float | None = None  # s
    side_ratio: float = nonzero(0.35)  # σ to the side, over σ ahead
    rear_ratio: float = nonzero(0.2)
    standing: float = nonzero(0.45)  # m: σ all round someone who has no heading
    standing_speed: float = nonzero(0.2)  # m/s: below this, a heading is only noise
    squared: bool = False
    offset: float = 0.1  # m by which it lies off the person

    def defaults(self, dodging_time: float, caution: float) -> dict[str, float]:
        return {"front_time": by_caution(caution, min(1.2 * dodging_time, 1.35), 1.5, 1.8)}

    def scale(self, caution: float) -> float:
        return by_caution(caution, 1, 11, 40)

    @staticmethod
    @inline
    def prepare_person(problem: Record, person: Record) -> bool:
        term, space, dt = problem.personal_space, person.personal_space, problem.now.dt
        sharpness = math.sqrt(HALF) if term.squared else ONE  # of A, or of A²
        dx, dy = person.x1 - person.x0, person.y1 - person.y0
        walked = math.sqrt(dx * dx + dy * dy)
        if walked < term.standing_speed * dt:
            cos, sin = ONE, ZERO
            front = side = rear = term.standing / sharpness
        else:
            cos, sin = dx / walked, dy / walked
            front = greater(term.front, term.front_time * walked / dt) / sharpness
            side, rear = front * term.side_ratio, front * term.rear_ratio
        space.forward_x, space.forward_y, space.rear_gain = cos / front, sin / front, front / rear
        space.side_x, space.side_y = -sin / side, cos / side
        aim_x, aim_y, shift = problem.now.aim_x, problem.now.aim_y, SPAN * HALF * (front - rear)
        to_right = problem.fixed.side * term.offset / (problem.now.to_goal + TINY)
        space.x, space.y = person.x1 + to_right * aim_y, person.y1 - to_right * aim_x
        x, y = space.centre_x, space.centre_y = space.x + shift * cos, space.y + shift * sin
        space.radius = greater(SPAN * HALF * (front + rear), SPAN * side + abs(shift))
        reach = space.radius + person.reach
        # The robot's offset, less all that it can drive, in units of σ.
        forward, side_offset = -(cos * space.x + sin * space.y), abs(sin * space.x - cos * space.y)
        along = greater(abs(forward) - person.reach, ZERO) / (front if forward > 0 else rear)
        across = greater(side_offset - person.reach, ZERO) / side
        is_near = x * x + y * y < reach * reach and along * along + across * across < SPAN * SPAN
        return bool(term.weight > 0 and is_near)

    @staticmethod
    @inline
    def add_person(block: Record, problem: Record, person: Record, swept: Box, row: int) -> None:
        space = person.personal_space
        centre = space.centre_x, space.centre_y, space.centre_x, space.centre_y
        if gap_squared(swept, centre) > space.radius * space.radius:
            return
        fx, fy, sx, sy = space.forward_x, space.forward_y, space.side_x, space.side_y
        rear_gain = space.rear_gain
        f0, s0, weight = fx * space.x + fy * space.y, sx * space.x + sy * space.y, person.weight
        (behind, ahead), (right, left) = extent(swept, fx, fy), extent(swept, sx, sy)
        along = greater(greater(behind - f0, rear_gain * (f0 - ahead)), ZERO)
        across = greater(greater(right - s0, s0 - left), ZERO)
        if along * along + across * across > SPAN * SPAN:
            return
        for k in lanes(block):
            forward, side = fx * block.x[k] + fy * block.y[k] - f0, sx * block.x[k] + sy * block.y[k] - s0
            forward = greater(forward, -rear_gain * forward)
            block.sums[row, k] += block.live[k] * weight * decay(forward * forward + side * side)

    @staticmethod
    @inline
    def bound(block: Record, problem: Record, step: int, row: int) -> None:
        _charge(block, problem, row)

    @staticmethod
    @inline
    def finish(block: Record, problem: Record, row: int) -> None:
        _charge(block, problem, row)


@inline
def _charge(block: Record, problem: Record, row: int) -> None:
    term, now = problem.personal_space, problem.now
    count = np.float32(now.steps) * greater(np.float32(now.people), ONE)
    linear, square = term.weight * now.dt * (ONE - term.squared), term.weight * term.squared / (count * count)
    for k in lanes(block):
        block.costs[row, k] = block.sums[row, k] * (linear + square * block.sums[row, k])
