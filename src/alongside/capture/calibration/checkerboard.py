"""A lens's intrinsics from a video of a checkerboard."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from alongside.capture.opencv import cv2
from alongside.capture.video import Frame, count_frames, read_frames
from alongside.checks import check_count
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.formats.common.lens import Lens
from alongside.world.arrays import Floats

TRIED, USED, FEWEST = 150, 40, 5  # frames
WORST_FIT = 0.002  # the residual, over the picture's longer side
CLEARLY_BETTER = 0.8  # of the pinhole model's residual, under which the lens is taken for a fisheye
LEAST_TILT = np.radians(10)  # between two views; parallel boards do not settle the focal length


def fit_lens(video: PathLike, board: tuple[int, int], on_frame: Callable[[int], object] = int) -> Lens:
    """Fit a lens to a video of a checkerboard. `board` counts the inner corners along each side."""
    for count in board:
        check_count("The board's inner corners", count, 3, 100)
    path, views = Path(video), list[Floats]()
    stride = (count_frames(path) or 0) // TRIED + 1
    for frame in read_frames(path, fps=1, on_damage=str):  # neither times nor lost frames matter
        on_frame(frame.number + 1)
        size = frame.size
        corners = _corners(frame, board) if frame.number % stride == 0 else None
        # A board that is held still would outweigh the other views.
        if corners is not None and not (views and np.abs(corners - views[-1]).max() < 0.01 * max(size)):
            views.append(corners)
    if len(views) < FEWEST:
        raise AlongsideError(
            f"{path} shows a board of {board[0]} × {board[1]} inner corners in {len(views)} poses, of "
            f"{FEWEST} needed. Count the corners where four squares meet, and move the board about in view."
        )
    chosen = [view.astype(np.float32) for view in views[:: -(-len(views) // USED)]]
    grid = np.mgrid[: board[0], : board[1], :1].T.reshape(-1, 3).astype(np.float32)
    residual, matrix, distortion, turns, _ = cv2.calibrateCamera(
        [grid] * len(chosen), chosen, size, np.eye(3), np.zeros(5)
    )
    lens = Lens(np.asarray(matrix, float), np.asarray(distortion, float).ravel(), size, float(residual))
    if (wide := _fisheye(grid, chosen, lens)) and (wide.residual or 0) < CLEARLY_BETTER * residual:
        lens, residual = wide, wide.residual or 0
    normals = np.array([cv2.Rodrigues(turn)[0][:, 2] for turn in turns])
    if np.abs(normals @ normals.T).min() > np.cos(LEAST_TILT):
        raise AlongsideError(f"{path} shows the board at one angle only. Tilt it by 30° or so, each way.")
    if residual > WORST_FIT * max(size):
        raise AlongsideError(
            f"{path}: the board's corners fit no lens, being {residual:.1f} pixels off. Use a flat board, "
            "move it slowly, and check the count of its inner corners."
        )
    return lens


def _fisheye(grid: NDArray[np.float32], views: list[NDArray[np.float32]], pinhole: Lens) -> Lens | None:
    """OpenCV's fisheye model, fitted from the pinhole model's matrix. None if it does not converge."""
    flags = cv2.fisheye.CALIB_USE_INTRINSIC_GUESS | cv2.fisheye.CALIB_RECOMPUTE_EXTRINSIC
    try:
        residual, matrix, distortion, *_ = cv2.fisheye.calibrate(
            [grid[None].astype(float)] * len(views),
            [view[None].astype(float) for view in views],
            pinhole.size or (0, 0),
            pinhole.matrix.copy(),
            np.zeros(4),
            flags=flags | cv2.fisheye.CALIB_FIX_SKEW,
        )
        return Lens(np.asarray(matrix, float), np.ravel(distortion), pinhole.size, residual, fisheye=True)
    except (cv2.error, AlongsideError):
        return None


def _corners(frame: Frame, board: tuple[int, int]) -> Floats | None:
    """Find the board's corners in a shrunken picture, and refine them at full size."""
    small = frame.size_within(1280)
    flags = cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_NORMALIZE_IMAGE | cv2.CALIB_CB_FAST_CHECK
    is_found, found = cv2.findChessboardCorners(frame.pixels(small, grey=True), board, flags=flags)
    if not is_found:
        return None
    corners = ((found.reshape(-1, 2) + 0.5) * np.divide(frame.size, small) - 0.5).astype(np.float32)
    rows = corners.reshape(board[1], board[0], 2)
    square = min(np.linalg.norm(np.diff(rows, axis=axis), axis=-1).min() for axis in (0, 1))
    reach, until = max(int(square / 3), 2), (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 0.01)
    refined = cv2.cornerSubPix(frame.pixels(grey=True), corners, (reach, reach), (-1, -1), until)
    return np.asarray(refined, np.float64).reshape(-1, 2)
