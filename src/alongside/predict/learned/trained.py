"""What the trained predictors share: from a history to each person's view, and their answers back."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from alongside.errors import AlongsideError
from alongside.files.model_file import Arrays, Card
from alongside.predict.forecast import STEPS, Forecast
from alongside.predict.history import History, check_history
from alongside.predict.learned.focus import Views, as_complex, facing, views_of
from alongside.predict.learned.layers import Array, Layers
from alongside.world.arrays import as_pairs

MODES = 20
BATCH = 32  # people whose tokens stay in the cache together


class Answer(NamedTuple):
    """In each person's own frame."""

    paths: Array  # (people, modes, 12, 2)
    weights: Array  # (people, modes), to be scaled to a sum of 1
    roots: Array | None  # (people, modes, 12, 2, 2), whose products with their transposes are the covariances


class Trained(ABC):
    def __init__(self, card: Card, weights: Arrays) -> None:
        if not all(np.isfinite(array).all() for array in weights.values()):
            raise AlongsideError("Some weights are not finite.")
        self.card = card
        self._layers = Layers({name: one.astype(np.float32) for name, one in weights.items()})
        self.predict(History(np.zeros((1, 1, 2))))  # checks the weights, and loads the kernels
        if self._layers.unused:  # of a larger network, which would run without them and be wrong
            raise AlongsideError(f"It has no place for the weights {min(self._layers.unused)}.")

    @abstractmethod
    def answer(self, views: Views) -> Answer: ...

    def predict(self, history: History) -> Forecast:
        check_history(history)
        (tracks, is_robot), now = views_of(history)
        seen, turn = np.flatnonzero(np.isfinite(now[:, 0])), facing(tracks)
        positions = np.full((MODES, len(now), STEPS, 2), np.nan)
        weights = np.full((MODES, len(now)), 1 / MODES)
        covariances = None
        for first in range(0, len(seen), BATCH):
            part = slice(first, first + BATCH)
            rows, way = seen[part], turn[part, None, None]
            paths, shares, roots = self.answer(Views(tracks[part] * way.conj(), is_robot[part]))
            positions[:, rows] = as_pairs(as_complex(paths) * way).swapaxes(0, 1) + now[rows, None]
            weights[:, rows] = shares.T / shares.sum(axis=1, dtype=float)
            if roots is not None:
                if covariances is None:
                    covariances = np.full((*positions.shape, 2), np.nan)
                covariances[:, rows] = _covariances(
                    as_complex(roots.swapaxes(-1, -2)) * way[..., None]
                ).swapaxes(0, 1)
        return Forecast(positions, weights, origin=now, covariances=covariances).held_within(
            history.workspace
        )


def _covariances(columns: Array) -> Array:
    """From a root's two columns, as complex numbers."""
    x, y = columns.real.astype(float), columns.imag.astype(float)
    xx, xy, yy = (product[..., 0] + product[..., 1] for product in (x * x, x * y, y * y))
    return np.stack([xx, xy, xy, yy], axis=-1).reshape(*xx.shape, 2, 2)
