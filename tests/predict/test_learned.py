import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from force_cases import ANGLES, ORIGINS, turned
from hypothesis import given, settings
from scipy.spatial import KDTree
from scipy.special import logsumexp

from alongside import AlongsideError, History, Planner, Robot, Workspace, load_predictor
from alongside.files.model_file import Card, read_model, write_model
from alongside.files.model_names import shipped
from alongside.predict.learned.goals import k_means, soft_dtw
from alongside.predict.learned.views import Neighbourhood, views_of

NAMES = ("hst", "ddl", "stride")
VERSION_1 = Path(__file__).with_name("version1")  # never to be made again
TIMES = 0.4 * np.arange(-7, 1)


@pytest.fixture(scope="module", params=NAMES)
def predictor(request):
    return load_predictor(request.param)


def walks(times=TIMES):
    """Two who meet and one who crosses, on straight lines."""
    starts, velocities = np.array([[(0, 0), (5, 0.4), (2, -3)], [(1.2, 0.1), (-1, 0), (0.1, 0.8)]])
    return starts[:, None] + times[:, None] * velocities[:, None]


def test_a_steady_walker_most_likely_walks_on(predictor):
    forecast = predictor.predict(History(walks()[:1]))
    assert forecast.positions.shape == (20, 1, 12, 2)
    assert forecast.weights.sum() == pytest.approx(1)
    assert np.linalg.norm(forecast.most_likely().positions[0, 0, -1] - (5.76, 0.48)) < 0.9
    assert np.ptp(forecast.positions[:, 0, -1, 1]) > 1.5  # and the other modes fan out


def test_someone_standing_most_likely_stays(predictor):
    forecast = predictor.predict(History(np.full((1, 8, 2), 3.0)))
    assert abs(forecast.most_likely().positions - 3).max() < 0.25


@settings(max_examples=8, deadline=None, derandomize=True)
@given(angle=ANGLES, origin=ORIGINS)
def test_the_origin_and_axes_do_not_matter(predictor, angle, origin):
    past = np.vstack([walks(), np.full((1, 8, 2), 1.5)])
    past[:3] += np.random.default_rng(0).normal(0, 0.02, (3, 8, 2))
    plain = predictor.predict(History(past))
    moved = predictor.predict(History(turned(past, angle) + origin))
    np.testing.assert_allclose(moved.positions - origin, turned(plain.positions, angle), atol=5e-3)
    np.testing.assert_allclose(moved.weights, plain.weights, atol=1e-3)
    if plain.covariances is not None:
        both_sides = turned(turned(plain.covariances, angle).swapaxes(-1, -2), angle)
        np.testing.assert_allclose(moved.covariances, both_sides, atol=5e-3)
        assert (np.linalg.eigvalsh(moved.covariances) > 0).all()


@pytest.mark.parametrize("step", [0.02, 0.1, 0.25, 0.7, 1.0])
def test_a_history_at_another_step_is_resampled(step):
    views, now = views_of(History(walks(step * np.arange(-int(3 / step) - 1, 1)), step))
    np.testing.assert_allclose(views.tracks, views_of(History(walks()))[0].tracks, atol=1e-5)
    np.testing.assert_allclose(now, walks()[:, -1])


def test_a_gap_is_not_bridged_and_a_missing_present_is_carried_on():
    past = walks()[:1]
    past[0, [2, 3, 7]] = np.nan
    own = views_of(History(past))[0].tracks[0, 0]
    assert np.isnan(own).tolist() == [False, False, True, True, False, False, False, False]
    assert own[-2] == pytest.approx(-0.48 - 0.04j)


def test_the_neighbours_are_those_of_a_k_d_tree():
    points = np.random.default_rng(0).uniform(-15, 15, (200, 2))
    views, _ = views_of(History(points[:, None]), Neighbourhood(5, 2.5))
    distances, _ = KDTree(points).query(points, 6, distance_upper_bound=2.5)
    np.testing.assert_allclose(np.nan_to_num(abs(views.tracks[..., -1]), nan=np.inf), distances, atol=1e-5)


def test_a_view_holds_oneself_first_then_the_nearest_in_range():
    past = np.array([(0, 0), (0, 0), (0, 2), (50, 0)], float)[:, None]
    views, _ = views_of(History(past, robot=[(1, 0)], velocities=[(1, 0), (0, 1), (0, 0), (0, 0)]))
    np.testing.assert_allclose(views.tracks[:2, 0, -2], [-0.4, -0.4j], atol=1e-6)
    np.testing.assert_allclose(views.tracks[0, :, -1], [0, 0, 1, 2j, np.nan])
    assert views.is_robot[0].tolist() == [False, False, True, False, False]
    assert np.isnan(views.tracks[3, 1:]).all()


