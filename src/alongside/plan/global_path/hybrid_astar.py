"""A path that a car can drive, by hybrid A* on the local map (Dolgov et al., 2008).

It searches over short arcs, forwards and backwards, with the cost-to-go as its heuristic. From each pose it
also tries to reach the goal at once by a Dubins curve.
"""

import heapq
import math

import numpy as np

from alongside.jit import Record, kernel, routine
from alongside.plan.global_path.arc_cost import Search, arc_cost, cell_of
from alongside.plan.global_path.dubins import after_arc, turn_straight_turn
from alongside.plan.global_path.fast_marching import SIDE
from alongside.plan.global_path.guidance import UNKNOWN
from alongside.plan.mppi.block import Array
from alongside.world.arrays import Floats
from alongside.world.geometry import clip, greater, lesser

BIN, HEADINGS = 3, 48  # cells, and headings in a circle, within which poses count as one
GREED = 1.2  # the heuristic's weight: the path may be so much longer than the best
MOST_NODES, ENOUGH_NODES = 30_000, 2500  # that are expanded: at all, and after a path has been found
CUSP, STEERING = 1.0, 0.05  # m that a change of direction counts for, and a turn of the wheel
IN_SIGHT = 2.0  # the cost-to-go over the straight distance, above which no Dubins curve is tried
# A pose, the cost of getting there, and the arc that led there from its parent.
NODE = np.dtype(
    [*((name, np.float64) for name in ("x", "y", "yaw", "cost", "curvature", "length")), ("parent", np.int64)]
)


@kernel
def search(task: Search, direction: float) -> Floats:
    """The path's arcs as rows of curvature and length, negative if backwards. No rows if there is none.

    `direction` is that in which the car has been driving: 1, -1, or 0 if neither.
    """
    bins, step = SIDE // BIN + 1, greater(1.6 * BIN * task.cell, 1.05 * task.radius * math.tau / HEADINGS)
    nodes, closed = np.empty(6 * MOST_NODES + 1, NODE), np.zeros(bins * bins * HEADINGS, np.bool_)
    node = nodes[0]
    node.x, node.y, node.yaw = task.start
    node.cost, node.curvature, node.length = 0.0, 0.0, direction
    queue, count, budget = [(0.0, 0)], 1, MOST_NODES
    best, best_cost, ending = -1, math.inf, np.zeros((3, 2))
    while len(queue) > 0 and budget > 0 and queue[0][0] < best_cost:
        index = heapq.heappop(queue)[1]
        node = nodes[index]
        place = int(node.x / task.cell / BIN) * bins + int(node.y / task.cell / BIN)
        place = place * HEADINGS + int(node.yaw / math.tau % 1 * HEADINGS) % HEADINGS
        if closed[place]:
            continue
        closed[place], budget = True, budget - 1
        cost = _stop_short(task, node) if task.enough else _reach_goal(task, node, best_cost, ending)
        if cost < best_cost:
            best, best_cost, budget = index, cost, min(budget, ENOUGH_NODES)
        for choice in range(6 if task.reverses else 3):
            child, curvature = nodes[count], (choice % 3 - 1) / task.radius
            _extend(task, node, curvature, step if choice < 3 else -step, child)
            estimate = child.cost + GREED * _heuristic(task, child)
            if estimate < lesser(best_cost, UNKNOWN / 2):
                heapq.heappush(queue, (estimate, count))
                child.parent, count = index, count + 1
    arcs = np.empty((_depth(nodes, best) + 3 if best >= 0 else 0, 2))
    _list_arcs(nodes, best, ending, arcs)
    return arcs


@routine
def _extend(task: Search, node: Record, curvature: float, length: float, child: Record) -> None:
    pose = node.x, node.y, node.yaw
    child.x, child.y, child.yaw = after_arc(pose, curvature, length)
    child.curvature, child.length = curvature, length
    changes = CUSP * (length * node.length < 0) + STEERING * (curvature != node.curvature)
    child.cost = node.cost + changes + arc_cost(task, pose, curvature, length, np.inf)


@routine
def _heuristic(task: Search, node: Record) -> float:
    """The cost-to-go. Short of the goal, turning by θ to face along the route adds R (θ - sin θ)."""
    cell = task.field[cell_of(task, node.x, node.y)]
    if not task.enough:
        return float(cell[0])
    angle = math.acos(clip(cell[1] * math.cos(node.yaw) + cell[2] * math.sin(node.yaw), -1.0, 1.0))
    return float(greater(cell[0] - task.enough, 0.0) + task.radius * (angle - math.sin(angle)))


@routine
def _stop_short(task: Search, node: Record) -> float:
    """The cost of ending at this node. A turn left for later counts double, as it may find no room."""
    is_near = task.field[cell_of(task, node.x, node.y), 0] < task.enough
    return float(node.cost + 2 * _heuristic(task, node)) if is_near else np.inf


@routine
def _reach_goal(task: Search, node: Record, best_cost: float, ending: Floats) -> float:
    """The least of `best_cost` and those of ending by a Dubins curve. A better curve is put in `ending`."""
    (goal_x, goal_y, goal_yaw), radius = task.goal, task.radius
    distance = math.sqrt((goal_x - node.x) ** 2 + (goal_y - node.y) ** 2)
    if task.field[cell_of(task, node.x, node.y), 0] > IN_SIGHT * distance + radius:
        return best_cost
    any_yaw = math.isnan(goal_yaw)
    for choice in range(8 if task.reverses else 4):
        first, last = radius * (1 - 2 * (choice % 2)), radius * (1 - 2 * (choice // 2 % 2))
        if any_yaw and last < 0:
            continue
        sign, flip = (1.0, 0.0) if choice < 4 else (-1.0, math.pi)  # backwards is forwards, turned round
        goal, last = ((goal_x, goal_y, 0.0), 0.0) if any_yaw else ((goal_x, goal_y, goal_yaw + flip), last)
        lengths = turn_straight_turn((node.x, node.y, node.yaw + flip), goal, first, last)
        curvatures = sign / first, 0.0, sign / last if last else 0.0
        pose, cost = (node.x, node.y, node.yaw), node.cost + CUSP * (sign * node.length < 0)
        if lengths[0] < 0 or cost + lengths[0] + lengths[1] + lengths[2] >= best_cost:
            continue
        for piece in range(3):
            cost += arc_cost(task, pose, curvatures[piece], sign * lengths[piece], best_cost - cost)
            if cost >= best_cost:
                break
            pose = after_arc(pose, curvatures[piece], sign * lengths[piece])
        else:
            best_cost = cost
            for piece in range(3):
                ending[piece, 0], ending[piece, 1] = curvatures[piece], sign * lengths[piece]
    return best_cost


@routine
def _depth(nodes: Array, index: int) -> int:
    depth = 0
    while index > 0:
        depth, index = depth + 1, nodes[index].parent
    return depth


@routine
def _list_arcs(nodes: Array, index: int, ending: Floats, arcs: Floats) -> None:
    """Those that lead to a node, and then the three of the ending."""
    depth = len(arcs) - 3
    for row in range(len(arcs) - 1, -1, -1):
        if row >= depth:
            arcs[row, 0], arcs[row, 1] = ending[row - depth, 0], ending[row - depth, 1]
        else:
            node = nodes[index]
            arcs[row, 0], arcs[row, 1], index = node.curvature, node.length, node.parent
