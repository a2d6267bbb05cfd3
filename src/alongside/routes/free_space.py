"""Where a disc's centre may be: the floor, shrunk by the disc's radius. Points are complex numbers."""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from alongside.errors import AlongsideError
from alongside.jit import inline, routine
from alongside.world.arrays import Floats, as_pairs
from alongside.world.geometry import clip, lesser
from alongside.world.segment_grid import (
    SegmentGrid,
    cell_at,
    crosses,
    crosses_any,
    ends_of,
    entries_between,
    index_segments,
    rows_between,
)
from alongside.world.workspace import Workspace

Points = NDArray[np.complex128]

FAR = 1e7  # m from the origin to the end of a floor without a boundary
NOWHERE = 1e30  # stands for a point or a length that does not exist; inlined code must not meet infinity
NUDGE, SLACK = 1e-6, 1e-4  # m by which points are kept off an outline, and by which they may miss a line
PRECISION = 1e-5  # m to which the floor is rounded, so that ties fall the same way in every frame
PROBE = complex(0.4142, 0.7321)  # a place in a cell that no outline is likely to pass through
MOST_EDGES, MOST_OBSTACLES = 50_000, 2_500


class FreeSpace(NamedTuple):
    outline: SegmentGrid  # with the free space on each edge's left
    walls: SegmentGrid
    probe_is_free: NDArray[np.bool_]  # for each cell of the outline's grid, and lastly for beyond the grid


def local_floor(workspace: Workspace) -> tuple[BaseGeometry, complex, complex]:
    """The floor in the frame of its longest edge, and that frame's origin and x axis in the world."""
    check_size(len(workspace.edges), MOST_EDGES, "wall edges")
    given = as_complex(shapely.get_coordinates(workspace.boundary or workspace.obstacles))
    steps = np.diff(given, append=given[0])
    longest = np.argmax(abs(steps) > abs(steps).max() - SLACK)
    origin, axis = complex(given[longest]), complex(np.exp(1j * np.angle(steps[longest])))

    def local(shape: BaseGeometry) -> BaseGeometry:
        moved = shapely.transform(shape, lambda xy: as_pairs((as_complex(xy) - origin) / axis))
        return shapely.make_valid(moved, method="structure", keep_collapsed=False)

    floor = shapely.box(-FAR, -FAR, FAR, FAR) if workspace.boundary is None else local(workspace.boundary)
    free = shapely.difference(floor, local(workspace.solid or shapely.Polygon()), grid_size=PRECISION)
    areas = [part for part in shapely.get_parts(free) if isinstance(part, shapely.Polygon)]
    check_size(sum(len(area.interiors) for area in areas), MOST_OBSTACLES, "free-standing obstacles")
    rounded = shapely.set_precision(shapely.MultiPolygon(areas), 0).simplify(2 * PRECISION).normalize()
    return rounded, origin, axis


def index_free_space(floor: BaseGeometry, shrunk: BaseGeometry, wall_reach: float) -> FreeSpace:
    outline = index_segments(_segments(shrunk), SLACK)
    row, column = np.divmod(np.arange(outline.rows * outline.columns), max(outline.columns, 1))
    probes = complex(outline.left, outline.bottom) + outline.side * (column + 1j * row + PROBE)
    shapely.prepare(shrunk)
    is_free = shapely.contains_xy(shrunk, as_pairs(np.append(probes, FAR / 2)))
    return FreeSpace(outline, index_segments(_segments(floor), wall_reach), np.asarray(is_free))


def rings_of(area: BaseGeometry) -> list[Points]:
    """Each ring's vertices, with the area on the left. The rim of a floor without a boundary is left out."""
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(area)))
    vertices = [as_complex(shapely.get_coordinates(ring))[:-1] for ring in rings]
    return [ring for ring in vertices if abs(ring[0]) < FAR / 2]


def check_size(count: int, most: int, things: str) -> None:
    if count > most:
        raise AlongsideError(
            f"The workspace has {count:,} {things}, and routes can be found among at most {most:,}. "
            "Crop it, remove specks from its map or simplify its shapes."
        )


def as_complex(pairs: Floats) -> Points:
    return np.ascontiguousarray(pairs, np.float64).view(np.complex128)[:, 0]


def _segments(area: BaseGeometry) -> Floats:
    ends = [np.column_stack([ring, np.roll(ring, -1)]) for ring in rings_of(area)]
    return np.concatenate([np.empty((0, 2), complex), *ends]).view(np.float64)


@routine
def sees(segments: SegmentGrid, a: complex, b: complex) -> bool:
    """Whether the line from `a` to `b` crosses none of the segments."""
    return not crosses_any(segments, a.real, a.imag, b.real - a.real, b.imag - a.imag)


@routine
def nearest_free(space: FreeSpace, point: complex) -> complex:
    """The point itself if the disc fits there, or else the nearest such place in sight, or else NOWHERE."""
    if _is_free(space, point):
        return point
    place = _nearest_on_outline(space, point, 0.5)  # a first search nearby spares most lines of sight
    return place if place != NOWHERE else _nearest_on_outline(space, point, FAR)


@inline
def _is_free(space: FreeSpace, point: complex) -> bool:
    """A point-in-polygon test: each edge between the point and its cell's probe flips the probe's answer."""
    grid = space.outline
    cell = cell_at(grid, point.real, point.imag)
    is_free = space.probe_is_free[cell]
    if cell >= 0 and grid.starts[cell] < grid.starts[cell + 1]:
        dx = grid.left + grid.side * (cell % grid.columns + PROBE.real) - point.real
        dy = grid.bottom + grid.side * (cell // grid.columns + PROBE.imag) - point.imag
        for entry in range(grid.starts[cell], grid.starts[cell + 1]):
            is_free ^= crosses(grid, entry, point.real, point.imag, dx, dy)
    return bool(is_free)


@routine
def _nearest_on_outline(space: FreeSpace, point: complex, within: float) -> complex:
    grid, x, y, place, least = space.outline, point.real, point.imag, complex(NOWHERE), within
    start, stop, _ = rows_between(grid, y - within, y + within)
    for row in range(start, stop):
        first, last = entries_between(grid, row, x - within, x + within)
        for entry in range(first, last):
            x0, y0, x1, y1 = ends_of(grid, entry, x, y)
            end, edge = complex(x0, y0), complex(x1 - x0, y1 - y0)
            size = length(edge)
            if size > 2 * SLACK:
                along = clip(-dot(end, edge) / size, SLACK, size - SLACK)
                offset = end + edge * complex(along / size, NUDGE / size)
                distance = length(offset)
                # Rounding may put a point on a wall just inside it, so look from a little further on.
                viewpoint = point + offset * lesser(SLACK / (distance + NUDGE), 1.0)
                if distance < least and (distance < SLACK or sees(space.walls, viewpoint, point + offset)):
                    place, least = point + offset, distance
    return place


@inline
def length(offset: complex) -> float:
    return float(np.sqrt(dot(offset, offset)))


@inline
def dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


@inline
def cross(a: complex, b: complex) -> float:
    return a.real * b.imag - a.imag * b.real
