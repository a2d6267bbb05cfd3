"""A user's table of people: who is in each recording, and their demographics."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

from alongside.errors import AlongsideError, within
from alongside.files.atomic import PathLike
from alongside.files.cells import EMPTY, PADDING
from alongside.files.columns import key, number_in
from alongside.files.records import read_records

_RECORDING = ("recording", "recordingid", "uuid", "videoid")
_PEOPLE = ("leader", "leaderid", "helper", "helperid", "participant", "participantid")
TRAITS = {"gender": ("gender", "sex"), "ethnicity": ("ethnicity",), "age": ("age", "ageyears")}
# The columns of a trait for each column of people, as leader_age is for leader_id.
_COLUMNS = {
    (person, trait): [person.removesuffix("id") + name for name in names]
    + [*names] * person.startswith("part")
    for person in _PEOPLE
    for trait, names in TRAITS.items()
}


def read_participants(path: PathLike) -> dict[str, set[str]]:
    """Read who is in each recording, from a table with a row per recording or per person."""
    people = defaultdict[str, set[str]](set)
    for number, row in _rows(Path(path), _RECORDING):
        recording = next(row[name] for name in _RECORDING if name in row)
        present = [row[name] for name in _PEOPLE if name in row]
        if not (recording and all(present)):
            raise AlongsideError(f"{path}, line {number} does not name a recording and its people. Fix it.")
        people[recording].update(map(_person, present))
    if not people:
        raise AlongsideError(
            f"{path} has no table of participants. Give it the columns recording, leader and helper, or "
            "recording and participant."
        )
    return dict(people)


def read_demographics(path: Path, recordings: Collection[str] | None = None) -> dict[str, dict[str, str]]:
    """Each person's traits, as first given. It is empty if the table has none."""
    people = defaultdict[str, dict[str, str]](dict)
    for number, row in _rows(path, [name for names in _COLUMNS.values() for name in names]):
        recording = next((row[name] for name in _RECORDING if name in row), None)
        if recordings is not None and recording is None:
            raise AlongsideError(f"{path} does not say who is in the split. Give it a column recording.")
        if recordings is not None and recording not in recordings:
            continue
        for (person, trait), names in _COLUMNS.items():
            if person in row and not row[person]:
                raise AlongsideError(f"{path}, line {number} does not name its people. Fix it.")
            if person in row:
                traits, value = (
                    people[_person(row[person])],
                    next((row[one] for one in names if one in row), ""),
                )
                if value not in EMPTY:
                    traits.setdefault(
                        trait, value.casefold() if (n := number_in(value)) is None else f"{n:g}"
                    )
    return dict(people)


def _person(name: str) -> str:
    """Normalise an id. A spreadsheet turns 007 into 7, and the two must count as one person."""
    return name.casefold().lstrip("0") or "0"


def _rows(path: Path, wanted: Collection[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Row numbers and cells, if the header names people and one of `wanted`."""
    with within(path):
        header, *rows = read_records(path, keys={*wanted, *_PEOPLE})
    names = {column: key(name) for column, name in header.cells.items()}
    for number, cells in rows if {*names.values()} & {*wanted} and {*names.values()} & {*_PEOPLE} else ():
        if cells.get(0, "").startswith("#") or {at: key(cell) for at, cell in cells.items()} == names:
            continue
        if max(cells) > max(names):
            raise AlongsideError(f"{path}, line {number} has more cells than the header. Fix it.")
        yield number, {name: cells.get(column, "").strip(PADDING) for column, name in names.items()}
