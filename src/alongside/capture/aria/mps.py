"""The tables of Meta's Machine Perception Services. Times are the glasses' own, in seconds."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from alongside.capture.aria.trajectory import Trajectory
from alongside.capture.named_columns import (
    check_sample_rate,
    read_named,
    refuse_bad_quaternions,
    refuse_rows,
    table_at,
)
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.files.table import Table
from alongside.world.arrays import Floats
from alongside.world.transforms.matrices import unit

TIME, GRAPH, UTC = "tracking_timestamp_us", "graph_uid", "utc_timestamp_ns"
POINT = [f"p{axis}_world" for axis in "xyz"]
UNCERTAINTY_LIMITS = {"inv_dist_std": 0.005, "dist_std": 0.01}  # 1/m and m: Meta's nominal limits for a point
SIDES = ("left", "right")
LANDMARKS, WRIST, PALM = 21, 5, 20
SLOWEST_POSES, SLOWEST = 0.6, 10  # s between samples: under those of 1 kHz and 90 Hz that are stamped in ns
EYES_APART = 0.063  # m, where the file does not say


class Gaze(NamedTuple):
    """In the central pupil frame: between the eyes, with x to the left, y up and z forward."""

    time: Floats
    directions: Floats  # (n, 3), of length 1
    depths: Floats  # m along the direction, from the eyes' vergence; NaN where unknown


class Hands(NamedTuple):
    time: Floats
    landmarks: Floats  # (n, 2, 21, 3), left and right; NaN where unseen. Older files have wrist and palm only
    confidence: Floats  # (n, 2); NaN where unseen


def read_trajectory(path: PathLike) -> Trajectory:
    """From closed_loop_trajectory.csv."""
    position, turn = [f"t{axis}_world_device" for axis in "xyz"], [f"q{axis}_world_device" for axis in "xyzw"]
    table, gravity = _table(path), [f"gravity_{axis}_world" for axis in "xyz"]
    rows = _in_order(
        table, read_named(table, [TIME, GRAPH, *position, *turn], [UTC, *gravity]), SLOWEST_POSES
    )
    refuse_bad_quaternions(table.path, rows, turn)
    down = rows.select(pl.col(name).median() for name in gravity if name in rows).to_numpy().ravel()
    dated = rows.filter(pl.col(UTC) > 0) if UTC in rows else rows.clear()
    # UTC may rise in steps. Then it is right only where it has just changed, and is stale in between.
    fresh = dated.filter(pl.col(UTC).diff() != 0) if UTC in rows else dated
    dated = fresh if len(fresh) else dated.head(1)
    graphs = rows[GRAPH].unique(maintain_order=True)
    return Trajectory(
        _seconds(rows),
        rows.select(position).to_numpy(),
        rows.select(turn).to_numpy(),
        rows[GRAPH].cast(pl.Enum(graphs)).to_physical().to_numpy(),
        tuple(graphs),
        unit(-down) if len(down) == 3 and np.linalg.norm(down) > 0 else np.array([0.0, 0.0, 1.0]),
        float(np.median(dated[UTC].to_numpy() / 1e9 - _seconds(dated))) if len(dated) else None,
    )


def read_gaze(path: PathLike) -> Gaze:
    """From any of the layouts: one yaw, or a yaw for each eye; with a depth or without."""
    table, each_eye = _table(path), [f"{side}_yaw_rads_cpf" for side in SIDES]
    yaws = ["yaw_rads_cpf"] if table.locate("yaw_rads_cpf") or not table.locate(*each_eye) else each_eye
    angles, eyes = [*yaws, "pitch_rads_cpf"], [f"tx_{side}_eye_cpf" for side in SIDES]
    optional = [name for name in ("depth_m", *each_eye, *eyes) if name not in angles]
    rows = _in_order(table, read_named(table, [TIME, *angles], optional, gaps=angles).drop_nulls(angles))
    too_wide = pl.max_horizontal(pl.col(angles).abs()) >= np.pi / 2
    refuse_rows(table.path, rows, too_wide, "the gaze points backwards. Give its angles in radians")

    def column(name: str) -> Floats:
        return rows[name].to_numpy() if name in rows else np.full(len(rows), np.nan)

    sideways = np.mean([np.tan(column(name)) for name in yaws], axis=0)
    ahead = np.column_stack([sideways, np.tan(column("pitch_rads_cpf")), np.ones(len(rows))])
    closing = np.tan(column(each_eye[1])) - np.tan(column(each_eye[0]))  # of the eyes' rays, for each metre
    apart = np.nan_to_num(column(eyes[0]) - column(eyes[1]), nan=EYES_APART)
    verged = apart / np.where(closing > 0, closing, np.nan) * np.linalg.norm(ahead, axis=1)
    return Gaze(_seconds(rows), unit(ahead), np.where(column("depth_m") > 0, column("depth_m"), verged))


def read_hands(path: PathLike) -> Hands:
    """From hand_tracking_results.csv or wrist_and_palm_poses.csv, in the glasses' frame."""
    table, parts = _table(path), {WRIST: "wrist", PALM: "palm"}
    if table.locate("tx_left_landmark_0_device"):
        parts = {number: f"landmark_{number}" for number in range(LANDMARKS)}
    names = [f"t{axis}_{side}_{part}_device" for side in SIDES for part in parts.values() for axis in "xyz"]
    confidences = [f"{side}_tracking_confidence" for side in SIDES]
    rows = _in_order(table, read_named(table, [TIME, *confidences, *names], gaps=names))
    confidence = rows.select(confidences).to_numpy()
    landmarks = given = rows[names].to_numpy(writable=True).reshape(len(rows), 2, -1, 3)
    if len(parts) < LANDMARKS:
        landmarks = np.full((len(rows), 2, LANDMARKS, 3), np.nan)
        landmarks[:, :, list(parts)] = given
    unseen = (confidence < 0) | (landmarks[:, :, WRIST] == 0).all(-1)  # older files give 0 for no hand
    landmarks[unseen] = np.nan
    return Hands(_seconds(rows), landmarks, np.where(unseen, np.nan, confidence))


