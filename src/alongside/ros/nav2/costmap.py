"""The local costmap and the footprint, which Nav2's controller server publishes for the other servers.

Recoveries such as Spin and BackUp move only if the footprint would touch no lethal cell, so there is no
inflation. The planner makes no use of this grid.
"""

import array
import math

import numpy as np
from numpy.typing import NDArray

from alongside.ros.connection import Connection
from alongside.ros.decision import Decision
from alongside.ros.messages import StopError
from alongside.ros.tf_buffer import TransformBuffer
from alongside.world.arrays import as_pairs
from alongside.world.robot import Robot

COSTMAP, FOOTPRINT = "local_costmap/costmap_raw", "local_costmap/published_footprint"
CELL, CELLS, LETHAL = 0.05, 80, 254  # m, cells along each side, and the cost of an obstacle
PERIOD = 0.2  # s
CIRCLE = np.exp(1j * np.linspace(0, math.tau, 48, endpoint=False))


class LocalCostmap:
    def __init__(self, connection: Connection, robot: Robot, person_radius: float, frame: str) -> None:
        self._connection, self._outline, self._sent = connection, person_radius * CIRCLE, -math.inf
        self.problem = ""
        new = connection.message_class
        self._grid = new("nav2_msgs/Costmap")()
        self._grid.header.frame_id, about = frame, self._grid.metadata
        about.resolution, about.size_x, about.size_y, about.origin.orientation.w = CELL, CELLS, CELLS, 1.0
        self._footprint = new("geometry_msgs/PolygonStamped")()
        corners = robot.corners((0, 0, 0)) or as_pairs(robot.radius * CIRCLE[::3]).tolist()
        self._footprint.polygon.points = [new("geometry_msgs/Point32")(x=x, y=y, z=0.0) for x, y in corners]
        self._grids = connection.advertise(COSTMAP, "nav2_msgs/Costmap", latched=True)
        self._footprints = connection.advertise(FOOTPRINT, "geometry_msgs/PolygonStamped", latched=True)

    def publish(self, decision: Decision, frames: TransformBuffer, base: str, wall: float) -> None:
        if wall - self._sent < PERIOD:
            return
        self._sent, self.problem = wall, ""
        cells = np.full((CELLS, CELLS), LETHAL, np.uint8)  # no recovery may move a robot that cannot see
        try:
            self._draw(cells, decision, frames)
        except StopError as error:
            self.problem = f"Nav2's recoveries get no costmap in nav2.costmap_frame: {error}"
        self._grid.data, self._footprint.header.frame_id = array.array("B", cells.tobytes()), base
        self._grid.header.stamp = self._footprint.header.stamp = self._connection.stamp()
        self._grids.publish(self._grid)
        self._footprints.publish(self._footprint)

    def _draw(self, cells: NDArray[np.uint8], decision: Decision, frames: TransformBuffer) -> None:
        if not (decision.plan and decision.location):
            return
        people = np.reshape(list((decision.people or {}).values()), (-1, 1, 2)) @ (1, 1j)
        seen = [] if decision.obstacles is None else [decision.obstacles]
        points = np.vstack([decision.location.pose[:2], as_pairs((people + self._outline).ravel()), *seen])
        to_world = frames.to_world(self._grid.header.frame_id, decision.time)
        indices = np.floor((points - to_world[:2, 3]) @ to_world[:2, :2] / CELL).astype(np.int64)
        corner = indices[0] - CELLS // 2
        columns, rows = indices[1:].T - corner[:, None]
        inside = (np.minimum(columns, rows) >= 0) & (np.maximum(columns, rows) < CELLS)
        cells[:] = 0
        cells[rows[inside], columns[inside]] = LETHAL
        origin = self._grid.metadata.origin.position
        origin.x, origin.y = (corner * CELL).tolist()
