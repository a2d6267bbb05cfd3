"""How each family of models writes a box, and at what size it is shown a frame."""

import math
import re
from typing import Any, NamedTuple

from alongside.checks import check_choice, check_count
from alongside.intent.boxes import Box
from alongside.intent.tasks import ANTICIPATION, Task

PATCH = 28  # pixels across a visual token of Claude and Qwen2.5-VL


class Convention(NamedTuple):
    """A box as two corners, scaled to 0..`grid` over the image, or in pixels if there is no grid."""

    name: str
    grid: int | None = None
    y_first: bool = False
    patches: int | None = (
        None  # the most visual tokens. A server would shrink a larger image, and shift boxes
    )

    def within(self, pixels: int | None) -> "Convention":
        """This convention, for images of at most that many pixels."""
        if pixels is None:
            return self
        check_count("max pixels", pixels, 64 * 64, 10**8)
        return self._replace(patches=min(pixels // PATCH**2, self.patches or pixels))

    def image_size(self, task: Task) -> tuple[int, int]:
        if self.patches is None:
            return task.size
        width, height = task.size
        scale = min(1 / PATCH, math.sqrt(self.patches / (width * height)))
        return int(width * scale) * PATCH, int(height * scale) * PATCH

    def extent(self, task: Task) -> tuple[int, int]:
        """The x and y of the image's lower right corner."""
        return (self.grid, self.grid) if self.grid else self.image_size(task)

    def read(self, said: Any, task: Task) -> Box | None:
        """Convert a model's box to the task's pixels, rounding as CoMind's scorer does. None if invalid."""
        if not isinstance(said, list):
            return None
        try:
            x1, y1, x2, y2 = self._swapped(*map(float, said))
        except (TypeError, ValueError, OverflowError):
            return None
        if not (x1 < x2 and y1 < y2 and math.isfinite((x2 - x1) * (y2 - y1))):
            return None
        (across, down), (width, height) = self.extent(task), task.size
        if (across, down) == task.size:
            return Box(x1, y1, x2 - x1, y2 - y1)
        x1, y1, x2, y2 = x1 / across, y1 / down, x2 / across, y2 / down
        return Box(x1, y1, x2 - x1, y2 - y1).scaled(width, height)

    def write(self, box: Box, task: Task) -> list[float]:
        (across, down), (width, height) = self.extent(task), task.size
        return list(self._swapped(*box.scaled(across / width, down / height).corners))

    def _swapped(self, a: float, b: float, c: float, d: float) -> tuple[float, float, float, float]:
        return (b, a, d, c) if self.y_first else (a, b, c, d)


CONVENTIONS = {
    one.name: one
    for one in (
        Convention("xyxy_pixels"),
        Convention("xyxy_1000", grid=1000),
        Convention("yxyx_1000", grid=1000, y_first=True),
        Convention("xyxy_999", grid=999),
        Convention("claude", patches=1568),
        Convention("qwen2.5", patches=1280),
    )
}
_FAMILIES = {
    r"claude": "claude",
    r"gemini|gemma": "yxyx_1000",
    r"qwen-?2[._-]?5": "qwen2.5",
    r"gpt|^o\d": "xyxy_999",
}


def convention_named(name: str) -> Convention:
    check_choice("boxes", name, CONVENTIONS)
    return CONVENTIONS[name]


def family_convention(model: str) -> Convention:
    """Choose by the model's name. Unknown models get Qwen3-VL's grid, which resizing does not affect."""
    known = (name for pattern, name in _FAMILIES.items() if re.search(pattern, model, re.IGNORECASE))
    return CONVENTIONS[next(known, "xyxy_1000")]


def released_convention(task: Task) -> Convention:
    """The convention of the official answer files."""
    return CONVENTIONS["yxyx_1000" if task == ANTICIPATION else "xyxy_pixels"]
