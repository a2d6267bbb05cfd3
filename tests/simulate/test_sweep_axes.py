"""Sweeps, runs and tunings over robots and over the parameters of controllers."""

import json
from pathlib import Path

import pytest
from sweeping import write_sweep

from alongside.errors import AlongsideError
from alongside.simulate import WithController, crossing, load_scenario
from alongside.simulate.robot_changes import with_robot
from alongside.simulate.sweeps import run_sweep

pytestmark = pytest.mark.usefixtures("in_process")

STEADY = """
class Steady:
    def __init__(self, speed=1):
        self.speed = speed

    def step(self, time, pose, goal, people):
        return self.speed, 0

def steady(time, pose, goal, people, speed=1.0):
    return speed, 0

ready = Steady()
"""


def sweep_file(folder, text):
    (folder / "paced.py").write_text(STEADY)
    return write_sweep(folder, f'seeds = 2\nscenarios = "hall.toml"\n{text}')


def times(sweep):
    return dict(sweep.results().select("controller", "time_to_goal").rows())


@pytest.mark.parametrize("name", ["paced:Steady", "paced:steady", "paced:ready"])
def test_a_parameter_reaches_a_class_a_function_and_an_object(tmp_path, name):
    sweep = run_sweep(sweep_file(tmp_path, f'controllers = "{name}"\nsettings."{name}".speed = [0.5, 1]'))
    assert times(sweep) == {
        f"{name}, speed=0.5": 2.5,
        f"{name}, speed=1": 1.25,
    }  # for 1.2 m, in ticks of 0.25 s
    assert sweep.results()[f"{name}.speed"].to_list() == [0.5, 0.5, 1, 1]


def test_a_controller_that_does_not_fit_a_robot_leaves_the_rest(alongside, tmp_path):
    robots = '[{max_speed = 0.5}, {drive = "ackermann", min_turn_radius = 1, footprint = [0.6, 0.4]}]'
    sweep_file(tmp_path, f'controllers = ["paced:steady", "DWA"]\nsettings.robot = {robots}')
    status, output, notes = alongside("sweep grid.toml --json")
    found = json.loads(output)
    assert (status, "this one is ackermann" in notes) == (0, True)
    assert [(cell["episodes"], bool(cell["skipped"])) for cell in found["cells"]] == [(2, 0)] * 3 + [(0, 1)]
    assert [found["cells"][place]["time_to_goal"]["value"] for place in (0, 2)] == [2.5, 1.25]
    assert {one["scenario"] for one in found["differences"]} == {"hall.toml, robot.max_speed=0.5"}
    assert "does not fit" in alongside("report runs/grid")[1]
    assert alongside("report runs/grid --out tables.tex")[0] == 0
    latex = Path("tables.tex").read_text()
    assert (latex.count(r"\toprule"), latex.count("paced:steady $-$ DWA &")) == (5, 1)


def test_people_and_routes_know_of_a_changed_size():
    wide = with_robot(load_scenario("corridor"), {"radius": 0.5}, "corridor").cases[3]
    people = wide.people()
    beside = people.positions[0] + (0, 0.7)
    assert (wide.name, people.advance(beside, beside)) == ("3", True)
    with pytest.raises(AlongsideError, match="cannot be reached"):
        with_robot(load_scenario("doorway"), {"radius": 0.55}, "doorway")
    assert with_robot(crossing(), {"drive": "differential"}).cases[1].robot.drive == "differential"


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("crossing --set robot.radius=1", "fixes the robot's size"),
        ("doorway --set robot.speed=1", "Did you mean 'max_speed'"),
        ("doorway --set robot.max_speed=fast", "max_speed"),
        ("doorway --set dwa.horizon=1", "is for the controller dwa"),
        ("doorway --controller dwa --set dwa.horizon=far", "dwa: horizon"),
        ("doorway --controller dwa --set caution=1", "is for the planner"),
        ("crossing --controller orca --orca", "--controller crowdnav-orca"),
    ],
)
def test_a_mistake_is_named(alongside, line, said):
    status, _, message = alongside(f"run {line}")
    assert (status, said in message) == (2, True), message


def test_a_tuned_controller_runs_from_its_file(alongside, tmp_path):
    search = 'tune = {trials = 5, test_seeds = 2, search = {"slow:Steady".speed = [0.5, 1.0]}}'
    sweep_file(tmp_path, f'controllers = "slow:Steady"\n{search}')
    (tmp_path / "slow.py").write_text(STEADY.replace("speed=1)", "speed=0.1)"))  # which never arrives
    tuned = json.loads(alongside("tune grid.toml --json")[1])
    assert (tuned["test"]["start"]["success"]["value"], tuned["test"]["chosen"]["success"]["value"]) == (0, 1)
    again = json.loads(alongside(f"run hall.toml --controller {tuned['preset']} --episodes 2 --json")[1])
    (scores,) = again["controllers"].values()
    assert scores["time_ratio"]["value"] == pytest.approx(tuned["test"]["chosen"]["time_ratio"]["value"])


def test_a_baseline_stores_every_parameter():
    stored = WithController("dwa", {"horizon": 9}).describe()
    assert (stored["controller"], stored["dwa.horizon"], "dwa.margin" in stored) == ("dwa", 9, True)
