"""Turning towards a heading outside of the rollouts: on the spot, or for a holonomic robot as it drives."""

import math

import numpy as np

from alongside.errors import AlongsideError
from alongside.plan.global_path.guidance import Guidance
from alongside.plan.motion.braking import stopping_speed
from alongside.plan.obstacles.distance_field import NO_POINTS, along_line
from alongside.plan.settings import BI3, Settings
from alongside.world.arrays import Floats
from alongside.world.robot import Command, Pose, Robot

SETTLING = 0.15  # s, the shortest time constant with which the heading error decays
LOOKS_AHEAD = (0.15, 0.3, 0.45, 0.6)  # s at which a rectangle checks that its turn touches nothing
LEAST_GAP = 0.03  # m


def check_turn_settings(robot: Robot, settings: Settings) -> None:
    """Raise an error if `face_travel` or `turn_on_the_spot` does not suit the robot's drive."""
    if settings.face_travel and not robot.holonomic:
        raise AlongsideError(f"face_travel is for a holonomic robot, and not the {robot.drive} drive.")
    if settings.turn_on_the_spot and not robot.model.turns_on_the_spot:
        raise AlongsideError(
            f"The {robot.drive} drive cannot turn on the spot. Set turn_on_the_spot to None: "
            "the bi3 preset switches it on."
        )
    # The bi3 preset is for holonomic robots too, which need not face their next goal.
    if (
        robot.holonomic
        and not settings.face_travel
        and settings.turn_on_the_spot not in (None, BI3.turn_on_the_spot)
    ):
        raise AlongsideError(
            "A holonomic robot turns to face its next goal only with face_travel. Set that too."
        )


def angle_to(heading: float, pose: Pose) -> float:
    return math.remainder(heading - pose[2], math.tau)


def lengthwise(robot: Robot, yaw: float, guidance: Guidance) -> float:
    """The heading nearest to `yaw` at which a rectangle is narrowest across its route."""
    length, width = robot.footprint or (0.0, 0.0)
    along = math.atan2(guidance.layout.aim_y, guidance.layout.aim_x) + (math.pi / 2 if width > length else 0)
    return yaw + math.remainder(along - yaw, math.pi)


def turn_rate(robot: Robot, settings: Settings, angle: float, period: float) -> float:
    """The fastest signed turn rate, in rad/s, from which the robot can stop within `angle`."""
    rate = stopping_speed(abs(angle), max(period, SETTLING), robot.limits.inverse_turn_acceleration)
    return math.copysign(min(float(rate), settings.top_turn_rate(robot)), angle)


def has_room(
    robot: Robot,
    pose: Pose,
    command: Command,
    angle: float,
    edges: Floats,
    points: Floats | None,
    people: Floats,
    person_radius: float,
) -> bool:
    """Whether a rectangle can go on turning under `command`, by up to `angle`, without touching anything."""
    if not robot.footprint:
        return True
    omega, points = robot.twist(command)[2], NO_POINTS if points is None else points
    braking = abs(omega) * robot.limits.inverse_turn_acceleration / 2
    for seconds in LOOKS_AHEAD:
        x, y, _ = robot.move(pose, command, seconds)
        turned = math.copysign(min(abs(omega) * seconds * (1 + braking), abs(angle)), angle)
        corners = robot.corners((x, y, pose[2] + turned))
        for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
            if along_line(edges, points, *start, *end, LEAST_GAP)[0] < LEAST_GAP:
                return False
            room = person_radius + LEAST_GAP
            if along_line(edges[:0], np.ascontiguousarray(people), *start, *end, room)[0] < room:
                return False
    return True
