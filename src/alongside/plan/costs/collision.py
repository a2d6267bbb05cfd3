"""The collision cost: contact with people, and coming within a margin of it.

    C = weight · Σ_t Σ_people dt · exp(-t / fade) · [ h · (margin_share · n³ + contact) + (1 - h) · risk ]

    n = max(R² - d², 0) / (R² - r²),    R = r + margin + widening · t + sigmas · σ
    contact = 2 - d²/r² + c if d < r, else 0
    risk = n³ · (1.5 + driving · min(2c, 1)),    h = 1 / (1 + σ² / 0.15²)

d is the least distance between centres during the step, so nobody slips through between two steps. At r they
touch. c = (speed towards the person / top speed) · (distance / r), or 0 if the robot moves away. σ is the
standard deviation of the person's position. With σ = 0, contact has a sharp edge. As σ grows, h shifts the
cost to the smooth risk. n is capped at 2 - h.
"""

import math
from dataclasses import dataclass

import numpy as np

from alongside.jit import Record, inline
from alongside.plan.costs.term import BuiltInTerm, by_caution, nonzero
from alongside.plan.motion import footprint
from alongside.plan.mppi.block import FAR, Box, around, gap_squared, lanes
from alongside.world.geometry import ONE, TINY, ZERO, Scalar, clip, greater, lesser, nearest_squared

WIDENS_FOR = np.float32(2)  # s
WIDEST_SPREAD = np.float32(0.4)  # m; a margin round someone who could be anywhere would only bar the way
SHARP_WITHIN, RISK = np.float32(0.15), np.float32(1.5)  # m; see the equation
STANDING = np.float32(0.25)  # m/s, below which a person counts as standing
YIELDED = np.float32(0.7)  # of the margin round someone who stands, which a robot that is held up gives up
ARC_PARTS = np.float32(4)  # sub-steps of a steered disc's first step, if contact is imminent
LIKELY = np.float32(0.3)  # the weight above which touching a mode counts as colliding, and not only as a risk


