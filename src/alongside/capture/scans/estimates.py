"""The first stage's end: many estimates of one transform, some of them wild, to a few starts for ICP."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from alongside.capture.named_columns import source_at
from alongside.capture.rigid import mean_motion, moved, rigid
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.files.columns import Column, number_in
from alongside.files.json_file import read_json
from alongside.files.source import Source
from alongside.world.arrays import Floats, Mask, as_array

AGREEING_ANGLE = np.radians(15)
AGREEING_SHIFT = 1.5  # m, or half the cloud's radius if that is more
MOST_SEEDS = 500  # estimates around which a group is sought
SHAPES = ((4, 4), (3, 4), (16,), (12,))


class Start(NamedTuple):
    transform: Floats
    members: Mask  # the estimates that it averages


def read_estimates(path: PathLike) -> Floats:
    """(n, 4, 4), from JSON, .npy or text. Matrices are written row by row, with or without the last row."""
    source = source_at(Path(path))
    if source.start.startswith(b"\x93NUMPY"):
        try:
            matrices = list(_matrices_in(source.path, np.load(source.path).tolist()))
        except (ValueError, EOFError, MemoryError, SyntaxError, TypeError) as error:
            raise source.damaged(error) from error
    elif re.match(r'\s*(\{|\[\s*[-\d\[\]{"])', "".join(source.lines[:5])):
        matrices = list(_matrices_in(source.path, read_json(source.path, object)))
    else:
        matrices = _from_table(source)
    return checked_estimates(str(path), matrices)


def checked_estimates(name: str, estimates: Any) -> Floats:
    """With rounding taken out of the rotations. One that is not finite is an image that was not placed."""
    if not len(estimates):
        raise AlongsideError(f"{name} has no estimates. Give 4 by 4 matrices from source to target.")
    matrices = as_array(name, [estimates] if np.ndim(estimates[0]) == 1 else estimates, ("n", 4, 4))
    numbers = np.flatnonzero((np.abs(matrices) < 1e15).all((1, 2)))
    if not len(numbers):
        raise AlongsideError(f"{name} has no estimate of finite numbers. Make them again.")
    matrices = matrices[numbers]
    left, scales, right = np.linalg.svd(matrices[:, :3, :3])
    wrong = (np.abs(scales - 1).max(1) > 0.05) | (np.linalg.det(left @ right) < 0)
    for index in np.flatnonzero(wrong | (np.abs(matrices[:, 3] - (0, 0, 0, 1)).max(1) > 1e-6))[:1]:
        raise AlongsideError(
            f"{name}: estimate {numbers[index] + 1} is not a rotation and a translation. Write it row by "
            "row, with the translation in the last column, and without scaling or mirroring."
        )
    return rigid(left @ right, matrices[:, :3, 3])


def starts_from(estimates: Floats, centre: Floats, radius: float) -> Iterator[Start]:
    """The robust average of each group of estimates that agree, the largest group first.

    They are compared by where they take the cloud's `centre`, since their origin may be far from it.
    """
    places, turns = moved(estimates, centre), estimates[:, :3, :3].reshape(-1, 9) / np.sqrt(2)
    seeds = np.unique(np.linspace(0, len(estimates) - 1, MOST_SEEDS).round().astype(int))
    angles = cdist(turns[seeds], turns)  # the chord, 2 sin(angle / 2)
    # An error of rotation about either origin moves the cloud too, and that is no sign of a wild estimate.
    lever = np.maximum(np.linalg.norm(centre), np.linalg.norm(places[seeds], axis=1, keepdims=True))
    allowed = max(AGREEING_SHIFT, radius / 2) + angles * lever
    agree = (angles < AGREEING_ANGLE) & (cdist(places[seeds], places) < allowed)
    features = np.hstack([places, radius * turns])
    while agree.any():
        members = agree[agree.sum(1).argmax()].copy()
        yield Start(mean_motion(estimates[members], centre, _median_weights(features[members])), members)
        agree &= ~members


def _median_weights(features: Floats) -> Floats:
    """With which the mean is the geometric median, by Weiszfeld's iteration."""
    weights = np.ones(len(features))
    for _ in range(30):
        weights = 1 / (np.linalg.norm(features - np.average(features, 0, weights), axis=1) + 1e-6)
    return weights


def _matrices_in(path: Path, value: Any) -> Iterator[Floats]:
    """Wherever they lie in nested lists and objects. A camera's 3 by 3 matrix, a name or a score is none."""
    if isinstance(value, list) and value:
        rows = value if all(isinstance(row, list) for row in value) else [value]
        numeric = all(cell is None or type(cell) in (int, float) for row in rows for cell in row)
        if numeric and len({*map(len, rows)}) == 1 and np.shape(value) in SHAPES:
            yield _whole(np.array(value, float))
            return
        if rows is value and len(rows[0]) == 4 and np.isscalar(rows[0][0]):
            raise AlongsideError(
                f"{path} has {str(value)[:60]}, which is no 4 by 4 matrix. Mend or remove it."
            )
    if isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _matrices_in(path, part)


def _from_table(source: Source) -> list[Floats]:
    table = source.table
    if table is None:
        return []
    places = [
        place for place in table.span if any(number_in(cell) is not None for cell in table.sampled(place))
    ]
    places = places[len(places) in (13, 17) :]  # after an image's number or time
    if len(places) not in (4, 12, 16):
        raise AlongsideError(
            f"{source.path} has {len(places)} numbers in a row. Give each matrix as 16 or 12 numbers in "
            "one row, or as rows of 4."
        )
    rows = table.read({f"column {place + 1}": Column(place) for place in places}).drop("line").to_numpy()
    if len(places) > 4:
        return list(map(_whole, rows))
    height = 4 if (rows[:, :3] == 0).all(1).any() else 3
    if len(rows) % height:
        raise source.damaged(f"its last matrix has {len(rows) % height} rows of {height}")
    return list(map(_whole, rows.reshape(-1, height, 4)))


def _whole(numbers: Floats) -> Floats:
    return np.append(numbers, (0, 0, 0, 1))[:16].reshape(4, 4)
