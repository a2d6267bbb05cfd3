"""A path of the user's, and how far along it the robot has come."""

import math

import numpy as np

from alongside.errors import AlongsideError
from alongside.jit import lean_kernel, routine
from alongside.world.arrays import Floats
from alongside.world.robot import Point

SPACING, LONGEST = 0.1, 20_000.0  # m
AHEAD = 90  # points of it that are looked at
TIE = 0.3  # m by which one pass of the path may be farther than another, and count as equally near
WINDING, SLACK = 1.3, 0.3  # a stretch doubles back once it is this many times its chord, plus these metres


class GivenPath:
    def __init__(self, corners: Floats, position: Point) -> None:
        if not np.isfinite(corners).all():
            raise AlongsideError("Every point of path must be finite.")
        along = np.append(0, np.linalg.norm(np.diff(corners, axis=0), axis=1).cumsum())
        if not along[-1] <= LONGEST:
            raise AlongsideError(f"path is {along[-1]:,.0f} m long, over {LONGEST:,.0f}. Pass its next part.")
        marks = np.linspace(0, along[-1], math.ceil(along[-1] / SPACING) + 1)
        self.corners = corners
        self._points = np.column_stack([np.interp(marks, along, values) for values in corners.T])
        self._done = _nearest_pass(self._points, position, 0)
        self._goal: Point | None = None
        self._last = len(marks) - 1

    @property
    def left(self) -> float:
        """The metres still to go."""
        return SPACING * max(self._last - self._done, 0)

    def left_after(self, stretch: Floats) -> float:
        return SPACING * max(self._last - self._done - len(stretch) + 1, 0)

    def aim_at(self, goal: Point) -> None:
        """The path ends where it passes the goal for the last time."""
        if goal != self._goal:
            self._goal, self._last = goal, _nearest_pass(self._points, goal, -1)

    def stretch(self, position: Point) -> tuple[Floats, bool]:
        """Move on to `position`. Return what comes next, and whether that ends because it doubles back."""
        self._done, end, doubles_back = _move_on(self._points, self._done, self._last, *position)
        return self._points[self._done : end], doubles_back

    def skip_stretch(self, stretch: Floats) -> None:
        self._done += len(stretch) - 1


@lean_kernel
def _move_on(points: Floats, done: int, last: int, x: float, y: float) -> tuple[int, int, bool]:
    least = np.inf
    for index in range(done, _stretch_end(points, done, last)[0]):
        dx, dy = points[index, 0] - x, points[index, 1] - y
        if dx * dx + dy * dy < least:
            done, least = index, dx * dx + dy * dy
    end, doubles_back = _stretch_end(points, done, last)
    return done, end, doubles_back


@routine
def _stretch_end(points: Floats, first: int, last: int) -> tuple[int, bool]:
    """A position cannot tell two passes of one place apart, so the path is followed one pass at a time."""
    end = first + 1
    while end <= last and end < first + AHEAD:
        for earlier in range(first, end):
            dx, dy = points[end, 0] - points[earlier, 0], points[end, 1] - points[earlier, 1]
            chord = (SPACING * (end - earlier) - SLACK) / WINDING  # at least
            if chord > 0 and dx * dx + dy * dy < chord * chord:
                return end, True
        end += 1
    return end, False


def _nearest_pass(points: Floats, point: Point, which: int) -> int:
    """The index at which the first (0) or last (-1) of the nearest passes is closest to a point."""
    distances = np.linalg.norm(points - point, axis=1)
    near = np.flatnonzero(distances < distances.min() + TIE)
    one_pass = np.split(near, np.flatnonzero(np.diff(near) > 1) + 1)[which]
    return int(one_pass[distances[one_pass].argmin()])
