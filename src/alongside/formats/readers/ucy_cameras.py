"""The homography of a .vsp file. Those that come with UCY's data take pixels in two different ways."""

from pathlib import Path

import numpy as np

from alongside.errors import AlongsideError
from alongside.formats.common.pixels import FloorProjection, read_homography
from alongside.world.arrays import Floats

# From the file's (x, y, 1), which count from the centre of UCY's 720 × 576 pictures with y up.
PIXELS: dict[str, Floats] = {
    "centred": np.eye(3),
    "row-column": np.array([[0.0, -1, 288], [1, 0, 360], [0, 0, 1]]),
    "column-row": np.array([[1.0, 0, 360], [0, -1, 288], [0, 0, 1]]),
}
# The first two diagonal entries of the published matrices: students03's, and that of the zara folders.
PUBLISHED = {(0.02104651, 0.02386598): "centred", (-0.02595652, 0.02166433): "row-column"}


def spline_camera(path: Path, pixels: str | None, *, is_chosen: bool) -> FloorProjection:
    """`is_chosen` says that the user named the file, which should then take the splines' own x and y."""
    matrix = read_homography(path).matrix
    published = (
        arguments
        for entries, arguments in PUBLISHED.items()
        if np.allclose(matrix.diagonal()[:2], entries, 1e-3)
    )
    pixels = pixels or next(published, None)
    mirrors = np.linalg.det(matrix) * matrix[2, 2] < 0  # a matrix for the splines' own axes would not
    if pixels is None and (mirrors or not is_chosen) and not _scales_evenly(matrix):
        raise AlongsideError(
            f"{path} may take a picture's (row, column), or the splines' own (x, y) from its centre, and the "
            f"two give different speeds. Say which with --pixels (pixels=): {', '.join(PIXELS)}."
        )
    whole = matrix @ PIXELS[pixels or "centred"]
    return FloorProjection(whole, {"homography": whole})


def _scales_evenly(matrix: Floats) -> bool:
    """Whether it scales both axes alike. Distances then do not depend on the order of the pixel's axes."""
    longest, shortest = np.linalg.svd(matrix[:2, :2], compute_uv=False)
    return bool(longest < 1.01 * shortest and np.allclose(matrix[2, :2], 0))
