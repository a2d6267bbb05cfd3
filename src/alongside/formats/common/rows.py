"""From a reader's rows to a scene, with the checks that every format needs."""

from collections import Counter
from pathlib import Path
from typing import Any

import polars as pl

from alongside.errors import AlongsideError
from alongside.world.meta import Meta, Step
from alongside.world.scene import GAP_IN_STEPS, LONGEST_STEP, Scene
from alongside.world.scene_tables import RepeatedTimeError
from alongside.world.workspace import Workspace

UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001}
LARGEST = 1e12  # m or s; more is a logger's mark for no value, or damage
NOBODY = -1  # the id that trackers give to a detection that belongs to no track
NO_ID = "detection without an id"
JITTER = 0.2  # m
SPRINT = 8.0  # m/s


def to_scene(
    path: Path,
    rows: pl.DataFrame,
    arguments: dict[str, Any],
    agents: pl.DataFrame | None = None,
    *,
    start_ns: int = 0,
    workspace: Workspace | None = None,
    counted_in: str = "lines",
    **meta: Any,
) -> Scene:
    """`rows` are a scene's tracks, with a column `line` for messages, which call those `counted_in`.

    `arguments` go into the scene's read step: the format and the options used. Its `unit` scales x and y.
    """
    if rows.is_empty():
        raise AlongsideError(f"{path} holds no position of anyone. Check the file and the options.")
    if (scale := UNITS[arguments.get("unit", "m")]) != 1:
        rows = rows.with_columns(pl.col("x", "y") * scale)
    _refuse_huge(path, rows, counted_in)
    tracked, agents = _without_nobody(rows, agents)
    left_out = Counter(meta.get("left_out", {})) + Counter({NO_ID: len(rows) - len(tracked)})
    rows, meta["left_out"] = tracked, dict(left_out)
    about = Meta(source=path.name, steps=(Step(name="read", arguments=arguments),), **meta)
    try:
        tracks = pl.DataFrame([column for column in rows if column.name != "line"])
        return Scene(tracks, agents, start_ns=start_ns, meta=about, workspace=workspace)
    except RepeatedTimeError as error:
        pair = rows["line"].gather(list(error.rows)) if "line" in rows else None
        lines = "" if pair is None else f", {counted_in} {pair[0]} and {pair[1]}"
        raise AlongsideError(f"{path}{lines}: {error}") from None
    except AlongsideError as error:
        raise AlongsideError(f"{path}: {error}") from None


def _without_nobody(
    rows: pl.DataFrame, agents: pl.DataFrame | None
) -> tuple[pl.DataFrame, pl.DataFrame | None]:
    """Drop detections with the id -1, unless they are a robot's or form one continuous track."""

    def is_nobody(table: pl.DataFrame) -> pl.Series:
        return table["agent"] == (NOBODY if table["agent"].dtype.is_numeric() else str(NOBODY))

    if not (marked := is_nobody(rows)).any() or marked.all():
        return rows, agents
    is_robot = agents is not None and "kind" in agents and "robot" in agents["kind"].filter(is_nobody(agents))
    breaks = rows.filter(marked).sort("time").select(is_discontinuity(SPRINT)).to_series()
    if is_robot or (len(breaks) > 1 and not breaks.any()):
        return rows, agents
    return rows.filter(~marked), None if agents is None else agents.filter(~is_nobody(agents))


def is_discontinuity(speed: float) -> pl.Expr:
    """For rows in order of time: whether each follows a gap, or a jump that is faster than `speed`."""
    took, moved = pl.col("time").diff(), (pl.col("x").diff() ** 2 + pl.col("y").diff() ** 2).sqrt()
    is_gap = (took > LONGEST_STEP) & (took > GAP_IN_STEPS * took.median())
    return (took == 0) | is_gap | (moved > speed * took + JITTER)


def _refuse_huge(path: Path, rows: pl.DataFrame, counted_in: str) -> None:
    for values in rows["time", "x", "y"]:
        ends: Any = values.min() or 0, values.max() or 0
        if max(map(abs, ends)) > LARGEST:
            row = int(values.abs().arg_max() or 0)
            place = f", {counted_in.removesuffix('s')} {rows['line'][row]}" if "line" in rows else ""
            raise AlongsideError(
                f"{path}{place}: {values.name} is {values[row]:g}, and the limit is {LARGEST:g}. "
                "Check the unit, or leave out what was not measured."
            )


def usual_frames(rows: pl.DataFrame) -> float | None:
    """The commonest number of frames between one agent's rows, or between any two if nobody has two."""
    frame = pl.col("frame")
    own = rows.sort("agent", "frame").select(frame.diff().filter(pl.col("agent") == pl.col("agent").shift()))
    steps = own["frame"] if len(own) else rows["frame"].unique().sort().diff()
    return min(steps.filter(steps > 0).mode(), default=None)


def missing_fps(path: Path, step: float | None = None) -> AlongsideError:
    example = f" Its frames step by {step:g}; if that is 0.4 s, pass --fps {step / 0.4:g}." if step else ""
    return AlongsideError(
        f"{path} does not state its frame rate. Give --fps (fps=), in frame numbers per second.{example}"
    )


def since_start(stamps: pl.Series, ns_per_unit: int) -> tuple[pl.Series, int]:
    """Seconds since the earliest of some integer or decimal timestamps, and that one in nanoseconds."""
    first: Any = stamps.min() or 0
    return ((stamps - first).cast(pl.Float64) / (1e9 / ns_per_unit)).alias("time"), int(first * ns_per_unit)


def without_lost(rows: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, int]]:
    """The rows that have a position, and the count of the others for `Meta.left_out`."""
    found = rows.drop_nulls(["x", "y"]) if rows["x"].has_nulls() or rows["y"].has_nulls() else rows
    return found, {"no position": len(rows) - len(found)}


def robot_rows(rows: pl.DataFrame, names: pl.Expr | pl.Series) -> pl.DataFrame:
    """The tracks in robot_x, robot_y and any robot_yaw. `rows` must still have those of lost people."""
    pose = {name: f"robot_{name}" for name in ("x", "y", "yaw") if f"robot_{name}" in rows}
    return without_repeats(rows.select("line", "time", agent=names, **pose))


def without_repeats(robot: pl.DataFrame) -> pl.DataFrame:
    """A robot's rows, once each, from a table that repeats its position beside each person's.

    Where two differ at one time both stay, for `to_scene` to refuse.
    """
    robot = robot.drop_nulls(["x", "y"])
    robot = robot[robot["time"].to_numpy().argsort(kind="stable")]  # quick, as times come in sorted runs
    pose = ("time", "agent", "x", "y")
    robot = robot.filter(pl.any_horizontal(pl.col(pose).ne_missing(pl.col(pose).shift())))
    has_several = (robot["time"] == robot["time"].shift()).any()
    return robot.unique(pose, keep="first", maintain_order=True) if has_several else robot