def read_points(path: PathLike, *, graph: str | None = None, confident: bool = True) -> Floats:
    """(n, 3), from semidense_points.csv.gz. A file with several world frames needs `graph`."""
    return points_in(table_at(Path(path), POINT[0]), graph, confident)


def points_in(table: Table, graph: str | None = None, confident: bool = True) -> Floats:
    rows = read_named(table, POINT, [GRAPH, *UNCERTAINTY_LIMITS])
    graphs = rows[GRAPH].drop_nulls().unique().sort().to_list() if GRAPH in rows else []
    if graphs and (graph not in graphs if graph else len(graphs) > 1):
        raise AlongsideError(
            f"{table.path} has points in the world frames (graph_uid) {', '.join(graphs[:5])}. "
            + (f"Give the points of {graph}." if graph else "Keep the rows of one.")
        )
    kept = [pl.col(name) <= limit for name, limit in UNCERTAINTY_LIMITS.items() if confident and name in rows]
    kept += [pl.col(GRAPH) == graph] if graph and graphs else []
    return rows.filter(True, *kept).select(POINT).to_numpy()


def _table(path: PathLike) -> Table:
    return table_at(Path(path), TIME)


def _in_order(table: Table, rows: pl.DataFrame, slowest: float = SLOWEST) -> pl.DataFrame:
    if not (np.diff(rows[TIME].to_numpy()) > 0).all():
        rows = rows.unique(TIME, keep="first").sort(TIME)
    check_sample_rate(table.path, _seconds(rows), slowest, f"Give {TIME} in microseconds")
    return rows


def _seconds(rows: pl.DataFrame) -> Floats:
    return np.asarray(rows[TIME].to_numpy() / 1e6)
