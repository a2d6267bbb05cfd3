import time
from dataclasses import replace

import pytest
from scripted import paper_run

from alongside import AlongsideError, load_predictor, read_run
from alongside.simulate import Orca, WithPlanner, crossing, run_experiment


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


@pytest.mark.parametrize("workers", [1, 2])
def test_an_interrupted_run_leaves_nothing(tmp_path, workers):
    scenario = crossing(episodes=200, seed=0)
    with pytest.raises(KeyboardInterrupt) as _held:  # the traceback keeps the workers' generator alive
        run_experiment(scenario, {"orca": Orca()}, tmp_path / "run", workers=workers, on_case=interrupt)
    time.sleep(0.3)  # for a worker that was not stopped to write again
    assert list(tmp_path.iterdir()) == []


def test_an_earlier_run_is_replaced_only_by_force_and_only_whole(tmp_path):
    paper_run(tmp_path)
    for name in ("report.html", "notes.txt"):
        (tmp_path / name).write_text("about the first run")
    with pytest.raises(AlongsideError, match="--force"):
        paper_run(tmp_path, ("a", "b"))
    with pytest.raises(KeyboardInterrupt):
        paper_run(tmp_path, ("a", "b"), force=True, on_case=interrupt)
    assert [episode.controller for episode in read_run(tmp_path).episodes] == ["full", "half"]
    assert (tmp_path / "report.html").exists()

    paper_run(tmp_path, ("a", "b"), force=True)
    assert {path.name for path in tmp_path.iterdir()} == {
        "run.json",
        "episodes",
        "episodes.parquet",
        "notes.txt",
    }
    assert {path.name for path in (tmp_path / "episodes").iterdir()} == {"00000-hall-w-a", "00001-hall-w-b"}


@pytest.mark.parametrize("copies", [0, 2])
def test_a_scenario_needs_cases_that_can_be_told_apart(tmp_path, copies):
    scenario = crossing(episodes=1, seed=0)
    with pytest.raises(AlongsideError, match="its own name"):
        run_experiment(replace(scenario, cases=[*scenario.cases] * copies), {"orca": Orca()}, tmp_path)
