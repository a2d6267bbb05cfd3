"""What a simulation adds to the forces: noise, a top speed, and bodies that never overlap.

Forces alone let a jam push people into walls and each other. So each nearby body or wall limits the speed
towards it to distance / time gap, which is a half-plane of velocities. The velocity that the forces give is
projected on the intersection of these half-planes. That always contains 0, so it is never empty.
"""

import numpy as np

from alongside.forces import right_of_way
from alongside.forces.bodies import Records
from alongside.forces.gathering import ForceSources
from alongside.forces.neighbours import find_spans
from alongside.forces.right_of_way import CLOSE, ROOM, impatience, queueing
from alongside.jit import Record, inline
from alongside.world.arrays import Ints
from alongside.world.geometry import clip
from alongside.world.segment_grid import entries_at, offset_to

LONGEST_STEP = 0.1  # s
TIME_GAP = 0.4  # s, when walking freely. In a queue it falls to LONGEST_STEP.
TOP_SPEED_FACTOR, SLOWEST_TOP_SPEED = (
    1.3,
    0.6,
)  # the top speed is this many times the desired one, or this in m/s
STEP_ASIDE = 0.6  # m/s at which people get out of the way; a faster robot can hit them
# These three were chosen so that doors pass as many people as in the Jülich bottleneck experiment.
QUEUE_RELAXATION = 0.25  # s in which someone in a queue speeds up towards their top speed
QUEUE_PATH, QUEUE_ROOM = 0.5, 0.04  # m of path that is left free in front of whoever is ahead, and m round it

# The speed along the unit vector (x, y) may be at most `speed`. Below 0, the walker tries to back away.
LIMIT = np.dtype([(name, np.float64) for name in ("x", "y", "speed")])


@inline
def wanted_velocity(walker: Record, seconds: float, noise: float) -> tuple[float, float]:
    """The velocity after a step, if no body were in the way."""
    heed, queue = 1 - impatience(walker), queueing(walker)
    ax, ay = walker.drive_x + heed * walker.social_x, walker.drive_y + heed * walker.social_y
    ax += queue * ((TOP_SPEED_FACTOR * walker.speed * walker.heading_x - walker.vx) / QUEUE_RELAXATION - ax)
    ay += queue * ((TOP_SPEED_FACTOR * walker.speed * walker.heading_y - walker.vy) / QUEUE_RELAXATION - ay)
    noise_x, noise_y = _fluctuation(walker, noise * np.sqrt(seconds))
    return walker.vx + seconds * ax + noise_x, walker.vy + seconds * ay + noise_y


@inline
def possible_velocity(
    walker: Record, row: int, wanted: tuple[float, float], sources: ForceSources, spans: Ints, limits: Records
) -> tuple[float, float]:
    """The velocity nearest to `wanted` that runs into nothing. `spans` and `limits` are scratch space."""
    (grid, robots, walls, _), count = sources, 0
    top = max(TOP_SPEED_FACTOR * walker.speed, SLOWEST_TOP_SPEED, np.sqrt(walker.vx**2 + walker.vy**2))
    reach = walker.radius + max(top * TIME_GAP, CLOSE)

    is_clear = walker.nearest > reach + walker.radius  # everyone in a simulation is of one size
    for span in range(0 if is_clear else find_spans(grid, walker.x, walker.y, spans)):
        for index in range(np.uint64(spans[2 * span]), np.uint64(spans[2 * span + 1])):
            other = grid.bodies[index]
            x, y = other.x - walker.x, other.y - walker.y
            if x * x + y * y < (reach + other.radius) ** 2 and other.walker != row:
                if x * x + y * y < 1e-12:  # at one spot: the earlier goes left, the later right
                    side = 1e-6 if other.walker < row else -1e-6
                    x, y = -side * walker.heading_y, side * (walker.heading_x + 1e-6)
                count = _limit_by_person(walker, other, x, y, limits, count)
    for robot in robots:
        x, y = robot.x - walker.x, robot.y - walker.y
        closing = clip(-(robot.vx * x + robot.vy * y) / np.sqrt(x * x + y * y + 1e-30), 0.0, STEP_ASIDE)
        _keep_distance(limits[count], x, y, walker.radius + robot.radius + closing * TIME_GAP, TIME_GAP)
        count += 1
    first, last = entries_at(walls, walker.x, walker.y)
    for entry in range(first, last):
        x, y = offset_to(walls, entry, walker.x, walker.y)
        if x * x + y * y < reach**2:
            _keep_distance(limits[count], x, y, walker.radius, LONGEST_STEP)
            count += 1

    vx, vy = _back_away(limits, count, wanted[0], wanted[1])
    slower = min(1.0, top / np.sqrt(vx * vx + vy * vy + 1e-18))
    return _nearest_within(limits, count, slower * vx, slower * vy)


