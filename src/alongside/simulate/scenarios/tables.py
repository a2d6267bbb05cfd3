"""The tables of a scenario file. docs/scenarios.md says what each key means."""

# ruff: noqa: RUF012 (Pydantic copies mutable defaults)

import math
from dataclasses import fields
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from alongside.errors import AlongsideError
from alongside.files.toml_table import TomlTable
from alongside.forces.bodies import PERSON_RADIUS, ROBOT_RADIUS
from alongside.plan import Accompany
from alongside.routes.routes import spell
from alongside.simulate.scenario import HEADING_TOLERANCE, MAX_EPISODES, Goal
from alongside.simulate.scenarios.values import (
    Corner,
    Jitter,
    Place,
    Places,
    Target,
    Targets,
    Word,
    span,
)
from alongside.world.robot import Point, Robot

DEFAULT_MODEL = "srfm"
LONGEST = 86_400  # s
MOST_PEOPLE = 5000  # in one episode
STEERING = tuple(field.name for field in fields(Robot) if field.name not in ("radius", "max_speed"))

Response = Annotated[Literal["avoidance", "neutral", "attraction"], Word]
Shares = Annotated[
    dict[Response, Annotated[float, Field(ge=0, le=1)]],
    BeforeValidator(lambda given: {given: 1} if isinstance(given, str) else given),
]
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(lambda x: float(x) if isinstance(x, bool) else x)]


class WorkspaceTable(TomlTable):
    boundary: list[Corner] | None = None
    obstacles: list[list[Corner]] = []
    map: str | None = None

    def check(self) -> None:
        if self.map is not None:
            self.refuse(["boundary"], "a workspace with a map, which has its own")


class Journey(TomlTable):
    """The keys that the tables of the robot and of people share."""

    start: Place | None = None
    goal: Target | None = None
    goals: Targets = []
    jitter: Jitter = (0, 0)
    loop: bool = False

    @property
    def targets(self) -> list[Goal]:
        return self.goals if self.goal is None else [self.goal]

    @property
    def stops(self) -> list[Point]:
        return [(x, y) for x, y, *_ in self.targets]

    @property
    def headings(self) -> list[float | None]:
        """One for each goal, or none at all if no goal has one."""
        headings = [goal[2] if len(goal) > 2 else None for goal in self.targets]
        return headings if set(headings) - {None} else []

    @property
    def origin(self) -> Point:
        if self.start is None:
            raise AlongsideError("start is missing. Add start = [x, y].")
        return self.start

    def one_of(self, *keys: str) -> None:
        given = [key for key in keys if key in self.model_fields_set]
        if len(given) > 1:
            raise AlongsideError(f"Give either {given[0]} or {given[1]}. A variant removes a key with false.")


class Tour(TomlTable):
    """Goals drawn at random, as in Bi³."""

    legs: int = Field(ge=1, le=10_000)
    next: dict[Place, Annotated[Places, Field(min_length=1)]] = Field(min_length=1)
    mirror: list[Annotated[Places, Field(min_length=2, max_length=2)]] = []

    def check(self) -> None:
        for goals in (*self.next.values(), *self.mirror):
            for goal in set(goals) - self.next.keys():
                raise AlongsideError(f"The place at {spell(goal)} has no entry in next. Add one.")


class AccompanyTable(TomlTable):
    person: str
    where: Annotated[str, Word] = Accompany.where  # `Accompany` checks these
    distance: float = Accompany.distance


class RobotTable(Journey):
    type: str | None = None
    drive: Annotated[str, Word] = "differential"  # `Robot` checks it
    radius: float = Field(ROBOT_RADIUS, ge=0.01, le=3)
    max_speed: float = Field(1.0, le=10)
    max_turn_rate: float = 2.0
    max_reverse_speed: float = 0.0
    max_acceleration: float | None = None
    max_turn_acceleration: float | None = None
    footprint: Annotated[list[float], Field(min_length=2, max_length=2)] | None = None
    delay: float = 0.0
    min_turn_radius: float | None = None
    yaw: float | None = None
    goal_tolerance: float = Field(0.3, gt=0)
    heading_tolerance: float = Field(HEADING_TOLERANCE, gt=0, le=math.pi)
    stay_until: float = Field(0.0, ge=0, le=LONGEST)
    accompany: AccompanyTable | None = None
    tour: Tour | None = None
    path: Places = []

    @property
    def steered(self) -> bool:
        return bool(self.stops or self.tour)

    def check(self) -> None:
        self.one_of("goal", "goals", "tour", "path")
        if not self.headings:
            self.refuse(["heading_tolerance"], "a robot whose goals have no yaw")
        if len(self.stops) != 1 or self.headings:
            self.refuse(["accompany"], "a robot without one goal [x, y], where the walk ends")
        if not self.steered:
            self.refuse(["stay_until"], "a robot without goals")
        if self.steered:
            self.refuse(["loop"], "a steered robot")
        elif self.path:
            self.refuse([*STEERING, "goal_tolerance", "jitter", "yaw"], "a robot on a fixed path")
        else:
            self.refuse([*STEERING, "goal_tolerance", "max_speed", "loop"], "a robot without goals or a path")


