"""The public `predict`, on a crowd with a robot in it."""

import timeit

import numpy as np

from alongside.predict import History, Predictor
from alongside.predict.forecast import STEP
from alongside.predict.history import OBSERVED

TIMED = 10  # calls, after one that may compile


def time_scene(predictor: Predictor, people: int, seed: int) -> list[float]:
    """The seconds that each `predict` takes. There is one person per 4 m², so all have enough neighbours."""
    rng = np.random.default_rng([people, seed])
    starts = rng.uniform(-1, 1, (people + 1, 1, 2)) * people**0.5
    past = starts + STEP * np.arange(OBSERVED)[:, None] * rng.normal(0, 0.7, (people + 1, 1, 2))
    history = History(past[1:], robot=past[0])
    return timeit.repeat(lambda: predictor.predict(history), number=1, repeat=1 + TIMED)[1:]
