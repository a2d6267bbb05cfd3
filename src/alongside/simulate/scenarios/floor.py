"""A scenario's workspace, and random places in it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from alongside.formats import read_map
from alongside.routes import Routes
from alongside.simulate.scenarios.tables import WorkspaceTable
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


def jittered(routes: Routes, point: Point, jitter: Point, random: np.random.Generator) -> Iterator[Floats]:
    """Random places near `point` that have a route to it, and lastly the point itself."""
    for _ in range(BATCHES * any(jitter)):
        drawn = point + jitter * random.uniform(-1, 1, (BATCH, 2))
        yield from drawn[routes.connected(drawn, point)]
    yield np.array(point, float)
