"""The Kalman filter of a walker, for many at once. A state is x, y, vx, vy; acceleration is white noise."""

import numpy as np

from alongside.world.arrays import Floats

SPEED = 1.0  # m/s, the spread of each component of a newcomer's velocity
DEGREES_OF_FREEDOM = 6.0  # of the Student's t distribution of a detector's errors, which has outliers
CORRELATION_TIME = 0.1  # s; frames closer than this repeat one error, and do not average it away

_SHIFT = np.eye(4, k=2)
_DRIFT = np.kron([[[0, 0], [0, 1]], [[0, 1 / 2], [1 / 2, 0]], [[1 / 3, 0], [0, 0]]], np.eye(2)).reshape(3, 16)
_IDENTITY, _POWERS, _SIGNS = np.eye(4), np.arange(1, 4), np.array([[1, -1], [-1, 1]])


def start(place: Floats, noise: Floats) -> tuple[Floats, Floats]:
    covariance = np.zeros((len(place), 4, 4))
    covariance[:, :2, :2], covariance[:, 2:, 2:] = noise, SPEED**2 * _IDENTITY[:2, :2]
    return np.hstack([place, np.zeros_like(place)]), covariance


def drift(span: Floats) -> Floats:
    """(..., 4, 4): the covariance that an agility of 1 adds over spans of time."""
    return np.asarray(np.abs(span)[..., None] ** _POWERS @ _DRIFT).reshape(*np.shape(span), 4, 4)


def predict(state: Floats, covariance: Floats, span: Floats, agility: float) -> tuple[Floats, Floats]:
    step = _IDENTITY + span[..., None, None] * _SHIFT
    return (step @ state[..., None])[..., 0], step @ covariance @ step.mT + agility**2 * drift(span)


def update(state: Floats, covariance: Floats, place: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """The Kalman update, made robust: a measurement far from the prediction counts for less."""
    error, own = place - state[:, :2], covariance[:, :2, :2]
    doubt = np.maximum(
        (DEGREES_OF_FREEDOM + mahalanobis(error, own + noise)[0]) / (DEGREES_OF_FREEDOM + 2), 1
    )
    gain = covariance[:, :, :2] @ inverse(own + noise * doubt[:, None, None])
    left = covariance - gain @ covariance[:, :2]
    return state + (gain @ error[..., None])[..., 0], (left + left.mT) / 2  # or rounding errors would grow


def mahalanobis(error: Floats, covariance: Floats) -> tuple[Floats, Floats]:
    """The squared Mahalanobis length of errors in the plane, and their covariances' determinants."""
    x, y = error[..., 0], error[..., 1]
    a, b, c = covariance[..., 0, 0], covariance[..., 0, 1], covariance[..., 1, 1]
    determinant = a * c - b * b
    return (x * (c * x - 2 * b * y) + a * y * y) / determinant, determinant


def inverse(matrices: Floats) -> Floats:
    """Invert symmetric 2 × 2 matrices."""
    determinant = matrices[:, 0, 0] * matrices[:, 1, 1] - matrices[:, 0, 1] ** 2
    return np.asarray(matrices[:, ::-1, ::-1] * (_SIGNS / determinant[:, None, None]))
