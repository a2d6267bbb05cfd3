"""An occupancy grid as a workspace, exact to the cell."""

import numpy as np
import shapely
from numpy.typing import NDArray

from alongside.errors import AlongsideError
from alongside.world.arrays import Floats, Mask
from alongside.world.workspace import Workspace

MOST_CELLS = 100_000_000
MOST_CORNERS = 1_000_000


def grid_workspace(free: Mask, resolution: float, origin: tuple[float, float, float]) -> Workspace:
    """`free` needs one free cell or more. `origin` (x, y, yaw) is the corner of its first row and column."""
    from scipy.ndimage import label

    rows, columns = (np.flatnonzero(free.any(axis=axis)) for axis in (1, 0))
    free = free[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    if (corners := np.count_nonzero(np.diff(np.diff(free.view(np.int8), axis=0), axis=1))) > MOST_CORNERS:
        raise AlongsideError(
            f"Its free space has {corners:,} corners, and the limit is {MOST_CORNERS:,}. "
            "Remove the speckle, or use larger cells."
        )
    x, y, yaw = origin
    turn = resolution * np.array([[np.cos(yaw), np.sin(yaw)], [-np.sin(yaw), np.cos(yaw)]])

    def in_metres(points: Floats) -> Floats:
        across, up = points[:, :1] + columns[0], points[:, 1:] + rows[0]
        return np.asarray(across * turn[0] + up * turn[1] + (x, y))

    regions = np.asarray(label(np.pad(~free, 1, constant_values=True))[0])
    inside = regions[1:-1, 1:-1] != regions[0, 0]  # as `binary_fill_holes`, which takes longer
    floor, obstacles = (shapely.transform(_outlines(cells), in_metres) for cells in (inside, inside & ~free))
    return Workspace(floor[0] if len(floor) == 1 else shapely.MultiPolygon(list(floor)), obstacles)


def _outlines(cells: Mask) -> NDArray[np.object_]:
    """The polygons that cover just these cells, with a vertex only where the outline turns."""
    sides = np.concatenate([_sides_along_x(cells), _sides_along_x(cells.T)[..., ::-1]])
    faces = shapely.get_parts(shapely.polygonize(np.asarray(shapely.linestrings(sides))))
    column, row = shapely.get_coordinates(shapely.point_on_surface(faces)).astype(int).T
    return np.asarray(faces[cells[row, column]])


def _sides_along_x(cells: Mask) -> Floats:
    """The outline's segments that run along x, as (segments, 2 ends, xy)."""
    facing = np.diff(np.pad(cells, 1).view(np.int8), axis=0)  # 1 under the cells and −1 over them
    y, x = np.nonzero(facing[:, 1:] != facing[:, :-1])
    turns = np.column_stack([x, y]).astype(float)
    return np.stack([turns[facing[y, x + 1] != 0], turns[facing[y, x] != 0]], axis=1)
