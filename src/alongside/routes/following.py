"""Following a stored route: which point to head for, and when the route must be found again."""

from alongside.jit import Record, inline, kernel, routine
from alongside.routes.free_space import NOWHERE, SLACK, Points, cross, dot, length, nearest_free, sees
from alongside.routes.search import KEPT, search
from alongside.routes.visibility_graph import Records, VisibilityGraph
from alongside.world.arrays import Ints
from alongside.world.segment_grid import SegmentGrid, entries_along, rows_between

NEAR = 0.3  # m within which a corner counts as reached


@kernel
def follow(graph: VisibilityGraph, trips: Records, rows: Ints, positions: Points, sight: float) -> None:
    """Set the targets of these `rows` of `trips`, whose people are at `positions`.

    Lines are checked for their first `sight` metres. A route is found if there is none, or if it is blocked.
    """
    for index in range(len(rows)):
        trip = trips[rows[index]]
        start, goal = _to_local(graph, positions[index]), _to_local(graph, trip.goal)
        if trip.length == NOWHERE:
            trip.end = nearest_free(graph.space, goal)
        here = _join(graph, trip, start, goal)
        if (
            here != NOWHERE
            and trip.length != NOWHERE
            and _steer(graph, trip, start, here, goal, sight, False)
        ):
            continue
        if here != NOWHERE and search(graph, trip, here, goal):
            first = graph.corners[trip.corners[0]].at if trip.count else goal
            trip.length = length(first - start) + (trip.to_go if trip.count else 0.0)
            _steer(graph, trip, start, here, goal, sight, True)
        else:
            trip.target, trip.beyond, trip.length = trip.goal, 0.0, NOWHERE


@routine
def _join(graph: VisibilityGraph, trip: Record, start: complex, goal: complex) -> complex:
    """The free point at which the person joins the route, or NOWHERE.

    It is `trip.end` if they are already between that and a goal that is too near a wall for the disc.
    """
    here = nearest_free(graph.space, start)
    if here == NOWHERE or trip.end == NOWHERE:
        return complex(NOWHERE)
    is_in_goals_niche = length(goal - start) < length(goal - trip.end) + SLACK
    return trip.end if is_in_goals_niche and sees(graph.space.walls, start, goal) else here


@routine
def _steer(
    graph: VisibilityGraph,
    trip: Record,
    start: complex,
    here: complex,
    goal: complex,
    sight: float,
    is_new: bool,
) -> bool:
    """Set the trip's target. Return False instead if a stored route must be searched for again."""
    walls = graph.space.walls
    if not (is_new or _pass_corners(graph, trip, here)):
        return False
    if trip.next < trip.count:
        target, beyond, is_clear = _next_waypoint(graph, trip, here, sight)
    else:
        target, beyond = trip.end, length(goal - trip.end)
        is_clear = _sees_ahead(graph.space.outline, here, target, sight)
    if not (is_clear or is_new):
        return False

    wider = _give_room(graph, here, target, sight)
    target, beyond = wider, beyond + length(target - wider)
    if target == trip.end and ((target == goal and here == start) or sees(walls, start, goal)):
        trip.target, trip.beyond = trip.goal, 0.0
        return True
    if here != start and not _sees_ahead(walls, start, target, sight):  # reach the free space first
        target, beyond = here, beyond + length(target - here)
    trip.target, trip.beyond = graph.origin + target * graph.axis, beyond
    return True


@inline
def _pass_corners(graph: VisibilityGraph, trip: Record, here: complex) -> bool:
    """Drop the corners round which the route no longer bends. Return whether enough stored ones are left."""
    while trip.next < trip.count:
        if trip.count > KEPT and trip.next > KEPT // 2:
            return False
        corner = graph.corners[trip.corners[trip.next]]
        onward = _after(graph, trip, trip.next) - corner.at
        obstacle_side = dot(onward, corner.before + corner.after)  # above 0 if the obstacle is on the right
        if cross(corner.at - here, onward) * obstacle_side < 0:
            break
        trip.next += 1
        trip.to_go -= length(onward)
    return True


@inline
def _next_waypoint(
    graph: VisibilityGraph, trip: Record, here: complex, sight: float
) -> tuple[complex, float, bool]:
    """The waypoint of the first corner that is not yet reached, if it is in sight, or else that corner.

    Also return the metres from there to the goal, and whether anything was in sight.
    """
    outline, to_go, is_clear = graph.space.outline, trip.to_go, False
    target, beyond = graph.corners[trip.corners[trip.next]].at, to_go
    for place in range(trip.next, trip.count if trip.count <= KEPT else KEPT - 1):
        corner, following = graph.corners[trip.corners[place]], _after(graph, trip, place)
        rest = to_go - length(following - corner.at)
        if _sees_ahead(outline, here, corner.waypoint, sight):
            target, beyond, is_clear = corner.waypoint, length(following - corner.waypoint) + rest, True
        elif _sees_ahead(outline, here, corner.at, sight):
            target, beyond, is_clear = corner.at, to_go, True
        if length(corner.at - here) > NEAR:
            break
        to_go = rest
    return target, beyond, is_clear


@inline
def _give_room(graph: VisibilityGraph, here: complex, target: complex, sight: float) -> complex:
    """If the line to `target` cuts a corner too closely, that corner's waypoint. Otherwise `target`."""
    line, seen = target - here, _shortened(target - here, sight)
    distance, margins = length(line), graph.margins
    wider, nearest = target, distance - NEAR
    start, stop, step = rows_between(margins, here.imag, here.imag + seen.imag)
    for row in range(start, stop, step):
        first, last = entries_along(margins, row, here.real, here.imag, seen.real, seen.imag)
        for entry in range(first, last):
            corner = graph.corners[margins.entries[entry]]
            at, waypoint = corner.at - here, corner.waypoint - here
            if cross(line, at) * cross(line, at + waypoint) < 0:
                ahead = dot(line, waypoint) / distance
                if NEAR < ahead < min(nearest, sight) and sees(graph.space.outline, here, corner.waypoint):
                    wider, nearest = corner.waypoint, ahead
    return wider


@inline
def _after(graph: VisibilityGraph, trip: Record, place: int) -> complex:
    """The route's point that follows the corner at this place."""
    return complex(graph.corners[trip.corners[place + 1]].at if place + 1 < trip.count else trip.end)


@inline
def _sees_ahead(segments: SegmentGrid, here: complex, target: complex, sight: float) -> bool:
    return sees(segments, here, here + _shortened(target - here, sight))


@inline
def _shortened(line: complex, longest: float) -> complex:
    return line if dot(line, line) <= longest * longest else line * (longest / length(line))


@inline
def _to_local(graph: VisibilityGraph, point: complex) -> complex:
    return (point - graph.origin) * graph.axis.conjugate()
