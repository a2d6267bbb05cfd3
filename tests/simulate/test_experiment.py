import sys
import time
from dataclasses import replace

import pytest
from scripted import paper_run
from sweeping import begun, write_sweep

from alongside import AlongsideError, load_predictor, read_run
from alongside.plan import Settings
from alongside.simulate import Orca, WithController, WithPlanner, crossing, load_scenario, run_experiment
from alongside.simulate.fingerprint import fingerprint


def test_two_workers_give_what_one_does(small_run, tmp_path):
    contenders = {name: WithPlanner(name) for name in ("none", "cv")}
    run = run_experiment(crossing(episodes=4, seed=0), contenders, tmp_path / "run", workers=2)
    assert run.episodes == small_run.episodes
    for episode in run.episodes:
        assert run.scene(episode).tracks.equals(small_run.scene(episode).tracks)
        assert run.cycles(episode).drop("planning_s").equals(small_run.cycles(episode).drop("planning_s"))


def test_a_predictor_carries_no_memory_between_episodes(tmp_path):
    first_calls = []

    class Remembering:
        used = False

        def predict(self, history):
            first_calls.append(not self.used)
            self.used = True
            return load_predictor("none").predict(history)

    run_experiment(crossing(episodes=3, seed=0), {"own": WithPlanner(Remembering())}, tmp_path, workers=1)
    assert sum(first_calls) == 3


def interrupt():
    raise KeyboardInterrupt


def files_of(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("workers", [1, 2])
def test_an_interrupted_run_stops_its_workers(tmp_path, workers):
    scenario = crossing(episodes=200, seed=0)
    with pytest.raises(KeyboardInterrupt) as _held:  # the traceback keeps the workers' generator alive
        run_experiment(scenario, {"orca": Orca()}, tmp_path, workers=workers, on_case=interrupt)
    left = files_of(tmp_path)
    time.sleep(0.3)  # for a worker that was not stopped to write again
    assert files_of(tmp_path) == left
    with pytest.raises(AlongsideError, match="is not a run"):
        read_run(tmp_path)


@pytest.fixture
def obedient(tmp_path, monkeypatch, own_modules):
    """Runs three episodes of a controller that logs which it has begun."""
    write_sweep(tmp_path, "")
    monkeypatch.syspath_prepend(tmp_path)
    contenders = {"own": WithController("obedient:Ahead")}

    def run(out="run", seed=0, **options):
        scenario = load_scenario(tmp_path / "hall.toml", episodes=3, seed=seed)
        return run_experiment(scenario, contenders, tmp_path / out, workers=1, **options)

    return run


def test_an_interrupted_run_resumes_and_repeats_nothing(tmp_path, obedient):
    with pytest.raises(KeyboardInterrupt):
        obedient(on_case=interrupt)
    notes = []
    resumed = obedient(on_note=notes.append)
    assert [seed for seed, _ in begun(tmp_path)] == [0, 1, 2]
    assert notes == [f"{tmp_path / 'run'} already holds 1 of the 3 episodes."]
    assert {path.name for path in resumed.path.iterdir()} == {"run.json", "episodes", "episodes.parquet"}
    whole = obedient("whole")
    assert resumed.episodes == whole.episodes
    assert all(resumed.scene(one).tracks.equals(whole.scene(one).tracks) for one in whole.episodes)


def test_an_episode_that_a_crash_has_emptied_runs_again(tmp_path, obedient):
    with pytest.raises(KeyboardInterrupt):
        obedient(on_case=interrupt)
    next(tmp_path.rglob("scene.parquet")).write_bytes(b"")
    obedient()
    assert [seed for seed, _ in begun(tmp_path)] == [0, 0, 1, 2]


@pytest.mark.parametrize("change", ["seed", "hall.toml", "obedient.py"])
def test_only_the_very_same_run_is_resumed(tmp_path, obedient, change):
    with pytest.raises(KeyboardInterrupt):
        obedient(on_case=interrupt)
    seed = int(change == "seed")
    if not seed:
        (tmp_path / change).write_text(
            (tmp_path / change).read_text().replace("0.8", "0.7").replace("3,", "4,")
        )
        del sys.modules["obedient"]
    with pytest.raises(AlongsideError, match="1 episodes of an unfinished run with other options"):
        obedient(seed=seed)
    obedient(seed=seed, force=True)
    assert [number for number, _ in begun(tmp_path)] == [0, seed, seed + 1, seed + 2]


def test_using_a_scenario_leaves_its_fingerprint_as_it_is():
    scenario, contenders = load_scenario("blind-corner"), {"cv": WithPlanner("cv")}
    before, case = fingerprint(scenario, contenders), scenario.cases[0]
    case.people()
    case.guide.waypoint(case.start[:2], case.goal)
    assert before is not None
    assert fingerprint(scenario, contenders) == before
    assert fingerprint(scenario, {"cv": WithPlanner("cv", Settings(samples=99))}) != before
    assert fingerprint(scenario, {"cv": WithController(lambda *_: (0, 0))}) is None


def test_a_second_run_into_the_same_folder_is_refused(obedient):
    with pytest.raises(AlongsideError, match="Another command is writing"):
        obedient(on_case=obedient)


def test_an_earlier_run_is_replaced_only_by_force_and_only_whole(tmp_path):
    paper_run(tmp_path)
    for name in ("report.html", "notes.txt", "episodes/notes.txt", "episodes/00000-hall-w-full/plot.svg"):
        (tmp_path / name).write_text("about the first run")
    with pytest.raises(AlongsideError, match="--force"):
        paper_run(tmp_path, ("a", "b"))
    for stop in ({"on_case": interrupt}, {"on_finish": lambda run: interrupt()}):
        with pytest.raises(KeyboardInterrupt):
            paper_run(tmp_path, ("a", "b"), force=True, **stop)
    assert [episode.controller for episode in read_run(tmp_path).episodes] == ["full", "half"]
    assert (tmp_path / "report.html").exists()

    paper_run(tmp_path, ("a", "b"), force=True)
    assert {path.name for path in tmp_path.iterdir()} == {
        "run.json",
        "episodes",
        "episodes.parquet",
        "notes.txt",
    }
    ours = {
        f"{one}/{name}.parquet"
        for one in ("00000-hall-w-a", "00001-hall-w-b")
        for name in ("scene", "cycles")
    }
    left = {path.relative_to(tmp_path / "episodes").as_posix() for path in files_of(tmp_path / "episodes")}
    assert left == ours | {"notes.txt", "00000-hall-w-full/plot.svg"}
    assert not (tmp_path / "episodes" / "00001-hall-w-half").exists()


@pytest.mark.parametrize("copies", [0, 2])
def test_a_scenario_needs_cases_that_can_be_told_apart(tmp_path, copies):
    scenario = crossing(episodes=1, seed=0)
    with pytest.raises(AlongsideError, match="its own name"):
        run_experiment(replace(scenario, cases=[*scenario.cases] * copies), {"orca": Orca()}, tmp_path)
