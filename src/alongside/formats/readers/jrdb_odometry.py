"""The poses of JRDB's robot, in the JSON files that the Human Scene Transformer's authors publish."""

import re
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field, StringConstraints

from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.files.json_file import read_json
from alongside.formats.common.rows import LARGEST
from alongside.world.transforms.quaternions import Poses, normalised

SEQUENCE = re.compile(r"(.+)-\d{4}-\d\d-\d\d_\d+")  # the place, the day and a number

Coordinate = Annotated[float, Field(ge=-LARGEST, le=LARGEST)]
Cloud = Annotated[str, StringConstraints(pattern=r"^[0-9]{1,9}\.pcd$")]  # a frame, by its point cloud's file


@dataclass
class Vector:
    x: Coordinate
    y: Coordinate
    z: Coordinate


@dataclass
class Quaternion(Vector):
    w: Coordinate


@dataclass
class LoggedPose:
    position: Vector
    orientation: Quaternion


@dataclass
class Odometry:
    odometry: dict[Cloud, LoggedPose]


def frame_of(cloud: str) -> int:
    return int(cloud.removesuffix(".pcd"))


def find_odometry(labels: Path, given: PathLike | None) -> Path | None:
    """In a given file or folder, or under processed/ beside train_dataset/labels/labels_3d."""
    name = f"{labels.stem}.json"
    if given is None:
        in_tree = labels.parts[-3:-1] == ("labels", "labels_3d") and len(labels.parents) > 3
        folders = sorted(labels.parents[3].glob("processed/odo*")) if in_tree else []
        places = (folder / part / name for folder in folders for part in ("", "train", "test"))
        return next(filter(Path.is_file, places), None)
    path = Path(given) / name if Path(given).is_dir() else Path(given)
    if path.stem != labels.stem and SEQUENCE.fullmatch(path.stem) and SEQUENCE.fullmatch(labels.stem):
        raise AlongsideError(
            f"{path} is the odometry of another sequence than {labels.name}. "
            "Give its own, or the folder that holds them all, with --odometry (odometry=)."
        )
    return path


def read_odometry(path: Path, frames: list[int]) -> Poses:
    logged = {frame_of(cloud): pose for cloud, pose in read_json(path, Odometry).odometry.items()}
    for frame in frames:
        if frame not in logged or not any(astuple(logged[frame].orientation)):
            raise AlongsideError(f"{path} has no pose for frame {frame}. Give the whole sequence's odometry.")
    positions, rotations = zip(*(astuple(logged[frame]) for frame in frames), strict=True)
    return Poses(np.array(positions), normalised(np.array(rotations)))
