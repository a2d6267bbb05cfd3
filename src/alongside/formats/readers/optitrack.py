"""The rigid bodies in a CSV export of OptiTrack's Motive."""

from collections import defaultdict

import numpy as np
import polars as pl
import scipy

from alongside.errors import AlongsideError
from alongside.files.columns import key
from alongside.files.source import Source
from alongside.formats.common.mocap import MocapExport, MocapFrames, has_entry, joined
from alongside.formats.common.plausibility import vertical_axis
from alongside.formats.common.rows import UNITS, to_scene
from alongside.world.arrays import Floats
from alongside.world.scene import Scene
from alongside.world.transforms.quaternions import rotation_matrices

LENGTHS = {"meters": "m", "centimeters": "cm", "millimeters": "mm"}

Axes = dict[str, int]  # the columns of a position or a rotation, by x, y, z and w


def recognises(source: Source) -> bool:
    return has_entry(source, "format version") and any(
        "length units" in line.lower() for line in source.lines
    )


def read(source: Source, *, unit: str | None = None) -> Scene:
    """Motive has Y up, so the floor is (X, -Z). Yaw is the direction of a body's own X axis."""
    export = MocapExport(source)
    unit = unit or LENGTHS.get(key(export.value("Length Units")))
    if unit is None:
        raise AlongsideError(f"{source.path} names no known unit. Give --unit (unit=): {', '.join(UNITS)}.")
    positions, rotations = _rigid_bodies(export)
    indices = [at for axes in (*positions.values(), *rotations.values()) for at in axes.values()]
    is_whole = export.value("Capture Frame Rate") == export.value("Export Frame Rate")
    frames = export.read(indices, "Total Exported Frames" if is_whole else None)

    tracks = []
    for name, axes in positions.items():
        position = frames.tracked(axes[axis] for axis in "xyz")
        turn = rotations.get(name)
        yaw = _yaw(frames, turn, _rotation_order(export, turn)) if turn else None
        track = frames.track(name, position[:, 0], -position[:, 2], yaw)
        tracks.append(track.with_columns(z=pl.Series(position[:, 1], nan_to_null=True)))
    rows, left_out = joined(tracks)
    if vertical_axis(rows, unit):
        raise AlongsideError(
            f"{source.path}: its bodies spread along Y and hardly along another axis, so Y is not up. "
            "Export it again with Motive's default axis convention."
        )
    # The start is a local time without its zone, so it gives no Unix time.
    arguments = {"format": "optitrack", "unit": unit, "captured": export.value("Capture Start Time") or None}
    return to_scene(source.path, rows.drop("z"), arguments, left_out=left_out)


def _rigid_bodies(export: MocapExport) -> tuple[dict[str, Axes], dict[str, Axes]]:
    """Above each column stand its type and name, then ids that vary by version, then its quantity."""
    found: dict[str, dict[str, Axes]] = defaultdict(lambda: defaultdict(dict))
    top = next((at for at, row in enumerate(export.above[:-2]) if "rigidbody" in map(key, row)), None)
    rows = () if top is None else (*export.above[top : top + 2], export.above[-1], export.header)
    for at, (kind, name, quantity, axis) in enumerate(zip(*rows, strict=False)):
        is_pose = key(kind) == "rigidbody" and key(quantity) in ("position", "rotation")
        if is_pose and found[key(quantity)][name].setdefault(key(axis), at) != at:
            raise AlongsideError(f"{export.path} has two rigid bodies named {name!r}. Rename one.")
    positions = found["position"]
    if not positions or any(axes.keys() != {*"xyz"} for axes in positions.values()):
        raise AlongsideError(
            f"{export.path} has no rigid bodies with X, Y and Z. Export it again with Rigid Bodies turned on."
        )
    return positions, found["rotation"]


def _rotation_order(export: MocapExport, axes: Axes) -> str:
    named = key(export.value("Rotation Type"))
    order = "xyzw" if "w" in axes else named
    if sorted(order) != sorted(axes) or {*order} - {"w"} != {*"xyz"}:
        raise AlongsideError(
            f"{export.path}: its rotations do not fit the Rotation Type {export.value('Rotation Type')!r}. "
            "Export it again with quaternions."
        )
    return order


def _yaw(frames: MocapFrames, axes: Axes, order: str) -> Floats:
    """Euler angles are in degrees, about the body's own axes in the order named."""
    values = frames.numbers(axes[axis] for axis in order)
    if "w" not in order:
        is_lost = np.isnan(values).any(axis=1, keepdims=True)
        turns = scipy.spatial.transform.Rotation.from_euler(
            order.upper(), np.nan_to_num(values), degrees=True
        )
        values = np.where(is_lost, np.nan, turns.as_quat())
    x, _, z = rotation_matrices(values)[:, :, 0].T
    return np.asarray(np.arctan2(-z, x))
