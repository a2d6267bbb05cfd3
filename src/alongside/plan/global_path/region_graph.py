"""A coarse graph of the whole workspace, built once, for finding long routes.

The occupancy grid is cut into squares of 16 × 16 cells. Each connected set of a square's cells in which the
robot fits is a node, or region. So the graph has the grid's connectivity, with about 1/256 of its nodes.
"""

import functools
import heapq
import math

import numpy as np
import shapely

from alongside.errors import AlongsideError
from alongside.jit import kernel
from alongside.plan.global_path.local_map import ROOM, nearest_cell
from alongside.plan.mppi.block import Array
from alongside.plan.obstacles.distance_field import NO_POINTS, distance_field
from alongside.world.arrays import Floats, Ints
from alongside.world.robot import Point
from alongside.world.workspace import Workspace

SQUARE, TILE = 16, 256  # cells along a square, and along the part of the floor that is measured at once
MOST_CELLS, MOST_EDGES = 40_000_000, 200_000
AROUND = 2.0  # m of floor covered round obstacles that have no boundary
SNAP = 1.0  # m beyond its own size from which a robot or a goal joins the nearest region
CLOSED_LINK_COST = (
    300.0  # m that a closed link counts for, so that it is tried only when nothing else is left
)


def needs_region_graph(workspace: Workspace) -> bool:
    """Whether the floor has obstacles or is not convex, so that some route is not straight."""
    floor = workspace.boundary
    return bool(workspace.obstacles) or not (floor is None or floor.equals(floor.convex_hull))


