"""A path that a car can drive, by hybrid A* on the local map (Dolgov et al., 2008).

It searches over short arcs, forwards and backwards, with the cost-to-go as its heuristic. From each pose it
also tries to reach the goal at once by a Dubins curve.
"""

import heapq
import math
from typing import NamedTuple

import numpy as np

from alongside.jit import kernel, routine
from alongside.plan.global_path.dubins import drive, turn_straight_turn
from alongside.plan.global_path.fast_marching import SIDE
from alongside.plan.global_path.guidance import UNKNOWN
from alongside.plan.mppi.block import Array
from alongside.world.arrays import Floats
from alongside.world.geometry import greater, lesser

BIN, HEADINGS = 3, 48  # cells, and headings in a circle, within which poses count as one
GREED = 1.2  # the heuristic's weight: the path may be so much longer than the best
MOST_POSES, ENOUGH = 40_000, 1500  # that are expanded: at all, and once there is a path
REVERSING, CUSP, STEERING = 1.5, 1.0, 0.05  # a metre backwards; m for a change of direction, and of the wheel
ARRIVED = 0.4  # m from a target that is only on the way
POSE = np.dtype(
    [*((name, np.float64) for name in ("x", "y", "yaw", "cost", "curvature", "length")), ("parent", np.int64)]
)


class Search(NamedTuple):
    """Positions are in metres from the local map's corner."""

    field: Array  # as `FastMarching.field`
    slowness: Array  # by cell: the cost of a metre
    gaps: Array  # by cell: from the robot's inner disc to the walls
    body: Floats  # m ahead of the pose, of the discs that cover the robot
    cell: float
    least_gap: float
    radius: float  # of its turns
    reverses: bool
    beyond: float  # the cost-to-go at the target
    goal_x: float  # NaN if the target is only on the way
    goal_y: float
    goal_yaw: float  # NaN if any will do


@kernel
def search(task: Search, x: float, y: float, yaw: float, direction: float) -> Floats:
    """The path's arcs as rows of curvature and length, negative if backwards. No rows if there is none."""
    bins = SIDE // BIN + 1
    poses, closed = np.empty(6 * MOST_POSES + 1, POSE), np.zeros((bins, bins, HEADINGS), np.bool_)
    start, step = poses[0], greater(1.6 * BIN * task.cell, 1.05 * task.radius * math.tau / HEADINGS)
    start.x, start.y, start.yaw, start.cost, start.curvature, start.length, start.parent = (
        x,
        y,
        yaw,
        0.0,
        0.0,
        direction,
        -1,
    )
    queue, count, expanded, best, best_cost, ending = [(0.0, 0)], 1, 0, -1, np.inf, np.zeros((3, 2))
    while len(queue) and expanded < (MOST_POSES if best < 0 else ENOUGH):
        estimate, index = heapq.heappop(queue)
        pose = poses[index]
        if estimate >= best_cost:
            break
        place = (
            int(pose.x / task.cell / BIN),
            int(pose.y / task.cell / BIN),
            int(pose.yaw / math.tau % 1 * HEADINGS) % HEADINGS,
        )
        if closed[place]:
            continue
        closed[place], expanded = True, expanded + 1
        if (cost := _finish(task, pose, best_cost, ending)) < best_cost:
            best, best_cost = index, cost
        for choice in range(6 if task.reverses else 3):
            curvature, length = (choice % 3 - 1) / task.radius, step if choice < 3 else -step
            cost = pose.cost + _arc_cost(task, pose.x, pose.y, pose.yaw, curvature, length)
            cost += CUSP * (length * pose.length < 0) + STEERING * (curvature != pose.curvature)
            if cost < best_cost:
                child = poses[count]
                child.x, child.y, child.yaw = drive(pose.x, pose.y, pose.yaw, curvature, length)
                child.cost, child.curvature, child.length, child.parent = cost, curvature, length, index
                to_go = task.field[_cell(task, child.x, child.y), 0]
                if to_go < UNKNOWN:
                    heapq.heappush(queue, (cost + GREED * (to_go - task.beyond), count))
                    count += 1
    return _arcs(poses, best, ending)


