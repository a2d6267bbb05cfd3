"""What a baseline is given and what it returns.

Points and velocities are complex numbers, x + iy, along the world's axes and measured from the robot.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from alongside.files.toml_table import TomlTable
from alongside.simulate.scenario import Case
from alongside.world.robot import Command

Points = NDArray[np.complexfloating[Any, Any]]


class BaselineInput(NamedTuple):
    """The state of the robot and its surroundings, at the time when the next command takes effect."""

    yaw: float
    command: Command  # the previous one, within the robot's limits
    velocity: complex  # the robot's, under that command
    waypoint: complex  # the goal, or a point just past the route's next corner
    preferred: complex  # the velocity towards it
    people: Points
    people_velocities: Points
    walls: Points  # (edges, 2 ends) of the walls nearby
    wall_points: Points  # the nearest point of each edge


Policy = Callable[[BaselineInput], Command]


class Baseline(TomlTable, ABC):
    """A baseline method. Its fields are its parameters."""

    SEARCH: ClassVar[dict[str, list[float]]]  # the ranges for `alongside tune`

    @abstractmethod
    def policy(self, case: Case) -> Policy:
        """The function that chooses commands. Each episode gets a new one."""
