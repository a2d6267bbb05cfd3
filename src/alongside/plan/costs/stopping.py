"""The cost of driving towards someone faster than the robot could stop before them.

    C = weight · Σ_t Σ_people dt · exp(-t / fade) · max(u - u_safe, 0)²,    gap = u_safe · T + u_safe² / 2a

u is the robot's own speed towards the person, a its deceleration and T its delay plus `reaction_time`. The
gap is between their surfaces, less `sigmas` standard deviations of the person's position.
"""

import math
from dataclasses import dataclass

import numpy as np

from alongside.jit import Record, inline
from alongside.plan.costs.term import BuiltInTerm, by_caution, nonzero
from alongside.plan.motion.braking import stopping_distance, stopping_speed
from alongside.plan.mppi.block import Box, gap_squared, lanes
from alongside.world.geometry import TINY, ZERO, greater

FADES = np.float32(2)  # multiples of `fade`, beyond which look-ahead the term is skipped


@dataclass(frozen=True)
class Stopping(BuiltInTerm):
    """Driving towards someone faster than the robot could stop before them.

    A weight of 0 also switches off the safety rules that go with it: braking whatever the costs, slowing down
    for blind corners, and pulling over in corridors.
    """

    name = "stopping"
    is_collision_cost = True
    person_fields = (
        "contact sight rate"  # the distance at which the gap is 0, and the one at which it is ample
    )

    weight: float = 30.0
    reaction_time: float | None = nonzero(None)  # s until the robot learns that someone has turned or stopped
    sigmas: float = 1.0
    fade: float = nonzero(0.8)  # s
    hidden_speed: float | None = None  # m/s of someone who may step out from behind a wall; 0 expects nobody

    def defaults(self, dodging_time: float, caution: float) -> dict[str, float]:
        return {
            "reaction_time": by_caution(caution, 0.1, 0.3, 0.4) * min(dodging_time, 1.5),
            "hidden_speed": 1.3 * math.sqrt(2 * caution),
        }

    @staticmethod
    @inline
    def prepare_person(problem: Record, person: Record) -> bool:
        term, robot, own, now = problem.stopping, problem.robot, person.stopping, problem.now
        own.contact = robot.contact + robot.overhang + term.sigmas * person.spread
        hold = term.reaction_time + robot.delay
        own.sight = own.contact + stopping_distance(now.stride / now.dt, hold, robot.inverse_acceleration)
        own.rate = person.weight * term.weight * now.dt * math.exp(-person.ahead / term.fade)
        own.rate = own.rate if person.ahead < FADES * term.fade else ZERO
        reach = own.sight + person.reach
        return bool(own.rate > 0 and person.x1 * person.x1 + person.y1 * person.y1 < reach * reach)

    @staticmethod
    @inline
    def add_person(block: Record, problem: Record, person: Record, swept: Box, row: int) -> None:
        own, x, y = person.stopping, person.x1, person.y1
        if own.rate == 0 or gap_squared(swept, (x, y, x, y)) > own.sight * own.sight:
            return
        contact, rate, inverse_acceleration = own.contact, own.rate, problem.robot.inverse_acceleration
        hold = problem.stopping.reaction_time + problem.robot.delay
        for k in lanes(block):
            dx, dy = x - block.x[k], y - block.y[k]
            distance = math.sqrt(dx * dx + dy * dy + TINY)
            safe = stopping_speed(greater(distance - contact, ZERO), hold, inverse_acceleration)
            excess = greater((dx * block.vx[k] + dy * block.vy[k]) / distance - safe, ZERO)
            block.costs[row, k] += block.exposed[k] * rate * excess * excess
