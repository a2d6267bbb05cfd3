"""The kernels that look up ways in a chart. Points are complex numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from alongside.jit import Record, inline, kernel
from alongside.world.arrays import Floats, Ints
from alongside.world.geometry import clip, crossing, lesser

Points = NDArray[np.complex128]
Records = NDArray[Any]

FAR = 1e7  # m from the chart's origin to the end of a floor without a boundary
NO_WAY = 1e30  # m; inlined code must not meet infinity
NUDGE, SLACK = 1e-6, 1e-4  # m by which points are kept off an outline, and by which they may miss a line
NEAR = 0.3  # m within which a corner counts as reached
EDGES = 16  # in a run of consecutive edges, which a line that misses their box skips together
RUN = np.dtype(
    [("middle", "c16"), ("half", "c16"), *((end, "f8", EDGES) for end in ("x0", "y0", "x1", "y1"))]
)
CORNER = np.dtype([(name, "c16") for name in ("at", "aim", "before", "after")])  # the last two: directions

# The outline of where the disc's centre may be, the walls, the outline's corners, the lengths between those,
# [to, from] the next corner on the way, and the origin and direction of the chart's x axis in the world.
Chart = tuple[Records, Records, Records, Floats, Ints, complex, complex]


@kernel
def link(outline: Records, corners: Records, lengths: Floats) -> None:
    """Fill in the lengths of the straight lines that can be part of a shortest way."""
    for i in range(len(corners)):
        for j in range(i):
            a, b = corners[i], corners[j]
            if _touches(a, b.at) and _touches(b, a.at) and _sees(outline, a.at, b.at):
                lengths[i, j] = _length(a.at - b.at)


@kernel
def search(chart: Chart, starts: Points, goals: Points, rows: Ints, targets: Points, lengths: Floats) -> None:
    """Fill in these rows of `targets`, and of `lengths` (rows, 2): in all, and beyond the target."""
    outline, walls, corners, between, _, origin, axis = chart
    exits, rests = np.empty(len(corners), np.int64), np.empty(len(corners))
    for row in rows:
        start, goal = (starts[row] - origin) * axis.conjugate(), (goals[row] - origin) * axis.conjugate()
        targets[row], lengths[row, 0], lengths[row, 1] = goals[row], np.inf, 0.0
        here, there = _settle(outline, walls, start), _settle(outline, walls, goal)
        if here == NO_WAY or there == NO_WAY:
            continue
        if _length(goal - start) < _length(goal - there) + SLACK:  # already in the niche that holds the goal
            here = there if _sees(walls, start, goal) else here
        if _sees(outline, here, there):
            target, whole, beyond = there, _length(goal - start), _length(goal - there)
        else:
            first, last = _ends(outline, corners, between, here, there, exits, rests)
            if first < 0:
                continue
            tail = _length(goal - corners[last].at)
            whole = _length(corners[first].at - start) + between[last, first] + tail
            target, beyond = _aim(chart, here, there, first, last, tail)
        wider = _give_room(outline, corners, here, target)
        target, beyond = wider, beyond + _length(target - wider)
        lengths[row, 0] = whole
        if target == there and ((there == goal and here == start) or _sees(walls, start, goal)):
            continue
        if here != start and not _sees(walls, start, target):  # out of the niche first
            target, beyond = here, beyond + _length(target - here)
        targets[row], lengths[row, 1] = origin + target * axis, beyond


@inline
def _ends(
    outline: Records,
    corners: Records,
    between: Floats,
    here: complex,
    there: complex,
    exits: Ints,
    rests: Floats,
) -> tuple[int, int]:
    """The first and last corner of the shortest way, or -1 twice. `exits` and `rests` are scratch space."""
    count = 0
    for index in range(len(corners)):
        if _touches(corners[index], there) and _sees(outline, there, corners[index].at):
            exits[count], rests[count] = index, _leg(there - corners[index].at)
            count += 1
    first, last, least = -1, -1, NO_WAY
    for index in range(len(corners)):
        if _touches(corners[index], here):
            lead, leave, length = _leg(corners[index].at - here), -1, least
            for entry in range(count):
                through = lead + between[index, exits[entry]] + rests[entry]
                if through < length:
                    leave, length = exits[entry], through
            if leave >= 0 and _sees(outline, here, corners[index].at):
                first, last, least = index, leave, length
    return first, last


@inline
def _aim(
    chart: Chart, here: complex, there: complex, first: int, last: int, tail: float
) -> tuple[complex, float]:
    """The aim of the first corner that is not yet reached, as far as it is in sight, and the way beyond."""
    outline, _, corners, between, onward, _, _ = chart
    index, target, beyond = first, corners[first].at, between[last, first] + tail
    while True:
        corner, following = corners[index], onward[last, index]
        if _sees(outline, here, corner.aim):
            target, beyond = corner.aim, tail + _length(there - corner.aim) - _length(there - corner.at)
            if index != last:
                beyond = _length(corners[following].at - target) + between[last, following] + tail
        elif index != first and _sees(outline, here, corner.at):
            target, beyond = corner.at, between[last, index] + tail
        if index == last or _length(corner.at - here) > NEAR:
            return target, beyond
        index = following


@inline
def _give_room(outline: Records, corners: Records, here: complex, target: complex) -> complex:
    """The aim of the first corner that the line would pass at under half its margin, or else the target."""
    line = target - here
    length = _length(line)
    wider, nearest = target, length - NEAR
    for index in range(len(corners)):
        at, aim = corners[index].at - here, corners[index].aim - here
        if _cross(line, at) * _cross(line, at + aim) < 0:
            ahead = _dot(line, aim) / length
            if NEAR < ahead < nearest and _sees(outline, here, corners[index].aim):
                wider, nearest = corners[index].aim, ahead
    return wider


@inline
def _settle(outline: Records, walls: Records, point: complex) -> complex:
    """The nearest place in sight where the disc fits; NO_WAY if there is none."""
    if _crossings(outline, point, point + 4 * FAR, NO_WAY) % 2:
        return point
    place, least = complex(NO_WAY), 0.5  # m: a first search nearby spares most lines of sight
    while True:
        for index in range(len(outline)):
            run = outline[index]
            if _length(run.middle - point) - _length(run.half) < least:
                for k in range(EDGES):
                    end = complex(run.x0[k], run.y0[k])
                    edge = complex(run.x1[k], run.y1[k]) - end
                    size = _length(edge)
                    if size > 2 * SLACK:
                        along = clip(_dot(point - end, edge) / size, SLACK, size - SLACK)
                        foot = end + edge * complex(along / size, NUDGE / size)
                        distance = _length(foot - point)
                        if distance < least and _sees_from_wall(walls, point, foot, distance):
                            place, least = foot, distance
        if place != NO_WAY or least == NO_WAY:
            return place
        least = NO_WAY


@inline
def _sees_from_wall(walls: Records, point: complex, other: complex, distance: float) -> bool:
    """Rounding may have put a point that is on a wall just inside it."""
    return distance < SLACK or _sees(walls, point + (other - point) * lesser(SLACK / distance, 1.0), other)


@inline
def _sees(runs: Records, a: complex, b: complex) -> bool:
    return _crossings(runs, a, b, 1.0) == 0


@inline
def _crossings(runs: Records, a: complex, b: complex, enough: float) -> float:
    """How many edges lie between two points. Counting stops at `enough`."""
    x, y, dx, dy, count = a.real, a.imag, b.real - a.real, b.imag - a.imag, 0.0
    for index in range(len(runs)):
        run = runs[index]
        to_x, to_y, wide, high = run.middle.real - x, run.middle.imag - y, run.half.real, run.half.imag
        apart = (abs(to_x - dx / 2) > wide + abs(dx) / 2) | (abs(to_y - dy / 2) > high + abs(dy) / 2)
        if not apart | (abs(dx * to_y - dy * to_x) > abs(dx) * high + abs(dy) * wide):
            for k in range(EDGES):
                count += abs(crossing(dx, dy, run.x0[k] - x, run.y0[k] - y, run.x1[k] - x, run.y1[k] - y))
            if count >= enough:
                break
    return count


@inline
def _touches(corner: Record, point: complex) -> bool:
    """Whether the line from a point is a tangent at a corner: only there can a shortest way bend."""
    before, after = _cross(corner.before, point - corner.at), _cross(corner.after, point - corner.at)
    return not ((before > SLACK) & (after > SLACK)) | ((before < -SLACK) & (after < -SLACK))


@inline
def _leg(offset: complex) -> float:
    """A length made a little dearer, so that of corners in one line the nearest is chosen."""
    return _length(offset) * (1 + 1e-9)


@inline
def _length(offset: complex) -> float:
    return float(np.sqrt(_dot(offset, offset)))


@inline
def _dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


@inline
def _cross(a: complex, b: complex) -> float:
    return a.real * b.imag - a.imag * b.real
