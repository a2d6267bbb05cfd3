"""Where a bag's scanners were, by its transforms and odometry."""

from pathlib import Path

import numpy as np

from alongside.errors import AlongsideError
from alongside.formats.common.ros_types import ODOMETRY, TRANSFORMS
from alongside.formats.readers.bags.frames import IDENTITY, Tree
from alongside.formats.readers.bags.messages import Bag
from alongside.world.arrays import Floats, Ints
from alongside.world.transforms.matrices import yaw_of

LEVEL = 0.9  # the cosine of the tilt beyond which a scanner does not sweep the floor's plane


def read_tree(bag: Bag) -> Tree:
    tree = Tree(
        bag.path, bag.streams([name for name, topic in bag.topics.items() if topic.type in TRANSFORMS])
    )
    for stream in bag.streams([name for name, topic in bag.topics.items() if topic.type == ODOMETRY]):
        tree.adopt(stream)
    return tree


def world_frame(path: Path, tree: Tree, frames: dict[str, str], asked: str | None) -> str:
    root, *others = {tree.root(frame) for frame in frames.values()}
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


def place_scanner(path: Path, tree: Tree, stamps: Ints, frame: str, base: str, world: str) -> Floats:
    """For each stamp: the base's x, y and yaw, the scanner's on it, and how far its z axis points up."""
    robot, mount = tree.carry(IDENTITY, stamps, base, world), tree.carry(IDENTITY, stamps, frame, base)
    if (abs(up := mount[:, 2, 2]) < LEVEL).all():
        raise AlongsideError(f"{path}: the scanner {frame} is not level. Choose others with --topics.")
    return np.column_stack([*_flat(robot), *_flat(mount), up])


def _flat(poses: Floats) -> tuple[Floats, Floats]:
    return poses[:, :2, 3], yaw_of(poses)
