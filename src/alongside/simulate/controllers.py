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
from alongside.simulate.scenario import Case
from alongside.world.robot import Command, Point, Pose

# time, pose, goal and people, as for `Planner.step`
Controller = Callable[[float, Pose, Point, Mapping[str, Any]], Plan]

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

        def step(time: float, pose: Pose, goal: Point, people: Mapping[str, Any]) -> Plan:
            nonlocal last_goal
            arrived, last_goal = goal != last_goal, goal
            if arrived and self.settings.turn_on_the_spot:  # it turns only once it has seen itself arrive
                return planner.step(time, pose, pose[:2], people)
            aim = goal if self.settings.find_way else case.guide.waypoint(pose[:2], goal)
            return planner.step(time, pose, aim, people)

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
    """

    controller: Any

    def start(self, case: Case) -> Controller:
        own = self.controller
        if isinstance(own, str):
            own = plugins.create(own, noun="controller", group="alongside.controllers", built_in={})
        own = copy.deepcopy(own)
        decide = getattr(own, "step", own)
        try:
            inspect.signature(decide).bind("time", "pose", "goal", "people")
        except TypeError:
            raise AlongsideError(
                f"The controller {_name(self.controller)} needs a method step(time, pose, goal, people) that "
                "returns a command. Wrap a policy of the Gymnasium environment in PolicyController."
            ) from None
        if hasattr(own, "prepare"):
            own.prepare(case)

        def step(time: float, pose: Pose, goal: Point, people: Mapping[str, Any]) -> Plan:
            answer = decide(time, pose, goal, people)
            return answer if isinstance(answer, Plan) else _bare_plan(answer, pose)

        return step

    def describe(self) -> dict[str, Any]:
        return {"controller": _name(self.controller)}


class Orca:
    """CrowdNav's baseline: the robot is one more ORCA agent, and expects people to give way too."""

    def start(self, case: Case) -> Controller:
        if not case.robot.holonomic:
            raise AlongsideError("ORCA steers only a holonomic robot, such as the crossing scenario's.")
        require_orca()
        solver, last = OrcaSolver(case.tick, case.workspace), dict[str | None, Point]()

        def step(time: float, pose: Pose, goal: Point, people: Mapping[str, Any]) -> Plan:
            now: dict[str | None, Any] = {None: pose[:2]}
            now.update(people.items())
            positions = np.array(list(now.values()))
            velocities = (positions - [last.get(key, position) for key, position in now.items()]) / case.tick
            last.update(now)
            target, speed = np.array([case.guide.waypoint(pose[:2], goal)]), np.array([case.robot.max_speed])
            radii = np.array([case.robot.outer_radius] + [case.person_radius] * len(people))
            return _bare_plan(solver.velocities(positions, velocities, target, radii, speed)[0], pose)

        return step

    def describe(self) -> dict[str, Any]:
        return {"controller": "orca"}


def _bare_plan(command: Command, pose: Pose) -> Plan:
    return Plan(command, "moving", "", np.array([pose[:2]]), {}, NOBODY, ())


def _name(thing: Any) -> str:
    named = thing if hasattr(thing, "__qualname__") else type(thing)
    return thing if isinstance(thing, str) else f"{named.__module__}:{named.__qualname__}"
