"""The settings of the response heuristic."""

import math
from dataclasses import asdict, dataclass
from typing import ClassVar

import numpy as np

from alongside.errors import AlongsideError
from alongside.files.settings import CheckedSettings
from alongside.jit import Record


@dataclass(frozen=True)
class Cone(CheckedSettings):
    """PeRoI's cone heuristic (section III-D) and what tells its labels apart. Metres, seconds, radians."""

    usual_limits: ClassVar = {"gt": 0}

    zone: float = 3.0  # around the robot's centre; every step outside it is neutral
    epsilon: float = 0.14  # the cone's half angle, 8 degrees: 0.42 m to each side at 3 m
    phi: float = 0.26  # the least change of heading that is a turn, 15 degrees
    window: float = 1.0  # over which headings are smoothed; they lag by half of it
    lead: float = 3.0  # how far before the zone a swerve may start
    near: float = 1.5  # a course that passes the robot within this is one that meets it
    sidestep: float = 0.5  # the least change of passing distance that counts without a turn
    min_speed: float = 0.3  # m/s; anyone slower stands, and has no heading
    hold: float = 0.3  # how long a swerve or an approach must last to label the track
    pause: float = 1.0  # the same for a stop at the robot, or an approach to one that moves
    company: float = 3.0  # the same for keeping pace with it

    def check(self) -> None:
        for name in ("epsilon", "phi"):
            if (angle := getattr(self, name)) >= math.pi / 2:
                raise AlongsideError(f"{name} is in radians and must be below pi/2, not {angle!r}.")


DEFAULT_CONE = Cone()


def for_kernels(cone: Cone, longest_step: float) -> Record:
    """An array of one record: the settings, the angles' cosines, and the step beyond which there is a gap."""
    if not isinstance(cone, Cone):
        raise AlongsideError(f"cone must be a Cone, such as Cone(zone=3.0), not {cone!r}.")
    values = asdict(cone) | {
        "cos_epsilon": math.cos(cone.epsilon),
        "cos_phi": math.cos(cone.phi),
        "longest_step": longest_step,
    }
    return np.array([tuple(values.values())], [(name, np.float64) for name in values])
