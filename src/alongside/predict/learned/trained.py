"""The base of the network predictors: from a history to views, and from the output to a forecast."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from alongside.errors import AlongsideError
from alongside.files.model_file import Arrays, Card
from alongside.jit import kernel, one_blas_thread
from alongside.predict.forecast import STEPS, Forecast
from alongside.predict.history import History, check_history
from alongside.predict.learned.layers import Array, Layers
from alongside.predict.learned.views import NEAR, Points, Views, headings, views_of
from alongside.world.arrays import Floats, Ints

MODES = 20
NARROWEST = 0.005  # m, of a Gaussian


class Cholesky(NamedTuple):
    """Each point's Gaussian, (people, modes, 12), by its Cholesky factor [[along, 0], [shear, across]]."""

    along: Array
    across: Array
    shear: Array


class NetworkOutput(NamedTuple):
    """What a network predicts, in each person's own frame."""

    paths: Array  # (people, modes, 12, 2)
    weights: Array  # (people, modes), to be scaled to a sum of 1
    factors: Cholesky | None


class NetworkPredictor(ABC):
    reactive = True  # see `Settings.reactive`
    refresh = 0.4  # s for which the planner may carry a forecast on, while everyone keeps to it
    neighbourhood = NEAR
    batch = 32  # people whose tokens stay in the cache together

    def __init__(self, card: Card, weights: Arrays) -> None:
        if not all(np.isfinite(array).all() for array in weights.values()):
            raise AlongsideError("Some weights are not finite.")
        self.card = card
        # By columns, since a product with a transposed matrix is then the quickest kind.
        self._layers = Layers({name: one.astype(np.float32, order="F") for name, one in weights.items()})
        self.predict(History(np.zeros((1, 1, 2))))  # checks the weights, and loads the kernels
        if self._layers.unused:  # weights of a larger network; ignoring them would give wrong results
            raise AlongsideError(f"Its network has no place for the weights {min(self._layers.unused)}.")

    @abstractmethod
    def run_network(self, views: Views) -> NetworkOutput: ...

    def predict(self, history: History) -> Forecast:
        check_history(history)
        return self._forecast(*views_of(history, self.neighbourhood)).held_within(history.workspace)

    def _forecast(self, everyone: Views, now: Floats) -> Forecast:
        """The network's forecast in the world frame, without walls, from what `views_of` returns."""
        tracks, is_robot, measured = everyone
        is_seen, turn = np.isfinite(now[:, 0]), headings(tracks)
        seen, positions = np.flatnonzero(is_seen), _blank(is_seen, 2)
        weights, covariances = np.full((MODES, len(now)), 1 / MODES), None
        for first in range(0, len(seen), self.batch):
            part = slice(first, first + self.batch)
            rows, directions = seen[part], turn[part]
            views = Views(tracks[part] * directions.conj()[:, None, None], is_robot[part], measured[part])
            with one_blas_thread():
                paths, mode_weights, factors = self.run_network(views)
            _place_paths(np.ascontiguousarray(paths, np.float32), directions, rows, now, positions)
            weights[:, rows] = mode_weights.T / mode_weights.sum(axis=1, dtype=float)
            if factors is not None:
                covariances = _blank(is_seen, 2, 2) if covariances is None else covariances
                along, across, shear = map(np.ascontiguousarray, factors)
                _place_covariances(along, across, shear, directions, rows, covariances)
        return Forecast.unchecked(positions, weights, now, covariances)


def _blank(is_seen: Array, *shape: int) -> Floats:
    blank = np.empty((MODES, len(is_seen), STEPS, *shape))
    blank[:, ~is_seen] = np.nan
    return blank


@kernel
def _place_paths(paths: Array, directions: Points, rows: Ints, now: Floats, positions: Floats) -> None:
    for person, row in enumerate(rows):
        cos, sin = directions[person].real, directions[person].imag
        for mode in range(MODES):
            for step in range(STEPS):
                ahead, left = paths[person, mode, step, 0], paths[person, mode, step, 1]
                positions[mode, row, step, 0] = now[row, 0] + (cos * ahead - sin * left)
                positions[mode, row, step, 1] = now[row, 1] + (sin * ahead + cos * left)


@kernel
def _place_covariances(
    along: Array, across: Array, shear: Array, directions: Points, rows: Ints, covariances: Floats
) -> None:
    for person, row in enumerate(rows):
        direction = np.complex128(directions[person])
        for mode in range(MODES):
            for step in range(STEPS):
                at, to = (person, mode, step), (mode, row, step)
                a, b = (
                    direction * complex(along[at], shear[at]),
                    direction * complex(0, across[at]),
                )  # the root's columns
                covariances[(*to, 0, 0)] = a.real * a.real + b.real * b.real
                covariances[(*to, 0, 1)] = covariances[(*to, 1, 0)] = a.real * a.imag + b.real * b.imag
                covariances[(*to, 1, 1)] = a.imag * a.imag + b.imag * b.imag
