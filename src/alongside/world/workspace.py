"""The floor that robot and people may use."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from shapely.geometry.base import BaseGeometry
from typing_extensions import Self

from alongside.errors import AlongsideError
from alongside.world.arrays import Floats, as_array

if TYPE_CHECKING:  # a robot needs Numba, which reading and writing scenes does not
    from alongside.world.robot import Pose, Robot

WALL_THICKNESS = 0.002  # m, given to obstacles without an area, so that they have an inside
NO_EDGES: Floats = np.empty((0, 5))


@dataclass(frozen=True, init=False)
class Workspace:
    """An optional boundary and any number of obstacles, in metres.

    Each is a Shapely geometry or a list of corners. An obstacle of two corners is a thin wall.
    """

    boundary: BaseGeometry | None
    obstacles: tuple[BaseGeometry, ...]

    def __init__(
        self,
        boundary: BaseGeometry | ArrayLike | None = None,
        obstacles: Iterable[BaseGeometry | ArrayLike] = (),
    ) -> None:
        outline = None if boundary is None else _geometry("The boundary", boundary)
        if outline is not None and not isinstance(outline, shapely.Polygon | shapely.MultiPolygon):
            raise AlongsideError("The boundary must be a polygon: give three or more corners.")
        if not isinstance(obstacles, Iterable):
            raise AlongsideError("obstacles must be a list of shapes, even if there is one or none.")
        shapes = tuple(_geometry(f"Obstacle {index}", shape) for index, shape in enumerate(obstacles))
        object.__setattr__(self, "boundary", outline)
        object.__setattr__(self, "obstacles", shapes)

    @classmethod
    def box(
        cls,
        x_min: float,
        y_min: float,
        x_max: float,
        y_max: float,
        obstacles: Iterable[BaseGeometry | ArrayLike] = (),
    ) -> Self:
        return cls([(x_min, y_min), (x_max, y_min), (x_max, y_max), (x_min, y_max)], obstacles)

    @cached_property
    def edges(self) -> Floats:
        """Rows of x0, y0, x1, y1 and 1 for an obstacle or 0 for the boundary. The free side is the left."""
        rows = [NO_EDGES]
        for area, is_obstacle in ((self.boundary, False), (self.solid, True)):
            if area is not None:
                oriented = shapely.orient_polygons(area, exterior_cw=is_obstacle)
                for ring in shapely.get_rings(shapely.get_parts(oriented)):
                    corners = shapely.get_coordinates(ring)
                    flags = np.full(len(corners) - 1, is_obstacle)
                    rows.append(np.column_stack([corners[:-1], corners[1:], flags]))
        return np.ascontiguousarray(np.concatenate(rows))

    @cached_property
    def edge_index(self) -> shapely.STRtree:
        """For finding nearby walls. It holds `edges` as lines. Kernels use a `SegmentGrid`."""
        return shapely.STRtree(np.asarray(shapely.linestrings(edge_ends(self))))

    def clearance(self, points: ArrayLike) -> Floats:
        """Each point's distance to the nearest wall: 0 outside the free space, infinite without walls.

        A point that is not finite gives NaN.
        """
        coordinates = as_array("points", points, ("points", 2))
        known = np.asarray(np.isfinite(coordinates).all(axis=1))
        spots = np.asarray(shapely.points(np.where(known[:, None], coordinates, 0.0)))
        return np.where(known, self.clearance_of(spots), np.nan)

    def clearance_of(self, shapes: NDArray[Any]) -> Floats:
        """The same for an array of Shapely geometries, such as a robot's footprints."""
        distance = np.full(len(shapes), np.inf)
        if self.boundary is not None:
            inside = shapely.covers(self.boundary, shapes)
            distance = np.where(inside, shapely.distance(self.boundary.boundary, shapes), 0.0)
        if self.solid is not None:
            distance = np.minimum(distance, shapely.distance(self.solid, shapes))
        return distance

    def fits(self, robot: "Robot", pose: "Pose") -> bool:
        """Whether the robot's body is clear of every wall."""
        if robot.footprint is None:
            return bool(self.clearance([pose[:2]])[0] >= robot.radius)
        body = shapely.Polygon(robot.corners(pose))
        inside = self.boundary is None or self.boundary.covers(body)
        return inside and not (self.solid and self.solid.intersects(body))

    @cached_property
    def solid(self) -> BaseGeometry | None:
        """All obstacles as one area, thin walls included."""
        parts = [
            part if part.area else part.buffer(WALL_THICKNESS / 2, cap_style="square", join_style="mitre")
            for obstacle in self.obstacles
            for part in _simple_parts(obstacle)
        ]
        return shapely.union_all(parts) if parts else None


def edge_ends(workspace: Workspace | None) -> Floats:
    """(edges, 2 ends, 2): the walls as line segments."""
    return (workspace.edges if workspace else NO_EDGES)[:, :4].reshape(-1, 2, 2)


def check_workspace(name: str, value: object) -> None:
    if not isinstance(value, Workspace | None):
        raise AlongsideError(f"{name} must be a Workspace, as from Workspace.box, not {value!r:.80}.")


def _simple_parts(shape: BaseGeometry) -> list[BaseGeometry]:
    """Collections can nest, as those from `shapely.make_valid` do."""
    if not hasattr(shape, "geoms"):
        return [shape]
    return [part for member in shape.geoms for part in _simple_parts(member)]


def _geometry(name: str, shape: Any) -> BaseGeometry:
    given = isinstance(shape, BaseGeometry)
    corners = shapely.get_coordinates(shape) if given else as_array(name, shape, ("corners", 2))
    if not len(corners) or not np.isfinite(corners).all():
        raise AlongsideError(f"{name} needs at least one corner, and every coordinate must be finite.")
    make = {1: shapely.Point, 2: shapely.LineString}.get(len(corners), shapely.Polygon)
    geometry: BaseGeometry = shape if given else make(corners)
    if not geometry.is_valid:
        reason = shapely.is_valid_reason(geometry)
        raise AlongsideError(f"{name} is no valid shape ({reason}). List its corners in order around it.")
    return geometry
