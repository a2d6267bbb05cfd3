"""`tune`: trials in small batches on a sweep's workers, and then the test of the best."""

import itertools
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, closing
from pathlib import Path

from alongside.errors import AlongsideError, within
from alongside.extras import require
from alongside.files.atomic import PathLike
from alongside.runs.sweeps.form import Failed, Finished, Job
from alongside.simulate.sweeps.running import Workers, check_workers_or_cluster, run_jobs, start_workers
from alongside.simulate.sweeps.worker import WorkerPayload, with_changes
from alongside.simulate.tuning.objective import EpisodeScore
from alongside.simulate.tuning.problem import Problem, load_problem
from alongside.simulate.tuning.results import Key, Tuning
from alongside.simulate.tuning.writing import add_episodes, resumed, save, write_preset

# Trials that are proposed together. It is fixed, so that the result does not depend on the workers.
BATCH = 4


def tune(
    file: PathLike,
    out: PathLike | None = None,
    *,
    workers: int | None = None,
    cluster: str | None = None,
    force: bool = False,
    on_progress: Callable[[int, int], object] = lambda done, total: None,
    on_note: Callable[[str], object] = lambda text: None,
) -> Tuning:
    """Search the settings for the TOML `file`, and write the best as preset.toml. The same call resumes it.

    By default, `out` is runs/NAME beside the file. The result depends neither on `workers` nor on `cluster`,
    a Dask scheduler's address. `force` drops a tuning of other scenarios or settings that is stored there.
    """
    check_workers_or_cluster(workers, cluster)
    require("tune", "alongside tune", "optuna")
    from alongside.simulate.tuning.search import propose

    file = Path(file)
    problem = load_problem(file, on_note)
    folder = file.parent / "runs" / file.stem if out is None else Path(out)
    with resumed(folder, problem.info, force) as tuning, ExitStack() as stack:
        info, finished = tuning.info, tuning.trials()
        if finished:
            on_note(f"{folder} already holds {len(finished):,} of the {info.planned:,} trials.")

        def start() -> Workers:
            return stack.enter_context(
                closing(
                    start_workers(WorkerPayload.of(problem.grid, keeps_logs=False), workers, cluster, on_note)
                )
            )

        runner, finished = _Runner(problem, tuning, start, on_progress), []
        # Trial 0 runs alone, so that a mistake shows early. Batches follow.
        for first, end in itertools.pairwise([0, *range(1, info.planned, BATCH), info.planned]):
            if len(info.trials) < end:
                info.trials += propose(info.space, finished, info.seed, BATCH)
            save(tuning)
            runner.run(key for number in range(first, end) for key in info.keys(number))
            finished += filter(None, map(tuning.trial, range(first, end)))
        runner.run(key for number in (0, tuning.chosen().number) for key in info.keys(number, test=True))
        write_preset(tuning, problem.start)
    return tuning


class _Runner:
    """Runs the episodes that a tuning lacks. The workers start only once there are any."""

    def __init__(
        self,
        problem: Problem,
        tuning: Tuning,
        start: Callable[[], Workers],
        on_progress: Callable[[int, int], object],
    ) -> None:
        self._problem, self._tuning, self._start, self._on_progress = problem, tuning, start, on_progress
        self._cells = {cell.scenario: cell for cell in tuning.info.cells}
        self._pool: Workers | None = None
        each, test = (sum(map(len, part.values())) for part in (tuning.info.tuning, tuning.info.test))
        self._done, self._total = 0, tuning.info.planned * each + 2 * test

    def run(self, keys: Iterable[Key]) -> None:
        waiting = dict[Job, list[Key]]()  # two trials may have the same values, and then share an episode
        for key in keys:
            if key in self._tuning.episodes:
                self._done += 1
            else:
                number, scenario, seed, place = key
                cell = with_changes(self._cells[scenario].key, self._tuning.info.trials[number])
                waiting.setdefault(Job(cell, seed, place), []).append(key)
        for number in sorted({key[0] for keys in waiting.values() for key in keys}):
            with within(self._name(number)):  # values that are each allowed may not go together
                self._problem.start.changed(self._tuning.info.trials[number])
        if waiting:
            self._pool = self._pool or self._start()
            self._on_progress(self._done, self._total)
            run_jobs(
                self._problem.grid, self._pool, iter(waiting), lambda finished: self._store(finished, waiting)
            )

    def _store(self, results: Mapping[Job, Finished | Failed], waiting: Mapping[Job, list[Key]]) -> None:
        by_key = [(key, result) for job, result in results.items() for key in waiting[job]]
        scored = [
            (key, EpisodeScore.of(result, self._cells[key[1]].run.allow_contact))
            for key, result in by_key
            if isinstance(result, Finished)
        ]
        add_episodes(self._tuning, dict(scored))
        self._done += len(scored)
        self._on_progress(self._done, self._total)
        for (number, scenario, *_), result in by_key:
            if isinstance(result, Failed):  # leaving it out would make the trial look better than it is
                raise AlongsideError(
                    f"{self._name(number)} failed in {scenario}, case {result.case}: {result.message}\n"
                    f"{result.traceback}Finished episodes are kept. Fix the cause, and tune again."
                )

    def _name(self, number: int) -> str:
        values = ", ".join(f"{name}={value}" for name, value in self._tuning.info.trials[number].items())
        return f"Trial {number} ({values or 'the start'})"
