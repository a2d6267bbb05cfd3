"""A run's folder: its settings in answers.json, and a file in replies/ for each event tried so far."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from alongside.errors import AlongsideError
from alongside.files.atomic import new_file, new_folder
from alongside.files.resuming import check_same
from alongside.files.versioned import Versioned
from alongside.intent.interface import Card, Reply
from alongside.intent.moment import Inputs

VERSION, MANIFEST, REPLIES = 1, "answers.json", "replies"
LONGEST = 10_000_000  # bytes of one reply


class Manifest(Versioned):
    task: str
    model: Card
    inputs: Inputs
    split: str
    data: str  # where the recordings were
    events: list[str]  # the keys of all that the run was to answer

    def settings(self) -> dict[str, Any]:
        """What must stay the same on resuming."""
        card = self.model
        about = {"task": self.task, "model": card.name, "boxes": card.boxes, "address": card.sends_to}
        return (
            about
            | {"max_pixels": card.max_pixels}
            | card.settings
            | asdict(self.inputs)
            | {"split": self.split}
        )


class Record(BaseModel):
    outcome: Literal["answered", "refused", "cut off", "failed", "unreadable"]
    text: str  # the raw reply, or why there is none
    input_tokens: int = 0
    output_tokens: int = 0
    notes: tuple[str, ...] = ()
    used_gaze: bool = False

    @property
    def reply(self) -> Reply | None:
        if self.outcome == "failed" or self.outcome == "unreadable":
            return None
        return Reply(self.text, self.outcome, self.input_tokens, self.output_tokens)


class Tally(NamedTuple):
    events: int
    outcomes: dict[str, int]
    notes: dict[str, int]
    problems: dict[str, int]  # why events have no reply
    input_tokens: int
    output_tokens: int
    used_gaze: bool


class AnswerFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest = Manifest.parse(read_bytes(path / MANIFEST), path / MANIFEST, VERSION)
        self.records: dict[str, Record] = {}
        for key, content in files_in(path / REPLIES, ".json"):
            try:
                self.records[key] = Record.model_validate_json(content)
            except ValidationError:
                raise AlongsideError(
                    f"{path / REPLIES / key}.json is damaged. Remove it, and the run asks for it again."
                ) from None

    @classmethod
    def start(cls, path: Path, manifest: Manifest, *, force: bool) -> "AnswerFolder":
        """Resume the run in `path`. Start anew with `force`, or if it has other settings and no replies."""
        if folder := None if force else cls.resumable(path, manifest):
            manifest.events = sorted({*manifest.events, *folder.manifest.events})
            folder.manifest = manifest
            _write(path / MANIFEST, manifest)
            return folder
        replies = [f"{REPLIES}/{one.name}" for one in (path / REPLIES).glob("*_[0-9]*.json")]  # events' keys
        with new_folder(path, marker=MANIFEST, force=True, earlier=replies) as scratch:
            (scratch / REPLIES).mkdir()
            _write(scratch / MANIFEST, manifest)
        return cls(path)

    @classmethod
    def resumable(cls, path: Path, manifest: Manifest) -> "AnswerFolder | None":
        """The run to resume, or None. Raises if it has replies that were made with other settings."""
        if not (path / MANIFEST).is_file():
            return None
        folder = cls(path)
        old, new = folder.manifest.settings(), manifest.settings()
        if old != new and not any(record.reply for record in folder.records.values()):
            return None
        check_same(path, "answers", old, new)
        return folder

    def has_reply(self, key: str) -> bool:
        return key in self.records and self.records[key].reply is not None

    def add(self, key: str, record: Record) -> None:
        _write(self.path / REPLIES / f"{key}.json", record)
        self.records[key] = record

    def tally(self) -> Tally:
        records = list(self.records.values())
        return Tally(
            len(self.manifest.events),
            dict(Counter(record.outcome for record in records)),
            dict(Counter(note for record in records for note in record.notes)),
            dict(Counter(record.text for record in records if record.reply is None).most_common()),
            sum(record.input_tokens for record in records),
            sum(record.output_tokens for record in records),
            any(record.used_gaze for record in records),
        )


def files_in(folder: Path, suffix: str) -> Iterator[tuple[str, bytes]]:
    """Names without the suffix, and contents. Hidden files, such as those that macOS adds, are left out."""
    try:
        with os.scandir(folder) as entries:
            files = sorted((entry.name, entry.path) for entry in entries if entry.is_file())
    except OSError as error:
        raise AlongsideError(
            f"{folder} cannot be read: {error.strerror}. Give a folder of answers."
        ) from error
    for name, path in files:
        if name.endswith(suffix) and not name.startswith("."):
            yield name.removesuffix(suffix), read_bytes(path)


def read_bytes(path: Path | str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123, as making a Path doubles the time
            if os.fstat(file.fileno()).st_size > LONGEST:
                raise AlongsideError(
                    f"{path} is over {LONGEST // 10**6} MB, too long for an answer. Remove it."
                )
            return file.read()
    except OSError as error:
        raise AlongsideError(f"{path} cannot be read: {error.strerror}. Check the path.") from error


def _write(path: Path, content: BaseModel) -> None:
    with new_file(path, force=True) as scratch, scratch.open("w", encoding="ascii") as file:
        json.dump(content.model_dump(), file, indent=1)
        file.flush()
        os.fsync(file.fileno())
