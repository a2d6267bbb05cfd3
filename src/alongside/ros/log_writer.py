"""The process that writes a robot's run. It reads cycles from its standard input until that ends, and
reports errors on its standard output. The folder is a valid run at every moment.
"""

import os
import pickle
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import polars as pl

from alongside.analysis.bodies import with_footprint
from alongside.errors import AlongsideError
from alongside.files.atomic import SCRATCH
from alongside.runs import Cycle, Episode, Outcome, RunInfo
from alongside.runs.store import CYCLES, EPISODES, MARKER, SCENE, finish_run, write_episode
from alongside.world.meta import Meta, Step
from alongside.world.robot import Point
from alongside.world.scene import Scene
from alongside.world.workspace import Workspace

LONGEST_EPISODE = 300.0  # s; a longer trip goes on in the next, which bounds the memory
SAVE_EVERY = 50  # cycles, so 5 s
SHORTEST_STEP = 0.01  # s between an episode's last two points


class LogEntry(NamedTuple):
    episode: int
    cycle: Cycle  # at ROS time
    people: dict[str, Point]
    workspace: Workspace | None  # sent through the pipe only when it has changed
    heading: float | None = None  # of the goal
    ending: Outcome | None = None  # of an episode's last cycle, unless the robot has arrived


class EpisodeWriter:
    def __init__(self, path: Path, info: RunInfo, person_radius: float) -> None:
        self._path, self._info, self._person_radius = path, info, person_radius
        self._episodes: dict[int, Episode] = {}
        self._entries: list[LogEntry] = []
        self._workspace: Workspace | None = None

    def add(self, entry: LogEntry) -> None:
        if self._entries and self._entries[-1].episode != entry.episode:
            self.end_episode()
        while self._entries and entry.cycle.time - self._entries[-1].cycle.time < SHORTEST_STEP:
            self._entries.pop()
        self._entries.append(entry)
        self._workspace = entry.workspace or self._workspace
        if entry.ending:
            self.end_episode()
        elif len(self._entries) % SAVE_EVERY == 0:
            self._save()

    def end_episode(self) -> None:
        if len(self._entries) > 1:
            self._save()
        self._entries = []

    def _save(self) -> None:
        problem = ""
        try:
            self._write()
        except (OSError, AlongsideError, pl.exceptions.PolarsError) as error:
            cause = error.__cause__ or error
            problem = f"the log cannot be written to {self._path}: {getattr(cause, 'strerror', 0) or cause}"
        with suppress(BrokenPipeError):  # the node is gone
            os.write(sys.stdout.fileno(), " ".join(problem.split()).encode() + b"\n")

    def _write(self) -> None:
        number, (controller,) = self._entries[0].episode, self._info.controllers
        start = self._entries[0].cycle.time
        cycles = [entry.cycle._replace(time=entry.cycle.time - start) for entry in self._entries]
        outcome = "success" if cycles[-1].status == "arrived" else self._entries[-1].ending or "cancelled"
        case = f"goal {number + 1}"
        episode = Episode(
            controller.name, case, outcome, LONGEST_EPISODE + 1, controller.settings["seed"], f"{number:05d}"
        )
        episodes, folder = self._episodes | {number: episode}, Path("episodes", episode.folder)
        (self._path / folder).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=SCRATCH, dir=self._path) as name:
            # As in a simulation, the scene has one point more than there are cycles.
            write_episode(Path(name), episode, self._scene(cycles, start), cycles[:-1])
            finish_run(Path(name), self._info, list(episodes.values()))
            # In this order, since a scene may be ahead of its cycles, and both of the list of episodes.
            for file in (folder / SCENE, folder / CYCLES, EPISODES, MARKER):
                with Path(name, file).open("rb") as written:
                    os.fsync(written.fileno())  # robots are often just switched off
                Path(name, file).replace(self._path / file)
        self._episodes = episodes

    def _scene(self, cycles: list[Cycle], start: float) -> Scene:
        assert self._info.robot is not None
        people = dict.fromkeys(name for entry in self._entries for name in entry.people)
        robot = "robot"
        while robot in people:
            robot += "'"
        rows: list[tuple[object, ...]] = [(cycle.time, robot, *cycle.pose) for cycle in cycles]
        for cycle, entry in zip(cycles, self._entries, strict=True):
            rows += [(cycle.time, name, x, y, None) for name, (x, y) in entry.people.items()]
        agents: list[tuple[object, ...]] = [(robot, "robot", self._info.robot.radius, list(cycles[-1].goal))]
        agents += [(name, "person", float(self._person_radius), None) for name in people]
        table = pl.DataFrame(agents, ["agent", "kind", "radius", "goal"], orient="row")
        tracks = pl.DataFrame(rows, ["time", "agent", "x", "y", "yaw"], orient="row")
        if (heading := self._entries[-1].heading) is not None:
            tracks = tracks.with_columns(goal_yaw=pl.when(pl.col("agent") == robot).then(heading))
        return Scene(
            tracks,
            with_footprint(table, self._info.robot),
            start_ns=round(start * 1e9),
            meta=Meta(source=self._info.scenario, steps=(Step(name="record"),)),
            workspace=self._workspace,
        )


def main() -> None:
    # A service's stop reaches all its processes.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    os.nice(10)
    writer = None
    with suppress(EOFError, pickle.UnpicklingError):  # the latter if the node died in mid-message
        writer = EpisodeWriter(*pickle.load(sys.stdin.buffer))
        while True:
            writer.add(pickle.load(sys.stdin.buffer))
    if writer:
        writer.end_episode()
