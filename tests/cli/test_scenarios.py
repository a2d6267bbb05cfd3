import json
from pathlib import Path

from scripted import back_and_forth

from alongside import read_run


def test_a_built_in_can_be_copied_and_run_with_a_variant_and_another_model(alongside):
    Path("mine.toml").write_text(alongside("run --show towers")[1].replace("legs = 6", "legs = 2"), "utf-8")
    assert alongside("run mine.toml --variant pr2 --model sfm --episodes 1 --seed 7")[0] == 0
    run = read_run("runs/mine-pr2")
    assert (run.info.goals, run.info.robot.radius, list(run.cases)) == (2, 0.47, ["7"])
    assert run.scene(run.episodes[0]).agents["robot_type", "response"].rows() == [
        (None, None),
        ("PR2", None),
        (None, None),
    ]


def test_plazas_conditions_can_be_labelled_and_compared(alongside):
    for name in ("no-robot", "standing", "moving"):
        assert alongside(f"run plaza --variant {name} --episodes 1 --out {name}")[0] == 0
    assert alongside("report no-robot --out a.svg")[0] == 0
    labels = json.loads(alongside("data label standing --json")[1])
    assert labels["agreement"]["tracks"] == labels["people"] > 10
    table = alongside("data compare no-robot standing moving")[1]
    assert all(row in table for row in ("Go1, stationary", "Go1, moving", "no-robot vs standing"))


def test_a_controller_in_the_current_folder_runs_instead_of_the_planner_or_beside_it(alongside):
    Path("steering.py").write_text("def ahead(time, pose, goal, people):\n    return 0, 1\n")
    line = "run crossing --people 0 --episodes 2 --json --controller steering:ahead"
    alone, beside = (json.loads(alongside(line + more)[1]) for more in ("", " --predictor none"))
    assert list(alone["controllers"]) == ["steering:ahead"]
    assert list(beside["controllers"]) == ["none", "steering:ahead"]
    assert alone["controllers"]["steering:ahead"]["time_to_goal"]["value"] == 7.75


def test_the_table_of_a_sequence(alongside):
    back_and_forth(Path())
    rows = {" ".join(row.split()) for row in alongside("report run")[1].splitlines()}
    assert {
        "Goals reached, of 2 2.00 1.00",
        "Time to last goal, s 7.30 –",
        "Path efficiency per leg 1.000 1.000",
        "Contacts with people 2.00 1.00",
        "Stopped by a wall 0.000 [0.000, 0.793] 0.000 [0.000, 0.793]",
    } <= rows
