"""Real walks from ETH and UCY, seen by made-up cameras and a made-up detector with a real one's faults."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.interpolate import CubicSpline
from scipy.signal import lfilter

from alongside import Scene, read_scene
from alongside.capture.calibration import Calibration
from alongside.capture.tracking.colours import DRIFT, HIDDEN, covered
from alongside.capture.tracking.observations import Observations

SIZE = (1280, 720)


class Case(NamedTuple):
    walks: str
    seconds: float
    fps: float
    height: float  # m, of the camera
    tilt: float  # degrees below level
    jitter: float  # m


CASES = (
    Case("crowds_zara01", 150, 10, 6, 15, 0.06),
    Case("crowds_zara02", 100, 5, 8, 35, 0.06),
    Case("crowds_zara03", 40, 30, 4, 12, 0.05),
    Case("biwi_hotel", 150, 15, 6, 25, 0.10),
    Case("biwi_eth", 300, 2.5, 10, 50, 0.04),
    Case("uni_examples", 150, 7, 7, 20, 0.08),
    Case("students003", 30, 10, 10, 30, 0.06),
    Case("crowds_zara02", 60, 15, 14, 90, 0.06),
)


def film(data: Path, case: Case, seed: int) -> tuple[Observations, Calibration, Scene]:
    rng = np.random.default_rng(seed)
    # 25 frames a second for all, as in the prediction benchmark. biwi_eth's people then move fast.
    tracks = read_scene(data / "eth_ucy" / f"{case.walks}.txt", fps=25).tracks
    begin = rng.uniform(0, max(tracks["time"].max() - case.seconds, 0))
    times = np.arange(round(case.seconds * case.fps)) / case.fps
    projection = _camera(case, tracks.select("x", "y").median().row(0), rng.uniform(0, 2 * np.pi))

    def wander(count: int, columns: int, memory: float) -> np.ndarray:
        keep = np.exp(-1 / (case.fps * memory))
        start = keep * rng.normal(size=(1, columns))
        return lfilter([np.sqrt(1 - keep**2)], [1, -keep], rng.normal(size=(count, columns)), 0, start)[0]

    rows = []  # time, person, x, y, box (4), box's error (4), luck, colour (9)
    for person, walk in enumerate(tracks.partition_by("agent")):
        known = walk["time"].to_numpy() - begin
        own = times[(times >= known[0]) & (times <= known[-1])]
        if len(own) < 2 or len(known) < 2:
            continue
        place, count = CubicSpline(known, walk.select("x", "y").to_numpy())(own), len(own)
        box, scale = _boxes(projection, place, rng.normal(1.7, 0.09), case.tilt > 80)
        error = 0.7 * wander(count, 4, 0.4) + 0.6 * rng.standard_t(4, (count, 4))
        colour = _clothes(rng) + 0.6 * wander(count, 9, 5) + 0.6 * rng.normal(size=(count, 9))
        luck = 0.8 * wander(count, 1, 0.5) + 0.6 * rng.normal(size=(count, 1))
        rows.append(
            np.column_stack(
                [own, np.full(count, person), place, box, error * case.jitter * scale, luck, colour]
            )
        )
    table = np.vstack(rows)
    middle = (table[:, 4:6] + table[:, 6:8]) / 2
    table = table[((middle > 0) & (middle < SIZE)).all(axis=1)]
    table = table[np.argsort(table[:, 0], kind="stable")]
    post = rng.uniform(0.3, 0.7) * SIZE[0]
    frames = [
        _detect(frame, post, rng) for frame in np.split(table, np.flatnonzero(np.diff(table[:, 0])) + 1)
    ]
    seen = np.vstack([*frames, *_false_boxes(table, times, case, rng), *_fixtures(table, times, wander, rng)])
    seen[:, 1:5] = seen[:, 1:5].clip(0, np.tile(SIZE, 2))
    seen = seen[(seen[:, 3:5] > seen[:, 1:3] + 2).all(axis=1)]
    seen = seen[np.argsort(seen[:, 0], kind="stable")]
    truth = Scene(pl.DataFrame(table[:, :4], ["time", "agent", "x", "y"]))
    calibration = Calibration(np.linalg.inv(projection[:, [0, 1, 3]])).for_size(SIZE)
    return Observations(times, seen[:, :6], seen[:, 6:], np.empty((0, 9))), calibration, truth


def _camera(case: Case, target: tuple[float, float], heading: float) -> np.ndarray:
    tilt = np.radians(case.tilt)
    ahead = np.array([np.cos(heading) * np.cos(tilt), np.sin(heading) * np.cos(tilt), -np.sin(tilt)])
    right, distance = np.array([np.sin(heading), -np.cos(heading), 0]), case.height / np.sin(tilt)
    turn, focal = np.array([right, np.cross(ahead, right), ahead]), SIZE[0] * distance / 16  # 16 m across
    lens = np.array([[focal, 0, SIZE[0] / 2], [0, focal, SIZE[1] / 2], [0, 0, 1]])
    return lens @ np.column_stack([turn, -turn @ ([*target, 0] - distance * ahead)])


def _boxes(
    projection: np.ndarray, place: np.ndarray, stature: float, overhead: bool
) -> tuple[np.ndarray, ...]:
    foot, head = (
        np.column_stack([place, np.tile([z, 1], (len(place), 1))]) @ projection.T for z in (0, stature)
    )
    scale = np.linalg.norm(np.cross(projection[0, :3], projection[2, :3])) / foot[:, 2:]
    ends, margin = [one[:, :2] / one[:, 2:] for one in (foot, head)], scale * [0.28, 0.28 * overhead]
    return np.hstack([np.minimum(*ends) - margin, np.maximum(*ends) + margin]), scale


def _clothes(rng: np.random.Generator) -> np.ndarray:
    """Most are dark."""
    top, legs = (
        rng.normal([18, 0, -2], [6, 2, 3]) if rng.random() < dark else rng.normal([50, 2, -3], [18, 12, 14])
        for dark in (0.55, 0.7)
    )
    return np.concatenate([top, top, legs]) / DRIFT


def _detect(frame: np.ndarray, post: float, rng: np.random.Generator) -> np.ndarray:
    """People are missed in bursts, behind each other and behind a post. Some boxes lose the legs."""
    hidden = covered(frame[:, 4:8])
    box = frame[:, 4:8] + frame[:, 8:12] * (1 + hidden[:, None])
    is_cut = rng.random(len(box)) < 0.02 + 0.2 * hidden
    box[:, 3] -= is_cut * rng.uniform(0.1, 0.4, len(box)) * (box[:, 3] - box[:, 1])
    is_seen = (frame[:, 12] > -1.6 + 5 * (hidden - 0.25).clip(0)) & (
        np.abs(box[:, [0, 2]].mean(axis=1) - post) > 35
    )
    score = (0.95 - 0.4 * hidden + 0.06 * frame[:, 12]).clip(0.3, 1)
    colour = frame[:, 13:].copy()
    for row in np.flatnonzero(hidden > HIDDEN):  # the colour of whoever is nearest
        colour[row] = (colour[row] + frame[np.argsort(np.abs(box - box[row]).sum(axis=1))[1], 13:]) / 2
    seen = np.column_stack([frame[:, 0], box, score, colour])[is_seen]
    seen = seen[(seen[:, 3:5] > seen[:, 1:3]).all(axis=1)]
    seen[covered(seen[:, 1:5]) > HIDDEN, 6:] = np.nan
    return seen


def _false_boxes(
    table: np.ndarray, times: np.ndarray, case: Case, rng: np.random.Generator
) -> list[np.ndarray]:
    """Second boxes that stay on a person for a while, and boxes on nothing that last up to half a second."""
    false = []
    for first in table[rng.random(len(table)) < 0.05 / case.fps]:
        own = table[(table[:, 1] == first[1]) & (table[:, 0] >= first[0])]
        own = own[own[:, 0] <= first[0] + rng.exponential(0.7)]
        shift = rng.normal(0, 0.1, 4) + rng.normal(0, 0.04, (len(own), 4))
        box = own[:, 4:8] + shift * (own[:, 7:8] - own[:, 5:6])
        false.append(np.column_stack([own[:, 0], box, rng.uniform(0.5, 0.95, len(own)), own[:, 13:]]))
    for row in table[rng.integers(len(table), size=round(case.seconds))]:
        first, colour = rng.integers(len(times)), _clothes(rng)
        box = row[4:8] + np.tile([rng.normal(0, 100), rng.normal(0, 20)], 2)
        for time in times[first : first + 1 + int(rng.uniform(0, 0.5) * case.fps)]:
            false.append(np.r_[time, box + rng.normal(0, 3, 4), rng.uniform(0.4, 0.9), colour][None])
    return false


def _fixtures(
    table: np.ndarray, times: np.ndarray, wander: Callable, rng: np.random.Generator
) -> list[np.ndarray]:
    """Two things that look like a person, such as a post, and get a box 10 to 30% of the time."""
    false = []
    for row in table[rng.integers(len(table), size=2)]:
        luck = 0.8 * wander(len(times), 1, 0.5)[:, 0] + 0.6 * rng.normal(size=len(times))
        own = times[luck > rng.uniform(0.5, 1.3)]
        box = row[4:8] + rng.normal(0, 0.02, (len(own), 4)) * (row[7] - row[5])
        colour = _clothes(rng) + 0.3 * rng.normal(size=(len(own), 9))
        false.append(np.column_stack([own, box, rng.uniform(0.5, 0.95, len(own)), colour]))
    return false
