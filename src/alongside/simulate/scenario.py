"""A scenario is a list of cases. A case is one task: a robot, its goals, the walls and the people."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar, overload

from typing_extensions import Self

from alongside.checks import check_count
from alongside.plan import Accompany
from alongside.routes import Guide
from alongside.simulate.sensing import EXACT, Sensing
from alongside.world.arrays import Floats, Mask
from alongside.world.robot import Point, Pose, Robot
from alongside.world.workspace import Workspace

Item = TypeVar("Item")

Goal = tuple[float, ...]  # (x, y), or (x, y, yaw)

MAX_EPISODES = 100_000
HEADING_TOLERANCE = 0.3  # rad


class People(Protocol):
    """Everyone but the robot, during one episode. The arrays are replaced at each tick, never changed."""

    ids: list[str]
    positions: Floats  # (people, 2), NaN for those out of view
    goals: Floats  # (people, 2): where each is heading now, NaN if unknown
    counts: Mask  # (people,): whether touching each one counts as a contact

    @property
    def traits(self) -> Mapping[str, Sequence[Any]]:
        """More columns for a scene's agents, such as response, or each one's own radius."""
        ...

    def earlier(self, ticks: int) -> Floats:
        """Before the first `advance`: `positions` as they were so many ticks before the episode."""
        ...

    def advance(self, robot_from: Point, robot_to: Point) -> bool:
        """Move on by one tick, during which the robot moves as given (NaN for none). Did it hit anyone?"""
        ...


@dataclass(frozen=True, kw_only=True)
class EpisodeSetup:
    """What every episode has, whether or not a robot is steered in it."""

    name: str
    seed: int  # for the controller
    person_radius: float  # m
    tick: float  # s
    ticks: int  # before time runs out
    people: Callable[[], People]  # fresh for each episode
    workspace: Workspace | None = None
    start_ns: int = 0
    robot_type: str | None = None
    places: Mapping[str, Point] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Case(EpisodeSetup):
    """One task, which every controller gets."""

    robot: Robot
    start: Pose
    goal: Point
    goal_tolerance: float  # m
    later_goals: Sequence[Point] = ()
    headings: Sequence[float | None] = ()  # the yaw to have at each goal; empty if no goal has one
    heading_tolerance: float = HEADING_TOLERANCE
    stay_until: float = 0.0  # s, before which being at the last goal ends nothing
    accompany: Accompany | None = None  # on the way to the goal, for a controller that can
    allow_contact: bool = False  # touching ends nothing, until the robot's centre reaches a wall
    open_boundary: bool = False  # and the boundary is then no wall to it, but a line on the floor
    guide: Guide = field(default_factory=Guide)
    sensing: Sensing = EXACT  # `robot` already has the limits of its base
    sight: float | None = None  # m between surfaces, beyond which a protocol tells the robot of nobody
    ticks_after: int = 0  # for which people are recorded after the end, for a metric that looks ahead

    @property
    def goals(self) -> list[Point]:
        return [self.goal, *self.later_goals]


@dataclass(frozen=True, kw_only=True)
class Unsteered(EpisodeSetup):
    """People by themselves, or around a robot that stands or follows a fixed path."""

    robot: Robot | None = None
    poses: Sequence[Pose] = ()  # the robot's, a tick apart if nobody is in its way; it stays at the last

    @property
    def condition(self) -> str:
        return ("no robot", "standing robot", "moving robot")[min(len(self.poses), 2)]


@dataclass(frozen=True)
class Scenario:
    name: str
    description: str  # a sentence for the report
    protocol: dict[str, Any]  # stored with the run
    cases: Sequence[Case | Unsteered]

    @property
    def steered(self) -> bool:
        return isinstance(self.cases[0], Case)


class Seeded(Sequence[Item]):
    """One item for each seed, made when it is asked for, so that training can draw on any number."""

    def __init__(self, of_seed: Callable[[int], Item], seeds: range) -> None:
        self.of_seed, self._seeds = of_seed, seeds

    def __len__(self) -> int:
        return len(self._seeds)

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> Item | Self:
        seeds = self._seeds[index]
        return self.of_seed(seeds) if isinstance(seeds, int) else type(self)(self.of_seed, seeds)


def checked_seeds(seed: int, episodes: int) -> range:
    check_count("episodes", episodes, 1, MAX_EPISODES)
    check_count("seed", seed, 0, 2**32 - episodes)
    return range(seed, seed + episodes)
