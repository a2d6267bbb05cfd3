"""`alongside capture track`."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from alongside.capture.outputs import check_outputs
from alongside.checks import as_floats
from alongside.cli.capture.compiling import compiling_curation
from alongside.cli.capture.options import refuse
from alongside.cli.capture.track_results import curated, print_summary, track_scans
from alongside.cli.output import AsJson, Force, progress
from alongside.cli.settings import with_changes
from alongside.errors import AlongsideError

if TYPE_CHECKING:
    from alongside.capture.tracking import Marker, RobotLog

VIDEO = (
    "A video; a live camera's number, such as 0, or rtsp:// URL; a MOT detections file alone; or a ROS bag "
    "of laser scans."
)
CAMERA = Path("camera.json")
CALIBRATION = "From capture calibrate; or point pairs, or a 3 × 3 matrix from pixels to metres."
DETECTOR = (
    "background (the default, with no download), model (RT-DETRv2), a Hugging Face name, a YOLO or "
    "RT-DETR .onnx file, or a MOT detections file."
)
SETTINGS = (
    "Change a setting. Repeatable. jitter, agility, max_hidden, max_filled, min_seen, max_depth, "
    "robot_reach, colour, overhead."
)
TABLES = (".txt", ".csv", ".tsv", ".xlsx", ".parquet")


def track(
    video: Annotated[str, Argument(metavar="VIDEO", help=VIDEO)],
    calibration: Annotated[
        Path, Option("--calibration", "--homography", metavar="FILE", help=CALIBRATION)
    ] = CAMERA,
    detector: Annotated[
        str | None, Option("--detector", "--detections", metavar="NAME", help=DETECTOR)
    ] = None,
    fps: Annotated[float | None, Option(metavar="RATE", help="Replaces the file's own timestamps.")] = None,
    rate: Annotated[float | None, Option(metavar="HZ", help="Look at no more frames a second.")] = None,
    duration: Annotated[float | None, Option(metavar="S", help="Stop a live camera after this long.")] = None,
    marker: Annotated[int | None, Option(metavar="ID", help="The ArUco marker on the robot.")] = None,
    marker_height: Annotated[float | None, Option(metavar="M", help="Its height above the floor.")] = None,
    marker_family: Annotated[
        str | None, Option(metavar="NAME", help="If not 4x4_50: apriltag_36h11, say.")
    ] = None,
    robot_log: Annotated[
        Path | None, Option(metavar="FILE", help="The robot's poses: a table or bag.")
    ] = None,
    robot_offset: Annotated[
        float | None, Option(metavar="S", help="The time in the video at which the log begins.")
    ] = None,
    robot_origin: Annotated[
        str | None, Option(metavar="X,Y,YAW", help="Where the log's frame lies on the floor.")
    ] = None,
    topics: Annotated[
        list[str] | None, Option(metavar="NAME", help="A bag's topic of scans. Repeatable. [default: all]")
    ] = None,
    frame: Annotated[
        str | None, Option(metavar="NAME", help="The frame for a bag's tracks. [default: the root of tf]")
    ] = None,
    changes: Annotated[list[str] | None, Option("--set", metavar="NAME=VALUE", help=SETTINGS)] = None,
    curate: Annotated[
        bool, Option("--curate", help="Keep only the walks that pass PeRoI's filters.")
    ] = False,
    overlay: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also write the video, people and all, with the tracks on it."),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="A .parquet or .csv file. [default: VIDEO's name, .parquet]")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Track people in a fixed camera's video or a bag of laser scans. Repeat it to resume a video."""
    from alongside.files.source import Source
    from alongside.formats.readers import rosbag

    if Path(video).suffix.lower() in rosbag.MARKS or rosbag.recognises(Source(Path(video))):
        subject, given = "a bag of scans", None if calibration == CAMERA else calibration
        refuse(subject, calibration=given, detector=detector, fps=fps, rate=rate, duration=duration)
        refuse(subject, marker=marker, marker_height=marker_height, marker_family=marker_family, set=changes)
        refuse(subject, robot_log=robot_log, robot_offset=robot_offset, robot_origin=robot_origin)
        refuse(subject, overlay=overlay)
        track_scans(Path(video), topics, frame, curate, out, force, as_json)
        return
    refuse("a video", topics=topics, frame=frame)
    from alongside.capture import tracking
    from alongside.capture.calibration import read_calibration
    from alongside.capture.tracking.live import ADDRESS
    from alongside.capture.tracking.overlay import check_overlay
    from alongside.capture.video import count_frames
    from alongside.files.atomic import SCRATCH
    from alongside.formats.writing import export_scene, format_of

    path, (settings,) = Path(video), with_changes(changes, tracking.Tracking)
    live = tracking.LiveCamera(video, duration) if ADDRESS.fullmatch(video) and not path.is_file() else None
    is_table = not live and path.suffix.lower() in TABLES
    if live:
        refuse("a live camera", overlay=overlay)
    else:
        refuse("a file", duration=duration)
    if is_table:
        refuse("detections without their video", detector=detector, rate=rate, marker=marker, overlay=overlay)
    out = out or Path(f"{'camera' if live else path.stem}.parquet")
    format_of(out)
    check_outputs([out, overlay], [path, calibration, robot_log, Path(detector or video)], force=force)
    if overlay:
        check_overlay(overlay, path, force=force)
    if not calibration.exists():
        raise AlongsideError(f"{calibration} does not exist. Give --calibration, or run capture calibrate.")
    camera = read_calibration(calibration)
    robot = _robot(marker, marker_height, marker_family, robot_log, robot_offset, robot_origin)

    with (
        _progress_kept(out.with_name(SCRATCH + out.name)) as folder,
        compiling_curation() if curate and not is_table else nullcontext() as compiler,
    ):
        if is_table and not isinstance(robot, tracking.Marker):
            scene, frames, notes = tracking.track_detections(
                path, camera, fps=fps, robot=robot, settings=settings
            )
        else:
            with progress("Tracking", None if live else count_frames(path)) as advance:
                scene, frames, notes = tracking.track_video(
                    live or path,
                    camera,
                    detector or "background",
                    fps=fps,
                    rate=rate,
                    robot=robot,
                    settings=settings,
                    resume_in=folder,
                    on_frame=advance,
                )
        summary: dict[str, Any] = {"frames": frames, "left_out": scene.meta.left_out}
        if curate:
            scene, summary["curated_out"] = curated(scene, compiler)
        notes += export_scene(scene, out, force=force)
    if overlay:
        with progress("Drawing", count_frames(path)) as advance:
            tracking.write_overlay(path, camera, scene, overlay, fps=fps, force=force, on_frame=advance)
    print_summary(scene, summary, notes, as_json, "boxes ", written=out, overlay=overlay)


