"""People's boxes from a mask of what has changed. The calibration says how large a person is where."""

from collections.abc import Iterator

import numpy as np

from alongside.capture.calibration import Calibration
from alongside.capture.calibration.camera import BREADTH, STEEP
from alongside.capture.opencv import cv2
from alongside.capture.video import Pixels
from alongside.world.arrays import Floats

Box = tuple[float, float, float, float, float]

GAP = 0.2  # m between the parts of one figure, where clothes match what is behind them
LEAST_FILL, USUAL_FILL = 0.25, 0.55  # of a person's box
SOLID = 0.9  # a blob that fills this much of its own box is one thing
CROWD = 30  # people in one blob; more is a change of light


def people_in(mask: Pixels, calibration: Calibration) -> Floats:
    height, width = mask.shape
    metre = calibration.view(np.array([[width / 2, 0.75 * height]])).scale[0]
    gap = int(np.clip(np.nan_to_num(GAP * metre / 2), 1, height / 40))
    cleared = cv2.medianBlur(mask, 3)
    closed = cv2.morphologyEx(cleared, cv2.MORPH_CLOSE, np.ones((2 * gap + 1, 3), np.uint8))
    # Outlines take a tenth of the time that labelling each pixel does.
    outlines = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    blobs = np.array([cv2.boundingRect(outline) for outline in outlines], np.int64).reshape(-1, 4)
    view = calibration.view(blobs[:, :2] + blobs[:, 2:4] * [0.5, 1])
    breadths = BREADTH * view.scale
    statures = np.maximum(view.person_height, breadths)
    boxes: list[Box] = []
    for label in np.flatnonzero(blobs[:, 2] * blobs[:, 3] > LEAST_FILL * breadths * statures).tolist():
        left, top, across, down = blobs[label].tolist()
        blob = np.zeros((down, across), np.uint8)
        cv2.drawContours(blob, [outlines[label]], 0, 1, cv2.FILLED, offset=(-left, -top))
        blob &= closed[top : top + down, left : left + across]
        area = np.count_nonzero(blob)
        if not LEAST_FILL < (people := area / (breadths[label] * statures[label])) < CROWD:
            continue
        if view.steepness[label] > STEEP or area > SOLID * across * down:
            boxes.append((left, top, left + across, top + down, min(people / USUAL_FILL, 1)))
        else:
            figures = _figures(blob, max(round(breadths[label]), 2), max(round(statures[label]), 2))
            boxes += [(a + left, b + top, c + left, d + top, score) for a, b, c, d, score in figures]
    return np.array(boxes, np.float64).reshape(-1, 5)


def _figures(blob: Pixels, breadth: int, stature: int) -> Iterator[Box]:
    """Split a blob into people, greedily placing a person's box where it covers most. Shadows fill none."""
    unexplained = blob.astype(np.float32)
    for count in range(CROWD):
        if cv2.countNonZero(unexplained) < LEAST_FILL * breadth * stature:
            return
        fill, wider = (
            cv2.blur(unexplained, (across, stature), borderType=cv2.BORDER_CONSTANT)
            for across in (breadth, 2 * breadth)
        )
        score_map = fill - 0.5 * wider  # a group is taken apart from its sides, not from between two people
        ties = np.argwhere(score_map > score_map.max() - 1e-4)
        row, column = ties[len(ties) // 2]
        if (best := float(fill[row, column])) < LEAST_FILL * (1.3 if count else 1):
            return
        # Statures differ and limbs stick out, so the figure is measured in a larger window.
        top, left = max(row - round(0.62 * stature), 0), max(column - round(0.6 * breadth), 0)
        window = np.s_[top : row + round(0.62 * stature) + 1, left : column + round(0.6 * breadth) + 1]
        rows, columns = np.flatnonzero(blob[window].any(axis=1)), unexplained[window].sum(axis=0)
        middle = left + 0.5 + np.arange(len(columns)) @ columns**2 / (columns @ columns)
        yield (
            middle - breadth / 2,
            top + rows[0],
            middle + breadth / 2,
            top + rows[-1] + 1,
            min(best / USUAL_FILL, 1),
        )
        unexplained[window] = 0
