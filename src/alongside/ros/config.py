"""The node's TOML file. docs/ros.md says what each key means."""

# ruff: noqa: RUF012 (Pydantic copies mutable defaults)

import inspect
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from alongside.errors import AlongsideError, within
from alongside.files.model_names import model_in
from alongside.files.toml_file import dotted, or_none, read_toml
from alongside.files.toml_table import TomlTable
from alongside.plan import Accompany, Planner
from alongside.plan.manners.accompanying import Accompanying
from alongside.plan.settings_file import load_settings
from alongside.simulate.scenarios.floor import build_workspace
from alongside.simulate.scenarios.tables import WorkspaceTable
from alongside.simulate.scenarios.values import StatedRobot, Word
from alongside.world.workspace import Workspace

GOAL_ROLES = ("goal", "accompany", "accompany_at")  # a message on any of these replaces the goal
# The keys of [topics] that are inputs, in the order in which their messages are read.
ROLES = ("tf_static", "tf", "pose", "people", "scan", "map", "path", "speed_limit", *GOAL_ROLES, "cancel")
# What the planner takes, with its own defaults.
DEFAULTS = {
    name: parameter.default
    for name, parameter in inspect.signature(Planner).parameters.items()
    if name not in ("robot", "workspace")
}

OneOrMany = BeforeValidator(lambda given: [given] if isinstance(given, str | int) else given)
Topic = Annotated[str, Field(min_length=1)]
Frame = Annotated[
    Topic, BeforeValidator(lambda given: given.lstrip("/") if isinstance(given, str) else given)
]
Id = Annotated[str, BeforeValidator(lambda given: str(given) if type(given) is int else given)]
Type = Annotated[
    str, Field(pattern=r"^\w+/(msg/)?\w+$"), AfterValidator(lambda given: given.replace("/msg/", "/"))
]
Seconds = Annotated[float, Field(ge=0.01, le=2)]


class Topics(TomlTable):
    pose: Topic | None = None  # without it, tf places the robot
    people: Annotated[list[Topic], OneOrMany] = []
    scan: Annotated[list[Topic], OneOrMany] = []
    map: Topic | None = None
    path: Topic | None = None
    speed_limit: Topic | None = None
    goal: Topic | None = "goal_pose"  # None with Nav2
    accompany: Topic = "alongside/accompany"
    accompany_at: Topic = "alongside/accompany_at"
    cancel: Topic = "alongside/cancel"
    tf: Topic = "/tf"
    tf_static: Topic = "/tf_static"
    command: Topic = "cmd_vel"

    @cached_property
    def inputs(self) -> list[tuple[str, str]]:
        """Pairs of a key, such as "scan", and one of its topics."""
        given = {role: getattr(self, role) or [] for role in ROLES}
        return [
            (role, one) for role, all_ in given.items() for one in ([all_] if isinstance(all_, str) else all_)
        ]

    def check(self) -> None:
        if {self.tf, self.tf_static} & {self.pose, *self.people}:
            raise AlongsideError("For frames of tf, leave out pose or people, and name them in [frames].")


class FrameNames(TomlTable):
    world: Frame = "map"
    base: Frame | None = None  # by default the pose's child frame, or else base_link
    people: Annotated[list[Frame], OneOrMany] = []


class Bodies(TomlTable):
    robot: Id | None = None
    ignore: Annotated[list[Id], OneOrMany] = []


class Timeouts(TomlTable):
    pose: Seconds = 0.3
    people: Seconds = 0.5
    scan: Seconds = 0.5
    transform: Seconds = 0.5


class AccompanyTable(TomlTable):
    where: Annotated[str, Word] = Accompany.where
    distance: float = Accompany.distance


class Nav2Table(TomlTable):
    autostart: bool = False  # active without a lifecycle manager
    controllers: Annotated[list[str], OneOrMany] = ["FollowPath"]
    costmap_frame: Frame = "odom"
    patience: Annotated[float, Field(gt=0)] = 3.0  # s
    progress_timeout: Annotated[float, Field(gt=0)] = 30.0  # s


