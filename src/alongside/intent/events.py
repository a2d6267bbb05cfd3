"""CoMind's annotation files, which list a task's events by recording and frame."""

import json
from collections.abc import Iterable
from datetime import datetime, timezone
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, StringConstraints, ValidationError

from alongside.errors import AlongsideError
from alongside.files.atomic import new_file
from alongside.files.json_file import read_json
from alongside.intent.labels import Handover, Label
from alongside.intent.tasks import HANDOVER, TASKS, Task

RecordingName = Annotated[str, StringConstraints(pattern=r"^[^./\\\x00][^/\\\x00]*$")]  # it names a folder
FrameNumber = Annotated[str, StringConstraints(pattern=r"^[0-9]{1,9}$")]


class Event(NamedTuple):
    recording: str
    frame: int  # the prediction frame, from 0
    label: Label | None  # None where it is held out, as in the official test split

    @property
    def key(self) -> str:
        return f"{self.recording}_{self.frame:06d}"

    @property
    def is_skipped(self) -> bool:
        """A handover that its annotators marked as unusable."""
        return isinstance(self.label, Handover) and self.label.skip


class Entry(NamedTuple):
    """An event with its key and fields exactly as the file has them, which the official score needs."""

    event: Event
    key: str
    fields: dict[str, Any]


class _File(BaseModel):
    data: dict[RecordingName, dict[FrameNumber, dict[str, Any] | None] | None]


def read_events(path: Path, task: Task) -> list[Event]:
    """The events of an annotation file, in the file's order."""
    return [entry.event for entry in read_entries(path, task)]


def read_entries(path: Path, task: Task) -> list[Entry]:
    listed = [
        (recording, frame, fields)
        for recording, frames in read_json(path, _File).data.items()
        for frame, fields in (frames or {}).items()
    ]
    _check_task(path, task, {name for *_, fields in listed for name in fields or ()})
    entries = []
    for recording, frame, fields in listed:
        try:
            label = None if fields is None else task.label.model_validate(fields)
        except ValidationError as error:
            if not (task == HANDOVER and fields and fields.get("skip")):
                first = error.errors()[0]
                place = "".join(f"[{part!r}]" for part in ("data", recording, frame, *first["loc"]))
                raise AlongsideError(
                    f"{path}, at {place}: {first['msg']}. Fix or remove the entry."
                ) from None
            label = Handover(skip=True)
        entries.append(Entry(Event(recording, int(frame), label), f"{recording}_{frame}", fields or {}))
    return entries


def _check_task(path: Path, task: Task, fields: set[str]) -> None:
    """Refuse another task's file. If all its labels are held out, only its name shows the task."""
    if fields.intersection(task.label.distinctive_fields):
        return
    for other in TASKS.values():
        if other != task and (
            fields.intersection(other.label.distinctive_fields) or path.name == other.file_name
        ):
            raise AlongsideError(
                f"{path} holds the events of {other.name}, not of {task.name}. "
                f"Give --task {other.name}, or the file {task.file_name}."
            )


def write_events(events: Iterable[Event], path: Path, *, version: str, force: bool = False) -> None:
    data: dict[str, dict[str, Any]] = {}
    for recording, frame, label in events:
        frames = data.setdefault(recording, {})
        if f"{frame:06d}" in frames:
            raise AlongsideError(
                f"{recording} has two events at frame {frame}, and {path.name} can hold one."
            )
        frames[f"{frame:06d}"] = label and label.model_dump(mode="json")
    now = datetime.now(timezone.utc).isoformat(timespec="seconds")
    with new_file(path, force=force) as scratch:
        scratch.write_text(json.dumps({"dataset_version": version, "file_timestamp": now, "data": data}))
