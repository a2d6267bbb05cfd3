"""Neither the future nor a test scene reaches a predictor."""

import numpy as np
import polars as pl
import pytest

from alongside import AlongsideError, Scene, read_scene
from alongside.analysis.curation import curate
from alongside.formats import export_scene
from alongside.predict.splits import for_training
from alongside.predict.windows import windows
from alongside.training.forces.train import training_dataset
from alongside.training.forces.trajectories import Trajectories
from alongside.training.networks.examples import Examples
from alongside.world.meta import Meta, Step


def turning(turn=1.0, **meta):
    """Someone is hidden from 3.3 to 5 s, and turns meanwhile. Someone else stays in view."""
    time = np.arange(140) / 10
    hidden = pl.DataFrame({"time": time, "agent": "a", "x": time, "y": turn * np.maximum(time - 4, 0)})
    seen = hidden.with_columns(agent=pl.lit("b"), y=-2.0)
    tracks = pl.concat([hidden.filter(~pl.col("time").is_between(3.35, 4.95)), seen])
    return Scene(tracks, meta=Meta(**meta))


@pytest.mark.parametrize("suffix", [".parquet", ".csv", ".txt", ".ndjson"])
def test_a_history_does_not_tell_which_way_someone_will_turn(tmp_path, suffix):
    histories = []
    for turn in (1, -1):
        export_scene(curate(turning(turn)).scene, path := tmp_path / f"{turn}{suffix}")
        early = (one.history for one in windows(read_scene(path)) if one.history.positions[-1, -1, 0] < 5)
        histories.append(np.concatenate([history.positions for history in early]))
    np.testing.assert_array_equal(*histories)


def test_training_sees_a_curated_scene_as_it_was_measured():
    raw, (curated, _, filled) = turning(), curate(turning())
    assert filled == 16
    for pace in (1, -1.5):
        expected, found = (Examples.of({"one": scene}, pace=pace) for scene in (raw, curated))
        np.testing.assert_array_equal(found.tracks, expected.tracks)
    moved = curated.with_columns(Step(name="move"), points={"y": pl.col("y") + pl.col("filled")})
    np.testing.assert_array_equal(Trajectories({"one": moved}).bodies, Trajectories({"one": raw}).bodies)


@pytest.mark.parametrize(
    ("names", "trained", "validated"),
    [
        (["eth/train/a", "eth/val/a", "eth/Test/a"], ["eth/train/a"], ["eth/val/a"]),
        (["a_train", "a_val", "a_test"], ["a_train"], ["a_val"]),
        (["a", "test/b"], ["a"], []),
        (["a", "pilot_test"], ["a", "pilot_test"], []),
        (["test/x/a", "test/y/a"], ["test/x/a", "test/y/a"], []),
    ],
)
def test_folders_and_files_that_are_named_after_parts(names, trained, validated):
    assert list(map(list, for_training(dict.fromkeys(names, turning()), "train"))) == [trained, validated]


def test_force_models_keep_to_a_data_sets_split():
    steps = (Step(name="read", arguments={"format": "navwareset"}),)
    scenes = {n: turning(source=f"track_scene{n}.csv", steps=steps) for n in ("26", "27")}
    assert list(training_dataset(scenes, {}, "train", 0).recorded) == ["26"]
    assert list(for_training(scenes, "all")[0]) == ["26", "27"]
    with pytest.raises(AlongsideError, match="--split all"):
        for_training({"one": turning(split="test")}, "train")
