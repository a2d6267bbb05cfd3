"""JRDB's 3D labels, and the CSV that JRDB-Traj makes of them. Both are relative to the moving robot."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.files.columns import WHOLE, Column, number_in
from alongside.files.json_file import read_json
from alongside.files.source import Source
from alongside.formats.common.rows import to_scene, without_lost
from alongside.formats.readers.jrdb_odometry import (
    SEQUENCE,
    Cloud,
    Coordinate,
    find_odometry,
    frame_of,
    read_odometry,
)
from alongside.world.scene import Scene
from alongside.world.transforms.matrices import moved, yaw_of
from alongside.world.transforms.quaternions import Poses

FPS = 15.0
TRAJ_STEP = 6  # frames between JRDB-Traj's rows


@dataclass
class LabelBox:
    cx: Coordinate
    cy: Coordinate
    cz: Coordinate


@dataclass
class PersonLabel:
    label_id: str
    box: LabelBox


@dataclass
class Labels:
    labels: dict[Cloud, list[PersonLabel]]


def recognises(source: Source) -> bool:
    if _is_json(source):
        return all(mark in source.start for mark in (b'"labels"', b'.pcd"', b'"label_id"', b'"cx"'))
    table = source.table
    if (
        table is None
        or len(table.span) != 5
        or any(len(list(filter(None, row))) == 5 for row in table.headers)
    ):
        return False
    frames, seen = ([number_in(cell) for cell in table.sampled(table.span[at])] for at in (0, -1))
    return 1 in seen and set(seen) <= {0, 1, None} and all((n or 0) % TRAJ_STEP == 0 for n in frames)


def read(source: Source, *, fps: float = FPS, odometry: PathLike | None = None) -> Scene:
    """`odometry` is a file or a folder of them. Without any, the robot stays at the origin."""
    path = source.path.parent.resolve() / source.path.name
    listed, frames = _labels(source.path) if _is_json(source) else _traj(source)
    people, left_out = without_lost(listed)
    robot = pl.DataFrame({"frame": frames}, {"frame": WHOLE}).with_columns(x=0.0, y=0.0, yaw=0.0)
    arguments: dict[str, Any] = {"format": "jrdb", "fps": fps, "frame": "robot"}
    if (file := find_odometry(path, odometry)) and frames:
        people, robot = _in_fixed_frame(people, frames, read_odometry(file, frames))
        arguments |= {"frame": "odometry", "odometry": file.name}
    rows = pl.concat([people.drop("z"), robot.with_columns(agent=pl.lit("robot"))], how="diagonal")
    agents = pl.DataFrame({"agent": "robot", "kind": "robot", "robot_type": "JackRabbot"})
    sequence = SEQUENCE.fullmatch(path.stem)
    return to_scene(
        source.path,
        rows.with_columns(time=pl.col("frame") / fps).drop("frame"),
        arguments,
        agents,
        site=sequence[1] if sequence else None,
        split=next((part for part in ("train", "test") if f"{part}_dataset" in path.parts), None),
        left_out=left_out,
    )


def _is_json(source: Source) -> bool:
    return re.match(rb"(\xef\xbb\xbf)?\s*\{", source.start) is not None


def _labels(path: Path) -> tuple[pl.DataFrame, list[int]]:
    """A box's rot_z is left out, since the data set's users disagree on where it starts and how it turns."""
    clouds = read_json(path, Labels).labels
    rows = [
        (
            frame_of(cloud),
            label.label_id.strip().removeprefix("pedestrian:"),
            label.box.cx,
            label.box.cy,
            label.box.cz,
        )
        for cloud, labels in clouds.items()
        for label in labels
    ]
    schema = pl.Schema({"frame": WHOLE, "agent": pl.String()} | dict.fromkeys("xyz", pl.Float64()))
    return pl.DataFrame(rows, schema, orient="row"), sorted(set(map(frame_of, clouds)))


def _traj(source: Source) -> tuple[pl.DataFrame, list[int]]:
    """Frame, id, x, y, and 1 or 0 for whether the person is there. One who is not is at nan, nan."""
    table = source.required_table()
    if len(table.span) != 5:
        raise AlongsideError(f"{source.path} has {len(table.span)} columns. Expected frame, id, x, y, seen.")
    frame, agent, x, y, _ = table.span
    whole = {"frame": Column(frame, WHOLE), "agent": Column(agent, WHOLE)}
    rows = table.read(whole | {"x": Column(x, optional=True), "y": Column(y, optional=True)})
    return rows.with_columns(pl.col("agent").cast(pl.String), z=0.0), sorted(rows["frame"].unique())


def _in_fixed_frame(
    people: pl.DataFrame, frames: list[int], robot: Poses
) -> tuple[pl.DataFrame, pl.DataFrame]:
    poses = robot.matrices()
    seen_from = poses[np.searchsorted(frames, people["frame"].to_numpy())]
    x, y, _ = moved(seen_from, people.select(*"xyz").to_numpy()).T
    track = {"x": robot.position[:, 0], "y": robot.position[:, 1], "yaw": yaw_of(poses)}
    return people.with_columns(x=x, y=y), pl.DataFrame({"frame": frames, **track})