@dataclass(frozen=True)
class Collision(BuiltInTerm):
    """The expected time spent in contact, and at a lower rate within a margin of it.

    A forecast grows less sure with look-ahead, so the margin widens and the cost fades. A nimble robot can
    leave a dodge until later and pass closer, so by default `margin` and `wary_for` follow from the robot.
    """

    name = "collision"
    is_collision_cost = True
    # R; the factor before the bracket; h; the factor of n³ for a robot that stands; and see `prepare_person`.
    person_fields = "outer rate hard soft likely parts"

    weight: float = 30.0
    margin: float | None = nonzero(None)  # m between surfaces, now
    widening: float = 0.07  # m more per second of look-ahead, for the first two
    margin_share: float = 0.3  # the cost at the inner edge of the margin, over that of contact
    fade: float = nonzero(0.9)  # s: the cost falls as exp(-look-ahead / fade)
    wary_for: float | None = None  # s of look-ahead after which unlikely modes count for less and less
    driving: float = 8.0  # the extra risk of driving towards someone whose position is uncertain
    sigmas: float = 1.5  # standard deviations of a person's tracked position by which the margin is wider

    def defaults(self, dodging_time: float, caution: float) -> dict[str, float]:
        margin = by_caution(caution, 0.15, 0.16, 0.22) * math.sqrt(min(dodging_time, 2.0) / 0.4)
        return {"margin": margin, "wary_for": min(1.5 * dodging_time, 3.0)}

    def scale(self, caution: float) -> float:
        return by_caution(caution, 1, 1.7, 3)

    @staticmethod
    @inline
    def prepare_person(problem: Record, person: Record) -> bool:
        term, robot, own, x, y = problem.collision, problem.robot, person.collision, person.x0, person.y0
        margin = term.margin + term.widening * lesser(person.ahead, WIDENS_FOR)
        margin += term.sigmas * lesser(person.spread, WIDEST_SPREAD)
        stands = abs(person.x1 - x) + abs(person.y1 - y) < STANDING * problem.now.dt
        own.outer = robot.contact + margin * (ONE - YIELDED * problem.now.impatience if stands else ONE)
        own.rate = person.weight * term.weight * problem.now.dt * math.exp(-person.ahead / term.fade)
        own.hard = ONE / (ONE + person.spread * person.spread / (SHARP_WITHIN * SHARP_WITHIN))
        own.soft = own.hard * term.margin_share + (ONE - own.hard) * RISK
        distance, is_first = math.sqrt(nearest_squared(x, y, person.x1 - x, person.y1 - y)), person.ahead == 0
        own.likely = person.weight > LIKELY or (is_first and x * x + y * y < robot.contact * robot.contact)
        # A disc's step is taken along its chord, but a robot that turns sets off along its heading.
        is_imminent = is_first and robot.steers > 0 and distance < robot.contact + person.reach
        own.parts = problem.now.parts if robot.half_length else ARC_PARTS if is_imminent else ZERO
        return bool(own.rate > 0 and distance < own.outer + robot.overhang + person.reach)

    @staticmethod
    @inline
    def add_person(block: Record, problem: Record, person: Record, swept: Box, row: int) -> None:
        robot, own, x0, y0 = problem.robot, person.collision, person.x0, person.y0
        sight = own.outer + robot.overhang
        if gap_squared(swept, around(x0, y0, person.x1, person.y1)) > sight * sight:
            return
        walk_x, walk_y, soft = person.x1 - x0, person.y1 - y0, own.soft
        rate, likely, outer2, contact2 = (
            own.rate,
            own.likely,
            own.outer * own.outer,
            robot.contact * robot.contact,
        )
        closing_scale = ONE / (problem.now.stride * robot.contact + TINY)
        driving = problem.collision.driving * (ONE - own.hard)
        hard, deepest = own.hard, ONE + (ONE - own.hard)
        per_margin, per_contact = ONE / (outer2 - contact2), ONE / (contact2 + TINY)
        if own.parts:
            _measure_in_parts(block, robot, person, own.parts)
        else:
            any_near, any_touch = _measure(block, x0, y0, walk_x, walk_y, outer2, contact2)
            if not any_near:
                return
            if hard == ONE and not any_touch:  # the usual case, in which only the margin's part is left
                for k in lanes(block):
                    near = greater((outer2 - block.gap[k]) * per_margin, ZERO)
                    block.costs[row, k] += block.exposed[k] * (rate * soft) * near * near * near
                return
        for k in lanes(block):
            x, y = x0 - block.from_x[k], y0 - block.from_y[k]
            dx, dy = block.x[k] - block.from_x[k], block.y[k] - block.from_y[k]
            distance2 = block.gap[k]
            near = clip((outer2 - distance2) * per_margin, ZERO, deepest)
            depth, closing = ONE - distance2 * per_contact, (x * dx + y * dy) * closing_scale
            touch = ONE + depth + greater(closing, ZERO) if distance2 < contact2 else ZERO
            risk = (soft + driving * clip(closing + closing, ZERO, ONE)) * near * near * near
            block.costs[row, k] += block.exposed[k] * rate * (risk + hard * touch)
            block.contacts[k] += block.exposed[k] * likely * touch


@inline
def _measure(
    block: Record, x0: Scalar, y0: Scalar, walk_x: Scalar, walk_y: Scalar, outer2: Scalar, contact2: Scalar
) -> tuple[bool, bool]:
    """Set `block.gap` to d². Return whether any rollout comes within R, and whether any within r."""
    within = touches = False
    for k in lanes(block):
        dx, dy = block.x[k] - block.from_x[k], block.y[k] - block.from_y[k]
        block.gap[k] = nearest_squared(x0 - block.from_x[k], y0 - block.from_y[k], walk_x - dx, walk_y - dy)
        within |= block.gap[k] < outer2
        touches |= block.gap[k] < contact2
    return within, touches


@inline
def _measure_in_parts(block: Record, robot: Record, person: Record, parts: Scalar) -> None:
    """Set `block.gap` to d², sweeping the step in `parts` sub-steps.

    For a rectangle, d is the distance from its outline to the person's centre, plus its inner radius.
    """
    x, y, radius = person.x1, person.y1, robot.radius
    back_x, back_y = (person.x0 - x) / parts, (person.y0 - y) / parts
    for k in lanes(block):
        block.gap[k] = FAR
    for part in range(int(parts)):
        footprint.take_part(block, part, parts)
        for k in lanes(block):
            block.found_x[k], block.found_y[k] = x, y
        footprint.lower_gap(block, robot, back_x, back_y, radius, ZERO)
        x, y = x + back_x, y + back_y
    per_turn = ZERO if robot.half_length else ONE / (np.float32(8) * parts * parts)
    for k in lanes(block):  # an arc bulges beyond its chord by length × turn / 8
        dx, dy = block.x[k] - block.from_x[k], block.y[k] - block.from_y[k]
        bulge = math.sqrt(dx * dx + dy * dy) * abs(block.turn[k]) * per_turn
        distance = greater(block.gap[k] + radius - bulge, ZERO)
        block.gap[k] = distance * distance
