"""The things that a run compares. Each makes a fresh controller for every case."""

import copy
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from alongside import plugins
from alongside.errors import AlongsideError
from alongside.plan import CostTerm, Plan, Planner, Settings
from alongside.plan.planner import DEFAULT_PREDICTOR
from alongside.predict import Forecast, Predictor
from alongside.predict.forecast import STEPS
from alongside.simulate.orca import OrcaSolver, require_orca
from alongside.simulate.scenario import Case, Goal
from alongside.simulate.sensing.velocities import Velocities
from alongside.world.arrays import as_pairs
from alongside.world.robot import Command, Point, Pose

# It takes time, pose, goal and people, and perhaps seen_at and velocity, as `Planner.step` does.
Controller = Callable[..., Plan]

NOBODY = Forecast(np.empty((1, 0, STEPS, 2)))


class Contender(Protocol):
    def start(self, case: Case) -> Controller: ...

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
            if time < 0:  # it stands and watches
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
    """Your own: a function of (time, pose, goal, people) that returns a command, or an object with such a
    `step`, or "module:name" of either. An object's `prepare(case)`, if any, is called before each episode.
    If it takes `seen_at`, it is told when `people` was true, and may take the base's `velocity` too.
    Its `goal` is always (x, y). If it takes `goal_yaw`, that is the goal's heading, or None.
    """

    controller: Any

    def start(self, case: Case) -> Controller:
        own = self.controller
        if isinstance(own, str):
            own = plugins.create(own, noun="controller", group="alongside.controllers", built_in={})
        own = copy.deepcopy(own)
        decide = getattr(own, "step", own)
        try:
            taken = keywords_of(decide)
            taken += inspect.signature(decide).parameters.keys() & {"goal_yaw"}
            inspect.signature(decide).bind("time", "pose", "goal", "people", **dict.fromkeys(taken))
        except TypeError:
            raise AlongsideError(
                f"The controller {_name(self.controller)} needs a method step(time, pose, goal, people) that "
                "returns a command. Wrap a policy of the Gymnasium environment in PolicyController."
            ) from None
        if hasattr(own, "prepare"):
            own.prepare(case)

        def step(time: float, pose: Pose, goal: Goal, people: Mapping[str, Any], **more: Any) -> Plan:
            more["goal_yaw"] = goal[2] if len(goal) > 2 else None
            answer = decide(
                time, pose, goal[:2], people, **{name: more[name] for name in taken if name in more}
            )
            return answer if isinstance(answer, Plan) else _bare_plan(answer, pose)

        return step

    def describe(self) -> dict[str, Any]:
        return {"controller": _name(self.controller)}


class Orca:
    """CrowdNav's baseline: the robot is one more ORCA agent, and expects people to give way too."""

    def start(self, case: Case) -> Controller:
        if not case.robot.holonomic:
            raise AlongsideError("ORCA steers only a holonomic robot, such as the crossing scenario's.")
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
        return {"controller": "orca"}


def keywords_of(controller: Callable[..., Any]) -> list[str]:
    """Which of seen_at and velocity it takes. Without seen_at, `velocity` may mean something else."""
    parameters = inspect.signature(controller).parameters
    if any(one.kind is one.VAR_KEYWORD for one in parameters.values()):
        return ["seen_at", "velocity"]
    return [name for name in ("seen_at", "velocity") if name in parameters and "seen_at" in parameters]


def _bare_plan(command: Command, pose: Pose) -> Plan:
    return Plan(command, "moving", "", np.array([pose[:2]]), {}, NOBODY, ())


def _name(thing: Any) -> str:
    named = thing if hasattr(thing, "__qualname__") else type(thing)
    return thing if isinstance(thing, str) else f"{named.__module__}:{named.__qualname__}"
