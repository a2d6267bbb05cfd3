"""Which recordings are for training and which for testing."""

import random
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from alongside.checks import check_count, check_number
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, new_folder
from alongside.files.layout import PADDING, SEPARATORS, split_line

ALL = "all"
TEST_SHARE = 25 / 80  # CoMind's
_RECORDING = ("recording", "recordingid", "uuid", "videoid")
_PEOPLE = ("leader", "leaderid", "helper", "helperid", "participant", "participantid")


def default_split(data: Path) -> str:
    return "test" if (data / "split").is_dir() else ALL


def training_split(split: str) -> str:
    """The one that goes with `split`."""
    return str(Path(split).with_name("train.txt")) if split.endswith(".txt") else "train"


def read_split(data: Path, split: str) -> set[str] | None:
    """`split` is a list in the data's split folder, the path of a .txt list, or "all", which gives None."""
    if split == ALL:
        return None
    path = Path(split) if split.endswith(".txt") else data / "split" / f"{split}.txt"
    if not path.is_file():
        raise AlongsideError(f"There is no split {path}. Make splits with `alongside intent split`.")
    return {name for line in _lines(path) if (name := line.strip(PADDING))}


def read_participants(path: PathLike) -> dict[str, set[str]]:
    """Who is in each recording, from a row for each recording or for each person in it."""
    from alongside.files.columns import key  # scoring is spared the import of Polars

    lines = _lines(path := Path(path))
    headers = (
        (number, separator, names)
        for number, line in enumerate(lines, 1)
        for separator in sorted(SEPARATORS, key=str.isspace)
        if {*(names := list(map(key, split_line(line, separator))))} & {*_RECORDING} and {*names} & {*_PEOPLE}
    )
    top, separator, names = next(headers, (0, "", []))
    people = defaultdict[str, set[str]](set)
    for number, line in enumerate(lines[top:], top + 1) if top else ():
        cells = split_line(line, separator)
        if not any(cells) or line.startswith("#") or list(map(key, cells)) == names:
            continue
        row = dict(zip(names, cells + [""] * len(names), strict=False))
        recording = next(row[name] for name in _RECORDING if name in row)
        present = [row[name] for name in _PEOPLE if name in row]
        if not (recording and all(present)) or any(cells[len(names) :]):
            raise AlongsideError(f"{path}, line {number} does not name a recording and its people. Mend it.")
        # A spreadsheet drops the zeros of 007, and one person must never pass for two.
        people[recording].update(name.casefold().lstrip("0") or "0" for name in present)
    if not people:
        raise AlongsideError(
            f"{path} has no table of participants. Give it the columns recording, leader and helper, or "
            "recording and participant."
        )
    return dict(people)


def disjoint_splits(
    people: Mapping[str, set[str]], test_share: float = TEST_SHARE, seed: int = 0
) -> dict[str, list[str]]:
    """Recordings that share a person, even through others, stay together."""
    check_number("test share", test_share, 0.01, 0.99)
    check_count("seed", seed, 0, 2**63)
    groups: list[tuple[set[str], list[str]]] = []
    for recording in sorted(people):
        linked = [group for group in groups if group[0] & people[recording]]
        groups = [group for group in groups if not group[0] & people[recording]]
        names = [name for _, recordings in linked for name in recordings]
        groups.append((people[recording].union(*(group[0] for group in linked)), [*names, recording]))
    if len(groups) < 2:
        raise AlongsideError("People link all the recordings, so no split keeps them apart. Leave some out.")
    random.Random(seed).shuffle(groups)
    wanted, test = test_share * len(people), list[str]()
    for _, recordings in groups:
        if len(test) + len(recordings) / 2 < wanted and len(test) + len(recordings) < len(people):
            test += recordings
    test = test or min((recordings for _, recordings in groups), key=len)
    return {"train": sorted({*people} - {*test}), "test": sorted(test)}


def write_splits(splits: Mapping[str, list[str]], folder: PathLike, *, force: bool = False) -> None:
    """A file NAME.txt for each split, with a recording on each line, as `--split` takes it."""
    with new_folder(folder, marker="test.txt", force=force) as scratch:
        for name, recordings in splits.items():
            (scratch / f"{name}.txt").write_text("".join(f"{one}\n" for one in recordings), "utf-8")


def _lines(path: Path) -> list[str]:
    try:
        return path.read_text("utf-8-sig").splitlines()
    except OSError as error:
        raise AlongsideError(f"{path} cannot be read: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError:
        raise AlongsideError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from None
