"""What a simulation adds to the forces: noise, a top speed, and bodies that do not overlap.

Forces alone let a jam push people into walls and each other. So each person takes the velocity nearest to
the one that the forces give, among those that close no gap faster than `HEADWAY` allows. Nobody pushes.
"""

import numpy as np

from alongside.forces.neighbours import PATIENCE, find_spans, urgency
from alongside.forces.sensing import Around
from alongside.forces.walls import near_edges, to_edge
from alongside.jit import Record, inline
from alongside.world.arrays import Floats, Ints
from alongside.world.geometry import clip

LONGEST_STEP = 0.1  # s
HEADWAY = 0.4  # s; two steps or more, so that two people who close on each other cannot overlap
HASTE, SLOWEST_TOP_SPEED = 1.3, 1.0  # the top speed is this many times the desired one, or this in m/s
ARRIVAL = 0.3  # m from the goal
CREEP = 0.15  # of the desired speed; less progress is being held up
PRESSING = 2.0  # s over which someone who has lost patience comes to ignore the social forces
MAKE_ROOM = 0.15  # m


@inline
def heed(walker: Record) -> float:
    """How much the social forces count. They could else hold someone before a door for good."""
    return float(clip(1 - (walker.stalled - PATIENCE) / PRESSING, 0.0, 1.0))


@inline
def fluctuation(walker: Record, size: float) -> tuple[float, float]:
    """Eq. 1's ε: a change of velocity with deviation `size`, along and across the walker's own heading."""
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


@inline
def possible_velocity(
    walker: Record,
    row: int,
    wanted: tuple[float, float],
    around: Around,
    spans: Ints,
    limits: Floats,
) -> tuple[float, float]:
    """`spans` and `limits` are scratch space."""
    (vx, vy), (grid, robots, walls, _), count = wanted, around, 0
    top = max(HASTE * walker.speed, SLOWEST_TOP_SPEED, np.sqrt(walker.vx**2 + walker.vy**2))
    reach = walker.radius + top * HEADWAY

    is_clear = walker.nearest > reach + walker.radius  # everyone in a simulation is of one size
    for span in range(0 if is_clear else find_spans(grid, walker.x, walker.y, spans)):
        for index in range(np.uint64(spans[2 * span]), np.uint64(spans[2 * span + 1])):
            other = grid[0][index]
            x, y = other.x - walker.x, other.y - walker.y
            if x * x + y * y < (reach + other.radius) ** 2 and other.walker != row:
                if x * x + y * y < 1e-12:  # at one spot: the earlier goes left, the later right
                    side = 1e-6 if other.walker < row else -1e-6
                    x, y = -side * walker.heading_y, side * (walker.heading_x + 1e-6)
                room = MAKE_ROOM if other.urgency > urgency(walker) else 0.0
                push_x, push_y = _limit(limits, count, x, y, walker.radius + other.radius, room)
                vx, vy, count = vx + push_x, vy + push_y, count + 1
    for robot in robots:  # it stops the walker, but does not push them: that would be a collision
        _limit(limits, count, robot.x - walker.x, robot.y - walker.y, walker.radius + robot.radius, 0.0)
        count += 1
    first, last = near_edges(walls, walker.x, walker.y)
    for entry in range(first, last):
        x, y = to_edge(walls, entry, walker.x, walker.y)
        if x * x + y * y < reach**2:
            push_x, push_y = _limit(limits, count, x, y, walker.radius, 0.0)
            vx, vy, count = vx + push_x, vy + push_y, count + 1

    slower = min(1.0, top / np.sqrt(vx * vx + vy * vy + 1e-18))
    return _nearest_within(limits, count, slower * vx, slower * vy)


@inline
def note_progress(walker: Record, seconds: float) -> None:
    progress = walker.vx * walker.heading_x + walker.vy * walker.heading_y
    held_up = walker.remaining > ARRIVAL and not walker.arrived and progress < CREEP * walker.speed
    walker.stalled = clip(walker.stalled + (seconds if held_up else -seconds), 0.0, PATIENCE + PRESSING)
    left = np.sqrt((walker.target_x - walker.x) ** 2 + (walker.target_y - walker.y) ** 2) + walker.beyond
    walker.arrived |= left <= ARRIVAL


@inline
def _limit(limits: Floats, k: int, x: float, y: float, radii: float, room: float) -> tuple[float, float]:
    """Write a unit vector and the most speed along it. Return the velocity that opens the gap to `room`."""
    distance = np.sqrt(x * x + y * y + 1e-30)
    most = (distance - radii - room) / HEADWAY
    limits[k, 0], limits[k, 1], limits[k, 2] = x / distance, y / distance, max(most, 0.0)
    return min(most, 0.0) * limits[k, 0], min(most, 0.0) * limits[k, 1]


@inline
def _nearest_within(limits: Floats, count: int, wanted_x: float, wanted_y: float) -> tuple[float, float]:
    """The nearest point of an intersection of half-planes, each of which holds the origin."""
    vx, vy = wanted_x, wanted_y
    for k in range(count):
        nx, ny, most = limits[k, 0], limits[k, 1], limits[k, 2]
        if vx * nx + vy * ny > most:  # then the answer so far lies on this line, between the earlier ones
            slide = wanted_y * nx - wanted_x * ny
            for earlier in range(k):
                slope = limits[earlier, 1] * nx - limits[earlier, 0] * ny
                slack = limits[earlier, 2] - most * (limits[earlier, 0] * nx + limits[earlier, 1] * ny)
                if slide * slope > slack and abs(slope) > 1e-9:
                    slide = slack / slope
            vx, vy = most * nx - slide * ny, most * ny + slide * nx
    return vx, vy
