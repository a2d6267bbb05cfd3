"""Shortest ways for a disc: a visibility graph on the corners of the floor, shrunk by the disc's radius."""

import functools
import math

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from alongside.errors import AlongsideError
from alongside.jit import in_parts
from alongside.simulate.routes_search import (
    CORNER,
    EDGES,
    FAR,
    NO_WAY,
    NUDGE,
    RUN,
    SLACK,
    Chart,
    Points,
    Records,
    link,
    search,
)
from alongside.world.arrays import Floats
from alongside.world.workspace import Workspace

MARGIN, MARGIN_STEPS = 0.2, 20  # m by which aims stand off the shortest way, and the steps that try for it
TOLERANCE = 0.1  # of the radius, by which the shrunk floor's outline is simplified
GRID = 1e-5  # m to which the floor is rounded, so that ties fall the same way in every frame
LEAST_RADIUS = 1e-3  # m, so that rounding leads no way through a wall
MOST_EDGES, MOST_ISLANDS, MOST_CORNERS = 50_000, 2_500, 4_000  # the corners are those of the shrunk floor


class Routes:
    """The ways of a disc through a workspace. Building them again for the same arguments costs little.

    A point nearer to a wall than the radius joins the ways at the nearest place in sight where the disc fits.
    """

    def __init__(self, workspace: Workspace, radius: float) -> None:
        if not 0 <= radius < math.inf:
            raise AlongsideError(f"The radius must be 0 m or more, and finite, not {radius}.")
        self._chart = _chart(workspace, max(radius, LEAST_RADIUS))
        self.direct = self._chart is None  # the free space is convex, so every way is a straight line

    def lengths(self, starts: Floats, goals: Floats) -> Floats:
        """(n,) the length of the shortest way; infinite where there is none."""
        return self._search(starts, goals)[1][:, 0].copy()

    def next_targets(self, positions: Floats, goals: Floats) -> tuple[Floats, Floats]:
        """(n, 2) the point to head for now, and (n,) the length of the way beyond it.

        That is the goal, and 0, if there is no way or the straight line leaves room at every corner.
        """
        targets, lengths = self._search(positions, goals)
        return targets, lengths[:, 1].copy()

    def _search(self, starts: Floats, goals: Floats) -> tuple[Floats, Floats]:
        if starts.shape != goals.shape:
            raise AlongsideError(f"There are {len(starts)} starts but {len(goals)} goals. Give one for each.")
        chart, targets, lengths = self._chart, goals.copy(), np.zeros((len(goals), 2))
        a, b, out = _points(starts), _points(goals), _points(targets)
        if chart is None:
            lengths[:, 0] = abs(b - a)
        else:
            in_parts(lambda rows: search(chart, a, b, rows, out, lengths), np.arange(len(a)))
        return targets, lengths


@functools.lru_cache(maxsize=4)
def _chart(workspace: Workspace, radius: float) -> Chart | None:
    """None if the free space is convex."""
    from scipy.sparse import csgraph, csr_array

    if not len(workspace.edges):
        return None
    _check_size(len(workspace.edges), MOST_EDGES, "wall edges")
    floor, origin, axis = _floor(workspace)
    if floor.covers(floor.convex_hull.buffer(-SLACK)):
        return None
    # Simplifying comes second and keeps the topology, so it neither opens nor closes a gap.
    rings = _rings(floor.buffer(-radius).simplify(TOLERANCE * radius))
    corners = _corners(rings)
    _check_size(len(corners), MOST_CORNERS, "corners to walk round")
    outline, walls = _edges(rings), _edges(_rings(floor))
    corners["aim"] = _aims(corners, walls)
    runs, links = _runs(outline), np.zeros((len(corners), len(corners)))
    link(runs, corners, links)
    between, onward = csgraph.dijkstra(csr_array(links), directed=False, return_predecessors=True)
    return runs, _runs(walls), corners, np.minimum(between, NO_WAY, out=between), onward, origin, axis


