"""The things that a run compares. Each makes a fresh controller for every case."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from alongside.errors import AlongsideError
from alongside.plan import CostTerm, Plan, Planner, Settings
from alongside.predict import Forecast, Predictor
from alongside.predict.forecast import STEPS
from alongside.simulate.orca import orca_velocities
from alongside.simulate.scenario import Case
from alongside.world.robot import Point, Pose

# time, pose, goal and people, as for `Planner.step`
Controller = Callable[[float, Pose, Point, Mapping[str, Any]], Plan]


class Contender(Protocol):
    def start(self, case: Case) -> Controller: ...

    def describe(self) -> dict[str, Any]:
        """Its settings, to be stored with the run."""
        ...


@dataclass(frozen=True)
class WithPlanner:
    predictor: str | Predictor = "cv"
    settings: Settings = field(default_factory=Settings)
    costs: Sequence[str | CostTerm] = ()

    def start(self, case: Case) -> Controller:
        # Copies, so that a predictor or term with a memory cannot carry it from one episode to the next.
        predictor, costs = copy.deepcopy((self.predictor, self.costs))
        return Planner(
            case.robot,
            predictor,
            case.person_radius,
            seed=case.seed,
            workspace=case.workspace,
            costs=costs,
            preset=self.settings,
        ).step

    def describe(self) -> dict[str, Any]:
        named = [
            part if isinstance(part, str) else _class_name(part) for part in (self.predictor, *self.costs)
        ]
        return {"predictor": named[0], "costs": named[1:], **self.settings.flat()}


class Orca:
    """CrowdNav's baseline: the robot is one more ORCA agent, and expects people to give way too."""

    def start(self, case: Case) -> Controller:
        if not case.robot.holonomic:
            raise AlongsideError("ORCA steers only a holonomic robot. Use it with the crossing scenario.")
        last: dict[str | None, Point] = {}
        nobody = Forecast(np.empty((1, 0, STEPS, 2)))

        def step(time: float, pose: Pose, goal: Point, people: Mapping[str, Any]) -> Plan:
            now: dict[str | None, Any] = {None: pose[:2]}
            now.update(people.items())
            positions = np.array(list(now.values()))
            velocities = (positions - [last.get(key, position) for key, position in now.items()]) / case.tick
            last.update(now)
            goals = np.vstack([goal, positions[1:]])
            radii = np.array([case.robot.radius] + [case.person_radius] * len(people))
            vx, vy = orca_velocities(positions, velocities, goals, radii, case.robot.max_speed, case.tick)[0]
            return Plan((float(vx), float(vy)), "moving", "", positions[:1], {}, nobody, ())

        return step

    def describe(self) -> dict[str, Any]:
        return {"controller": "orca"}


def _class_name(thing: Any) -> str:
    named = thing if hasattr(thing, "__qualname__") else type(thing)
    return f"{named.__module__}:{named.__qualname__}"
