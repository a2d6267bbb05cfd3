"""95% intervals from drawing whole recordings, as the events of one are not independent."""

from collections.abc import Callable, Sequence
from operator import mul
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

DRAWS = 1000
Hits = NDArray[np.bool_]


class Score(NamedTuple):
    value: float | None  # None if no event counts
    interval: tuple[float, float] | None  # None with under two recordings
    events: int


class Bootstrap:
    def __init__(self, recordings: Sequence[str], seed: int) -> None:
        """Of events that come recording by recording. All metrics see the same draws."""
        numbers = {name: number for number, name in enumerate(dict.fromkeys(recordings))}
        self._of_event, self._size = np.array([numbers[name] for name in recordings]), len(numbers)
        draw = np.random.default_rng(seed).integers
        self._times_drawn = np.empty((DRAWS, self._size), np.float32)
        for row in self._times_drawn:
            row[:] = np.bincount(draw(self._size, size=self._size), minlength=self._size)

    def score(self, marks: Sequence[bool | None], statistic: Callable[[Hits], float] | None = None) -> Score:
        """The share of hits, or else `statistic` of them in their order."""
        coded = np.array([-1 if mark is None else mark for mark in marks], np.int8)
        hits, recordings = coded[coded >= 0] == 1, self._of_event[coded >= 0]
        if not len(hits):
            return Score(None, None, 0)
        value = statistic(hits) if statistic else int(hits.sum()) / len(hits)
        sizes = np.bincount(recordings, minlength=self._size)
        if np.count_nonzero(sizes) < 2:
            return Score(value, None, len(hits))
        right = np.bincount(recordings, hits, self._size)
        totals, rights = (self._times_drawn @ np.array([sizes, right], np.float32).T).T.astype(float)
        if statistic:
            each = [part.tobytes() for part in np.split(hits, sizes.cumsum()[:-1])]
            values = [statistic(_drawn(each, self._times_drawn[row])) for row in np.flatnonzero(totals)]
        else:
            values = (rights[totals > 0] / totals[totals > 0]).tolist()
        low, high = np.quantile(values, [0.025, 0.975]).tolist()
        return Score(value, (low, high), len(hits))


def _drawn(each: list[bytes], times: NDArray[np.float32]) -> Hits:
    """Each recording's hits as often as it was drawn, in the file's order."""
    return np.frombuffer(b"".join(map(mul, each, times.astype(int).tolist())), np.bool_)
