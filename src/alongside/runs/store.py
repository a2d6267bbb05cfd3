"""A run's folder.

run.json                           settings and versions
episodes.parquet                   one row per episode
episodes/NAME/scene.parquet        what everyone did
episodes/NAME/cycles.parquet       what the controller saw and decided, if there was one
report.html                        made from the above, where asked for
"""

import platform
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, Literal, NamedTuple

import polars as pl
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from alongside.analysis.bodies import FOOTPRINT, with_footprint
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.files.parquet import read_parquet, write_parquet
from alongside.files.sizes import LARGEST_TEXT, read_whole
from alongside.files.versioned import Versioned
from alongside.runs.cycles import Cycle, as_table
from alongside.world.robot import Robot
from alongside.world.scene import Scene
from alongside.world.stored import read_stored_scene, write_scene

MARKER, EPISODES, REPORT = "run.json", "episodes.parquet", "report.html"
SCENE, CYCLES = "scene.parquet", "cycles.parquet"
VERSION = 3  # 1 had a steered robot with one goal in every run; 2 did not store what was sensed

# "finished" is for a run in which nothing is steered, and "cancelled" for a real robot's.
Outcome = Literal["success", "collision", "timeout", "finished", "cancelled"]


class Episode(NamedTuple):
    """One controller's attempt at one case, and how it ended."""

    controller: str
    case: str
    outcome: Outcome  # by the scenario's own rules
    time_limit: float  # s
    seed: int  # the planner's
    folder: str  # its name under episodes/


_EPISODES = TypeAdapter(list[Episode])


class ControllerInfo(BaseModel):
    """A controller's name in the run, and the settings that it ran with."""

    name: str
    settings: dict[str, Any]


def _versions() -> dict[str, str]:
    found = {"python": platform.python_version(), "platform": platform.platform()}
    for package in ("alongside", "numba", "numpy", "polars", "pyrvo"):
        try:
            found[package] = version(package)
        except PackageNotFoundError:
            continue
    return found


class RunInfo(Versioned):
    """What run.json holds: the scenario, the robot, the controllers and the libraries' versions."""

    version: int = VERSION
    scenario: str
    description: str
    protocol: dict[str, Any]  # the scenario's settings
    robot: Robot | None
    goal_tolerance: float  # m
    heading_tolerance: float | None = None  # rad, if a goal can have a heading
    goals: int = 1  # in each episode; 0 if no robot is steered
    allow_contact: bool = False  # touching a person or a wall does not end an episode
    controllers: list[ControllerInfo]
    versions: dict[str, str] = Field(default_factory=_versions)


@dataclass(frozen=True)
class Run:
    """A stored run. `scene(episode)` gives an episode's tracks, and `cycles(episode)` its commands."""

    path: Path
    info: RunInfo
    episodes: list[Episode]

    @cached_property
    def cases(self) -> dict[str, list[Episode]]:
        """Each case's episodes, one per controller."""
        cases = dict[str, list[Episode]]()
        for episode in self.episodes:
            cases.setdefault(episode.case, []).append(episode)
        return cases

    def episodes_of(self, case: str) -> list[Episode]:
        if case not in self.cases:
            examples = ", ".join(list(self.cases)[:3])
            raise AlongsideError(
                f"{self.path} has no case {case!r}. Its cases have names such as {examples}."
            )
        return self.cases[case]

    def scene(self, episode: Episode) -> Scene:
        with self._file(episode, SCENE) as path:
            scene, robot = read_stored_scene(path), self.info.robot
        if robot is None or robot.footprint is None or FOOTPRINT[0] in scene.agents.columns:
            return scene
        agents = with_footprint(scene.agents, robot)  # before version 3, only run.json had it
        return Scene(
            scene.tracks, agents, start_ns=scene.start_ns, meta=scene.meta, workspace=scene.workspace
        )

    def cycles(self, episode: Episode, columns: list[str] | None = None) -> pl.DataFrame:
        if not self.info.goals:
            raise AlongsideError(f"{self.path} has no control cycles, as no robot was steered. Use scene().")
        with self._file(episode, CYCLES) as path:
            return read_parquet(path, columns)

    def _file(self, episode: Episode, name: str) -> AbstractContextManager[Path]:
        return nullcontext(self.path / "episodes" / episode.folder / name)


def write_episode(run: Path, episode: Episode, scene: Scene, cycles: Sequence[Cycle]) -> None:
    write_logs(run / "episodes" / episode.folder, scene, cycles)


def write_logs(folder: Path, scene: Scene, cycles: Sequence[Cycle]) -> None:
    write_scene(scene, folder / SCENE)
    if cycles:
        write_parquet(as_table(cycles), folder / CYCLES)


def finish_run(run: Path, info: RunInfo, episodes: Sequence[Episode]) -> None:
    write_parquet(pl.DataFrame(episodes, schema=Episode._fields, orient="row"), run / EPISODES)
    (run / MARKER).write_text(info.model_dump_json(indent=2), encoding="utf-8")


def read_run(path: PathLike) -> Run:
    """Open the folder of a simulated or real run. Tracks and cycles are read only when asked for."""
    path = Path(path)
    if not (path / MARKER).is_file():
        raise AlongsideError(
            f"{path} is not a run: it has no {MARKER}. Give a folder that `alongside run` made."
        )
    info = RunInfo.parse(read_whole(path / MARKER, LARGEST_TEXT, "a run's settings"), path / MARKER, VERSION)
    rows = read_parquet(path / EPISODES, list(Episode._fields)).rows()
    return Run(path, info, checked_episodes(rows, path / EPISODES))


def checked_episodes(rows: Sequence[Sequence[object]], source: Path) -> list[Episode]:
    try:
        episodes = _EPISODES.validate_python(rows)
    except ValidationError:
        episodes = []
    if not episodes or any(Path(episode.folder).name != episode.folder for episode in episodes):
        raise AlongsideError(f"{source} is damaged. Restore it or make the run again.")
    return episodes
