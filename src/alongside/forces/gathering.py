"""Gathering the people, walls and robot that act on each walker into blocks of encounters."""

from typing import NamedTuple

import numpy as np

from alongside.forces.bodies import Records
from alongside.forces.encounters import GOAL, GROUP, LANES, OBSTACLE, RANGES, ROBOT, VIEW, assign, put
from alongside.forces.neighbours import Grid, find_spans
from alongside.forces.responses import AVOIDANCE
from alongside.forces.walls import WALLS_FELT, Walls, next_wall
from alongside.jit import Record, inline, routine
from alongside.world.arrays import Ints

AT_REST = (0.0, 0.0)


class ForceSources(NamedTuple):
    people: Grid
    robots: Records
    walls: Walls
    groups: Records  # of `GROUP_SUMS`


class Cursor(NamedTuple):
    """How far a batch of walkers has been gathered."""

    place: int  # of the next walker in the batch
    done: int  # how many of that walker's neighbours are gathered
    listed: int  # how many neighbours they have


@routine
def gather_people(
    model: Record,
    walkers: Records,
    batch: Ints,
    cursor: Cursor,
    grid: Grid,
    block: Record,
    lists: tuple[Ints, Ints],
) -> Cursor:
    """Fill the block with encounters between people, from the cursor on. Return the new cursor."""
    (place, done, count), bodies, (spans, near) = cursor, grid.bodies, lists
    while place < len(batch) and block.count < LANES:
        walker = walkers[batch[place]]
        if not done:
            count = _list_people(walker, batch[place], grid, model.learned, spans, near)
        x, y, group = walker.x, walker.y, walker.group if model.on[GROUP] and walker.group >= 0 else -2
        first = block.count
        taken = count - done if count - done < LANES - first else LANES - first
        for offset in range(taken):
            other = bodies[np.uint64(near[np.uint64(done + offset)])]
            company = 1.0 if other.group == group else 0.0
            put(block, first + offset, other.x - x, other.y - y, (other.vx, other.vy), other.radius, company)
        assign(block, taken, place, walker)
        place, done = (place + 1, 0) if done + taken == count else (place, done + taken)
    return Cursor(place, done, count)


@routine
def gather_sources(
    model: Record, force: int, walkers: Records, batch: Ints, place: int, sources: ForceSources, block: Record
) -> int:
    """Fill the block for any force but the pedestrians', starting with the walker at `place` in `batch`.

    Return the place of the first walker that did not fit.
    """
    _, robots, walls, groups = sources
    while place < len(batch) and block.count < LANES - WALLS_FELT:
        walker, lane = walkers[batch[place]], block.count
        if force == GOAL:
            block.speed[lane] = walker.speed
            lane += 1
        elif force == GROUP:
            lane += _put_companions(block, lane, walker, groups)
        elif walker.robot >= 0:
            robot = robots[walker.robot]
            x, y = robot.x - walker.x, robot.y - walker.y
            felt_as = ROBOT if model.on[ROBOT] and walker.response == AVOIDANCE else OBSTACLE
            if force == felt_as and x * x + y * y < RANGES[force] * RANGES[force]:
                put(block, lane, x, y, (robot.vx, robot.vy), robot.radius, 0.0)
                lane += 1
        x = y = 0.0
        for _ in range(WALLS_FELT if force == OBSTACLE else 0):
            x, y = next_wall(walls, walker.x, walker.y, x, y)
            if x == 0 and y == 0:
                break
            put(block, lane, x, y, AT_REST, 0.0, 0.0)
            lane += 1
        assign(block, lane - block.count, place, walker)
        place += 1
    return place


@inline
def _list_people(walker: Record, row: int, grid: Grid, in_view_only: bool, spans: Ints, near: Ints) -> int:
    """List the people in range in `near`, and set `walker.nearest`. Return how many there are."""
    x, y, count = walker.x, walker.y, 0
    nearest = in_range = grid.side * grid.side
    ex, ey = (walker.heading_x, walker.heading_y) if in_view_only else (0.0, 0.0)
    for span in range(find_spans(grid, x, y, spans)):
        for index in range(np.uint64(spans[2 * span]), np.uint64(spans[2 * span + 1])):
            other = grid.bodies[index]
            dx, dy = other.x - x, other.y - y
            squared, ahead = dx * dx + dy * dy if other.walker != row else 1e9, dx * ex + dy * ey
            near[np.uint64(count)] = index  # kept or overwritten: a branch would be mispredicted
            count += (squared < in_range) & (ahead * abs(ahead) >= -VIEW * VIEW * squared)
            nearest = squared if squared < nearest else nearest
    walker.nearest = np.sqrt(nearest)
    return count


@inline
def _put_companions(block: Record, lane: int, walker: Record, groups: Records) -> int:
    """Write the centroid of the walker's companions as one source. Return 1, or 0 if they have none."""
    if walker.group < 0 or groups[walker.group].members < 2:
        return 0
    group = groups[walker.group]
    others = group.members - 1
    x, y = (group.x - group.members * walker.x) / others, (group.y - group.members * walker.y) / others
    velocity = (group.vx - walker.vx) / others, (group.vy - walker.vy) / others
    put(block, lane, x, y, velocity, walker.radius, others)
    return 1
