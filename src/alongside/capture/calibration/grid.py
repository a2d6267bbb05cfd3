"""A metre grid on a frame, to check a calibration by eye."""

import numpy as np

from alongside.capture.calibration.camera import Calibration
from alongside.capture.opencv import cv2
from alongside.capture.video import Pixels
from alongside.world.arrays import Floats

YELLOW, RED, GREEN, CYAN = (255, 230, 0), (255, 40, 40), (0, 220, 0), (0, 255, 255)
REACH = 60  # m from the middle of the view
FINEST = 3  # pixels between lines, below which they would hide the picture


def draw_grid(picture: Pixels, calibration: Calibration) -> Pixels:
    """The x axis is red, and y green. Rings are the given pixels, and dots where the fit puts them."""
    height, width = picture.shape[:2]
    camera, drawn = calibration.for_size((width, height)), picture.copy()
    middle = np.round(camera.to_floor(np.array([[width / 2, 0.9 * height]]))[0])
    along, whole = np.arange(-REACH, REACH, 0.25), np.arange(-REACH, REACH + 1)

    def shown(points: Floats) -> Floats:
        pixels = camera.to_pixels(points)
        is_clear = np.linalg.norm(camera.view(pixels).jacobian, axis=(1, 2)) < 1 / FINEST
        return np.where(
            (is_clear & (np.abs(pixels) < 4 * max(width, height)).all(axis=1))[:, None], pixels, np.nan
        )

    for axis, colour in enumerate((RED, GREEN)):
        for offset in whole:
            line = middle + np.roll(np.column_stack([along, np.full(len(along), offset)]), axis, axis=1)
            draw_path(drawn, shown(line), *((colour, 2) if line[0, 1 - axis] == 0 else (YELLOW, 1)))
    drawn = np.asarray(cv2.addWeighted(drawn, 0.6, picture, 0.4, 0), np.uint8)

    crossings = middle + np.stack(np.meshgrid(whole, whole), axis=-1).reshape(-1, 2)
    pixels = shown(crossings)
    is_inside = ((pixels >= 0) & (pixels < (width, height))).all(axis=1)
    is_named = is_inside & (crossings % (5 if is_inside.sum() > 100 else 2) == 0).all(axis=1)
    for (x, y), pixel in zip(crossings[is_named] + 0.0, pixels[is_named], strict=True):
        draw_label(drawn, f"{x:.0f}, {y:.0f}", pixel, (255, 255, 255))
    if camera.pairs is not None:
        for given, fitted in zip(camera.pairs[:, :2], camera.to_pixels(camera.pairs[:, 2:]), strict=True):
            cv2.circle(drawn, given.round().astype(int).tolist(), 7, CYAN, 2, cv2.LINE_AA)
            draw_path(drawn, np.array([fitted, fitted]), RED, 4)
    return drawn


def draw_path(picture: Pixels, pixels: Floats, colour: tuple[int, ...], thickness: int) -> None:
    """Draw a polyline, which is broken at NaN."""
    steps = np.stack([pixels[:-1], pixels[1:]], axis=1)
    sixteenths = np.round(16 * steps[(np.abs(steps) < 1e5).all(axis=(1, 2))]).astype(np.int32)
    cv2.polylines(picture, list(sixteenths), False, colour, thickness, cv2.LINE_AA, shift=4)


def draw_label(picture: Pixels, text: str, pixel: Floats, colour: tuple[int, ...]) -> None:
    """A dot with text beside it."""
    draw_path(picture, np.array([pixel, pixel]), colour, 5)
    size = max(picture.shape[1] / 1800, 0.4)
    for shift, ink in ((5, (0, 0, 0)), (4, colour)):
        place = int(pixel[0]) + shift, int(pixel[1]) + shift - 8
        cv2.putText(picture, text, place, cv2.FONT_HERSHEY_SIMPLEX, size, ink, 1, cv2.LINE_AA)
