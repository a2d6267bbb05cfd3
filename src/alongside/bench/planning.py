"""The whole `Planner.step`, in closed loop among people who walk straight on."""

import math
from time import perf_counter
from typing import Any, Protocol

import numpy as np

from alongside.plan import Planner
from alongside.world.arrays import Floats
from alongside.world.robot import Command, Point, Pose, Robot
from alongside.world.workspace import Workspace

SLOW = Robot("differential", radius=0.3, max_speed=0.3, max_turn_rate=1.0)  # as in Bi³
PERIOD = 0.02  # s
SETTLING, TIMED = 10, 40  # warm-up and timed steps. Scenes are short, so that people stay near the robot


class TimedController(Protocol):
    """Only `step` is timed. Its arguments are what `prepare` returned."""

    def prepare(self, time: float, pose: Pose, goal: Point, positions: Floats, velocities: Floats) -> Any: ...

    def step(self, *arguments: Any) -> Command: ...


class Ours:
    """`Planner` in a square room, as a `TimedController`."""

    def __init__(self, half_width: float, robot: Robot = SLOW, predictor: Any = "cv", **options: Any) -> None:
        box = Workspace.box(-half_width, -half_width, half_width, half_width)
        self._planner = Planner(robot, predictor, workspace=box, **options)

    def prepare(self, time: float, pose: Pose, goal: Point, positions: Floats, velocities: Floats) -> Any:
        if time == 0:
            self._planner.reset()
        return time, pose, goal, dict(enumerate(map(tuple, positions.tolist())))

    def step(self, *arguments: Any) -> Command:
        return self._planner.step(*arguments).command


def half_width(people: int) -> float:
    """Half the width of the square room: 1.5, 3 and 6 m for 2, 20 and 100 people."""
    if people > 100:
        return 0.6 * math.sqrt(people)
    return float(np.interp(people, (2, 20, 100), (1.5, 3.0, 6.0)))


def time_scene(controller: TimedController, people: int, seed: int) -> list[float]:
    """The seconds that each `step` takes in one random scene, after the warm-up steps."""
    rng, spread = np.random.default_rng([people, seed]), half_width(people)
    starts, velocities = rng.uniform(-spread, spread, (people, 2)), rng.normal(0, 0.7, (people, 2))
    pose, goal, seconds = (0.0, 0.0, 0.0), (0.7 * spread, 0.7 * spread), []
    for step in range(SETTLING + TIMED):
        time = step * PERIOD
        arguments = controller.prepare(time, pose, goal, starts + time * velocities, velocities)
        started = perf_counter()
        command = controller.step(*arguments)
        seconds.append(perf_counter() - started)
        pose = SLOW.move(pose, command, PERIOD)
    return seconds[SETTLING:]
