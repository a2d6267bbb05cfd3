import json
import re
from pathlib import Path

import numpy as np
import pytest
from dataset_scenes import scene_of, track
from force_cases import busy_scene

from alongside import load_predictor, write_scene

pytest.importorskip("torch")


@pytest.fixture(autouse=True)
def files(alongside, monkeypatch):
    monkeypatch.setattr("alongside.training.forces.synthetic.SCENES_OF_EACH", 1)
    write_scene(busy_scene(10, robot=False, groups=False), "hall.parquet")
    write_scene(busy_scene(4, seed=1), "more.parquet")
    write_scene(scene_of(track("a", [0, 0.4], 0, 0)), "short.parquet")


def test_training_prints_a_table_and_leaves_a_predictor(alongside):
    status, out, err = alongside("predict train neurosfm hall.parquet --steps 2")
    assert status == 0
    assert "Trained on 10 tracks" in out
    assert re.search(r"straight line +\d\.\d{3} +\d\.\d{3} *\n *neurosfm +\d\.\d{3} +\d\.\d{3}", out)
    assert "2/2" in err
    assert load_predictor("neurosfm.safetensors").model.card.trained_on == {"hall": 10}


def test_every_option_reaches_the_model_and_force_replaces_it(alongside):
    line = "predict train srfm hall.parquet --extra more.parquet --out a/m --steps 1 --without group --json"
    printed = json.loads(alongside(line)[1])
    assert (printed["model"], printed["tracks"]) == ("a/m", 14)
    assert {name: list(ade) for name, ade in printed["training_ade"].items()} == {
        name: ["goal", "goal and pace"] for name in ("straight line", "srfm")
    }
    status, out, err = alongside(f"{line} --seed 3")
    assert (status, out, "--force" in err) == (2, "", True)
    assert alongside(f"{line} --seed 3 --force")[0] == 0
    settings = load_predictor("a/m").model.card.settings
    assert settings.items() >= {"steps": 1, "seed": 3, "without": ["group"], "extra tracks": 4}.items()


def long_walk(name, points, **meta):
    time = 0.4 * np.arange(points)
    write_scene(scene_of(track("a", time, time, np.sin(points * time) / 9), **meta), f"{name}.parquet")


@pytest.mark.parametrize("model", ["hst", "ddl"])
def test_a_trained_network_is_scored_and_marked_as_in_sample(alongside, model):
    long_walk("walk", 39)  # 20 windows, of which the last tenth chooses the checkpoint
    status, out, err = alongside(f"predict train {model} walk.parquet short.parquet --steps 1")
    assert (status, "1/1" in err) == (0, True)
    assert "Trained on 18 windows from 1 of 2 scenes" in out
    assert "The other scenes are too short" in out
    status, out, _ = alongside(f"predict score walk.parquet --predictor {model}.safetensors")
    assert status == 0
    assert f"{model}.safetensors was trained on walk (this scene)" in out


def test_a_networks_options_reach_its_card_and_force_replaces_it(alongside):
    long_walk("walk", 25)
    line = "predict train ddl walk.parquet --out a/m --steps 2 --json"
    assert json.loads(alongside(line)[1]) == {"model": "a/m", "windows": 6, "scenes": 1}
    status, out, err = alongside(f"{line} --seed 3")
    assert (status, out, "--force" in err) == (2, "", True)
    assert alongside(f"{line} --seed 3 --force")[0] == 0
    assert load_predictor("a/m").card.settings.items() >= {"steps": 2, "seed": 3}.items()


def test_a_test_part_alone_is_not_trained_on(alongside):
    long_walk("walk", 25, split="test")
    status, _, err = alongside("predict train hst walk.parquet")
    assert (status, "Give its training part" in err) == (2, True)


def test_the_benchmarks_table_and_json_agree_and_share_their_models(alongside):
    line = "predict benchmark forces hall.parquet --steps 1 --workers 1"
    status, table, _ = alongside(line)
    stamps = {path: path.stat().st_mtime_ns for path in Path("runs/forces").rglob("*.safetensors")}
    printed = json.loads(alongside(f"{line} --json")[1])
    assert (status, len(stamps), printed["tracks"], printed["models"]) == (0, 10, 10, "runs/forces")
    assert stamps == {path: path.stat().st_mtime_ns for path in stamps}
    assert "5 folds" in table
    assert "no robot and no group" in table
    assert len(printed["rows"]) == 6
    for row, scores in printed["rows"].items():
        ade = scores["goal"]["ade"]
        assert re.search(f"\n *{row} +{ade['value']:.3f} ± {ade['high'] - ade['value']:.3f}", table)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train cv hall.parquet", "sfm, srfm, neurosfm"),
        ("train sfm nothing.csv", "nothing.csv"),
        ("train sfm short.parquet", "short: nobody is in view"),
        ("train sfm hall.parquet --steps 0", "steps"),
        ("train sfm hall.parquet --seed -1", "seed"),
        ("train sfm hall.parquet --without goal", "obstacle, pedestrian, robot, group"),
        ("train sfm hall.parquet --device gpu", "cpu, cuda"),
        ("train sfm hall.parquet --out more.parquet", "more.parquet exists"),
        ("train sfm hall.parquet --out more.parquet/m", "cannot be written"),
        ("train sfm hall.parquet --extra hall.parquet", "Give it once"),
        ("train hst short.parquet", "short: nobody is in view"),
        ("train hst hall.parquet --out hst", "--out hst.safetensors"),
        ("train hst hall.parquet --extra more.parquet", "for force models"),
        ("train ddl hall.parquet --without robot", "for force models"),
        ("benchmark forces more.parquet", "10 tracks or more"),
        ("benchmark forces hall.parquet --workers 0", "workers"),
        ("benchmark forces hall.parquet --out more.parquet --workers 1", "cannot be written"),
    ],
)
def test_a_mistake_gives_one_message_and_leaves_nothing(alongside, line, message):
    status, out, err = alongside(f"predict {line}")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert len(list(Path().iterdir())) == 3
