"""A video, a live camera or a file of detections, as a `Scene`."""

import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing, suppress
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from alongside.capture.calibration import Calibration, read_calibration
from alongside.capture.calibration.camera import MIRRORED, STATURE
from alongside.capture.tracking.colours import CHANNELS
from alongside.capture.tracking.detection import detect_in_frames, ordered_frames
from alongside.capture.tracking.detectors import Detector, load_detector
from alongside.capture.tracking.detectors.background import Background
from alongside.capture.tracking.detectors.mot_file import MotFile
from alongside.capture.tracking.live import LiveCamera
from alongside.capture.tracking.observations import Observations, ObservationStore
from alongside.capture.tracking.people import track_people
from alongside.capture.tracking.robot import Marker, RobotLog
from alongside.capture.tracking.settings import DEFAULTS, Tracking
from alongside.capture.video import read_frames
from alongside.checks import check_number
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.formats.readers.mot import sequence_rate
from alongside.world.meta import Meta, Step
from alongside.world.scene import Scene

RATES = (0.1, 1000)  # frames a second
PART = 2000  # frames


class Tracked(NamedTuple):
    """The tracks on the floor, in metres, with notes on what may be wrong with them."""

    scene: Scene
    frames: int  # that were looked at
    notes: list[str]  # what the user should know, such as damage to the video


def track_video(
    video: PathLike | LiveCamera,
    calibration: Calibration | PathLike,
    detector: PathLike | Detector = "background",
    *,
    fps: float | None = None,
    rate: float | None = None,
    robot: Marker | RobotLog | None = None,
    settings: Tracking = DEFAULTS,
    resume_in: PathLike | None = None,
    on_frame: Callable[[int], object] = int,
) -> Tracked:
    """`fps` replaces a file's timestamps, and `rate` limits the frames looked at in a second.

    The folder `resume_in` keeps the boxes found so far, and the same call goes on from there.
    """
    for name, value in {"fps": fps, "rate": rate}.items():
        if value is not None:
            check_number(name, value, *RATES)
    camera, notes = _calibration(calibration), list[str]()
    source, is_live = video if isinstance(video, LiveCamera) else Path(video), isinstance(video, LiveCamera)
    find = detector if callable(detector) else load_detector(str(detector), camera)
    if is_live and (fps or isinstance(find, MotFile) or isinstance(robot, RobotLog)):
        raise AlongsideError("A live camera takes no --fps, detections or robot's log. Leave them out.")
    if isinstance(robot, RobotLog):
        robot.track()  # its mistakes should show before the work
    marker = robot if isinstance(robot, Marker) else None
    named = (
        getattr(detector, "__qualname__", type(detector).__name__) if callable(detector) else str(detector)
    )
    how = {"detector": named, "fps": fps, "rate": rate, "marker": marker and asdict(marker)}
    job = how | {"video": _identity(str(source)), "file": _identity(named), "colour": settings.colour}
    job["floor"] = camera.homography.tolist() if isinstance(find, Background) and not is_live else None

    with ExitStack() as stack:
        folder = Path(resume_in or stack.enter_context(tempfile.TemporaryDirectory()))
        store = ObservationStore(folder, job, is_live * time.time_ns())
        if store.reached > -np.inf:
            notes.append(f"Resumed after {store.reached:.1f} s.")
        frames = (
            source.frames(store.start_ns, notes.append)
            if isinstance(source, LiveCamera)
            else read_frames(source, fps, notes.append)
        )
        first = next(stack.enter_context(closing(frames)))
        camera = camera.for_size(first.size)
        if marker:
            marker.lowered(np.empty((0, 2)), camera)
        if isinstance(find, MotFile):
            find.check_size(first.size)
        if isinstance(find, Background) and isinstance(source, Path):
            find.preview(read_frames(source, fps, str))
        with suppress(*(KeyboardInterrupt, SystemExit) if is_live else ()):
            count = detect_in_frames(
                ordered_frames(chain([first], frames), rate, source),
                find,
                marker,
                settings.colour,
                store,
                on_frame,
            )
        if isinstance(find, MotFile) and count <= find.frames[-1] and not rate:
            notes.append(f"{find.path} has {find.frames[-1] + 1:,} frames, and the video only {count:,}.")
        return _finished(source, store, camera, robot, settings, how, notes, store.start_ns)