class Config(TomlTable):
    stamped: bool = False  # commands are TwistStamped
    use_stamps: bool = True
    use_velocities: bool = True  # and covariances, where a tracker sends them
    goal_heading: Annotated[Literal["if_set", "always", "never"], Word] = "if_set"
    robot: StatedRobot
    planner: dict[str, Any] = {}
    topics: Topics = Topics()
    frames: FrameNames = FrameNames()
    bodies: Bodies = Bodies()
    timeouts: Timeouts = Timeouts()
    workspace: WorkspaceTable | None = None
    accompany: AccompanyTable = AccompanyTable()
    types: dict[str, Type] = {}  # by topic
    nav2: Nav2Table | None = None

    @model_validator(mode="before")
    @classmethod
    def _with_nav2s_defaults(cls, given: Any) -> Any:
        if "nav2" not in given or not isinstance(topics := given.get("topics", {}), dict):
            return given
        defaults = {"goal": None, "speed_limit": "speed_limit", "command": "cmd_vel_nav"}
        return {"goal_heading": "always"} | given | {"topics": defaults | topics}

    @property
    def tracks_people(self) -> bool:
        """Whether the node finds people in the scans itself, as there is no other source."""
        return not (self.frames.people or "people" in self.topics.model_fields_set)

    def check(self) -> None:
        topics = self.topics
        if self.nav2 and (topics.goal or topics.path):
            raise AlongsideError(
                "With [nav2], Nav2 sends the goals and paths. Leave out topics.goal and .path."
            )
        for topic in sorted(self.types.keys() - {topic for _, topic in topics.inputs}):
            raise AlongsideError(f"[types] names {topic!r}, which is no input. Spell it as [topics] does.")
        if self.tracks_people and not topics.scan:
            raise AlongsideError(
                "Name topics.people or frames.people, or topics.scan to find people in. To track nobody, "
                "write people = []."
            )
        if topics.map and self.workspace:
            raise AlongsideError("Give either topics.map or [workspace].")
        if not topics.scan:
            self.timeouts.refuse(["scan"], "[timeouts] without topics.scan")
        if not topics.people:
            self.bodies.refuse(["ignore", *["robot"] * (not topics.pose)], "[bodies] without topics.people")
            self.timeouts.refuse(["people"] * (not self.frames.people), "[timeouts] without people")


def read_config(path: Path) -> tuple[Config, dict[str, Any], Workspace | None]:
    """The settings, the planner's arguments and the fixed workspace. Paths count from the file's folder."""
    if not path.is_file():
        raise AlongsideError(f"{path} is no file. Copy the TOML file from docs/ros.md, and adapt it.")
    written = read_toml(path)
    with within(path):
        config = Config.checked(written)
        with within("workspace"):
            workspace = build_workspace(config.workspace, path.parent) if config.workspace else None
        with within("planner"):
            arguments = _arguments(config.planner, path.parent)
            planner = Planner(config.robot, **arguments)
            if config.nav2 and planner.settings.make_way:
                raise AlongsideError(
                    "make_way does not apply with [nav2], which has the robot after it arrives."
                )
        if "accompany" in config.model_fields_set:
            with within("accompany"):
                goal = Accompany("", config.accompany.where, config.accompany.distance)
                Accompanying.check(goal, config.robot, arguments["person_radius"])
    return config, arguments, workspace


def _arguments(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    arguments = DEFAULTS | {key: value for key, value in table.items() if key in DEFAULTS}
    changes = {key: or_none(value) for key, value in dotted(table) if key not in DEFAULTS}
    if "forces" in changes:
        changes["forces"] = model_in(folder, changes["forces"])
    preset = str(arguments["preset"])
    settings = load_settings(folder / preset if preset.lower().endswith(".toml") else preset).changed(changes)
    return arguments | {"predictor": model_in(folder, arguments["predictor"]), "preset": settings}
