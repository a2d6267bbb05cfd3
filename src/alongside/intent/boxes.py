"""A box in a frame."""

from typing import NamedTuple

from pydantic import FiniteFloat


class Box(NamedTuple):
    """In pixels from the top left of the task's frame, as CoMind's annotations have it."""

    x: FiniteFloat
    y: FiniteFloat
    width: FiniteFloat
    height: FiniteFloat

    def iou(self, other: "Box") -> float:
        across = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        down = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        if across <= 0 or down <= 0:
            return 0.0
        return across * down / (self.width * self.height + other.width * other.height - across * down)
