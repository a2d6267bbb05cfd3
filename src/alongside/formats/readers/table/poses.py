"""A table of poses in 3D, as a ROS topic or a game engine exports it: its vertical axis, yaw and owner."""

import re
import shlex
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl

from alongside.errors import AlongsideError
from alongside.files.columns import key
from alongside.formats.common.plausibility import vertical_axis
from alongside.formats.readers.bags import naming
from alongside.formats.readers.table.columns import FoundColumn
from alongside.world.transforms.matrices import yaw_of
from alongside.world.transforms.quaternions import rotation_matrices

QUATERNION = re.compile(r"(.*(?:orientation|rotation|quaternion)|quat|rot|ori|q)([xyzw])")
ROS_POSITION = re.compile(r"field.*|(pose)+positionx")
ODOMETRY = {"odom", "odometry", "amcl"}


def refuse_other_up(
    path: Path, rows: pl.DataFrame, names: Mapping[str, str], found: Mapping[str, FoundColumn], unit: str
) -> None:
    """Refuse a table whose x or y seems to be vertical, unless the user gave that axis with a sign.

    `names` are the header's for x and y. The column z is found by replacing the y in that name.
    """
    wanted = key(re.sub(r"(?i)y(?!.*y)", "z", names["y"]))
    z = next((one for one in rows.columns if key(one) == wanted and rows[one].dtype.is_numeric()), None)
    if z is None or wanted in ("", key(names["y"])):
        return
    up = vertical_axis(rows.select("agent", "x", "y", z=z), unit)
    if up and not found[up].sign:
        left, right, kept = (shlex.quote(f"{up}={name}") for name in (z, f"-{z}", f"+{names[up]}"))
        raise AlongsideError(
            f"{path}: its agents spread along {z} and hardly along {names[up]}, so {names[up]} seems to be "
            f"the vertical axis. Give --columns {left} if the frame is left-handed, as in Unity, or "
            f"{right} if it is right-handed. If {z} is vertical, give --columns {kept}."
        )


def with_yaw(rows: pl.DataFrame) -> pl.DataFrame:
    """Add the yaw from a quaternion's columns, in a frame with z up. A planar one may have only z and w."""
    quaternions: dict[str, dict[str, str]] = {}
    for name, kind in rows.schema.items():
        if kind.is_numeric() and (part := QUATERNION.fullmatch(key(name))):
            quaternions.setdefault(part[1], {})[part[2]] = name
    whole = [parts for parts in quaternions.values() if {*parts} in ({*"xyzw"}, {*"zw"})]
    if len(whole) != 1:
        return rows
    parts = (rows[whole[0][axis]].to_numpy() if axis in whole[0] else np.zeros(len(rows)) for axis in "xyzw")
    return rows.with_columns(yaw=yaw_of(rotation_matrices(np.column_stack(list(parts)).astype(float))))


def kind_of_owner(path: Path, rows: pl.DataFrame, x_name: str) -> str | None:
    """The kind of the one agent in a table without ids. An exported ROS topic is judged as in a bag."""
    child = next((rows[name][0] for name in rows.columns if key(name).endswith("childframeid")), None)
    if child is None and not ROS_POSITION.fullmatch(key(x_name)):
        return naming.kind_of(path.stem) if naming.has_word(path.stem, ODOMETRY) else None
    is_own = child is not None or "posepose" in key(x_name) or naming.is_own_pose(path.stem)
    return naming.kind_of(str(child or ""), "") or naming.kind_of(path.stem, "robot" if is_own else "person")
