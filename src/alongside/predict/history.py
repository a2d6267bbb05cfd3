"""`History`: the input of every predictor."""

from collections.abc import Hashable, Sequence, Sized
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from typing_extensions import Self

from alongside.checks import as_floats, check_positive
from alongside.errors import AlongsideError
from alongside.world.arrays import Floats, as_array
from alongside.world.workspace import Workspace, check_workspace

OBSERVED = 8  # points, 0.4 s apart, that the trained predictors and the benchmarks look back


class History:
    """People's recent positions, (people, steps, 2): `step` seconds apart, the last now, NaN where unseen.

    The rest is context that a predictor may use. Per person: `ids`, present `velocities` and `goals` (NaN
    where unknown), `groups`, and `responses` to the robot. For the robot: its track (steps, 2) at the same
    times, and its goal.
    """

    def __init__(
        self,
        positions: ArrayLike,
        step: float = 0.4,
        *,
        ids: Sequence[Hashable] | None = None,
        velocities: ArrayLike | None = None,
        goals: ArrayLike | None = None,
        groups: Sequence[Hashable] | None = None,
        responses: Sequence[str | None] | None = None,
        workspace: Workspace | None = None,
        robot: ArrayLike | None = None,
        robot_goal: ArrayLike | None = None,
    ) -> None:
        self.positions = as_array("History.positions", positions, ("people", "steps", 2))
        people, steps, _ = self.positions.shape
        if steps == 0 or np.count_nonzero(np.isinf(self.positions)):
            raise AlongsideError("History.positions needs one step or more, each finite, or NaN if unseen.")
        check_positive("History.step", step)
        self.step = float(step)
        self.ids = _per_person("ids", range(people) if ids is None else ids, people)
        self.velocities = (
            None if velocities is None else as_array("History.velocities", velocities, (people, 2))
        )
        self.goals = None if goals is None else as_array("History.goals", goals, (people, 2))
        self.groups = None if groups is None else _per_person("groups", groups, people)
        self.responses = None if responses is None else _per_person("responses", responses, people)
        check_workspace("History.workspace", workspace)
        self.workspace = workspace
        self.robot = None if robot is None else as_array("History.robot", robot, (steps, 2))
        if self.robot is not None:
            self.robot[~np.isfinite(self.robot).all(axis=1)] = np.nan
        self.robot_goal = None if robot_goal is None else as_floats("robot_goal", robot_goal, ("x", "y"))

    @classmethod
    def unchecked(
        cls,
        positions: Floats,
        step: float,
        velocities: Floats,
        ids: tuple[Hashable, ...],
        workspace: Workspace | None,
        robot: Floats | None,
        robot_goal: tuple[float, float] | None,
    ) -> Self:
        """Build one without validation, which would take a tenth of a control step."""
        history = cls.__new__(cls)
        history.positions, history.step, history.ids, history.workspace = positions, step, ids, workspace
        history.velocities, history.robot, history.robot_goal = velocities, robot, robot_goal
        history.goals = history.groups = history.responses = None
        return history


def check_history(history: object) -> None:
    if not isinstance(history, History):
        raise AlongsideError(
            f"predict needs a History, as in predict(History(positions)), not a {type(history).__name__}."
        )


def _per_person(name: str, values: Sequence[Any], people: int) -> tuple[Any, ...]:
    if not isinstance(values, Sized):
        raise AlongsideError(
            f"History.{name} must be a list with an entry for each person, not {values!r:.80}."
        )
    if len(values) != people:
        raise AlongsideError(f"History.{name} has {len(values)} entries for {people} people.")
    return tuple(values)
