import pickle
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save

from alongside import AlongsideError
from alongside.files.model_file import KEY, Card, read_model, write_model
from alongside.files.model_names import is_model_path

CARD = Card(model="srfm", trained_on={"Zürich": 3}, settings={"without": ["group"], "seed": 7})
ARRAYS = {"matrix": np.arange(6, dtype=np.float32).reshape(2, 3).T, "number": np.array(4)}


@pytest.fixture
def path(tmp_path):
    write_model(tmp_path / "m.safetensors", CARD, ARRAYS)
    return tmp_path / "m.safetensors"


def test_a_model_comes_back_as_it_was(path):
    card, arrays = read_model(path)
    assert card == CARD
    assert arrays.keys() == ARRAYS.keys()
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(arrays[name], array, strict=True)


def test_nothing_is_replaced_without_force(path):
    with pytest.raises(AlongsideError, match=r"exists.*--force"):
        write_model(path, Card(model="sfm"), {})
    assert read_model(path)[0] == CARD
    write_model(path, Card(model="sfm"), {}, force=True)
    assert read_model(path) == (Card(model="sfm"), {})


def test_a_file_cut_off_anywhere_is_refused(path):
    whole = path.read_bytes()
    for size in range(len(whole)):
        path.write_bytes(whole[:size])
        with pytest.raises(AlongsideError, match=r"m.safetensors is missing, cut off.*train it again"):
            read_model(path)


def test_no_flipped_bit_changes_the_weights_unnoticed(path):
    whole, refused = path.read_bytes(), 0
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        try:
            _, arrays = read_model(path)
        except AlongsideError:
            refused += 1
        else:
            assert [arrays[name].tolist() for name in sorted(arrays)] == [[[0, 3], [1, 4], [2, 5]], 4]
    assert refused > len(whole) / 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pickle.dumps({"weights": [1, 2]}), "no model"),
        (b"version https://git-lfs.github.com/spec/v1\n", "no model"),
        (save({"a": np.zeros(2)}), "not a model of ours"),
        (save({"a": np.zeros(2)}, {"format": "pt"}), "not a model of ours"),
        (save({}, {KEY: '{"version": 2, "card": "elsewhere"}'}), "format version 2.*Upgrade"),
        (save({}, {KEY: '{"version": 1, "checksum": 0}'}), r"damaged \(at \['card'"),
        (save({}, {KEY: "{"}), "damaged"),
    ],
    ids=["pickle", "pointer", "bare", "foreign", "newer", "no card", "no JSON"],
)
def test_other_files_are_refused_by_name(path, content, message):
    path.write_bytes(content)
    with pytest.raises(AlongsideError, match=f"m.safetensors .*{message}"):
        read_model(path)


@pytest.mark.parametrize("name", ["nothing.safetensors", "."])
def test_a_missing_file_or_a_folder_is_refused(tmp_path, name):
    with pytest.raises(AlongsideError, match="missing"):
        read_model(tmp_path / name)


def test_paths_are_told_from_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine").touch()
    assert all(map(is_model_path, ["a.safetensors", "A.SAFETENSORS", "runs/a", "mine", Path("a")]))
    assert not any(map(is_model_path, ["cv", "package.module:Class", "", None, 3]))
