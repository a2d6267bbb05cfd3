"""Short, thinned stretches of tracks to draw, in the world's frame or a robot's. Points are x + iy."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alongside.analysis.sightings import places_at
from alongside.world.arrays import Floats
from alongside.world.scene import Packed, Scene

Points = NDArray[np.complex128]  # NaN breaks the line

LONGEST = 40.0  # s shown of one track
SPACING = 0.25  # s between the points shown
LOOK = 0.5  # s before and after, over which a robot's direction of travel is taken
CREEP = 0.1  # m; less movement than this in that time gives no direction
YAW, TRAVEL, WORLD = "the robot's yaw", "the robot's direction of travel", "the world's axes"


class Track(NamedTuple):
    time: Floats
    x: Floats
    y: Floats
    packed: Packed
    agent: int  # its place in the scene
    is_robot: bool

    def at(self, times: Floats) -> Points:
        """At ascending `times`; NaN before, after and in gaps."""
        return places_at(self.packed, self.agent, times, self.is_robot)


def track_of(scene: Scene, agent: str) -> Track:
    packed, place = scene.packed, int(scene.agents["agent"].search_sorted(agent))
    rows = slice(*packed.bounds[place : place + 2].tolist())
    is_robot = scene.agents["kind"][place] == "robot"
    return Track(packed.time[rows], packed.x[rows], packed.y[rows], packed, place, is_robot)


def times_to_show(track: Track, robot: Track | None) -> Floats:
    """At most LONGEST: around the closest approach to the robot, or else from the start."""
    start, end = track.time[[0, -1]]
    anchor = start  # a recorded time, so that something shows however broken the track is
    if robot is not None and end - start > LONGEST:
        times = track.time[:: len(track.time) // 20_000 + 1]
        anchor = times[np.nan_to_num(abs(track.at(times) - robot.at(times)), nan=np.inf).argmin()]
        start = np.clip(anchor - LONGEST / 2, start, end - LONGEST)
    end = min(end, start + LONGEST)
    return np.union1d(np.linspace(start, end, round((end - start) / SPACING) + 2), anchor)


def seen_from(scene: Scene, robot: Track, person: Track) -> tuple[Points, str]:
    """The person with the robot at the origin, facing +x; and what gave the robot's heading."""
    times = times_to_show(person, robot)
    headings, source = _headings(scene, robot, times)
    return (person.at(times) - robot.at(times)) * np.exp(-1j * headings), source


def _headings(scene: Scene, robot: Track, times: Floats) -> tuple[Floats, str]:
    if "yaw" in scene.points.columns:
        rows = np.unique(robot.time.searchsorted(times).clip(max=len(robot.time) - 1))
        yaws = scene.points["yaw"].gather(robot.packed.bounds[robot.agent] + rows).to_numpy()
        if (known := np.isfinite(yaws)).any():
            return np.interp(times, robot.time[rows[known]], np.unwrap(yaws[known])), YAW
    moves = robot.at(times + LOOK) - robot.at(times - LOOK)
    if (known := abs(moves) > CREEP).any():  # through a stop, it turns from the last direction to the next
        return np.interp(times, times[known], np.unwrap(np.angle(moves[known]))), TRAVEL
    return np.zeros(len(times)), WORLD
