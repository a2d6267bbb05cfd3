"""Non-maximum suppression, which leaves one box for each person."""

import numpy as np

from alongside.capture.opencv import cv2
from alongside.world.arrays import Floats


def strongest(corners: Floats, scores: Floats, least: float, overlap: float) -> Floats:
    """The boxes that score over `least`, and whose IoU with each better one is at most `overlap`."""
    boxes: Floats = np.column_stack([corners, scores]).astype(np.float64)[scores > least]
    rectangles = np.hstack([boxes[:, :2], boxes[:, 2:4] - boxes[:, :2]])
    kept = cv2.dnn.NMSBoxes(rectangles.tolist(), boxes[:, 4].tolist(), 0, overlap)
    return boxes.take(np.array(kept, np.intp), axis=0)