@kernel
def _arcs(poses: Array, last: int, ending: Floats) -> Floats:
    count, index = 0, last
    while index > 0:
        count, index = count + 1, poses[index].parent
    arcs, index = np.empty((count + 3 if last >= 0 else 0, 2)), last
    for row in range(len(arcs) - 1, -1, -1):
        if row >= count:
            arcs[row, 0], arcs[row, 1] = ending[row - count, 0], ending[row - count, 1]
        else:
            arcs[row, 0], arcs[row, 1], index = (
                poses[index].curvature,
                poses[index].length,
                poses[index].parent,
            )
    return arcs


@routine
def _finish(task: Search, pose: Array, to_beat: float, ending: Floats) -> float:
    """The cost of ending from this pose. If that beats `to_beat`, the last three arcs are put in `ending`."""
    if task.goal_x != task.goal_x:  # NaN
        to_go, to_x, to_y = task.field[_cell(task, pose.x, pose.y), :3]
        facing_away = 1 - to_x * math.cos(pose.yaw) - to_y * math.sin(pose.yaw)
        arrives = to_go < task.beyond + ARRIVED
        return pose.cost + math.pi * task.radius * facing_away if arrives else np.inf
    is_free, radius = task.goal_yaw != task.goal_yaw, task.radius
    for word in range(8 if task.reverses else 4):
        way, flip = (1.0, 0.0) if word < 4 else (-1.0, math.pi)  # backwards is forwards, facing the other way
        first, last = radius * (1 - 2 * (word % 2)), 0.0 if is_free else radius * (1 - 2 * (word // 2 % 2))
        goal_yaw = 0.0 if is_free else task.goal_yaw + flip
        lengths = turn_straight_turn(
            pose.x, pose.y, pose.yaw + flip, task.goal_x, task.goal_y, goal_yaw, first, last
        )
        curvatures = way / first, 0.0, way / last if last else 0.0
        x, y, yaw, cost = pose.x, pose.y, pose.yaw, pose.cost + CUSP * (way * pose.length < 0)
        if lengths[0] < 0 or cost + lengths[0] + lengths[1] + lengths[2] >= to_beat:
            continue
        for piece in range(3):
            cost += (
                _arc_cost(task, x, y, yaw, curvatures[piece], way * lengths[piece]) if cost < to_beat else 0.0
            )
            x, y, yaw = drive(x, y, yaw, curvatures[piece], way * lengths[piece])
        for piece in range(3 if cost < to_beat else 0):
            ending[piece, 0], ending[piece, 1] = curvatures[piece], way * lengths[piece]
        to_beat = lesser(cost, to_beat)
    return to_beat


@routine
def _arc_cost(task: Search, x: float, y: float, yaw: float, curvature: float, length: float) -> float:
    """Infinite if it touches anything, or leaves the map."""
    parts, cost = int(abs(length) / (2 * task.cell)) + 1, 0.0
    for part in range(1, parts + 1):
        at_x, at_y, at_yaw = drive(x, y, yaw, curvature, length * part / parts)
        for ahead in task.body:
            cell = (
                _cell(task, at_x + ahead * math.cos(at_yaw), at_y + ahead * math.sin(at_yaw))
                if ahead
                else _cell(task, at_x, at_y)
            )
            if cell == 0 or task.gaps[cell] < task.least_gap:
                return np.inf
        cost += greater(task.slowness[_cell(task, at_x, at_y)], 1.0)
    return cost * abs(length) / parts * (REVERSING if length < 0 else 1.0)


@routine
def _cell(task: Search, x: float, y: float) -> int:
    """0 for any place off the map."""
    column, row = x / task.cell, y / task.cell
    return int(row) * SIDE + int(column) if 1 <= column < SIDE - 1 and 1 <= row < SIDE - 1 else 0
