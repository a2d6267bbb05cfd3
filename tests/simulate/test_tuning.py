import json
import math
import re
from concurrent.futures import Future
from pathlib import Path

import pytest
from sweeping import InProcess, write_sweep

from alongside import AlongsideError, Planner, Robot
from alongside.plan import Settings
from alongside.plan.settings_file import load_settings
from alongside.report import write_tuning_report
from alongside.report.tuning_tables import verdict
from alongside.runs.sweeps.form import Failed, Finished
from alongside.simulate.baselines import BASELINES
from alongside.simulate.sweeps.worker import cell_of
from alongside.simulate.tuning import read_tuning, tune
from alongside.simulate.tuning.objective import EpisodeScore, Penalties
from alongside.simulate.tuning.problem import load_problem
from alongside.simulate.tuning.space import DEFAULT_SEARCH, Range

TOP = 'predictors = "cv"\nscenarios = "hall.toml"\n'
SEARCH = "[tune.search]\ncollision.margin = [0.01, 1]\ntemperature = [0.001, 1]\n"
BEST_MARGIN, BEST_TEMPERATURE = 0.45, 0.1


class Analytic(InProcess):
    """By formula. The robot drives into someone if its margin is below the seed's, which is 0 to 0.45.

    Time is 1 + margin + log10(temperature / 0.1)², so the least cost is 1.45, at a margin of 0.45 and 0.1.
    """

    def __init__(self, payload, log):
        self.cells, self.log = payload.open(), log

    def submit(self, job):
        settings, future = cell_of(self.cells, job).controller.settings, Future()
        self.log.append(job)
        margin = settings.collision.margin or 0
        is_safe = margin >= job.seed % 10 / 20
        time = 1 + margin + math.log10(settings.temperature / BEST_TEMPERATURE) ** 2
        score = json.dumps({"contact": None if is_safe else "drove_into", "time_ratio": time})
        future.set_result(Finished("", "success" if is_safe else "collision", 9, 0, score, b"", None))
        return future


@pytest.fixture
def jobs(monkeypatch):
    log = []
    monkeypatch.setattr(
        "alongside.simulate.sweeps.running.LocalWorkers", lambda payload, _: Analytic(payload, log)
    )
    return log


def write_tuning(folder, trials, more=SEARCH, seeds=10):
    return write_sweep(folder, f"seeds = {seeds}\n{TOP}[tune]\ntrials = {trials}\ntest_seeds = 20\n{more}")


def test_it_finds_the_known_optimum_and_tests_it_on_other_seeds(tmp_path, jobs):
    tuning = tune(write_tuning(tmp_path, 81))
    chosen, comparison = tuning.chosen(), tuning.comparison()
    assert (chosen.risk, len(tuning.trials())) == (0, 81)
    assert 1.45 <= chosen.cost < 1.52
    assert BEST_MARGIN <= chosen.values["collision.margin"] < 0.52

    seeds = {}
    for job in jobs:
        seeds.setdefault(job.cell, set()).add(job.seed)
    assert sorted(map(sorted, seeds.values())) == [[*range(10)]] * (len(seeds) - 2) + [[*range(30)]] * 2
    assert all(job.seed < 10 for job in jobs[:-40])

    # The start has no margin, so it is safe only on seeds 10 and 20. Wilson's interval for 18 of 20:
    assert comparison.start["drove_into"] == pytest.approx((0.9, 0.699, 0.972), abs=1e-3)
    assert (comparison.episodes, comparison.chosen["success"].value) == (20, 1)
    assert comparison.change["risk"].value == pytest.approx(-90)
    assert "are safer," in verdict(tuning, comparison)
    assert load_settings(tuning.preset) == Settings().changed(chosen.values)

    def beaten(one):
        points = ((other.risk, other.time_ratio) for other in tuning.trials())
        return any(a <= one.risk and b <= one.time_ratio and (a, b) != one[2:] for a, b in points)

    assert {one[2:] for one in tuning.front()} == {one[2:] for one in tuning.trials() if not beaten(one)}


