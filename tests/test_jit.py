import numpy as np
import polars as pl

from alongside import History, Scene, jit, load_predictor
from alongside.analysis.curation import curate
from alongside.analysis.responses import label_responses
from alongside.jit import threads


def test_threads_change_no_result(monkeypatch):
    rng, time = np.random.default_rng(0), np.arange(60) / 10
    bend, speed = rng.uniform(0, 1.5, (2, 40, 1)) * [[[1]], [[2.5]]]
    x = speed * (time - 3)
    people = {
        "agent": np.arange(40).repeat(60).astype(str),
        "x": x.ravel(),
        "y": (bend * np.exp(-(x**2) / 4)).ravel(),
    }
    robot = pl.DataFrame({"time": time, "agent": "r", "kind": "robot", "x": 0.0, "y": 0.0})
    scene = Scene(pl.concat([pl.DataFrame({"time": np.tile(time, 40), **people}), robot], how="diagonal"))

    def process():
        curated = curate(scene)
        labelled = label_responses(curated.scene)
        return curated.removed, labelled.tracks, labelled.agents

    alone = process()
    assert len(alone[0])
    assert alone[2]["response"].drop_nulls().n_unique() > 1
    monkeypatch.setattr(threads, "ITEMS_PER_THREAD", 1)
    monkeypatch.setattr(threads, "CORES", 12)
    assert all(first.equals(second) for first, second in zip(alone, process(), strict=True))


def test_a_kernel_runs_where_no_cache_can_be_written(monkeypatch):
    monkeypatch.setattr("numba.core.caching.CacheImpl._locator_classes", [])

    def double(value):
        return 2 * value

    double.__module__ = "alongside.world.scene"
    assert jit.kernel(double)(21) == 42


def test_a_network_runs_on_one_blas_thread_and_gives_the_others_back(monkeypatch):
    def threads():
        return {pool["num_threads"] for pool in jit._blas().info()}

    stride, during = load_predictor("stride"), []
    answer = stride.answer
    monkeypatch.setattr(stride, "answer", lambda views: during.append(threads()) or answer(views))
    with jit._blas().limit(limits=2):
        stride.predict(History(np.zeros((3, 8, 2))))
        assert (during, threads()) == ([{1}], {2})
