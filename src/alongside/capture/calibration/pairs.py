"""The homography from pixels whose places on the floor are known."""

import numpy as np
from numpy.typing import ArrayLike

from alongside.capture.calibration.camera import Calibration
from alongside.capture.opencv import cv2
from alongside.errors import AlongsideError
from alongside.formats.common.lens import Lens, homogeneous
from alongside.world.arrays import Floats, as_array

THINNEST = 0.015  # the ratio of singular values below which points count as lying on one line
WORST_FIT = 0.05  # the residual in pixels, over the points' distance from their middle


def fit_homography(pairs: ArrayLike, lens: Lens | None = None) -> Calibration:
    """Fit to rows of u and v in pixels, and x and y in metres, minimising the error in pixels."""
    table = as_array("The point pairs", pairs, ("pairs", 4))
    if len(table) < 4 or not (np.abs(table) < 1e9).all():
        raise AlongsideError(f"A homography needs 4 or more pairs of finite points. There are {len(table)}.")
    pixels, points = lens.undistort(table[:, :2]) if lens else table[:, :2], table[:, 2:]
    for u, v in table[np.isnan(pixels[:, 0]), :2][:1]:
        raise AlongsideError(f"The pixel ({u:g}, {v:g}) is 90° or more off the lens's axis. Leave it out.")
    for where, given in (("on the floor", points), ("in the picture", pixels)):
        if _is_degenerate(given):
            raise AlongsideError(
                f"The points are collinear {where}: all, or all but one, lie on or near one line. Give four "
                "that span the floor, such as the corners of a rectangle."
            )
    middle = points.mean(axis=0)  # OpenCV rounds to float32, which would spoil a national grid's coordinates
    found = cv2.findHomography(points - middle, pixels)[0]
    projection = np.asarray(np.zeros((3, 3)) if found is None else found, np.float64)
    projected = homogeneous(points - middle) @ projection.T
    if not (projected[:, 2] > 0).all():
        raise AlongsideError(
            "No camera sees the points so: the floor would be folded. Check that each pixel stands beside "
            "its own point."
        )
    errors = np.linalg.norm(projected[:, :2] / projected[:, 2:] - pixels, axis=1)
    if (residual := np.sqrt(np.mean(errors**2))) > WORST_FIT * np.sqrt(pixels.var(axis=0).sum()):
        u, v = table[errors.argmax(), :2]
        raise AlongsideError(
            f"The pairs fit no flat floor: they are {residual:.0f} pixels off, and the one at ({u:g}, {v:g}) "
            "most. Check them, and give a wide lens's distortion with --lens."
        )
    homography = np.array([[1, 0, middle[0]], [0, 1, middle[1]], [0, 0, 1]]) @ np.linalg.inv(projection)
    return Calibration(homography, lens, lens.size if lens else None, table)


def _is_degenerate(points: Floats) -> bool:
    """Whether a homography other than the identity leaves them all in place, or nearly so."""
    whitened, spread, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    if spread[1] <= THINNEST * spread[0]:
        return True
    p = homogeneous(whitened * np.sqrt(len(points)))
    equations = np.block([[p, 0 * p, -p[:, :1] * p], [0 * p, p, -p[:, 1:2] * p]])
    strengths = np.linalg.svd(equations, compute_uv=False)
    return bool(strengths[7] < THINNEST * strengths[0])
