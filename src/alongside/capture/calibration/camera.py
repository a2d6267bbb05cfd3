"""A fixed camera's map from pixels to metres on the floor, and what follows from it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from typing_extensions import Self

from alongside.capture.video import Size
from alongside.errors import AlongsideError
from alongside.formats.common.lens import Lens, homogeneous, rescaling
from alongside.world.arrays import Floats, as_array

STATURE, BREADTH = 1.7, 0.5  # m, of a walker
STEEP = np.sin(np.radians(65))  # from higher above than this, a person is no upright figure
MIRRORED = (
    "The floor's axes are mirrored: seen from above, +y is clockwise from +x, so left and right turns swap. "
    "If the calibration takes a pixel's row before its column, swap them with capture calibrate "
    "--pixel-order row,column. Otherwise --flip-y reverses y."
)


class FloorView(NamedTuple):
    """How the floor looks at some pixels. NaN above the horizon."""

    position: Floats  # (n, 2) m
    jacobian: Floats  # (n, 2, 2) m per pixel
    scale: Floats  # pixels per m, across the line of sight
    steepness: Floats  # sine of the angle between the line of sight and the floor

    @property
    def depth(self) -> Floats:
        """Metres of floor in a pixel, along the line of sight."""
        return 1 / (self.scale * self.steepness)

    @property
    def person_height(self) -> Floats:
        """How many pixels tall a standing person looks."""
        return self.scale * (STATURE * np.sqrt(1 - self.steepness**2) + BREADTH * self.steepness / 2)


@dataclass(frozen=True, eq=False)
class Calibration:
    """The map from a fixed camera's pixels, counted from the upright picture's top left, to the floor."""

    homography: Floats  # (3, 3), from undistorted pixels to metres; w is positive on the floor
    lens: Lens | None = None
    size: Size | None = None  # of the picture
    pairs: Floats | None = None  # (n, 4): the u, v, x and y that it was fitted to

    def __post_init__(self) -> None:
        homography = as_array("The homography", self.homography, (3, 3))
        if not np.isfinite(homography).all() or not np.linalg.slogdet(homography).sign:
            raise AlongsideError("The homography must be an invertible matrix, from pixels to metres.")
        self.__dict__.update(homography=homography)

    def for_size(self, size: Size) -> Self:
        """Rescale to this resolution. A calibration without a size of its own is taken to have this one."""
        stretch = rescaling(self.size or (self.lens and self.lens.size) or size, size)
        lens = self.lens and self.lens.for_size(self.lens.size or self.size or size)
        pairs = None if self.pairs is None else self.pairs * [*stretch.diagonal()[:2], 1, 1]
        if pairs is not None and (pairs[:, :2] > np.multiply(size, 1.05)).any():
            raise AlongsideError(
                f"The calibration's points reach ({pairs[:, 0].max():.0f}, {pairs[:, 1].max():.0f}), beyond "
                f"the video's {size[0]} × {size[1]} pixels. Calibrate with the video that they are from."
            )
        homography = self.homography @ np.linalg.inv(stretch)
        sized = replace(
            self, homography=homography, lens=lens and lens.for_size(size), size=size, pairs=pairs
        )
        return sized.with_floor_at((size[0] / 2, size[1]))

    def with_floor_at(self, pixel: tuple[float, float]) -> Self:
        """Choose the homography's sign so that this pixel is on the floor, and not above the horizon."""
        return self if self.homography[2] @ (*pixel, 1) > 0 else replace(self, homography=-self.homography)

    def flipped(self) -> Self:
        """Return a copy with the floor's y axis reversed."""
        pairs = None if self.pairs is None else self.pairs * [1, 1, 1, -1]
        return replace(self, homography=self.homography * [[1], [-1], [1]], pairs=pairs)

    @property
    def is_mirrored(self) -> bool:
        """Whether +y is clockwise from +x, seen from above. A picture's own axes are."""
        return bool(np.linalg.det(self.homography) > 0)

    @property
    def residuals(self) -> Floats:
        """For each pair, the metres between its point and where its pixel is put."""
        pairs = np.empty((0, 4)) if self.pairs is None else self.pairs
        return np.asarray(np.linalg.norm(self.to_floor(pairs[:, :2]) - pairs[:, 2:], axis=1))

    def to_floor(self, pixels: Floats) -> Floats:
        """Map (n, 2) pixels to metres on the floor. NaN above the horizon."""
        return _mapped(self.homography, self.lens.undistort(pixels) if self.lens else pixels)

    def to_pixels(self, points: Floats) -> Floats:
        """Map (n, 2) points on the floor to pixels. NaN behind the camera."""
        ideal = _mapped(self._projection, points)
        return self.lens.distort(ideal) if self.lens else ideal

    def view(self, pixels: Floats) -> FloorView:
        position = self.to_floor(pixels)
        steps = [(self.to_floor(pixels + step) - position) / 0.5 for step in 0.5 * np.eye(2)]
        jacobian = np.stack(steps, axis=-1)
        # A pixel covers an ellipse on the floor, which a slanting view stretches by 1 / sin(slant).
        (a, b), (c, d) = jacobian.transpose(1, 2, 0)
        first, second = np.hypot(a + d, c - b), np.hypot(a - d, c + b)
        long, short = (first + second) / 2, np.maximum(np.abs(first - second) / 2, 1e-12)
        return FloorView(position, jacobian, 1 / short, np.minimum(short / long, 1))

    def viewpoint(self) -> Floats:
        """The camera's x, y and height, from K⁻¹ H⁻¹ = λ [r₁ r₂ t]."""
        rays = np.linalg.solve(self.lens.matrix if self.lens else self._pinhole(), self._projection)
        first, second, shift = rays.T / np.linalg.norm(rays[:, :2], axis=0).mean()
        up = np.cross(first, second)
        x, y, height = np.linalg.solve(np.column_stack([first, second, up / np.linalg.norm(up)]), -shift)
        return np.array([x, y, abs(height)])

    @property
    def _projection(self) -> Floats:
        return np.asarray(np.linalg.inv(self.homography), np.float64)

    def _pinhole(self) -> Floats:
        """The centred camera matrix that makes r₁ and r₂ orthogonal and equally long."""
        centre, projection = np.divide(self.size or (np.nan, np.nan), 2), self._projection
        u, v, w = (projection[:, :2] - np.outer([*centre, 0], projection[2, :2])) @ [1, 1j]
        if (
            not self.view(centre[None]).steepness[0] < 0.95
            or not (squared := -(u**2 + v**2) * np.conj(w**2)).real > 0
        ):
            raise AlongsideError(
                "The homography does not say how high this camera is, which a raised marker needs. Add the "
                "lens with capture calibrate --board or --lens."
            )
        focal = np.sqrt(squared.real) / abs(w) ** 2
        return np.array([[focal, 0, centre[0]], [0, focal, centre[1]], [0, 0, 1]])


def _mapped(matrix: Floats, points: Floats) -> Floats:
    mapped = homogeneous(points) @ matrix.T
    return mapped[:, :2] / np.where(mapped[:, 2:] > 0, mapped[:, 2:], np.nan)
