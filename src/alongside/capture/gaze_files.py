"""Gaze as small tables, which any eye tracker's export can be turned into."""

from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray


def read_image_gaze(path: Path) -> NDArray[np.float64]:
    return pl.read_csv(path).select("time", "x", "y").cast(pl.Float64).to_numpy()


def read_intervals(path: Path) -> NDArray[np.float64]:
    return pl.read_csv(path).select("start", "end").cast(pl.Float64).to_numpy()
