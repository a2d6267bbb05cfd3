"""The tree of coordinate frames as it is now, with a few seconds of its past.

tf2 would do this with a thread of its own, and could not put a pose topic in the place of a missing link.
"""

import math
from bisect import bisect_right
from collections import deque
from operator import itemgetter

import numpy as np

from alongside.ros.messages import Body, StopError
from alongside.world.arrays import Floats
from alongside.world.transforms.single import as_matrix, interpolate
from alongside.world.transforms.tree import FrameTree

KEPT = 1000  # transforms of one link
AHEAD = 3.0  # s by which a link may be newer than what it places; AMCL dates its transform 1 s ahead
FORGET_AFTER = 60.0  # s; people's frames come and go
IDENTITY = np.eye(4)


class Edge:
    """A frame's pose in its parent."""

    def __init__(self, body: Body, is_static: bool = False) -> None:
        self.child, self.parent, self.is_static = body.name, body.frame, is_static
        self._history = deque([(body.stamp, body.pose)], KEPT)

    @property
    def stamp(self) -> float:
        return math.inf if self.is_static else self._history[-1][0]

    def after(self, body: Body) -> "Edge":
        """This edge with one more transform, or a new one if that is of another parent or clock."""
        if (body.name, body.frame) != (self.child, self.parent) or abs(body.stamp - self.stamp) > AHEAD:
            return Edge(body)
        if body.stamp == self.stamp:
            self._history.pop()
        elif body.stamp < self.stamp:
            return self
        self._history.append((body.stamp, body.pose))
        return self

    def at(self, stamp: float, timeout: float) -> Floats:
        """As a matrix: interpolated, or the newest if that is at most `timeout` older."""
        if not (self.is_static or -AHEAD <= stamp - self.stamp <= timeout):
            wrong = "stale" if stamp > self.stamp else "stamped in the future"
            raise StopError(f"the transform from {self.child} to {self.parent} is {wrong}")
        later = bisect_right(self._history, stamp, key=itemgetter(0))
        last = len(self._history) - 1
        (start, before), (end, after) = self._history[max(later - 1, 0)], self._history[min(later, last)]
        for pose in (before, after):
            if not (math.isfinite(sum(pose)) and math.hypot(*pose[3:])):
                raise StopError(
                    f"the pose of {self.child} in {self.parent} is not finite, or has no orientation"
                )
        if before == after or start == stamp:
            return as_matrix(before)
        return as_matrix(interpolate(before, after, (stamp - start) / (end - start)))


class Frames(FrameTree[Edge]):
    def __init__(self, world: str, timeout: float) -> None:
        self._world, self._timeout = world, timeout
        super().__init__()
        self._robot: Edge | None = None  # from the pose topic

    def add(self, body: Body, now: float, is_static: bool) -> None:
        if body.name not in self.links:
            self._forget(now - FORGET_AFTER)
        known = None if is_static else self.links.get(body.name)
        self.links[body.name] = known.after(body) if known else Edge(body, is_static)

    def add_robot(self, body: Body) -> None:
        self._robot = self._robot.after(body) if self._robot else Edge(body)

    def forget_motion(self) -> None:
        """Static transforms stay, as they are sent only once."""
        self._robot = None
        self._forget(math.inf)

    def place(self, frame: str, stamp: float, *, on_robot: bool = False) -> Floats:
        """From a frame to the world: by tf, or by the pose topic if `on_robot` or tf has no way."""
        matrix = IDENTITY
        for edge, upwards in self._way(frame, on_robot):
            step = edge.at(stamp, self._timeout)
            matrix = (step if upwards else np.linalg.inv(step)) @ matrix
        return matrix

    def known_until(self, frame: str) -> float:
        """The stamp of the oldest link between a frame and the world."""
        return min((edge.stamp for edge, _ in self._way(frame, False)), default=math.inf)

    def is_fixed(self, frame: str) -> bool:
        """Whether a frame stays behind when the robot moves. REP 105's `odom` does, although it drifts."""
        drifting = self.chain("odom") + (self.chain(self._robot.parent) if self._robot else [])
        return all(edge.is_static or edge.child in drifting for edge, _ in self._way(frame, False))

    def _way(self, frame: str, on_robot: bool) -> list[tuple[Edge, bool]]:
        if not on_robot and (way := self._between(frame, self._world)) is not None:
            return way
        ends = frame, self._world
        if robot := self._robot:
            first, second = self._between(frame, robot.child), self._between(robot.parent, self._world)
            if first is not None and second is not None:
                return [*first, (robot, True), *second]
            if first is not None or on_robot:
                ends = (frame, robot.child) if first is None else (robot.parent, self._world)
        raise StopError(
            f"no transform relates the frame {ends[0]!r} to {ends[1]!r}; publish one, or change [frames]"
        )

    def _between(self, frame: str, target: str) -> list[tuple[Edge, bool]] | None:
        if self.root(frame) != self.root(target):
            return None
        return [(self.links[name], upwards) for name, upwards in self.steps(frame, target)]

    def _forget(self, before: float) -> None:
        self.links = {name: edge for name, edge in self.links.items() if edge.stamp >= before}
