"""Tracks from the Edinburgh Informatics Forum: a Matlab assignment for each, in pixels seen from above."""

import re
from pathlib import Path

import polars as pl

from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.files.columns import TEXT, WHOLE, Column, convert
from alongside.files.source import Source
from alongside.files.text import read_lines
from alongside.formats.common.pixels import given_camera, overhead
from alongside.formats.common.rows import to_scene
from alongside.world.scene import Scene

PIXEL = 0.0247  # m
POINT = {"x": Column(0), "y": Column(1), "frame": Column(2, WHOLE)}
TOTAL = re.compile(r"number of trajectories in file are\s+(\d{1,9})", re.IGNORECASE)
TRACK = re.compile(r"TRACK\.(\w+)\s*=\s*\[\s*\[(.*)\]\s*\];?", re.IGNORECASE)


def recognises(source: Source) -> bool:
    return any(line.lstrip()[:7].upper() == "TRACK.R" for line in source.lines[:10])


def read(
    source: Source, *, fps: float = 9, scale: float | None = None, homography: PathLike | None = None
) -> Scene:
    """A person who split into two blobs has two points in one frame, and is between them."""
    camera = given_camera(scale, homography) or overhead(PIXEL)
    points = _points(source)
    merged = points.group_by("line", "agent", "frame", maintain_order=True).agg(pl.col("x", "y").mean())
    rows, unseen = camera.project(merged.with_columns(time=pl.col("frame") / fps).drop("frame"))
    left_out = {"second point in a frame, averaged with the first": len(points) - len(merged), **unseen}
    return to_scene(
        source.path, rows, {"format": "edinburgh", "fps": fps, **camera.arguments}, left_out=left_out
    )


def _points(source: Source) -> pl.DataFrame:
    path, tracks = source.path, []
    lines = read_lines(path)
    for number, line in enumerate(map(str.strip, lines), 1):
        if track := TRACK.fullmatch(line):
            tracks.append((number, *track.groups()))
        elif line and not line.lower().startswith(("%", "properties.")):
            raise _not_a_track(path, number)
    if (total := next(filter(None, map(TOTAL.search, lines)), None)) and int(total[1]) != len(tracks):
        raise AlongsideError(
            f"{path} has {len(tracks)} tracks, but its first line says {total[1]}. It may have been cut off: "
            "copy it again, or fix the count."
        )
    words = (
        pl.DataFrame(tracks, {"line": WHOLE, "agent": TEXT, "words": TEXT}, orient="row")
        .with_columns(pl.col("words").str.split(";"))
        .explode("words")
        .with_columns(pl.col("words").str.extract_all(r"[^\s,\[\]]+"))
    )
    for number in words.filter(pl.col("words").list.len() != len(POINT))["line"][:1]:
        raise _not_a_track(path, number)
    cells = words.select("line", **{name: pl.col("words").list.get(at) for at, name in enumerate(POINT)})
    return convert(path, cells, POINT, comma=False).with_columns(words["agent"])


def _not_a_track(path: Path, line: int) -> AlongsideError:
    return AlongsideError(
        f"{path}, line {line}: expected a track such as TRACK.R1=[[x y frame];[x y frame]];. Fix or remove "
        "the line. If it is the last one, the file may have been cut off."
    )
