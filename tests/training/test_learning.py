import numpy as np
import polars as pl
import pytest
import torch

from alongside import AlongsideError, History, Scene, load_predictor
from alongside.files.model_file import read_model
from alongside.files.model_names import shipped
from alongside.predict.learned import ddl, hst, stride_network
from alongside.predict.learned.layers import Layers
from alongside.predict.learned.loading import NETWORKS
from alongside.predict.learned.stride import WIDENING
from alongside.predict.learned.views import as_complex, headings, views_of
from alongside.predict.scoring import score_predictors
from alongside.training import checkpoints
from alongside.training.networks import fitting as fitting_networks
from alongside.training.networks.examples import AUGMENTATIONS, Examples
from alongside.training.networks.objectives import OBJECTIVES
from alongside.training.networks.torch_layers import TorchLayers
from alongside.training.networks.train import train_predictor
from alongside.world.meta import Meta


def circles(seed=0, points=26, **meta):
    """People on circles, whom constant velocity predicts badly."""
    random, time = np.random.default_rng(seed), 0.4 * np.arange(points)
    tracks = []
    for agent in range(12):
        path = 4 * np.exp(1j * (random.uniform(0, 6) + random.choice([-0.3, 0.3]) * time)) + 3 * agent
        tracks.append(pl.DataFrame({"time": time, "agent": agent, "x": path.real, "y": path.imag}))
    return Scene(pl.concat(tracks), meta=Meta(**meta))


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    for name, objective in OBJECTIVES.items():
        monkeypatch.setitem(OBJECTIVES, name, objective._replace(batch=32))
    monkeypatch.setattr(fitting_networks, "CHECKED", 32)


@pytest.mark.parametrize("name", ["hst", "ddl", "stride"])
def test_numpy_and_pytorch_give_the_same_paths(name):
    weights = {key: value.astype(np.float32) for key, value in read_model(shipped(name))[1].items()}
    trained = TorchLayers(0, "cpu")
    trained.weights.update({key: torch.tensor(value) for key, value in weights.items()})
    examples = Examples.of({"": circles()}, NETWORKS[name].neighbourhood)
    views, future = examples.augmented(np.random.default_rng(0), AUGMENTATIONS[name]).in_own_frames()
    network = {"hst": hst.network, "stride": stride_network.network}.get(name)
    ours, theirs = (
        network(layers, views)[0] if network else ddl.network(layers, views, future[:, -2:])
        for layers in (Layers(weights), trained)
    )
    assert ours.dtype == np.float32
    np.testing.assert_allclose(ours, theirs, atol=2e-4)


def test_strides_kernel_equals_the_network_that_is_trained():
    predictor, random = load_predictor("stride"), np.random.default_rng(0)
    views, _ = (
        Examples.of({"": circles()}, predictor.neighbourhood)
        .augmented(random, AUGMENTATIONS["stride"])
        .in_own_frames()
    )
    paths, logits, roots = stride_network.network(Layers(read_model(shipped("stride"))[1]), views)
    answer = predictor.run_network(views)
    np.testing.assert_allclose(answer.paths, paths, atol=1e-4)
    np.testing.assert_allclose(answer.weights, np.exp(logits), atol=1e-4)
    np.testing.assert_allclose(answer.factors, WIDENING * np.array(roots), 1e-4, 1e-4)


def test_every_step_of_ddl_leads_towards_its_goal_whatever_the_weights():
    views, future = Examples.of({"": circles()}).in_own_frames()
    layers, goals = TorchLayers(0, "cpu"), future[:, -1:] * np.complex64([1, 1j, -1])
    ddl.network(layers, views, goals)
    layers.weights["gain.out.weight"].data *= 5
    paths = as_complex(ddl.network(layers, views, goals).detach().numpy())
    steps = np.diff(paths, prepend=0)
    assert ((steps * (goals[..., None] - paths + steps).conj()).real >= -1e-6).all()


@pytest.mark.parametrize("name", ["hst", "ddl", "stride"])
def test_it_learns_what_constant_velocity_cannot(name, tmp_path):
    train_predictor(name, {"a": circles()}, tmp_path / "m.safetensors", steps=80)
    scores = score_predictors({"b": circles(1)}, {"m": tmp_path / "m.safetensors"}).overall
    assert scores["m"]["ade"].value < 0.6 * scores["cv"]["ade"].value
    assert scores["m"]["best_ade"].value < 0.3 * scores["cv"]["ade"].value


@pytest.mark.parametrize("name", ["hst", "ddl", "stride"])
def test_an_interrupted_training_goes_on_to_the_same_weights(name, tmp_path, monkeypatch):
    def interrupt(done):
        if done == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(checkpoints, "EVERY", 0)
    scenes, whole, resumed, done = {"a": circles()}, tmp_path / "whole", tmp_path / "resumed", []
    train_predictor(name, scenes, whole, steps=5)
    with pytest.raises(KeyboardInterrupt):
        train_predictor(name, scenes, resumed, steps=5, on_step=interrupt)
    assert not resumed.exists()
    train_predictor(name, scenes, resumed, steps=5, on_step=done.append)
    assert done == [4, 5]
    assert resumed.read_bytes() == whole.read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["resumed", "whole"]