@inline
def _limit_by_person(walker: Record, other: Record, x: float, y: float, limits: Records, count: int) -> int:
    """Add the limits that someone at the offset (x, y) sets. Return the new number of limits."""
    distance, touch, queue = np.sqrt(x * x + y * y), walker.radius + other.radius, queueing(walker)
    nx, ny, gap = x / distance, y / distance, distance - touch
    time_gap = TIME_GAP + queue * (LONGEST_STEP - TIME_GAP)

    # Both move at once, so they split the gap, by how fast each was closing it. The parts add up to 1, so
    # the bodies cannot overlap. Someone out of reach, who sets no limit, closes at most a quarter of it.
    own, others = max(walker.vx * nx + walker.vy * ny, 0.0), max(-other.vx * nx - other.vy * ny, 0.0)
    part = clip((own + 0.02) / (own + others + 0.04), 0.25, 0.75)
    limit = limits[count]
    limit.x, limit.y, limit.speed = nx, ny, gap * min(1 / time_gap, part / LONGEST_STEP)

    if gap < CLOSE:
        right_of_way.notice(walker, other, nx, ny)
    if gap < ROOM and right_of_way.gives_way(walker, other, nx, ny):
        right_of_way.inherit(walker, other, nx, ny)
        limit.speed = (gap - ROOM) / LONGEST_STEP
    elif queue > 0 and right_of_way.queues_behind(walker, other, nx, ny):
        along = clip(-x * other.heading_x - y * other.heading_y, 0.0, queue * QUEUE_PATH)
        x, y = x + along * other.heading_x, y + along * other.heading_y  # the nearest point of their path
        count += 1
        _keep_distance(limits[count], x, y, touch + queue * QUEUE_ROOM, time_gap)
    return count + 1


@inline
def _keep_distance(limit: Record, x: float, y: float, kept: float, time_gap: float) -> None:
    """Set a limit that keeps the walker's centre `kept` metres from the offset (x, y)."""
    distance = np.sqrt(x * x + y * y + 1e-30)
    limit.x, limit.y, limit.speed = x / distance, y / distance, (distance - kept) / time_gap


@inline
def _back_away(limits: Records, count: int, wanted_x: float, wanted_y: float) -> tuple[float, float]:
    """Change the wanted velocity so that it leads away from everything that is too near."""
    vx, vy = wanted_x, wanted_y
    for k in range(count):
        limit = limits[k]
        if limit.speed < -1e-6:
            change = min(max(limit.speed, -STEP_ASIDE) - wanted_x * limit.x - wanted_y * limit.y, 0.0)
            vx, vy = vx + change * limit.x, vy + change * limit.y
        limit.speed = max(limit.speed, 0.0)
    return vx, vy


@inline
def _nearest_within(limits: Records, count: int, wanted_x: float, wanted_y: float) -> tuple[float, float]:
    """Project the wanted velocity on the intersection of the `limits`, each of which contains the origin."""
    vx, vy = wanted_x, wanted_y
    for k in range(count):
        nx, ny, most = limits[k].x, limits[k].y, limits[k].speed
        if vx * nx + vy * ny > most:  # then the answer so far lies on this line, between the earlier ones
            slide = wanted_y * nx - wanted_x * ny
            for index in range(k):
                earlier = limits[index]
                slope = earlier.y * nx - earlier.x * ny
                slack = earlier.speed - most * (earlier.x * nx + earlier.y * ny)
                if slide * slope > slack and abs(slope) > 1e-9:
                    slide = slack / slope
            vx, vy = most * nx - slide * ny, most * ny + slide * nx
    return vx, vy


@inline
def _fluctuation(walker: Record, size: float) -> tuple[float, float]:
    """The ε of PeRoI's Eq. 1: uniform velocity noise of standard deviation `size`, in the heading's frame."""
    # SplitMix64. With a stream for each person, no result depends on the order or the threads.
    walker.random += np.uint64(0x9E3779B97F4A7C15)
    bits = (walker.random ^ (walker.random >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    scale = size * np.sqrt(12.0)  # uniform
    along = scale * (np.uint32(bits) / 2.0**32 - 0.5)
    across = scale * (np.uint32(bits >> np.uint64(32)) / 2.0**32 - 0.5)
    x, y = walker.heading_x, walker.heading_y
    return along * x - across * y, along * y + across * x