def test_a_resumed_or_lengthened_tuning_is_the_unbroken_one(tmp_path, jobs):
    def interrupt(done, total):
        if done > 115:
            raise KeyboardInterrupt

    whole = tune(write_tuning(tmp_path, 18), tmp_path / "whole")
    jobs.clear()
    with pytest.raises(KeyboardInterrupt):
        tune(write_tuning(tmp_path, 15), on_progress=interrupt)
    log = tmp_path / "runs/grid/episodes.jsonl"
    log.write_bytes(log.read_bytes()[:-9])  # as a crash leaves it
    unfinished = read_tuning(log.parent)
    assert "not been tested" in write_tuning_report(unfinished).read_text("utf-8")
    tune(write_tuning(tmp_path, 15))
    resumed = tune(write_tuning(tmp_path, 18))
    assert (resumed.trials(), resumed.comparison()) == (whole.trials(), whole.comparison())
    assert len(jobs) == len(set(jobs)) + 1
    assert read_tuning(resumed.path).episodes == resumed.episodes


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seeds": 5}, "scenarios or seeds"),
        ({"more": "[tune.search]\nhorizon = [4, 9]"}, "search has"),
        ({"more": SEARCH + "[tune.penalties]\nstruck = 1"}, "penalties"),
        ({"more": SEARCH + "[settings]\nsamples = 99"}, "settings have"),
    ],
)
def test_another_tuning_is_dropped_only_with_force(tmp_path, jobs, change, cause):
    folder = tune(write_tuning(tmp_path, 2)).path
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(AlongsideError, match=cause):
        tune(write_tuning(tmp_path, 2, **change))
    jobs.clear()
    tune(write_tuning(tmp_path, 2, **change), force=True)
    assert len([job for job in jobs if job.seed == 0]) == 2
    assert (folder / "notes.txt").exists()


def test_an_edited_preset_is_not_overwritten(tmp_path, jobs):
    preset = tune(write_tuning(tmp_path, 2)).preset
    preset.write_text("samples = 99")
    with pytest.raises(AlongsideError, match="has been edited"):
        tune(write_tuning(tmp_path, 3))
    assert preset.read_text() == "samples = 99"


def test_a_failed_episode_stops_it_and_names_the_trial(tmp_path, jobs, monkeypatch):
    monkeypatch.setattr(Analytic, "result", lambda *_: Failed("3", "out of memory"))
    with pytest.raises(AlongsideError, match=r"Trial 0 \(the start\) failed in hall.toml, case 3: out of"):
        tune(write_tuning(tmp_path, 2))


