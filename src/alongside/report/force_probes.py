"""Sampling a force model's field, for plots.

A probe pedestrian is put at each sample point, and one step of the engine evaluates them all. Each has its
own copy of the scene, too far from the others to interact. Points and vectors are complex numbers. Every
probe heads along +x, and wants to walk at `SPEED`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from alongside.forces import ForceModel
from alongside.forces.bodies import NOBODY, PERSON_RADIUS, ROBOT_RADIUS, Records, new_bodies, new_walkers
from alongside.forces.engine import Engine
from alongside.forces.responses import ROBOT_RANGE
from alongside.report.excerpts import Points
from alongside.world.arrays import Floats, as_pairs
from alongside.world.categories import RESPONSES
from alongside.world.workspace import Workspace

SPEED, ROBOT_SPEED, GOAL_DISTANCE = 1.3, 0.7, 10.0  # m/s, m/s, m
PROBE_SPACING = 3 * ROBOT_RANGE  # m


class Encounter(NamedTuple):
    """A pedestrian or robot at the origin, and the name of the force term that it causes."""

    title: str
    caption: str
    force: str
    velocity: complex
    response: str = "avoidance"

    @property
    def is_robot(self) -> bool:
        return self.force in ("robot", "obstacle")

    @property
    def radius(self) -> float:
        return ROBOT_RADIUS if self.is_robot else PERSON_RADIUS


_AVOIDED = "The person avoids robots."
ENCOUNTERS = (
    Encounter("Oncoming pedestrian", f"A stranger comes the other way at {SPEED} m/s.", "pedestrian", -SPEED),
    Encounter(
        "Crossing pedestrian", f"A stranger crosses along +y at {SPEED} m/s.", "pedestrian", SPEED * 1j
    ),
    Encounter("Standing pedestrian", "A stranger stands still.", "pedestrian", 0),
    Encounter("Standing robot", f"{_AVOIDED} This one stands still.", "robot", 0),
    Encounter("Oncoming robot", f"{_AVOIDED} This one comes at {ROBOT_SPEED} m/s.", "robot", -ROBOT_SPEED),
    Encounter("Companion", "Both walk at one velocity. Group and pedestrian forces add up.", "group", SPEED),
    Encounter("Standing robot, neutral person", "The robot is only an obstacle.", "obstacle", 0, "neutral"),
)


def encounter_force(model: ForceModel, encounter: Encounter, positions: Points) -> Points:
    """In m/s², on a person at each of `positions`. NaN where the two would overlap."""
    origins = _probe_origins(positions.size)
    walkers = _walkers(origins + positions.ravel())
    walkers["response"] = RESPONSES.index(encounter.response)
    others = new_bodies(
        as_pairs(origins), as_pairs(np.full_like(origins, encounter.velocity)), encounter.radius
    )
    if encounter.force == "group":
        walkers["group"] = others["group"] = np.arange(positions.size)
    Engine(model).step(walkers, 0.0, *((NOBODY, others) if encounter.is_robot else (others, NOBODY)))
    forces = _force(walkers, "social").reshape(positions.shape)
    return np.where(abs(positions) < PERSON_RADIUS + encounter.radius, np.nan, forces)


def wall_force(model: ForceModel, distances: Floats, towards: complex) -> Points:
    """The force of a straight wall at `distances` from the person's centre, in the direction `towards`."""
    walkers = _walkers(towards * (_probe_origins(len(distances)) - distances))
    corners = towards * PROBE_SPACING * (np.array([0, 1, 1, 0]) + 1j * np.repeat([-1, len(distances)], 2))
    Engine(model, Workspace(obstacles=[as_pairs(corners)])).step(walkers, 0.0)
    return _force(walkers, "social")


def goal_force(
    model: ForceModel, velocities: ArrayLike = SPEED, goal_distance: ArrayLike = GOAL_DISTANCE
) -> Points:
    walkers = _walkers(
        _probe_origins(np.broadcast(velocities, goal_distance).size), velocities, goal_distance
    )
    Engine(model).step(walkers, 0.0)
    return _force(walkers, "drive")


def _probe_origins(count: int) -> Points:
    return np.asarray(PROBE_SPACING * 1j * np.arange(count), np.complex128)


def _walkers(
    positions: Points, velocities: ArrayLike = SPEED, goal_distance: ArrayLike = GOAL_DISTANCE
) -> Records:
    moving, goals = np.broadcast_to(velocities, positions.shape), positions + np.asarray(goal_distance)
    return new_walkers(as_pairs(positions), as_pairs(moving), as_pairs(goals), np.full(len(positions), SPEED))


def _force(walkers: Records, name: str) -> Points:
    return np.asarray(walkers[f"{name}_x"] + 1j * walkers[f"{name}_y"])
