"""Files of rigid transforms, in the forms that localisers and people write."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from alongside.capture.named_columns import read_named, refuse_bad_quaternions, source_at
from alongside.capture.scans.estimates import checked_estimates
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, new_file
from alongside.files.columns import Column, number_in
from alongside.files.sizes import MB, check_size
from alongside.files.source import Source
from alongside.files.table import Table
from alongside.files.text import read_text
from alongside.files.yaml_file import read_yaml
from alongside.world.arrays import Floats
from alongside.world.transforms.matrices import rigid

LARGEST = 20 * MB
SHAPES = ((4, 4), (3, 4), (16,), (12,))
ROTATIONS, SHIFTS = ("r", "rotation"), ("t", "translation", "position")  # keys of an object
QUATERNION = ["qx", "qy", "qz", "qw"]


def read_estimates(path: PathLike) -> Floats:
    """(n, 4, 4), from JSON, YAML, NumPy's files or text. NaN for one that is no rigid motion."""
    source = source_at(Path(path))
    try:
        check_size(source.path, LARGEST, "a file of estimates")
        content = _content(source)
        matrices = _from_table(source) if content is None else list(_matrices_in(source.path, content))
    except AlongsideError:
        raise
    except Exception as error:  # NumPy's loader alone has six kinds
        raise source.damaged(str(error)[:200]) from error
    return checked_estimates(str(path), matrices)


def write_transform(transform: Floats, path: PathLike, *, force: bool = False) -> None:
    """As JSON if the name ends so, and else as four rows of text."""
    with new_file(path, force=force) as scratch:
        if scratch.suffix.lower() == ".json":
            scratch.write_text(json.dumps({"transform": transform.tolist()}) + "\n")
        else:
            np.savetxt(scratch, transform, "%.17g")


def _content(source: Source) -> Any:
    """Parse the file into nested lists and objects. Return None if it is a table."""
    path = source.path
    if source.start.startswith(b"\x93NUMPY"):
        return np.load(path, mmap_mode="r").tolist()
    if path.suffix.lower() == ".npz":
        with np.load(path) as arrays:
            if sum(member.file_size for member in arrays.zip.infolist()) > LARGEST:
                raise ValueError(f"it would unpack to over {LARGEST // MB} MB")
            return {name: array.tolist() for name, array in arrays.items()}
    if path.suffix.lower() in (".yaml", ".yml"):
        return [read_yaml(path, "Export it again")]
    if not re.match(r'\s*(\{|\[\s*[-\d\[\]{"])', "".join(source.lines[:5])):
        return None
    # Python's parser, since Python writes NaN for an image that was not placed. It may be a value a line.
    text, place, values = read_text(path).strip(), 0, []
    while place < len(text):
        value, end = json.JSONDecoder().raw_decode(text, place)
        values.append(value)
        place = after.start() if (after := re.compile(r"\S").search(text, end)) else len(text)
    return values


def _matrices_in(path: Path, value: Any) -> Iterator[Floats]:
    """Yield the transforms anywhere in nested lists and objects. Other values are passed over."""
    if isinstance(value, dict):
        parts = {str(key).lower(): part for key, part in value.items()}
        turns, shifts = ([parts[key] for key in keys if key in parts] for keys in (ROTATIONS, SHIFTS))
        if turns and shifts and np.size(turns[0]) == 9 and np.size(shifts[0]) == 3:
            yield rigid(np.array(turns[0], float).reshape(3, 3), np.array(shifts[0], float).ravel())
            return
    elif isinstance(value, list) and value:
        rows = value if all(isinstance(row, list) for row in value) else [value]
        numeric = all(cell is None or type(cell) in (int, float) for row in rows for cell in row)
        if numeric and len({*map(len, rows)}) == 1 and np.shape(value) in SHAPES:
            yield _as_matrix(np.array(value, float))
            return
        if rows is value and len(rows[0]) == 4 and np.isscalar(rows[0][0]):
            raise AlongsideError(
                f"{path} has {str(value)[:60]}, which is no 4 by 4 matrix. Fix or remove it."
            )
    if isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _matrices_in(path, part)


def _from_table(source: Source) -> list[Floats]:
    table = source.table
    if table is None:
        return []
    if len(table.locate(*QUATERNION)) == len(QUATERNION):
        return _from_quaternions(table)
    places = [
        place for place in table.span if any(number_in(cell) is not None for cell in table.sampled(place))
    ]
    places = places[len(places) in (13, 17) :]  # after an image's number or time
    if len(places) not in (4, 12, 16):
        raise AlongsideError(
            f"{source.path} has {len(places)} numbers in a row. Give each matrix as 16 or 12 numbers in "
            "one row, or as rows of 4, or name the columns tx, ty, tz, qx, qy, qz and qw."
        )
    columns = {f"column {place + 1}": Column(place, optional=len(places) > 4) for place in places}
    rows = table.read(columns).drop("line").to_numpy()
    if len(places) > 4:
        return list(map(_as_matrix, rows))
    height = 4 if (rows[:, :3] == 0).all(1).any() else 3
    if len(rows) % height:
        raise source.damaged(f"its last matrix has {len(rows) % height} rows of {height}")
    return list(map(_as_matrix, rows.reshape(-1, height, 4)))


def _from_quaternions(table: Table) -> list[Floats]:
    """Read positions and quaternions. This needs a header, since some write w first and others last."""
    shift = [*"xyz"] if table.locate("x") and not table.locate("tx") else ["tx", "ty", "tz"]
    rows = read_named(table, [*shift, *QUATERNION])
    refuse_bad_quaternions(table.path, rows, QUATERNION)
    return list(
        rigid(
            Rotation.from_quat(rows[QUATERNION].to_numpy(writable=True)).as_matrix(), rows[shift].to_numpy()
        )
    )


def _as_matrix(numbers: Floats) -> Floats:
    return np.append(numbers, (0, 0, 0, 1))[:16].reshape(4, 4)
