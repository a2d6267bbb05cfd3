"""When the robot has arrived, and when it turns on the spot: to the goal's heading, or to its next goal."""

import math
from typing import NamedTuple

from alongside.plan.global_path.navigator import Navigator
from alongside.plan.inputs import Task
from alongside.plan.motion.actuation import STOP, Motion
from alongside.plan.motion.turning import angle_to, turn_rate
from alongside.plan.result import Status
from alongside.plan.settings import Settings
from alongside.world.robot import Command, Point, Pose, Robot

# Fractions of the tolerances that it aims for, so that it is well within them once it has stopped.
WELL_TURNED, WELL_PARKED = 0.25, 0.5
AT_REST = 0.02  # m/s
NEGLIGIBLE_ERROR = 0.01  # m


class Decision(NamedTuple):
    """A command, with the status and reason that the planner reports for it."""

    command: Command  # as wanted, before the robot's limits
    status: Status
    reason: str
    angle: float = 0.0  # rad that remain of a turn on the spot


ARRIVED = Decision(STOP, "arrived", "within the goal tolerance")


def arrival_radius(settings: Settings, pose_error: float) -> float:
    """The distance from the goal to aim for: the tolerance, less a margin for the pose's error."""
    tolerance = settings.goal_tolerance
    if not settings.stop_at_goal:
        return 0.0
    return float(
        tolerance if pose_error < NEGLIGIBLE_ERROR else max(tolerance - 3 * pose_error, tolerance / 2)
    )


class Arrival:
    def __init__(self, robot: Robot, settings: Settings) -> None:
        self._robot, self._settings = robot, settings
        self._is_at_position = self._has_arrived = self._must_face_goal = False

    def decide(self, motion: Motion, task: Task, navigator: Navigator, period: float) -> Decision | None:
        """Return `ARRIVED` or a turn on the spot, or None if MPPI is to drive the robot."""
        robot, settings, goal, heading = self._robot, self._settings, task.goal, task.heading
        pose, velocity = motion.pose, motion.velocity
        was_there, self._has_arrived = self._has_arrived, False
        if task.accompany:
            self._is_at_position = False
            return None
        self._is_at_position = self._can_stop_at(motion, goal) and navigator.is_there(pose[:2], goal)
        if not self._is_at_position:
            return self._face_next_goal(pose, goal) if self._must_face_goal else None
        if heading is not None and navigator.car:
            is_last_chance = was_there or navigator.car.has_finished
            self._is_at_position = self._parks(pose, velocity, (*goal, heading), is_last_chance)
            if not self._is_at_position:
                return None
        elif heading is not None:
            angle = angle_to(heading, pose)
            if abs(angle) > settings.heading_tolerance or not (was_there or self._settles(angle, velocity)):
                rate = turn_rate(robot, settings, angle, period)
                return self._turn(rate, "turning to the goal's heading", angle)
        self._has_arrived = True
        has_front = robot.model.steers or settings.face_travel
        self._must_face_goal = has_front and settings.turn_on_the_spot is not None
        return ARRIVED

    def _can_stop_at(self, motion: Motion, goal: Point) -> bool:
        """Whether the robot is within the tolerance and, with `stop_at_goal`, can stop there."""
        settings, pose, velocity = self._settings, motion.pose, motion.velocity
        if math.dist(pose[:2], goal) > settings.goal_tolerance:
            return False
        if self._is_at_position or not settings.stop_at_goal:
            return True
        # If it has come to rest anyway, something keeps it from getting nearer.
        is_at_rest = math.hypot(*self._robot.twist(velocity)[:2]) < AT_REST
        radius = settings.goal_tolerance if is_at_rest else arrival_radius(settings, motion.pose_error)
        return math.dist(self._robot.stopping_pose(pose, velocity)[:2], goal) <= radius

    def _parks(self, pose: Pose, velocity: Command, goal: Pose, is_last_chance: bool) -> bool:
        """Whether a car has the goal's heading, and would still be at the goal pose if it braked now.

        It must be well within the tolerances, unless this `is_last_chance` to accept the pose.
        """
        settings = self._settings
        if abs(angle_to(goal[2], pose)) > settings.heading_tolerance:
            return False
        rest, fraction = self._robot.stopping_pose(pose, velocity), 1.0 if is_last_chance else WELL_PARKED
        return not settings.stop_at_goal or (
            abs(angle_to(goal[2], rest)) <= fraction * settings.heading_tolerance
            and math.dist(rest[:2], goal[:2]) <= fraction * settings.goal_tolerance
        )

    def _settles(self, angle: float, velocity: Command) -> bool:
        """Whether the remaining `angle` of a turn is small, both now and after braking."""
        omega, near = self._robot.twist(velocity)[2], WELL_TURNED * self._settings.heading_tolerance
        braking = omega * abs(omega) * self._robot.limits.inverse_turn_acceleration / 2
        return abs(angle) <= near and abs(angle - braking) <= near

    def _face_next_goal(self, pose: Pose, goal: Point) -> Decision | None:
        """Turn on the spot towards the goal as in Bi³: quickly, and slowly for the last 30°."""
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
