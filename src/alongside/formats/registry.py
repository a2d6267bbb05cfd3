"""The formats, and the options that their readers take."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import entry_points
from typing import NamedTuple, TypedDict

from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.files.source import Source
from alongside.formats.readers import (
    atc,
    bi3,
    deeplabcut,
    edinburgh,
    eth,
    jrdb,
    juelich,
    jupedsim,
    mot,
    navwareset,
    optitrack,
    peroi,
    qualisys,
    ros_map,
    rosbag,
    sdd,
    sleap,
    stored,
    thor,
    thor_magni,
    trajnetpp,
    ucy,
    ultralytics,
    vicon,
)
from alongside.formats.readers.table import reader as own_table
from alongside.world.scene import Scene
from alongside.world.workspace import Workspace

GROUP = "alongside.formats"  # of entry points


class Options(TypedDict, total=False):
    """None leaves an option out. Each but the last four goes to the readers that have such a parameter."""

    fps: float | None  # frame numbers per second
    unit: str | None  # of length
    columns: str | Sequence[str] | Mapping[str, str] | None  # what a table's columns mean
    scale: float | None  # metres per pixel
    homography: PathLike | None  # a file with the 3 × 3 matrix from pixels to metres, or a calibration
    pixels: str | None  # how the homography of a .vsp file takes them
    image_size: str | tuple[int, int] | None  # width and height, for positions that are shares of them
    point: str | Sequence[str] | None  # the body parts or markers that stand for a person
    confidence: float | None  # below which a body part counts as unseen
    topics: Sequence[str] | None  # of a bag
    frame: str | None  # the coordinate frame into which a bag's poses are brought
    odometry: PathLike | None  # the robot's poses, for labels that are relative to it
    predictions: bool | None  # False skips those in a log, which are most of it
    sheet: str | None  # of a workbook
    robot: str | Sequence[str] | None  # the agents that are robots
    speeds: str | None  # "any" accepts people who run or creep
    workspace: Workspace | PathLike | None  # or a ROS map's YAML file


class Format(NamedTuple):
    """A reader. `recognises` is shown every file and folder, so it should look only at a source's start."""

    recognises: Callable[[Source], bool]
    read: Callable[..., Scene]  # the source, and its options by keyword

    @property
    def options(self) -> frozenset[str]:
        return _parameters_after_first(self.read)


@functools.cache
def _parameters_after_first(function: Callable[..., Scene]) -> frozenset[str]:
    return frozenset(list(inspect.signature(function).parameters)[1:])


# The first that recognises a file reads it, so those with the most distinctive signatures come first.
FORMATS = {
    "alongside": Format(stored.is_scene, stored.read),
    "rosbag": Format(rosbag.recognises, rosbag.read),
    "jupedsim": Format(jupedsim.recognises, jupedsim.read),
    "ultralytics": Format(ultralytics.recognises, ultralytics.read),
    "peroi": Format(peroi.recognises, peroi.read),
    "navwareset": Format(navwareset.recognises, navwareset.read),
    "bi3": Format(bi3.recognises, bi3.read),
    "optitrack": Format(optitrack.recognises, optitrack.read),
    "thor": Format(thor.recognises, thor.read),
    "thor_magni": Format(thor_magni.recognises, thor_magni.read),
    "qualisys": Format(qualisys.recognises, qualisys.read),
    "vicon": Format(vicon.recognises, vicon.read),
    "deeplabcut": Format(deeplabcut.recognises, deeplabcut.read),
    "sleap": Format(sleap.recognises, sleap.read),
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


@functools.cache
def installed_formats() -> dict[str, Format]:
    """Other packages' formats. An entry point names a `Format`, or a module with its two functions."""
    found = {}
    for entry in entry_points(group=GROUP):
        remedy = f"Fix or uninstall the package that has {entry.value}."
        if entry.name in FORMATS:
            raise AlongsideError(f"The installed format {entry.name!r} has a built-in name. {remedy}")
        try:
            reader = entry.load()
            found[entry.name] = Format(reader.recognises, reader.read)
        except (ImportError, AttributeError) as error:
            raise AlongsideError(f"The format {entry.name!r} cannot be loaded: {error}. {remedy}") from error
    return found


def all_formats() -> dict[str, Format]:
    """Installed ones come first, since they know their own files better than the general readers do."""
    return installed_formats() | FORMATS
