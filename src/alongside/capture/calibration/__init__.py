"""How a fixed camera's pixels lie on the floor."""

from alongside.capture.calibration.camera import Calibration
from alongside.capture.calibration.checkerboard import fit_lens
from alongside.capture.calibration.files import read_calibration, read_lens, write_calibration
from alongside.capture.calibration.grid import draw_grid
from alongside.capture.calibration.pairs import fit_homography
from alongside.formats.common.lens import Lens

__all__ = [
    "Calibration",
    "Lens",
    "draw_grid",
    "fit_homography",
    "fit_lens",
    "read_calibration",
    "read_lens",
    "write_calibration",
]
