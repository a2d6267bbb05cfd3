"""A YOLO or RT-DETR model as Ultralytics exports it to ONNX."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from alongside.capture.tracking.detectors.suppression import strongest
from alongside.capture.video import Frame
from alongside.errors import AlongsideError
from alongside.extras import needing
from alongside.formats.common.names import PEOPLE
from alongside.world.arrays import Floats

with needing("detect", "A YOLO model"):
    import onnxruntime

LEAST_SCORE, OVERLAP, PADDING, SIDE = 0.25, 0.7, 114, 640  # Ultralytics' own
MOST_COLUMNS = 2000  # of classes and more, where they outnumber the boxes
LARGEST_FRACTION = (
    1.5  # Boxes whose numbers all stay below this are in fractions of the picture, not in pixels
)


class Yolo:
    """The input is (1, 3, height, width), RGB from 0 to 1. The first output is one of these:

    YOLO                  (1, 4 + classes + more, anchors)  centre and size in pixels, each class's score
    with NMS, end to end  (1, boxes, 6 + more)              corners in pixels, score, class
    RT-DETR               (1, queries, 4 + classes)         centre and size in fractions, each class's score
    newer RT-DETR         (1, queries, 6)                   centre and size in fractions, score, class

    "More" is a pose model's keypoints or a segmentation model's mask coefficients, which are not used.
    YOLO gets the frame centred on grey, and RT-DETR gets it stretched to fill the input.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no other base
            raise AlongsideError(f"{path} is no ONNX model that can be run. Export it again.") from error
        self._input, *others = self._session.get_inputs()
        notes, shape = self._session.get_modelmeta().custom_metadata_map, self._input.shape
        task = notes.get("task", "detect")
        if others or len(shape) != 4 or shape[1] != 3 or task not in ("detect", "pose", "segment"):
            raise self._unknown(f"takes {shape} for the task {task}")
        usual = [*map(int, re.findall(r"\d+", notes.get("imgsz", ""))), SIDE, SIDE]
        self._shape = [
            one if isinstance(one, int) else other for one, other in zip(shape, [1, 3, *usual], strict=False)
        ]
        names = re.findall(r"(\d+)['\"]?: ['\"]([^'\"]*)", notes.get("names", "")) or [("0", "person")]
        self._people = [int(number) for number, name in names if name.lower() in PEOPLE or len(names) == 1]
        if not self._people:
            raise AlongsideError(f"{path} has no class named person or pedestrian. Give a model that has.")
        # Older exports do not name their kind, but their output for an empty picture shows it.
        rows = self._run(self._grey())
        is_named = re.search(r"rt-?detr", notes.get("head", notes.get("description", "")), re.IGNORECASE)
        self._is_detr = bool(is_named) or 0 < np.abs(rows[:, :4]).max(initial=0) < LARGEST_FRACTION

    def __call__(self, frame: Frame) -> Floats:
        room = np.array(self._shape[:1:-1])
        fitted = np.round(np.multiply(frame.size, np.min(room / frame.size))).astype(int)
        size = room if self._is_detr else fitted
        (left, top), (width, height), picture = (room - size) // 2, size.tolist(), self._grey()
        planes = frame.pixels((width, height)).transpose(2, 0, 1)
        picture[0, :, top : top + height, left : left + width] = planes
        corners, scores = self._boxes(self._run(picture))
        corners = corners.reshape(-1, 2) * (room if self._is_detr else 1)
        corners = ((corners - (left, top)) * (frame.size / size)).clip(0, frame.size)
        return strongest(corners.reshape(-1, 4), scores, LEAST_SCORE, OVERLAP)

    def _grey(self) -> NDArray[np.floating]:
        return np.full(self._shape, PADDING, np.float16 if "16" in self._input.type else np.float32)

    def _run(self, picture: NDArray[np.floating]) -> Floats:
        output = self._session.run(None, {self._input.name: picture / 255})[0]
        if output.ndim != 3:
            raise self._unknown(f"gives {list(output.shape)}")
        return np.asarray(output[0], np.float64)

    def _boxes(self, output: Floats) -> tuple[Floats, Floats]:
        """Each box's corners, and its score for being a person."""
        width = output.shape[1]
        may_be_listed = (width == 6 if self._is_detr else width >= 6) and output[:, 4].max(initial=0) <= 1
        if may_be_listed and not (output[output[:, 4] > 0, 5] % 1).any():  # classes are whole numbers
            boxes, scores = output[:, :4], output[:, 4] * np.isin(output[:, 5], self._people)
            return _corners(boxes) if self._is_detr else boxes, scores
        rows = output if self._is_detr else output.T
        has_too_many = rows.shape[1] > max(len(rows), MOST_COLUMNS)  # so they are anchors, not classes
        if rows.shape[1] > 4 + max(self._people) and not has_too_many:
            scores = rows[:, 4:][:, self._people].max(axis=1)
            is_in_shares = 0 < rows[:, :4].max(initial=0) < LARGEST_FRACTION
            # Else it is another layout, such as YOLOv5's, which is transposed.
            if is_in_shares == self._is_detr and scores.max(initial=0) <= 1.001:
                return _corners(rows[:, :4]), scores
        raise self._unknown(f"gives {[1, *output.shape]} in an unknown layout")

    def _unknown(self, how: str) -> AlongsideError:
        return AlongsideError(
            f"{self.path} {how}, unlike a YOLO11 or RT-DETR detector. Use: yolo export format=onnx"
        )


def _corners(boxes: Floats) -> Floats:
    """From centres and sizes."""
    return np.hstack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2])
