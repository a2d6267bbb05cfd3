"""The reduced visibility graph of a disc's free space.

A shortest route bends only at corners that jut into the free space, and only along lines that are tangent
there. Those corners are the graph's nodes, and those lines its links.
"""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from alongside.jit import Record, inline, kernel, routine
from alongside.routes.free_space import (
    NOWHERE,
    NUDGE,
    SLACK,
    FreeSpace,
    Points,
    check_size,
    cross,
    index_free_space,
    length,
    local_floor,
    rings_of,
    sees,
)
from alongside.world.arrays import Ints
from alongside.world.segment_grid import SegmentGrid, entries_at, index_segments, offset_to
from alongside.world.workspace import Workspace

Records = NDArray[Any]

MARGIN, MARGIN_STEPS = 0.2, 20  # m by which waypoints stand off their corners, and the steps that try for it
TOLERANCE = 0.1  # of the radius, by which the free space's outline is simplified
MOST_CORNERS = 32_000  # the time to link them grows with the square of this

CORNER = np.dtype(
    [
        ("at", np.complex128),
        ("waypoint", np.complex128),  # what people head for, so that they pass the corner with some room
        *((name, np.complex128) for name in ("before", "after")),  # the directions of its two edges
    ]
)


class VisibilityGraph(NamedTuple):
    """The graph, in the frame of `local_floor`, so that moving or turning the workspace changes no route."""

    space: FreeSpace
    corners: Records
    first_link: Ints  # of each corner, and lastly the number of links
    link_ends: Ints
    margins: SegmentGrid  # from each corner to its waypoint
    origin: complex
    axis: complex  # the frame's x axis in the world


@functools.lru_cache(maxsize=4)
def visibility_graph(workspace: Workspace, radius: float) -> VisibilityGraph | None:
    """Build the graph for a disc. Return None if the floor is convex, so that every route is straight."""
    if not len(workspace.edges):
        return None
    floor, origin, axis = local_floor(workspace)
    if floor.covers(floor.convex_hull.buffer(-SLACK)):
        return None
    # Simplifying comes second and keeps the topology, so it neither opens nor closes a gap.
    shrunk = floor.buffer(-radius).simplify(TOLERANCE * radius)
    corners = _find_corners(rings_of(shrunk))
    check_size(len(corners), MOST_CORNERS, "bends round obstacles (a square pillar makes 12)")
    space = index_free_space(floor, shrunk, wall_reach=(1 + TOLERANCE) * radius + MARGIN)
    pairs = _complete(space, corners).reshape(-1, 2)
    starts, ends = pairs.ravel(), pairs[:, ::-1].ravel()
    order = starts.argsort(kind="stable")
    first_link = starts[order].searchsorted(np.arange(len(corners) + 1))
    margins = index_segments(np.column_stack([corners["at"], corners["waypoint"]]).view(np.float64), SLACK)
    return VisibilityGraph(space, corners, first_link, ends[order], margins, origin, axis)


def _find_corners(rings: list[Points]) -> Records:
    """The vertices that jut into the free space, each with a provisional waypoint 1 m outwards."""
    start, at, end = (
        np.concatenate([np.empty(0, complex), *(np.roll(ring, shift) for ring in rings)])
        for shift in (1, 0, -1)
    )
    before, after = np.sign(at - start), np.sign(end - at)
    outwards = 1j * np.sign(before + after)
    corners = np.empty(len(at), CORNER)
    corners["at"], corners["waypoint"] = at + NUDGE * outwards, at + outwards
    corners["before"], corners["after"] = before, after
    return corners.compress((after * before.conj()).imag < 0)


@kernel
def _complete(space: FreeSpace, corners: Records) -> Ints:
    """Place the waypoints, and return the linked corners, pair after pair."""
    pairs, found = [np.int32(0)][:0], np.empty(len(corners), np.int32)
    for index in range(len(corners)):
        _place_waypoint(space.walls, corners[index])
        for entry in range(_link_to_earlier(space.outline, corners, index, found)):
            pairs.append(np.int32(index))
            pairs.append(found[entry])
    return np.array(pairs)


@routine
def _link_to_earlier(outline: SegmentGrid, corners: Records, index: int, found: Ints) -> int:
    corner, count = corners[index], 0
    for earlier in range(index):
        other = corners[earlier]
        if is_tangent(corner, other.at) & is_tangent(other, corner.at) and sees(outline, corner.at, other.at):
            found[count] = earlier
            count += 1
    return count


@routine
def _place_waypoint(walls: SegmentGrid, corner: Record) -> None:
    """Step away from the corner for as long as that gains room: to the margin, or to the middle of a gap."""
    step, room = (corner.waypoint - corner.at) * (MARGIN / MARGIN_STEPS), -1.0
    for count in range(MARGIN_STEPS + 1):
        place, least = corner.at + count * step, NOWHERE
        first, last = entries_at(walls, place.real, place.imag)
        for entry in range(first, last):
            x, y = offset_to(walls, entry, place.real, place.imag)
            least = min(least, length(complex(x, y)))
        if least <= room + SLACK:
            return
        corner.waypoint, room = place, least


@inline
def is_tangent(corner: Record, point: complex) -> bool:
    """Whether the line from a point touches the corner without entering the obstacle."""
    before, after = cross(corner.before, point - corner.at), cross(corner.after, point - corner.at)
    return not ((before > SLACK) & (after > SLACK)) | ((before < -SLACK) & (after < -SLACK))
