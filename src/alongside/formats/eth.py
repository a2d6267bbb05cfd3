"""The ETH/UCY text form of the prediction benchmarks, and the obsmat files of ETH's original release."""

from pathlib import Path

import polars as pl

from alongside.errors import AlongsideError
from alongside.files.layout import find_layout
from alongside.files.table import read_numbers
from alongside.formats.frames import ask_for_fps, in_order, to_scene, usual_step
from alongside.world.scene import Scene

ANNOTATION_STEP = 0.4  # s, in both formats

FRAME = ("frameid", "framenumber", "frameno", "frames")
ID = ("pedestrianid", "pedid", "personid", "agentid", "trackid", "pedestrian", "ped", "person", "agent")
X, Y, Z = ((f"pos{axis}", f"{axis}pos", f"{axis}position", f"position{axis}", f"{axis}m") for axis in "xyz")
ETH_UCY = {"frame": FRAME, "id": ID, "x": X, "y": Y}
OBSMAT = {"frame": FRAME, "id": ID, "x": X, "z": Z, "y": Y, "vx": (), "vz": (), "vy": ()}


def is_eth_ucy(path: Path) -> bool:
    layout = find_layout(path)
    return layout is not None and layout.width == len(ETH_UCY)


def is_obsmat(path: Path) -> bool:
    layout = find_layout(path)
    return layout is not None and layout.width == len(OBSMAT)


def read_eth_ucy(path: Path, fps: float | None, unit: str | None) -> Scene:
    """Frames that step by 10 mean 0.4 s. No other step has an agreed meaning."""
    rows = in_order(path, read_numbers(path, ETH_UCY))
    step = usual_step(rows)
    if fps is None and step != 10:
        raise ask_for_fps(path, step)
    return to_scene(path, rows, "eth_ucy", fps or 10 / ANNOTATION_STEP, unit)


def read_obsmat(path: Path, fps: float | None, unit: str | None) -> Scene:
    """Rows are 0.4 s apart, 6 frames in one sequence and 10 in the other. The velocities must agree."""
    rows = in_order(path, read_numbers(path, OBSMAT))
    if len(raised := rows.filter(pl.col("z") != 0)):
        raise AlongsideError(
            f"{path}, line {raised['line'].min()!s}: the fourth column is not 0. "
            f"An obsmat file has the columns {', '.join(OBSMAT)}, where z is unused."
        )
    if fps is None:
        step = usual_step(rows)
        moved, speed = (
            (pl.col("dx") ** 2 + pl.col("dy") ** 2).sqrt(),
            (pl.col("vx") ** 2 + pl.col("vy") ** 2).sqrt(),
        )
        seconds = (
            rows.filter(pl.col("frames") == (step or 0), speed > 0).select((moved / speed).median()).item()
        )
        if step is None or seconds is None or abs(seconds / ANNOTATION_STEP - 1) > 0.05:
            raise ask_for_fps(path, step)
        fps = step / ANNOTATION_STEP
    return to_scene(path, rows, "obsmat", fps, unit)
