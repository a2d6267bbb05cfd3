"""Every controller on every case, on all cores, stored as a run."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, cast

import joblib

from alongside.checks import check_workers
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.files.workers import in_processes
from alongside.plan import Settings
from alongside.predict import TRAINED, load_predictor
from alongside.runs import ControllerInfo, Episode, Run, RunInfo, read_run
from alongside.runs.unfinished import UnfinishedRun, unfinished_run
from alongside.simulate.controllers import ControllerFactory, WithPlanner
from alongside.simulate.episode import NOWHERE, EpisodeLog, as_scene, play, watch
from alongside.simulate.scenario import Case, Scenario, Seeded, Unsteered
from alongside.world.meta import Meta, Step
from alongside.world.scene import Scene

TICKS_PER_WORKER = 5000  # with fewer, starting a worker process takes longer than it saves


def run_experiment(
    scenario: Scenario,
    contenders: Mapping[str, ControllerFactory],
    out: PathLike,
    *,
    workers: int | None = None,
    force: bool = False,
    on_case: Callable[[], object] = lambda: None,
    on_note: Callable[[str], object] = lambda text: None,
    on_finish: Callable[[Run], object] = lambda run: None,
) -> Run:
    """Store the run in the folder `out`. Apart from planning times, it does not depend on `workers`.

    `contenders` maps a name to each controller, such as `WithPlanner()` or `WithController("dwa")`.
    After an interruption, the same call goes on from the finished episodes. A scenario with no robot to
    steer takes no controllers. `on_finish` gets the run before it moves into `out`, and may add files to
    it, such as its report: an earlier run is then replaced only if those could be written too.
    """
    from alongside.simulate.fingerprint import fingerprint  # it imports the sweeps, which import this module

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
    out, info = Path(out), describe_run(scenario, contenders)
    with unfinished_run(out, fingerprint(scenario, contenders), force) as unfinished:
        if done := unfinished.count():
            on_note(f"{out} already holds {done:,} of the {len(cases) * max(len(contenders), 1):,} episodes.")
        if (workers := min(workers, len(cases))) > 1:
            contenders = {name: _on_one_thread(one) for name, one in contenders.items()}
        # Finds mistakes early, and compiles the planner's kernels and the others side by side.
        warm_ups = (joblib.delayed(part)(first, contenders) for part in (_start_all, _move_and_predict))
        list(in_processes(workers)(warm_ups))
        jobs = (
            joblib.delayed(_run_case)(scenario.name, index, case, contenders, unfinished)
            for index, case in enumerate(cases)
        )
        episodes, results = [], in_processes(workers)(jobs)
        try:
            for of_case in results:
                episodes += of_case
                on_case()
        except BaseException as error:
            results.throw(error)  # stops the workers, or they would keep writing after the lock is released
            raise
        on_finish(unfinished.finish(info, episodes))
    return read_run(out)


def _on_one_thread(controller: ControllerFactory) -> ControllerFactory:
    return (
        replace(controller, threads=controller.threads or 1)
        if isinstance(controller, WithPlanner)
        else controller
    )


def _start_all(case: Case | Unsteered, controllers: Mapping[str, ControllerFactory]) -> None:
    for controller in controllers.values():
        assert isinstance(case, Case)
        controller.start(case)


def _move_and_predict(case: Case | Unsteered, controllers: Mapping[str, ControllerFactory]) -> None:
    case.people().advance(NOWHERE, NOWHERE)
    for controller in controllers.values():
        if isinstance(controller, WithPlanner) and controller.predictor in TRAINED:
            load_predictor(controller.predictor)


def impossible_settings(scenario: Scenario, settings: Settings) -> Iterator[tuple[str, str]]:
    """Each setting with which no episode can succeed, as the reason and a NAME=VALUE that fixes it."""
    first = cast(Case, scenario.cases[0])
    tolerance, angle, limit = first.goal_tolerance, first.heading_tolerance, settings.speed_limit
    if settings.goal_tolerance > tolerance:
        stops = f"the planner stops {settings.goal_tolerance:g} m from the goal"
        yield f"{stops}, and success needs {tolerance:g} m", f"goal_tolerance={tolerance:g}"
    if first.headings and settings.heading_tolerance > angle:
        stops = f"the planner stops {settings.heading_tolerance:g} rad from the goal's yaw"
        yield f"{stops}, and success needs {angle:g} rad", f"heading_tolerance={angle:g}"
    cases = cast(Sequence[Case], scenario.cases[:1000])
    if limit is not None and all(limit < _least_speed(case) for case in cases):
        yield f"at {limit:g} m/s no goal is reached in time", "speed_limit=none"


def _least_speed(case: Case) -> float:
    legs = pairwise([case.start[:2], *case.goals])
    return sum(math.dist(*leg) - case.goal_tolerance for leg in legs) / (case.ticks * case.tick)


def describe_run(scenario: Scenario, controllers: Mapping[str, ControllerFactory]) -> RunInfo:
    case = scenario.cases[0]
    task: dict[str, Any] = {"goals": 0, "goal_tolerance": 0, "allow_contact": True}
    if isinstance(case, Case):
        task = {name: getattr(case, name) for name in task} | {"goals": len(case.goals)}
        task["heading_tolerance"] = case.heading_tolerance if case.headings else None
    return RunInfo(
        scenario=scenario.name,
        description=scenario.description,
        robot=case.robot,
        protocol=scenario.protocol,
        controllers=[ControllerInfo(name=name, settings=one.describe()) for name, one in controllers.items()],
        **task,
    )


def _run_case(
    scenario: str,
    index: int,
    case: Case | Unsteered,
    controllers: Mapping[str, ControllerFactory],
    run: UnfinishedRun,
) -> list[Episode]:
    episodes = []
    for number, name in enumerate([case.condition] if isinstance(case, Unsteered) else controllers):
        label = re.sub(r"[^A-Za-z0-9_]+", "-", f"{case.name} {name}")[:80]
        folder = f"{index * max(len(controllers), 1) + number:05d}-{label}"
        if (episode := run.stored(folder)) is None:
            played = _played(case, name, controllers)
            episode, scene = as_episode(scenario, name, case, played, folder)
            run.add(episode, scene, played.cycles)
        episodes.append(episode)
    return episodes


def as_episode(
    scenario: str, controller: str, case: Case | Unsteered, played: EpisodeLog, folder: str
) -> tuple[Episode, Scene]:
    episode = Episode(controller, case.name, played.outcome, case.ticks * case.tick, case.seed, folder)
    step = Step(name="simulate", arguments={"case": case.name, "seed": case.seed})
    meta = Meta(source=scenario, condition=controller, places=dict(case.places), steps=(step,))
    return episode, as_scene(case, played, meta)


def _played(case: Case | Unsteered, name: str, controllers: Mapping[str, ControllerFactory]) -> EpisodeLog:
    if isinstance(case, Unsteered):
        return watch(case)
    try:
        return play(case, controllers[name].start(case))
    except AlongsideError as error:
        raise AlongsideError(f"{name}: {error}") from error
