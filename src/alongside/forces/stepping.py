"""One step of PeRoI's Eq. 3: aim, sum the forces, and move."""

import numpy as np

from alongside.forces import analytic, contact, learned, right_of_way
from alongside.forces.bodies import Records
from alongside.forces.contact import LIMIT
from alongside.forces.encounters import BLOCK, FORCES, GOAL, GROUP, OBSTACLE, PEDESTRIAN, ROBOT, relate
from alongside.forces.neighbours import SPANS
from alongside.forces.responses import aim
from alongside.forces.sensing import Around, gather_people, gather_things
from alongside.jit import Record, kernel, routine
from alongside.world.arrays import Floats, Ints

BATCH = 256  # walkers whose data stay in the cache from one force to the next


@kernel
def advance(
    models: Records, walkers: Records, rows: Ints, around: Around, seconds: float, solid: bool, noise: float
) -> None:
    """Move the walkers of these `rows`. They see others only on the grid, so threads can share the work."""
    grid, robots, walls, groups = around
    model, blocks = models[0], np.zeros(1, BLOCK)
    sums = np.zeros((BATCH, 3))  # each walker's, of weighted force and of weight
    spans, near = np.empty(2 * SPANS, np.int32), np.empty(len(grid[0]) + 1, np.int32)
    limits = np.empty(2 * len(grid[0]) + len(robots) + len(walls[0]), LIMIT)  # to one walker's velocity
    for first in range(0, len(rows), BATCH):
        batch = rows[first : first + BATCH]
        _start(model, walkers, batch, around, seconds, solid)
        for force in range(len(FORCES)):
            things = len(groups) if force == GROUP else len(robots) + (force == OBSTACLE) * len(walls[0])
            if not model.on[force] or not (things or force in (GOAL, PEDESTRIAN)):
                continue
            cursor = (0, 0, 0)
            while cursor[0] < len(batch):
                if force == PEDESTRIAN:
                    cursor = gather_people(model, walkers, batch, cursor, grid, blocks[0], (spans, near))
                else:
                    cursor = (gather_things(model, force, walkers, batch, cursor[0], around, blocks[0]), 0, 0)
                _evaluate(model, force, blocks[0])
                _collect(blocks[0], sums)
            _apply(model, force, walkers, batch, sums, groups)
        _move(walkers, batch, around, seconds, solid, noise, (spans, limits))


@routine
def _start(model: Record, walkers: Records, batch: Ints, around: Around, seconds: float, solid: bool) -> None:
    for row in batch:
        aim(walkers[row], around[1], around[2], seconds, solid, model.on[ROBOT] > 0)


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
def _collect(block: Record, sums: Floats) -> None:
    """Add a block's forces and their weights to their walkers' sums, and empty it."""
    for k in range(block.count):
        place = np.uint64(block.walker[k])
        sums[place, 0] += block.force_x[k]
        sums[place, 1] += block.force_y[k]
        sums[place, 2] += block.weight[k]
    block.count = 0


@routine
def _apply(model: Record, force: int, walkers: Records, batch: Ints, sums: Floats, groups: Floats) -> None:
    for place in range(len(batch)):
        walker = walkers[batch[place]]
        # Learned forces share the walker's attention, so that no crowd makes their sum large.
        x, y = sums[place, 0] / (1 + sums[place, 2]), sums[place, 1] / (1 + sums[place, 2])
        sums[place, 0] = sums[place, 1] = sums[place, 2] = 0.0
        if force == GROUP and model.learned and walker.group >= 0 and groups[walker.group, 5] > 1:
            # It was learned beside recorded companions, who knew the way. Among simulated ones, what it does
            # to them all alike would slow them or lead them astray, so only the rest acts.
            walker.group_x, walker.group_y = x, y
            x -= groups[walker.group, 6] / groups[walker.group, 5]
            y -= groups[walker.group, 7] / groups[walker.group, 5]
        if force == GOAL:
            walker.drive_x, walker.drive_y = x, y
        else:
            walker.social_x += x
            walker.social_y += y


@routine
def _move(
    walkers: Records,
    batch: Ints,
    around: Around,
    seconds: float,
    solid: bool,
    noise: float,
    scratch: tuple[Ints, Records],
) -> None:
    """Semi-implicit Euler: the velocity first, then the position."""
    for row in batch:
        walker = walkers[row]
        if solid:
            wanted = contact.wanted_velocity(walker, seconds, noise)
            vx, vy = contact.possible_velocity(walker, row, wanted, around, scratch[0], scratch[1])
        else:
            vx = walker.vx + seconds * (walker.drive_x + walker.social_x)
            vy = walker.vy + seconds * (walker.drive_y + walker.social_y)
        walker.vx, walker.vy, walker.x, walker.y = vx, vy, walker.x + seconds * vx, walker.y + seconds * vy
        if solid:
            right_of_way.update_timers(walker, row, seconds)
