"""Finding each trial's tracks. A session in which anyone opted out is never opened."""

import glob
import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import joblib
import polars as pl

from alongside.errors import AlongsideError, within
from alongside.files.source import Source
from alongside.files.workers import in_processes
from alongside.formats import read_scene
from alongside.formats.readers import bi3
from alongside.runs import read_run
from alongside.runs.store import MARKER
from alongside.simulate.scenarios.recordings import reading_options
from alongside.study.names import PRACTICE, plain
from alongside.study.reading import Study
from alongside.study.schedule import Schedule, Session
from alongside.study.study_file import Trials
from alongside.world.robot import Robot
from alongside.world.scene import Scene

Result = TypeVar("Result")

MARK = re.compile(r"(\{(?:site|session|number|trial|condition)\}|\*)")
BYTES_PER_WORKER = 200_000_000  # fewer are read sooner than a worker process starts


class Recording(NamedTuple):
    session: Session
    trial: int
    path: Path
    load: Callable[[], Scene]
    robot: Robot | None


def find_recordings(study: Study) -> list[Recording]:
    """Find each trial's file, in the order of the schedule."""
    found, schedule = dict[tuple[str, int], Recording](), study.schedule
    for source in schedule.file.trials:
        try:
            for one in _recordings(source, schedule):
                if (first := found.setdefault((one.session.name, one.trial), one)) is not one:
                    raise AlongsideError(
                        f"{first.path} and {one.path} are both trial {one.trial} of {one.session.name}. "
                        "Move one away, or narrow the path."
                    )
        except AlongsideError as error:
            raise AlongsideError(study.redact(str(error))) from None
    shown = (one for one in schedule.sessions.values() if study.withheld.isdisjoint(one.participants))
    slots = ((one.name, trial) for one in shown for trial in range(1, len(one.order) + 1))
    return [found[slot] for slot in slots if slot in found]


def slots_of(recordings: list[Recording]) -> pl.DataFrame:
    rows = [
        (one.session.site, one.session.name, one.trial, one.session.order[one.trial - 1])
        for one in recordings
    ]
    schema = {"site": pl.String, "session": pl.String, "trial": pl.Int64, "condition": pl.String}
    return pl.DataFrame(rows, schema, orient="row")


def measure_each(
    study: Study, recordings: list[Recording], measure: Callable[[Scene, Recording], Result]
) -> list[Result]:
    """One scene at a time is in memory, in each of as many processes as pay off."""
    size = sum(one.path.stat().st_size for one in recordings)
    workers = min(joblib.cpu_count(), 1 + size // BYTES_PER_WORKER)
    try:
        return list(in_processes(workers)(joblib.delayed(_measured)(one, measure) for one in recordings))
    except AlongsideError as error:
        raise AlongsideError(study.redact(str(error))) from None


def _measured(recording: Recording, measure: Callable[[Scene, Recording], Result]) -> Result:
    scene = recording.load()
    robots = scene.is_a("robot") & (scene.packed.bounds[1:] > scene.packed.bounds[:-1])
    if robots.sum() != 1:
        raise AlongsideError(
            f'{recording.path} has tracks of {robots.sum()} robots. Name the one with options.robot = "ID".'
        )
    return measure(scene, recording)


def _read(path: Path, options: dict[str, Any]) -> Scene:
    if os.access(path, os.R_OK) and bi3.recognises(Source(path)):
        options = {"predictions": False} | options
    return read_scene(path, **options)


def _recordings(source: Trials, schedule: Schedule) -> Iterator[Recording]:
    stated = source.model_dump(include={"site", "session", "condition"}, exclude_none=True)
    with within(source.path):
        options = reading_options(source.options, schedule.path.parent)
    for path, named in _matches(source.path, schedule):
        if named.keys() & stated.keys():
            raise AlongsideError(
                f"{source.path}: a key beside it says what the path says. Leave the key out."
            )
        said = named | stated
        if not (path / MARKER).is_file():
            if slot := _slot(path, said, schedule):
                load = partial(_read, path, options)
                yield Recording(*slot, path, load, schedule.robot(slot[0].site))
            continue
        if source.options:
            raise AlongsideError(f"{path} is a run, to which options do not apply. Leave them out.")
        run = read_run(path)
        for number, (case, episodes) in enumerate(run.cases.items(), 1):
            for episode in episodes:
                is_in_order = "site" in said and "session" not in said and not schedule.session(case)
                own = {"number": str(number)} if is_in_order else {"session": case}
                own = {} if "number" in said else own
                own |= {} if "trial" in said else {"condition": episode.controller}
                if slot := _slot(path / "episodes" / episode.folder, own | said, schedule):
                    robot = schedule.robot(slot[0].site, run.info.robot)
                    yield Recording(
                        *slot, path / "episodes" / episode.folder, partial(run.scene, episode), robot
                    )


def _matches(pattern: str, schedule: Schedule) -> list[tuple[Path, dict[str, str]]]:
    """The paths that fit, each with what stands in the pattern's marks."""
    file, folder, parts = schedule.file, schedule.path.parent, MARK.split(Path(pattern).as_posix())

    def either(*names: str) -> str:
        return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))

    # Known names come first, so that one with an underscore is not cut in two.
    forms = {"site": either(*file.sites), "number": r"\d+", "trial": r"\d+", "session": r"[^/]*?\d|[^/]+?"}
    forms["condition"] = either(*schedule.design.spellings(), *file.aliases) + "|[^/]+?"
    regex = ""
    for place, part in enumerate(parts):
        if place % 2 == 0 or part == "*":
            regex += "[^/]*" if part == "*" else re.escape(part)
        else:
            regex += (
                f"(?P={part[1:-1]})" if part in parts[:place] else f"(?P<{part[1:-1]}>{forms[part[1:-1]]})"
            )
    wild = re.sub(r"\*+", "*", "".join("*" if at % 2 else glob.escape(part) for at, part in enumerate(parts)))
    names = (Path(name).as_posix() for name in sorted(glob.glob(wild, root_dir=folder)))  # noqa: PTH207
    found = [(folder / name, fit.groupdict()) for name in names if (fit := re.fullmatch(regex, name, re.I))]
    if not found:
        raise AlongsideError(f"Nothing is at {folder / pattern}. Fix the path under [[trials]].")
    return found


def _slot(path: Path, said: dict[str, str], schedule: Schedule) -> tuple[Session, int] | None:
    """The session and the trial's number, or None for a practice."""
    if plain(said.get("condition", "")) == PRACTICE or plain(said.get("trial", "")) == "0":
        return None
    site = said.get("site") or (next(iter(schedule.file.sites)) if len(schedule.file.sites) == 1 else "")
    name = said.get("session") or said.get("number", "")
    session = schedule.session(name) or schedule.session(f"{site}-{name}")
    if session is None or plain(said.get("site", session.site)) != plain(session.site):
        name = f"a name such as {next(iter(schedule.sessions))}" if schedule.file.is_planned else "its own id"
        raise AlongsideError(
            f"{path} is of no session in the study. Put {{session}} in the path, for {name}, or {{site}} "
            "and {number}. For a run, set site."
        )
    try:
        levels = schedule.design.levels(said["condition"]) if "condition" in said else {}
        number = schedule.trial(session, int(said["trial"]) if "trial" in said else None, levels)
    except AlongsideError:
        number = None
    if number is None:
        raise AlongsideError(
            f"{path} fits no one trial of {session.name}, whose order is {', '.join(session.order)}. Put "
            "{condition} or {trial} in the path, and list other names of conditions under aliases."
        )
    return session, number
