"""Staying in the workspace, and off obstacles and live points.

    C = weight · Σ_t dt · [ margin_share · n² + 0.15 n¹⁶ + 4 room · m² + [g < 0] (1 - g) ]
    n = 1 - g / margin,    m = 1 - g / (margin + room)

g is the gap from the robot's surface to the nearest wall, in metres, and n and m are kept from 0 to 1. The
room, also in metres, is twice the error of the pose, or less where the route is narrower.
"""

from dataclasses import dataclass

import numpy as np

from alongside.jit import Record, inline
from alongside.plan.costs.term import BuiltInTerm, nonzero
from alongside.plan.mppi.block import lanes
from alongside.world.geometry import ONE, ZERO, clip, greater, lesser

GUARD = np.float32(0.03)  # the least cost at the margin's inner edge, which takes up errors of tracking
BRINK = np.float32(0.15)  # more in its last tenth or so, since an arc may dip between the points checked
PER_ROOM = np.float32(4)  # 1/m
GIVES_WAY = np.float32(0.1001)  # the margin's greatest cost among people, over that of touching one


@dataclass(frozen=True)
class Walls(BuiltInTerm):
    """The time spent beyond the boundary or in an obstacle, more the deeper, and a little within a margin.

    `margin_share` sets how shy of walls it is, and cannot make it unsafe: the margin's inner edge always
    costs something, and while it may have to dodge, the margin costs far less than touching a person.

    Without `footprint`, Bi³'s released form: the robot is a point, and is either inside or outside.
    """

    name = "workspace"
    is_collision_cost = True

    weight: float = 100.0
    margin: float = nonzero(0.1)  # m between the robot's surface and a wall
    margin_share: float = 0.03  # the cost at the inner edge of the margin, over that of contact
    obstacle_ratio: float = nonzero(1.0)  # an obstacle's cost over the boundary's
    footprint: bool = True
    pose_error: float = 0.05  # m: the least that the pose's standard deviation is taken to be

    def room(self, measured_error: float) -> float:
        """The metres that it keeps from walls besides the margin, where there is space."""
        return 2 * max(self.pose_error, measured_error) if self.pose_error and self.footprint else 0.0

    @staticmethod
    @inline
    def add(block: Record, problem: Record, step: int, row: int) -> None:
        if not block.near_wall[0]:
            return
        term, now = problem.workspace, problem.now
        rate, margin_weight, ratio, is_body = (
            term.weight * now.dt,
            term.margin_share,
            term.obstacle_ratio,
            term.footprint > 0,
        )
        per_margin, per_room = ONE / term.margin, ONE / (term.margin + now.wall_room)
        room_weight = PER_ROOM * now.wall_room
        if now.person_steps:
            margin_weight = lesser(margin_weight, GIVES_WAY * problem.collision.weight / term.weight)
        for k in lanes(block):
            gap, outside = block.wall_gap[k], block.entered[k]
            near, in_room = clip(ONE - gap * per_margin, ZERO, ONE), clip(ONE - gap * per_room, ZERO, ONE)
            near2 = near * near
            near8 = near2 * near2 * near2 * near2
            margin_cost = greater(margin_weight, GUARD * near2) * near2 + BRINK * near8 * near8
            margin_cost += room_weight * in_room * in_room
            as_body = margin_cost + ((ONE - gap) * greater(outside, ONE) if gap < ZERO else ZERO)
            cost = as_body if is_body else greater(outside, ratio if block.gap[k] < ZERO else ZERO)
            block.costs[row, k] += block.exposed[k] * rate * cost
            block.contacts[k] += block.exposed[k] if (gap < ZERO if is_body else cost > ZERO) else ZERO
