"""The ETH/UCY text form of the prediction benchmarks, and the obsmat files of ETH's original release."""

import polars as pl

from alongside.errors import AlongsideError
from alongside.files.columns import WHOLE
from alongside.files.source import Source
from alongside.formats.common import eth_rate
from alongside.formats.common.names import AGENT, FRAME, axis
from alongside.formats.common.rows import UNITS, missing_fps, to_scene, usual_frames
from alongside.formats.readers.eth_extras import read_destinations, read_groups, read_walls
from alongside.world.scene import Scene

ANNOTATION_STEP = 0.4  # s, in both formats

X, Y, Z = ((*axis(name), f"{name}m") for name in "xyz")
ETH_UCY = {"frame": FRAME, "agent": AGENT, "x": X, "y": Y}
OBSMAT = {"frame": FRAME, "agent": AGENT, "x": X, "z": Z, "y": Y, "vx": (), "vz": (), "vy": ()}
TYPES = {"frame": WHOLE, "agent": WHOLE}


def is_eth_ucy(source: Source) -> bool:
    return source.table is not None and source.table.has_only(ETH_UCY, TYPES)


def is_obsmat(source: Source) -> bool:
    return source.table is not None and source.table.has_only(OBSMAT, TYPES)


def read_eth_ucy(source: Source, *, fps: float | None = None, unit: str = "m") -> Scene:
    """Frames that step by 10 mean 0.4 s, except in ETH's first sequence. No other step has a meaning."""
    rows = source.required_table().read_in_order(ETH_UCY, TYPES)
    if fps is None:
        if (step := usual_frames(rows)) != 10:
            raise missing_fps(source.path, step)
        fps = eth_rate.FPS if eth_rate.is_eth_sequence(rows) else 10 / ANNOTATION_STEP
    return to_scene(source.path, _timed(rows, fps), {"format": "eth_ucy", "fps": fps, "unit": unit})


def read_obsmat(source: Source, *, fps: float | None = None, unit: str = "m") -> Scene:
    """Rows are 0.4 s apart, 6 frames in one sequence and 10 in the other. The velocities must agree."""
    rows = source.required_table().read_in_order(OBSMAT, TYPES)
    for line in rows.filter(pl.col("z") != 0)["line"][:1]:
        raise AlongsideError(
            f"{source.path}, line {line}: the fourth column is not 0. An obsmat file has the columns "
            f"{', '.join(OBSMAT)}, where z is unused. For another table, give --columns."
        )
    if fps is None:
        step, seconds = _step_by_velocities(rows)
        if step is None or seconds is None or abs(seconds / ANNOTATION_STEP - 1) > 0.05:
            raise missing_fps(source.path, step)
        fps = step / ANNOTATION_STEP
    beside = source.path.with_name
    agents, untracked = read_groups(beside("groups.txt"), set(rows["agent"].unique()))
    places, far = read_destinations(beside("destinations.txt"), UNITS[unit])
    return to_scene(
        source.path,
        _timed(rows, fps),
        {"format": "obsmat", "fps": fps, "unit": unit},
        agents,
        workspace=read_walls(beside("map.xml"), UNITS[unit]),
        places=places,
        left_out=untracked | far,
    )


def _step_by_velocities(rows: pl.DataFrame) -> tuple[float | None, float | None]:
    """The usual step in frames, and in seconds as the file's own velocities imply."""
    step = usual_frames(rows)
    moved = (pl.col("x").diff() ** 2 + pl.col("y").diff() ** 2).sqrt()
    speed = (pl.col("vx") ** 2 + pl.col("vy") ** 2).sqrt()
    usable = (pl.col("agent").diff() == 0) & (pl.col("frame").diff() == (step or 0)) & (speed > 0)
    return step, rows.sort("agent", "frame").select((moved / speed).filter(usable).median()).item()


def _timed(rows: pl.DataFrame, fps: float) -> pl.DataFrame:
    return rows.select("line", "agent", "x", "y", time=pl.col("frame") / fps)