def track_detections(
    detections: PathLike,
    calibration: Calibration | PathLike,
    *,
    fps: float | None = None,
    robot: RobotLog | None = None,
    settings: Tracking = DEFAULTS,
) -> Tracked:
    """A MOT file without its video, so without colour. `fps` is needed unless a seqinfo.ini gives it."""
    path, camera = Path(detections), _calibration(calibration)
    if not path.is_file():
        raise AlongsideError(f"{path} is no file. Check the path.")
    file, fps = MotFile(path), sequence_rate(path) if fps is None else fps
    check_number("fps", fps, *RATES)
    if camera.size:
        file.check_size(camera.size)
    boxes, parts = np.column_stack([file.frames / fps, file.boxes]), []
    for first in range(file.frames[0], file.frames[-1] + 1, PART):
        own = boxes[slice(*np.searchsorted(file.frames, [first, first + PART]))]
        times = np.arange(first, min(first + PART, file.frames[-1] + 1)) / fps
        parts.append(
            Observations(times, own, np.broadcast_to(np.nan, (len(own), CHANNELS)), np.empty((0, 9)))
        )
    return _finished(path, parts, camera, robot, settings, {"detector": str(path), "fps": fps}, [], 0)


def _finished(
    source: object,
    parts: Iterable[Observations],
    camera: Calibration,
    robot: Marker | RobotLog | None,
    settings: Tracking,
    how: dict[str, Any],
    notes: list[str],
    start_ns: int,
) -> Tracked:
    times, own = np.concatenate([np.empty(0), *(part.times for part in parts)]), None
    if not len(times):
        raise AlongsideError(f"The {source} was stopped before its first frame.")
    if isinstance(robot, Marker):
        own = robot.track(np.concatenate([part.marks for part in parts]), camera)
        notes.append(f"The marker was seen in {len(own):,} of {len(times):,} frames.")
    elif robot:
        own = robot.track().filter(pl.col("time").is_between(times[0], times[-1]))
        if not len(own):
            raise AlongsideError(
                f"The robot's log has no pose during {source}. Check --robot-offset (offset=)."
            )
    people = track_people(parts, camera, settings, own)
    tracks = people.tracks.with_columns(pl.col("agent").cast(pl.String))
    if not len(tracks):
        notes.append("Nobody was tracked. Check the calibration, or try another detector.")
    agents = None
    if own is not None and len(own):
        tracks = pl.concat([tracks, own.with_columns(agent=pl.lit("robot"), filled=False)], how="diagonal")
        agents = pl.DataFrame({"agent": ["robot"], "kind": ["robot"]})
    if ground := people.ground:
        camera = ground.calibration
        if not ground.is_steep and not 0.75 < ground.stature / STATURE < 1.3:
            notes.append(
                f"By the calibration, the people are {ground.stature:.2f} m tall. Check its resolution."
            )
    notes += [MIRRORED] * camera.is_mirrored
    step = Step(name="track", arguments=how | asdict(settings) | {"homography": camera.homography})
    meta = Meta(source=str(source), left_out=people.left_out, steps=(step,))
    return Tracked(Scene(tracks, agents, start_ns=start_ns, meta=meta), len(times), notes)


def _calibration(given: Calibration | PathLike) -> Calibration:
    return given if isinstance(given, Calibration) else read_calibration(given)


def _identity(name: str) -> list[object]:
    """A file's path, size and time of change, by which a resumed run knows that it is the same."""
    path = Path(name)
    return [str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns] if path.is_file() else [name]
