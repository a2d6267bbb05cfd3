"""Short, resampled parts of tracks to plot, in the world's frame or a robot's. Points are x + iy."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alongside.analysis.robot_positions import places_at
from alongside.world.arrays import Floats
from alongside.world.scene import Packed, Scene

Points = NDArray[np.complex128]  # NaN breaks the line

LONGEST = 40.0  # s shown of one track
SPACING = 0.25  # s between the points shown
HEADING_WINDOW = 0.5  # s before and after, over which a robot's direction of travel is taken
MIN_MOVEMENT = 0.1  # m; less movement than this in that time gives no direction
YAW, TRAVEL, WORLD = "the robot's yaw", "the robot's direction of travel", "the world's axes"


class AgentTrack(NamedTuple):
    time: Floats
    x: Floats
    y: Floats
    packed: Packed
    agent: int  # its index in the scene
    is_robot: bool

    def at(self, times: Floats) -> Points:
        """At ascending `times`; NaN before, after and in gaps."""
        return places_at(self.packed, self.agent, times, self.is_robot)


def track_of(scene: Scene, agent: str) -> AgentTrack:
    packed, index = scene.packed, int(scene.agents["agent"].search_sorted(agent))
    rows = slice(*packed.bounds[index : index + 2].tolist())
    is_robot = scene.agents["kind"][index] == "robot"
    return AgentTrack(packed.time[rows], packed.x[rows], packed.y[rows], packed, index, is_robot)


def times_to_show(track: AgentTrack, robot: AgentTrack | None) -> Floats:
    """Times that span at most LONGEST: around the closest approach to the robot, or else from the start."""
    start, end = track.time[[0, -1]]
    anchor = start  # a recorded time, so that at least one point shows even if the track is full of gaps
    if robot is not None and end - start > LONGEST:
        times = track.time[:: len(track.time) // 20_000 + 1]
        anchor = times[np.nan_to_num(abs(track.at(times) - robot.at(times)), nan=np.inf).argmin()]
        start = np.clip(anchor - LONGEST / 2, start, end - LONGEST)
    end = min(end, start + LONGEST)
    return np.union1d(np.linspace(start, end, round((end - start) / SPACING) + 2), anchor)


def seen_from(scene: Scene, robot: AgentTrack, person: AgentTrack) -> tuple[Points, str]:
    """The person's track in the robot's frame (facing +x), and the source of the robot's heading."""
    times = times_to_show(person, robot)
    headings, source = _headings(scene, robot, times)
    return (person.at(times) - robot.at(times)) * np.exp(-1j * headings), source


def _headings(scene: Scene, robot: AgentTrack, times: Floats) -> tuple[Floats, str]:
    if "yaw" in scene.points.columns:
        rows = np.unique(robot.time.searchsorted(times).clip(max=len(robot.time) - 1))
        yaws = scene.points["yaw"].gather(robot.packed.bounds[robot.agent] + rows).to_numpy()
        if (known := np.isfinite(yaws)).any():
            return np.interp(times, robot.time[rows[known]], np.unwrap(yaws[known])), YAW
    moves = robot.at(times + HEADING_WINDOW) - robot.at(times - HEADING_WINDOW)
    if (
        known := abs(moves) > MIN_MOVEMENT
    ).any():  # through a stop, it turns from the last direction to the next
        return np.interp(times, times[known], np.unwrap(np.angle(moves[known]))), TRAVEL
    return np.zeros(len(times)), WORLD
