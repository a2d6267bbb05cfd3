"""Finding what acts on each walker, a block at a time."""

import numpy as np

from alongside.forces.bodies import Records
from alongside.forces.encounters import GOAL, GROUP, LANES, OBSTACLE, RANGES, ROBOT, VIEW, claim, put
from alongside.forces.neighbours import Grid, find_spans
from alongside.forces.responses import AVOIDANCE
from alongside.forces.walls import WALLS_FELT, Walls, next_wall
from alongside.jit import Record, inline, routine
from alongside.world.arrays import Floats, Ints

AT_REST = (0.0, 0.0)

Around = tuple[Grid, Records, Walls, Floats]  # people, robots, walls and the groups' sums
Cursor = tuple[
    int, int, int
]  # a place in the batch; how many of that walker's neighbours are done, and listed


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
    """Fill the block from the cursor on. Return where to go on."""
    (place, done, count), bodies, (spans, near) = cursor, grid[0], lists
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
        claim(block, taken, place, walker)
        place, done = (place + 1, 0) if done + taken == count else (place, done + taken)
    return place, done, count


@routine
def gather_things(
    model: Record, force: int, walkers: Records, batch: Ints, place: int, around: Around, block: Record
) -> int:
    """Likewise for any other force, of which each walker feels no more than a few."""
    _, robots, walls, groups = around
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
        claim(block, lane - block.count, place, walker)
        place += 1
    return place


@inline
def _list_people(walker: Record, row: int, grid: Grid, in_view_only: bool, spans: Ints, near: Ints) -> int:
    """List those in range, and note how near the nearest is. Return how many."""
    x, y, count = walker.x, walker.y, 0
    nearest = in_range = grid[4] * grid[4]
    ex, ey = (walker.heading_x, walker.heading_y) if in_view_only else (0.0, 0.0)
    for span in range(find_spans(grid, x, y, spans)):
        for index in range(np.uint64(spans[2 * span]), np.uint64(spans[2 * span + 1])):
            other = grid[0][index]
            dx, dy = other.x - x, other.y - y
            squared, ahead = dx * dx + dy * dy if other.walker != row else 1e9, dx * ex + dy * ey
            near[np.uint64(count)] = index  # kept or overwritten: a branch would be mispredicted
            count += (squared < in_range) & (ahead * abs(ahead) >= -VIEW * VIEW * squared)
            nearest = squared if squared < nearest else nearest
    walker.nearest = np.sqrt(nearest)
    return count


@inline
def _put_companions(block: Record, lane: int, walker: Record, groups: Floats) -> int:
    """Their centroid, as one thing. Return how many things that is."""
    if walker.group < 0 or groups[walker.group, 0] < 2:
        return 0
    size, x, y, vx, vy = groups[walker.group, :5]
    others = size - 1
    x, y = (x - size * walker.x) / others, (y - size * walker.y) / others
    put(block, lane, x, y, ((vx - walker.vx) / others, (vy - walker.vy) / others), walker.radius, others)
    return 1
