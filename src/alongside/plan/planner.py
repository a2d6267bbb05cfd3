"""The planner's public face: check the input, track and predict people, and decide on a command."""

import copy
import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from alongside.checks import check_choice, check_count, check_number
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.jit import CORES
from alongside.plan.arrival import Arrival, Decision
from alongside.plan.compiling import compile_once
from alongside.plan.controller import Controller, Others
from alongside.plan.costs.custom import CostTerm
from alongside.plan.costs.goal import Goal
from alongside.plan.costs.term import BuiltInTerm
from alongside.plan.global_path.router import NO_ROUTE
from alongside.plan.inputs import Accompany, Task, as_controls, override, sort_terms
from alongside.plan.motion.actuation import STOP, Actuation, Motion
from alongside.plan.motion.localisation import PoseMonitor
from alongside.plan.motion.turning import check_turn_settings
from alongside.plan.mppi.optimizer import Optimizer
from alongside.plan.people.forecasting import NOBODY, Forecaster
from alongside.plan.people.observations import ByPerson, Observations, check_observations
from alongside.plan.people.responses import KINDS, ResponseEstimator
from alongside.plan.people.track_filter import TrackFilter
from alongside.plan.result import Plan
from alongside.plan.settings import Settings
from alongside.plan.settings_file import load_settings
from alongside.predict import Forecast, Predictor
from alongside.world.arrays import Floats
from alongside.world.robot import Command, Robot
from alongside.world.workspace import Workspace, check_workspace

DEFAULT_PREDICTOR = "stride"
LATEST = 1e11  # s; Unix time in milliseconds is larger
SHORTEST_PERIOD, LONGEST_PERIOD = 1 / 200, 1 / 2  # s
OLDEST_REPORT = 2.0  # s
STALE = Decision(STOP, "blocked", f"the report of people is over {OLDEST_REPORT:g} s old")


@dataclass
class _Memory:
    """What is carried from step to step, whatever the map."""

    tracks: TrackFilter
    actuation: Actuation
    pose: PoseMonitor
    arrival: Arrival
    estimator: ResponseEstimator = field(default_factory=ResponseEstimator)
    time: float | None = None
    ids: tuple[Hashable, ...] = ()
    responses: Floats | None = None  # (people, KINDS)


