"""What a sweep runs, stores and reuses. test_sweep_workers.py has real processes."""

import shutil
import sqlite3
import sys
from contextlib import closing

import grimp
import polars as pl
import pytest
from sweeping import HALL, MODULE, begun, repeatable, write_sweep

from alongside import AlongsideError, read_scenes
from alongside.forces import ForceModel
from alongside.plan import Settings
from alongside.report import score_episodes
from alongside.runs import read_sweep
from alongside.simulate import WithPlanner, crossing, load_scenario, replay, run_experiment
from alongside.simulate.episode import play
from alongside.simulate.sweeps import FailedEpisodesError, digests, run_sweep
from alongside.simulate.sweeps.grid import load_grid
from alongside.simulate.sweeps.worker import WorkerPayload

pytestmark = pytest.mark.usefixtures("in_process")

OWN = 'scenarios = "hall.toml"\ncontrollers = "obedient:Ahead"\n'
PLANNED = 'scenarios = "hall.toml"\npredictors = "cv"\nsettings.samples = 64\n'
WALKS = "time,id,x,y\n" + "".join(f"{t / 2},{y},{t * 0.5},{y}\n" for y in (0, 3) for t in range(14))


def test_lists_form_a_grid(tmp_path):
    text = """
        seeds = [7, 4000000000]
        predictors = ["static", "cv"]
        controllers = "obedient:Ahead"
        scenarios = ["hall.toml", {name = "crossing", people = [0, 1], seeds = {first = 3, count = 1}}]
        [settings]
        samples = 64
        collision.margin = [0.1, 0.3]
    """
    sweep = run_sweep(write_sweep(tmp_path, text))
    rows = pl.read_csv(tmp_path / "runs/grid/results.csv")
    assert rows.select("scenario", "seed").unique(maintain_order=True).rows() == [
        ("hall.toml", 7),
        ("hall.toml", 4_000_000_000),
        ("crossing, people=0", 3),
        ("crossing, people=1", 3),
    ]
    assert rows.filter(seed=7).select("controller", "predictor", "samples", "collision.margin").rows() == [
        ("static, collision.margin=0.1", "static", 64, 0.1),
        ("static, collision.margin=0.3", "static", 64, 0.3),
        ("cv, collision.margin=0.1", "cv", 64, 0.1),
        ("cv, collision.margin=0.3", "cv", 64, 0.3),
        ("obedient:Ahead", None, None, None),
    ]
    assert len(rows) == 20
    assert rows["path_length"].equals(sweep.results()["path_length"])


@pytest.mark.parametrize(
    ("entry", "scenario"),
    [
        ('"hall.toml"', lambda folder: load_scenario(folder / "hall.toml", seed=5, episodes=1)),
        ('{name = "crossing", people = 2}', lambda folder: crossing(people=2, seed=5, episodes=1)),
        (
            '{name = "replay", data = "walks.csv"}',
            lambda folder: replay(read_scenes(folder / "walks.csv"), seed=5),
        ),
    ],
)
def test_a_cell_is_the_run_of_the_same_arguments(tmp_path, entry, scenario):
    file = write_sweep(
        tmp_path, f"seeds = [5]\nscenarios = [{entry}]\npredictors = 'cv'\nsettings.samples = 64"
    )
    (tmp_path / "walks.csv").write_text(WALKS)
    sweep, planner = run_sweep(file), WithPlanner("cv", Settings(samples=64))
    run = run_experiment(scenario(tmp_path), {planner.predictor: planner}, tmp_path / "run", workers=1)
    cell = sweep.run()
    for ours, theirs in zip(cell.episodes, run.episodes, strict=True):
        assert ours[2:5] == theirs[2:5]
        assert cell.scene(ours).tracks.equals(run.scene(theirs).tracks)
        assert cell.cycles(ours).drop("planning_s").equals(run.cycles(theirs).drop("planning_s"))
    rescored = score_episodes(cell)
    assert sweep.results().select(rescored.columns).rows() == rescored.rows()


