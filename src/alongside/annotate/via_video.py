"""A video that VIA showed: which of the project's it is, and its times and pixels as the task's."""

import re
from functools import cached_property
from pathlib import Path, PurePosixPath

import numpy as np

from alongside.annotate.media import VIDEOS
from alongside.annotate.project import Project
from alongside.annotate.via_file import RECTANGLE, File
from alongside.capture.video import read_frames
from alongside.checks import check_choice
from alongside.errors import AlongsideError
from alongside.intent.recordings import Recording
from alongside.intent.tasks import RATE, ROLES, Role, Task

ROUNDING = 1e-3  # s; a time that is meant as a frame's may lie just before it


class Video:
    def __init__(
        self,
        project: Project,
        task: Task,
        file: File,
        path: Path,
        *,
        recording: str | None,
        which: str | None,
    ) -> None:
        """`path` is the VIA project's, and `which` is one of `VIDEOS`, for a name that does not tell."""
        known = project.media.recordings
        *folders, name = re.split(r"[/\\]", f"{str(file.src)[:2000]}/{file.fname}")
        stem = PurePosixPath(name).stem
        if recording and known:
            check_choice("recording", recording, known)
        named = next((part for part in (*folders, stem) if part in known), None)
        if recording and named and named != recording:
            raise AlongsideError(f"{path} has a video of {named}, not {recording}. Leave out --recording.")
        is_usual = any(Recording(Path()).video(*roles).name == name for roles in VIDEOS.values())
        self.item = recording or named or ("" if is_usual else stem)
        if not (re.fullmatch(r"[^./\\][^/\\]{0,200}", self.item) and self.item.isprintable()):
            raise AlongsideError(f"{path} does not tell which recording {name!r} is of. Give --recording.")
        self.task, self._path, self._name, self._recording = task, path, name, known.get(self.item)
        self._roles = tuple(role for role in ROLES if role in name.lower())
        if which and self._roles not in ((), VIDEOS[which]):
            raise AlongsideError(f"{path} has {name!r}, which is not the video {which!r}. Leave out --video.")
        self._roles = VIDEOS[which] if which else self._roles
        self.times = project.media.times(self.item, task) if self._recording else None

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
        *scale, left = self.to_task or (1.0, 1.0, 0.0)
        corners = np.array([xy[1:3], np.add(xy[1:3], xy[3:])]) * scale + (left, 0)
        low, high = np.sort(corners.clip(0, self.task.size), axis=0).round(2)
        return [*low.tolist(), *(high - low).round(2).tolist()] if (high > low).all() else None

    @cached_property
    def to_task(self) -> tuple[float, float, float] | None:
        """The scale in x and in y, and the shift in x, from its pixels to the task's. None without it."""
        if not self._recording:
            return None
        roles = self._roles or self._only_roles(self._recording)
        # VIA may have shown a copy of another size, which counts if it lies beside the VIA project.
        beside = [file for file in self._path.parent.iterdir() if file.name == self._name]
        files = beside or self._recording.videos(roles)
        if not all(file.is_file() for file in files):
            return None
        widths, heights = zip(*(next(read_frames(file)).size for file in files), strict=True)
        across = self.task.size[0] / len(self.task.views)
        # The helper's view is the last of every task's, and the leader's lies to the left of it.
        left = self.task.size[0] - across * (2 if "leader" in roles else 1)
        return across * len(roles) / sum(widths), self.task.size[1] / max(heights), left

    def _only_roles(self, recording: Recording) -> tuple[Role, ...]:
        """Of the one video in which the task can have been labelled."""
        if len(recording.videos(self.task.views)) == 1:
            return self.task.views
        raise AlongsideError(
            f"{self._path} does not tell whose view {self._name!r} is, so its boxes have no place. "
            f"Give --video with one of {', '.join(VIDEOS)}."
        )
