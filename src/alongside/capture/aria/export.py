"""Writing a session's results, all or none of them, in the layout that annotation and intent tasks read."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from alongside.capture.aria.finding import VIDEO
from alongside.capture.aria.lifting import WorldBox
from alongside.capture.aria.mps import LANDMARKS, SIDES
from alongside.capture.aria.session import Session
from alongside.capture.aria.wearer import Wearer
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, check_new_file, new_file
from alongside.world.arrays import Floats
from alongside.world.stored import write_scene

Writers = dict[str, Callable[[Path], object]]  # by the file's place in the folder


def export_session(
    session: Session,
    folder: PathLike,
    *,
    video: bool = False,
    imu: bool = False,
    rerun: bool = False,
    scans: Sequence[PathLike] = (),
    meshes: Sequence[PathLike] = (),
    boxes: Mapping[str, WorldBox] | None = None,
    force: bool = False,
    on_file: Callable[[Path], None] = lambda _: None,
) -> list[Path]:
    """Wearers in different worlds are refused, but in CoMind's layout still get their gaze in the picture."""
    if (scans or meshes) and not rerun:
        raise AlongsideError("Scans and meshes go into the Rerun file. Add --rerun (rerun=True).")
    writers: Writers = {}
    if rerun or not (session.folder and session.apart()):
        writers |= _together(session)
    for wearer in session.wearers.values():
        writers |= _alone(wearer, in_world=not session.apart())
        writers |= _from_vrs(wearer, video and "video" not in wearer.files, imu)
    if rerun:
        from alongside.capture.aria.rerun_file import write_rerun

        geometry = [*map(Path, scans)], [*map(Path, meshes)]
        writers["aria/recording.rrd"] = lambda path: write_rerun(session, path, *geometry, boxes)
    paths = [Path(folder, name) for name in writers]
    for path in paths:
        check_new_file(path, force=force)
    with ExitStack() as results:
        for path, write in zip(paths, writers.values(), strict=True):
            on_file(path)
            write(results.enter_context(new_file(path, force=force)))
    return paths


def _together(session: Session) -> Writers:
    writers: Writers = {}
    if tracked := session.tracked():
        writers["aria/paths.parquet"] = partial(write_scene, session.scene())
    if sum(one.gaze is not None for one in tracked) > 1:
        writers["gaze/shared.csv"] = _csv(
            session.shared_gaze().filter(pl.col("end") > 0).with_columns(pl.col("start").clip(0))
        )
    return writers


def _alone(wearer: Wearer, in_world: bool) -> Writers:
    writers: Writers = {}
    if wearer.gaze and wearer.camera:
        writers[f"gaze/{wearer.name}.csv"] = _timed(wearer.gaze_in_picture(), ["x", "y"])
    if in_world and wearer.trajectory and wearer.gaze:
        names = [*"xyz", "dx", "dy", "dz", "depth"]
        writers[f"aria/{wearer.name}_rays.csv"] = _timed(np.column_stack(wearer.gaze_rays()), names)
    if in_world and wearer.trajectory and wearer.hands:
        time, landmarks, _ = wearer.hands_in_world()
        names = [f"{side}_{number}_{axis}" for side in SIDES for number in range(LANDMARKS) for axis in "xyz"]
        rows = np.column_stack([time, landmarks.reshape(len(time), -1)])
        writers[f"aria/{wearer.name}_hands.csv"] = _timed(rows, names)
    return writers


def _from_vrs(wearer: Wearer, video: bool, imu: bool) -> Writers:
    writers: Writers = {}
    for side in SIDES if imu else ():
        time, *values = wearer.needs(wearer.vrs, "VRS file").imu(side)
        rows = np.column_stack([wearer.clock.to_timeline(time), *values])
        writers[f"aria/{wearer.name}_imu_{side}.csv"] = _timed(rows, ["ax", "ay", "az", "wx", "wy", "wz"])
    if video:
        from alongside.capture.aria.movie import write_movie

        wearer.needs(wearer.vrs, "VRS file")
        writers[VIDEO.format(wearer.name)] = partial(write_movie, wearer)
    return writers


def _timed(rows: Floats, names: list[str]) -> Callable[[Path], object]:
    """A writer of these rows as CSV, without those before the timeline's start."""
    table = pl.DataFrame(rows, ["time", *names], orient="row", nan_to_null=True)
    return _csv(table.filter(pl.col("time") > -1e-3).with_columns(pl.col("time").clip(0)))


def _csv(table: pl.DataFrame) -> Callable[[Path], object]:
    return lambda path: table.write_csv(path, float_precision=6)
