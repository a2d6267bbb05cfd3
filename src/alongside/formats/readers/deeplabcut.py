"""DeepLabCut's CSV of an analysed video, of one individual or several."""

import re
from collections import defaultdict

import polars as pl

from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.files.columns import WHOLE, Column, key
from alongside.files.source import Source
from alongside.formats.common.body_points import CONFIDENCE, BodyPoint, Wanted, choose_points, mean_position
from alongside.formats.common.keypoints import keypoint_scene, point_columns
from alongside.formats.common.mocap import has_entry
from alongside.formats.common.pixels import required_camera
from alongside.formats.common.rows import missing_fps
from alongside.world.scene import Scene

LAST_HEADER = re.compile(r"\W*coords\b", re.IGNORECASE)
AXES = ["x", "y", "likelihood"]


def recognises(source: Source) -> bool:
    return has_entry(source, "bodyparts") and has_entry(source, "coords")


def read(
    source: Source,
    *,
    point: Wanted | None = None,
    confidence: float = CONFIDENCE,
    fps: float | None = None,
    scale: float | None = None,
    homography: PathLike | None = None,
) -> Scene:
    """The header's rows are scorer, individuals (if there are several), bodyparts and coords."""
    path = source.path
    below = next((number for number, line in enumerate(source.lines, 1) if LAST_HEADER.match(line)), None)
    if below is None or (table := source.table_from(below)) is None:
        raise AlongsideError(f"{path} has no frames below a row of coords. Analyse the video again.")
    first = table.span.start
    header = {key(row[first]): row for row in table.headers if len(row) > first}
    if not {"bodyparts", "coords"} <= header.keys():
        raise AlongsideError(f"{path} has no rows named bodyparts and coords. Export it again.")
    owners = header.get("individuals", [path.stem] * len(header["coords"]))
    parts: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for at, (owner, part, axis) in enumerate(
        zip(owners, header["bodyparts"], header["coords"], strict=False)
    ):
        if at > first and key(axis) in (*AXES, "z"):  # a column of the lab's own is left out
            parts[owner, part][key(axis)] = at
    if not parts or any(list(axes) not in (AXES, AXES[:2]) for axes in parts.values()):
        raise AlongsideError(
            f"{path}: its coords are not x, y and likelihood. Give the CSV of one camera's analysed video."
        )
    choice = choose_points(
        path, [BodyPoint(*name, tuple(axes.values())) for name, axes in parts.items()], point
    )
    camera = required_camera(path, scale, homography)
    if fps is None:
        raise missing_fps(path)
    wide = table.read({"frame": Column(first, WHOLE)} | point_columns(choice))
    rows = pl.concat(
        wide.select("line", "frame", agent=pl.lit(owner), **mean_position(points, confidence))
        for owner, points in choice.points.items()
    )
    arguments = {"format": "deeplabcut", "fps": fps, "point": choice.names, "confidence": confidence}
    return keypoint_scene(path, rows, camera, arguments, choice.left_out)
