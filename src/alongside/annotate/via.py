"""Importing VIA 3's segments and boxes as events, which keep their source and are nobody's own."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np
from pydantic import ValidationError

from alongside.annotate.footage import VIDEOS
from alongside.annotate.project import Project
from alongside.annotate.store.imports import add_imported
from alongside.annotate.store.labels import id_of
from alongside.annotate.values import Value, checked
from alongside.annotate.via_file import RECTANGLE, Entry, File, ViaProject, read_via
from alongside.capture.video import read_frames
from alongside.checks import check_choice
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.intent.recordings import Recording
from alongside.intent.tasks import ANTICIPATION, HANDOVER, JOINT_ATTENTION, RATE, Task, task_named

ROUNDING = 1e-3  # s; a time that is meant as a frame's may lie just before it


class Import(NamedTuple):
    task: str
    recordings: list[str]
    imported: int
    already_there: int  # from an earlier import of this file, and left as they are
    notes: list[str]


def import_via(
    project: Project, path: PathLike, *, task: str | None = None, recording: str | None = None
) -> Import:
    """All of it or nothing. The task is told by the attributes, and recordings by the videos' paths."""
    path = Path(path)
    via, notes = read_via(path), Counter[str]()
    chosen, source = task_named(task) if task else _task_of(via), f"VIA: {path.name}"
    views: dict[str, dict[str, Entry]] = defaultdict(dict)
    for key, entry in via.metadata.items():
        views[entry.vid][key] = entry
    labels = []
    for view, entries in views.items():
        if not (file := via.file_of(view)):
            raise AlongsideError(
                f"{path} has entries for view {view}, which has no file. Save it again in VIA."
            )
        video = _Video(project, chosen, file, recording, path)
        for key, event in _events(via, entries, video, notes):
            try:
                value = checked(chosen.name, event)
            except ValueError as error:
                reason = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
                raise AlongsideError(f"{path}, entry {key}: {reason}. Mend it in VIA.") from None
            label = {"id": id_of(source, chosen.name, video.item, key), "value": value}
            labels.append(label | {"kind": chosen.name, "item": video.item})
            notes.update(video.doubts(has_boxes=bool(value["boxes"])))
    new, differing = add_imported(project.database, source, labels)
    if differing:
        notes["Events that differ from an earlier import of this file, which is kept"] = differing
    items = sorted({str(label["item"]) for label in labels})
    return Import(
        chosen.name, items, new, len(labels) - new, [f"{note}: {n:,}." for note, n in notes.items()]
    )


def _task_of(via: ViaProject) -> Task:
    if via.fields() & {"flow", "initiator"}:
        return HANDOVER
    return ANTICIPATION if "verb" in via.fields() else JOINT_ATTENTION


class _Video:
    """Turns the times and pixels of the video that VIA showed into the task's."""

    def __init__(self, project: Project, task: Task, file: File, recording: str | None, path: Path) -> None:
        known = project.footage.recordings
        parts = re.split(r"[/\\]", f"{str(file.src)[:2000]}/{file.fname}")
        stem = PurePosixPath(parts[-1]).stem
        roles = next(
            (one for one in VIDEOS.values() if Recording(Path()).video(*one).name == parts[-1]), None
        )
        if recording and known:
            check_choice("recording", recording, known)
        self.task = task
        named = next((part for part in (*parts, stem) if part in known), None)
        if recording and named and named != recording:
            raise AlongsideError(f"{path} has a video of {named}, not {recording}. Leave out --recording.")
        self.item = recording or named or ("" if roles else stem)
        if not (re.fullmatch(r"[^./\\][^/\\]{0,200}", self.item) and self.item.isprintable()):
            raise AlongsideError(
                f"{path} does not tell which recording {file.fname!r} is of. Give --recording."
            )
        self.times = project.footage.times(self.item, task) if self.item in known else None
        self.scale, self.left, self.is_scaled = (1.0, 1.0), 0.0, False
        if roles and self.item in known and (video := known[self.item].video(*roles)).is_file():
            width, height = next(read_frames(video)).size
            across = task.size[0] / len(task.views)
            self.scale, self.is_scaled = (across * len(roles) / width, task.size[1] / height), True
            # The helper's view is the last of every task's, and the leader's lies to the left of it.
            self.left = task.size[0] - across * (2 if "leader" in roles else 1)

    def moment(self, time: float) -> tuple[int, float] | None:
        """The frame that is shown then, and its time. None after the video's end."""
        if self.times is None:
            return int((time + ROUNDING) * RATE), time
        frame = max(int(np.searchsorted(self.times, time + ROUNDING, "right")) - 1, 0)
        return (frame, float(self.times[frame])) if time < self.times[-1] + 1 else None

    def box(self, xy: list[float]) -> list[float] | None:
        """None for another shape, or one outside the task's frame."""
        if len(xy) != 5 or xy[0] != RECTANGLE:
            return None
        corners = np.array([xy[1:3], np.add(xy[1:3], xy[3:])]) * self.scale + (self.left, 0)
        low, high = np.sort(corners.clip(0, self.task.size), axis=0).round(2)
        return [*low.tolist(), *(high - low).round(2).tolist()] if (high > low).all() else None

    def doubts(self, *, has_boxes: bool) -> Iterator[str]:
        if self.times is None:
            yield f"Events numbered at {RATE} frames a second, as there is no recordings/{self.item}"
        if has_boxes and not self.is_scaled:
            yield "Events whose boxes are taken to be in the task's pixels, as their video is not at hand"


def _events(
    via: ViaProject, entries: dict[str, Entry], video: _Video, notes: Counter[str]
) -> list[tuple[str, Value]]:
    """A box joins the shortest segment around it. One without a segment is an event without an end."""
    events: list[tuple[str, Value]] = []
    spans = np.zeros((len(entries), 2))
    is_joint = video.task == JOINT_ATTENTION
    for key, entry in sorted(entries.items(), key=lambda pair: (len(pair[1].z) < 2, sorted(pair[1].z))):
        ends = [video.moment(time) for time in (min(entry.z), max(entry.z))] if entry.z else [None, None]
        if not (ends[0] and ends[1]):
            notes["Entries left out, as they have no time, or one after the video's end"] += 1
            continue
        (frame, start), (last, end) = ends[0], ends[1]
        lows, highs = spans[: len(events)].T
        around = np.flatnonzero((lows <= frame) & (frame <= highs)) if len(entry.z) == 1 else np.empty(0, int)
        if len(around):
            event = events[around[(highs - lows)[around].argmin()]][1]
        else:
            event = {"frame": frame, "time": start, "start": start, "end": end if len(entry.z) > 1 else None}
            event |= {"boxes": [], "note": ""}
            spans[len(events)] = frame, last
            events.append((key, event))
        rest = list(via.fill(event, entry, video.task.name))
        if rest:
            notes["Entries with attributes that fit no field, and are kept in the event's note"] += 1
        box = video.box(entry.xy)
        if box and is_joint and not event["boxes"]:  # any frame of joint attention may stand for it
            event |= {"frame": frame, "time": min(max(start, event["start"]), event["end"] or start)}
        if box and frame == event["frame"] and (is_joint or not event["boxes"]):
            event["boxes"].append(box)
        elif entry.xy:
            notes["Shapes kept only in the note, as no box of the task on the prediction frame"] += 1
            rest.append(f"Shape {entry.xy[:9]} at {start:.3f} s")
        event["note"] = "\n".join([event["note"], *rest]).strip()[:20_000]
    return events
