import sys

import numpy as np
import polars as pl
import pytest
from dataset_scenes import scene_of, track
from force_cases import busy_scene, fixed_model

from alongside import AlongsideError
from alongside.forces import ForceModel, load_forces
from alongside.forces.bodies import new_walkers, positions_of
from alongside.forces.engine import Engine
from alongside.training.config import TrainingConfig
from alongside.training.forces.dataset import ForceDataset
from alongside.training.forces.rollouts import errors
from alongside.training.forces.train import train_forces, train_to_file

torch = pytest.importorskip("torch")

from alongside.training.forces.torch_rollouts import Batch  # noqa: E402


@pytest.fixture
def out(tmp_path):
    return tmp_path / "m.safetensors"


@pytest.fixture
def interrupt(out, monkeypatch):
    """Stops a training after some steps, and returns its checkpoint."""
    monkeypatch.setattr("alongside.training.checkpoints.EVERY", 0)

    def train(config, dataset, steps):
        def stop(done):
            if done == steps:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            train_to_file(config, dataset, out, on_step=stop)
        [checkpoint] = out.parent.iterdir()
        assert checkpoint.name == "m.safetensors.checkpoint"
        return checkpoint

    return train


def meetings(model, count=30):
    """Pairs who pass each other by the model's forces."""
    random, tracks = np.random.default_rng(0), []
    for pair in range(count):
        starts = np.array([(-2.5, 0), (2.5, random.uniform(0.3, 1.5))])
        goals, speeds = starts * (-1, 1), np.full(2, model.parameters["usual_speed"])
        walkers, path = new_walkers(starts, random.normal(0, 0.7, (2, 2)), goals, speeds), [starts]
        while len(path) < 40 and np.linalg.norm(path[-1] - goals, axis=1).max() > 0.2:
            Engine(model).step(walkers, 0.4)
            path.append(positions_of(walkers))
        time = 20 * pair + 0.4 * np.arange(len(path))
        tracks += [track(f"{pair} {one}", time, *np.array(path)[:, one].T) for one in range(2)]
    return scene_of(*tracks)


def test_calibration_moves_towards_the_constants_that_made_the_tracks(out):
    known = {"relaxation": 0.9, "pedestrian_strength": 0.8, "usual_speed": 1.0}
    scenes = {"pairs": meetings(ForceModel.published("sfm", arrival=0.4, **known))}
    fitted, published = (
        train_forces("sfm", scenes, out, steps=60).parameters,
        ForceModel.published().parameters,
    )
    for name, value in known.items():
        assert abs(fitted[name] - value) < 0.6 * abs(published[name] - value), name
    assert fitted["obstacle_strength"] == published["obstacle_strength"]  # there are no walls to learn from


def test_calibration_recovers_them_if_no_pace_is_told(out, monkeypatch):
    """A walk's mean pace is below the speed that was desired, and the constants would make up for that."""
    windows = "alongside.training.forces.batches.Batch"
    monkeypatch.setattr(windows, lambda *parts: Batch(*parts[:-1], pace_known=0 * parts[-1]))
    known = {"relaxation": 0.45, "pedestrian_strength": 3, "pedestrian_reach": 0.89, "usual_speed": 1.5}
    scenes = {"pairs": meetings(ForceModel.published("sfm", arrival=0.4, **known))}
    fitted = train_forces("sfm", scenes, out, steps=100).parameters
    assert {name: fitted[name] for name in known} == pytest.approx(known, rel=0.18)
    assert fitted["usual_speed"] == pytest.approx(1.5, abs=0.04)


def test_the_networks_error_falls(dataset, out):
    def error(steps):
        model = train_to_file(TrainingConfig("neurosfm", steps), dataset, out, force=True)
        return errors(model, dataset.trajectories, dataset.subsets[0]).mean(axis=0)

    before, after = error(1), error(20)
    assert (after < 0.85 * before).all()


def test_the_file_holds_the_model_and_says_how_it_was_made(out):
    scenes, extra = {"hall": busy_scene()}, {"more": busy_scene(5, seed=1)}
    trained = train_forces("srfm", scenes, str(out), extra=extra, steps=2, seed=4, without="group")
    model = load_forces(out)
    np.testing.assert_equal(model.parameters, trained.parameters)
    assert (model.name, model.off, model.card.trained_on) == ("srfm", {"group"}, {"hall": 12, "more": 5})
    assert model.card.settings.items() >= {"steps": 2, "seed": 4, "extra tracks": 5}.items()


