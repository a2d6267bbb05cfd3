"""Every controller on every case, on all cores, stored as a run."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import joblib

from alongside.checks import check_workers
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, new_folder
from alongside.runs import ControllerInfo, Episode, Run, RunInfo, read_run
from alongside.runs.store import MARKER, REPORT, finish_run, write_episode
from alongside.simulate.controllers import Contender
from alongside.simulate.episode import NOWHERE, Played, as_scene, play, watch
from alongside.simulate.scenario import Case, Scenario, Seeded, Unsteered
from alongside.world.meta import Meta, Step

TICKS_PER_WORKER = 5000  # fewer are done sooner than a worker process starts


def run_experiment(
    scenario: Scenario,
    contenders: Mapping[str, Contender],
    out: PathLike,
    *,
    workers: int | None = None,
    force: bool = False,
    on_case: Callable[[], object] = lambda: None,
) -> Run:
    """Store the run in the folder `out`. Apart from planning times, it does not depend on `workers`.

    A scenario with no robot to steer takes no contenders.
    """
    cases = scenario.cases
    if not cases or not (isinstance(cases, Seeded) or len({case.name for case in cases}) == len(cases)):
        raise AlongsideError(f"The scenario {scenario.name} needs one case or more, each with its own name.")
    first = cases[0]
    if scenario.steered and not contenders:
        raise AlongsideError("There is nothing to run. Name at least one controller.")
    if contenders and not scenario.steered:
        raise AlongsideError(f"The scenario {scenario.name} has no robot to steer. Give no controllers.")
    if workers is None:
        ticks = first.ticks * len(cases) * max(len(contenders), 1)
        workers = min(joblib.cpu_count(), math.ceil(ticks / TICKS_PER_WORKER))
    check_workers(workers)
    with new_folder(out, marker=MARKER, force=force) as folder:
        workers = min(workers, len(cases))
        # Finds mistakes early, and compiles the planner's and the crowd's kernels side by side, once each.
        rehearsals = joblib.delayed(_start_all)(first, contenders), joblib.delayed(_move_people)(first)
        joblib.Parallel(workers, max_nbytes=None)(rehearsals)
        jobs = (
            joblib.delayed(_run_case)(scenario.name, index, case, contenders, folder.resolve())
            for index, case in enumerate(cases)
        )
        parallel = joblib.Parallel(workers, return_as="generator", max_nbytes=None)
        episodes, results = [], parallel(jobs)
        try:
            for done in results:
                episodes += done
                on_case()
        except BaseException as error:
            results.throw(error)  # stops the workers, which would else write on into the removed folder
            raise
        finish_run(folder, _info(scenario, first, contenders), episodes)
        Path(out, REPORT).unlink(missing_ok=True)  # it shows the run that is being replaced
    return read_run(out)


def _start_all(case: Case | Unsteered, contenders: Mapping[str, Contender]) -> None:
    for contender in contenders.values():
        assert isinstance(case, Case)
        contender.start(case)


def _move_people(case: Case | Unsteered) -> None:
    case.people().advance(NOWHERE, NOWHERE)


def _info(scenario: Scenario, case: Case | Unsteered, contenders: Mapping[str, Contender]) -> RunInfo:
    task: dict[str, Any] = {"goals": 0, "goal_tolerance": 0, "allow_contact": True}
    if isinstance(case, Case):
        task = {name: getattr(case, name) for name in task} | {"goals": len(case.goals)}
    return RunInfo(
        scenario=scenario.name,
        description=scenario.description,
        robot=case.robot,
        protocol=scenario.protocol,
        controllers=[ControllerInfo(name=name, settings=one.describe()) for name, one in contenders.items()],
        **task,
    )


def _run_case(
    scenario: str, index: int, case: Case | Unsteered, contenders: Mapping[str, Contender], run: Path
) -> list[Episode]:
    episodes = []
    for place, (name, played) in enumerate(_played(case, contenders)):
        label = re.sub(r"[^A-Za-z0-9_]+", "-", f"{case.name} {name}")[:80]
        folder = f"{index * max(len(contenders), 1) + place:05d}-{label}"
        episode = Episode(name, case.name, played.outcome, case.ticks * case.tick, case.seed, folder)
        step = Step(name="simulate", arguments={"case": case.name, "seed": case.seed})
        meta = Meta(source=scenario, condition=name, places=dict(case.places), steps=(step,))
        write_episode(run, episode, as_scene(case, played, meta), played.cycles)
        episodes.append(episode)
    return episodes


def _played(case: Case | Unsteered, contenders: Mapping[str, Contender]) -> Iterator[tuple[str, Played]]:
    if isinstance(case, Unsteered):
        yield case.condition, watch(case)
        return
    for name, contender in contenders.items():
        try:
            yield name, play(case, contender.start(case))
        except AlongsideError as error:
            raise AlongsideError(f"{name}: {error}") from error
