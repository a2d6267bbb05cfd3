"""A spatial index of line segments, such as walls, that kernels can query: a grid that lists them by cell."""

import math
from typing import NamedTuple

import numpy as np
import shapely

from alongside.jit import inline
from alongside.world.arrays import Floats, Ints
from alongside.world.geometry import clip, crossing, greater, lesser, nearest_offset

MOST_CELLS = 65536


class SegmentGrid(NamedTuple):
    """Cells are numbered row by row, so the entries of neighbouring cells in a row follow each other."""

    segments: Floats  # rows that start with x0, y0, x1, y1
    entries: Ints  # rows of `segments`, sorted by cell
    starts: Ints  # each cell's first entry, and lastly the number of entries
    left: float
    bottom: float
    side: float  # m, of a cell
    columns: int
    rows: int


def index_segments(segments: Floats, reach: float, side: float | None = None) -> SegmentGrid:
    """Each cell lists every segment within `reach` of it. By default, there is about one cell per segment."""
    if not len(segments):
        return SegmentGrid(segments, np.zeros(0, np.int64), np.zeros(1, np.int64), 0.0, 0.0, 1.0, 0, 0)
    ends = segments[:, :4].reshape(-1, 2, 2)
    low, high = ends.min(axis=(0, 1)) - reach, ends.max(axis=(0, 1)) + reach
    area, longest = float((high - low).prod()), float((high - low).max())
    side = max(side or math.sqrt(area / len(segments)), math.sqrt(area / MOST_CELLS), longest / MOST_CELLS)
    columns, rows = np.ceil((high - low) / side).astype(int).tolist()
    row, column = np.divmod(np.arange(rows * columns), columns)
    centres = shapely.points(low[0] + (column + 0.5) * side, low[1] + (row + 0.5) * side)
    tree = shapely.STRtree(np.asarray(shapely.linestrings(ends)))
    cell, segment = tree.query(centres, "dwithin", reach + side / math.sqrt(2))
    entries, starts = segment[np.lexsort((segment, cell))], cell.searchsorted(np.arange(rows * columns + 1))
    return SegmentGrid(segments, entries, starts, float(low[0]), float(low[1]), side, columns, rows)


@inline
def cell_at(grid: SegmentGrid, x: float, y: float) -> int:
    """The index of the cell that holds a point, or -1 outside the grid."""
    column, row = (x - grid.left) / grid.side, (y - grid.bottom) / grid.side
    is_on_grid = 0 <= column < grid.columns and 0 <= row < grid.rows
    return int(row) * grid.columns + int(column) if is_on_grid else -1


@inline
def entries_at(grid: SegmentGrid, x: float, y: float) -> tuple[int, int]:
    """The range of entries that holds every segment within reach of a point."""
    cell = cell_at(grid, x, y)
    return (grid.starts[cell], grid.starts[cell + 1]) if cell >= 0 else (0, 0)


@inline
def rows_between(grid: SegmentGrid, y0: float, y1: float) -> tuple[int, int, int]:
    """The start, stop and step of the range of rows from one y to another."""
    if not grid.rows:
        return 0, 0, 1
    first, last = (
        _index(y0 - grid.bottom, grid.side, grid.rows),
        _index(y1 - grid.bottom, grid.side, grid.rows),
    )
    step = 1 if last >= first else -1
    return first, last + step, step


@inline
def entries_between(grid: SegmentGrid, row: int, x0: float, x1: float) -> tuple[int, int]:
    """The range of entries of a row's cells from one x to another. A segment may be in it several times."""
    first = row * grid.columns + _index(lesser(x0, x1) - grid.left, grid.side, grid.columns)
    last = row * grid.columns + _index(greater(x0, x1) - grid.left, grid.side, grid.columns)
    return grid.starts[first], grid.starts[last + 1]


@inline
def entries_along(grid: SegmentGrid, row: int, x: float, y: float, dx: float, dy: float) -> tuple[int, int]:
    """Likewise for the row's cells that a move by (dx, dy) from (x, y) passes through."""
    if abs(dy) < 1e-9:
        return entries_between(grid, row, x, x + dx)
    below = grid.bottom + row * grid.side - y
    enters, leaves = clip(below / dy, 0.0, 1.0), clip((below + grid.side) / dy, 0.0, 1.0)
    return entries_between(grid, row, x + enters * dx, x + leaves * dx)


@inline
def ends_of(grid: SegmentGrid, entry: int, x: float, y: float) -> tuple[float, float, float, float]:
    """An entry's x0, y0, x1 and y1, relative to a point."""
    segments, row = grid.segments, np.uint64(grid.entries[np.uint64(entry)])  # unsigned: no test for a sign
    return segments[row, 0] - x, segments[row, 1] - y, segments[row, 2] - x, segments[row, 3] - y


@inline
def offset_to(grid: SegmentGrid, entry: int, x: float, y: float) -> tuple[float, float]:
    """From a point to the nearest point of an entry's segment."""
    x0, y0, x1, y1 = ends_of(grid, entry, x, y)
    return nearest_offset(x0, y0, x1 - x0, y1 - y0)


@inline
def crosses(grid: SegmentGrid, entry: int, x: float, y: float, dx: float, dy: float) -> bool:
    """Whether a move by (dx, dy) from (x, y) crosses an entry's segment."""
    x0, y0, x1, y1 = ends_of(grid, entry, x, y)
    return bool(crossing(dx, dy, x0, y0, x1, y1) != 0)


@inline
def crosses_any(grid: SegmentGrid, x: float, y: float, dx: float, dy: float) -> bool:
    """Whether a move of any length crosses a segment."""
    start, stop, step = rows_between(grid, y, y + dy)
    for row in range(start, stop, step):
        first, last = entries_along(grid, row, x, y, dx, dy)
        for count in range(last - first):  # from the move's start, since the first crossing ends the search
            if crosses(grid, first + count if dx > 0 else last - 1 - count, x, y, dx, dy):
                return True
    return False


@inline
def _index(offset: float, side: float, cells: int) -> int:
    return int(clip(offset / side, 0.0, cells - 1.0))
