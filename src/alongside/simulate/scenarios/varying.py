"""A scenario's `[vary]` table: numbers that are drawn anew for each seed, and used by name in the rest."""

import re
from typing import Any

import numpy as np

from alongside.errors import AlongsideError, suggestion, within
from alongside.simulate.scenarios.values import FARTHEST, as_span

NAME, NUMBER = r"[A-Za-z_]\w*", r"\d+(?:\.\d+)?"
TERM = re.compile(rf"\s*([+-]?)\s*(?:({NAME})|({NUMBER}))\s*")
SUM = re.compile(rf"\s*[+-]?\s*(?:{NAME}|{NUMBER})(?:\s*[+-]\s*(?:{NAME}|{NUMBER}))*\s*")
TEXTS = (
    "description",
    "name",
    "model",
    "data",
    "options",
    "map",
    "type",
    "person",
)  # keys that hold no number


def drawn(written: dict[str, Any], seed: int | None) -> dict[str, Any]:
    """Draw the `[vary]` numbers, and return the scenario with sums such as "door - 0.5" evaluated.

    Without a seed, every number is the middle of its range.
    """
    spans = written.get("vary", {})
    if not isinstance(spans, dict):
        raise AlongsideError("Write vary as a table of spans, as in width = [1.0, 1.2].")
    random, values = np.random.default_rng([seed or 0, 5]), {}
    for name, given in spans.items():
        with within(f"vary.{name}"):
            if not re.fullmatch(NAME, name) or name in written.get("places", {}):
                raise AlongsideError("The name must be one word, and not a place's.")
            least, most = as_span(given, -FARTHEST, FARTHEST)
        values[name] = (least + most) / 2 if seed is None else random.uniform(least, most)
    return {key: _replaced(value, key, values) for key, value in written.items() if key != "vary"}


def _replaced(given: Any, key: str, values: dict[str, float]) -> Any:
    if key in TEXTS or not values:
        return given
    if isinstance(given, dict):
        return {name: _replaced(value, name, values) for name, value in given.items()}
    if isinstance(given, list):
        return [_replaced(value, key, values) for value in given]
    terms = TERM.findall(given) if isinstance(given, str) and SUM.fullmatch(given) else []
    if not any(name in values for _, name, _ in terms):
        return given
    for name in (name for _, name, _ in terms if name and name not in values):
        raise AlongsideError(
            f"There is no {name!r} in [vary], as {given!r} needs. {suggestion(name, values)}"
        )
    total = sum(
        (values[name] if name else float(number)) * (-1 if sign == "-" else 1) for sign, name, number in terms
    )
    return round(total) if key == "count" else total
