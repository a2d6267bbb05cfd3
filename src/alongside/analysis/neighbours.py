"""Tracks as a dense array that reuses a column once its person has left, to save memory."""

import heapq
from collections.abc import Iterable

import numpy as np

from alongside.world.arrays import Floats, Ints
from alongside.world.timeline import InView


def in_columns(found: Iterable[InView], count: int, pause: int = 0) -> tuple[Floats, Ints]:
    """Positions (count, columns, 2) with NaN for nobody, and each one's place in the order of `found`.

    An agent keeps one column, which passes to another `pause` rows after the agent's last.
    """
    pieces = dict[str, list[InView]]()
    for piece in found:
        pieces.setdefault(piece.agent, []).append(piece)
    columns, taken = dict[str, int](), list[tuple[int, int]]()  # a heap of (free from this row, column)
    for agent, own in sorted(pieces.items(), key=lambda item: item[1][0].rows.start):
        is_free = taken and taken[0][0] <= own[0].rows.start
        columns[agent] = heapq.heappop(taken)[1] if is_free else len(taken)
        heapq.heappush(taken, (own[-1].rows.stop + pause, columns[agent]))
    positions, who = np.full((count, len(taken), 2), np.nan), np.full((count, len(taken)), len(pieces))
    for index, own in enumerate(pieces.values()):
        for agent, rows, points, _ in own:
            positions[rows, columns[agent]], who[rows, columns[agent]] = points, index
    return positions, who
