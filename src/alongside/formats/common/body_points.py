"""Choosing which of a body's tracked parts or markers stand for the person."""

from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import polars as pl

from alongside.errors import AlongsideError

Wanted = str | Sequence[str]  # names, in a list or between commas
CONFIDENCE = 0.6  # DeepLabCut's own cut-off
LISTED = 60  # names in a message


class BodyPoint(NamedTuple):
    owner: str
    name: str
    columns: tuple[int, ...]  # of x and y, then of z or the confidence


class ChosenPoints(NamedTuple):
    points: dict[str, list[BodyPoint]]  # by owner
    left_out: dict[str, int]

    @property
    def columns(self) -> dict[int, str]:
        """The index of each column that must be read, with its point's name."""
        return {at: point.name for own in self.points.values() for point in own for at in point.columns}

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(point.name for own in self.points.values() for point in own))


def choose_points(path: Path, points: Sequence[BodyPoint], wanted: Wanted | None) -> ChosenPoints:
    """A wanted name is NAME or OWNER:NAME, in any case, and * stands for any text."""
    owners = dict.fromkeys(point.owner for point in points)
    patterns = wanted.split(",") if isinstance(wanted, str) else wanted or ()
    if not patterns and len(points) > len(owners):
        raise AlongsideError(
            f"{path} tracks several points of a body. Choose the one that stands for a person with --point "
            f"(point=), or several to average, between commas. {_listing(points)}"
        )
    chosen: dict[str, list[BodyPoint]] = defaultdict(list)
    for pattern in (str(one).strip() for one in patterns or "*"):
        if not (matches := [point for point in points if _matches(point, pattern.lower())]):
            raise AlongsideError(f"{path} has no point {pattern!r}. {_listing(points)}")
        for point in (point for point in matches if point not in chosen[point.owner]):
            chosen[point.owner].append(point)
    return ChosenPoints(
        dict(chosen), {f"{owner} has no such point": 1 for owner in owners if owner not in chosen}
    )


def _matches(point: BodyPoint, pattern: str) -> bool:
    owner, name = point.owner.lower(), point.name.lower()
    is_exact = pattern in (name, f"{owner}_{name}", f"{owner} - {name}")  # as Qualisys joins the two
    return is_exact or fnmatchcase(f"{owner}:{name}" if ":" in pattern else name, pattern)


def _listing(points: Sequence[BodyPoint]) -> str:
    by_owner: dict[str, list[str]] = defaultdict(list)
    for point in points:
        by_owner[point.owner].append(point.name)
    by_names: dict[str, list[str]] = defaultdict(list)
    for owner, names in by_owner.items():
        by_names[", ".join(names[:LISTED] + ["…"] * (len(names) > LISTED))].append(owner)
    if len(by_names) == 1:
        return f"It has {next(iter(by_names))}."
    return " ".join(f"{', '.join(owners)}: {names}." for names, owners in by_names.items())


def mean_position(points: Sequence[BodyPoint], confidence: float) -> dict[str, pl.Expr]:
    """Expressions for the mean x and y of `points`, and `doubtful` if any has a low confidence.

    The mean needs every point: a mean of only those in view would jump. A point without a confidence
    was placed by hand, and counts.
    """
    x, y = (sum(pl.col(cell(point, axis)) for point in points) / pl.lit(len(points)) for axis in (0, 1))
    scores = [pl.col(cell(point, 2)) < confidence for point in points if len(point.columns) > 2]
    return {"x": x, "y": y, "doubtful": pl.any_horizontal(pl.lit(False), *scores).fill_null(False)}


def cell(point: BodyPoint, index: int) -> str:
    return f"column {point.columns[index] + 1} ({point.name})"
