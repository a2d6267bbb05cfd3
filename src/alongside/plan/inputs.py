"""What the planner is given, and checking it: cost terms, poses, goals and points."""

from collections.abc import Hashable, Iterable, Sized
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from alongside.checks import as_floats, check_choice, check_number
from alongside.errors import AlongsideError
from alongside.jit import lean_kernel
from alongside.plan.costs import NAMES
from alongside.plan.costs.custom import CostTerm, load_cost
from alongside.plan.costs.term import BuiltInTerm
from alongside.plan.global_path.given_path import GivenPath
from alongside.plan.settings import MAX_HORIZON, MAX_SAMPLE_STEPS, Settings
from alongside.world.arrays import Floats, as_array
from alongside.world.robot import Point, Pose

MAX_POINTS = 200_000
FARTHEST = 1e9  # m from the origin


@dataclass(frozen=True)
class Accompany:
    """A goal: to walk with the person of this id, "beside" them, on their "left" or "right", or "behind"."""

    person: Hashable
    where: str = "beside"
    distance: float = 1.0  # m between the robot's centre and theirs

    def __post_init__(self) -> None:
        if not isinstance(self.person, Hashable):
            raise AlongsideError(f"person must be an id, as in `people`, not {self.person!r}.")
        check_choice("where", self.where, ("beside", "left", "right", "behind"))
        check_number("distance, in metres,", self.distance, 0.1, 10)


class Task(NamedTuple):
    """What one step is given, apart from the people."""

    pose: Pose
    goal: Point
    heading: float | None
    points: Floats | None
    path: GivenPath | None
    speed_limit: float
    accompany: Accompany | None = None  # `goal` is then only a placeholder


def sort_terms(
    terms: Iterable[BuiltInTerm | CostTerm | str],
) -> tuple[dict[str, BuiltInTerm], dict[str, CostTerm]]:
    built_in, own = dict[str, BuiltInTerm](), dict[str, CostTerm]()
    if isinstance(terms, str) or not isinstance(terms, Iterable):
        raise AlongsideError(f"costs must be a list of terms, as in costs=[{terms!r}].")
    for place, term in enumerate(terms, 1):
        name, loaded = (term.name, None) if isinstance(term, BuiltInTerm) else load_cost(term)
        name = f"cost {place}" if name == "<lambda>" else name
        if name in built_in or name in own or (loaded and name in NAMES):
            raise AlongsideError(f"Two cost terms are called {name!r}. Give one of them another `name`.")
        if isinstance(term, BuiltInTerm):
            built_in[name] = term
        elif loaded is not None:
            own[name] = loaded
    return built_in, own


def override(
    preset: Settings,
    samples: int | None,
    horizon: int | None,
    dt: float | None,
    caution: float | None,
    terms: dict[str, BuiltInTerm],
) -> Settings:
    """The preset, with those of the planner's arguments that were given."""
    if horizon is None and dt is not None:  # look as far ahead as the preset does
        look_ahead = preset.horizon * preset.dt
        check_number(f"dt, to look {look_ahead:g} s ahead,", dt, look_ahead / MAX_HORIZON, 10)
        horizon = max(round(look_ahead / dt), 1)
    given: dict[str, Any] = {"samples": samples, "horizon": horizon, "dt": dt, "caution": caution}
    if "detour" in terms and terms["detour"].weight:
        if preset.reactive is False:
            raise AlongsideError("Detour needs reactive rollouts, which this preset switches off.")
        given["reactive"] = True
    return preset.changed({name: value for name, value in given.items() if value is not None} | terms)


def as_pose(values: ArrayLike) -> Pose:
    x, y, yaw = as_floats("pose", values, ("x", "y", "yaw"))
    if not (abs(x) < FARTHEST and abs(y) < FARTHEST):
        raise AlongsideError(f"The pose must be in metres, within {FARTHEST:g} of the origin.")
    return x, y, yaw


def as_goal(values: Any) -> tuple[Point, float | None]:
    """The position, and the heading if one is given."""
    has_heading = hasattr(values, "__len__") and getattr(values, "shape", None) != () and len(values) == 3
    x, y, *heading = as_floats("goal", values, ("x", "y", "yaw") if has_heading else ("x", "y"))
    return (x, y), heading[0] if heading else None


def as_controls(values: Any, horizon: int) -> Floats:
    """(sequences, horizon, 2), from that or from one sequence."""
    try:
        controls = np.array(values, np.float64, ndmin=3, order="C")
    except (TypeError, ValueError) as error:
        raise AlongsideError(f"controls must be an array of numbers: {error}") from None
    if (
        controls.shape[1:] != (horizon, 2)
        or not 0 < controls.size <= 2 * MAX_SAMPLE_STEPS
        or not in_range(controls)
    ):
        raise AlongsideError(
            f"controls must be finite, of shape ({horizon}, 2) or (sequences, {horizon}, 2), with at most "
            f"{MAX_SAMPLE_STEPS:,} steps in all. They have the shape {np.shape(values)}."
        )
    return controls


def as_points(name: str, values: ArrayLike) -> Floats:
    """A copy of shape (points, 2). An empty list has no points."""
    if isinstance(values, Sized) and getattr(values, "shape", None) != ():
        if len(values) > MAX_POINTS:
            raise AlongsideError(f"{name} has {len(values):,} points, over {MAX_POINTS:,}. Thin them out.")
        if not len(values):
            return np.empty((0, 2))
    return as_array(name, values, ("points", 2))


@lean_kernel
def in_range(positions: Floats) -> bool:
    """It counts, since a loop that could end early would not be vector code."""
    count = 0
    for value in positions.flat:
        count += 1 if abs(value) < FARTHEST else 0
    return count == positions.size
