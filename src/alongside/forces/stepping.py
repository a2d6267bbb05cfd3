"""One step of PeRoI's Eq. 3: find what acts on each walker, sum the forces, and move."""

import numpy as np

from alongside.forces import analytic, contact, learned
from alongside.forces.bodies import Records
from alongside.forces.encounters import BLOCK, FORCES, GOAL, GROUP, LANES, OBSTACLE, PEDESTRIAN, ROBOT, add
from alongside.forces.neighbours import PEOPLE_RANGE, SPANS, Grid, find_spans
from alongside.forces.responses import AVOIDANCE, ROBOT_RANGE, aim
from alongside.forces.walls import WALL_RANGE, WALLS_FELT, Walls, next_wall
from alongside.jit import Record, inline, kernel
from alongside.world.arrays import Floats, Ints

BATCH = 256  # walkers whose data stay in the cache from one force to the next
AT_REST = (0.0, 0.0)

Around = tuple[Grid, Records, Walls]  # people, robots and walls
Scratch = tuple[Records, Floats, Ints, Ints, Floats]


@kernel
def advance(
    models: Records,
    walkers: Records,
    rows: Ints,
    around: Around,
    groups: Floats,
    seconds: float,
    solid: bool,
    noise: float,
) -> None:
    """Move the walkers of these `rows`. Others are read from the grid, so threads can share the rest."""
    most = len(around[0][0])
    scratch = (
        np.zeros(1, BLOCK),
        np.empty((BATCH, 3)),  # each walker's sums of weighted force and of weight
        np.empty((SPANS, 2), np.int64),
        np.empty(most + 1, np.int32),  # the bodies in range of one walker
        np.empty((most + len(around[1]) + len(around[2][0]) if solid else 0, 3)),
    )
    for first in range(0, len(rows), BATCH):
        batch = rows[first : first + BATCH]
        _feel(models, walkers, batch, around, groups, seconds, solid, scratch)
        _move(walkers, batch, around, seconds, solid, noise, scratch)


@kernel
def _feel(
    models: Records,
    walkers: Records,
    batch: Ints,
    around: Around,
    groups: Floats,
    seconds: float,
    solid: bool,
    scratch: Scratch,
) -> None:
    (grid, robots, walls), (blocks, sums, spans, near, _) = around, scratch
    model, block = models[0], blocks[0]
    for row in batch:
        aim(walkers[row], robots, walls, seconds, solid, model.on[ROBOT] > 0)
    for force in range(len(FORCES)):
        if not model.on[force] or (force == GROUP and not len(groups)):
            continue
        if not len(robots) and (force == ROBOT or (force == OBSTACLE and not len(walls[0]))):
            continue
        sums[: len(batch)] = 0
        for place, row in enumerate(batch):
            walker = walkers[row]
            if force == PEDESTRIAN:
                for index in near[: _in_range(walker, row, grid, spans, near)]:
                    other = grid[0][index]
                    together = model.on[GROUP] > 0 and walker.group >= 0 and other.group == walker.group
                    _add_body(block, place, walker, other, 1.0 if together else 0.0)
                    if block.count == LANES:
                        _settle(models, force, blocks, sums)
                continue
            if force == GOAL:
                block.speed[block.count], block.remaining[block.count] = walker.speed, walker.remaining
                add(block, place, walker, AT_REST, AT_REST, 0.0, 0.0)
            elif force == GROUP:
                _add_companions(block, place, walker, groups)
            elif walker.robot >= 0:
                robot = robots[walker.robot]
                avoids = (
                    model.on[ROBOT] > 0 and walker.response == AVOIDANCE
                )  # to the others it is an obstacle
                in_range = np.hypot(robot.x - walker.x, robot.y - walker.y) < (
                    ROBOT_RANGE if avoids else WALL_RANGE
                )
                if in_range and avoids == (force == ROBOT):
                    _add_body(block, place, walker, robot, 0.0)
            if force == OBSTACLE:
                _add_walls(block, place, walker, walls)
            if block.count >= LANES - WALLS_FELT:
                _settle(models, force, blocks, sums)
        _settle(models, force, blocks, sums)
        for place, row in enumerate(batch):
            walker, share = walkers[row], 1 / (1 + sums[place, 2])
            if force == GOAL:
                walker.drive_x, walker.drive_y = sums[place, 0], sums[place, 1]
            else:
                walker.social_x += share * sums[place, 0]
                walker.social_y += share * sums[place, 1]


@kernel
def _settle(models: Records, force: int, blocks: Records, sums: Floats) -> None:
    """Work out a block's forces, add them to their walkers' sums, and empty it."""
    model, block = models[0], blocks[0]
    if not block.count:
        return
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
    for k in range(block.count):
        place = block.walker[k]
        sums[place, 0] += block.force_x[k]
        sums[place, 1] += block.force_y[k]
        sums[place, 2] += block.weight[k]
    block.count = 0


@kernel
def _move(
    walkers: Records, batch: Ints, around: Around, seconds: float, solid: bool, noise: float, scratch: Scratch
) -> None:
    """Semi-implicit Euler: the velocity first, then the position."""
    for row in batch:
        walker = walkers[row]
        heed = contact.heed(walker)
        vx = walker.vx + seconds * (walker.drive_x + heed * walker.social_x)
        vy = walker.vy + seconds * (walker.drive_y + heed * walker.social_y)
        if solid:
            shake_x, shake_y = contact.fluctuation(walker, noise * np.sqrt(seconds))
            wanted = (vx + shake_x, vy + shake_y)
            vx, vy = contact.possible_velocity(walker, row, wanted, around, scratch[2], scratch[4])
        walker.vx, walker.vy, walker.x, walker.y = vx, vy, walker.x + seconds * vx, walker.y + seconds * vy
        if solid:
            contact.note_progress(walker, seconds)


@inline
def _in_range(walker: Record, row: int, grid: Grid, spans: Ints, near: Ints) -> int:
    """List the people in range, without a branch that could be mispredicted. Return how many."""
    count = 0
    for span in range(find_spans(grid, walker.x, walker.y, spans)):
        for index in range(spans[span, 0], spans[span, 1]):
            other = grid[0][index]
            near[count] = index
            squared = (other.x - walker.x) ** 2 + (other.y - walker.y) ** 2
            count += (squared < PEOPLE_RANGE**2) & (other.walker != row)
    return count


@inline
def _add_body(block: Record, place: int, walker: Record, body: Record, company: float) -> None:
    add(
        block, place, walker, (body.x - walker.x, body.y - walker.y), (body.vx, body.vy), body.radius, company
    )


@inline
def _add_walls(block: Record, place: int, walker: Record, walls: Walls) -> None:
    x = y = 0.0
    for _ in range(WALLS_FELT):
        x, y = next_wall(walls, walker.x, walker.y, x, y)
        if x == 0 and y == 0:
            break
        add(block, place, walker, (x, y), AT_REST, 0.0, 0.0)


@inline
def _add_companions(block: Record, place: int, walker: Record, groups: Floats) -> None:
    """Their centroid, as one thing."""
    if walker.group >= 0 and groups[walker.group, 0] > 1:
        size, x, y, vx, vy = groups[walker.group]
        others = size - 1
        offset = ((x - size * walker.x) / others, (y - size * walker.y) / others)
        add(
            block,
            place,
            walker,
            offset,
            ((vx - walker.vx) / others, (vy - walker.vy) / others),
            walker.radius,
            others,
        )