def test_a_scenario_without_a_steered_robot_is_one_cell(tmp_path):
    (tmp_path / "empty.toml").write_text("time_limit = 1\n[[people]]\nstart = [0, 0]\ngoal = [1, 0]")
    file = write_sweep(
        tmp_path, 'seeds = 1\nscenarios = ["empty.toml", "hall.toml"]\npredictors = ["none", "cv"]'
    )
    rows = run_sweep(file).results().select("controller", "outcome", "people")
    assert rows.rows() == [("no robot", "finished", 1), ("none", "success", 1), ("cv", "success", 1)]


def test_more_seeds_and_cells_reuse_what_is_done(tmp_path, monkeypatch):
    monkeypatch.setattr("alongside.runs.sweeps.reading.PAGE", 2)
    run_sweep(write_sweep(tmp_path, f"{OWN}seeds = [1, 3]"))
    file = write_sweep(tmp_path, f"# A comment\n{OWN}seeds = 4\npredictors = 'none'")
    grown = run_sweep(file)
    run_sweep(file)
    assert [seed for seed, _ in begun(tmp_path)] == [1, 3, 0, 2]
    assert repeatable(grown).equals(repeatable(run_sweep(file, tmp_path / "fresh")))
    assert pl.read_csv(grown.path / "results.csv")["seed"].to_list() == [0, 1, 2, 3] * 2


def test_a_sweep_can_move_and_be_resumed_from_anywhere(tmp_path, monkeypatch):
    first = run_sweep(write_sweep(tmp_path / "old", f"{PLANNED}seeds = 1")).results()
    shutil.move(tmp_path / "old", tmp_path / "new")
    monkeypatch.chdir(tmp_path / "new/runs")
    assert run_sweep("../grid.toml").results().equals(first)  # planning times too


REPLAYED = HALL + '[[people]]\nmodel = "replay"\ndata = "walks.csv"\nstart_time = -3'


def retrain(folder):
    ForceModel.published("sfm", pedestrian_strength=1.5).save(folder / "m.safetensors", force=True)


def refit(folder):
    ForceModel.published("srfm", relaxation=0.5).save(folder / "f.safetensors", force=True)


def move_someone(folder):
    (folder / "walks.csv").write_text(WALKS.replace("6.5,3\n", "6.5,3.01\n"))


def edit_the_module(folder):
    (folder / "obedient.py").write_text(MODULE.replace("0.8", "0.75"))
    del sys.modules["obedient"]


@pytest.mark.parametrize(
    ("text", "change", "said"),
    [
        ('scenarios = "hall.toml"', lambda at: (at / "hall.toml").write_text(HALL + "count = 2"), "scenario"),
        ('scenarios = {name = "hall.toml", model = "m.safetensors"}', retrain, "people's model"),
        ('scenarios = "trained.toml"', retrain, "people's model"),
        ('scenarios = "hall.toml"\npredictors = "m.safetensors"', retrain, "its predictor"),
        ('scenarios = {name = "replay", data = "walks.csv", cases = 1}', move_someone, "data"),
        ('scenarios = "replayed.toml"', move_someone, "data"),
        (OWN, edit_the_module, "controller"),
        (f'{PLANNED}settings.forces = "f.safetensors"', refit, "settings"),
        (f'{PLANNED}presets = "Own/Fitted.toml"', refit, "settings"),
    ],
)
def test_a_changed_input_is_noticed(tmp_path, text, change, said):
    quick = "" if "predictors" in text or "controllers" in text else 'predictors = "cv"\n'
    file = write_sweep(tmp_path, f"seeds = 1\n{quick}{text}")
    others = {"walks.csv": WALKS, "replayed.toml": REPLAYED, "trained.toml": HALL + 'model = "m.safetensors"'}
    for name, content in others.items():
        (tmp_path / name).write_text(content)
    ForceModel.published("sfm").save(tmp_path / "m.safetensors")
    ForceModel.published("srfm").save(tmp_path / "f.safetensors")
    (tmp_path / "Own").mkdir()
    (tmp_path / "Own/Fitted.toml").write_text('forces = "../f.safetensors"')
    before = run_sweep(file).results()
    change(tmp_path)
    with pytest.raises(AlongsideError, match=f"{said}.* changed.*--force"):
        run_sweep(file)
    assert read_sweep(tmp_path / "runs/grid").results().equals(before)


