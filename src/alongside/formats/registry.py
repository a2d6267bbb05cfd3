"""The formats, and the options that their readers take."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypedDict

from alongside.files.atomic import PathLike
from alongside.files.source import Source
from alongside.formats import eth, navwareset, own_table, peroi, stored
from alongside.world.scene import Scene
from alongside.world.workspace import Workspace


class Options(TypedDict, total=False):
    """None leaves an option out. Each but the last three goes to the readers that have such a parameter."""

    fps: float | None  # frame numbers per second
    unit: str | None  # of length
    columns: str | Sequence[str] | Mapping[str, str] | None  # what a table's columns mean
    scale: float | None  # metres per pixel
    homography: PathLike | None  # a file with the 3 × 3 matrix from pixels to metres
    topics: Sequence[str] | None  # of a bag
    frame: str | None  # the coordinate frame into which a bag's poses are brought
    odometry: PathLike | None  # the robot's poses, for labels that are relative to it
    sheet: str | None  # of a workbook
    robot: str | Sequence[str] | None  # the agents that are robots
    workspace: Workspace | PathLike | None  # or a ROS map's YAML file


class Format(NamedTuple):
    recognises: Callable[[Source], bool]
    read: Callable[..., Scene]  # the source, and its options by keyword

    @property
    def options(self) -> set[str]:
        return set(list(inspect.signature(self.read).parameters)[1:])


# The first that recognises a file reads it, so those with the plainest marks come first.
FORMATS = {
    "alongside": Format(stored.is_scene, stored.read),
    "peroi": Format(peroi.recognises, peroi.read),
    "navwareset": Format(navwareset.recognises, navwareset.read),
    "eth_ucy": Format(eth.is_eth_ucy, eth.read_eth_ucy),
    "obsmat": Format(eth.is_obsmat, eth.read_obsmat),
    "table": Format(own_table.recognises, own_table.read),
}
