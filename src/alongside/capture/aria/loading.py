"""Reading one wearer's files, and leaving out those that are of another recording."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from alongside.capture.aria.camera import read_online_camera
from alongside.capture.aria.clocks import TimelineClock
from alongside.capture.aria.finding import WearerFiles
from alongside.capture.aria.mps import read_gaze, read_hands, read_trajectory
from alongside.capture.aria.wearer import Wearer
from alongside.capture.named_columns import NoRowsError
from alongside.errors import AlongsideError
from alongside.world.arrays import Floats

if TYPE_CHECKING:
    from alongside.capture.aria.vrs import Vrs

MARGIN = 1.0  # s by which two streams of a short recording may miss each other
LONGEST = 24 * 3600  # s
Part = TypeVar("Part")


def load_wearer(found: WearerFiles, notes: list[str]) -> Wearer:
    """Read a wearer's files, with times on the glasses' own clock. What is left out is added to `notes`."""
    notes += found.notes
    files: dict[str, Path] = {}
    spans: list[tuple[Path, float, float]] = []

    def first_that_fits(
        kind: str, read: Callable[[Path], Part], times: Callable[[Part], Floats]
    ) -> Part | None:
        for path in found.candidates.get(kind, ()):
            time = np.empty(0)
            with suppress(NoRowsError):
                time = times(part := read(path))
            if not len(time):
                notes.append(f"{path} has no samples, and is left out.")
                continue
            if time[-1] - time[0] > LONGEST:
                raise AlongsideError(
                    f"{path} spans over a day. Check its first and last times, and their unit."
                )
            anchor, start, end = spans[0] if spans else (path, time[0], time[-1])
            if time[0] <= end + MARGIN and start - MARGIN <= time[-1]:
                files[kind] = path
                spans.append((path, time[0], time[-1]))
                return part
            problem = (
                f"{path} is of another recording than {anchor.name}: it runs from {time[0]:.1f} to "
                f"{time[-1]:.1f} s, and that from {start:.1f} to {end:.1f} s."
            )
            if path in found.certain:
                raise AlongsideError(f"{problem} Give the files of one recording.")
            notes.append(f"{problem} It is left out.")
        return None

    trajectory = first_that_fits("trajectory", read_trajectory, lambda part: part.time)
    vrs = first_that_fits("vrs", _open_vrs, lambda part: part.frame_times)
    gaze = first_that_fits("gaze", read_gaze, lambda part: part.time)
    hands = first_that_fits("hands", read_hands, lambda part: part.time)
    if not spans:
        raise AlongsideError(f"The files of {found.name} have no samples. Give the whole MPS folder.")
    for kind in ("points", "own trajectory", "video", "transcript", *(() if vrs else ("calibration",))):
        if paths := found.candidates.get(kind):
            files[kind] = paths[0]
    camera = (
        vrs.camera if vrs else read_online_camera(files["calibration"]) if "calibration" in files else None
    )
    if gaze and not camera:
        notes.append(f"{found.name} has no VRS file or online_calibration.jsonl, so no gaze in the picture.")
    return Wearer(
        found.name, TimelineClock.starting(0, "its own"), trajectory, gaze, hands, camera, vrs, files
    )


def _open_vrs(path: Path) -> "Vrs":
    from alongside.capture.aria.vrs import Vrs

    return Vrs(path)
