"""A YOLO11 model as Ultralytics exports it to ONNX."""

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


class Yolo:
    """The input is (1, 3, height, width), RGB from 0 to 1, with the frame centred on grey.

    The output is (1, 4 + classes, anchors): centre x, centre y, width and height in the input's pixels, then
    scores. With nms=True it is (1, boxes, 6): left, top, right, bottom, score and class.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no other base
            raise AlongsideError(f"{path} is no ONNX model that can be run. Export it again.") from error
        self._input, *others = self._session.get_inputs()
        notes, shape = self._session.get_modelmeta().custom_metadata_map, self._input.shape
        if others or len(shape) != 4 or shape[1] != 3 or notes.get("task") in ("obb", "classify"):
            raise self._unknown(f"takes {shape} for the task {notes.get('task', 'detect')}")
        usual = [*map(int, re.findall(r"\d+", notes.get("imgsz", ""))), SIDE, SIDE]
        self._shape = [
            one if isinstance(one, int) else other for one, other in zip(shape, [1, 3, *usual], strict=False)
        ]
        names = re.findall(r"(\d+)['\"]?: ['\"]([^'\"]*)", notes.get("names", "")) or [("0", "person")]
        self._people = [int(number) for number, name in names if name.lower() in PEOPLE or len(names) == 1]
        if not self._people:
            raise AlongsideError(f"{path} has no class named person or pedestrian. Give a model that has.")

    def __call__(self, frame: Frame) -> Floats:
        room = np.array(self._shape[:1:-1])
        size = np.round(np.multiply(frame.size, np.min(room / frame.size))).astype(int)
        (left, top), (width, height) = (room - size) // 2, size.tolist()
        picture: NDArray[np.floating] = np.full(
            self._shape, PADDING, np.float16 if "16" in self._input.type else np.float32
        )
        picture[0, :, top : top + height, left : left + width] = frame.pixels((width, height)).transpose(
            2, 0, 1
        )
        output = self._session.run(None, {self._input.name: picture / 255})[0]
        rows = output[0].astype(np.float64)
        if rows.ndim == 2 and rows.shape[1] == 6:
            corners, scores = rows[:, :4], rows[:, 4] * np.isin(rows[:, 5], self._people)
        elif rows.ndim == 2 and len(rows) > 4 + max(self._people):
            corners = np.vstack([rows[:2] - rows[2:4] / 2, rows[:2] + rows[2:4] / 2]).T
            scores = rows[4:][self._people].max(axis=0)
        else:
            raise self._unknown(f"gives {list(output.shape)}")
        if scores.max(initial=0) > 1.001:  # YOLOv5's layout is transposed
            raise self._unknown(f"gives {list(output.shape)} with scores above 1")
        corners = ((corners.reshape(-1, 2) - (left, top)) * (frame.size / size)).clip(0, frame.size)
        return strongest(corners.reshape(-1, 4), scores, LEAST_SCORE, OVERLAP)

    def _unknown(self, how: str) -> AlongsideError:
        return AlongsideError(f"{self.path} {how}, unlike a YOLO11 detector. Use: yolo export format=onnx")