class PeopleTable(Journey):
    name: str | None = None
    model: str | None = None
    count: int = Field(1, ge=1, le=MOST_PEOPLE)
    group: bool = False
    spacing: float | None = Field(None, gt=0, le=10)
    response: Shares | None = None
    ignore_robot: Share | None = None
    speed: Annotated[Point | None, span(0.01, 10)] = None
    pause: Annotated[Point, span(0, LONGEST)] = (0, 0)
    start_time: Annotated[Point, span(-LONGEST, LONGEST)] = (0, 0)
    rate: float | None = Field(None, gt=0, le=100)
    leave: bool = False
    data: str | None = None
    options: dict[str, Any] = {}

    @property
    def replayed(self) -> bool:
        return (self.model or "").lower() == "replay"

    def check(self) -> None:
        self.one_of("goal", "goals")
        if self.headings:
            raise AlongsideError("Only a robot's goal can have a yaw. Write a person's goal as [x, y].")
        if self.name is not None and (not self.name.strip() or "/" in self.name):
            raise AlongsideError("name must not be empty, nor have a /, which comes before people's numbers.")
        if self.replayed:
            own = {"name", "model", "data", "options", "start_time"}
            self.refuse(self.model_fields_set - own, "replayed people")
            if self.data is None:
                raise AlongsideError('Replayed people need a recording. Add data = "FILE".')
            return
        self.refuse(["data", "options"], 'people whose model is not "replay"')
        if not self.stops:
            self.refuse(["pause", "rate", "leave"], "people without a goal")
        if self.loop and (len(self.stops) < 2 or self.leave or self.rate):
            raise AlongsideError("loop needs two goals or more, and people who do not leave.")
        if self.rate and not self.leave:
            self.refuse(["leave"], "a stream, whose people always leave")
        if len(self.stops) == 1 and not (self.leave or self.rate):
            self.refuse(["pause"], "people who stay at their one goal")
        if not self.group:
            self.refuse(["spacing"], "people who are no group")
        if self.group and self.count < 2:
            raise AlongsideError("A group needs a count of 2 or more.")
        if self.response is not None and abs((total := sum(self.response.values())) - 1) > 0.011:
            raise AlongsideError(f"The shares of response must add up to 1, not {total:g}.")


class ScenarioTable(TomlTable):
    description: str = ""
    time_limit: float = Field(60.0, gt=0, le=LONGEST)
    tick: float = Field(0.1, ge=0.005, le=0.5)
    episodes: int = Field(20, ge=1, le=MAX_EPISODES)
    model: str = DEFAULT_MODEL
    person_radius: float = Field(PERSON_RADIUS, ge=0.05, le=1)
    allow_contact: bool = False
    open_boundary: bool = False
    sensing: dict[str, Any] | None = None  # a name has become its key preset
    ignore_robot: Share = 0.0
    places: dict[str, Corner] = {}
    workspace: WorkspaceTable | None = None
    robot: RobotTable | None = None
    people: list[PeopleTable] = []
    variants: dict[str, dict[str, Any]] = {}
    vary: dict[str, Any] = {}  # drawn before these tables are checked

    @property
    def ticks(self) -> int:
        return max(round(self.time_limit / self.tick), 1)

    def check(self) -> None:
        if not (self.robot or self.people):
            raise AlongsideError("There is nobody in it. Add [robot] or [[people]].")
        if self.robot and self.robot.stay_until >= self.time_limit:
            raise AlongsideError(
                f"robot.stay_until must come before the time_limit of {self.time_limit:g} s."
            )
        if not (self.robot and self.robot.steered):
            self.refuse(["allow_contact", "sensing"], "a scenario without a steered robot")
        for table in () if self.robot else (self, *self.people):
            table.refuse(["ignore_robot"], "a scenario without a robot")
        if self.open_boundary and not (self.allow_contact and self.workspace and self.workspace.boundary):
            raise AlongsideError(
                "open_boundary needs allow_contact and a boundary. Add them, or leave it out."
            )
