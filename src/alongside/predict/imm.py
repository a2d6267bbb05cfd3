"""One person's position and velocity from noisy positions, by an interacting multiple model filter.

That is a Kalman filter for each way of moving, mixed by how well each explains the observations (Blom and
Bar-Shalom, 1988). The three here are standing, walking steadily, and turning or changing speed. So someone
who stands is known to within centimetres, and a turn still shows soon. Both axes share one covariance.
"""

import math
from typing import Any

import numpy as np

from alongside.jit import Record, routine

Array = Any  # of records

ESTIMATE = np.dtype(
    [
        (name, np.float64)
        # pp, pv and vv are the covariance of position and velocity on one axis.
        for name in ("x", "y", "vx", "vy", "pp", "pv", "vv", "probability")
    ]
)
STANDING, MODELS = 0, 3
# By model: m²/s of the position of someone who stands, and (m/s)²/s of the velocity of someone who walks.
DIFFUSION = (0.0005, 0.02, 0.3)
SWITCHES = (0.15, 0.1, 1.0)  # per second, from each model to one of the others
FIRST_PROBABILITY, FIRST_SPEED = (0.25, 0.6, 0.15), 0.8  # of someone new; m/s on each axis


@routine
def start(models: Array, x: float, y: float, variance: float) -> None:
    for index in range(MODELS):
        model = models[index]
        model.x, model.y, model.vx, model.vy, model.pp, model.pv = x, y, 0.0, 0.0, variance, 0.0
        model.vv = 0.0 if index == STANDING else FIRST_SPEED * FIRST_SPEED
        model.probability = FIRST_PROBABILITY[index]


@routine
def update(before: Array, after: Array, seconds: float, x: float, y: float, variance: float) -> None:
    """Set `after` from the models as they were `seconds` ago, and a position with this variance."""
    likeliest = -np.inf
    for index in range(MODELS):
        model = after[index]
        mix(before, index, seconds, model)
        if index == STANDING:
            model.vx = model.vy = model.pv = model.vv = 0.0
            model.pp += DIFFUSION[index] * seconds
        else:  # the velocity changes first, so that exact positions give exactly their difference
            model.vv += DIFFUSION[index] * seconds
            extrapolate(model, seconds)
        miss_x, miss_y, total = x - model.x, y - model.y, model.pp + variance
        gain_p, gain_v = model.pp / total, model.pv / total
        model.x, model.y = model.x + gain_p * miss_x, model.y + gain_p * miss_y
        model.vx, model.vy = model.vx + gain_v * miss_x, model.vy + gain_v * miss_y
        model.vv, model.pv, model.pp = abs(model.vv - gain_v * model.pv), gain_v * variance, gain_p * variance
        # `probability` holds its logarithm until all models are updated.
        surprise = (miss_x * miss_x + miss_y * miss_y) / (2 * total)
        model.probability = math.log(model.probability / total) - surprise
        likeliest = model.probability if model.probability > likeliest else likeliest
    total = 0.0
    for index in range(MODELS):
        after[index].probability = math.exp(after[index].probability - likeliest) + 1e-12
        total += after[index].probability
    for index in range(MODELS):
        after[index].probability /= total


@routine
def mix(models: Array, target: int, seconds: float, mixed: Record) -> None:
    """The mean and covariance over the models, given that `target` holds `seconds` later; -1 is for any."""
    total = x = y = vx = vy = pp = pv = vv = 0.0
    origin_x, origin_y = models[0].x, models[0].y  # so that squares keep their precision in UTM coordinates
    for index in range(MODELS):
        model, switch = models[index], SWITCHES[index] * seconds / (1 + SWITCHES[index] * seconds)
        weight = model.probability * (1.0 if target < 0 else 1 - switch if index == target else switch / 2)
        dx, dy = model.x - origin_x, model.y - origin_y
        total, x, y = total + weight, x + weight * dx, y + weight * dy
        vx, vy = vx + weight * model.vx, vy + weight * model.vy
        pp += weight * (model.pp + (dx * dx + dy * dy) / 2)
        pv += weight * (model.pv + (dx * model.vx + dy * model.vy) / 2)
        vv += weight * (model.vv + (model.vx * model.vx + model.vy * model.vy) / 2)
    scale = 1 / total
    x, y, vx, vy = x * scale, y * scale, vx * scale, vy * scale
    mixed.x, mixed.y, mixed.vx, mixed.vy, mixed.probability = origin_x + x, origin_y + y, vx, vy, total
    mixed.pp, mixed.vv = abs(pp * scale - (x * x + y * y) / 2), abs(vv * scale - (vx * vx + vy * vy) / 2)
    mixed.pv = pv * scale - (x * vx + y * vy) / 2


@routine
def extrapolate(model: Record, seconds: float) -> None:
    model.x, model.y = model.x + model.vx * seconds, model.y + model.vy * seconds
    model.pp += seconds * (2 * model.pv + seconds * model.vv)
    model.pv += seconds * model.vv


@routine
def diffusion(models: Array) -> float:
    """How fast the velocity's variance is expected to grow, in (m/s)²/s."""
    return float(models[1].probability * DIFFUSION[1] + models[2].probability * DIFFUSION[2] + DIFFUSION[0])
