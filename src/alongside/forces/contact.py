"""What a simulation adds to the forces: noise, a top speed, and bodies that do not overlap.

Forces alone let a jam push people into walls and each other. So each person takes the velocity nearest to
the one that the forces give, among those that close no gap faster than `HEADWAY` allows. Nobody pushes.
"""

import numpy as np

from alongside.forces.neighbours import PATIENCE, find_spans, is_settled
from alongside.forces.sensing import Around
from alongside.forces.walls import near_edges, to_edge
from alongside.jit import Record, inline
from alongside.world.arrays import Floats, Ints
from alongside.world.geometry import clip

LONGEST_STEP = 0.1  # s
HEADWAY = 0.4  # s; two steps or more, so that two people who close on each other cannot overlap
HASTE, SLOWEST_TOP_SPEED = 1.3, 0.6  # the top speed is this many times the desired one, or this in m/s
ARRIVAL = 0.3  # m from the goal
CREEP = 0.15  # of the desired speed; less progress is being held up
PRESSING = 2.0  # s over which someone who has lost patience comes to ignore the social forces
STEP_ASIDE = 0.6  # m/s at which people get out of the way; a faster robot can hit them
CALMING = 0.25  # s of being held up that a second of progress makes good
MEETING = -0.5  # cosine of the angle between two headings
SQUEEZE = 0.4  # of the body's width, gained by turning the shoulders
LONGEST_STAND_OFF = 6.0  # s face to face, after which people pass through each other rather than never
RIGHT_OF_WAY = 0.05  # of two abreast, the one on the right counts as this much ahead
MAKE_ROOM = 0.15  # m that those who have arrived give to someone who is held up


@inline
def impatience(walker: Record) -> float:
    """From 0 to 1, at which the social forces no longer count: they could hold someone back for good."""
    return float(clip((walker.stalled - PATIENCE) / PRESSING, 0.0, 1.0))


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
    (grid, robots, walls, _), count, aside_x, aside_y = around, 0, 0.0, 0.0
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
                back = _limit(limits, count, x, y, _distance_kept(walker, other, x, y), HEADWAY, wanted)
                aside_x, aside_y, count = aside_x + back[0], aside_y + back[1], count + 1
    for robot in robots:
        x, y = robot.x - walker.x, robot.y - walker.y
        closing = clip(-(robot.vx * x + robot.vy * y) / np.sqrt(x * x + y * y + 1e-30), 0.0, STEP_ASIDE)
        back = _limit(limits, count, x, y, walker.radius + robot.radius + closing * HEADWAY, HEADWAY, wanted)
        aside_x, aside_y, count = aside_x + back[0], aside_y + back[1], count + 1
    first, last = near_edges(walls, walker.x, walker.y)
    for entry in range(first, last):
        x, y = to_edge(walls, entry, walker.x, walker.y)
        if x * x + y * y < reach**2:
            back = _limit(limits, count, x, y, walker.radius, LONGEST_STEP, wanted)
            aside_x, aside_y, count = aside_x + back[0], aside_y + back[1], count + 1

    vx, vy = wanted[0] + aside_x, wanted[1] + aside_y
    slower = min(1.0, top / np.sqrt(vx * vx + vy * vy + 1e-18))
    return _nearest_within(limits, count, slower * vx, slower * vy)


@inline
def note_progress(walker: Record, seconds: float) -> None:
    progress = walker.vx * walker.heading_x + walker.vy * walker.heading_y
    held_up = walker.remaining > ARRIVAL and not is_settled(walker) and progress < CREEP * walker.speed
    walker.stalled = clip(walker.stalled + seconds * (1 if held_up else -CALMING), 0.0, PATIENCE + PRESSING)
    change = seconds * (1 if held_up else 0) if walker.faced else -seconds
    walker.stand_off, walker.faced = clip(walker.stand_off + change, 0.0, LONGEST_STAND_OFF), False
    left = np.sqrt((walker.target_x - walker.x) ** 2 + (walker.target_y - walker.y) ** 2) + walker.beyond
    walker.arrived |= left <= ARRIVAL


@inline
def _distance_kept(walker: Record, other: Record, x: float, y: float) -> float:
    """Who is held up turns their shoulders to get past, unless the other goes their way and is ahead."""
    touch: float = walker.radius + other.radius
    if is_settled(walker):
        return touch + MAKE_ROOM if other.held_up else touch
    squeezed = touch * (1 - SQUEEZE * impatience(walker))
    if walker.heading_x * other.heading_x + walker.heading_y * other.heading_y < MEETING:
        walker.faced |= x * x + y * y < touch * touch
        return squeezed * float(clip((LONGEST_STAND_OFF - walker.stand_off) / PRESSING, 0.0, 1.0))
    way_x, way_y = walker.heading_x + other.heading_x, walker.heading_y + other.heading_y
    is_ahead = x * way_x + y * way_y + RIGHT_OF_WAY * (x * way_y - y * way_x) > 0
    return touch if is_ahead else squeezed


@inline
def _limit(
    limits: Floats, k: int, x: float, y: float, kept: float, headway: float, wanted: tuple[float, float]
) -> tuple[float, float]:
    """Write a unit vector and the most speed along it. If too near, return what makes `wanted` back away."""
    distance = np.sqrt(x * x + y * y + 1e-30)
    x, y, most = x / distance, y / distance, (distance - kept) / headway
    limits[k, 0], limits[k, 1], limits[k, 2] = x, y, max(most, 0.0)
    change = min(max(most, -STEP_ASIDE) - wanted[0] * x - wanted[1] * y, 0.0) if most < -1e-6 else 0.0
    return change * x, change * y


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