def _check_size(count: int, most: int, things: str) -> None:
    if count > most:
        raise AlongsideError(
            f"The workspace has {count:,} {things}, and ways can be found among at most {most:,}. "
            "Crop it, remove specks from its map or simplify its shapes."
        )


def _floor(workspace: Workspace) -> tuple[BaseGeometry, complex, complex]:
    """The free space in the frame of the longest edge, and that frame's origin and x axis."""
    given = _points(shapely.get_coordinates(workspace.boundary or workspace.obstacles))
    steps = np.diff(given, append=given[0])
    longest = np.argmax(abs(steps) > abs(steps).max() - SLACK)
    origin, axis = complex(given[longest]), complex(np.exp(1j * np.angle(steps[longest])))

    def local(shape: BaseGeometry) -> BaseGeometry:
        moved = shapely.transform(shape, lambda xy: _pairs((_points(xy) - origin) / axis))
        return shapely.make_valid(moved, method="structure", keep_collapsed=False)

    floor = shapely.box(-FAR, -FAR, FAR, FAR) if workspace.boundary is None else local(workspace.boundary)
    free = shapely.difference(floor, local(workspace.solid or shapely.Polygon()), grid_size=GRID)
    areas = [part for part in shapely.get_parts(free) if isinstance(part, shapely.Polygon)]
    _check_size(sum(len(area.interiors) for area in areas), MOST_ISLANDS, "free-standing obstacles")
    return shapely.set_precision(shapely.MultiPolygon(areas), 0).simplify(2 * GRID).normalize(), origin, axis


def _rings(area: BaseGeometry) -> list[Points]:
    """Each ring's vertices, with the area on the left."""
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(area)))
    return [_points(shapely.get_coordinates(ring))[:-1] for ring in rings]


def _edges(rings: list[Points]) -> Points:
    """(edges, 2 ends)"""
    return np.concatenate([np.empty((0, 2), complex), *(np.c_[ring, np.roll(ring, -1)] for ring in rings)])


def _corners(rings: list[Points]) -> Records:
    """The vertices that jut into the area. Their aims are a unit step outwards, for `_aims` to shorten."""
    start, at = _edges(rings).T
    end = _edges([np.roll(ring, -1) for ring in rings])[:, 1]
    before, after = np.sign(at - start), np.sign(end - at)
    outwards = 1j * np.sign(before + after)
    corners = np.empty(len(at), CORNER)
    corners["at"], corners["aim"] = at + NUDGE * outwards, at + outwards
    corners["before"], corners["after"] = before, after
    return corners.compress((after * before.conj()).imag < 0)


def _aims(corners: Records, walls: Points) -> Points:
    """Step away from each corner for as long as that gains room: to the margin, or a gap's middle."""
    at, aim = corners["at"][:, None], corners["aim"][:, None]
    steps = at + (aim - at) * np.linspace(0, MARGIN, MARGIN_STEPS + 1)
    tree = shapely.STRtree(np.asarray(shapely.linestrings(_pairs(walls))))
    _, room = tree.query_nearest(
        shapely.points(_pairs(steps.ravel())), return_distance=True, all_matches=False
    )
    gains = np.diff(room.reshape(steps.shape)) > SLACK
    return np.asarray(steps[np.arange(len(steps)), gains.cumprod(axis=1).sum(axis=1)])


def _runs(edges: Points) -> Records:
    filler = np.repeat(edges[-1:, 1], 2 * (-len(edges) % EDGES)).reshape(-1, 2)  # edges without length
    ends = _pairs(np.concatenate([edges, filler])).reshape(-1, EDGES, 2, 2)
    low, high = _points(ends.min(axis=(1, 2))), _points(ends.max(axis=(1, 2)))
    runs = np.empty(len(ends), RUN)
    runs["middle"], runs["half"] = (low + high) / 2, (high - low) / 2 + complex(SLACK, SLACK)
    (runs["x0"], runs["y0"]), (runs["x1"], runs["y1"]) = ends.transpose(2, 3, 0, 1)
    return runs


def _points(pairs: Floats) -> Points:
    return np.ascontiguousarray(pairs, np.float64).view(np.complex128)[:, 0]


def _pairs(points: Points) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)
