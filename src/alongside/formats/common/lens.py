"""A lens in one of OpenCV's two models: focal lengths, principal point, and distortion."""

from dataclasses import dataclass, replace

import numpy as np
from typing_extensions import Self

from alongside.errors import AlongsideError
from alongside.extras import needing
from alongside.world.arrays import Floats, as_array

with needing("capture", "Correcting a lens's distortion"):
    import cv2

Size = tuple[int, int]  # of a picture: width, height

UNTIL_EXACT = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-4)  # OpenCV's 5 steps are too few


@dataclass(frozen=True, eq=False)
class Lens:
    """A camera's intrinsics and distortion, in OpenCV's pinhole model or its fisheye model."""

    matrix: Floats  # (3, 3), in pixels
    distortion: Floats  # k1, k2, p1, p2 and any further terms; or a fisheye's k1 to k4
    size: Size | None = None  # of the pictures that it was measured on
    residual: float | None = None  # pixels, root mean square
    fisheye: bool = False

    def __post_init__(self) -> None:
        matrix = as_array("The camera matrix", self.matrix, (3, 3))
        distortion = as_array("The distortion", self.distortion, ("terms",))
        if not (matrix.diagonal() > 0).all() or matrix[2].tolist() != [0, 0, 1]:
            raise AlongsideError("The camera matrix must have the rows fx 0 cx, 0 fy cy and 0 0 1.")
        if self.fisheye and len(distortion) != 4:
            raise AlongsideError(f"A fisheye lens's distortion must have 4 terms, not {len(distortion)}.")
        if len(distortion) not in (4, 5, 8, 12, 14):
            raise AlongsideError(f"The distortion must have 4, 5, 8, 12 or 14 terms, not {len(distortion)}.")
        self.__dict__.update(matrix=matrix, distortion=distortion)

    def for_size(self, size: Size) -> Self:
        return replace(self, matrix=rescaling(self.size or size, size) @ self.matrix, size=size)

    def undistort(self, pixels: Floats) -> Floats:
        """(n, 2): where a lens without distortion would show them. NaN beyond 90° from a fisheye's axis."""
        if not len(pixels):
            return pixels
        if self.fisheye:
            return self._undistort_fisheye(pixels)
        points = np.ascontiguousarray(pixels[:, None], np.float64)
        ideal = cv2.undistortImagePoints(points, self.matrix, self.distortion, None, UNTIL_EXACT)
        return np.asarray(ideal, np.float64).reshape(-1, 2)

    def distort(self, ideal: Floats) -> Floats:
        """NaN for points so far out of view that the polynomial would fold them back into it."""
        if not len(ideal):
            return ideal
        rays = homogeneous(ideal) @ np.linalg.inv(self.matrix).T
        if self.fisheye:
            shown = self._project_fisheye(rays[:, :2])
        else:
            pixels = cv2.projectPoints(rays, np.zeros(3), np.zeros(3), self.matrix, self.distortion)[0]
            shown = np.asarray(pixels, np.float64).reshape(-1, 2)
        return np.where(np.abs(self.undistort(shown) - ideal).max(axis=1, keepdims=True) < 1, shown, np.nan)

    def _project_fisheye(self, rays: Floats) -> Floats:
        """A fisheye's pixels, from x / z and y / z. Our matrix is applied here, as OpenCV drops its skew."""
        bent = cv2.fisheye.distortPoints(np.ascontiguousarray(rays[:, None]), np.eye(3), self.distortion)
        return homogeneous(np.reshape(bent, (-1, 2))) @ self.matrix[:2].T

    def _undistort_fisheye(self, pixels: Floats) -> Floats:
        bent = homogeneous(pixels) @ np.linalg.inv(self.matrix)[:2].T
        found = cv2.fisheye.undistortPoints(bent[:, None], np.eye(3), self.distortion)
        rays = np.asarray(found, np.float64).reshape(-1, 2)
        # Beyond 90° from the axis there is no solution, and OpenCV gives some other point.
        is_solved = np.abs(self._project_fisheye(rays) - pixels).max(axis=1, keepdims=True) < 0.01
        return np.where(is_solved, homogeneous(rays) @ self.matrix[:2].T, np.nan)


def homogeneous(points: Floats) -> Floats:
    return np.column_stack([points, np.ones(len(points))])


def rescaling(old: Size, new: Size) -> Floats:
    """(3, 3), from the pixels of one size of a picture to those of another."""
    x, y = new[0] / old[0], new[1] / old[1]
    if abs(x / y - 1) > 0.01:
        raise AlongsideError(
            f"The calibration was made at {old[0]} × {old[1]} pixels and the video has {new[0]} × {new[1]}, "
            "so one is cropped or turned. Calibrate on a video of this shape."
        )
    return np.diag([x, y, 1.0])
