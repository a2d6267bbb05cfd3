"""What is kept of a video's frames, and the folder that holds it so that a run can resume."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from alongside.errors import AlongsideError
from alongside.files.atomic import new_file
from alongside.files.json_file import read_json
from alongside.world.arrays import Floats

VERSION = 1


class Observations(NamedTuple):
    """The detections in some consecutive frames, in order of time. It holds no picture."""

    times: Floats  # (frames,) s
    boxes: Floats  # (boxes, 6): time, left, top, right, bottom, score
    colours: Floats  # (boxes, 9), NaN where unknown
    marks: Floats  # (marks, 9): time, and the pixels of the robot marker's four corners


class ObservationStore:
    """A folder of observations in parts, of which one at a time is in memory."""

    def __init__(self, folder: Path, job: dict[str, Any], start_ns: int = 0) -> None:
        """Another job's parts are dropped, unless it has a `start_ns`: a live camera cannot be replayed."""
        self.folder, heading = folder, folder / "job.json"
        self._parts = sorted(folder.glob("sightings-*.npz"))
        job = json.loads(json.dumps(job | {"version": VERSION}))
        earlier = read_json(heading, dict[str, Any]) if self._parts and heading.is_file() else {}
        self.start_ns = int(earlier.pop("start_ns", 0))
        if earlier == job:
            return
        if self.start_ns:
            raise AlongsideError(
                f"{folder} holds what a live camera saw in a run that did not finish. Repeat that run's "
                "command to finish it, or delete the folder."
            )
        while self._parts:
            self._parts.pop().unlink()
        self.start_ns = start_ns
        with new_file(heading, force=True) as scratch:
            scratch.write_text(json.dumps(job | {"start_ns": start_ns}))

    def __iter__(self) -> Iterator[Observations]:
        return map(self._read, self._parts)

    @property
    def reached(self) -> float:
        """The time of the last frame."""
        return float(self._read(self._parts[-1]).times[-1]) if self._parts else -np.inf

    def add(self, frames: list[Observations]) -> None:
        if frames:
            path = self.folder / f"sightings-{len(self._parts):08}.npz"
            arrays: list[Any] = [np.concatenate(field) for field in zip(*frames, strict=True)]
            with new_file(path) as scratch:
                np.savez(scratch, **dict(zip(Observations._fields, arrays, strict=True)))
            self._parts.append(path)

    def _read(self, path: Path) -> Observations:
        try:
            with path.open("rb") as file, np.load(file) as arrays:
                return Observations(*(arrays[name] for name in Observations._fields))
        except (BadZipFile, EOFError, KeyError, ValueError) as error:
            raise AlongsideError(f"{path} is damaged. Delete {self.folder} to start afresh.") from error
