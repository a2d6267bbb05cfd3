"""Scores with 95% intervals. The events of a recording are not independent, so each is one cluster."""

from collections.abc import Callable, Sequence
from operator import mul
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alongside.analysis.intervals import cluster_bootstrap, clustered_rate
from alongside.world.arrays import Ints

DRAWS = 1000
Hits = NDArray[np.bool_]


class Score(NamedTuple):
    value: float | None  # None if no event counts
    interval: tuple[float, float] | None  # None if the recordings are too few
    events: int


class ByRecording:
    def __init__(self, recordings: Sequence[str], seed: int) -> None:
        """`recordings` has each event's recording. Those of one recording come together."""
        numbers = {name: number for number, name in enumerate(dict.fromkeys(recordings))}
        self._of_event, self._seed = np.array([numbers[name] for name in recordings]), seed

    def score(self, marks: Sequence[bool | None], statistic: Callable[[Hits], float] | None = None) -> Score:
        """The fraction of hits, or else `statistic` of them in their order."""
        coded = np.array([-1 if mark is None else mark for mark in marks], np.int8)
        hits, recordings = coded[coded >= 0] == 1, self._of_event[coded >= 0]
        sizes = np.bincount(recordings)
        if statistic and len(hits):
            return Score(statistic(hits), self._bootstrap(statistic, hits, sizes[sizes > 0]), len(hits))
        value, low, high = clustered_rate(np.bincount(recordings, hits), sizes)
        return Score(value, None if low is None or high is None else (low, high), len(hits))

    def _bootstrap(
        self, statistic: Callable[[Hits], float], hits: Hits, sizes: NDArray[np.intp]
    ) -> tuple[float, float] | None:
        """Each draw has every recording's hits as often as it was drawn, in the file's order."""
        each = [part.tobytes() for part in np.split(hits, sizes.cumsum()[:-1])]

        def of_draw(times: Ints) -> float:
            return statistic(np.frombuffer(b"".join(map(mul, each, times.tolist())), np.bool_))

        ends = cluster_bootstrap(of_draw, len(sizes), DRAWS, self._seed)
        # Draws that are all alike, as without a hit, tell nothing.
        return None if ends is None or ends[0] == ends[1] else (float(ends[0]), float(ends[1]))