class RegionGraph:
    def __init__(self, workspace: Workspace, cell: float, room: float) -> None:
        self._cell, self._room, self._bounded = cell, room, workspace.boundary is not None
        corners, pad = workspace.edges[:, :2], cell if self._bounded else AROUND + 2 * room
        self.origin: Floats = corners.min(axis=0) - pad
        size = corners.max(axis=0) + pad - self.origin
        columns, rows = (SQUARE * math.ceil(length / cell / SQUARE) for length in size)
        if rows * columns > MOST_CELLS or len(corners) > MOST_EDGES:
            raise AlongsideError(
                f"The workspace spans {size[0]:,.0f} by {size[1]:,.0f} m and has {len(corners):,} edges. The "
                f"planner finds ways on up to {MOST_CELLS * cell**2:,.0f} m² with {MOST_EDGES:,} edges. "
                "Crop it, or set find_way to false and pass a path."
            )
        self._regions = np.zeros((rows, columns), np.int32)  # by cell; region 0 is where the robot cannot be
        self.places = self._find_regions(workspace)  # (regions, 2): a roomy spot in each
        self._link()
        self.route(0, 0, np.zeros(len(self.ends)))  # compiles the search

    def locate(self, point: Point, joined_to: int = 0) -> tuple[int, Floats]:
        """Return the point's region and the point, or else the nearest region and the nearest place in it.

        With `joined_to`, that nearest region must be connected to it. The region is 0 if there is none near.
        """
        at, last = (point - self.origin) / self._cell, np.array(self._regions.shape[::-1]) - 0.5
        span, inside = math.ceil((self._room + SNAP) / self._cell), at.clip(0, last)
        if abs(at - inside).max() > span and self._bounded:
            return 0, np.array(point)
        if (region := self._regions[int(inside[1]), int(inside[0])]) > 0:
            return int(region), np.array(point)
        left, bottom = (max(int(value) - span, 0) for value in inside)
        near = self._regions[bottom : bottom + 2 * span + 1, left : left + 2 * span + 1]
        usable = self._islands[near] == self._islands[joined_to] if joined_to else near
        if (found := nearest_cell(usable, inside - (left, bottom), span)) is None:
            return 0, np.array(point)
        return int(near[found]), self.origin + self._cell * np.add(found[::-1], (left + 0.5, bottom + 0.5))

    def joins(self, a: int, b: int) -> bool:
        return bool(self._islands[a] == self._islands[b])

    def route(self, start: int, goal: int, penalties: Floats) -> Floats:
        """The waypoints (n, 2) of the shortest route between two connected regions.

        `penalties` has the metres that are added to each link's length.
        """
        lengths, onward = np.full(len(self.places), np.inf), np.empty(len(self.places), np.int64)
        _search(
            self.first_link, self.ends, self._lengths, penalties, self.places, goal, start, lengths, onward
        )
        regions = [start]
        while regions[-1] != goal:
            regions.append(onward.item(regions[-1]))
        return self.places[regions]

    def _find_regions(self, workspace: Workspace) -> Floats:
        from scipy.ndimage import generate_binary_structure, label

        cell, sight = self._cell, self._room + ROOM
        pad, within_square = math.ceil(sight / cell), np.zeros((3, 3, 3, 3), np.bool_)
        within_square[1, :, 1] = generate_binary_structure(2, 1)
        off_centre = np.arange(TILE) % SQUARE - (SQUARE - 1) / 2
        off_centre = 0.3 * cell * np.hypot(off_centre, off_centre[:, None])
        places, count = [np.full((1, 2), np.inf)], 1
        for bottom, left in np.ndindex(*(-(-length // TILE) for length in self._regions.shape)):
            regions = self._regions[bottom * TILE :, left * TILE :][:TILE, :TILE]
            (rows, columns), corner = regions.shape, self.origin + cell * TILE * np.array([left, bottom])
            nearest = distance_field(
                workspace.edges, NO_POINTS, tuple(corner - pad * cell), cell, TILE + 2 * pad, sight
            ).nearest
            room = np.sqrt(nearest[2, pad : pad + rows, pad : pad + columns])
            free = (room >= self._room).reshape(rows // SQUARE, SQUARE, -1, SQUARE)
            labels, found = label(free, within_square)

            # The best cell of each region, by a score whose low digits are the cell's index.
            scores = 1000 * (np.minimum(room, sight) - off_centre[:rows, :columns] + SQUARE * cell)
            best = np.zeros(found + 1, np.int64)
            np.maximum.at(
                best, labels.ravel(), scores.astype(np.int64).ravel() * room.size + np.arange(room.size)
            )
            spots = corner + cell * (np.column_stack(np.divmod(best[1:] % room.size, columns)[::-1]) + 0.5)
            on_floor = are_on_floor(workspace, spots)
            numbers = np.append(0, on_floor * (count - 1 + on_floor.cumsum()))
            regions[:] = numbers[labels.reshape(rows, columns)]
            places.append(spots[on_floor])
            count += len(places[-1])
        return np.concatenate(places)

    def _link(self) -> None:
        """Join regions that touch, and those that meet diagonally by way of a third."""
        from scipy.sparse import csgraph, csr_array

        sides = (self._regions, self._regions.T)
        a = np.concatenate([side[SQUARE - 1 : -1 : SQUARE].ravel() for side in sides])
        b = np.concatenate([side[SQUARE::SQUARE].ravel() for side in sides])
        both, shape = (a > 0) & (b > 0), (len(self.places),) * 2
        touching = csr_array((np.ones(both.sum(), np.float32), (a[both], b[both])), shape)
        touching = touching + touching.T
        self._islands = csgraph.connected_components(touching)[1]
        a, b = (touching + touching @ touching).nonzero()
        squares = np.floor((self.places - self.origin) / (SQUARE * self._cell))
        beside = abs(squares[a] - squares[b]).max(axis=1, initial=0) == 1
        a, b = a[beside], b[beside]
        self.ends: Ints = b.astype(np.int64)  # of the links, which are in the order of their starts
        self.first_link: Ints = a.searchsorted(np.arange(len(self.places) + 1))
        self._lengths = np.linalg.norm(self.places[a] - self.places[b], axis=1)


region_graph_of = functools.lru_cache(maxsize=2)(RegionGraph)  # episodes on one floor share it


def are_on_floor(workspace: Workspace, points: Floats) -> Array:
    on_floor = np.ones(len(points), np.bool_)
    for area, wanted in ((workspace.boundary, True), (workspace.solid, False)):
        if area is not None:
            shapely.prepare(area)
            on_floor &= shapely.contains_xy(area, points) == wanted
    return on_floor


@kernel
def _search(
    first_link: Ints,
    ends: Ints,
    link_lengths: Floats,
    penalties: Floats,
    places: Floats,
    source: int,
    sink: int,
    lengths: Floats,
    onward: Ints,
) -> None:
    """A* from `source` to `sink`. It fills `onward` with each region's next region towards the source."""
    lengths[source], queue = 0.0, [(0.0, source)]
    while len(queue):
        _, region = heapq.heappop(queue)
        if region == sink:
            return
        so_far, lengths[region] = lengths[region], -1.0  # settled
        if so_far < 0:
            continue
        for link in range(first_link[region], first_link[region + 1]):
            other, length = ends[link], so_far + link_lengths[link] + penalties[link]
            if length < lengths[other] - 1e-6:
                lengths[other], onward[other] = length, region
                dx, dy = places[other, 0] - places[sink, 0], places[other, 1] - places[sink, 1]
                heapq.heappush(queue, (length + math.sqrt(dx * dx + dy * dy), other))