@pytest.mark.parametrize(
    ("outcome", "allow_contact", "contact", "risk"),
    [
        ("success", False, None, 0),  # a contact that the protocol excuses
        ("collision", False, "struck", 20),
        ("collision", False, "hit_wall", 100),
        ("success", True, None, 120),
        ("timeout", True, None, 140),
        ("collision", True, "hit_wall", 220),
    ],
)
def test_an_episodes_risk(outcome, allow_contact, contact, risk):
    counts = {"contacts_driving": 2, "contacts_struck": 1, "wall_collisions": 0}
    score = json.dumps(counts | {"contact": contact, "time_ratio": 1.5})
    scored = EpisodeScore.of(Finished("", outcome, 9, 0, score, b"", None), allow_contact)
    assert (scored.risk(Penalties()), scored.time_ratio) == (risk, 1.5 if outcome == "success" else None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[tune.search]\ncollision.margn = [0, 1]", "Did you mean 'collision.margin'"),
        ("[tune.search]\ntemperature = 0.1", "lowest, highest"),
        ("[tune.search]\ntemperature = [1, 0.1]", "lowest, highest"),
        ("[tune.search]\ntemperature = [0, 1]", "above 0"),
        ("[tune.search]\nhorizon = [2.5, 9]", "whole number"),
        ("[tune.search]\nfind_way = [true]", "two choices"),
        ("[settings]\nhorizon = 9\n[tune.search]\nhorizon = [4, 9]", "fixed under"),
        ("[settings]\nhorizon = [4, 9]", r"under \[tune.search\]"),
        ('controllers = "orca"', "or of one controller"),
        ("[tune]\ntest_seeds = [39, 40]", "tuned on seed 39"),
        ("[tune]\ntrails = 9", "Did you mean 'trials'"),
        ("[tune.penalties]\nwall = 9", "no key 'wall'"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(tmp_path, text, message):
    with pytest.raises(AlongsideError, match=f"grid.toml: .*{message}"):
        tune(write_sweep(tmp_path, TOP + text))
    assert not (tmp_path / "runs").exists()


def test_the_defaults_keep_published_test_seeds_and_replayed_people_apart(tmp_path):
    rows = (
        f"{10 * (30 * one + step)}\t{one}\t{0.4 * step:.2f}\t0\n" for one in range(4) for step in range(21)
    )
    (tmp_path / "walks.txt").write_text("".join(rows))
    scenarios = '["crossing", {name = "replay", label = "walks", data = "walks.txt"}]'
    text = f'predictors = "cv"\nscenarios = {scenarios}\n[settings]\ntemperature = 0.05'
    info = load_problem(write_sweep(tmp_path, text), print).info
    assert (info.tuning["crossing"].seeds, info.test["crossing"].seeds) == ([*range(40)], [*range(40, 140)])
    assert (info.tuning["walks"].places, info.test["walks"].places) == ([0, 1], [2, 3])
    assert info.space.keys() | {"caution"} == DEFAULT_SEARCH.keys() - {"temperature"}


def test_a_real_tuning_gives_a_preset_and_a_page(alongside, in_process, browser):
    search = '[tune.search]\nhorizon = [4, 9]\nfind_way = [true, false]\nspeed_limit = ["none", 0.9]'
    write_sweep(
        Path(), f"seeds = 2\n{TOP}[settings]\nsamples = 64\n[tune]\ntrials = 4\ntest_seeds = 2\n{search}"
    )
    status, output, _ = alongside("tune grid.toml --json")
    result = json.loads(output)
    assert (status, result["trials"], result["test"]["episodes"]) == (0, 4, 2)
    tuning = read_tuning("runs/grid")
    assert tuning.info.space["horizon"] == Range(low=4, high=9, whole=True)
    assert len({one.time_ratio for one in tuning.trials()}) > 1  # the settings reach the planner
    Planner(Robot(drive="differential", radius=0.3, max_speed=1), "cv", preset=result["preset"])

    # An ordinary run of the preset on the test seeds gives the test's figure.
    line = "run hall.toml --predictor cv --preset runs/grid/preset.toml --seed 2 --episodes 2 --json"
    again = json.loads(alongside(line)[1])["controllers"]["cv"]
    assert again["time_ratio"]["value"] == pytest.approx(result["test"]["chosen"]["time_ratio"]["value"])
    assert "Drove into someone" in alongside("report runs/grid")[1]

    page, errors = browser.new_page(), []
    page.on("pageerror", errors.append)
    page.goto(Path(result["report"]).resolve().as_uri())
    assert (page.locator(".js-plotly-plot").count(), page.locator("#trials tbody tr").count()) == (2, 4)
    assert not errors


def test_the_docs_state_the_default_searches_and_the_baselines_defaults():
    docs = Path(__file__).parents[2] / "docs"
    tuning, baselines = ((docs / name).read_text("utf-8") for name in ("tuning.md", "baselines.md"))
    rows = re.findall(r"^\| `(\S+)` \| ([\d.]+) to ([\d.]+)", tuning, re.MULTILINE)
    assert {name: list(map(float, ends)) for name, *ends in rows} == DEFAULT_SEARCH
    rows = re.findall(r"^\| `(\S+)` \|.*\| ([\d.]+) \| ([\d.]+) to ([\d.]+) \|", baselines, re.MULTILINE)
    stated = [(name, value, *one.SEARCH[name]) for one in BASELINES.values() for name, value in one()]
    assert [(name, *map(float, numbers)) for name, *numbers in rows] == stated


def test_version_1_opens():
    tuning = read_tuning(Path(__file__).with_name("tuning_version1"))
    assert (len(tuning.trials()), tuning.comparison().episodes) == (3, 2)
    assert load_settings(tuning.preset).horizon == tuning.chosen().values["horizon"]
