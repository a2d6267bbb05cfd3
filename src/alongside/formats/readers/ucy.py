"""UCY's .vsp files: each person is a few control points, in pixels from the image's centre with y up."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.files.columns import NUMBER, TEXT, WHOLE, Column, convert
from alongside.files.source import Source
from alongside.files.text import read_lines
from alongside.formats.common.pixels import FloorProjection, given_camera, missing_camera
from alongside.formats.common.rows import to_scene
from alongside.formats.readers.ucy_cameras import spline_camera
from alongside.world.scene import Scene

FRAME_STEP = 10  # as in the prediction benchmarks
LONGEST_STRETCH = 100_000  # frames between two control points: over an hour
MOST_POINTS = 10_000_000  # between all control points
WALKING = (0.3, 3.0)  # m/s; the same walks in pixels have 30 to 70 a second
POINT = {"x": Column(0), "y": Column(1), "frame": Column(2, WHOLE), "gaze": Column(3, NUMBER)}
COMMENT = re.compile(r"(^|\s)([-–](?![\d.])|[(#]).*")


def recognises(source: Source) -> bool:
    """The file starts with two counts, and then a control point."""
    top = [words for _, words in islice(_filled(source.lines), 3)]
    return list(map(len, top)) == [1, 1, len(POINT)] and all(words[0].isdecimal() for words in top[:2])


def read(
    source: Source,
    *,
    fps: float = 25,
    scale: float | None = None,
    homography: PathLike | None = None,
    pixels: str | None = None,
) -> Scene:
    """People are numbered from 1. Gaze is in degrees, counter-clockwise from the image's top."""
    path = source.path
    points = _control_points(path).with_columns(yaw=(pl.col("gaze") + 90).radians())
    camera = given_camera(scale, homography, y_up=True)
    if _is_in_metres(points, fps):
        camera = FloorProjection(np.eye(3), {"unit": "m"})
    elif camera is None or homography:
        if not (file := Path(homography or path.with_name("H.txt"))).is_file():
            raise missing_camera(path, "no H.txt beside it")
        camera = spline_camera(file, pixels, is_chosen=bool(homography))
    elif pixels:
        raise AlongsideError("--pixels (pixels=) is about a homography. Leave it out, or leave out --scale.")
    rows = _resampled(points)
    left_out = {"spline between two sampled frames": points["agent"].n_unique() - rows["agent"].n_unique()}
    if _looks_backwards(points):
        rows, left_out["gaze in another frame than the positions"] = rows.drop("yaw"), len(points)
    rows, unseen = camera.project(rows.with_columns(time=pl.col("frame") / fps).drop("frame"))
    return to_scene(path, rows, {"format": "vsp", "fps": fps, **camera.arguments}, left_out=left_out | unseen)


def _filled(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(lines, 1):
        if words := COMMENT.sub("", line).split():
            yield number, words


def _control_points(path: Path) -> pl.DataFrame:
    text = read_lines(path)
    lines = _filled(text)

    def take(what: str, size: int) -> tuple[int, list[str]]:
        number, words = next(lines, (0, []))
        if not words:
            raise Source(path).damaged(f"it ends before {what}")
        if len(words) != size or (size == 1 and not re.fullmatch(r"\d{1,9}", words[0])):
            raise AlongsideError(
                f"{path}, line {number}: expected {what}, not {text[number - 1].strip()[:80]!r}. "
                "Fix the line, or the count above it. If it is the last one, the file may have been cut off."
            )
        return number, words

    rows, splines = [], int(take("the number of splines", 1)[1][0])
    for agent in range(1, splines + 1):
        for _ in range(int(take(f"the number of points in spline {agent}", 1)[1][0])):
            number, words = take(f"x, y, frame and gaze of a point in spline {agent}", len(POINT))
            rows.append((number, agent, *words))
    for number, _ in islice(lines, 1):  # only obstacles may follow
        if "obstacle" not in text[number - 1].lower():
            raise AlongsideError(
                f"{path}, line {number} follows the last of {splines} splines. Fix the count."
            )
    cells = pl.DataFrame(rows, {"line": WHOLE, "agent": WHOLE} | dict.fromkeys(POINT, TEXT), orient="row")
    points = convert(path, cells, POINT, comma=False).with_columns(cells["agent"])
    for line in points.filter(~_change("frame").is_between(1, LONGEST_STRETCH))["line"][:1]:
        raise AlongsideError(
            f"{path}, line {line}: the frame must be 1 to {LONGEST_STRETCH} after the one before. Fix it."
        )
    if points.select(_change("frame").sum()).item() > MOST_POINTS * FRAME_STEP:
        raise AlongsideError(
            f"{path}: its splines stand for over {MOST_POINTS:,} points, the limit. Check their frames."
        )
    return points


def _change(name: str) -> pl.Expr:
    return pl.col(name).diff().over("agent")


def _is_in_metres(points: pl.DataFrame, fps: float) -> bool:
    """Some copies were converted. Clicked pixels are whole, and change far faster."""
    speed = (_change("x") ** 2 + _change("y") ** 2).sqrt() / _change("frame") * fps
    return bool(
        points.select(speed.median().is_between(*WALKING) & ((pl.col("x") % 1 != 0).mean() > 0.5)).item()
    )


def _looks_backwards(points: pl.DataFrame) -> bool:
    """Whether gaze is mostly against the motion, as where positions were rotated and the gaze was not."""
    along = _change("x") * pl.col("yaw").cos() + _change("y") * pl.col("yaw").sin()
    return bool(points.select(along.sum() < 0).item())


def _resampled(points: pl.DataFrame) -> pl.DataFrame:
    names = ("agent", "frame", "x", "y", "yaw")
    cuts = np.flatnonzero(np.diff(points["agent"].to_numpy())) + 1
    splines = zip(*(np.split(points[name].to_numpy(), cuts) for name in names), strict=True)
    tracks = []
    for agent, known, x, y, yaw in splines if len(points) else ():
        frames = np.arange(known[0] + -known[0] % FRAME_STEP, known[-1] + 1, FRAME_STEP)
        between = (np.interp(frames, known, column) for column in (x, y, np.unwrap(yaw)))
        tracks.append((np.full(len(frames), agent[0]), frames, *between))
    columns = list(map(np.concatenate, zip(*tracks, strict=True)))
    return pl.DataFrame(columns, points.select(names).schema, orient="col")
