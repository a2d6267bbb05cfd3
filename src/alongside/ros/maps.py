"""The planner for the latest map. It is built on another thread, while the old one keeps driving."""

import math
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from alongside.formats.common.occupancy import MOST_CELLS, grid_workspace
from alongside.formats.common.ros_fields import pose_of
from alongside.plan import Planner
from alongside.plan.global_path.region_graph import are_on_floor
from alongside.plan.obstacles.distance_field import NO_POINTS, along_line
from alongside.ros.messages import StopError
from alongside.world.robot import Point
from alongside.world.transforms.matrices import yaw_of
from alongside.world.transforms.single import as_matrix
from alongside.world.workspace import Workspace

OCCUPIED = 50  # percent; unknown cells are −1, and are not free either
OFF_THE_MAP = 1.0  # m from free space


class PlannerOnMap(NamedTuple):
    planner: Planner
    workspace: Workspace | None
    source: object = None  # the map's content, by which a repeated map is recognised

    def check_position(self, position: Point) -> None:
        """The planner would drive such a robot back to the floor, but it is far likelier to be lost."""
        if (
            (walls := self.workspace)
            and not are_on_floor(walls, np.array([position]))[0]
            and along_line(walls.edges, NO_POINTS, *position, *position, OFF_THE_MAP)[0] >= OFF_THE_MAP
        ):
            raise StopError(
                f"the robot is over {OFF_THE_MAP:g} m from the map's free space; check its localisation"
            )


class PlannerBuilder:
    def __init__(self, make: Callable[[Workspace | None], Planner], workspace: Workspace | None) -> None:
        self._make, self._thread = make, ThreadPoolExecutor(1)
        self._job: Future[PlannerOnMap] | None = None
        self._grid: Any = None
        self._problem = ""
        self.current = PlannerOnMap(make(workspace), workspace)

    def follow(self, grid: Any) -> None:
        """Start building for a new grid, and adopt a finished build. Raises StopError without a map."""
        if self._job and self._job.done():
            job, self._job = self._job, None
            try:
                self.current, self._problem = job.result(), ""
            except Exception as error:
                self._problem = f"the map cannot be used: {error}"
        if grid is not self._grid and not self._job:
            self._grid, self._job = grid, self._thread.submit(self._build, grid, self.current)
        if self._problem or self.current.source is None:
            raise StopError(self._problem or ("no map yet" if grid is None else "reading the map"))

    def _build(self, grid: Any, before: PlannerOnMap) -> PlannerOnMap:
        info, origin = grid.info, pose_of(grid.info.origin)
        if not (0 < info.resolution < math.inf and math.isfinite(sum(origin))):
            raise StopError("its resolution or origin is not valid")
        if not len(grid.data) == info.width * info.height <= MOST_CELLS:
            raise StopError(f"it must have width × height cells, and at most {MOST_CELLS:,}")
        cells = np.asarray(grid.data, np.int8).reshape(info.height, info.width)
        free = (cells >= 0) & (cells < OCCUPIED)
        if not free.any():
            raise StopError("no cell is free")
        if (source := (info.resolution, origin, free.shape, np.packbits(free).tobytes())) == before.source:
            return before
        yaw = float(yaw_of(as_matrix(origin)))
        workspace = grid_workspace(free, info.resolution, (origin[0], origin[1], yaw))
        return PlannerOnMap(self._make(workspace), workspace, source)
