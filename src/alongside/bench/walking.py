"""`Crowd.step`, on an open floor where alternate rows head opposite ways."""

import math
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np

from alongside.simulate.crowd import Crowd
from alongside.world.arrays import Floats

DT, SPEED = 0.05, 1.34  # s, the longest step that JuPedSim's model allows; m/s
SPACING, JITTER, BEYOND = 2.0, 0.3, 50.0  # m; goals lie BEYOND the grid, so that nobody arrives
SETTLING, TIMED = 20, 80  # steps. Each scene starts afresh, before the rows have walked apart


def grid(people: int, seed: int, beyond: float = BEYOND) -> tuple[Floats, Floats]:
    """Starts on a jittered square grid, and goals `beyond` its left or right side: each (people, 2)."""
    side = math.ceil(math.sqrt(people))
    row, column = np.divmod(np.arange(people), side)
    jitter = np.random.default_rng(seed).uniform(-JITTER, JITTER, (people, 2))
    goals = np.column_stack([np.where(row % 2, -beyond, SPACING * (side - 1) + beyond), SPACING * row])
    return SPACING * np.column_stack([column, row]) + jitter, goals


def on_a_grid(model: str, people: int, seed: int) -> Crowd:
    return Crowd(*grid(people, seed), model, seed, speeds=SPEED)


def time_walk(step: Callable[[], object], timed: int = TIMED) -> list[float]:
    """The seconds that each call of `step` takes, after the warm-up calls."""
    return timeit.repeat(step, number=1, repeat=SETTLING + timed)[SETTLING:]


def time_scene(model: str, people: int, seed: int) -> list[float]:
    return time_walk(partial(on_a_grid(model, people, seed).step, DT))
