"""DDL's goal candidates: where people with a similar history ended up, in 20 clusters."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from alongside.predict.forecast import STEPS
from alongside.predict.learned.trained import MODES
from alongside.predict.learned.views import Points, steps_of

Float32s = NDArray[np.floating[Any]]

SHORTLIST, RETRIEVED, K_MEANS_ROUNDS = 300, 100, 8
SPEED_OFFSET = 0.2  # m per step, added to someone's speed to give the unit in which their walk is measured
DTW_SCALE = 4.0  # of velocities in that unit, against soft-DTW's gamma of 1


def retrieval_features(tracks: Points) -> tuple[Points, Points, Float32s]:
    """The steps of each view's own track in its unit, the end that `cv` predicts, and that unit in metres."""
    steps = steps_of(tracks[:, 0])[:, 1:]
    for point in reversed(range(steps.shape[1] - 1)):  # an unseen step is taken to be like the next
        steps[:, point] = np.where(np.isnan(steps[:, point]), steps[:, point + 1], steps[:, point])
    unit = SPEED_OFFSET + abs(steps[:, -1])
    return steps / unit[:, None], STEPS * steps[:, -1], unit


class Bank:
    """Typical walks: their steps, their end's offset from `cv`'s, and how many walks each stands for."""

    def __init__(self, steps: Points, residuals: Points, counts: Float32s) -> None:
        self._steps, self._residuals, self._counts = (
            np.ascontiguousarray(DTW_SCALE * steps),
            residuals,
            counts,
        )
        self._flat = self._steps.view(np.float32)
        self._half_norms = np.vecdot(self._flat, self._flat) / 2
        self._self_costs = soft_dtw(self._steps, self._steps)

    def candidates(self, tracks: Points) -> tuple[Points, Float32s]:
        """Each person's 20 goals, and each goal's share of the retrieved walks."""
        steps, end, unit = retrieval_features(tracks)
        steps = np.ascontiguousarray(DTW_SCALE * steps)
        near = _least(self._half_norms - steps.view(np.float32) @ self._flat.T, SHORTLIST)
        # Normalised, but for the query's own term, which cannot change the order.
        costs = soft_dtw(steps[:, None], self._steps[near]) - self._self_costs[near] / 2
        alike = np.take_along_axis(near, _least(costs, RETRIEVED), 1)
        centres, mode_weights = k_means(self._residuals[alike], self._counts[alike])
        return end[:, None] + unit[:, None] * centres, mode_weights


def soft_dtw(a: Points, b: Points) -> Float32s:
    """Soft dynamic time warping (Cuturi and Blondel) along the last axis, of squared distances."""
    a, b = (np.ascontiguousarray(np.moveaxis(one, -1, 0)) for one in (a, b))
    total: list[Any] = [1.0] + [0.0] * len(b)  # of exp(-cost) over all alignments up to each point of b
    for point in a:
        offsets = point - b
        likeness, row = np.exp(-np.minimum(offsets.real**2 + offsets.imag**2, 40)).astype(float), [0.0]
        for index, factor in enumerate(likeness):
            row.append(factor * (total[index] + total[index + 1] + row[-1]))
        total = row
    return np.asarray(-np.log(total[-1]))


def k_means(points: Points, weights: Float32s) -> tuple[Points, Float32s]:
    """Cluster each row. The start is deterministic: the mean, then the farthest point in turn."""
    rows = np.arange(len(points))
    centres = np.empty((len(points), MODES), points.dtype)
    centres[:, 0], distances = (weights * points).sum(1) / weights.sum(1), np.full(points.shape, np.inf)
    for mode in range(1, MODES):
        distances = np.minimum(distances, abs(points - centres[:, mode - 1, None]))
        centres[:, mode] = points[rows, (weights * distances).argmax(1)]
    for _ in range(K_MEANS_ROUNDS):
        cells = (abs(points[..., None] - centres[:, None]).argmin(2) + MODES * rows[:, None]).ravel()
        mode_weights, x, y = (
            np.bincount(cells, (weights * value).ravel(), centres.size).reshape(centres.shape)
            for value in (1, points.real, points.imag)
        )
        np.divide(x + 1j * y, mode_weights, out=centres, where=mode_weights > 0, casting="same_kind")
    return centres, mode_weights.astype(float)


def _least(values: Float32s, count: int) -> NDArray[np.intp]:
    count = min(count, values.shape[1])
    return np.sort(values.argpartition(count - 1, axis=1)[:, :count], axis=1)
