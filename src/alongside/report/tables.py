"""A table of text, for the terminal and the page alike."""

from collections.abc import Iterable
from typing import NamedTuple

NONE = "–"


class Table(NamedTuple):
    """The first column names the row, and the others are figures."""

    title: str
    header: list[str]
    rows: list[list[str]]
    note: str


def joined(*parts: str | None, otherwise: str = "not given") -> str:
    """The parts that are not empty, with commas between them."""
    return ", ".join(filter(None, parts)) or otherwise


def number(value: float | None, digits: int = 2) -> str:
    return NONE if value is None else f"{value:.{digits}f}"


def span(low: float | None, high: float | None, digits: int = 2) -> str:
    return NONE if low is None else f"{number(low, digits)} to {number(high, digits)}"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def listed(names: Iterable[str]) -> str:
    """As in "a, b and c"."""
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last
