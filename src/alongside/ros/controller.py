"""One control cycle, from the input messages to a command. If anything goes wrong, the command is zero."""

import logging
import math
from collections.abc import Sequence
from time import perf_counter
from typing import Any

from alongside.plan import Accompany, Planner
from alongside.plan.motion.actuation import STOP
from alongside.ros.config import GOAL_ROLES, Config
from alongside.ros.connection import Received
from alongside.ros.decision import Decision, Status
from alongside.ros.frozen_pose import FrozenPoseCheck
from alongside.ros.goals import Goals
from alongside.ros.inputs import Inputs
from alongside.ros.maps import PlannerBuilder
from alongside.ros.messages import StopError
from alongside.ros.people import PeopleReport
from alongside.ros.reading import Location, rotated
from alongside.simulate.compiling import COURSE, rehearse
from alongside.simulate.scenario import Goal
from alongside.world.arrays import Floats
from alongside.world.robot import Command
from alongside.world.workspace import Workspace

CLOCK_JUMP = 0.1  # s; if the clock steps back by less, the node waits for it to catch up
COMMAND_TIMEOUT = 0.25  # s of wall clock for which a command holds. Planning may take no longer

logger = logging.getLogger("alongside.ros")


class Controller:
    def __init__(self, config: Config, arguments: dict[str, Any], workspace: Workspace | None = None) -> None:
        def make(walls: Workspace | None) -> Planner:
            return Planner(config.robot, workspace=walls, **arguments)

        self._config, self.inputs = config, Inputs(config)
        self.builder = PlannerBuilder(make, workspace)
        self._planner: Planner | None = None  # the one that made the last command
        self._command: Command = STOP
        self._planned_at = -math.inf
        self._frozen_pose = FrozenPoseCheck(config.robot, config.timeouts.pose)
        self._now, self._clock_moved_at = -math.inf, 0.0  # the clock, and the wall clock when it last moved
        self._goals = Goals(config, self.inputs, self.builder.current.planner.settings.make_way)
        self._goal_topics = {topic for role, topic in config.topics.inputs if role in GOAL_ROLES}
        self._failure = ""
        rehearse(make(COURSE))  # compiles the kernels now, before the robot moves

    def receive(self, batch: Sequence[Received], now: float, wall: float) -> None:
        """`now` is ROS time, which may be simulated, and `wall` is from a monotonic clock."""
        if now < self._now - CLOCK_JUMP:
            self.inputs.forget_time()
            self.drop_goal(("waiting", "for a new goal, since the clock has jumped back"))
            self.restart_planner()
            self._now, batch = -math.inf, [one for one in batch if one.topic not in self._goal_topics]
        if now > self._now:
            self._now, self._clock_moved_at = now, wall
        self.inputs.receive(batch, self._now)
        if any(one.topic == self._config.topics.cancel for one in batch):
            self._frozen_pose.restart()

    def follow(self, goal: Goal, path: Floats, is_new_trip: bool) -> None:
        self.inputs.set_goal(goal, path)
        if is_new_trip:
            self._frozen_pose.restart()

    def drop_goal(self, idle: tuple[Status, str] | None = None) -> None:
        """`idle` is the status and the reason to give until the next goal."""
        self._goals.drop(idle)
        self._frozen_pose.restart()

    def restart_planner(self) -> None:
        """The planner forgets its people and its plan, and the next command ramps up from rest."""
        if isinstance(self.inputs.goal, Accompany):
            self._goals.end_accompanying("the planner was restarted")
        self.builder.current.planner.reset(keep_site=True)
        self._command, self._planner = STOP, None

    def decide(self, wall: float) -> Decision:
        cause: type[Exception]
        decision = Decision("stopped", "", self._now, self._goals.destination)
        try:
            if wall - self._clock_moved_at > self._config.timeouts.pose:
                raise StopError("the clock stands still")
            decision = decision._replace(location=(location := self.inputs.location(self._now)))
            # The watchdog ends a command after COMMAND_TIMEOUT.
            held = min(max(self._now - self._planned_at, 0), COMMAND_TIMEOUT)
            self._frozen_pose.check(location.pose, self._command, held)
            decision = decision._replace(people=(people := self.inputs.people(self._now)).positions)
            self.inputs.check()
            if self._config.topics.map:
                self.builder.follow(self.inputs.map)
            if self.inputs.scans:
                self.inputs.scans.use_map(self.builder.current.workspace)
            self.builder.current.check_position(location.pose[:2])
            return self._plan(decision, location, people)
        except StopError as error:
            reason, cause = str(error), type(error)
        except Exception as error:  # a predictor or cost term of the user's may raise anything
            reason, cause = f"the planner raised {type(error).__name__}: {error}", type(error)
            if self._failure != type(error).__name__:
                logger.exception("The planner raised an error.")
            self._failure = type(error).__name__
        self._goals.end_accompanying(reason)
        self.restart_planner()
        return decision._replace(reason=reason, cause=cause)

    def _plan(self, decision: Decision, location: Location, people: PeopleReport) -> Decision:
        """Without a goal it plans to stay in place, so that people's tracks are ready when a goal comes."""
        (_, pose, velocity), planner, goals = location, self.builder.current.planner, self._goals
        was_paused = self._now - self._planned_at > self._config.timeouts.pose
        if was_paused or (self.inputs.goal is None and any(self._command)):
            self.restart_planner()  # the base gets zero, with no ramp
        obstacles, goal = self.inputs.obstacles(self._now), goals.current(people.positions, pose[:2])
        path = None
        if isinstance(goal, Accompany):
            decision = decision._replace(goal=people.positions.get(str(goal.person), pose[:2]))
        elif goal:
            path = self.inputs.path(goal)
        if self._planner and planner is not self._planner:  # the map has changed
            planner.take_over(self._planner)
        self._planner, self._planned_at, started = planner, self._now, perf_counter()
        plan = planner.step(
            self._now,
            pose,
            goal or pose[:2],
            people.positions,
            seen_at=people.stamp,
            velocities={name: one for name, (one, _) in people.estimates.items() if one is not None} or None,
            covariances={name: one for name, (_, one) in people.estimates.items() if one is not None} or None,
            velocity=velocity,
            obstacles=obstacles,
            path=path,
            speed_limit=self.inputs.speed_limit,
        )
        decision = decision._replace(plan=plan, planning_s=perf_counter() - started, obstacles=obstacles)
        if goal is None:
            self._command = STOP
            return decision._replace(status=goals.idle[0], reason=goals.idle[1])
        if not math.isfinite(sum(plan.command)):
            raise StopError("the planner's command is not finite")
        if decision.planning_s > COMMAND_TIMEOUT:
            raise StopError(f"planning took over {COMMAND_TIMEOUT} s")
        self._command = plan.command
        goals.update(plan, self._now)
        vx, vy, omega = self._config.robot.twist(plan.command)  # of a robot that steers, in its own frame
        twist = (vx, vy, omega) if self._config.robot.model.steers else (*rotated(vx, vy, -pose[2]), omega)
        return decision._replace(status=plan.status, reason=plan.reason, twist=twist)
