"""One person's track with the robot and everybody else, for web/player.js."""

from itertools import islice
from typing import Any

import numpy as np

from alongside.analysis.responses.cone import DEFAULT_CONE
from alongside.analysis.robot_positions import NOBODY, nearest_robot
from alongside.world.arrays import Floats
from alongside.world.scene import Scene
from alongside.world.timeline import Timeline
from alongside.world.workspace import NO_EDGES

STEP, MOST_STEPS = 1 / 15, 3000  # s between frames, unless there would be more than that many
BORDER = 1.0  # m
FRAME = ("time", "subject", "people", "robots")


def clip_of(scene: Scene, timeline: Timeline, agent: str, robot: str) -> dict[str, Any]:
    """The player's frames for the duration of `agent`'s track.

    The view covers that track and the robot's zone. Positions are in metres from its lower left corner.
    """
    start, end = scene.packed.time[_rows(scene, agent)][[0, -1]]
    times = np.linspace(start, end, min(int((end - start) / STEP) + 2, MOST_STEPS))
    agents, positions, _ = timeline.at(times)
    robots = set(scene.agents.filter(kind="robot")["agent"])
    subject = positions[:, agents.index(agent)]
    others = positions[:, [one != agent and one not in robots for one in agents]]
    machines = positions[:, [one in robots and one != robot for one in agents]]
    machines = np.concatenate([machines, _robot_path(scene, robot, times)[:, None]], axis=1)

    distances = np.nan_to_num(np.linalg.norm(machines - subject[:, None], axis=2), nan=np.inf)
    nearest = machines.reshape(-1, 2)[distances.argmin()]
    shown = np.vstack([subject, nearest - DEFAULT_CONE.zone, nearest + DEFAULT_CONE.zone])
    corner = np.nanmin(shown, axis=0) - BORDER
    width, height = (np.nanmax(shown, axis=0) + BORDER - corner).tolist()

    def seen(places: Floats) -> list[list[list[float]]]:
        """At each time, the agents that are in view."""
        is_there = np.isfinite(places[..., 0])
        points = iter((places[is_there] - corner).round(2).tolist())
        return [list(islice(points, count)) for count in is_there.sum(axis=1).tolist()]

    edges = (scene.workspace.edges if scene.workspace else NO_EDGES)[:, :4].reshape(-1, 2, 2)
    columns = (times - start).round(3).tolist(), seen(subject[:, None]), seen(others), seen(machines)
    frames = [dict(zip(FRAME, frame, strict=True)) for frame in zip(*columns, strict=True)]
    view = {"width": width, "height": height, "walls": (edges - corner).round(2).tolist(), "frames": frames}
    return view | {"zone": DEFAULT_CONE.zone}


def _rows(scene: Scene, agent: str) -> slice:
    place = scene.agents["agent"].index_of(agent) or 0
    return slice(*scene.packed.bounds[place : place + 2])


def _robot_path(scene: Scene, robot: str, times: Floats) -> Floats:
    """(times, 2), NaN out of view. As in the labeller, a parked robot stays in view between sparse rows."""
    rows = _rows(scene, robot)
    cursors = np.array([(0, rows.start, rows.start, rows.stop - 1)], np.int64)
    find = nearest_robot.py_func  # type: ignore[attr-defined]  # too few steps to be worth compiling
    path = np.full((len(times), 2), np.nan)
    for i, time in enumerate(times):
        found, place = find(scene.packed, time, 0j, cursors, True)
        if found != NOBODY:
            path[i] = place.real, place.imag
    return path
