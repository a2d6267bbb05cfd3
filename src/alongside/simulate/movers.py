"""Moving a scenario's people by forces or by ORCA. Each mover moves some people, and avoids the rest."""

import math
from typing import Any, NamedTuple, Protocol

import numpy as np

from alongside.forces import ForceModel
from alongside.routes import Routes
from alongside.simulate.crowd import Crowd
from alongside.simulate.orca import OrcaSolver
from alongside.world.arrays import Floats
from alongside.world.robot import Point
from alongside.world.workspace import Workspace

Move = tuple[Point, Point]  # the robot's, from and to

BRAKING = 0.5  # s at their speed from the goal, at which ORCA people slow down
WOBBLE = 0.05  # rad; ORCA leaves an exactly head-on pair standing for ever, so everyone leans a little


class MoverSetup(NamedTuple):
    workspace: Workspace | None
    tick: float
    person_radius: float
    robot_radius: float
    seed: int


class Mover(Protocol):
    """Moves a subset of the people. Their rows are in the order in which they were added."""

    def add(
        self, start: Floats, goal: Floats, speed: float, group: str | None, response: str | None
    ) -> None: ...

    def remove(self, row: int) -> None: ...

    def step(self, own: Floats, goals: Floats, others: Floats, robot: Move | None) -> Floats:
        """Return its people's states after one tick. `own` and `others` have rows of x, y, vx and vy."""
        ...


class ForceMover:
    def __init__(self, model: ForceModel, setup: MoverSetup) -> None:
        self._tick = setup.tick
        sizes: dict[str, Any] = {"radius": setup.person_radius, "robot_radius": setup.robot_radius}
        self._crowd = Crowd([], [], model, setup.seed, workspace=setup.workspace, **sizes)

    def add(self, start: Floats, goal: Floats, speed: float, group: str | None, response: str | None) -> None:
        # Without the group force, companions still set out together, as ORCA's do.
        groups = [group] if self._crowd.model.acts("group") else None
        self._crowd.add([start], [goal], speeds=speed, groups=groups, responses=response)

    def remove(self, row: int) -> None:
        self._crowd.remove([row])

    def step(self, own: Floats, goals: Floats, others: Floats, robot: Move | None) -> Floats:
        crowd = self._crowd
        if (changed := (goals != crowd.goals).any(axis=1)).any():
            crowd.set_goals(goals[changed], changed)
        crowd.step(self._tick, robot and robot[1], others if len(others) else None)
        return np.hstack([crowd.positions, crowd.velocities])


class OrcaMover:
    """Moves people by ORCA. They see the robot, and expect it to do half of the avoiding."""

    def __init__(self, setup: MoverSetup) -> None:
        self._setup, self._speeds = setup, np.empty(0)
        self._solver = OrcaSolver(setup.tick, setup.workspace)
        self._routes = setup.workspace and Routes(setup.workspace, setup.person_radius)

    def add(self, start: Floats, goal: Floats, speed: float, group: str | None, response: str | None) -> None:
        self._speeds = np.append(self._speeds, speed)

    def remove(self, row: int) -> None:
        self._speeds = np.delete(self._speeds, row)

    def step(self, own: Floats, goals: Floats, others: Floats, robot: Move | None) -> Floats:
        setup, positions = self._setup, own[:, :2]
        states, radii = np.vstack([own, others]), np.full(len(own) + len(others), setup.person_radius)
        if robot:
            states = np.vstack([states, [*robot[0], *np.subtract(robot[1], robot[0]) / setup.tick]])
            radii = np.append(radii, setup.robot_radius)
        targets, beyond = self._routes.next_targets(positions, goals) if self._routes else (goals, 0.0)
        ahead = (targets - positions) @ [
            [math.cos(WOBBLE), -math.sin(WOBBLE)],
            [math.sin(WOBBLE), math.cos(WOBBLE)],
        ]
        stretch = (1 + beyond / np.maximum(np.linalg.norm(ahead, axis=1), 1e-9)) / BRAKING
        aims = positions + ahead * stretch[:, None]
        velocities = self._solver.velocities(states[:, :2], states[:, 2:], aims, radii, self._speeds)
        return np.hstack([positions + velocities * setup.tick, velocities])
