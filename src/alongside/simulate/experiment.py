"""Every controller on every case, on all cores, stored as a run."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

import joblib

from alongside.checks import check_count
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, new_folder
from alongside.runs import ControllerInfo, Episode, Run, RunInfo, read_run
from alongside.runs.store import MARKER, REPORT, finish_run, write_episode
from alongside.simulate.controllers import Contender
from alongside.simulate.episode import as_scene, play
from alongside.simulate.scenario import Case, Scenario
from alongside.world.meta import Meta, Step

EPISODES_PER_WORKER = 48  # fewer are done sooner than a worker process starts


def run_experiment(
    scenario: Scenario,
    contenders: Mapping[str, Contender],
    out: PathLike,
    *,
    workers: int | None = None,
    force: bool = False,
    on_case: Callable[[], object] = lambda: None,
) -> Run:
    """Store the run in the folder `out`. Apart from planning times, it does not depend on `workers`."""
    if not contenders:
        raise AlongsideError("There is nothing to run. Name at least one controller.")
    if not scenario.cases or len({case.name for case in scenario.cases}) < len(scenario.cases):
        raise AlongsideError(f"The scenario {scenario.name} needs one case or more, each with its own name.")
    if workers is None:
        workers = min(joblib.cpu_count(), -(-len(scenario.cases) * len(contenders) // EPISODES_PER_WORKER))
    check_count("workers", workers, 1, 1024)
    with new_folder(out, marker=MARKER, force=force) as folder:
        for contender in contenders.values():
            contender.start(scenario.cases[0])  # finds mistakes, and fills the kernels' cache for the workers
        jobs = (
            joblib.delayed(_run_case)(scenario.name, index, case, contenders, folder.resolve())
            for index, case in enumerate(scenario.cases)
        )
        parallel = joblib.Parallel(min(workers, len(scenario.cases)), return_as="generator", max_nbytes=None)
        episodes, results = [], parallel(jobs)
        try:
            for done in results:
                episodes += done
                on_case()
        except BaseException as error:
            results.throw(error)  # stops the workers, which would else write on into the removed folder
            raise
        info = RunInfo(
            scenario=scenario.name,
            description=scenario.description,
            robot=scenario.cases[0].robot,
            protocol=scenario.protocol,
            goal_tolerance=scenario.cases[0].goal_tolerance,
            controllers=[
                ControllerInfo(name=name, settings=one.describe()) for name, one in contenders.items()
            ],
        )
        finish_run(folder, info, episodes)
        Path(out, REPORT).unlink(missing_ok=True)  # it shows the run that is being replaced
    return read_run(out)


def _run_case(
    scenario: str, index: int, case: Case, contenders: Mapping[str, Contender], run: Path
) -> list[Episode]:
    episodes = []
    for place, (name, contender) in enumerate(contenders.items()):
        played = play(case, contender.start(case))
        label = re.sub(r"[^A-Za-z0-9_]+", "-", f"{case.name} {name}")[:80]
        folder = f"{index * len(contenders) + place:05d}-{label}"
        episode = Episode(name, case.name, played.outcome, case.ticks * case.tick, case.seed, folder)
        step = Step(name="simulate", arguments={"case": case.name, "seed": case.seed})
        scene = as_scene(case, played, Meta(source=scenario, condition=name, steps=(step,)))
        write_episode(run, episode, scene, played.cycles)
        episodes.append(episode)
    return episodes
