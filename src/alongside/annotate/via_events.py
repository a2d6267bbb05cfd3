"""Joining the time segments and shapes of a VIA (VGG Image Annotator) project into one recording's events."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from alongside.annotate.matching import SAME_EVENT, SAME_VIEW, time_iou
from alongside.annotate.values import Value
from alongside.annotate.via_file import Entry, ViaProject
from alongside.annotate.via_video import Video
from alongside.intent.tasks import HANDOVER, JOINT_ATTENTION, RATE

SLACK = 0.11  # s by which a shape may miss its segment: three frames, since VIA's ends are dragged by hand


class Placed(NamedTuple):
    key: str
    entry: Entry
    video: Video


@dataclass
class _Event:
    key: str
    value: Value
    last_frame: int
    videos: set[Video]  # whose segments it joins
    box_frames: dict[Video, int] = field(default_factory=dict)


def events_of(via: ViaProject, entries: list[Placed], notes: Counter[str]) -> dict[str, Value]:
    """The events, by their first entry's key. A shape outside any segment is an event without an end.

    `notes` counts what was left out or adjusted, for the user.
    """
    events: list[_Event] = []
    spans = np.zeros((len(entries), 2))  # s
    for key, entry, video in sorted(entries, key=lambda one: (len(one.entry.z) < 2, sorted(one.entry.z))):
        ends = [video.moment(time) for time in (min(entry.z), max(entry.z))] if entry.z else [None, None]
        if not (ends[0] and ends[1]):
            notes["Entries left out, as they have no time, or one after the video's end"] += 1
            continue
        (frame, start), (last, end), is_segment = ends[0], ends[1], len(entry.z) > 1
        value: Value = {"frame": frame, "time": start, "start": start, "end": end if is_segment else None}
        own = _Event(key, value | {"boxes": [], "note": ""}, last, {video})
        list(via.fill(own.value, entry, video.task.name))
        lows, highs = spans[: len(events)].T
        near = [events[i] for i in np.flatnonzero((lows - SLACK <= end) & (start <= highs + SLACK))]
        if not (event := _same_in_other_video(own, near) if is_segment else _around(own, near)):
            spans[len(events)] = start, end
            events.append(event := own)
            if video.times is None:
                notes[
                    f"Events numbered at {RATE} frames a second, as there is no recordings/{video.item}"
                ] += 1
        elif is_segment:
            event.videos.add(video)
        if rest := list(via.fill(event.value, entry, video.task.name)):
            notes["Entries with attributes that fit no field, and are kept in the event's note"] += 1
        if (box := video.box(entry.xy)) and _add_box(event, box, video, frame, start):
            if not video.to_task:
                notes["Boxes taken to be in the task's pixels, as their video is not at hand"] += 1
            if frame != event.value["frame"]:
                notes["Boxes drawn a few frames from the prediction frame, and put on it"] += 1
        elif entry.xy:
            notes["Shapes kept only in the note, as no box of the task on the prediction frame"] += 1
            rest.append(f"Shape {entry.xy[:9]} at {start:.3f} s")
        event.value["note"] = "\n".join([event.value["note"], *rest]).strip()[:20_000]
    return {event.key: event.value for event in events}


def _same_in_other_video(segment: _Event, near: list[_Event]) -> _Event | None:
    others = [one for one in near if one.videos.isdisjoint(segment.videos) and not _differ(one, segment)]
    best = max(others, key=lambda other: time_iou(other.value, segment.value), default=None)
    return best if best and time_iou(best.value, segment.value) >= SAME_EVENT else None


def _around(shape: _Event, near: list[_Event]) -> _Event | None:
    """The shortest segment around it, or else the nearest. One of its own video comes first."""

    def rank(event: _Event) -> tuple[bool, float, float]:
        time, start = shape.value["time"], event.value["start"]
        end = event.value["end"] or start
        return event.videos.isdisjoint(shape.videos), max(start - time, time - end, 0), end - start

    return min(near, key=rank, default=None)


def _differ(one: _Event, other: _Event) -> bool:
    return len({event.value["noun"].lower() for event in (one, other) if event.value.get("noun")}) > 1


def _add_box(event: _Event, box: list[float], video: Video, frame: int, time: float) -> bool:
    """Add the box to the event. False if it is on the wrong frame, or the task takes no further box."""
    value, is_joint = event.value, video.task == JOINT_ATTENTION
    if is_joint and not value["boxes"]:  # any frame of joint attention may stand for it
        value["frame"] = min(max(frame, value["frame"]), event.last_frame)
        value["time"] = min(max(time, value["start"]), value["end"] or value["start"])
    reach = SAME_VIEW if value["boxes"] else SLACK  # each video is stopped by hand, on a frame of its own
    if abs(time - value["time"]) > reach or event.box_frames.get(video, frame) != frame:
        return False
    if value["boxes"] and not is_joint:
        is_left = box[0] + box[2] / 2 < video.task.size[0] / 2
        is_givers = video.task == HANDOVER and value.get("flow") == ("ltr" if is_left else "rtl")
        if video in event.box_frames or not is_givers:
            return False
        value["note"] += f"\nBox {value['boxes'].pop()} in the receiver's view"
    event.box_frames[video] = frame
    value["boxes"].append(box)
    return True
