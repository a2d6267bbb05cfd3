"""The formats, and the options that their readers take."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypedDict

from alongside.files.atomic import PathLike
from alongside.files.source import Source
from alongside.formats.readers import (
    atc,
    bi3,
    edinburgh,
    eth,
    jrdb,
    juelich,
    mot,
    navwareset,
    optitrack,
    own_table,
    peroi,
    ros_map,
    rosbag,
    sdd,
    stored,
    thor,
    thor_magni,
    trajnetpp,
    ucy,
)
from alongside.world.scene import Scene
from alongside.world.workspace import Workspace


class Options(TypedDict, total=False):
    """None leaves an option out. Each but the last four goes to the readers that have such a parameter."""

    fps: float | None  # frame numbers per second
    unit: str | None  # of length
    columns: str | Sequence[str] | Mapping[str, str] | None  # what a table's columns mean
    scale: float | None  # metres per pixel
    homography: PathLike | None  # a file with the 3 × 3 matrix from pixels to metres
    pixels: str | None  # how the homography of a .vsp file takes them
    topics: Sequence[str] | None  # of a bag
    frame: str | None  # the coordinate frame into which a bag's poses are brought
    odometry: PathLike | None  # the robot's poses, for labels that are relative to it
    predictions: bool | None  # False skips those in a log, which are most of it
    sheet: str | None  # of a workbook
    robot: str | Sequence[str] | None  # the agents that are robots
    speeds: str | None  # "any" accepts people who run or creep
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
    "rosbag": Format(rosbag.recognises, rosbag.read),
    "peroi": Format(peroi.recognises, peroi.read),
    "navwareset": Format(navwareset.recognises, navwareset.read),
    "bi3": Format(bi3.recognises, bi3.read),
    "optitrack": Format(optitrack.recognises, optitrack.read),
    "thor": Format(thor.recognises, thor.read),
    "thor_magni": Format(thor_magni.recognises, thor_magni.read),
    "jrdb": Format(jrdb.recognises, jrdb.read),
    "vsp": Format(ucy.recognises, ucy.read),
    "trajnetpp": Format(trajnetpp.recognises, trajnetpp.read),
    "edinburgh": Format(edinburgh.recognises, edinburgh.read),
    "juelich": Format(juelich.recognises, juelich.read),
    "sdd": Format(sdd.recognises, sdd.read),
    "mot": Format(mot.recognises, mot.read),
    "atc": Format(atc.recognises, atc.read),
    "eth_ucy": Format(eth.is_eth_ucy, eth.read_eth_ucy),
    "obsmat": Format(eth.is_obsmat, eth.read_obsmat),
    "table": Format(own_table.recognises, own_table.read),
    "ros_map": Format(lambda source: False, ros_map.read),  # in a folder of scenes, a map is not one of them
}
