"""From an image's pixels to metres on the floor."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.files.columns import Column
from alongside.files.source import Source
from alongside.world.arrays import Floats


class Camera(NamedTuple):
    matrix: Floats  # (3, 3), from (x, y, 1) in pixels, as the file has them
    how: dict[str, Any]  # for the scene's record

    def on_floor(self, rows: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, int]]:
        """With x, y and any yaw on the floor, and the count of the rows that are not on it."""
        x, y, w = (a * pl.col("x") + b * pl.col("y") + c for a, b, c in self.matrix.tolist())
        mapped = {"x": x / w, "y": y / w}
        if "yaw" in rows:
            # A direction d becomes the derivative of (x, y) / w along it, here without its factor 1 / w².
            dx, dy, dw = (
                a * pl.col("yaw").cos() + b * pl.col("yaw").sin() for a, b, _ in self.matrix.tolist()
            )
            mapped["yaw"] = pl.arctan2(dy * w - y * dw, dx * w - x * dw)
        seen = rows.filter(w * w.median() > 0)  # w changes its sign at the horizon
        return seen.with_columns(**mapped), {"above the horizon": len(rows) - len(seen)}


def overhead(scale: float, *, y_up: bool = False) -> Camera:
    """An image's y usually points down, and is then flipped so that left and right turns stay so."""
    return Camera(np.diag([scale, scale if y_up else -scale, 1.0]), {"scale": scale})


def given_camera(scale: float | None, homography: PathLike | None, *, y_up: bool = False) -> Camera | None:
    if scale and homography:
        raise AlongsideError("Give --scale (scale=) or --homography (homography=), not both.")
    if scale:
        return overhead(scale, y_up=y_up)
    return read_homography(Path(homography)) if homography else None


def read_homography(path: Path) -> Camera:
    if not path.is_file():
        raise AlongsideError(f"The homography {path} is not a file. Check the path.")
    table = Source(path).table
    matrix: Floats = np.empty(0)
    if table is not None and len(table.span) == 3:
        columns = {f"column {number}": Column(place) for number, place in enumerate(table.span, 1)}
        matrix = table.read(columns).select(*columns).to_numpy()
    if matrix.shape != (3, 3) or np.linalg.det(matrix) == 0:
        raise AlongsideError(
            f"{path} is no homography. Write an invertible matrix, from pixels to metres, in 3 rows of 3."
        )
    return Camera(matrix, {"homography": matrix})


def ask_for_camera(path: Path, missing: str = "") -> AlongsideError:
    return AlongsideError(
        f"{path} has positions in pixels{missing and f', and {missing}'}. Give --scale (scale=) in metres "
        "per pixel, or --homography (homography=), a file with the 3 × 3 matrix from pixels to metres."
    )
