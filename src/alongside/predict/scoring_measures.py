"""The measures of one forecast (ADE, FDE, likelihood, collisions), for each person with a known future."""

import numpy as np

from alongside.errors import AlongsideError
from alongside.predict.coverage import in_region
from alongside.predict.forecast import Forecast
from alongside.predict.windows import Window
from alongside.world.arrays import Floats

MEASURES = (
    *("ade", "fde"),  # m, of the most likely prediction
    *("best_ade", "best_fde"),  # of each person's best mode
    *("scene_ade", "scene_fde"),  # of the one mode that is best for everyone together
    *("nll", "coverage"),
    *("collisions", "true_collisions"),
)
BEST_OF = 20
TOUCHING = 0.2  # m between centres, as in TrajNet++


def measure(forecast: Forecast, window: Window) -> Floats:
    """(scored, MEASURES). `nll` and `coverage` are NaN without covariances."""
    _check(forecast, window)
    paths, weights = forecast.positions[:, window.scored], forecast.weights[:, window.scored]
    ranking = forecast.weights.sum(axis=1, keepdims=True) if forecast.joint else weights
    likeliest = paths[(-ranking).argsort(axis=0, kind="stable")[:BEST_OF], np.arange(len(window.scored))]
    distances = np.linalg.norm(likeliest - window.future, axis=-1)
    errors = distances.mean(axis=-1), distances[..., -1]

    nll = coverage = np.full(len(window.scored), np.nan)
    if forecast.covariances is not None:
        covariances = forecast.covariances[:, window.scored]
        nll = -_log_density(weights / weights.sum(axis=0), paths, _cholesky(covariances), window.future).mean(
            axis=1
        )
        coverage = in_region(*map(np.ascontiguousarray, (weights, paths, covariances, window.future))) * 1.0
    return np.column_stack(
        [
            *(error[0] for error in errors),
            *(error.min(axis=0) for error in errors),
            *(error[error.sum(axis=1).argmin()] for error in errors),
            *(nll, coverage, _collides(likeliest[0]), _collides(window.future)),
        ]
    )


def _check(forecast: object, window: Window) -> None:
    if not isinstance(forecast, Forecast):
        raise AlongsideError(f"predict must return a Forecast, not a {type(forecast).__name__}.")
    asked, answered = len(window.history.ids), forecast.positions.shape[1]
    if answered == 0:
        raise AlongsideError("It predicts nobody, so there is nothing to score. Leave it out.")
    if answered != asked:
        raise AlongsideError(f"It predicted {answered} people of {asked}. It must give a row for each.")
    for row in window.scored[~np.isfinite(forecast.positions[:, window.scored]).all(axis=(0, 2, 3))]:
        raise AlongsideError(
            f"It predicted NaN or infinity for {window.history.ids[row]}, whose history is whole. "
            "Mind that other people's histories hold NaN where they were unseen."
        )


def _cholesky(covariances: Floats) -> Floats:
    """Cholesky factors."""
    (xx, xy), (yx, yy) = np.moveaxis(covariances, (-2, -1), (0, 1))
    is_finite = np.isfinite(covariances).all()
    if not (is_finite and ((xx > 0) & (xx * yy > yx**2) & (abs(xy - yx) <= 1e-4 * (xx + yy))).all()):
        raise AlongsideError("Its covariances must be finite, symmetric and positive definite.")
    return np.asarray(np.linalg.cholesky(covariances))


def _log_density(weights: Floats, means: Floats, factors: Floats, points: Floats) -> Floats:
    """The log of the mixture's density per m², (people, points)."""
    (a, _), (b, c) = np.moveaxis(factors, (-2, -1), (0, 1))
    u = (points[..., 0] - means[..., 0]) / a
    v = (points[..., 1] - means[..., 1] - b * u) / c
    with np.errstate(divide="ignore"):  # a mode may have no weight
        each = np.log(weights[..., None] / (2 * np.pi * a * c)) - (u * u + v * v) / 2
    top = each.max(axis=0)
    return np.asarray(top + np.log(np.exp(each - top).sum(axis=0)))


def _collides(paths: Floats) -> Floats:
    """Whether each comes too close to another, at the points or on the line between them."""
    points = paths[..., 0] + 1j * paths[..., 1]
    collides = np.zeros(len(paths))
    for first in range(0, len(paths), 64):  # in blocks, to keep a large crowd's pairs out of memory
        apart = points[first : first + 64, None] - points
        start, change = apart[..., :-1], np.diff(apart)
        fraction = np.clip(-(start * change.conj()).real / np.maximum(abs(change) ** 2, 1e-12), 0, 1)
        close = (abs(start + fraction * change) < TOUCHING).any(axis=2)
        collides[first : first + 64] = close.sum(axis=1) > 1  # each is close to itself
    return collides
