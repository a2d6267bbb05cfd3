"""Proposing settings with Optuna's tree-structured Parzen estimator (TPE)."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from alongside.extras import needing
from alongside.simulate.tuning.results import Trial
from alongside.simulate.tuning.space import Range, Space

with needing("tune", "alongside tune"):
    import optuna
    from optuna import distributions

DIGITS = 3  # significant ones of a proposed number, so that the preset can be read


def propose(space: Space, finished: Sequence[Trial], seed: int, count: int) -> list[dict[str, Any]]:
    """The values of the next `count` trials. They depend only on the arguments.

    Optuna's study is rebuilt each time, so that a resumed search proposes what an uninterrupted one would.
    """
    ranges = {name: _distribution(values) for name, values in space.items()}
    own_seed = int(np.random.SeedSequence([seed, len(finished)]).generate_state(1)[0])
    with _quietly():
        study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=own_seed))
        for trial in finished:
            # The start may lie outside the space, or leave a value for the planner to derive.
            if all(trial.values[name] in values for name, values in space.items()):
                known = optuna.create_trial(params=trial.values, distributions=ranges, value=trial.cost)
                study.add_trial(known)
        proposed = [study.ask(ranges).params for _ in range(count)]
    return [{name: _rounded(value, space[name]) for name, value in one.items()} for one in proposed]


def _distribution(values: Range | list[Any]) -> distributions.BaseDistribution:
    if not isinstance(values, Range):
        return distributions.CategoricalDistribution(values)
    if values.whole:
        return distributions.IntDistribution(int(values.low), int(values.high), log=values.log)
    return distributions.FloatDistribution(values.low, values.high, log=values.log)


def _rounded(value: Any, values: Range | list[Any]) -> Any:
    if not isinstance(values, Range) or values.whole:
        return value
    # In a narrow range, such as 1.0 to 1.01, more digits are needed to tell values apart.
    more = max(int(np.log10(abs(values.high) / (values.high - values.low) or 1)), 0)
    return min(max(float(f"{value:.{DIGITS + more}g}"), values.low), values.high)


@contextmanager
def _quietly() -> Iterator[None]:
    level = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(level)
