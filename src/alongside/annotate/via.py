"""Importing VIA 3's segments and boxes as events, which keep their source and are nobody's own."""

from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from alongside.annotate.media import VIDEOS
from alongside.annotate.project import Project
from alongside.annotate.store.imports import Imported, add_imported
from alongside.annotate.values import checked
from alongside.annotate.via_events import Placed, events_of
from alongside.annotate.via_file import ViaProject, read_via
from alongside.annotate.via_video import Video
from alongside.checks import check_choice
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.intent.tasks import ANTICIPATION, HANDOVER, JOINT_ATTENTION, Task, task_named


class Import(NamedTuple):
    task: str
    recordings: list[str]
    imported: int
    already_there: int  # from an earlier import of this source, and left as they are
    notes: list[str]
    source: str


def import_via(
    project: Project,
    path: PathLike,
    *,
    task: str | None = None,
    recording: str | None = None,
    video: str | None = None,
    source: str | None = None,
) -> Import:
    """All of it or nothing. The task is told by the attributes, and recordings by the videos' paths."""
    path = Path(path)
    via, notes = read_via(path), Counter[str]()
    chosen = task_named(task) if task else _task_of(via)
    if video is not None:
        check_choice("video", video, VIDEOS)

    @cache
    def video_of(view: str) -> Video:
        if not (file := via.file_of(view)):
            raise AlongsideError(
                f"{path} has entries for view {view}, which has no file. Save it again in VIA."
            )
        return Video(project, chosen, file, path, recording=recording, which=video)

    recordings: dict[str, list[Placed]] = defaultdict(list)
    for key, entry in via.metadata.items():
        recordings[video_of(entry.vid).item].append(Placed(key, entry, video_of(entry.vid)))
    events = []
    for item, entries in recordings.items():
        for key, event in events_of(via, entries, notes).items():
            try:
                events.append(Imported(chosen.name, item, key, checked(chosen.name, event)))
            except ValueError as error:
                reason = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
                raise AlongsideError(f"{path}, entry {key}: {reason}. Fix it in VIA.") from None
    source, new, differing = add_imported(project.database, path, events, source)
    if differing:
        note = (
            "Events that differ from an earlier import, which is kept (for another person's, give --source)"
        )
        notes[note] = differing
    said = [f"{note}: {count:,}." for note, count in notes.items()]
    return Import(chosen.name, sorted({event.item for event in events}), new, len(events) - new, said, source)


def _task_of(via: ViaProject) -> Task:
    if via.fields() & {"flow", "initiator"}:
        return HANDOVER
    return ANTICIPATION if "verb" in via.fields() else JOINT_ATTENTION
