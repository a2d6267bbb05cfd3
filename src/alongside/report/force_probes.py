"""A model's forces, read from one step of the engine on walkers too far apart to feel each other.

Points and vectors are complex numbers. Everyone probed heads along +x, and wants to walk at `SPEED`.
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
from alongside.world.robot import RESPONSES
from alongside.world.workspace import Workspace

SPEED, ROBOT_SPEED, TO_GO = 1.3, 0.7, 10.0  # m/s, m/s, m
APART = 3 * ROBOT_RANGE  # m


class Encounter(NamedTuple):
    """Something at the origin, and the force that is meant for it."""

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


def encounter_force(model: ForceModel, encounter: Encounter, places: Points) -> Points:
    """In m/s², on a person at each of `places`. NaN where the two would overlap."""
    spots = _spots(places.size)
    walkers = _walkers(spots + places.ravel())
    walkers["response"] = RESPONSES.index(encounter.response)
    things = new_bodies(as_pairs(spots), as_pairs(np.full_like(spots, encounter.velocity)), encounter.radius)
    if encounter.force == "group":
        walkers["group"] = things["group"] = np.arange(places.size)
    Engine(model).step(walkers, 0.0, *((NOBODY, things) if encounter.is_robot else (things, NOBODY)))
    forces = _force(walkers, "social").reshape(places.shape)
    return np.where(abs(places) < PERSON_RADIUS + encounter.radius, np.nan, forces)


def wall_force(model: ForceModel, distances: Floats, towards: complex) -> Points:
    """Of a straight wall that lies `distances` from the person's centre, along the unit vector `towards`."""
    walkers = _walkers(towards * (_spots(len(distances)) - distances))
    corners = towards * APART * (np.array([0, 1, 1, 0]) + 1j * np.repeat([-1, len(distances)], 2))
    Engine(model, Workspace(obstacles=[as_pairs(corners)])).step(walkers, 0.0)
    return _force(walkers, "social")


def goal_force(model: ForceModel, velocities: ArrayLike = SPEED, to_go: ArrayLike = TO_GO) -> Points:
    walkers = _walkers(_spots(np.broadcast(velocities, to_go).size), velocities, to_go)
    Engine(model).step(walkers, 0.0)
    return _force(walkers, "drive")


def _spots(count: int) -> Points:
    return np.asarray(APART * 1j * np.arange(count), np.complex128)


def _walkers(places: Points, velocities: ArrayLike = SPEED, to_go: ArrayLike = TO_GO) -> Records:
    moving, goals = np.broadcast_to(velocities, places.shape), places + np.asarray(to_go)
    return new_walkers(as_pairs(places), as_pairs(moving), as_pairs(goals), np.full(len(places), SPEED))


def _force(walkers: Records, name: str) -> Points:
    return np.asarray(walkers[f"{name}_x"] + 1j * walkers[f"{name}_y"])
