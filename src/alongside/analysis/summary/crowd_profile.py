"""How a data set's people move: THÖR's metrics, Bi³'s Fig. 6 and PeRoI's speed distribution."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from alongside.analysis.motion import ACCELERATION, CURVATURE, SPEED, Motion, measure_motion
from alongside.analysis.robot_positions import people_and_robots
from alongside.analysis.spread import Spread
from alongside.analysis.summary.proximity import least_distances
from alongside.world.arrays import Floats
from alongside.world.resampling import cut
from alongside.world.scene import Scene

BIN, BINS = 0.1, 40  # m/s; the last bin also takes everything faster


@dataclass(frozen=True)
class CrowdProfile:
    tracking_duration: Spread  # s, of each stretch without a gap
    curvature: Spread  # 1/m
    perception_noise: Spread  # m/s², the size of the acceleration
    speed: Spread  # m/s, of each interval
    median_speed: float | None
    frame_min_distance: Spread  # m, of each frame with two people or more (THÖR)
    track_min_distance: Spread  # m, of each person who is ever in view with another (Bi³)
    speed_histogram: tuple[int, ...]  # intervals in each BIN


class _Measured(NamedTuple):
    motion: Motion
    durations: Floats
    frame_sums: Floats
    least_distances: Floats
    track_speeds: Floats


def crowd_profile(scenes: Iterable[Scene]) -> tuple[CrowdProfile, Floats]:
    """The profile of one scene or more, and the mean speed of each person who has one."""
    motions, durations, frame_sums, distances, track_speeds = zip(*map(_measure, scenes), strict=True)
    sums = np.sum([motion.sums for motion in motions], axis=0)
    speeds = np.concatenate([motion.speeds for motion in motions])
    profile = CrowdProfile(
        tracking_duration=Spread.of(np.concatenate(durations)),
        curvature=Spread.from_sums(sums[CURVATURE]),
        perception_noise=Spread.from_sums(sums[ACCELERATION]),
        speed=Spread.from_sums(sums[SPEED]),
        median_speed=float(np.median(speeds, overwrite_input=True)) if len(speeds) else None,
        frame_min_distance=Spread.from_sums(np.sum(frame_sums, axis=0)),
        track_min_distance=Spread.of(np.concatenate(distances)),
        speed_histogram=histogram(speeds),
    )
    return profile, np.concatenate(track_speeds)


def histogram(speeds: ArrayLike) -> tuple[int, ...]:
    return tuple(np.histogram(speeds, np.append(BIN * np.arange(BINS), np.inf))[0].tolist())


def _measure(scene: Scene) -> _Measured:
    packed, people = scene.packed, people_and_robots(scene)[0]
    pieces = cut(packed, people)
    motion = measure_motion(packed, pieces)
    distances, frame_sums = least_distances(packed, pieces, len(people))
    length, duration = (np.bincount(pieces.owner, part) for part in (motion.length, motion.duration))
    durations = packed.time[pieces.stop - 1] - packed.time[pieces.start]
    return _Measured(motion, durations, frame_sums, distances, length[duration > 0] / duration[duration > 0])
