"""From an image's pixels to metres on the floor."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from alongside.errors import AlongsideError, within
from alongside.files.atomic import PathLike
from alongside.files.columns import Column
from alongside.files.source import Source
from alongside.files.text import read_text
from alongside.files.versioned import Versioned
from alongside.world.arrays import Floats, as_array

if TYPE_CHECKING:
    from alongside.formats.common.lens import Lens

CALIBRATION_VERSION = 1


class StoredCalibration(Versioned):
    """What `capture calibrate` writes."""

    homography: list[list[float]]  # from undistorted pixels
    size: tuple[int, int] | None = None
    camera_matrix: list[list[float]] | None = None
    distortion: list[float] = []  # noqa: RUF012 (Pydantic copies it)
    distortion_model: str | None = None


class FloorProjection(NamedTuple):
    matrix: Floats  # (3, 3), from (x, y, 1) in pixels, as the file has them
    arguments: dict[str, Any]  # for the scene's record
    lens: "Lens | None" = None
    size: tuple[int, int] | None = None  # of the picture, in pixels

    def project(self, rows: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, int]]:
        """Map x, y and any yaw to the floor. Rows above the horizon are dropped, and counted."""
        if self.lens:
            rows = _undistorted(rows, self.lens)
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


def _undistorted(rows: pl.DataFrame, lens: "Lens") -> pl.DataFrame:
    pixels = rows.select("x", "y").to_numpy()
    ideal = lens.undistort(pixels)
    columns = {"x": ideal[:, 0], "y": ideal[:, 1]}
    if "yaw" in rows:  # the direction in which a step of one pixel leads
        yaw = rows["yaw"].to_numpy()
        dx, dy = (lens.undistort(pixels + np.column_stack([np.cos(yaw), np.sin(yaw)])) - ideal).T
        columns["yaw"] = np.arctan2(dy, dx)
    return rows.with_columns(pl.DataFrame(columns, nan_to_null=True))


def overhead(scale: float, *, y_up: bool = False) -> FloorProjection:
    """An image's y usually points down, and is then flipped so that left and right turns stay so."""
    return FloorProjection(np.diag([scale, scale if y_up else -scale, 1.0]), {"scale": scale})


def given_camera(
    scale: float | None, homography: PathLike | None, *, y_up: bool = False
) -> FloorProjection | None:
    if scale and homography:
        raise AlongsideError("Give --scale (scale=) or --homography (homography=), not both.")
    if scale:
        return overhead(scale, y_up=y_up)
    if not homography:
        return None
    path = Path(homography)
    return _read_calibration(path) if path.suffix.lower() == ".json" else read_homography(path)


def required_camera(path: Path, scale: float | None, homography: PathLike | None) -> FloorProjection:
    if camera := given_camera(scale, homography):
        return camera
    raise missing_camera(path)


def _read_calibration(path: Path) -> FloorProjection:
    text = read_text(path)
    if '"version"' not in text or '"homography"' not in text:
        raise AlongsideError(
            f"{path} is no calibration of the floor from `alongside capture calibrate`. Make one with that "
            "command, which also converts those of other programs."
        )
    stored, lens = StoredCalibration.parse(text, path, CALIBRATION_VERSION), None
    with within(path):
        matrix = as_array("The homography", stored.homography, (3, 3))
        if stored.camera_matrix:
            from alongside.formats.common.lens import Lens  # needs OpenCV, which a plain matrix does not

            is_fisheye = stored.distortion_model == "equidistant"
            intrinsics = as_array("The camera matrix", stored.camera_matrix, (3, 3))
            lens = Lens(intrinsics, np.array(stored.distortion), fisheye=is_fisheye)
    return FloorProjection(
        matrix, stored.model_dump(exclude={"version"}, exclude_defaults=True), lens, stored.size
    )


def read_homography(path: Path) -> FloorProjection:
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
    return FloorProjection(matrix, {"homography": matrix})


def missing_camera(path: Path, missing: str = "") -> AlongsideError:
    return AlongsideError(
        f"{path} has positions in pixels{missing and f', and {missing}'}. Give --scale (scale=) in metres "
        "per pixel, or --homography (homography=): a file with the 3 × 3 matrix from pixels to metres, or "
        "the calibration that `alongside capture calibrate` wrote."
    )
