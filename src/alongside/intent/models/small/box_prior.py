"""A prior on the object's position, size and distance from the gaze. Lengths are fractions of the view.

Boxes in arrays are centre x, centre y, width and height, in one person's view.
"""

from collections.abc import Sequence

import numpy as np

from alongside.intent.boxes import Box
from alongside.intent.labels import Label
from alongside.intent.moment import Moment
from alongside.intent.tasks import Role, Task
from alongside.world.arrays import Floats

MIN_DEVIATION = (0.1, 0.1, 0.3, 0.3)  # of the centre, and of the logarithms of the sizes
GAZE_WINDOW = 0.5  # seconds of gaze that count
DEFAULT_GAZE_ERROR, MIN_GAZE_ERROR = 0.15, 0.03  # from the gaze to the object's centre


class BoxPrior:
    def __init__(self, task: Task, view: Role, seen: Sequence[tuple[Moment, Label]]) -> None:
        self._view, self._side = view, task.size[1]
        self._left = task.views.index(view) * self._side
        pairs = [(moment, self._in_view(box)) for moment, label in seen for box in task.boxes_in(view, label)]
        self._mean, self._spread = np.zeros(4), np.full(4, np.inf)
        if pairs:
            shapes = _shapes(np.array([box for _, box in pairs]))
            self._mean, self._spread = shapes.mean(axis=0), np.maximum(shapes.std(axis=0), MIN_DEVIATION)
        errors = [
            np.hypot(*(box[:2] - at)) for moment, box in pairs if (at := self._gaze(moment)) is not None
        ]
        self._gaze_error = max(float(np.median(errors or [DEFAULT_GAZE_ERROR])), MIN_GAZE_ERROR)

    def log_density(self, boxes: Floats, moment: Moment) -> Floats:
        """Up to a constant. The gaze error has a 2-D Cauchy distribution, as people often look elsewhere."""
        density = -0.5 * (((_shapes(boxes) - self._mean) / self._spread) ** 2).sum(axis=1)
        if (at := self._gaze(moment)) is not None:
            squared = ((boxes[:, :2] - at) ** 2).sum(axis=1)
            density -= 1.5 * np.log1p(3 * squared / self._gaze_error**2)  # its median is √3 times its scale
        return np.asarray(density)

    def in_frame(self, box: Floats) -> Box:
        """Convert to a `Box` in the pixels of the whole frame, which may have two views side by side."""
        (x, y), (right, bottom) = (
            np.clip(box[:2] + side * box[2:], 0, 1) * self._side for side in (-0.5, 0.5)
        )
        return Box(*map(float, (x + self._left, y, right - x, bottom - y)))

    def _in_view(self, box: Box) -> Floats:
        x, y, width, height = box._replace(x=box.x - self._left).scaled(1 / self._side, 1 / self._side)
        return np.array([x + width / 2, y + height / 2, width, height])

    def _gaze(self, moment: Moment) -> Floats | None:
        rows = moment.gaze.get(self._view, np.empty((0, 3)))
        recent = rows[rows[:, 0] >= -GAZE_WINDOW, 1:]
        return np.asarray(np.median(recent, axis=0)) if len(recent) else None


def _shapes(boxes: Floats) -> Floats:
    return np.hstack([boxes[:, :2], np.log(boxes[:, 2:].clip(1e-3))])
