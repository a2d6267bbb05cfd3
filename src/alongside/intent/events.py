"""CoMind's annotation files, which list a task's events by recording and frame."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Generic, NamedTuple, TypeVar

from pydantic import BaseModel, StringConstraints

from alongside.errors import AlongsideError
from alongside.files.atomic import new_file
from alongside.files.json_file import read_json
from alongside.intent.labels import Label
from alongside.intent.tasks import Task

Kind = TypeVar("Kind", bound=Label)
RecordingName = Annotated[str, StringConstraints(pattern=r"^[^./\\\x00][^/\\\x00]*$")]  # it names a folder


class Event(NamedTuple):
    recording: str
    frame: int  # the prediction frame, from 0
    label: Label | None  # None where it is held out, as in the official test split

    @property
    def key(self) -> str:
        return f"{self.recording}_{self.frame:06d}"


class _File(BaseModel, Generic[Kind]):
    data: dict[RecordingName, dict[Annotated[str, StringConstraints(pattern=r"^[0-9]{1,9}$")], Kind | None]]


def read_events(path: Path, task: Task) -> list[Event]:
    """In the file's order, on which the official score depends."""
    content = read_json(path, _File[task.label])  # type: ignore[name-defined]
    return [
        Event(recording, int(frame), label)
        for recording, frames in content.data.items()
        for frame, label in frames.items()
    ]


def write_events(events: Iterable[Event], path: Path, *, version: str, force: bool = False) -> None:
    data: dict[str, dict[str, Any]] = {}
    for recording, frame, label in events:
        frames = data.setdefault(recording, {})
        if f"{frame:06d}" in frames:
            raise AlongsideError(
                f"{recording} has two events at frame {frame}, and {path.name} can hold one."
            )
        frames[f"{frame:06d}"] = label and label.model_dump(mode="json")
    now = datetime.now(UTC).isoformat(timespec="seconds")
    with new_file(path, force=force) as scratch:
        scratch.write_text(json.dumps({"dataset_version": version, "file_timestamp": now, "data": data}))