def test_a_worker_needs_no_file_of_forces(tmp_path):
    refit(tmp_path)
    file = write_sweep(tmp_path, f'seeds = 1\n{PLANNED}settings.forces = "f.safetensors"')
    grid, case = load_grid(file, print), load_scenario(tmp_path / "hall.toml").cases[0]
    here = WithPlanner("cv", Settings(samples=64, forces=str(tmp_path / "f.safetensors")))
    expected = [cycle.command for cycle in play(case, here.start(case)).cycles]
    (tmp_path / "f.safetensors").unlink()
    (cell,) = WorkerPayload.of(grid).open().values()
    assert [cycle.command for cycle in play(case, cell.controller.start(case)).cycles] == expected
    assert cell.controller.threads == 1


def test_force_drops_only_what_the_file_no_longer_asks_for(tmp_path):
    run_sweep(write_sweep(tmp_path, f"{OWN}seeds = 3\npredictors = 'none'\nsettings.samples = 64"))
    file = write_sweep(tmp_path, f"{OWN}seeds = 2\npredictors = 'none'\nsettings.samples = 32")
    with pytest.raises(AlongsideError, match="holds 4 episodes that this sweep would not make"):
        run_sweep(file)
    sweep = run_sweep(file, force=True)
    assert pl.read_csv(sweep.path / "results.csv")["samples"].to_list() == [32, 32, None, None]
    assert len(begun(tmp_path)) == 3


def test_an_episode_that_raises_is_named_and_tried_again(tmp_path):
    file, notes = write_sweep(tmp_path, f"{OWN}seeds = 3"), []
    (tmp_path / "raise-1").touch()
    with pytest.raises(FailedEpisodesError, match="toml: obedient:Ahead, seed 1: ValueError") as raised:
        run_sweep(file, on_note=notes.append)
    assert "seed 1" in notes[0]
    assert raised.value.sweep.results()["seed"].to_list() == [0, 2]
    assert "obedient.py" in raised.value.sweep.failures()[0].traceback
    (tmp_path / "raise-1").unlink()
    assert run_sweep(file).failures() == []
    assert [seed for seed, _ in begun(tmp_path)] == [0, 1, 2, 1]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("seeds = 1", "scenarios: It is missing"),
        ("scenarios = [", "not valid TOML"),
        ("seeds =\xa01", r"column 8.*at '\\xa0'"),
        ('scenarios = "doorwya"', "Did you mean 'doorway'"),
        ('scenarios = ["doorway", "replay"]', "item 2: replay needs a recorded crowd"),
        ('scenarios = {name = "doorway", people = 3}', "people does not apply to doorway"),
        ('scenarios = {name = "doorway", variant = "busy"}', "no variant 'busy'"),
        ('scenarios = {name = "crossing", people = [1, 99]}', "people must be"),
        ('scenarios = {name = "replay", data = "no.txt", options = {fsp = 1}}', "Did you mean 'fps'"),
        ('predictors = "cv"\nscenarios = ["doorway", "Doorway"]', "are the same"),
        (
            'predictors = "cv"\nscenarios = ["doorway", {name = "corridor", label = "doorway"}]',
            "Give one a label",
        ),
        (
            'scenarios = {name = "plaza", variant = "no-robot"}\npredictors = "cv"',
            "predictors does not apply",
        ),
        ('scenarios = "doorway"\npredictor = "cv"', "Did you mean 'predictors'"),
        ('scenarios = "doorway"\npredictors = ["cv", "vc"]', "predictors: There is no predictor 'vc'"),
        ('scenarios = "doorway"\npredictors = "no.safetensors"', "no.safetensors is missing"),
        ('scenarios = "doorway"\npredictors = []', "The list is empty"),
        ('scenarios = "doorway"\npresets = "fast"', "one of default"),
        (f'{PLANNED}costs = "nowhere:cost"', "cannot be loaded"),
        ('scenarios = "doorway"\ncontrollers = "crowdnav-orca"', "doorway: crowdnav-orca: .* steers only"),
        (f"{OWN}settings.samples = 8", "samples is for the planner"),
        ('scenarios = "doorway"\nsettings.samples = [64, 1]', "settings: samples must be"),
        (f"{PLANNED}settings.temperature = [1, 1.0]", "are the same"),
        ('scenarios = "doorway"\n[settings]\nseeds = 3', "no setting 'seeds'"),
        ('scenarios = "doorway"\nseeds = [1, 1]', "listed twice"),
        ('scenarios = "doorway"\nseeds = "1-5"', "seeds: Write a count"),
        (f'scenarios = "doorway"\nsettings = {{dt = {[1] * 99}, noise = {[1] * 99}}}', "9,801 cells"),
    ],
)
def test_a_mistake_is_named_before_any_work(tmp_path, text, said):
    with pytest.raises(AlongsideError, match=f"grid.toml: .*{said}"):
        run_sweep(write_sweep(tmp_path, text))
    assert not (tmp_path / "runs").exists()


