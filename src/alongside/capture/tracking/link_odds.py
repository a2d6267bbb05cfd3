"""The odds that two tracklets are one person's."""

import numpy as np

from alongside.capture.tracking import kalman
from alongside.capture.tracking.colours import same_person_odds
from alongside.capture.tracking.settings import Tracking
from alongside.capture.tracking.tracklets import Appearance, Ends
from alongside.world.arrays import Floats, Ints

TOP_SPEED = 4.0  # m/s
# A mixture for occluded people: each component's weight, and its process noise as a multiple of `agility`.
MOTION_MODELS = ((0.6, 0.3), (0.3, 0.8), (0.1, 2.5))
USUAL_GAP = 0.5  # s; half of all breaks are shorter
# At the border of the walked area, and well inside it:
ARRIVALS = (0.05, 0.005)  # per m² and second
LEAVING = (0.85, 0.15)  # the fraction of tracks that end for good


def link_odds(
    a: Ints, b: Ints, tails: Ends, heads: Ends, appearance: Appearance, settings: Tracking, step: float
) -> tuple[Ints, Ints, Floats]:
    """Of the candidate pairs (a, b), return those in which b may continue a, and the odds of each.

    The odds are against a's person leaving and b's being new. `tails` and `heads` are each tracklet's last
    and first Kalman state, and `step` is the seconds between frames.
    """
    gap, apart = heads.time[b] - tails.time[a], heads.state[b, :2] - tails.state[a, :2]
    blur = np.sqrt(tails.covariance[a, 0, 0] + tails.covariance[a, 1, 1])
    possible = (heads.time[b] > heads.time[a]) & (tails.time[b] > tails.time[a])
    possible &= np.hypot(*apart.T) < TOP_SPEED * np.abs(gap) + 1 + 5 * blur
    a, b, gap = a[possible], b[possible], gap[possible]

    state, covariance = kalman.predict(tails.state[a], tails.covariance[a], gap, 0)
    error, covariance, drift = heads.state[b] - state, covariance + heads.covariance[b], kalman.drift(gap)
    density = sum(
        fraction * _density(error, covariance + (part * settings.agility) ** 2 * drift)
        for fraction, part in MOTION_MODELS
    )
    # A newcomer has some velocity too, and that of a short tracklet is mostly the filter's own prior.
    newcomer = 1 / (2 * np.pi * (kalman.SPEED**2 + heads.covariance[b, 2, 2] + 1))
    arrivals, leaving = (
        np.interp(-heads.at_border[b], [-1, 0], ARRIVALS),
        np.interp(-tails.at_border[a], [-1, 0], LEAVING),
    )
    hidden = np.abs(gap - step)
    odds = density / (newcomer * arrivals) * (1 - leaving) / leaving * USUAL_GAP / (USUAL_GAP + hidden) ** 2
    odds *= np.where(gap > step / 2, 1, 0.1 * np.exp(-hidden / 0.2)) * appearance.real[a] * appearance.real[b]

    seen = np.minimum(appearance.colour_seen[a], appearance.colour_seen[b])
    odds *= np.exp(same_person_odds(appearance.colour[a], appearance.colour[b]) * seen / (seen + 0.3))
    spread = 0.04**2 + 0.05**2 * (
        1 / appearance.seen[a] + 1 / appearance.seen[b]
    )  # of one person's two mean sizes
    odds *= np.sqrt(1 + 0.08**2 / spread) / (
        1 + (appearance.size[a] - appearance.size[b]) ** 2 / (3 * spread)
    )
    return a[odds > 0.1], b[odds > 0.1], odds[odds > 0.1]


def _density(error: Floats, covariance: Floats) -> Floats:
    """The 4-D Student's t density of a state's error, split into position and velocity given position."""
    gain = covariance[:, 2:, :2] @ kalman.inverse(covariance[:, :2, :2])
    place = kalman.mahalanobis(error[:, :2], covariance[:, :2, :2])
    velocity = kalman.mahalanobis(
        error[:, 2:] - (gain @ error[:, :2, None])[..., 0],
        covariance[:, 2:, 2:] - gain @ covariance[:, :2, 2:],
    )
    tails = 2 * kalman.DEGREES_OF_FREEDOM
    height = (1 + 2 / tails) / (4 * np.pi**2 * np.sqrt(place[1] * velocity[1]))
    return np.asarray(height * (1 + (place[0] + velocity[0]) / tails) ** (-tails / 2 - 2))
