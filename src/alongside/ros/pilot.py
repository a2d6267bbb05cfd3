"""From messages to a decision. Whatever goes wrong on the way, the decision is to stand still."""

import logging
import math
from collections.abc import Sequence
from time import perf_counter
from typing import Any

from alongside.plan import Accompany, Planner
from alongside.plan.motion.actuation import STOP
from alongside.ros.config import GOAL_ROLES, Config
from alongside.ros.decision import Decision, Status
from alongside.ros.goals import Goals
from alongside.ros.inputs import Inputs
from alongside.ros.link import Received
from alongside.ros.maps import Planners
from alongside.ros.messages import StopError
from alongside.ros.people import Seen
from alongside.ros.progress import Progress
from alongside.ros.reading import Location, turned
from alongside.simulate.compiling import COURSE, rehearse
from alongside.simulate.scenario import Goal
from alongside.world.arrays import Floats
from alongside.world.robot import Command
from alongside.world.workspace import Workspace

JUMP = 0.1  # s; a clock that steps back by less is waited for
PATIENCE = 0.25  # s of wall clock, for which a command may stand, and which a plan may take

logger = logging.getLogger("alongside.ros")


class Pilot:
    def __init__(self, config: Config, arguments: dict[str, Any], workspace: Workspace | None = None) -> None:
        def make(walls: Workspace | None) -> Planner:
            return Planner(config.robot, workspace=walls, **arguments)

        self._config, self.inputs = config, Inputs(config)
        self.planners = Planners(make, workspace)
        self._planner: Planner | None = None  # the one that made the last command
        self._command: Command = STOP
        self._planned_at = -math.inf
        self._progress = Progress(config.robot, config.timeouts.pose)
        self._now, self._ticked = -math.inf, 0.0  # the clock, and the wall clock when it last moved
        self._goals = Goals(config, self.inputs, self.planners.built.planner.settings.make_way)
        self._goal_topics = {topic for role, topic in config.topics.inputs if role in GOAL_ROLES}
        self._failure = ""
        rehearse(make(COURSE))  # compiles now what would else be compiled with the robot under way

    def receive(self, batch: Sequence[Received], now: float, wall: float) -> None:
        """`now` is ROS time, which may be simulated, and `wall` a steady clock."""
        if now < self._now - JUMP:
            self.inputs.forget_time()
            self.drop_goal(("waiting", "for a new goal, since the clock has jumped back"))
            self.stand()
            self._now, batch = -math.inf, [one for one in batch if one.topic not in self._goal_topics]
        if now > self._now:
            self._now, self._ticked = now, wall
        self.inputs.receive(batch, self._now)
        if any(one.topic == self._config.topics.cancel for one in batch):
            self._progress.restart()

    def follow(self, goal: Goal, path: Floats, is_new_trip: bool) -> None:
        self.inputs.set_goal(goal, path)
        if is_new_trip:
            self._progress.restart()

    def drop_goal(self, idle: tuple[Status, str] | None = None) -> None:
        """`idle` is the status and the reason to give until the next goal."""
        self._goals.drop(idle)
        self._progress.restart()

    def stand(self) -> None:
        """The planner forgets what it has seen, and the next command ramps up from rest."""
        if isinstance(self.inputs.goal, Accompany):
            self._goals.end_accompanying("the planner had to start afresh")
        self.planners.built.planner.reset(keep_site=True)
        self._command, self._planner = STOP, None

    def decide(self, wall: float) -> Decision:
        cause: type[Exception]
        known = Decision("stopped", "", self._now, self._goals.destination)
        try:
            if wall - self._ticked > self._config.timeouts.pose:
                raise StopError("the clock stands still")
            known = known._replace(location=(location := self.inputs.location(self._now)))
            held = min(max(self._now - self._planned_at, 0), PATIENCE)  # the watchdog ends a longer command
            self._progress.check(location.pose, self._command, held)
            known = known._replace(people=(seen := self.inputs.people(self._now)).positions)
            self.inputs.check()
            if self._config.topics.map:
                self.planners.follow(self.inputs.map)
            if self.inputs.scans:
                self.inputs.scans.use_map(self.planners.built.workspace)
            self.planners.built.check_position(location.pose[:2])
            return self._plan(known, location, seen)
        except StopError as error:
            reason, cause = str(error), type(error)
        except Exception as error:  # a predictor or cost term of the user's may raise anything
            reason, cause = f"the planner raised {type(error).__name__}: {error}", type(error)
            if self._failure != type(error).__name__:
                logger.exception("The planner raised an error.")
            self._failure = type(error).__name__
        self._goals.end_accompanying(reason)
        self.stand()
        return known._replace(reason=reason, cause=cause)

    def _plan(self, known: Decision, location: Location, seen: Seen) -> Decision:
        """Without a goal it plans to stay, and so knows how people walk by the time that one comes."""
        (_, pose, velocity), planner, goals = location, self.planners.built.planner, self._goals
        was_held_up = self._now - self._planned_at > self._config.timeouts.pose
        if was_held_up or (self.inputs.goal is None and any(self._command)):
            self.stand()  # the base gets zero, with no ramp
        obstacles, goal, path = (
            self.inputs.obstacles(self._now),
            goals.current(seen.positions, pose[:2]),
            None,
        )
        if isinstance(goal, Accompany):
            known = known._replace(goal=seen.positions.get(str(goal.person), pose[:2]))
        elif goal:
            path = self.inputs.path(goal)
        if self._planner and planner is not self._planner:  # the map has changed
            planner.take_over(self._planner)
        self._planner, self._planned_at, started = planner, self._now, perf_counter()
        plan = planner.step(
            self._now,
            pose,
            goal or pose[:2],
            seen.positions,
            seen_at=seen.stamp,
            velocities={name: one for name, (one, _) in seen.estimates.items() if one is not None} or None,
            covariances={name: one for name, (_, one) in seen.estimates.items() if one is not None} or None,
            velocity=velocity,
            obstacles=obstacles,
            path=path,
            speed_limit=self.inputs.speed_limit,
        )
        known = known._replace(plan=plan, planning_s=perf_counter() - started, obstacles=obstacles)
        if goal is None:
            self._command = STOP
            return known._replace(status=goals.idle[0], reason=goals.idle[1])
        if not math.isfinite(sum(plan.command)):
            raise StopError("the planner's command is not finite")
        if known.planning_s > PATIENCE:
            raise StopError(f"planning took over {PATIENCE} s")
        self._command, status = plan.command, goals.update(plan, self._now)
        vx, vy, omega = self._config.robot.twist(plan.command)  # of a robot that steers, in its own frame
        twist = (vx, vy, omega) if self._config.robot.model.steers else (*turned(vx, vy, -pose[2]), omega)
        return known._replace(status=status, reason=plan.reason, twist=twist)
