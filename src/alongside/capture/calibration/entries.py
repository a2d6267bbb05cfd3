"""The lens, size and matrices among a calibration file's entries, under the names that programs give them."""

import re
from typing import Any

import numpy as np

from alongside.capture.video import Size
from alongside.errors import AlongsideError
from alongside.files.columns import key
from alongside.formats.common.lens import Lens
from alongside.world.arrays import Floats

DISTORTION = r"d|dist(ortion)?(co?ef\w*|param\w*|vector)?"
MODEL = r"(distortion|camera|lens|projection|calibration)?(model|type)(type|name)?"
FISHEYE = r".*(fisheye|equi|kannala).*|kb4"
PINHOLE = r"pinhole|perspective|plumbbob|rational.*|radtan.*|radialtangential|(full)?opencv|brown.*|none"
OTHER_MODELS = r".*(omni|thinprism|624|sphere|equirect|inverse|modified).*|mei|ds|e?ucm|fov|scaramuzza"


def lens_in(entries: dict[str, Any]) -> Lens | None:
    if (matrix := numbers_in(entries, "cameramatrix", "k", "intrinsics", "mtx")) is None:
        return None
    names = [name for name in entries if re.fullmatch(DISTORTION, name)]
    for name in (name for name in entries if re.fullmatch(r"[kp]\d|.*coef.*", name) and not names):
        raise AlongsideError(f"Its {name} is not read. List the lens's terms under distortion_coefficients.")
    terms = np.zeros(4) if (given := numbers_in(entries, *names)) is None else given.ravel()
    fisheye = _is_fisheye(entries)
    # OpenCV's pinhole calibration gives five terms or more, and its fisheye calibration four.
    if fisheye is None and len(terms) == 4 and terms.any():
        raise AlongsideError(
            "Four distortion terms may be a fisheye lens's k1 to k4, or k1, k2, p1 and p2. Say which with "
            "the entry distortion_model: equidistant for a fisheye, or else plumb_bob."
        )
    if matrix.shape == (4,):  # Kalibr's fx, fy, cx, cy
        matrix = np.array([[matrix[0], 0, matrix[2]], [0, matrix[1], matrix[3]], [0, 0, 1]])
    matrix = matrix.reshape(3, 3) if matrix.size == 9 else matrix
    return Lens(matrix, terms, size_in(entries), fisheye=bool(fisheye))


def _is_fisheye(entries: dict[str, Any]) -> bool | None:
    """None if the file does not say. A model that is neither of OpenCV's two is refused."""
    said = [False] if "version" in entries and "distortion" in entries else []  # our own names only a fisheye
    for name, value in entries.items():
        word = key(str(value))
        if "fisheye" in name:  # as in fisheye_model: 1
            said.append(word not in ("0", "false", "no"))
        elif name == "xi" or (re.fullmatch(MODEL, name) and re.fullmatch(OTHER_MODELS, word)):
            raise _unknown(name, value)
        elif re.fullmatch(MODEL, name) and re.fullmatch(f"{FISHEYE}|{PINHOLE}", word):
            said.append(bool(re.fullmatch(FISHEYE, word)))
        elif name == "distortionmodel":  # a camera_model may be a product's name
            raise _unknown(name, value)
    return any(said) if said else None  # Kalibr calls a fisheye's projection pinhole too


def _unknown(name: str, value: object) -> AlongsideError:
    return AlongsideError(
        f"Its lens model ({name}: {value!s:.40}) is not read. Calibrate with the distortion_model plumb_bob, "
        "rational_polynomial or equidistant (OpenCV's fisheye)."
    )


def size_in(entries: dict[str, Any]) -> Size | None:
    sides = [entries.get(f"image{side}", entries.get(side)) for side in ("width", "height")]
    aliases = [name for name in ("resolution", "dim") if isinstance(entries.get(name), list)]
    size = numbers_in(({"size": sides} if any(sides) else {}) | entries, "imagesize", "size", *aliases)
    if size is None:
        return None
    if size.shape != (2,) or (size % 1).any() or not 0 < size.min() <= size.max() < 100_000:
        raise AlongsideError("The size must be the picture's width and height, in whole pixels.")
    return int(size[0]), int(size[1])


def numbers_in(entries: dict[str, Any], *names: str) -> Floats | None:
    """The numbers under the first of these names that exists. OpenCV and ROS nest them under `data`."""
    for name in (name for name in names if name in entries):
        value = entries[name]
        try:
            numbers = np.array(value.get("data") if isinstance(value, dict) else value, np.float64)
        except (TypeError, ValueError, OverflowError):
            numbers = np.array(np.nan)
        if not np.isfinite(numbers).all():
            raise AlongsideError(f"{name} must be finite numbers, in rows of one length.")
        return numbers
    return None
