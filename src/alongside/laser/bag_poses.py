"""Where a bag's robot and its scanners were, by the bag's transforms and odometry."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from alongside.errors import AlongsideError
from alongside.formats.common.ros_types import ODOMETRY, TRANSFORMS
from alongside.formats.readers.bags.frames import IDENTITY, BagFrameTree
from alongside.formats.readers.bags.messages import Bag
from alongside.formats.readers.bags.naming import WORLDS, has_word, is_base
from alongside.laser.scan import LEVEL, Transform
from alongside.world.arrays import Ints
from alongside.world.transforms.matrices import yaw_of


class Placement(NamedTuple):
    robot: Transform  # in the world
    mount: Transform  # the scanner, on the robot
    upside_down: bool


class ScannerPoses:
    """`frames` has the frame of each topic of scans. `world` is by default the root of their tree."""

    def __init__(self, bag: Bag, frames: dict[str, str], world: str | None) -> None:
        self._path, self._frames, self._tree = bag.path, frames, _read_tree(bag)
        self.world = _world_frame(bag.path, self._tree, frames, world)
        chain = self._tree.chain(next(iter(frames.values())))
        self.base = next(filter(is_base, chain), chain[0])
        links = [self._tree.links[name] for name, _ in self._tree.steps(chain[0], self.world)]
        # Otherwise the tree describes only the robot's body, and does not say how the robot moved.
        self.has_odometry = has_word(self.world, WORLDS) or not all(link.is_constant for link in links)

    def at(self, topic: str, stamps: Ints) -> Iterator[Placement | None]:
        """One for each stamp, or None where no transform covers it."""
        robot, scanner = (
            self._tree.transform(IDENTITY, stamps, frame, self.world)
            for frame in (self.base, self._frames[topic])
        )
        if (abs(up := scanner[:, 2, 2]) < LEVEL).all():
            raise AlongsideError(
                f"{self._path}: the scanner {self._frames[topic]} is not level. Choose others with --topics."
            )
        in_plane = [np.column_stack([poses[:, :2, 3], yaw_of(poses)]) for poses in (robot, scanner)]
        for base, own, height in zip(*in_plane, up.tolist(), strict=True):
            pose, is_known = Transform.of(*base), np.isfinite([base, own]).all()
            yield Placement(pose, pose.inverse().then(Transform.of(*own)), height < 0) if is_known else None


def _read_tree(bag: Bag) -> BagFrameTree:
    transforms = [name for name, topic in bag.topics.items() if topic.type in TRANSFORMS]
    tree = BagFrameTree(bag.path, bag.streams(transforms))
    for stream in bag.streams([name for name, topic in bag.topics.items() if topic.type == ODOMETRY]):
        tree.add_if_missing(stream)
    return tree


def _world_frame(path: Path, tree: BagFrameTree, frames: dict[str, str], asked: str | None) -> str:
    root, *others = set(map(tree.root, frames.values()))
    if others:
        listed = ", ".join(f"/{topic} in {frame}" for topic, frame in frames.items())
        raise AlongsideError(
            f"{path} has scans in frames that no transform connects: {listed}. "
            "Choose with --topics, or record /tf_static too."
        )
    world = root if asked is None else asked.lstrip("/")
    if tree.root(world) != root:
        raise AlongsideError(f"{path}: no transform connects {world} to the scans. Leave out --frame.")
    return world
