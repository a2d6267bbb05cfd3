"""From messages to a decision. Whatever goes wrong on the way, the decision is to stand still."""

import logging
import math
from collections.abc import Sequence
from time import perf_counter
from typing import Any, Literal, NamedTuple

from alongside.plan import Plan, Planner
from alongside.plan.motion.actuation import STOP
from alongside.ros.config import Config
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
from alongside.world.robot import Command, Point
from alongside.world.workspace import Workspace

JUMP = 0.1  # s; a clock that steps back by less is waited for
PATIENCE = 0.25  # s of wall clock, for which a command may stand, and which a plan may take

Twist = tuple[float, float, float]  # forwards, leftwards and about the vertical, in the robot's own frame
STILL: Twist = (0.0, 0.0, 0.0)
Status = Literal["waiting", "moving", "blocked", "arrived", "stopped"]

logger = logging.getLogger("alongside.ros")


class Decision(NamedTuple):
    status: Status
    reason: str
    time: float
    goal: Goal | None
    location: Location | None = None  # if it is fresh
    people: dict[str, Point] | None = None  # likewise
    plan: Plan | None = None
    twist: Twist = STILL
    planning_s: float = 0.0
    obstacles: Floats | None = None  # the points that the plan avoids
    cause: type[Exception] | None = None  # of a stop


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
        self._idle: tuple[Status, str] = (
            "waiting",
            "for a path from Nav2" if config.nav2 else f"for a goal on {config.topics.goal}",
        )
        self._waiting, self._failure = self._idle, ""
        rehearse(make(COURSE))  # compiles now what would else be compiled with the robot under way

    def receive(self, batch: Sequence[Received], now: float, wall: float) -> None:
        """`now` is ROS time, which may be simulated, and `wall` a steady clock."""
        if now < self._now - JUMP:
            self.inputs.forget_time()
            self._progress.restart()
            self.stand()
            self._now, self._idle = -math.inf, ("waiting", "for a new goal, since the clock has jumped back")
            batch = [one for one in batch if one.topic != self._config.topics.goal]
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
        self.inputs.drop_goal()
        self._progress.restart()
        self._idle = idle or self._waiting

    def stand(self) -> None:
        """The planner forgets what it has seen, and the next command ramps up from rest."""
        self.planners.built.planner.reset(keep_site=True)
        self._command, self._planner = STOP, None

    def decide(self, wall: float) -> Decision:
        cause: type[Exception]
        known = Decision("stopped", "", self._now, self.inputs.goal)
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
        self.stand()
        return known._replace(reason=reason, cause=cause)

    def _plan(self, known: Decision, location: Location, seen: Seen) -> Decision:
        """Without a goal it plans to stay, and so knows how people walk by the time that one comes."""
        (_, pose, velocity), goal, planner = location, known.goal, self.planners.built.planner
        obstacles, path = self.inputs.obstacles(self._now), self.inputs.path(goal) if goal else None
        was_held_up = self._now - self._planned_at > self._config.timeouts.pose
        if was_held_up or (goal is None and any(self._command)):  # the base then gets zero, with no ramp
            self.stand()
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
            return known._replace(status=self._idle[0], reason=self._idle[1])
        if not math.isfinite(sum(plan.command)):
            raise StopError("the planner's command is not finite")
        if known.planning_s > PATIENCE:
            raise StopError(f"planning took over {PATIENCE} s")
        self._command, self._idle = plan.command, self._waiting
        if plan.status == "arrived" and not any(plan.command):  # nor does it drive back if it is moved
            self.drop_goal(("arrived", plan.reason))
        vx, vy, omega = self._config.robot.twist(plan.command)  # of a robot that steers, in its own frame
        twist = (vx, vy, omega) if self._config.robot.model.steers else (*turned(vx, vy, -pose[2]), omega)
        return known._replace(status=plan.status, reason=plan.reason, twist=twist)
