"""The folder that Ultralytics' `yolo track save_txt=True` writes: a file VIDEO_FRAME.txt for each frame.

A line is: class, the box's centre x, centre y, width and height as shares of the picture, any keypoints
(x, y, confidence), the box's confidence if it was saved, and the track's id once the tracker has given one.
"""

import re
from itertools import islice
from pathlib import Path

import polars as pl

from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.files.columns import NUMBER, WHOLE
from alongside.files.source import Source
from alongside.files.text import read_text
from alongside.formats.common.body_points import (
    CONFIDENCE,
    BodyPoint,
    Wanted,
    cell,
    choose_points,
    mean_position,
)
from alongside.formats.common.keypoints import keypoint_scene
from alongside.formats.common.pixels import FloorProjection, required_camera
from alongside.formats.common.rows import NO_ID, missing_fps
from alongside.world.scene import Scene

FILE = re.compile(r"(.+)_(\d{1,9})\.txt")
SHARE = r" (?:[01](?:\.\d+)?|\d(?:\.\d+)?e-\d+)"
TRACKED = re.compile(rf"\d+(?:{SHARE}){{4,}} [1-9]\d*\s*")
BOX = 5  # values, with the class
JOINTS = ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
KEYPOINTS = ("nose", *(f"{side}_{joint}" for joint in JOINTS for side in ("left", "right")))  # COCO's
POSE = BOX + 3 * len(KEYPOINTS)
LOOKED_AT = 20  # files


def recognises(source: Source) -> bool:
    return source.path.is_dir() and any(
        is_frame(Source(file)) for file in islice(_files(source.path), LOOKED_AT)
    )


def is_frame(source: Source) -> bool:
    """Each of its lines has another id, which no table of tracks would have."""
    lines = [line for line in source.lines if line.strip()] if FILE.fullmatch(source.path.name) else []
    ids = {line.split()[-1] for line in lines if TRACKED.fullmatch(line)}
    return bool(lines) and len(ids) == len(lines)


def read(
    source: Source,
    *,
    image_size: str | tuple[int, int] | None = None,
    point: Wanted | None = None,
    confidence: float | None = None,
    fps: float | None = None,
    scale: float | None = None,
    homography: PathLike | None = None,
) -> Scene:
    """A position is the middle of the box's lower edge, or a pose model's `point`. Frame 1 is at 0 s."""
    path, values = source.path, pl.col("values").list
    rows = _lines(path)
    camera = required_camera(path, scale, homography)
    width, height = _size(path, image_size, camera)
    if fps is None:
        raise missing_fps(path)
    # Of a confidence and an id, only the id is 1 or more.
    tracked = rows.filter(~values.len().is_in([BOX, POSE]) & (values.last() >= 1))
    arguments = {"format": "ultralytics", "fps": fps, "image_size": (width, height), "point": None}
    if point is None:
        arguments["confidence"] = confidence = confidence or 0.0
        score = pl.when(values.len().is_in([BOX + 2, POSE + 2])).then(values.get(-2))
        if confidence and not tracked.select(score.count()).item():
            raise AlongsideError(f"{path} has no confidences. Leave out --confidence, or use save_conf=True.")
        doubtful = (score < confidence).fill_null(False)
        position = {"x": values.get(1), "y": values.get(2) + values.get(4) / 2, "doubtful": doubtful}
    elif (tracked["values"].list.len() < POSE).any():
        raise AlongsideError(
            f"{path} has boxes and no keypoints. Leave out --point, or track with a pose model."
        )
    else:
        known = [
            BodyPoint("", name, tuple(range(BOX + 3 * i, BOX + 3 * i + 3)))
            for i, name in enumerate(KEYPOINTS)
        ]
        choice, confidence = (
            choose_points(path, known, point),
            CONFIDENCE if confidence is None else confidence,
        )
        cells = {
            cell(one, i): values.get(at) for one in choice.points[""] for i, at in enumerate(one.columns)
        }
        tracked, position = tracked.with_columns(**cells), mean_position(choice.points[""], confidence)
        arguments |= {"point": choice.names, "confidence": confidence}
    ids = {"agent": values.last().cast(WHOLE), "class": values.first().cast(WHOLE)}
    tracked = tracked.select(frame=pl.col("frame") - 1, **ids, **position)
    agents = tracked.group_by("agent").agg(pl.col("class").mode().min().cast(pl.String)).sort("agent")
    kind = pl.when(pl.col("class") == "0").then(pl.lit("person")).otherwise(pl.lit("other"))  # as in COCO
    pixels = tracked.drop("class").with_columns(pl.col("x") * width, pl.col("y") * height)
    left_out = {NO_ID: len(rows) - len(tracked)}
    return keypoint_scene(path, pixels, camera, arguments, left_out, agents.with_columns(kind=kind))


def _files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("[!.]*_*.txt") if FILE.fullmatch(file.name))


def _lines(folder: Path) -> pl.DataFrame:
    """The frame, and the numbers as a list."""
    files = _files(folder)
    names = [file.stem.rpartition("_") for file in files]
    if len(videos := sorted({video for video, _, _ in names})) > 1:
        raise AlongsideError(
            f"{folder} has the frames of {len(videos)} videos, such as {videos[0]} and {videos[1]}. "
            "Put each video's files in a folder of their own."
        )
    texts = {"file": [file.name for file in files], "text": list(map(read_text, files))}
    rows = pl.DataFrame(texts | {"frame": [int(frame) for _, _, frame in names]})
    rows = rows.with_columns(pl.col("text").str.split("\n")).explode("text")
    numbers = pl.col("text").str.extract_all(r"\S+").cast(pl.List(NUMBER), strict=False).list.drop_nulls()
    rows = rows.filter(pl.col("text").str.contains(r"\S")).with_columns(values=numbers)
    count = pl.col("values").list.len()
    is_known = count.is_between(BOX, BOX + 2) | count.is_between(POSE, POSE + 2)
    is_whole = is_known & (count == pl.col("text").str.count_matches(r"\S+"))
    for file, text in rows.filter(~is_whole).select("file", "text")[:1].rows():
        raise AlongsideError(
            f"{folder / file} has the line {text[:60]!r}, which is neither a box nor a pose of 17 keypoints. "
            "Fix it, or track with a detection or pose model."
        )
    return rows


def _size(path: Path, given: str | tuple[int, int] | None, camera: FloorProjection) -> tuple[int, int]:
    if given is None and camera.size:
        return camera.size
    if len(sides := re.findall(r"[1-9]\d*", str(given))) != 2:
        raise AlongsideError(
            f"{path} has positions as shares of the picture. Give the video's width and height, as in "
            "--image-size 1920x1080 (image_size=)."
        )
    size = int(sides[0]), int(sides[1])
    if camera.size not in (None, size):
        raise AlongsideError(f"The calibration has its own size, {camera.size}. Leave out --image-size.")
    return size
