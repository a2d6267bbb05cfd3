import numpy as np
import pytest
from force_cases import busy_scene

from alongside import AlongsideError
from alongside.forces import load_forces
from alongside.training.forces.rollouts import errors
from alongside.training.forces.table_vii import ForceBenchmark
from alongside.training.forces.trajectories import Trajectories

pytest.importorskip("torch")


def split_scenes(**options):
    return {
        part: busy_scene(7, seed=seed, split=part, **options) for seed, part in enumerate(["train", "test"])
    }


def stamps(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*.safetensors")}


def test_each_row_is_its_own_model_scored_on_walks_that_it_has_not_seen(tmp_path):
    scenes = split_scenes()
    results = ForceBenchmark(scenes, tmp_path, steps=1).run(workers=1)
    assert (results.protocol, results.tracks, results.lacks) == ("the data's own split", 7, [])
    files = {
        "straight line": None,
        "sfm": "sfm-without-group-without-robot",
        "srfm": "srfm-without-group",
        "neurosfm without robot and group": "neurosfm-without-group-without-robot",
        "neurosfm without group": "neurosfm-without-group",
        "neurosfm": "neurosfm",
    }
    assert list(results.rows) == list(files)
    for row, file in files.items():
        model = file and load_forces(tmp_path / "fold-1" / f"{file}.safetensors")
        assert model is None or model.card.trained_on == {"train": 7}
        expected = errors(model, Trajectories({"test": scenes["test"]}), np.arange(7)).mean(axis=0)
        for (setting, (ade, over)), value in zip(results.rows[row].items(), expected, strict=True):
            assert ade.value == pytest.approx(value)
            assert over.value == pytest.approx(value - results.rows["neurosfm"][setting].ade.value)


def test_a_second_run_trains_only_what_is_missing(tmp_path):
    def run(seed=0, **options):
        scenes = split_scenes(robot=False, groups=False)
        return ForceBenchmark(scenes, tmp_path, steps=1, seed=seed).run(workers=1, **options)

    first = run()
    assert first.lacks == ["robot", "group"]
    assert first.rows["sfm"] == first.rows["srfm"]
    (kept, stamp), (lost, _) = stamps(tmp_path).items()
    lost.unlink()
    assert run() == first
    assert (stamps(tmp_path)[kept], lost.exists()) == (stamp, True)
    with pytest.raises(AlongsideError, match=r"other data or settings.*--force"):
        run(seed=1)
    assert run(seed=1, force=True) != first


def test_too_few_tracks_for_the_folds_are_refused(tmp_path):
    with pytest.raises(AlongsideError, match="5 folds need 10 tracks or more, and the data has 9"):
        ForceBenchmark({"hall": busy_scene(9)}, tmp_path)
