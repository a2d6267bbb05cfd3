"""One step of PeRoI's Eq. 3: aim, sum the forces, and move."""

from typing import Any

import numpy as np

from alongside.forces import analytic, contact, learned, right_of_way
from alongside.forces.bodies import Records
from alongside.forces.contact import LIMIT
from alongside.forces.encounters import BLOCK, FORCES, GOAL, GROUP, OBSTACLE, PEDESTRIAN, ROBOT, relate
from alongside.forces.gathering import Cursor, ForceSources, gather_people, gather_sources
from alongside.forces.neighbours import SPANS, Grid
from alongside.forces.responses import aim
from alongside.jit import Record, kernel, routine
from alongside.world.arrays import Ints
from alongside.world.segment_grid import SegmentGrid

BATCH = 256  # walkers whose data stay in the cache from one force to the next
FORCE_SUM = np.dtype([(name, np.float64) for name in ("x", "y", "weight")])  # over one walker's encounters


@kernel
def advance(
    models: Records, walkers: Records, rows: Ints, given: Any, seconds: float, solid: bool, noise: float
) -> None:
    """Move the walkers of these `rows`. They see others only on the grid, so threads can share the work.

    `given` is a `ForceSources` as plain tuples, which take less time to pass from Python.
    """
    cells, robots, wall_cells, groups = given
    grid, walls = Grid(*cells), SegmentGrid(*wall_cells)
    sources = ForceSources(grid, robots, walls, groups)
    model, blocks = models[0], np.zeros(1, BLOCK)
    sums = np.zeros(BATCH, FORCE_SUM)
    spans, near = np.empty(2 * SPANS, np.int32), np.empty(len(grid.bodies) + 1, np.int32)
    limits = np.empty(
        2 * len(grid.bodies) + len(robots) + len(walls.segments), LIMIT
    )  # to one walker's velocity
    for first in range(0, len(rows), BATCH):
        batch = rows[first : first + BATCH]
        _start(model, walkers, batch, sources, seconds, solid)
        for force in range(len(FORCES)):
            count = len(groups) if force == GROUP else len(robots) + (force == OBSTACLE) * len(walls.segments)
            if not model.on[force] or not (count or force in (GOAL, PEDESTRIAN)):
                continue
            cursor = Cursor(0, 0, 0)
            while cursor.place < len(batch):
                if force == PEDESTRIAN:
                    cursor = gather_people(model, walkers, batch, cursor, grid, blocks[0], (spans, near))
                else:
                    place = gather_sources(model, force, walkers, batch, cursor.place, sources, blocks[0])
                    cursor = Cursor(place, 0, 0)
                _evaluate(model, force, blocks[0])
                _collect(blocks[0], sums)
            _apply(model, force, walkers, batch, sums, groups)
        _move(walkers, batch, sources, seconds, solid, noise, spans, limits)


@routine
def _start(
    model: Record, walkers: Records, batch: Ints, sources: ForceSources, seconds: float, solid: bool
) -> None:
    for row in batch:
        aim(walkers[row], sources.robots, sources.walls, seconds, solid, model.on[ROBOT] > 0)


@routine
def _evaluate(model: Record, force: int, block: Record) -> None:
    relate(block)
    if model.learned:
        learned.evaluate(model, force, block)
    elif force == GOAL:
        analytic.goal(model, block)
    elif force == OBSTACLE:
        analytic.obstacle(model, block)
    elif force == PEDESTRIAN:
        analytic.pedestrian(model, block)
    elif force == ROBOT:
        analytic.robot(model, block)
    else:
        analytic.group(block)


@routine
def _collect(block: Record, sums: Records) -> None:
    """Add a block's forces and their weights to their walkers' sums, and empty it."""
    for k in range(block.count):
        total = sums[np.uint64(block.walker[k])]
        total.x += block.force_x[k]
        total.y += block.force_y[k]
        total.weight += block.weight[k]
    block.count = 0


@routine
def _apply(model: Record, force: int, walkers: Records, batch: Ints, sums: Records, groups: Records) -> None:
    for place in range(len(batch)):
        walker, total = walkers[batch[place]], sums[place]
        # Learned forces are a weighted mean, so that no crowd makes them large. Formulas have no weight.
        x, y = total.x / (1 + total.weight), total.y / (1 + total.weight)
        total.x = total.y = total.weight = 0.0
        if force == GROUP and model.learned and walker.group >= 0 and groups[walker.group].walkers > 1:
            # This force was learned beside recorded companions, who knew the route. Among simulated ones, its
            # mean over the group would slow them all or lead them off, so that mean is subtracted.
            group, walker.group_x, walker.group_y = groups[walker.group], x, y
            x, y = x - group.force_x / group.walkers, y - group.force_y / group.walkers
        if force == GOAL:
            walker.drive_x, walker.drive_y = x, y
        else:
            walker.social_x += x
            walker.social_y += y


@routine
def _move(
    walkers: Records,
    batch: Ints,
    sources: ForceSources,
    seconds: float,
    solid: bool,
    noise: float,
    spans: Ints,
    limits: Records,
) -> None:
    """Semi-implicit Euler: the velocity first, then the position."""
    for row in batch:
        walker = walkers[row]
        if solid:
            wanted = contact.wanted_velocity(walker, seconds, noise)
            vx, vy = contact.possible_velocity(walker, row, wanted, sources, spans, limits)
        else:
            vx = walker.vx + seconds * (walker.drive_x + walker.social_x)
            vy = walker.vy + seconds * (walker.drive_y + walker.social_y)
        walker.vx, walker.vy, walker.x, walker.y = vx, vy, walker.x + seconds * vx, walker.y + seconds * vy
        if solid:
            right_of_way.update_timers(walker, row, seconds)
