"""Finding people in a frame."""

import re
from collections.abc import Callable
from pathlib import Path

from alongside.capture.calibration import Calibration
from alongside.capture.tracking.detectors.background import Background
from alongside.capture.tracking.detectors.mot_file import MotFile
from alongside.capture.video import Frame
from alongside.errors import AlongsideError
from alongside.world.arrays import Floats

# Rows of left, top, right, bottom and score, in the upright frame's pixels. Frames come in order.
Detector = Callable[[Frame], Floats]

DEFAULT_MODEL = "PekingU/rtdetr_v2_r18vd"


def load_detector(name: str, calibration: Calibration) -> Detector:
    """`background`, `model`, a Hugging Face model's name or folder, an ONNX file or a MOT file."""
    path = Path(name)
    if name == "background":
        return Background(calibration)
    if name != "model" and path.is_file():
        if path.suffix.lower() in (".pt", ".pth"):
            raise AlongsideError(f"{path} is a PyTorch file. Export it first: yolo export format=onnx")
        if path.suffix.lower() != ".onnx":
            return MotFile(path)
        from alongside.capture.tracking.detectors.yolo import Yolo

        return Yolo(path)
    is_hub_name = re.fullmatch(r"\w[\w.-]*/[\w.-]+", name) and path.suffix.lower() not in (
        ".onnx",
        ".txt",
        ".csv",
    )
    if not (name == "model" or is_hub_name or path.is_dir()):
        raise AlongsideError(
            f"The detector {name} is no file. Check the path, or give background, model, or a Hugging Face "
            f"name such as {DEFAULT_MODEL}."
        )
    from alongside.capture.tracking.detectors.hub import HubModel

    return HubModel(DEFAULT_MODEL if name == "model" else name)
