"""Which settings are searched, and over what values."""

import math
from collections.abc import Collection, Mapping
from dataclasses import fields
from functools import reduce
from typing import Any

from pydantic import BaseModel

from alongside.errors import AlongsideError, suggestion, within
from alongside.plan import Settings
from alongside.simulate.baselines import BASELINES
from alongside.simulate.controllers import WithController

# For a file that names none. `samples` and `horizon` are left out: simulated time stops while the
# planner computes, so a search would not see what larger values cost.
DEFAULT_SEARCH: dict[str, list[Any]] = {
    "caution": [0.0, 1.0],
    "temperature": [0.01, 0.1],
    "collision.weight": [10.0, 300.0],
    "collision.margin": [0.05, 0.6],
    "collision.sigmas": [0.5, 3.0],
    "personal_space.weight": [0.05, 2.0],
    "workspace.margin": [0.05, 0.4],
}
LOG_FROM = 10  # a positive range that spans this factor is searched on a logarithmic scale

Tunable = Settings | WithController


class Range(BaseModel):
    low: float
    high: float
    whole: bool = False

    @property
    def log(self) -> bool:
        return self.low > 0 and self.high >= LOG_FROM * self.low

    def __contains__(self, value: object) -> bool:
        return isinstance(value, int | float) and self.low <= value <= self.high


Space = dict[str, Range | list[Any]]  # a list holds the choices


def space_of(search: Mapping[str, list[Any]], start: Tunable, fixed: Collection[str]) -> Space:
    """The checked search space. `search` is as in the file, and `fixed` names the file's fixed settings."""
    known, space = start.flat(), Space()
    usual = {
        name: ends for name, ends in _default_search(start).items() if name in known and name not in fixed
    }
    for name, values in (search or usual).items():
        if name not in known:
            raise AlongsideError(f"There is no setting {name!r}. {suggestion(name, known)}")
        with within(name):
            if name in fixed:
                raise AlongsideError("It is fixed under [settings] too. Give it in one place.")
            space[name] = _values(values, _is_whole(start, name, values))
        for value in values:
            start.changed({name: value})  # which refuses a value that the controller would not take
    if not space:
        raise AlongsideError(f"There is nothing to search. Give ranges for some of: {', '.join(known)}.")
    return space


def _default_search(start: Tunable) -> Mapping[str, list[Any]]:
    if isinstance(start, Settings):
        return DEFAULT_SEARCH
    ranges = BASELINES[start.name].SEARCH if start.name in BASELINES else {}
    return {f"{start.name}.{name}": ends for name, ends in ranges.items()}


def _values(values: list[Any], whole: bool) -> Range | list[Any]:
    if all(type(one) in (int, float) for one in values):
        if len(values) != 2 or not -math.inf < values[0] < values[1] < math.inf:
            raise AlongsideError("Write a range as [lowest, highest]. To fix a value, use [settings].")
        return Range(low=values[0], high=values[1], whole=whole)
    if any(isinstance(one, str) for one in values):
        raise AlongsideError(
            'Only numbers, true, false and "none" can be searched. Compare others in a sweep.'
        )
    if len(set(map(repr, values))) < max(len(values), 2):
        raise AlongsideError("Write two choices or more, each once, as in [true, false].")
    return values


def _is_whole(settings: Tunable, name: str, values: list[Any]) -> bool:
    if isinstance(settings, WithController):  # whose parameters need not state a type
        return all(type(one) is int for one in (settings.flat()[name], *values))
    *path, last = name.split(".")
    kind = next(one.type for one in fields(reduce(getattr, path, settings)) if one.name == last)
    return kind in (int, int | None, "int", "int | None")
