"""Boxes that another program found, in MOTChallenge's layout."""

from pathlib import Path

import numpy as np
import polars as pl

from alongside.capture.video import Frame, Size
from alongside.errors import AlongsideError
from alongside.files.source import Source
from alongside.formats.readers import mot
from alongside.world.arrays import Floats

LAST_FRAME = 20_000_000  # a week at 30 Hz


class MotFile:
    """Frames count from 1, unless the file has a frame 0. Ids are not used."""

    def __init__(self, path: Path) -> None:
        self.path, rows = path, mot.read_boxes(Source(path))
        fits = pl.col("frame").is_between(0, LAST_FRAME) & pl.all_horizontal(
            pl.col("left", "top").abs() < 1e6, pl.col("width", "height").is_between(0, 1e6)
        )
        for line in rows.filter(~fits)["line"][:1]:
            raise AlongsideError(
                f"{path}, line {line}: expected a frame from 0 to {LAST_FRAME:,}, an id, and a box's left, "
                "top, width and height in pixels. Fix or remove the line."
            )
        if np.median((rows["width"] * rows["height"]).to_numpy()) <= 1:
            raise AlongsideError(
                f"{path} has boxes under a pixel in size. Give them in pixels, not as fractions."
            )
        rows = rows.filter(pl.col("width") * pl.col("height") > 0)
        rows = rows.sort("frame", "left", "top")
        self.frames = rows["frame"].to_numpy() - min(rows["frame"][0], 1)
        self.boxes: Floats = rows.select(
            "left",
            "top",
            pl.col("width") + pl.col("left"),
            pl.col("height") + pl.col("top"),
            _score(rows["confidence"]),
        ).to_numpy()

    def __call__(self, frame: Frame) -> Floats:
        return self.boxes[slice(*np.searchsorted(self.frames, [frame.number, frame.number + 1]))]

    def check_size(self, size: Size) -> None:
        if ((self.boxes[:, :2] + self.boxes[:, 2:4]) / 2 > size).any(axis=1).mean() > 0.05:
            raise AlongsideError(
                f"{self.path} has boxes outside the picture's {size[0]} × {size[1]} pixels. Give detections "
                "of this video at this resolution."
            )


def _score(confidence: pl.Series) -> pl.Series:
    """Scale confidences to at most 1. Those that are no probabilities are replaced by their rank."""
    if confidence.n_unique() == 1:
        return confidence * 0 + 1
    if confidence.is_between(0, 1).all():
        return confidence
    return (0.5 + confidence.rank() / len(confidence)).clip(upper_bound=1)