@pytest.mark.parametrize("people", [0, 1, 70])
def test_any_number_of_people_with_any_gaps(predictor, people):
    random = np.random.default_rng(people)
    past = random.uniform(-4, 4, (people, 1, 2)) + TIMES[:, None] * random.normal(0, 0.7, (people, 1, 2))
    past[random.random((people, 8)) < 0.5] = np.nan
    past[people // 2 :: 9] = np.nan
    positions = predictor.predict(History(past, robot=np.full((8, 2), np.nan))).positions
    assert positions.shape == (20, people, 12, 2)
    np.testing.assert_array_equal(np.isfinite(positions).all((0, 2, 3)), np.isfinite(past).any((1, 2)))


def test_a_neighbour_matters_and_someone_far_away_does_not(predictor):
    alone, met, far = (
        predictor.predict(History(np.vstack([walks()[:1], walks()[1:count] + shift]))).positions[:, 0]
        for count, shift in ((1, 0), (2, (-3, 0)), (2, (0, 30)))
    )
    np.testing.assert_allclose(far, alone, atol=1e-4)
    assert abs(met - alone).max() > 0.005


def test_paths_stay_in_the_workspace(predictor):
    forecast = predictor.predict(History(walks()[:1], workspace=Workspace.box(-5, -1, 3, 1)))
    assert forecast.positions[..., 0].max() <= 3


def test_millimetres_are_refused(predictor):
    with pytest.raises(AlongsideError, match="metres"):
        predictor.predict(History(1000 * walks()))


def test_the_planner_gets_past_an_oncoming_person(predictor):
    robot, pose, nearest = Robot("differential", 0.3, 1.0), (0.0, 0.0, 0.0), 9.0
    planner = Planner(robot, predictor, samples=512)
    for time in np.arange(0, 9, 0.2):
        person = (7 - time, 0.05)
        pose = robot.move(pose, planner.step(time, pose, (6, 0), {1: person}).command, 0.2)
        nearest = min(nearest, np.hypot(pose[0] - person[0] + 0.2, pose[1] - person[1]))
    assert nearest > 0.55
    assert np.hypot(pose[0] - 6, pose[1]) < 0.5


def test_soft_dtw_is_the_soft_minimum_over_all_alignments():
    def costs(a, b):
        here = abs(a[-1] - b[-1]) ** 2
        earlier = [(a[:i], b[:j]) for i, j in ((-1, None), (None, -1), (-1, -1))]
        return [here + cost for x, y in earlier if len(x) and len(y) for cost in costs(x, y)] or [here]

    a, b = np.random.default_rng(0).normal(size=(2, 5, 2)) @ (1, 1j)
    assert soft_dtw(a, b) == pytest.approx(-logsumexp(-np.array(costs(a, b))))


def test_k_means_finds_twenty_clear_clusters_and_their_shares():
    centres = 10 * np.exp(2j * np.pi * np.arange(19) / 19).repeat(2) + np.tile([0.1, -0.1], 19)
    points, weights = np.append(centres, [0, 0])[None], np.append(np.ones(38), [3, 3])[None]
    found, shares = k_means(points, weights)
    assert (found[0, 0], shares[0, 0]) == (pytest.approx(0), 6)
    np.testing.assert_allclose(abs(found[0, 1:]), 10)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("damage", ["missing", "misshapen", "nan", "surplus"])
def test_weights_that_do_not_fit_are_refused(name, damage, tmp_path):
    card, weights = read_model(shipped(name))
    weights, key = dict(weights), max(weights, key=lambda key: weights[key].size)
    if damage == "missing":
        del weights[key]
    elif damage == "surplus":
        weights["another.layer"] = weights[key]
    else:
        weights[key] = weights[key][1:] if damage == "misshapen" else weights[key] * np.nan
    write_model(tmp_path / "odd.safetensors", card, weights)
    with pytest.raises(AlongsideError, match=f"odd.safetensors is no {name} model"):
        load_predictor(tmp_path / "odd.safetensors")


def test_a_kind_of_model_from_a_newer_version_is_named(tmp_path):
    write_model(tmp_path / "new.safetensors", Card(model="diffusion"), {"weight": np.ones(1)})
    with pytest.raises(AlongsideError, match=r"'diffusion'\. Upgrade"):
        load_predictor(tmp_path / "new.safetensors")


def test_the_shipped_models_are_small_and_need_no_pytorch():
    assert sum(shipped(name).stat().st_size for name in NAMES) < 8e6
    assert shipped("stride").stat().st_size < 2e6
    program = "import sys; sys.modules['torch'] = None; import alongside as a; "
    program += f"[print(a.load_predictor(name).card.model) for name in {NAMES}]"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == list(NAMES)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("hst", [(3.182, -0.078), (2.308, 0.121), (2.51, -0.8)]),
        ("ddl", [(3.044, 0.261), (2.447, 0.347), (2.159, -1.023)]),
        ("stride", [(3.266, 0.151), (2.257, 0.277), (2.504, -0.862)]),
    ],
)
def test_files_of_version_1_give_the_same_forecast(name, expected):
    forecast = load_predictor(VERSION_1 / f"{name}.safetensors").predict(History(walks()))
    mean = np.einsum("mp,mpc->pc", forecast.weights, forecast.positions[:, :, 6])
    np.testing.assert_allclose(mean, expected, atol=5e-3)