def test_a_hopeless_preset_is_noted(tmp_path):
    notes = []
    run_sweep(write_sweep(tmp_path, f'{PLANNED}seeds = 1\npresets = "BI3"'), on_note=notes.append)
    assert [note.partition("write ")[2] for note in notes] == ["goal_tolerance = 0.3", 'speed_limit = "none"']


def test_other_folders_and_newer_or_damaged_sweeps_are_refused(tmp_path):
    file = write_sweep(tmp_path, f"{OWN}seeds = 1")
    with pytest.raises(AlongsideError, match="something other than an earlier result"):
        run_sweep(file, tmp_path, force=True)
    stored = run_sweep(file).path / "sweep.sqlite"
    with closing(sqlite3.connect(stored)) as database, database:
        database.execute("UPDATE sweep SET info = json_set(info, '$.version', 99)")
    with pytest.raises(AlongsideError, match="Upgrade"):
        run_sweep(file, force=True)
    stored.write_text("no database" * 100)
    with pytest.raises(AlongsideError, match="damaged"):
        read_sweep(stored.parent)


def test_a_label_is_no_formula_in_the_table(tmp_path):
    sweep = run_sweep(write_sweep(tmp_path, 'seeds = 1\nscenarios = {name = "hall.toml", label = "=1+1"}'))
    assert pl.read_csv(sweep.path / "results.csv")["scenario"].item() == "'=1+1"


def test_sensing_is_an_axis(tmp_path):
    text = """
        seeds = 1
        sensing = ["exact", "field"]
        controllers = "obedient:Ahead"
        scenarios = ["hall.toml", {name = "replay", data = "walks.csv", cases = 1, sensing = {range = 3}}]
        settings.sensing.latency = [0.1, 0.4]
    """
    file = write_sweep(tmp_path, text)
    (tmp_path / "walks.csv").write_text(WALKS)
    sweep = run_sweep(file)
    assert sweep.results()["sensing", "sensing.range", "sensing.latency"].rows() == [
        (name, reach, latency)
        for name, reach in (("exact", None), ("field", None), (None, 3))
        for latency in (0.1, 0.4)
    ]
    run = sweep.run("hall.toml, sensing=field, sensing.latency=0.4")
    assert run.cycles(run.episodes[0])["seen_at"][0] == pytest.approx(-0.5)  # in whole ticks
    assert run.info.robot.delay == 0.1


def test_the_digest_of_the_code_covers_whatever_an_episode_imports():
    imported = grimp.build_graph("alongside", cache_dir=None).find_upstream_modules(
        "alongside.simulate.episode"
    )
    hashed = {file.relative_to(digests.ROOT).parts[0].removesuffix(".py") for file in digests.code_files()}
    assert {"plan", "routes"} <= {name.split(".")[1] for name in imported} <= hashed