@pytest.mark.parametrize(
    ("name", "steps", "stop_at"), [("srfm", 4, 2), ("neurosfm", 9, 2), ("neurosfm", 3, 2)]
)
def test_an_interrupted_training_ends_with_exactly_the_same_weights(
    dataset, out, interrupt, name, steps, stop_at
):
    config, seen = TrainingConfig(name, steps), []
    interrupt(config, dataset, stop_at)
    resumed = train_to_file(config, dataset, out, on_step=seen.append)
    assert (seen[0], list(out.parent.iterdir())) == (stop_at + 1, [out])
    np.testing.assert_equal(resumed.parameters, train_to_file(config, dataset, out, force=True).parameters)


def test_the_seed_changes_the_weights(dataset, out):
    one, other = (train_to_file(TrainingConfig("srfm", 2, seed), dataset, out, force=True) for seed in (0, 1))
    assert one.parameters != other.parameters


@pytest.mark.parametrize("change", ["model", "steps", "seed", "without", "data", "damage"])
def test_a_checkpoint_that_does_not_fit_is_refused_until_forced(dataset, out, interrupt, change):
    settings = {"model": "srfm", "steps": 2}
    checkpoint = interrupt(TrainingConfig(**settings), dataset, 1)
    if change == "data":
        dataset = ForceDataset.of({"hall": busy_scene(seed=1)}, {}, 0)
    elif change == "damage":
        checkpoint.write_bytes(checkpoint.read_bytes()[:-9])
    else:
        settings[change] = {"model": "sfm", "steps": 3, "seed": 1, "without": ["robot"]}[change]
    before, seen = checkpoint.read_bytes(), []
    with pytest.raises(AlongsideError, match=r"m.safetensors.checkpoint .*--force"):
        train_to_file(TrainingConfig(**settings), dataset, out)
    assert checkpoint.read_bytes() == before
    train_to_file(TrainingConfig(**settings), dataset, out, force=True, on_step=seen.append)
    assert (seen[0], list(out.parent.iterdir())) == (1, [out])


def test_a_checkpoint_is_no_model(dataset, interrupt):
    with pytest.raises(AlongsideError, match="is no force model"):
        load_forces(interrupt(TrainingConfig("srfm", 2), dataset, 1))


def test_a_place_that_cannot_be_written_is_refused_before_training(dataset, out):
    fixed_model("srfm").save(out)
    before, seen = out.read_bytes(), []
    for path, message in [
        (out, "exists.*--force"),
        (out.parent, "is a folder"),
        (out / "m", "cannot be written"),
    ]:
        with pytest.raises(AlongsideError, match=message):
            train_to_file(TrainingConfig("srfm", 2), dataset, path, on_step=seen.append)
    assert (out.read_bytes(), seen) == (before, [])


def test_a_missing_pytorch_names_the_extra(out, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(AlongsideError, match="`train` extra"):
        train_forces("sfm", {"hall": busy_scene()}, out)


def test_a_missing_gpu_is_said(dataset, out, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(AlongsideError, match=r"no CUDA device.*--device cpu"):
        train_to_file(TrainingConfig("sfm", device="cuda"), dataset, out)
    assert not any(out.parent.iterdir())


def test_data_with_nothing_to_fit_is_refused(out):
    time = 0.4 * np.arange(9)
    agents = pl.DataFrame({"agent": ["a"], "response": ["attraction"]})
    for scenes, extra, message in [
        ({}, {}, "nobody is in view"),
        ({"short": scene_of(track("a", time[:3], 0, 0))}, {"hall": busy_scene()}, "short: nobody is in view"),
        ({"drawn": scene_of(track("a", time, time, 0), agents=agents)}, {}, "attracted"),
        ({"hall": busy_scene()}, {"hall": busy_scene()}, "Give it once"),
        (busy_scene(), {}, "names to scenes"),
        ([busy_scene()], {}, "names to scenes"),
        ({"hall": busy_scene()}, {"more": "more.csv"}, "names to scenes"),
    ]:
        with pytest.raises(AlongsideError, match=message):
            train_forces("sfm", scenes, out, extra=extra)


@pytest.mark.parametrize("name", ["srfm", "neurosfm"])
def test_the_least_data_trains(out, name):
    """One person who stands for four points."""
    model = train_forces(name, {"still": scene_of(track("a", 0.4 * np.arange(4), 1, 1))}, out, steps=2)
    assert model.card.trained_on == {"still": 1}
