"""Access to the project's recordings: videos, frame times, speech and gaze."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from alongside.annotate.errors import AbsentError
from alongside.capture.seeking import FrameIndex
from alongside.errors import AlongsideError
from alongside.intent.recordings import Recording, recordings_in
from alongside.intent.tasks import ROLES, TASKS, Role, Task
from alongside.world.arrays import Floats

VIDEOS: dict[str, tuple[Role, ...]] = {"leader": ("leader",), "helper": ("helper",), "both": ROLES}
Read = TypeVar("Read")


class Media:
    """`recordings` itself may be a symbolic link, but no link within it may lead out."""

    def __init__(self, folder: Path) -> None:
        self._root = (folder / "recordings").resolve()
        self.recordings: dict[str, Recording] = {}
        self.problems: list[str] = []
        for name, recording in recordings_in(folder).items():
            if not name.isprintable() or "\\" in name:
                self.problems.append(f"The recording {name!r} cannot go by that name. Rename its folder.")
            elif self._leads_out(recording):
                self.problems.append(
                    f"recordings/{name} has a symbolic link that leaves recordings/, so it is not served. "
                    "Copy the files in, or make recordings/ itself the link."
                )
            elif not any(recording.video(*roles).is_file() for roles in VIDEOS.values()):
                self.problems.append(f"recordings/{name} lacks mp4s/{recording.video('helper').name}.")
            else:
                self.recordings[name] = recording

    def recording(self, name: str) -> Recording:
        if name not in self.recordings or self._leads_out(self.recordings[name]):
            raise AbsentError(f"The project has no recording {name}.")
        return self.recordings[name]

    def video(self, name: str, which: str) -> Path:
        path = self.recording(name).video(*VIDEOS.get(which, ()))
        if which not in VIDEOS or not path.is_file():
            raise AbsentError(f"recordings/{name} lacks mp4s/{path.name}.")
        return path

    def videos_for(self, name: str, task: Task) -> list[str]:
        """The videos from which `intent` takes the task's frame."""
        return ["both"] if len(self.recording(name).videos(task.views)) < len(task.views) else [*task.views]

    def lacking(self, name: str) -> dict[str, str]:
        """For each task that cannot be labelled in the recording, a video that it needs."""
        needed = {task.name: self.recordings[name].videos(task.views) for task in TASKS.values()}
        return {task: path.name for task, paths in needed.items() for path in paths if not path.is_file()}

    def times(self, name: str, task: Task) -> Floats:
        """The time of each frame of the task's first view."""
        return frame_times(self.video(name, self.videos_for(name, task)[0]))

    def details(self, name: str, task: Task) -> dict[str, Any]:
        recording, problems = self.recording(name), list[str]()
        paths = {which: self.video(name, which) for which in self.videos_for(name, task)}
        videos = [
            {"which": which, "file": path.name, "times": frame_times(path).tolist()}
            for which, path in paths.items()
        ]
        speech = {
            role: [(one.start, one.end, one.text.strip()) for one in transcript.segments]
            for role in ROLES
            if (transcript := unless_damaged(recording.transcript, role, problems))
        }
        gaze = {
            role: points[np.isfinite(points).all(axis=1)].round(3).tolist()
            for role in task.views
            if (points := unless_damaged(recording.gaze, role, problems)) is not None
        }
        problems = [text.replace(str(recording.folder), f"recordings/{name}") for text in problems]
        return {"videos": videos, "speech": speech, "gaze": gaze, "problems": problems}

    def _leads_out(self, recording: Recording) -> bool:
        paths = [recording.folder, *files_of(recording)]
        return any(not path.resolve().is_relative_to(self._root) for path in paths)


def unless_damaged(read: Callable[[Role], Read], role: Role, problems: list[str]) -> Read | None:
    """Speech and gaze are optional, so a file that cannot be read is only named in `problems`."""
    try:
        return read(role)
    except AlongsideError as error:
        problems.append(str(error))
        return None


def files_of(recording: Recording) -> list[Path]:
    """The files that the app and `intent` read."""
    paths = [*(recording.video(*roles) for roles in VIDEOS.values()), *map(recording.transcript_path, ROLES)]
    return [path for path in (*paths, *recording.folder.glob("gaze/*.csv")) if path.exists()]


def frame_times(path: Path) -> Floats:
    status = path.stat()
    return _frame_times(path, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=256)
def _frame_times(path: Path, *_state: int) -> Floats:
    return FrameIndex(path).times.round(6)
