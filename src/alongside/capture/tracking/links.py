"""The odds that two pieces of track are one person's."""

import numpy as np

from alongside.capture.tracking import motion
from alongside.capture.tracking.colours import likeness
from alongside.capture.tracking.pieces import Ends, Looks
from alongside.capture.tracking.settings import Tracking
from alongside.world.arrays import Floats, Ints

TOP_SPEED = 4.0  # m/s
MANNERS = (
    (0.6, 0.3),
    (0.3, 0.8),
    (0.1, 2.5),
)  # while hidden, this share of people has this much of the agility
USUAL_GAP = 0.5  # s; half of all breaks are shorter
# At the rim of the walked area, and well inside it:
ARRIVALS = (0.05, 0.005)  # per m² and second
LEAVING = (0.85, 0.15)  # the share of tracks that end for good


def link_odds(
    a: Ints, b: Ints, tails: Ends, heads: Ends, looks: Looks, settings: Tracking, step: float
) -> tuple[Ints, Ints, Floats]:
    """The pairs in which b may follow a, and the odds of that against a leaving and b arriving."""
    gap, apart = heads.time[b] - tails.time[a], heads.state[b, :2] - tails.state[a, :2]
    blur = np.sqrt(tails.covariance[a, 0, 0] + tails.covariance[a, 1, 1])
    possible = (heads.time[b] > heads.time[a]) & (tails.time[b] > tails.time[a])
    possible &= np.hypot(*apart.T) < TOP_SPEED * np.abs(gap) + 1 + 5 * blur
    a, b, gap = a[possible], b[possible], gap[possible]

    state, covariance = motion.predict(tails.state[a], tails.covariance[a], gap, 0)
    error, covariance, drift = heads.state[b] - state, covariance + heads.covariance[b], motion.drift(gap)
    density = sum(
        share * _density(error, covariance + (part * settings.agility) ** 2 * drift)
        for share, part in MANNERS
    )
    # A newcomer has some velocity too, and that of a short piece is mostly the filter's own prior.
    stranger = 1 / (2 * np.pi * (motion.SPEED**2 + heads.covariance[b, 2, 2] + 1))
    arrivals, leaving = (
        np.interp(-heads.at_rim[b], [-1, 0], ARRIVALS),
        np.interp(-tails.at_rim[a], [-1, 0], LEAVING),
    )
    hidden = np.abs(gap - step)
    odds = density / (stranger * arrivals) * (1 - leaving) / leaving * USUAL_GAP / (USUAL_GAP + hidden) ** 2
    odds *= np.where(gap > step / 2, 1, 0.1 * np.exp(-hidden / 0.2)) * looks.real[a] * looks.real[b]

    seen = np.minimum(looks.colour_seen[a], looks.colour_seen[b])
    odds *= np.exp(likeness(looks.colour[a], looks.colour[b]) * seen / (seen + 0.3))
    spread = 0.04**2 + 0.05**2 * (1 / looks.seen[a] + 1 / looks.seen[b])  # of one person's two mean sizes
    odds *= np.sqrt(1 + 0.08**2 / spread) / (1 + (looks.size[a] - looks.size[b]) ** 2 / (3 * spread))
    return a[odds > 0.1], b[odds > 0.1], odds[odds > 0.1]


def _density(error: Floats, covariance: Floats) -> Floats:
    """Student's t in four dimensions: that of the place, and of the velocity given the place."""
    gain = covariance[:, 2:, :2] @ motion.inverse(covariance[:, :2, :2])
    place = motion.mismatch(error[:, :2], covariance[:, :2, :2])
    velocity = motion.mismatch(
        error[:, 2:] - (gain @ error[:, :2, None])[..., 0],
        covariance[:, 2:, 2:] - gain @ covariance[:, :2, 2:],
    )
    tails = 2 * motion.TAILS
    height = (1 + 2 / tails) / (4 * np.pi**2 * np.sqrt(place[1] * velocity[1]))
    return np.asarray(height * (1 + (place[0] + velocity[0]) / tails) ** (-tails / 2 - 2))
