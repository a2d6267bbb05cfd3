"""The gap to a few wall edges, each tried in turn. Crossings are counted, so no wall is too thin to see."""

import math

import numpy as np

from alongside.jit import Record, inline, routine
from alongside.plan.motion.dynamics import pose_during
from alongside.plan.mppi.block import FAR, Array, Box, around, floats, gap_squared, lanes, where
from alongside.world.geometry import HALF, ONE, ZERO, Scalar, crossing, greater, lesser, nearest_squared

EDGE = floats("x0 y0 x1 y1 weight")  # the weight is the cost of being beyond it
ROUNDING = np.float32(5e-4)  # what may be left of a weight that was added and taken away


@routine
def list_edges(problem: Record, edges: Array, x: float, y: float, near: Array) -> None:
    """Copy to `near` the workspace's edges that a rollout from (x, y) can meet, and fill in `problem.now`.

    `now.outside` is the weight of the regions that the robot is in, and `now.sight` the distance at which a
    wall starts to cost. Edges that are on the grid of `lookup` are listed only to find the way back in.
    """
    now, term = problem.now, problem.workspace
    outside, bounded, x_max, least = 0.0, False, x, np.inf
    for index in range(len(edges)):
        x_max = greater(x_max, edges[index, 0])
    for index in range(len(edges)):
        x0, y0, x1, y1 = edges[index, 0] - x, edges[index, 1] - y, edges[index, 2] - x, edges[index, 3] - y
        bounded |= not edges[index, 4]
        weight = term.obstacle_ratio if edges[index, 4] else ONE
        outside -= weight * crossing(x_max - x + 1, 0.0, x0, y0, x1, y1)  # walking in from beyond them all
    outside += 1.0 if bounded else 0.0
    is_outside = outside > ROUNDING
    now.sight = problem.robot.radius + term.margin + now.wall_room
    reach = now.steps * now.stride + now.sight
    if is_outside:  # every rollout must see the edge that is nearest to it
        for index in range(len(edges)):
            x0, y0 = edges[index, 0], edges[index, 1]
            least = lesser(least, nearest_squared(x0 - x, y0 - y, edges[index, 2] - x0, edges[index, 3] - y0))
        reach, now.sight = math.sqrt(least) * 1.001 + 2 * reach, FAR
    now.edges = 0
    for index in range(len(edges) if term.weight and (is_outside or not problem.grid.has_edges) else 0):
        x0, y0, x1, y1 = edges[index, 0] - x, edges[index, 1] - y, edges[index, 2] - x, edges[index, 3] - y
        if nearest_squared(x0, y0, x1 - x0, y1 - y0) < reach * reach:
            edge = near[now.edges]
            now.edges += 1
            edge.x0, edge.y0, edge.x1, edge.y1 = x0, y0, x1, y1
            edge.weight = term.obstacle_ratio if edges[index, 4] else ONE
    now.outside = outside if now.edges else 0.0


@inline
def any_in_sight(now: Record, edges: Array, swept: Box) -> bool:
    sight, found = now.sight + HALF * now.stride, False
    for index in range(now.edges):
        edge = edges[index]
        found |= gap_squared(swept, around(edge.x0, edge.y0, edge.x1, edge.y1)) <= sight * sight
    return found


@inline
def measure(block: Record, problem: Record, edges: Array, swept: Box, step: int) -> None:
    """Set `wall_gap` and `entered` for one step. `block.gap` holds the gap to what is on the grid."""
    now, radius = problem.now, problem.robot.radius
    # An arc bulges beyond its chord, by enough to graze a wall in the step that is about to be driven.
    midway = step == 0 and problem.robot.steers > 0 and now.outside <= ROUNDING
    sight = now.sight + HALF * now.stride if midway else now.sight
    if not now.edges:
        for k in lanes(block):
            block.wall_gap[k], block.entered[k] = lesser(sight - radius, block.gap[k]), ZERO
        return
    for k in lanes(block):
        block.found[k], block.entered[k] = sight * sight, ZERO  # the least squared distance so far
    for k in range(len(block.x) if midway else 0):
        block.found_x[k], block.found_y[k], _, _ = pose_during(block, k, HALF)
    for index in range(now.edges):
        edge = edges[index]
        if gap_squared(swept, around(edge.x0, edge.y0, edge.x1, edge.y1)) <= sight * sight:
            _meet(block, edge.x0, edge.y0, edge.x1, edge.y1, edge.weight, midway)
    for k in lanes(block):
        outside = block.entered[k] = greater(
            block.outside[k] if block.outside[k] > ROUNDING else ZERO, block.entered[k]
        )
        distance = math.sqrt(block.found[k])
        block.wall_gap[k] = where(outside > ZERO, -distance - radius, lesser(distance - radius, block.gap[k]))


@inline
def _meet(
    block: Record, x0: Scalar, y0: Scalar, x1: Scalar, y1: Scalar, weight: Scalar, midway: bool
) -> None:
    for k in lanes(block):
        x, y = block.from_x[k], block.from_y[k]
        dx, dy = block.x[k] - x, block.y[k] - y
        crossed = weight * crossing(dx, dy, x0 - x, y0 - y, x1 - x, y1 - y)
        block.outside[k] += crossed
        block.entered[k] = greater(block.entered[k], crossed)
        to_edge = nearest_squared(x0 - block.x[k], y0 - block.y[k], x1 - x0, y1 - y0)
        past_corner = nearest_squared(x - x0, y - y0, dx, dy)
        block.found[k] = lesser(block.found[k], lesser(to_edge, past_corner))
    for k in range(len(block.x) if midway else 0):
        to_edge = nearest_squared(x0 - block.found_x[k], y0 - block.found_y[k], x1 - x0, y1 - y0)
        block.found[k] = lesser(block.found[k], to_edge)
