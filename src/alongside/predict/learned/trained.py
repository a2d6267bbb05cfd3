"""What the trained predictors share: from a history to each person's view, and their answers back."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from alongside.errors import AlongsideError
from alongside.files.model_file import Arrays, Card
from alongside.jit import kernel, one_blas_thread
from alongside.predict.forecast import STEPS, Forecast
from alongside.predict.history import History, check_history
from alongside.predict.learned.focus import NEAR, Points, Views, facing, views_of
from alongside.predict.learned.layers import Array, Layers
from alongside.world.arrays import Floats, Ints

MODES = 20
NARROWEST = 0.005  # m, of a Gaussian


class Roots(NamedTuple):
    """Each point's Gaussian, (people, modes, 12), by its Cholesky factor [[along, 0], [shear, across]]."""

    along: Array
    across: Array
    shear: Array


class Answer(NamedTuple):
    """In each person's own frame."""

    paths: Array  # (people, modes, 12, 2)
    weights: Array  # (people, modes), to be scaled to a sum of 1
    roots: Roots | None


class Trained(ABC):
    reactive = True  # see `Settings.reactive`
    refresh = 0.2  # s for which the planner may carry a forecast on, while everyone keeps to it
    sight = NEAR
    batch = 32  # people whose tokens stay in the cache together

    def __init__(self, card: Card, weights: Arrays) -> None:
        if not all(np.isfinite(array).all() for array in weights.values()):
            raise AlongsideError("Some weights are not finite.")
        self.card = card
        # By columns, since a product with a transposed matrix is then the quickest kind.
        self._layers = Layers({name: one.astype(np.float32, order="F") for name, one in weights.items()})
        self.predict(History(np.zeros((1, 1, 2))))  # checks the weights, and loads the kernels
        if self._layers.unused:  # of a larger network, which would run without them and be wrong
            raise AlongsideError(f"It has no place for the weights {min(self._layers.unused)}.")

    @abstractmethod
    def answer(self, views: Views) -> Answer: ...

    def predict(self, history: History) -> Forecast:
        check_history(history)
        return self._forecast(*views_of(history, self.sight)).held_within(history.workspace)

    def _forecast(self, everyone: Views, now: Floats) -> Forecast:
        """The network's own, from what `views_of` gives."""
        tracks, is_robot, measured = everyone
        is_seen, turn = np.isfinite(now[:, 0]), facing(tracks)
        seen, positions = np.flatnonzero(is_seen), _blank(is_seen, 2)
        weights, covariances = np.full((MODES, len(now)), 1 / MODES), None
        for first in range(0, len(seen), self.batch):
            part = slice(first, first + self.batch)
            rows, ways = seen[part], turn[part]
            views = Views(tracks[part] * ways.conj()[:, None, None], is_robot[part], measured[part])
            with one_blas_thread():
                paths, shares, roots = self.answer(views)
            _place_paths(np.ascontiguousarray(paths, np.float32), ways, rows, now, positions)
            weights[:, rows] = shares.T / shares.sum(axis=1, dtype=float)
            if roots is not None:
                covariances = _blank(is_seen, 2, 2) if covariances is None else covariances
                along, across, shear = map(np.ascontiguousarray, roots)
                _place_covariances(along, across, shear, ways, rows, covariances)
        return Forecast.unchecked(positions, weights, now, covariances)


def _blank(is_seen: Array, *shape: int) -> Floats:
    blank = np.empty((MODES, len(is_seen), STEPS, *shape))
    blank[:, ~is_seen] = np.nan
    return blank


@kernel
def _place_paths(paths: Array, ways: Points, rows: Ints, now: Floats, positions: Floats) -> None:
    for person, row in enumerate(rows):
        cos, sin = ways[person].real, ways[person].imag
        for mode in range(MODES):
            for step in range(STEPS):
                ahead, left = paths[person, mode, step, 0], paths[person, mode, step, 1]
                positions[mode, row, step, 0] = now[row, 0] + (cos * ahead - sin * left)
                positions[mode, row, step, 1] = now[row, 1] + (sin * ahead + cos * left)


@kernel
def _place_covariances(
    along: Array, across: Array, shear: Array, ways: Points, rows: Ints, covariances: Floats
) -> None:
    for person, row in enumerate(rows):
        way = np.complex128(ways[person])
        for mode in range(MODES):
            for step in range(STEPS):
                at, to = (person, mode, step), (mode, row, step)
                a, b = way * complex(along[at], shear[at]), way * complex(0, across[at])  # the root's columns
                covariances[(*to, 0, 0)] = a.real * a.real + b.real * b.real
                covariances[(*to, 0, 1)] = covariances[(*to, 1, 0)] = a.real * a.imag + b.real * b.imag
                covariances[(*to, 1, 1)] = a.imag * a.imag + b.imag * b.imag
