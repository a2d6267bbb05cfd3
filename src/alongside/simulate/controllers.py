"""What a run compares: the planner, a baseline or a user's code. Each starts afresh in every episode."""

import copy
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np
from typing_extensions import Self

from alongside.errors import AlongsideError
from alongside.plan import CostTerm, Plan, Planner, Settings
from alongside.plan.planner import DEFAULT_PREDICTOR
from alongside.predict import Forecast, Predictor
from alongside.predict.forecast import STEPS
from alongside.simulate.baselines import BASELINES
from alongside.simulate.named_controllers import create_controller, default_parameters
from alongside.simulate.orca import OrcaSolver, require_orca
from alongside.simulate.scenario import Case, Goal
from alongside.simulate.sensing.velocities import Velocities
from alongside.world.arrays import as_pairs
from alongside.world.robot import Command, Point, Pose

# It takes time, pose, goal and people, and perhaps seen_at and velocity, as `Planner.step` does.
Controller = Callable[..., Plan]

NOBODY = Forecast(np.empty((1, 0, STEPS, 2)))


class ControllerFactory(Protocol):
    def start(self, case: Case) -> Controller:
        """A new controller for one episode."""
        ...

    def describe(self) -> dict[str, Any]:
        """Its settings, to be stored with the run."""
        ...


@dataclass(frozen=True)
class WithPlanner:
    """A `Planner` as a run's controller. Each episode gets its own copy of `predictor` and `costs`."""

    predictor: str | Predictor = DEFAULT_PREDICTOR
    settings: Settings = field(default_factory=Settings)
    costs: Sequence[str | CostTerm] = ()
    threads: int | None = None  # which change no result

    def start(self, case: Case) -> Controller:
        # Copies, so that a predictor or term with a memory cannot carry it from one episode to the next.
        predictor, costs = copy.deepcopy((self.predictor, self.costs))
        planner = Planner(
            case.robot,
            predictor,
            case.person_radius,
            seed=case.seed,
            workspace=case.workspace,
            costs=costs,
            preset=self.settings,
            threads=self.threads,
        )
        last_goal = case.goal

        def step(time: float, pose: Pose, goal: Goal, people: Mapping[str, Any], **more: Any) -> Plan:
            nonlocal last_goal
            place = goal[0], goal[1]
            if case.accompany:
                return planner.step(time, pose, case.accompany, people, **more)
            if time < 0:  # before the episode, the robot stands and only observes
                return planner.step(time, pose, goal, people, **more)
            arrived, last_goal = place != last_goal, place
            if arrived and self.settings.turn_on_the_spot:  # it turns only once it has seen itself arrive
                return planner.step(time, pose, pose[:2], people, **more)
            aim = place if self.settings.find_way else case.guide.waypoint(pose[:2], place)
            return planner.step(time, pose, goal if aim == place else aim, people, **more)

        return step

    def describe(self) -> dict[str, Any]:
        return {
            "predictor": _name(self.predictor),
            "costs": list(map(_name, self.costs)),
            **self.settings.flat(),
        }


