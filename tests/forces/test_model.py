from pathlib import Path

import numpy as np
import pytest
from force_cases import accelerations, fixed_model, hall

from alongside import AlongsideError, History, load_predictor
from alongside.files.model_file import Card, write_model
from alongside.forces import MODELS, ForceModel, load_forces

VERSION_1 = Path(__file__).with_name("version1")  # never to be made again


def probe(model):
    """With every force at work."""
    people, velocities = [(0, 1.2), (1.3, 0.3), (-1.5, 0.8)], [(1.1, 0.2), (-1, 0), (0.4, -0.3)]
    around = {"groups": [0, -1, 0], "responses": [0, 1, 0], "robot": [2, 1.5, -0.2, 0], "workspace": hall()}
    return accelerations(model, people, velocities, [(7, 0), (0.9, 0), (7, 1)], **around)


def end_of_a_walk(path):
    """Which takes the desired speed from the file too."""
    return load_predictor(path).predict(History([[(0, 0), (0.3, 0.1)]], goals=[(9, 0)])).positions[0, 0, -1]


@pytest.mark.parametrize(
    ("name", "forces", "end"),
    [
        ("sfm", [(-8.2882, -2.8644), (1.1904, -1.6022), (3.4794, 0.8742)], (6.1991, 0.0509)),
        ("srfm", [(-8.3196, -2.6946), (0.9615, -1.0603), (4.0836, 1.2261)], (5.0073, 0.0652)),
        ("neurosfm", [(0.5221, -0.6876), (0.6559, -0.8618), (1.5216, 0.5046)], (4.2336, 0.0942)),
    ],
)
def test_files_of_version_1_give_the_same_forces(name, forces, end):
    path = VERSION_1 / f"{name}.safetensors"
    model = load_forces(path)
    assert (model.name, model.card.trained_on) == (name, {"hall": 12})
    np.testing.assert_allclose(probe(model), forces, atol=3e-4)
    np.testing.assert_allclose(end_of_a_walk(path), end, atol=3e-4)


@pytest.mark.parametrize("name", MODELS)
def test_a_saved_model_keeps_its_weights_and_what_is_switched_off(name, tmp_path):
    model = fixed_model(name).without("group")
    model.save(tmp_path / "m.safetensors")
    again = load_forces(str(tmp_path / "m.safetensors"))
    assert repr(again) == f"<ForceModel {name} without group>"
    np.testing.assert_array_equal(probe(again), probe(model))


@pytest.mark.parametrize(
    ("card", "changes", "message"),
    [
        (Card(model="hst"), {}, "not 'hst'"),
        (Card(model="neurosfm"), {}, "missing, unknown"),
        (Card(model="srfm"), {"behind": np.float32("nan")}, "behind"),
        (Card(model="srfm"), {"behind": np.zeros(2)}, "behind"),
        (Card(model="srfm", settings={"without": ["wind"]}), {}, "wind"),
    ],
)
def test_a_file_of_another_model_is_refused(card, changes, message, tmp_path):
    write_model(tmp_path / "m.safetensors", card, fixed_model("srfm").parameters | changes)
    with pytest.raises(AlongsideError, match=f"m.safetensors is no force model.*{message}"):
        load_forces(tmp_path / "m.safetensors")


@pytest.mark.parametrize(
    "changes", [{"relaxation": 0}, {"obstacle_strength": -1}, {"behind": np.nan}, {"relaxtion": 0.5}]
)
def test_unsound_constants_are_refused(changes):
    with pytest.raises(AlongsideError, match=next(iter(changes))):
        ForceModel.published(**changes)