@pytest.mark.parametrize("name", ["hst", "stride"])
def test_fine_tuning_improves_on_the_shipped_model_and_remembers_what_each_stage_saw(name, tmp_path):
    first, second = tmp_path / "first.safetensors", tmp_path / "second.safetensors"
    train_predictor(name, {"a": circles()}, first, start_from=name, steps=40)
    train_predictor(name, {"b": circles(1)}, second, start_from=first, steps=1)
    unseen = score_predictors({"c": circles(2)}, {"shipped": name, "tuned": second}).overall
    assert unseen["tuned"]["ade"].value < 0.8 * unseen["shipped"]["ade"].value
    assert score_predictors({"a": circles()}, {"m": second}).overall["m"].trained_on.keys() == {"a"}
    assert load_predictor(second).card.seen_earlier[0] == load_predictor(name).card.seen


def test_fine_tuning_that_only_harms_keeps_the_weights_it_began_with(tmp_path, monkeypatch):
    monkeypatch.setattr(fitting_networks, "FINE_TUNING_RATE", 1e4)
    train_predictor("stride", {"a": circles()}, tmp_path / "m", start_from="stride", steps=3)
    np.testing.assert_equal(read_model(tmp_path / "m")[1], read_model(shipped("stride"))[1])


@pytest.mark.parametrize(
    ("start", "message"), [("hst", "fine-tuned from stride or"), (shipped("hst"), "holds a hst model")]
)
def test_fine_tuning_from_another_kind_of_model_is_refused(start, message, tmp_path):
    with pytest.raises(AlongsideError, match=message):
        train_predictor("stride", {"a": circles()}, tmp_path / "m", start_from=start)


def test_fine_tuning_keeps_ddls_bank(tmp_path):
    train_predictor("ddl", {"a": circles()}, tmp_path / "m", start_from="ddl", steps=1)
    for name in ("bank.steps", "bank.counts"):
        np.testing.assert_array_equal(
            read_model(tmp_path / "m")[1][name], read_model(shipped("ddl"))[1][name]
        )


def test_of_many_short_scenes_the_last_are_held_out(tmp_path):
    walk = pl.DataFrame({"time": 0.4 * np.arange(23), "agent": 1, "x": 0.5 * np.arange(23), "y": 0})
    train_predictor("hst", {str(n): Scene(walk) for n in range(10)}, tmp_path / "m", steps=1)
    assert read_model(tmp_path / "m")[0].trained_on == {str(n): 4 for n in range(9)}


def test_a_scene_played_backwards_and_faster_gives_the_steps_of_that_walk_in_recorded_order():
    time = 0.2 * np.arange(100)
    scene = Scene(pl.DataFrame({"time": time, "agent": 1, "x": time**2 / 10, "y": 0}))
    examples = Examples.of({"": scene}, pace=-2.0)
    now = time[-1] - 0.8 * np.arange(7, 13)[::-1, None]
    np.testing.assert_allclose(  # steps are from the track filter's estimate, which is 0.5 mm off
        examples.future, ((now - 0.8 * np.arange(1, 13)) ** 2 - now**2) / 10, atol=1e-3
    )


def test_training_sees_a_history_with_gaps_as_the_predictor_does():
    past = np.array([[(0.1 * step**1.5, np.sin(step)) for step in range(8)], [(1, 2)] * 8])
    whole = views_of(History(past))[0]
    past[0, [2, 6, 7]] = whole.tracks[0, 0, [2, 6, 7]] = np.nan
    ours, _ = Examples(whole.tracks, whole.is_robot, np.zeros((2, 12), "F"), np.zeros(2, int)).in_own_frames()
    theirs = views_of(History(past))[0]
    np.testing.assert_allclose(
        ours.tracks[0], (theirs.tracks[0] * headings(theirs.tracks)[0].conj()), atol=1e-5
    )
    np.testing.assert_array_equal(ours.measured, theirs.measured)


def test_many_short_scenes_are_drawn_no_more_than_one_long_scene_of_their_size():
    scene = np.append(np.zeros(2500, int), 1 + np.arange(2500) // 10)
    sampled = Examples(scene, scene, scene, scene).sampled(4000, np.random.default_rng(0))
    assert (sampled.scene == 0).mean() == pytest.approx(0.5, abs=0.03)


def test_a_data_sets_test_part_is_not_trained_on(tmp_path):
    scenes = {split: circles(seed, split=split) for seed, split in enumerate(("train", "val", "test"))}
    train_predictor("ddl", scenes, tmp_path / "m.safetensors", steps=1)
    predictor = load_predictor(tmp_path / "m.safetensors")
    assert predictor.card.trained_on == {"train": 12 * 7}
    assert np.isfinite(predictor.predict(History([[(0, 0), (1, 0)]])).positions).all()


def test_tracks_too_short_for_a_window_are_refused(tmp_path):
    with pytest.raises(AlongsideError, match=r"hall: nobody is in view for the 7\.6 s"):
        train_predictor("hst", {"hall": circles(points=19)}, tmp_path / "m.safetensors")


def test_validation_data_too_short_for_a_window_is_refused(tmp_path):
    with pytest.raises(AlongsideError, match="brief: nobody is in view"):
        train_predictor("hst", {"a": circles()}, tmp_path / "m", validation={"brief": circles(points=19)})


def test_millimetres_are_refused_before_training(tmp_path):
    scene = Scene(pl.DataFrame({"time": 0.4 * np.arange(20), "agent": 1, "x": 480 * np.arange(20), "y": 0}))
    with pytest.raises(AlongsideError, match="metres"):
        train_predictor("hst", {"a": scene}, tmp_path / "m", steps=1)
    assert not list(tmp_path.iterdir())
