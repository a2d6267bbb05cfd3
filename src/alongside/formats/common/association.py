"""Data association: ids for detections that have none, by matching each message to the one before."""

import itertools

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from alongside.world.arrays import Floats

KEPT_FOR = 1.5  # s unseen, after which an id is retired
NOISE, TOP_SPEED = 0.4, 2.0  # m and m/s: how far a detection may be from the last one of the same person
SAME_PERSON = 0.15  # m between two markers, such as a head and a trunk


class IdAssigner:
    """Gives detections the ids of recent ones by the Hungarian method on distance. The rest get new ids."""

    def __init__(self) -> None:
        self._last: dict[str, tuple[float, float, float]] = {}  # x, y and time
        self._unused = (f"#{number}" for number in itertools.count(1))

    def forget(self) -> None:
        self._last = {}

    def name(self, positions: Floats, time: float) -> list[str]:
        last = {name: (x, y, at) for name, (x, y, at) in self._last.items() if 0 <= time - at <= KEPT_FOR}
        known, before = list(last), np.reshape(list(last.values()), (-1, 3))
        distances, seen_at = cdist(positions, before[:, :2]), before[:, 2]
        reachable = distances <= NOISE + TOP_SPEED * (time - seen_at)
        pairs = zip(*linear_sum_assignment(np.where(reachable, distances, 1e6)), strict=True)
        matched = {int(new): known[old] for new, old in pairs if reachable[new, old]}
        names = [matched.get(index) or next(self._unused) for index in range(len(positions))]
        self._last = last | {
            name: (x, y, time) for name, (x, y) in zip(names, positions.tolist(), strict=True)
        }
        return names


def are_distinct(positions: Floats) -> NDArray[np.bool_]:
    """False for each position that is within SAME_PERSON of an earlier one in the array."""
    return np.asarray(~np.tril(cdist(positions, positions) < SAME_PERSON, -1).any(axis=1))