@dataclass(frozen=True)
class WithController:
    """A baseline, "dwa", "orca" or "social-force", or your own controller, with other `parameters` if given.

    Your own is a function of (time, pose, goal, people) that returns a command, or an object with such a
    `step`, or "module:name" of either. An object's `prepare(case)`, if any, is called before each episode.
    If it takes `seen_at`, it is told when `people` was true, and may take the base's `velocity` too,
    and a simulated scanner's `obstacles`, `velocities` and `scan`.
    Its `goal` is always (x, y). If it takes `goal_yaw`, that is the goal's heading, or None.
    """

    controller: Any
    parameters: Mapping[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return _name(self.controller)

    def start(self, case: Case) -> Controller:
        own, decide, taken = self._create()
        if hasattr(own, "prepare"):
            own.prepare(case)

        def step(
            time: float, pose: Pose, goal: Goal, people: Mapping[str, Any], scan: Any = None, **more: Any
        ) -> Plan:
            more |= {"scan": scan, "goal_yaw": goal[2] if len(goal) > 2 else None}
            answer = decide(
                time, pose, goal[:2], people, **{name: more[name] for name in taken if name in more}
            )
            return answer if isinstance(answer, Plan) else _bare_plan(answer, pose)

        return step

    def describe(self) -> dict[str, Any]:
        is_baseline = self.name in BASELINES  # whose defaults may change with the version
        return {"controller": self.name} | (self.flat() if is_baseline else self._prefixed(self.parameters))

    def flat(self) -> dict[str, Any]:
        """Every parameter, under the name that `changed` takes."""
        return self._prefixed(default_parameters(self.controller) | dict(self.parameters))

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A checked copy with other parameters, named as "dwa.horizon"."""
        own = {key.removeprefix(f"{self.name}."): value for key, value in changes.items()}
        changed = replace(self, parameters={**self.parameters, **own})
        changed._create()
        return changed

    def _prefixed(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        return {f"{self.name}.{key}": value for key, value in parameters.items()}

    def _create(self) -> tuple[Any, Callable[..., Any], list[str]]:
        """A new controller, its step, and the optional keywords that this takes."""
        own = create_controller(self.controller, self.parameters)
        decide = getattr(own, "step", own)
        try:
            taken = optional_keywords(decide)
            taken += inspect.signature(decide).parameters.keys() & {"goal_yaw"}
            inspect.signature(decide).bind("time", "pose", "goal", "people", **dict.fromkeys(taken))
        except TypeError:
            raise AlongsideError(
                f"The controller {self.name} needs a method step(time, pose, goal, people) that "
                "returns a command. Wrap a policy of the Gymnasium environment in PolicyController."
            ) from None
        return own, decide, taken


class Orca:
    """CrowdNav's baseline: the robot is one more ORCA agent, and expects people to give way too."""

    name = "crowdnav-orca"

    def start(self, case: Case) -> Controller:
        if not case.robot.holonomic:
            raise AlongsideError("CrowdNav's ORCA steers only a holonomic robot. Use the controller orca.")
        if case.headings:
            raise AlongsideError("ORCA does not turn the robot. Leave the yaw out of the scenario's goals.")
        require_orca()
        solver = OrcaSolver(case.tick, case.workspace)
        own, others = Velocities(), Velocities()

        def step(
            time: float, pose: Pose, goal: Point, people: Mapping[str, Any], seen_at: float | None = None
        ) -> Plan:
            positions = np.array([pose[:2], *people.values()])
            moves = (
                own.update(time, {"robot": pose[:2]}),
                others.update(time if seen_at is None else seen_at, people),
            )
            velocities = as_pairs(np.array([move for part in moves for move in part.values()]))
            target, speed = np.array([case.guide.waypoint(pose[:2], goal)]), np.array([case.robot.max_speed])
            radii = np.array([case.robot.outer_radius] + [case.person_radius] * len(people))
            return _bare_plan(solver.velocities(positions, velocities, target, radii, speed)[0], pose)

        return step

    def describe(self) -> dict[str, Any]:
        return {"controller": self.name}


def optional_keywords(controller: Callable[..., Any]) -> list[str]:
    """Which parts of a `Reading` it takes. Without seen_at, the other names may mean something else."""
    parameters = inspect.signature(controller).parameters
    taken = set(parameters)
    if any(one.kind is one.VAR_KEYWORD for one in parameters.values()):
        taken |= {"seen_at", "velocity", "obstacles", "velocities"}  # those that `Planner.step` takes
    names = "seen_at", "velocity", "obstacles", "velocities", "scan"
    return [name for name in names if {name, "seen_at"} <= taken]


def _bare_plan(command: Command, pose: Pose) -> Plan:
    return Plan(command, "moving", "", np.array([pose[:2]]), {}, NOBODY, ())


def _name(thing: Any) -> str:
    named = thing if hasattr(thing, "__qualname__") else type(thing)
    return thing if isinstance(thing, str) else f"{named.__module__}:{named.__qualname__}"
