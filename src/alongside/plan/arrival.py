"""When the robot has arrived, and the turns on the spot before and after that."""

import math
from typing import NamedTuple

from alongside.plan.global_path.navigator import Navigator
from alongside.plan.motion.actuation import STOP
from alongside.plan.motion.turning import angle_to, turn_rate
from alongside.plan.result import Status
from alongside.plan.settings import Settings
from alongside.world.robot import Command, Point, Pose, Robot

# Fractions of the tolerances that it aims for, so that it is well within them once it has stopped.
WELL_TURNED, WELL_PARKED = 0.25, 0.5


class Decision(NamedTuple):
    command: Command  # as wanted, before the robot's limits
    status: Status
    reason: str
    angle: float = 0.0  # that is left of a turn on the spot


ARRIVED = Decision(STOP, "arrived", "within the goal tolerance")


class Arrival:
    def __init__(self, robot: Robot, settings: Settings) -> None:
        self._robot, self._settings = robot, settings
        self._is_at_position = self._has_arrived = self._must_face_goal = False

    def decide(
        self,
        pose: Pose,
        velocity: Command,
        goal: Point,
        heading: float | None,
        navigator: Navigator,
        period: float,
    ) -> Decision | None:
        """None while the robot is to drive."""
        robot, settings = self._robot, self._settings
        was_there, self._has_arrived = self._has_arrived, False
        self._is_at_position = self._can_stop_at(pose, velocity, goal) and navigator.is_there(pose[:2], goal)
        if not self._is_at_position:
            return self._face_next_goal(pose, goal) if self._must_face_goal else None
        if heading is not None:
            angle, tolerance = angle_to(heading, pose), settings.heading_tolerance
            if navigator.car:
                share = 1.0 if was_there or navigator.car.has_finished else WELL_PARKED
                if (
                    abs(angle) > share * tolerance
                    or math.dist(pose[:2], goal) > share * settings.goal_tolerance
                ):
                    self._is_at_position = False
                    return None
            elif abs(angle) > tolerance or not (was_there or self._stops_turning_within(angle, velocity)):
                return self._turn(
                    turn_rate(robot, settings, angle, period), "turning to the goal's heading", angle
                )
        self._has_arrived = True
        can_turn = robot.model.turns_on_the_spot and (robot.model.steers or settings.face_travel)
        self._must_face_goal = can_turn and settings.turn_on_the_spot is not None
        return ARRIVED

    def _can_stop_at(self, pose: Pose, velocity: Command, goal: Point) -> bool:
        """Whether the robot is at the goal and, if it is to stop there, can or is doing so."""
        tolerance = self._settings.goal_tolerance
        return math.dist(pose[:2], goal) <= tolerance and (
            self._is_at_position
            or not self._settings.stop_at_goal
            or math.dist(self._robot.stopping_point(pose, velocity), goal) <= tolerance
        )

    def _stops_turning_within(self, angle: float, velocity: Command) -> bool:
        omega, near = self._robot.twist(velocity)[2], WELL_TURNED * self._settings.heading_tolerance
        braking = omega * abs(omega) * self._robot.limits.inverse_turn_acceleration / 2
        return abs(angle) <= near and abs(angle - braking) <= near

    def _face_next_goal(self, pose: Pose, goal: Point) -> Decision | None:
        """As Bi³'s controller does: quickly, and slowly for the last 30°."""
        angle, fast = (
            angle_to(math.atan2(goal[1] - pose[1], goal[0] - pose[0]), pose),
            self._settings.turn_on_the_spot,
        )
        self._must_face_goal = abs(angle) > math.pi / 64
        if not (self._must_face_goal and fast):
            return None
        rate = fast if abs(angle) > math.radians(30) else min(fast, 0.2)
        return self._turn(math.copysign(rate, angle), "turning on the spot to face the goal", angle)

    def _turn(self, rate: float, reason: str, angle: float) -> Decision:
        return Decision(self._robot.command_for((0.0, 0.0, rate), 0.0), "moving", reason, angle)
