"""A* on the visibility graph, from one point to another."""

import heapq
from typing import Any

import numpy as np

from alongside.jit import Record, inline, routine
from alongside.routes.free_space import NOWHERE, length, sees
from alongside.routes.visibility_graph import Records, VisibilityGraph, is_tangent
from alongside.world.arrays import Floats, Ints

KEPT = 24  # corners of a route that are stored. The rest is found again before they run out.
FIRST_DETOUR = 0.5  # m by which the first search lets a route be longer than the straight line
START, UNREACHED = -1, -2  # in place of the corner before

# Someone's route to their goal. Points are in the graph's frame, unless it says "in the world".
TRIP = np.dtype(
    [
        ("goal", np.complex128),  # in the world
        ("target", np.complex128),  # in the world: the point to head for now
        ("beyond", np.float64),  # m from the target to the goal
        ("length", np.float64),  # m of the whole route when it was last found; NOWHERE if there is none
        ("end", np.complex128),  # the place nearest to the goal where the disc fits
        ("to_go", np.float64),  # m from the next corner to the goal
        ("corners", np.int32, (KEPT,)),  # the route's first ones
        *((name, np.int32) for name in ("count", "next")),  # how many the route has, and how many are passed
    ],
    align=True,
)


@inline
def search(graph: VisibilityGraph, trip: Record, here: complex, goal: complex) -> bool:
    """Store the corners of the shortest route from `here` to the trip's end. Return whether there is one.

    Most routes are nearly straight. So corners that would make a long detour are left out at first, and the
    detour that is allowed grows until a route is found.
    """
    trip.count = trip.next = 0
    if sees(graph.space.outline, here, trip.end):
        return True
    corners, detour, last = graph.corners, FIRST_DETOUR, UNREACHED
    before = np.empty(len(corners), np.int32)
    while last == UNREACHED:
        last, least_left_out = _a_star(graph, here, trip.end, length(trip.end - here) + detour, before)
        if last == UNREACHED and least_left_out == NOWHERE:
            return False
        detour = 4 * max(detour, least_left_out - length(trip.end - here))
    _store(corners, before, last, goal, trip)
    return True


@inline
def _a_star(
    graph: VisibilityGraph, here: complex, end: complex, bound: float, before: Ints
) -> tuple[int, float]:
    """Fill in each corner's predecessor, for routes no longer than `bound`.

    Return the route's last corner, and the least estimate that was over the bound.
    """
    corners, outline = graph.corners, graph.space.outline
    costs, estimates = np.empty(len(corners)), np.empty(len(corners))
    opened, queue = np.empty(len(corners), np.int32), [(0.0, 0, 0)][:0]
    count, left_out = _open_from_start(corners, here, end, bound, (costs, before, opened, estimates))
    source = START
    while True:
        for entry in range(count):
            opening: Any = estimates[entry], np.int64(opened[entry]), source
            heapq.heappush(queue, opening)
        if not len(queue):
            return UNREACHED, left_out
        (_, corner, previous), count = heapq.heappop(queue), 0
        at = corners[corner].at
        # Lines from the start are checked only now, since most are never needed.
        if before[corner] != UNREACHED or (previous == START and not sees(outline, here, at)):
            continue
        before[corner], source = previous, corner
        if previous == START:
            costs[corner] = _padded_length(at - here)
        if is_tangent(corners[corner], end) and sees(outline, end, at):
            return corner, left_out
        count, over = _open_links(graph, corner, end, bound, (costs, before, opened, estimates))
        left_out = min(left_out, over)


# By corner, the cost so far and the predecessor. Then the corners just opened, and their routes' estimates.
Lists = tuple[Floats, Ints, Ints, Floats]


@routine
def _open_from_start(
    corners: Records, here: complex, end: complex, bound: float, lists: Lists
) -> tuple[int, float]:
    """Return how many corners were opened, and the least estimate that was over the bound."""
    (costs, before, opened, estimates), count, left_out = lists, 0, NOWHERE
    for index in range(len(corners)):
        corner, costs[index], before[index] = corners[index], NOWHERE, UNREACHED
        if is_tangent(corner, here):
            estimate = _padded_length(corner.at - here) + length(end - corner.at)
            opened[count], estimates[count] = index, estimate
            count += estimate <= bound
            left_out = min(left_out, estimate if estimate > bound else NOWHERE)
    return count, left_out


@routine
def _open_links(
    graph: VisibilityGraph, corner: int, end: complex, bound: float, lists: Lists
) -> tuple[int, float]:
    """Open the corners that are linked to `corner`, and return the same as `_open_from_start`."""
    (costs, before, opened, estimates), count, left_out = lists, 0, NOWHERE
    at = graph.corners[corner].at
    for link in range(graph.first_link[corner], graph.first_link[corner + 1]):
        other = graph.link_ends[link]
        there = graph.corners[other].at
        cost = costs[corner] + length(there - at)
        estimate = cost + length(end - there)
        if before[other] == UNREACHED and cost < costs[other]:
            if estimate <= bound:
                costs[other], opened[count], estimates[count] = cost, other, estimate
                count += 1
            else:
                left_out = min(left_out, estimate)
    return count, left_out


@routine
def _store(corners: Records, before: Ints, last: int, goal: complex, trip: Record) -> None:
    corner, following, trip.to_go = last, goal, 0.0
    while corner != START:
        trip.count += 1
        trip.to_go += length(following - corners[corner].at)
        following, corner = corners[corner].at, before[corner]
    corner = last
    for place in range(trip.count - 1, -1, -1):
        if place < KEPT:
            trip.corners[place] = corner
        corner = before[corner]


@inline
def _padded_length(offset: complex) -> float:
    """A little more than the length, so that of corners in one line the nearest comes first."""
    return length(offset) * (1 + 1e-9)
