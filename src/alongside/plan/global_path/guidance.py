"""What the kernel is told of the route: a cost-to-go field, a reference path, or nothing if straight."""

from typing import NamedTuple

import numpy as np

from alongside.plan.mppi.block import Array, floats

UNKNOWN = np.float32(1e9)  # the cost-to-go of a cell from which there is no route
# A piece of a reference path. Each quantity is given at its start, and by its change to its end.
SEGMENT = floats(
    "x y left pursue_x pursue_y cos sin "  # a point; the metres left; the point to steer at; the heading
    "dx dy d_left d_pursue_x d_pursue_y d_cos d_sin"
)
NO_FIELD, NO_SEGMENTS = np.empty((0, 4), np.float32), np.empty(0, SEGMENT)


class GuidanceLayout(NamedTuple):
    """Positions are relative to the robot."""

    aim_x: float = 0.0  # at the robot, as in `layout.BLOCK`
    aim_y: float = 0.0
    to_goal: float = 0.0
    end_x: float = 0.0  # the aim of a rollout whose distance is below `home`
    end_y: float = 0.0
    home: float = 0.0
    steepest: float = 0.0  # the most by which the distance falls per metre driven; 0 if the route is straight
    x_min: float = 0.0  # the field's corner, its cells' size, and their number along a side
    y_min: float = 0.0
    cell: float = 0.0
    side: float = 0.0
    segments: float = 0.0  # their number
    look_ahead: float = 1.0  # m along the path to the point to steer at
    penalty: float = 0.0  # m for each step that is off the path
    exact: float = 0.0  # 1 if the path has to be kept to, in heading too, right to its end


class Guidance(NamedTuple):
    layout: GuidanceLayout = GuidanceLayout()
    cost_to_go: Array = NO_FIELD  # (cells, 4), as `FastMarching.field`
    segments: Array = NO_SEGMENTS
    room: float = np.inf  # m: the least gap to a wall along the next metres of the route
    reason: str = ""  # why the robot will not arrive
    is_stuck: bool = False  # there is nothing to follow, so it is to stand


STRAIGHT = Guidance()
