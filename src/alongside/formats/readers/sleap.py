"""SLEAP's analysis CSV: a row for each track and frame, with NODE.x, NODE.y and NODE.score."""

import polars as pl

from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.files.columns import TEXT, WHOLE, Column
from alongside.files.source import Source
from alongside.formats.common.body_points import CONFIDENCE, BodyPoint, Wanted, choose_points, mean_position
from alongside.formats.common.keypoints import keypoint_scene, point_columns
from alongside.formats.common.pixels import required_camera
from alongside.formats.common.rows import NO_ID, missing_fps
from alongside.world.scene import Scene

NAMES = ("track", "frame_idx", "instance.score")


def recognises(source: Source) -> bool:
    return source.table is not None and len(source.table.locate(*NAMES)) == len(NAMES)


def read(
    source: Source,
    *,
    point: Wanted | None = None,
    confidence: float = CONFIDENCE,
    fps: float | None = None,
    scale: float | None = None,
    homography: PathLike | None = None,
) -> Scene:
    """A file in which no row has a track is one person's."""
    table, path = source.required_table(), source.path
    indices, header = table.locate_to_read(*NAMES), table.header(["track", "frameidx"])
    columns = {name.lower(): at for at, name in enumerate(header)}
    nodes = []
    for node in (name[:-2] for name in header if name.lower().endswith(".x")):
        own = [f"{node.lower()}.{axis}" for axis in ("x", "y", "score")]
        if own[1] in columns:
            nodes.append(BodyPoint("", node, tuple(columns[name] for name in own if name in columns)))
    if not nodes or not {"track", "frame_idx"} <= indices.keys():
        raise AlongsideError(f"{path} lacks track, frame_idx, or NODE.x and NODE.y. Export the analysis CSV.")
    choice = choose_points(path, nodes, point)
    camera = required_camera(path, scale, homography)
    if fps is None:
        raise missing_fps(path)
    keys = {
        "frame": Column(indices["frame_idx"], WHOLE),
        "agent": Column(indices["track"], TEXT, optional=True),
    }
    rows = table.read(keys | point_columns(choice))
    rows = rows.select("line", *keys, **mean_position(choice.points[""], confidence))
    if not rows["agent"].count():
        if rows["frame"].is_duplicated().any():
            raise AlongsideError(
                f"{path} has several instances in a frame, and no tracks. Run SLEAP's tracker."
            )
        rows = rows.with_columns(agent=pl.lit(path.stem))
    arguments = {"format": "sleap", "fps": fps, "point": choice.names, "confidence": confidence}
    return keypoint_scene(
        path, rows.drop_nulls("agent"), camera, arguments, {NO_ID: rows["agent"].null_count()}
    )
