"""Finding the detections that lie on the walls of a map, and so are unlikely to be people."""

import numpy as np
import shapely

from alongside.laser.scan import Points
from alongside.world.arrays import Mask
from alongside.world.workspace import Workspace

CLEARANCE = 0.15  # m; a person's centre is farther from a wall, unless the robot's pose is off


class MapWalls:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._lines = shapely.multilinestrings(workspace.edges[:, :4].reshape(-1, 2, 2))
        shapely.prepare(np.array([self._lines, workspace.boundary, workspace.solid], object))

    def are_at_walls(self, places: Points) -> Mask:
        """Whether each place is at a wall, or off the floor."""
        floor, solid = self.workspace.boundary, self.workspace.solid
        points = shapely.points(places.real, places.imag)
        at_walls = shapely.dwithin(self._lines, points, CLEARANCE) | shapely.intersects(solid, points)
        return np.asarray(at_walls if floor is None else at_walls | ~shapely.intersects(floor, points))