def _robot(
    marker: int | None,
    height: float | None,
    family: str | None,
    log: Path | None,
    offset: float | None,
    origin: str | None,
) -> "Marker | RobotLog | None":
    from alongside.capture.tracking import Marker, RobotLog
    from alongside.formats import read_scene

    if marker is None:
        refuse("a run without --marker", marker_height=height, marker_family=family)
    if log is None:
        refuse("a run without --robot-log", robot_offset=offset, robot_origin=origin)
    if marker is not None:
        refuse("a robot with a --marker", robot_log=log)
        if height is None:
            raise AlongsideError(
                "Give --marker-height in metres: a raised marker seems farther off than it is."
            )
        return Marker(marker, height, (family or Marker.family).lower().removeprefix("dict_"))
    pose = as_floats("--robot-origin", (origin or "0,0,0").split(","), ("x", "y", "yaw"))
    return RobotLog(read_scene(log), offset, pose) if log else None


@contextmanager
def _progress_kept(folder: Path) -> Iterator[Path]:
    """A folder for progress. It is kept after a failure only if there is something to resume from."""
    try:
        yield folder
    except BaseException:
        if not any(folder.glob("*.npz")):
            shutil.rmtree(folder, ignore_errors=True)
        raise
    shutil.rmtree(folder, ignore_errors=True)
