"""Resampling a trial's tracks, and recovering the robot's commands from its trajectory."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from alongside.analysis.neighbours import in_columns
from alongside.study.recorded_costs import Drive
from alongside.world.arrays import Floats, Ints, as_pairs
from alongside.world.resampling import check_sampling, split_at_gaps
from alongside.world.robot import Robot
from alongside.world.scene import Scene
from alongside.world.timeline import EPSILON, Timeline

STILL = 0.02  # m/s; slower motion shows no heading
FORGOTTEN = 10.0  # s out of view, longer than a forecast, after which a person's column goes to another


def is_holonomic(scene: Scene, robot: Robot | None) -> bool:
    """As `robot` says. Without one, a track with a yaw is taken to be a differential drive's."""
    track = scene.tracks.filter(kind="robot")
    return robot.holonomic if robot else "yaw" not in track.columns or not track["yaw"].count()


def drives_of(scene: Scene, step: float, holonomic: bool) -> Iterator[tuple[Floats, Drive]]:
    """For each unbroken stretch of the robot's track: its times, `step` apart, and its `Drive`."""
    check_sampling(scene, step)
    track = scene.tracks.filter(kind="robot")
    name = track["agent"][0]
    for piece in (piece for piece in split_at_gaps(scene) if piece.agent == name):
        first, last = piece.times[[0, -1]]
        times = np.arange(first, last + EPSILON, step)
        if len(times) < 2:
            continue
        place = piece.at(times).view(np.complex128)[:, 0]
        own, moves = track.filter(pl.col("time").is_between(first, last)), np.diff(place)
        yaw = _yaw(own, times, moves / step)
        turns = np.diff(yaw)
        # The inverse of `Robot.move`. For a turn θ, the chord points along yaw + θ/2,
        # and arc length = chord / (sin(θ/2) / (θ/2)).
        lengths = (moves * np.exp(-1j * (yaw[:-1] + turns / 2))).real / np.sinc(turns / (2 * np.pi))
        controls = (as_pairs(moves) if holonomic else np.column_stack([lengths, turns])) / step
        poses = np.column_stack([as_pairs(place), np.angle(np.exp(1j * yaw))])
        yield times, Drive(poses, controls, _goals(scene, own, times), people_at(scene, times)[0])


def people_at(scene: Scene, times: Floats) -> tuple[Floats, Ints]:
    """People's positions (times, columns, 2), NaN for nobody, and who is in each (times, columns).

    People are numbered in the order of their ids. A column is reused once its person has long been gone.
    """
    persons = set(scene.agents.filter(kind="person")["agent"])
    found = (one for one in Timeline(scene).in_view(times) if one.agent in persons)
    return in_columns(found, len(times), round(FORGOTTEN / (times[1] - times[0])))


def _yaw(track: pl.DataFrame, times: Floats, velocities: np.typing.NDArray[np.complex128]) -> Floats:
    """Unwrapped: as logged, or else the direction of travel."""
    if "yaw" in track.columns and len(logged := track.drop_nulls("yaw")):
        return np.interp(times, logged["time"], np.unwrap(logged["yaw"]))
    moving, middles = np.abs(velocities) > STILL, (times[1:] + times[:-1]) / 2
    headings = np.unwrap(np.angle(velocities[moving]))
    return np.interp(times, middles[moving], headings) if moving.any() else np.zeros(len(times))


def _goals(scene: Scene, track: pl.DataFrame, times: Floats) -> Floats:
    if {"goal_x", "goal_y"} <= set(track.columns) and track["goal_x"].count():
        rows = track["time"].to_numpy().searchsorted(times + EPSILON, side="right") - 1
        return track["goal_x", "goal_y"].cast(pl.Float64).to_numpy()[rows]
    goal = scene.agents.filter(agent=track["agent"][0])["goal"].to_list()[0]
    return np.full((len(times), 2), goal or np.nan)
