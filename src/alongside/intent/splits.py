"""Which recordings are for training and which for testing."""

import random
from collections.abc import Mapping
from pathlib import Path

from alongside.checks import check_count, check_number
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, new_folder
from alongside.files.cells import PADDING
from alongside.files.text import read_text

ALL = "all"
TEST_SHARE = 25 / 80  # CoMind's


def is_list(split: str) -> bool:
    """Whether `split` is the path of a list of recordings, and not a split's name."""
    return split.lower().endswith(".txt")


def default_split(data: Path) -> str:
    return "test" if (data / "split").is_dir() else ALL


def training_split(split: str) -> str:
    """The training split that belongs to the test split `split`."""
    return str(Path(split).with_name("train.txt")) if is_list(split) else "train"


def read_split(data: Path, split: str) -> set[str] | None:
    """`split` is a list in the data's split folder, the path of a .txt list, or "all", which gives None."""
    if split == ALL:
        return None
    path = Path(split) if is_list(split) else data / "split" / f"{split}.txt"
    if not path.is_file():
        raise AlongsideError(f"There is no split {path}. Make splits with `alongside intent split`.")
    return {name for line in text_lines(path) if (name := line.strip(PADDING))}


def held_out(data: Path, split: str) -> tuple[Path, set[str]]:
    """The test list that goes with `split`, and its recordings: the one beside it, or else the data's."""
    path = Path(split).with_name("test.txt")
    if not (is_list(split) and path.is_file()):
        path = data / "split" / "test.txt"
    return path, (read_split(data, str(path)) if path.is_file() else None) or set()


def disjoint_splits(
    people: Mapping[str, set[str]], test_share: float = TEST_SHARE, seed: int = 0
) -> dict[str, list[str]]:
    """Split recordings into train and test so that no person is in both."""
    check_number("test share", test_share, 0.01, 0.99)
    check_count("seed", seed, 0, 2**63)
    groups = _linked(people)
    if len(groups) < 2:
        raise AlongsideError("Any split would have a person on both sides. Leave some recordings out.")
    random.Random(seed).shuffle(groups)
    wanted, test = test_share * len(people), list[str]()
    for recordings in groups:
        if len(test) + len(recordings) / 2 < wanted and len(test) + len(recordings) < len(people):
            test += recordings
    test = test or min(groups, key=len)
    return {"train": sorted({*people} - {*test}), "test": sorted(test)}


def _linked(people: Mapping[str, set[str]]) -> list[list[str]]:
    """The connected components of the graph in which recordings that share a person are joined."""
    appears_in: dict[str, list[str]] = {}
    for recording, names in people.items():
        for name in names:
            appears_in.setdefault(name, []).append(recording)
    groups, seen = [], set[str]()
    for first in sorted(people):
        if first not in seen:
            seen.add(first)
            groups.append(group := [first])
            for recording in group:  # which grows meanwhile
                others = {other for name in people[recording] for other in appears_in.pop(name, ())}
                group += others - seen
                seen |= others
    return groups


def write_splits(splits: Mapping[str, list[str]], folder: PathLike, *, force: bool = False) -> None:
    """Write NAME.txt for each split, with a recording on each line, as `--split` takes it."""
    with new_folder(folder, marker="test.txt", force=force) as scratch:
        for name, recordings in splits.items():
            (scratch / f"{name}.txt").write_text("".join(f"{one}\n" for one in recordings), "utf-8")


def text_lines(path: Path) -> list[str]:
    try:
        return read_text(path, "strict").splitlines()
    except UnicodeDecodeError:
        raise AlongsideError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from None
