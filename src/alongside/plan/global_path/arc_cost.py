"""What a car's search is given, and the cost of driving one arc on the local map.

    cost = ∫ (slowness + TIGHT · max(1 - gap / COMFORT, 0) + OFF_LANE · off) ds,  times REVERSING if backwards

The gap is from the body to the walls, and `off` rises from 0 on a given path to 1 well away from it.
"""

import math
from typing import NamedTuple

import numpy as np

from alongside.jit import routine
from alongside.plan.global_path.dubins import after_arc
from alongside.plan.global_path.fast_marching import SIDE
from alongside.plan.mppi.block import Array
from alongside.world.arrays import Floats
from alongside.world.geometry import greater, lesser
from alongside.world.robot import Pose

REVERSING, TIGHT, OFF_LANE = 1.5, 4.0, 6.0
COMFORT = 0.2  # m
NEAR_END = 0.7  # m from the start or the goal


class Search(NamedTuple):
    """Positions are in metres from the local map's corner."""

    field: Array  # as `FastMarching.field`
    slowness: Array  # by cell: the cost of a metre
    gaps: Array  # by cell: from the robot's inner disc to the walls
    cell: float
    full_penalty: float  # the field's penalty for being well away from a given path
    body: Floats  # m ahead of the pose, of the discs that cover the robot
    overhang: float  # m by which those discs are larger than the inner one
    least_gap: float
    start: Pose
    goal: Pose  # its yaw is NaN if any will do
    enough: float  # a cost-to-go at which the path ends short of the goal; 0 if it has to end at the goal
    reverses: bool
    radius: float = 1.0  # of its turns
    start_gap: float = 0.0  # the least gap near the start, where the robot may already be closer to a wall
    goal_gap: float = 0.0


@routine
def arc_cost(task: Search, start: Pose, curvature: float, length: float, most: float) -> float:
    """Infinite if it comes too near a wall, leaves the map, or costs more than `most`."""
    parts = int(abs(length) / (2 * task.cell)) + 1
    metres, cost = abs(length) / parts * (REVERSING if length < 0 else 1.0), 0.0
    for part in range(1, parts + 1):
        x, y, yaw = after_arc(start, curvature, length * part / parts)
        cell, gap = cell_of(task, x, y), body_gap(task, (x, y, yaw))
        rate = greater(task.slowness[cell], 1.0) + TIGHT * greater(1 - gap / COMFORT, 0.0)
        cost += metres * (rate + OFF_LANE * task.field[cell, 3] / task.full_penalty)
        if cost > most or (gap < task.least_gap and gap < _gap_allowed(task, x, y)):
            return np.inf
    return cost


@routine
def body_gap(task: Search, pose: Pose) -> float:
    """Minus infinity off the map."""
    (x, y, yaw), gap = pose, np.inf
    cos, sin = (math.cos(yaw), math.sin(yaw)) if len(task.body) > 1 else (0.0, 0.0)
    for ahead in task.body:
        cell = cell_of(task, x + ahead * cos, y + ahead * sin)
        gap = lesser(gap, task.gaps[cell] - task.overhang if cell else -np.inf)
    return gap


@routine
def cell_of(task: Search, x: float, y: float) -> int:
    """0 for any place off the map."""
    column, row = x / task.cell, y / task.cell
    return int(row) * SIDE + int(column) if 1 <= column < SIDE - 1 and 1 <= row < SIDE - 1 else 0


@routine
def _gap_allowed(task: Search, x: float, y: float) -> float:
    gap = task.least_gap
    for end, at_end in ((task.start, task.start_gap), (task.goal, task.goal_gap)):
        if (x - end[0]) ** 2 + (y - end[1]) ** 2 < NEAR_END**2:
            gap = lesser(gap, at_end)
    return gap
