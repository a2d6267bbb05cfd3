"""The tree of coordinate frames, and transforming poses between them."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import numpy as np

from alongside.errors import AlongsideError
from alongside.formats.readers.bags.messages import Stream
from alongside.world.arrays import Floats, Ints
from alongside.world.scene import GAP_IN_STEPS, LONGEST_STEP
from alongside.world.transforms.matrices import inverse
from alongside.world.transforms.quaternions import Poses
from alongside.world.transforms.tree import FrameTree

IDENTITY = Poses(np.zeros((1, 3)), np.array([[0.0, 0.0, 0.0, 1.0]]))
STILL = 1e-3  # m, and about half as many radians: a link that changes less over a gap has not moved


class Link:
    """A frame's pose in its parent, through time."""

    def __init__(self, stream: Stream) -> None:
        self.parent, self.topic = stream.key.frame, stream.key.topic
        self.is_static = self.topic.endswith("tf_static")
        # As in tf2: broken transforms and repeated stamps are ignored, and the last static one holds.
        valid = np.flatnonzero(np.isfinite(np.hstack(stream.poses)).all(axis=1))
        rows = valid[-1:] if self.is_static else valid[np.unique(stream.stamps[valid], return_index=True)[1]]
        self.stamps, self.poses = stream.stamps[rows], stream.poses.take(rows)
        self.ignored = len(stream.stamps) - len(rows)

    @cached_property
    def is_constant(self) -> bool:
        """ROS 1 often repeats a fixed transform on /tf."""
        return len(self.stamps) > 0 and all((part == part[0]).all() for part in self.poses)

    def at(self, stamps: Ints) -> Poses:
        """NaN before the first transform, after the last, and within a gap over which it moved."""
        if self.is_constant:
            return self.poses.take(np.zeros(1, int))
        if not len(self.stamps):
            return Poses(IDENTITY.position * np.nan, IDENTITY.rotation)
        before = np.maximum(self.stamps.searchsorted(stamps, side="right") - 1, 0)
        after = np.minimum(self.stamps.searchsorted(stamps), len(self.stamps) - 1)
        first, last = self.poses.take(before), self.poses.take(after)
        span = self.stamps[after] - self.stamps[before]
        poses = first.towards(last, (stamps - self.stamps[before]) / np.maximum(span, 1) * (span > 0))
        moved = abs(np.hstack(first) - np.hstack(last)).max(axis=1) > STILL
        outside = (stamps < self.stamps[0]) | (stamps > self.stamps[-1])
        poses.position[outside | (moved & (span > self._longest_step))] = np.nan
        return poses

    @cached_property
    def _longest_step(self) -> float:
        return max(LONGEST_STEP * 1e9, GAP_IN_STEPS * float(np.median(np.diff(self.stamps))))


class BagFrameTree(FrameTree[Link]):
    def __init__(self, path: Path, transforms: Iterable[Stream]) -> None:
        self._path = path
        self._claims: dict[str, list[Link]] = defaultdict(list)
        for stream in sorted(transforms, key=lambda stream: -len(stream.stamps)):
            self._claims[stream.key.child].append(Link(stream))
        self.links = {child: claims[0] for child, claims in self._claims.items()}

    @property
    def frames(self) -> set[str]:
        return {*self.links, *(link.parent for link in self.links.values())}

    def add_if_missing(self, stream: Stream) -> None:
        """Odometry and the like stand in for a transform that the bag lacks."""
        _, frame, child, *_ = stream.key
        if child and child not in self.links and child not in self.chain(frame):
            self.links[child] = Link(stream)

    def timing_link(self, frame: str) -> Link | None:
        """The link that gives a frame its stamps: the nearest above it that moves, or else is republished."""
        timed = [link for name in self.chain(frame)[:-1] if not (link := self.links[name]).is_static]
        return min(timed, key=lambda link: link.is_constant, default=None)

    def transform(self, poses: Poses, stamps: Ints, frame: str, target: str) -> Floats:
        """Poses in `frame`, as (stamps, 4, 4) in `target`. Only the links between the two are used."""
        matrices = poses.matrices()
        for name, upwards in self.steps(frame, target):
            step = self._only_link(name).at(stamps).matrices()
            matrices = (step if upwards else inverse(step)) @ matrices
        return np.broadcast_to(matrices, (len(stamps), 4, 4))

    def _only_link(self, frame: str) -> Link:
        link = self.links[frame]
        for other in self._claims[frame][1:]:
            is_same = link.is_constant and other.is_constant and link.parent == other.parent
            if not (is_same and np.allclose(np.hstack(link.poses)[0], np.hstack(other.poses)[0])):
                raise AlongsideError(
                    f"{self._path}: the frame {frame} is placed both in {link.parent} by /{link.topic} and "
                    f"in {other.parent} by /{other.topic}. With --topics (topics=), choose one robot's tf "
                    "topic, or topics that do without this frame."
                )
        return link
