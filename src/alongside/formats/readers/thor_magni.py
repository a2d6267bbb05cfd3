"""THÖR-MAGNI: the raw CSV of one recording, and the processed tables that hold several."""

import re

import numpy as np
import polars as pl

from alongside.errors import AlongsideError
from alongside.files.columns import TEXT, WHOLE, Column, key
from alongside.files.source import Source
from alongside.formats.common.mocap import MocapExport, has_entry, joined
from alongside.formats.common.rows import to_scene, without_lost
from alongside.formats.readers.thor import with_kinds
from alongside.world.scene import Scene

PROCESSED = ("Time", "ag_id", "x", "y")
CENTROID = re.compile(r"(.+) Centroid_X", re.IGNORECASE)
PAUSE = 1.0  # s, at least, between tracklets


def recognises(source: Source) -> bool:
    if _is_raw(source):
        return True
    if source.table is None or len(indices := source.table.locate(*PROCESSED)) < len(PROCESSED):
        return False
    return any(
        body.lower().startswith(("helmet", "darko")) for body in source.table.sampled(indices["ag_id"])
    )


def read(source: Source, *, unit: str | None = None) -> Scene:
    """Raw files are in millimetres, and processed ones in metres."""
    return _raw(source, unit or "mm") if _is_raw(source) else _processed(source, unit or "m")


def _is_raw(source: Source) -> bool:
    return has_entry(source, "n_frames_qtm")


def _raw(source: Source, unit: str) -> Scene:
    export = MocapExport(source)
    names = [found[1] for found in map(CENTROID.fullmatch, export.header) if found]
    bodies = {name: _indices(export, name, [f"Centroid_{axis}" for axis in "XYZ"]) for name in names}
    if not bodies or not all(bodies.values()):
        raise AlongsideError(
            f"{source.path} lacks the columns Centroid_X, _Y and _Z of its bodies. Add them."
        )
    # The metadata lays out the rotation matrix, whose first column is the body's own x axis.
    matrix = re.findall(r"R\d", " ".join(export.entry("CONTIGUOUS_ROTATION_MATRIX")))
    ahead = {name: _indices(export, name, matrix[0:4:3]) for name in names if len(matrix) == 9}
    wanted = (at for indices in (*bodies.values(), *ahead.values()) for at in indices)
    frames = export.read(wanted, "N_FRAMES_QTM", spare=1)  # it counts from 0, and the rows may start at 1
    tracks = []
    for name, centroid in bodies.items():
        x, y, _ = frames.tracked(centroid).T
        yaw = np.arctan2(*frames.tracked(ahead[name]).T[::-1]) if ahead.get(name) else None
        tracks.append(frames.track(name, x, y, yaw))
    found, left_out = joined(tracks)
    # Some released files repeat a frame. Two positions that differ both stay, for `to_scene` to refuse.
    rows = found.unique(["agent", "time", "x", "y"], keep="first", maintain_order=True)
    roles = dict(zip(map(str.lower, export.entry("BODY_NAMES")), export.entry("BODY_ROLES"), strict=False))
    role = pl.col("agent").str.to_lowercase().replace_strict(roles, default=None, return_dtype=TEXT)
    scenario = re.search(r"SC(\d\w?)_R", export.value("FILE_ID"), re.IGNORECASE)
    return to_scene(
        source.path,
        rows,
        {"format": "thor_magni", "unit": unit},
        _with_groups(with_kinds(rows.select("agent").unique().with_columns(role=role), "agent"), pl.lit("")),
        condition=f"scenario {scenario[1].upper()}" if scenario else None,
        left_out=left_out | {"repeated": len(found) - len(rows)},
    )


def _indices(export: MocapExport, body: str, quantities: list[str]) -> list[int]:
    """The columns of a body's quantities, or none if any is missing."""
    keys, wanted = list(map(key, export.header)), [key(f"{body} {quantity}") for quantity in quantities]
    return list(map(keys.index, wanted)) if set(wanted) <= set(keys) else []


def _processed(source: Source, unit: str) -> Scene:
    table = source.required_table()
    indices = table.locate_to_read(*PROCESSED, "data_label", "tracklet_id")
    for name in (name for name in PROCESSED if name not in indices):
        raise AlongsideError(
            f"{source.path} lacks THÖR-MAGNI's column {name}. Add it, or give --format table."
        )
    columns = {
        "time": Column(indices["Time"]),
        "body": Column(indices["ag_id"], TEXT),
    } | {axis: Column(indices[axis], optional=True) for axis in "xy"}
    if "data_label" in indices:
        columns["role"] = Column(indices["data_label"], TEXT, optional=True)
    if "tracklet_id" in indices:
        columns["agent"] = Column(indices["tracklet_id"], WHOLE)
    role = pl.col("role").str.replace_all(r"\s+", " ") if "role" in columns else pl.lit(None, TEXT)
    listed = table.read(columns).with_columns(role=role)
    rows, left_out = without_lost(_one_after_another(listed) if "agent" in columns else _by_wearer(listed))
    about = [name for name in ("body", "role", "recording") if name in rows]
    agents = with_kinds(rows.select("agent", *about).unique(["agent", "body"], keep="first"), "body")
    if "recording" in about:
        agents = _with_groups(agents, pl.format("{} ", "recording"))
    arguments = {"format": "thor_magni", "unit": unit}
    return to_scene(source.path, rows.drop(about), arguments, agents, left_out=left_out)


def _one_after_another(rows: pl.DataFrame) -> pl.DataFrame:
    """The file does not say which tracklets share a recording, so each gets a stretch of time to itself."""
    time = pl.col("time")
    spans = rows.group_by("agent").agg(first=time.min(), slot=(time.max() - time.min() + PAUSE).ceil())
    starts = spans.sort("agent").select("agent", "first", start=pl.col("slot").cum_sum() - pl.col("slot"))
    moved = {"time": (time - pl.col("first") + pl.col("start")).round(9), "recorded_time": time}
    return rows.join(starts, on="agent", maintain_order="left").with_columns(**moved).drop("first", "start")


def _by_wearer(rows: pl.DataFrame) -> pl.DataFrame:
    """Each recording has its own grid of times, so a step off the grid starts the next, with new people."""
    times = rows.select(pl.col("time").unique().sort())
    step = pl.col("time").diff()
    steps = step / step.median()
    is_join = ((steps - steps.round()).abs() > 0.01) | (steps < 0.5)
    recordings = times.with_columns(recording=is_join.fill_null(False).cum_sum() + 1)
    wearer = pl.struct("recording", "role").rle_id().over("body") + 1
    named = rows.join(recordings, on="time").sort("time", "line")
    return named.with_columns(agent=pl.format("{}.{}", "body", wearer))


def _with_groups(agents: pl.DataFrame, recording: pl.Expr) -> pl.DataFrame:
    """The role "Visitors-Group 3" gives a group's size. If just so many have it, they are that group."""
    size = pl.col("role").str.extract(r"(?i)group (\d{1,3})$").cast(WHOLE)
    group = recording + pl.col("role")
    return agents.with_columns(group=pl.when(pl.len().over(group) == size).then(group))
