"""Cost terms of the user's own."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from alongside import plugins
from alongside.errors import AlongsideError
from alongside.predict import Forecast
from alongside.world.arrays import Floats, as_array
from alongside.world.robot import Point


@dataclass(frozen=True)
class Rollouts:
    """The sampled futures, in the world frame. A rollout that has arrived stays at the goal."""

    times: Floats  # (steps,): s from now to the end of each step
    positions: Floats  # (samples, steps, 2)
    controls: Floats  # (samples, steps, 2), as in `Plan.command`
    people: Floats  # (people, steps, 2): where each is most likely to be at `times`
    goal: Point
    forecast: Forecast


class CostTerm(Protocol):
    """One cost per sample, where 1 is worth a second of delay and infinity forbids the sample.

    Its name in `Plan.costs` is its `name` attribute, else that of the function or class.
    """

    def __call__(self, rollouts: Rollouts, /) -> ArrayLike: ...


def load_cost(term: str | CostTerm) -> tuple[str, CostTerm]:
    """An entry point of `alongside.costs`, "module:Class", or the object given; with its name."""
    if isinstance(term, str):
        term = plugins.create(term, noun="cost term", group="alongside.costs", built_in={})
    if isinstance(term, type) or not callable(term):
        raise AlongsideError(f"A cost term is a name, or something to call with the rollouts, not {term!r}.")
    return str(getattr(term, "name", getattr(term, "__name__", type(term).__name__))), term


def evaluate(name: str, term: CostTerm, rollouts: Rollouts) -> Floats:
    costs = as_array(f"The result of the cost term {name!r}", term(rollouts), (len(rollouts.positions),))
    if not (costs > -np.inf).all():
        raise AlongsideError(f"The cost term {name!r} gave NaN or -inf. Use inf to forbid a sample.")
    return costs
