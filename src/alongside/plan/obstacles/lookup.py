"""The gap to live points and detailed walls, from a distance field that holds the nearest point to each cell.

A look-up takes the same time however many there are. The gap to the point found is exact and swept.
"""

import numpy as np

from alongside.jit import Record, inline
from alongside.plan.motion import footprint
from alongside.plan.mppi.block import Array, Box, cell_at, gap_squared, lanes
from alongside.world.geometry import HALF, ONE, ZERO, Scalar, greater


@inline
def any_in_sight(problem: Record, swept: Box) -> bool:
    """Whether anything on the grid may be near enough to the box to cost something."""
    grid, now = problem.grid, problem.now
    sight = now.sight + problem.robot.overhang + grid.cell + HALF * now.stride
    return bool(
        now.probes > 0 and gap_squared(swept, (grid.left, grid.bottom, grid.right, grid.top)) < sight * sight
    )


@inline
def measure(block: Record, problem: Record, nearest: Array, probes: Array) -> None:
    """Lower `block.gap` to the least gap during the step. `probes` are where on the robot to look from."""
    robot, now, grid = problem.robot, problem.now, problem.grid
    # Points stand for a surface between them, which neither a corner nor a tiny robot may slip through.
    pad, radius = HALF * grid.cell, greater(robot.radius, grid.cell)
    for part in range(int(now.parts)):
        if now.parts > ONE or robot.half_length > ZERO:
            footprint.take_part(block, part, now.parts)
        else:
            for k in lanes(block):
                block.x0[k], block.y0[k] = block.from_x[k], block.from_y[k]
                block.x1[k], block.y1[k] = block.x[k], block.y[k]
        for probe in range(now.probes):
            _fetch(block, grid, nearest, probes[probe, 0], probes[probe, 1])
            footprint.lower_gap(block, robot, ZERO, ZERO, radius, pad)


@inline
def _fetch(block: Record, grid: Record, nearest: Array, ahead: Scalar, left: Scalar) -> None:
    x_min, y_min, per_metre, side = grid.x_min, grid.y_min, ONE / grid.cell, grid.side
    for k in lanes(block):
        x = block.x1[k] + ahead * block.cos1[k] - left * block.sin1[k]
        y = block.y1[k] + ahead * block.sin1[k] + left * block.cos1[k]
        block.cell[k] = cell_at((x - x_min) * per_metre, (y - y_min) * per_metre, side)
    for k in lanes(block):  # apart, so that the loops before and after stay vectorised
        cell = np.uint32(np.int32(block.cell[k]))
        block.found_x[k], block.found_y[k] = nearest[0, cell], nearest[1, cell]
    for k in lanes(block):
        block.found_x[k], block.found_y[k] = block.found_x[k] + x_min, block.found_y[k] + y_min
