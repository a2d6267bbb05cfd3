import numpy as np
import polars as pl
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from alongside import AlongsideError, Forecast, History, Workspace, load_predictor, read_scene

AHEAD = 0.4 * np.arange(1, 13)
NAN = (np.nan, np.nan)


def predict(name, positions, **context):
    return load_predictor(name).predict(History(positions, **context))


@pytest.mark.parametrize("step", [0.4, 0.1])
def test_cv_continues_the_last_step(step):
    forecast = predict("cv", [[(9, 9), (0, 0), (step, -2 * step)]], step=step)
    np.testing.assert_allclose(forecast.positions[0, 0], (step + AHEAD)[:, None] * (1, -2))
    np.testing.assert_equal(forecast.weights, [[1]])


def test_gaps_in_a_history():
    past = [[(0, 0), NAN, (0.8, 0)], [(0, 0), (0.4, 0), NAN], [NAN, NAN, (3, 3)], [NAN, NAN, NAN]]
    np.testing.assert_allclose(predict("cv", past).positions[0, :, 0], [(1.2, 0), (1.2, 0), (3, 3), NAN])
    np.testing.assert_allclose(predict("static", past).positions[0, :, -1], [(0.8, 0), (0.4, 0), (3, 3), NAN])


def test_none_predicts_nobody():
    assert predict("none", np.zeros((3, 8, 2))).positions.shape == (1, 0, 12, 2)


@pytest.mark.parametrize(
    ("file", "samples", "ade", "fde"),
    [("biwi_hotel", 1197, 0.3194, 0.6142), ("crowds_zara02", 5910, 0.3239, 0.7244)],
)
def test_cv_gives_the_reference_errors(data, file, samples, ade, fde):
    tracks = read_scene(data / "eth_ucy" / f"{file}.txt").tracks.filter(pl.len().over("agent") >= 20)
    windows = np.concatenate(
        [
            sliding_window_view(one.select("x", "y").to_numpy(), (20, 2))[:, 0]
            for one in tracks.partition_by("agent")
        ]
    )
    errors = np.linalg.norm(predict("cv", windows[:, :8]).positions[0] - windows[:, 8:], axis=2)
    assert (len(errors), errors.mean(), errors[:, -1].mean()) == pytest.approx((samples, ade, fde), abs=1e-4)


@pytest.mark.parametrize(
    ("start", "obstacles", "last"),
    [
        (0.0, [], 2.8),
        (0.0, [[(1.0, -1), (1.0, 1)]], 0.8),  # a wall that falls between two points
        (0.0, [[(1.0, 0), (1.1, 1), (1.1, -1)]], 0.8),  # straight at a corner
        (-4.1, [], 0.7),  # walking in from outside
        (3.5, [], 8.3),  # never inside
    ],
)
def test_predictions_hold_their_last_valid_point(start, obstacles, last):
    workspace = Workspace.box(-3, -3, 3, 3, obstacles)
    forecast = predict("cv", [[(start - 0.4, 0), (start, 0)]], workspace=workspace)
    np.testing.assert_allclose(forecast.positions[0, 0, :, 0], np.minimum(start + AHEAD, last), atol=1e-9)


def test_at_interpolates_and_extends():
    times = np.array([0, 0.1, 0.4, 1.0, 4.8, 7.0])
    forecast = predict("cv", [[(0.6, 0), (1, 0)]])
    for one in (forecast, Forecast(forecast.positions)):
        np.testing.assert_allclose(one.at(times)[0, 0, :, 0], 1 + times)
    assert forecast.at(1.0).shape == (1, 1, 2)


def test_most_likely_is_per_person_unless_joint():
    positions = np.arange(2.0)[:, None, None, None] * np.ones((2, 2, 12, 2))
    weights = [[0.9, 0.4], [0.1, 0.6]]
    assert Forecast(positions, weights).most_likely().positions[0, :, 0, 0].tolist() == [0, 1]
    assert Forecast(positions, weights, joint=True).most_likely().positions[0, :, 0, 0].tolist() == [0, 0]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: History(np.zeros((8, 2))), r"\(people, steps, 2\)"),
        (lambda: History(np.full((1, 8, 2), np.inf)), "finite"),
        (lambda: History(np.zeros((1, 8, 2)), step=0), "step"),
        (lambda: History(np.zeros((1, 8, 2)), ids=[1, 2]), "2 entries for 1 people"),
        (lambda: History(np.zeros((1, 8, 2)), ids=7), "an entry for each person"),
        (lambda: History(np.zeros((1, 8, 2)), workspace=(0, 0, 5, 5)), "Workspace.box"),
        (lambda: Forecast(np.zeros((1, 1, 8, 2))), r"\(modes, people, 12, 2\)"),
        (lambda: Forecast(np.zeros((2, 1, 12, 2)), [[0.5], [0.6]]), "sum to 1"),
        (lambda: Forecast(np.zeros((1, 1, 12, 2))).at([-1]), "0 s or more"),
        (lambda: load_predictor("no_such_module:Thing"), "cannot be loaded"),
        (lambda: load_predictor(3), "predict"),
    ],
)
def test_bad_input_is_refused(make, message):
    with pytest.raises(AlongsideError, match=message):
        make()


def test_an_entry_point_makes_a_predictor_available_by_name(tmp_path, monkeypatch):
    (tmp_path / "theirs.py").write_text("class Mine:\n    def predict(self, history): ...")
    info = tmp_path / "theirs-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: theirs\nVersion: 1.0")
    (info / "entry_points.txt").write_text("[alongside.predictors]\nmine = theirs:Mine")
    monkeypatch.syspath_prepend(tmp_path)
    assert type(load_predictor("mine")).__name__ == "Mine"


def test_cv_prefers_velocities_that_are_given():
    history = History([[(0, 0), (1, 0)]] * 2, velocities=[(0, 1), (np.nan, np.nan)])
    np.testing.assert_allclose(load_predictor("cv").predict(history).positions[0, :, 0], [(1, 0.4), (2, 0)])
    np.testing.assert_allclose(load_predictor("static").predict(history).positions[0, :, 0], [(1, 0), (1, 0)])


@pytest.mark.parametrize("name", ["none", "static", "cv", "sfm", "hst", "ddl", "cohan"])
def test_bare_positions_are_refused(name):
    with pytest.raises(AlongsideError, match=r"History\(positions\)"):
        load_predictor(name).predict([[(0, 0), (1, 0)]])


@pytest.mark.parametrize("name", ["srfm", "hst", "ddl", "cohan"])
def test_a_robot_point_that_is_not_finite_is_unseen(name):
    odd, plain = (
        predict(name, [[(0, 0), (0.5, 0), (1, 0)]], robot=[(3, 0), (2.8, 0), last]).positions
        for last in ((np.inf, 0), NAN)
    )
    assert np.isfinite(odd).all()
    np.testing.assert_array_equal(odd, plain)
