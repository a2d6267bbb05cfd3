"""A bounding box in a frame."""

from typing import NamedTuple

from pydantic import FiniteFloat


class Box(NamedTuple):
    """In pixels from the top left of the task's frame, as CoMind's annotations have it."""

    x: FiniteFloat
    y: FiniteFloat
    width: FiniteFloat
    height: FiniteFloat

    @property
    def corners(self) -> tuple[float, float, float, float]:
        return self.x, self.y, self.x + self.width, self.y + self.height

    def scaled(self, across: float, down: float) -> "Box":
        return Box(self.x * across, self.y * down, self.width * across, self.height * down)

    def iou(self, other: "Box") -> float:
        """Intersection over union. It is computed from the corners, to round as CoMind's scorer does."""
        (left, top, right, bottom), (x1, y1, x2, y2) = self.corners, other.corners
        if right <= x1 or x2 <= left or bottom <= y1 or y2 <= top:
            return 0.0
        # Calls of min and max would take a tenth of the time of scoring.
        across = (right if right < x2 else x2) - (left if left > x1 else x1)
        shared = across * ((bottom if bottom < y2 else y2) - (top if top > y1 else y1))
        return shared and shared / ((right - left) * (bottom - top) + (x2 - x1) * (y2 - y1) - shared)
