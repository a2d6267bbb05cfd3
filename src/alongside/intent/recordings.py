"""Where a recording's files lie in CoMind's layout, which a lab's own recordings share."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alongside.capture.gaze_files import read_image_gaze, read_intervals
from alongside.capture.transcript import Transcript, read_transcript
from alongside.intent.tasks import Role


class Recording(NamedTuple):
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    def video(self, *roles: Role) -> Path:
        """The path of one person's video, or of both side by side. The file may be missing."""
        return self.folder / "mp4s" / f"{'_'.join(roles)}_trimmed_sync.mp4"

    def videos(self, views: tuple[Role, ...]) -> list[Path]:
        """The videos of these views, left to right: the joined one if it exists, else each person's."""
        joined = self.video(*views)
        return [joined] if joined.is_file() else [self.video(role) for role in views]

    def transcript_path(self, role: Role) -> Path:
        return self.folder / "transcripts" / f"{role}_trimmed_sync_transcript.json"

    def transcript(self, role: Role) -> Transcript | None:
        path = self.transcript_path(role)
        return read_transcript(path) if path.is_file() else None

    def gaze(self, role: Role) -> NDArray[np.float64] | None:
        """(n, 3): the video's time, and x and y as fractions of the view's width and height."""
        path = self.folder / "gaze" / f"{role}.csv"
        return read_image_gaze(path) if path.is_file() else None

    def shared_gaze(self) -> NDArray[np.float64] | None:
        """(n, 2): the start and end of each interval in which the two people's gaze meets."""
        path = self.folder / "gaze" / "shared.csv"
        return read_intervals(path) if path.is_file() else None


def recordings_in(root: Path) -> dict[str, Recording]:
    return {folder.name: Recording(folder) for folder in sorted(root.glob("recordings/[!.]*/"))}
