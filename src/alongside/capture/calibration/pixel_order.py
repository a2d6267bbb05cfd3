"""Whether a calibration takes a pixel as (column, row), as we do, or as (row, column), as ETH's matrices do.

An upright camera sees the floor foreshortened from top to bottom, so a step down the picture covers more
metres than a step across it. With row and column swapped, it is the step across that covers more.
"""

import numpy as np

from alongside.capture.calibration.camera import Calibration
from alongside.errors import AlongsideError

ORDERS = COLUMN_FIRST, ROW_FIRST = "column,row", "row,column"
PIXEL = np.array([100.0, 100.0, 1.0])  # It is in any picture, and the same in both orders
# Metres across over metres down, above which the order is doubted. Pairs are seldom swapped, and are noisier.
SIDEWAYS, SIDEWAYS_IN_PAIRS = 1.1, 1.5
PERSPECTIVE = 1e-4  # the change of scale for each pixel, from which a horizon's direction means something


def check_upright(calibration: Calibration) -> None:
    matrix, pairs = calibration.homography, calibration.pairs
    mapped = matrix @ (PIXEL if pairs is None else [*pairs[:, :2].mean(axis=0), 1])
    jacobian = matrix[:2, :2] * mapped[2] - np.outer(mapped[:2], matrix[2, :2])  # times w²
    across, down = np.linalg.norm(jacobian, axis=0)
    # A steep view is hardly foreshortened. But a swap also stands its horizon on end, and mirrors the floor.
    is_on_end = abs(matrix[2, 0]) > max(3 * abs(matrix[2, 1]), PERSPECTIVE * abs(mapped[2]))
    is_transposed = pairs is None and is_on_end and np.linalg.det(jacobian) > 0
    if is_transposed or across > down * (SIDEWAYS if pairs is None else SIDEWAYS_IN_PAIRS):
        raise AlongsideError(
            "Row and column seem to be swapped: the floor recedes towards the picture's side, and for an "
            "upright camera it recedes towards the top. Give the file to capture calibrate with "
            f"--pixel-order {ROW_FIRST} (pixel_order=) if it takes a pixel's row first, or else with "
            f"{COLUMN_FIRST}."
        )
