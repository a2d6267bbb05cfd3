"""Where a disc can stand, and where it can get to."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from alongside.errors import AlongsideError
from alongside.formats import read_map
from alongside.routes import Routes
from alongside.simulate.scenarios.tables import WorkspaceTable
from alongside.simulate.scenarios.values import spell
from alongside.world.arrays import Floats
from alongside.world.robot import Point
from alongside.world.workspace import Workspace

BATCH, BATCHES = 4, 50  # of draws, before the point itself is taken


def build_workspace(table: WorkspaceTable, folder: Path) -> Workspace | None:
    if table.map is not None:
        mapped = read_map(folder / table.map)
        return Workspace(mapped.boundary, [*table.obstacles, *mapped.obstacles])
    return (
        Workspace(table.boundary, table.obstacles) if table.boundary is not None or table.obstacles else None
    )


class Floor:
    def __init__(self, workspace: Workspace | None, radius: float) -> None:
        self.workspace, self.radius = workspace, radius
        self._routes = Routes(workspace, radius) if workspace else None

    def check_room(self, what: str, point: Point) -> None:
        room = self.workspace.clearance([point])[0] if self.workspace else np.inf
        if room == 0:
            raise AlongsideError(
                f"The {what} {spell(point)} is inside a wall or outside the boundary. Move it."
            )
        if room < self.radius:
            raise AlongsideError(
                f"The {what} {spell(point)} is {room:.3g} m from a wall, and a body of radius "
                f"{self.radius:g} m does not fit there. Move it."
            )

    def check_way(self, start: Point, goal: Point) -> None:
        self.check_room("goal", goal)
        if not self.joined(np.array([goal]), start)[0]:
            raise self.no_way(start, goal)

    def no_way(self, start: Point, goal: Point) -> AlongsideError:
        return AlongsideError(
            f"The goal {spell(goal)} cannot be reached from {spell(start)} by a body of radius "
            f"{self.radius:g} m. Move it, or widen the way."
        )

    def joined(self, points: Floats, other: Point) -> NDArray[np.bool_]:
        """Whether the disc fits at each point, and can get from there to `other`."""
        if self.workspace is None or self._routes is None:
            return np.ones(len(points), np.bool_)
        lengths = self._routes.lengths(points, np.tile(np.array(other, float), (len(points), 1)))
        return np.asarray((self.workspace.clearance(points) >= self.radius) & np.isfinite(lengths))

    def around(self, point: Point, jitter: Point, random: np.random.Generator) -> Iterator[Floats]:
        """Random places near `point` that are joined to it, and lastly the point itself."""
        for _ in range(BATCHES * any(jitter)):
            drawn = point + jitter * random.uniform(-1, 1, (BATCH, 2))
            yield from drawn[self.joined(drawn, point)]
        yield np.array(point, float)
