"""Everything about the planner that can be tuned, and the presets."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from typing_extensions import Self

from alongside.checks import check_count
from alongside.errors import AlongsideError
from alongside.files.settings import CheckedSettings, setting
from alongside.plan.costs import NAMES, TERMS, Terms
from alongside.plan.costs.detour import Detour
from alongside.plan.costs.goal import Goal
from alongside.plan.costs.personal_space import PersonalSpace
from alongside.plan.costs.term import BuiltInTerm
from alongside.plan.costs.walls import Walls
from alongside.world.robot import Robot

QUICKEST_DODGE = 0.4  # s; no quicker one has been measured
MAX_HORIZON = 1000
MAX_SAMPLE_STEPS = 20_000_000  # about 1.5 GB while the noise is drawn


def _optional() -> Any:
    return setting(None, ge=0.001, le=1000)


@dataclass(frozen=True)
class Settings(Terms, CheckedSettings):
    """How the planner samples, and its cost terms. `changed` gives a copy with other values."""

    samples: int = 2000
    horizon: int = setting(12, ge=1, le=MAX_HORIZON)  # steps
    dt: float = setting(0.4, ge=0.001, le=10)  # s per step
    temperature: float = setting(0.04, gt=0)  # MPPI's lambda, in units of cost
    # σ of plain Gaussian sampling, in m/s and rad/s; None mixes kinds of sample.
    noise: float | None = _optional()
    # The seconds over which velocity is taken; None follows the noise.
    velocity_window: float | None = _optional()
    goal_tolerance: float = setting(0.2, gt=0)  # m
    stop_at_goal: bool = True  # rollouts slow down for the goal and end there
    find_way: bool = True  # round walls and live points; otherwise the goal pulls in a straight line
    all_modes: bool = True  # of a forecast count, by their weights; otherwise only the likeliest
    # People respond to each rollout; None only if `forces` or `detour` is changed.
    reactive: bool | None = None
    # The weight, beside a model's forecast, of someone's just walking on.
    straight_on: float = setting(0.5, ge=0, le=1)
    forces: str = "srfm"  # reactive: the model by which people respond
    turn_on_the_spot: float | None = _optional()  # rad/s at which to face the next goal, after arriving
    speed_limit: float | None = _optional()  # m/s in rollouts, where it is below the robot's own
    turn_rate_limit: float | None = _optional()  # rad/s, likewise
    # From 0, brisk, to 1, most careful: it trades time against room.
    caution: float = setting(0.5, ge=0, le=1)
    heading_tolerance: float = setting(0.2, gt=0)  # rad, for a goal with a heading
    face_travel: bool = False  # a holonomic robot turns to face where it is going
    pass_on: Literal["right", "left"] = "right"  # the side that it takes where either will do
    make_way: bool = False  # once it has arrived, it moves aside for someone who walks at it, and returns

    def check(self) -> None:
        check_count("samples", self.samples, 8, MAX_SAMPLE_STEPS // self.horizon)
        for term in TERMS:
            if not isinstance(getattr(self, term.name), term):
                raise AlongsideError(f"{term.name} is a cost term: set a part, such as {term.name}.weight.")
        if self.reactive is False and self._tunes_reactions():
            raise AlongsideError("forces and detour are for reactive rollouts. Set reactive to true.")

    def top_speed(self, robot: Robot) -> float:
        """In rollouts: no faster than the robot can stop from within its look-ahead."""
        stoppable = (robot.max_acceleration or math.inf) * self.horizon * self.dt
        return min(robot.max_speed, self.speed_limit or math.inf, stoppable)

    def top_turn_rate(self, robot: Robot) -> float:
        return min(robot.max_turn_rate, self.turn_rate_limit or math.inf)

    def for_robot(self, robot: Robot) -> Self:
        """A copy in which the terms' parts that were None follow from `caution` and the robot's dodging time.

        That is the time to turn aside, gather speed and move by its own radius.
        """
        speed = min(robot.max_speed, self.speed_limit or math.inf)
        seconds = robot.outer_radius / speed + speed / 2 / (robot.max_acceleration or math.inf)
        if robot.model.steers:
            seconds += math.pi / 2 * max(1 / self.top_turn_rate(robot), (robot.min_turn_radius or 0) / speed)
        seconds, known = max(seconds + robot.delay, QUICKEST_DODGE), self.flat()
        values = {
            f"{name}.{part}": value
            for name in NAMES
            for part, value in getattr(self, name).defaults(seconds, self.caution).items()
        }
        return self.changed({key: value for key, value in values.items() if known[key] is None})

    @property
    def side(self) -> int:
        """1 for passing on the left, and -1 on the right."""
        return 1 if self.pass_on == "left" else -1

    @property
    def is_reactive(self) -> bool:
        """Tuning the reactions asks for them."""
        return self._tunes_reactions() if self.reactive is None else self.reactive

    def _tunes_reactions(self) -> bool:
        return self.forces != Settings.forces or self.detour.weight not in (0, Detour.weight)

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A copy with other values, named as "samples" or "collision.margin"."""
        known = self.flat()
        values: dict[str, Any] = {}
        for key, value in changes.items():
            name, _, part = key.partition(".")
            if key not in known and not (isinstance(value, BuiltInTerm) and key == value.name):
                raise AlongsideError(f"There is no setting {key!r}. Known: {', '.join(known)}.")
            values[name] = replace(values.get(name, getattr(self, name)), **{part: value}) if part else value
        return replace(self, **values)

    def flat(self) -> dict[str, Any]:
        """Every value under the name that `changed` takes."""
        values: dict[str, Any] = {}
        for name in sorted((item.name for item in fields(self)), key=NAMES.__contains__):
            value = getattr(self, name)
            if isinstance(value, BuiltInTerm):
                values |= {f"{name}.{part.name}": getattr(value, part.name) for part in fields(value)}
            else:
                values[name] = value
        return values


def suits_reactions(predictor: object) -> bool:
    """Whether it says, by `reactive = True`, that it can predict people as if there were no robot."""
    return getattr(predictor, "reactive", False) is True


BI3_TERMS = ("goal", "personal_space", "workspace", "formation")  # the last acts only with `Accompany`
# The paper gives no weights, so these are those of its authors' released controller.
BI3 = Settings(
    caution=0.0,
    straight_on=0.0,
    samples=2000,
    horizon=12,
    dt=0.4,
    temperature=1.0,
    noise=math.sqrt(2),
    velocity_window=0.4,
    goal_tolerance=0.5,
    stop_at_goal=False,
    find_way=False,
    all_modes=False,
    reactive=False,
    turn_on_the_spot=1.5,
    speed_limit=0.3,
    turn_rate_limit=1.0,
    goal=Goal(weight=5.76, squared=True),
    personal_space=PersonalSpace(
        weight=40_000,
        front=0.3,
        front_time=0,
        side_ratio=1,
        rear_ratio=2,
        standing=1.0,
        standing_speed=0.01,
        squared=True,
        offset=0,
    ),
    # 1e4 and 1e6 per step
    workspace=Walls(weight=1e4 / 0.4, obstacle_ratio=100, footprint=False, pose_error=0),
).changed({f"{name}.weight": 0 for name in NAMES if name not in BI3_TERMS})

PRESETS = {"default": Settings(), "bi3": BI3}
