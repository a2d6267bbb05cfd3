"""A buffer of the last few seconds of tf.

tf2's buffer needs a thread of its own, and cannot use a pose topic in place of a missing transform.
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

HISTORY_LENGTH = 1000  # transforms of one link
MAX_LEAD = 3.0  # s by which a transform may be newer than a message; AMCL stamps its own 1 s ahead
FORGET_AFTER = 60.0  # s; people's frames come and go
IDENTITY = np.eye(4)


class TransformHistory:
    """A frame's pose in its parent, over time."""

    def __init__(self, body: Body, is_static: bool = False) -> None:
        self.child, self.parent, self.is_static = body.name, body.frame, is_static
        self._history = deque([(body.stamp, body.pose)], HISTORY_LENGTH)

    @property
    def stamp(self) -> float:
        return math.inf if self.is_static else self._history[-1][0]

    def extended(self, body: Body) -> "TransformHistory":
        """This history with one more transform, or a new history if the parent or the clock has changed."""
        if (body.name, body.frame) != (self.child, self.parent) or abs(body.stamp - self.stamp) > MAX_LEAD:
            return TransformHistory(body)
        if body.stamp == self.stamp:
            self._history.pop()
        elif body.stamp < self.stamp:
            return self
        self._history.append((body.stamp, body.pose))
        return self

    def at(self, stamp: float, timeout: float) -> Floats:
        """The pose at `stamp`, as a matrix. After the newest transform, that holds for `timeout`."""
        if not (self.is_static or -MAX_LEAD <= stamp - self.stamp <= timeout):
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


class TransformBuffer(FrameTree[TransformHistory]):
    def __init__(self, world: str, timeout: float) -> None:
        self._world, self._timeout = world, timeout
        super().__init__()
        self._robot: TransformHistory | None = None  # from the pose topic

    def add(self, body: Body, now: float, is_static: bool) -> None:
        if body.name not in self.links:
            self._forget(now - FORGET_AFTER)
        known = None if is_static else self.links.get(body.name)
        self.links[body.name] = known.extended(body) if known else TransformHistory(body, is_static)

    def add_robot(self, body: Body) -> None:
        self._robot = self._robot.extended(body) if self._robot else TransformHistory(body)

    def forget_motion(self) -> None:
        """Static transforms stay, as they are sent only once."""
        self._robot = None
        self._forget(math.inf)

    def to_world(self, frame: str, stamp: float, *, on_robot: bool = False) -> Floats:
        """The 4 by 4 transform: through tf, or through the pose topic if `on_robot` or tf lacks a link."""
        matrix = IDENTITY
        for link, upwards in self._route_to_world(frame, on_robot):
            step = link.at(stamp, self._timeout)
            matrix = (step if upwards else np.linalg.inv(step)) @ matrix
        return matrix

    def known_until(self, frame: str) -> float:
        """The latest time for which every transform between a frame and the world is known."""
        return min((link.stamp for link, _ in self._route_to_world(frame, False)), default=math.inf)

    def is_fixed(self, frame: str) -> bool:
        """Whether a frame is fixed to the world. REP 105's `odom` counts as fixed, although it drifts."""
        drifting = self.chain("odom") + (self.chain(self._robot.parent) if self._robot else [])
        return all(link.is_static or link.child in drifting for link, _ in self._route_to_world(frame, False))

    def _route_to_world(self, frame: str, on_robot: bool) -> list[tuple[TransformHistory, bool]]:
        if not on_robot and (route := self._between(frame, self._world)) is not None:
            return route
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

    def _between(self, frame: str, target: str) -> list[tuple[TransformHistory, bool]] | None:
        if self.root(frame) != self.root(target):
            return None
        return [(self.links[name], upwards) for name, upwards in self.steps(frame, target)]

    def _forget(self, before: float) -> None:
        self.links = {name: link for name, link in self.links.items() if link.stamp >= before}
