"""A table of text, for the terminal and the page alike."""

from typing import NamedTuple

NONE = "–"


class Table(NamedTuple):
    """The first column names the row, and the others are figures."""

    title: str
    header: list[str]
    rows: list[list[str]]
    note: str


def joined(*parts: str | None, otherwise: str = "not given") -> str:
    return ", ".join(filter(None, parts)) or otherwise


def number(value: float | None, digits: int = 2) -> str:
    return NONE if value is None else f"{value:.{digits}f}"