class Planner:
    """Steers a robot to a goal among people. Call `step` at any steady or uneven rate from 2 to 200 Hz.

    `preset` is "default", "bi3", a .toml file or a `Settings`; `samples`, `horizon`, `dt` and `caution`
    override it. In `costs`, a built-in term such as `Collision(margin=0.3)` replaces the preset's, and any
    other is added.
    """

    def __init__(
        self,
        robot: Robot,
        predictor: str | Predictor = DEFAULT_PREDICTOR,
        person_radius: float = 0.25,
        samples: int | None = None,
        horizon: int | None = None,
        dt: float | None = None,
        seed: int = 0,
        *,
        caution: float | None = None,
        workspace: Workspace | None = None,
        costs: Iterable[BuiltInTerm | CostTerm | str] = (),
        preset: PathLike | Settings = "default",
        threads: int | None = None,
        device: str = "cpu",
    ) -> None:
        if not isinstance(robot, Robot):
            raise AlongsideError(f"robot must be a Robot, not {robot!r}.")
        check_workspace("workspace", workspace)
        check_number("person_radius", person_radius, 0, 10)
        check_count("seed", seed, 0, 2**64)
        check_choice("device", device, ("cpu", "cuda"))
        if threads is not None:
            check_count("threads", threads, 1, CORES if device == "cpu" else 1)
        built_in, own = sort_terms(costs)
        settings = override(load_settings(preset), samples, horizon, dt, caution, built_in).for_robot(robot)
        check_turn_settings(robot, settings)
        self._robot, self._settings, person_radius = robot, settings, float(person_radius)
        self._is_reactive = settings.is_reactive
        with compile_once(Planner, robot.drive, self._is_reactive, device):
            self._forecaster = Forecaster(predictor, workspace, settings)
        self._optimizer = Optimizer(robot, person_radius, settings, own, int(seed), threads or CORES, device)
        self._controller = Controller(robot, person_radius, settings, workspace, self._optimizer)
        self.reset()

    @property
    def robot(self) -> Robot:
        return self._robot

    @property
    def settings(self) -> Settings:
        """With the values that follow from the robot filled in."""
        return self._settings

    @property
    def predictor(self) -> Predictor:
        """With what it has learned of the site."""
        return self._forecaster.predictor

    @property
    def responses(self) -> dict[Hashable, dict[str, float]]:
        """For each of the last step's people, the chance of each response. Empty unless it is reactive."""
        rows = [] if self._memory.responses is None else self._memory.responses.tolist()
        return {
            key: dict(zip(KINDS, row, strict=True)) for key, row in zip(self._memory.ids, rows, strict=False)
        }

    def reset(self, *, keep_site: bool = False) -> None:
        """Forget the plan, the people, the obstacles, the commands in flight and the time.

        A predictor that was given by name also forgets what it has learned of the site, unless `keep_site`.
        """
        robot, settings = self._robot, self._settings
        self._forecaster.reset(keep_site)
        self._controller.reset()
        self._memory = _Memory(
            TrackFilter(settings.velocity_window),
            Actuation(robot),
            PoseMonitor(robot),
            Arrival(robot, settings),
        )

    def take_over(self, other: "Planner") -> None:
        """Go on with the people, plan and commands of a planner that differs only in its workspace."""
        if (other.robot, other.settings) != (self.robot, self.settings):
            raise AlongsideError("A planner can take over only from one with the same robot and settings.")
        self._forecaster.take_over(other._forecaster)
        self._memory = copy.deepcopy(other._memory)
        self._optimizer.plan[:] = other._optimizer.plan
        self._controller.behaviour.take_over(other._controller.behaviour)

    def step(
        self,
        time: float,
        pose: ArrayLike,
        goal: ArrayLike | Accompany,
        people: ByPerson,
        *,
        seen_at: float | None = None,
        velocities: ByPerson | None = None,
        covariances: ByPerson | None = None,
        velocity: ArrayLike | None = None,
        obstacles: ArrayLike | None = None,
        path: ArrayLike | None = None,
        speed_limit: float | None = None,
    ) -> Plan:
        """Plan from `pose` (x, y, yaw) to `goal` among `people`: ids to (x, y).

        The goal is (x, y), (x, y, yaw) or an `Accompany`.
        `seen_at` is when `people` was true, and `velocities` and `covariances` are a tracker's, by id.
        `velocity` is the robot's measured one, in the form of a command; by default, the last command.
        `obstacles` are points (x, y) that count as walls, and `path` is one to follow. `speed_limit` is
        in m/s, for this step.
        """
        memory, is_first, (time, elapsed) = self._memory, self._memory.time is None, self._check_time(time)
        task = self._controller.check(pose, goal, obstacles, path, speed_limit)
        moving, ramp_from = memory.actuation.check_velocity(velocity)
        seen = check_observations(time, people, seen_at, velocities, covariances)

        memory.time, period = time, min(elapsed, LONGEST_PERIOD)
        others = self._predict(time, task, seen, moving)
        start, moving = memory.actuation.after_delay(time, task.pose, moving)
        motion = Motion(start, moving, ramp_from, 0.0 if is_first else period, memory.pose.error)
        situation = self._controller.situation(time, task, motion, others)
        self._optimizer.shift(elapsed)

        decision = memory.arrival.decide(motion, task, self._controller.behaviour.navigator, period)
        if time - memory.tracks.seen_at > OLDEST_REPORT and not (decision and decision.status == "arrived"):
            decision = STALE
        (wanted, status, reason, _), planned, costs = self._controller.decide(
            task, situation, decision, period
        )
        command = memory.actuation.send(time, wanted, ramp_from, period)
        if not (reason or any(command)):
            reason = "the acceleration limits allow no motion in this period"
        return Plan(command, status, reason, planned, costs, others.forecast, memory.ids)

    def evaluate(
        self,
        controls: ArrayLike,
        pose: ArrayLike,
        goal: ArrayLike,
        forecast: Forecast = NOBODY,
        *,
        velocity: ArrayLike = STOP,
        obstacles: ArrayLike | None = None,
        path: ArrayLike | None = None,
    ) -> dict[str, Floats]:
        """Each term's cost of following `controls` from `pose`, among people who move as in `forecast`.

        `controls` is (horizon, 2), or (sequences, horizon, 2) for one cost each. They are limited like a
        rollout's, and nobody reacts to them. The goal's cost is infinite if there is no way to it. The
        planner remembers nothing of the call.
        """
        if not isinstance(forecast, Forecast):
            raise AlongsideError(
                f"forecast must be a Forecast, such as a plan's, not a {type(forecast).__name__}."
            )
        sequences = as_controls(controls, self._settings.horizon)
        moving = self._robot.as_command("velocity", velocity)
        controller, modes = self._controller.fresh(), self._forecaster.modes_of(forecast)
        task = controller.check(pose, goal, obstacles, path, None)
        motion = Motion(task.pose, moving, moving, 0.0)
        situation = controller.situation(0.0, task, motion, Others(forecast, modes))
        costs = self._optimizer.evaluate(situation, sequences)
        if situation.guidance.reason == NO_ROUTE:
            costs[Goal.name][:] = np.inf
        return costs if np.ndim(controls) == 3 else {name: values[0] for name, values in costs.items()}

    def _check_time(self, time: float) -> tuple[float, float]:
        """The time as a float, and how much of it has passed since the last step."""
        check_number("time, in seconds,", time, -LATEST, LATEST)
        if (last := self._memory.time) is None:
            return float(time), SHORTEST_PERIOD
        if time < last:
            raise AlongsideError(
                f"Time ran backwards, from {last} to {time} s. After a restart, call reset()."
            )
        return float(time), float(time) - last

    def _predict(self, time: float, task: Task, seen: Observations, moving: Command) -> Others:
        memory, forecaster, position = self._memory, self._forecaster, task.pose[:2]
        people = memory.tracks.update(time, seen, memory.pose.update(time, task.pose, moving))
        robot = memory.tracks.robot_history(time, position) if forecaster.shows_robot else None
        forecast, modes = forecaster.predict(time, people, robot, task.goal)
        memory.ids = people.ids[: len(modes.origins)]
        if self._is_reactive:
            speed, slots = math.hypot(*self._robot.twist(moving)[:2]), people.slots[: len(memory.ids)]
            problem, tracks = self._optimizer.problem, memory.tracks.tracks
            memory.responses = memory.estimator.update(problem, tracks, slots, time, position, speed)
        return Others(forecast, modes, memory.responses, people)
