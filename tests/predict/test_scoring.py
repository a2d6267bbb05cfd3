import numpy as np
import pytest
from dataset_scenes import scene_of, seconds, track
from scipy.stats import binomtest, multivariate_normal, ttest_1samp

from alongside import AlongsideError, Forecast, History, read_scenes
from alongside.predict.scoring import score_predictors
from alongside.predict.scoring_measures import MEASURES, measure
from alongside.predict.windows import Window
from alongside.training import EthUcyBenchmark

TIME = seconds(10, 2.5)
PAIR = scene_of(track("a", TIME, TIME, 0), track("b", TIME, TIME, 3))


def measured(positions, weights=None, truth=None, **more):
    people = positions.shape[1]
    truth = np.zeros((people, 12, 2)) if truth is None else truth
    window = Window(History(np.zeros((people, 8, 2))), np.arange(people), truth)
    return dict(zip(MEASURES, measure(Forecast(positions, weights, **more), window).T, strict=True))


def off_by(distances):
    return np.array(distances, float)[..., None, None] * np.tile([1.0, 0], (12, 1))


class Answering:
    def __init__(self, answer):
        self.predict = lambda history: answer


def test_constant_velocity_gives_the_reference_values(data, tmp_path):
    scores = EthUcyBenchmark(read_scenes(data / "eth_ucy"), tmp_path).run().rows["cv"]
    for fold, samples, ade, fde in [
        ("eth", 364, 1.0755, 2.2819),
        ("hotel", 1197, 0.3194, 0.6142),
        ("univ", 24334, 0.5242, 1.1651),
        ("zara1", 2356, 0.4272, 0.9524),
        ("zara2", 5910, 0.3239, 0.7244),
    ]:
        score = scores[fold]
        assert score.samples == samples
        assert (score["ade"].value, score["fde"].value) == pytest.approx((ade, fde), abs=1e-4)


def test_the_likeliest_the_best_and_the_best_for_all():
    found = measured(off_by([[1, 9], [3, 3], [8, 2]]), [[0.1, 0.5], [0.3, 0.3], [0.6, 0.2]])
    assert [found[name].tolist() for name in ("ade", "best_ade")] == [[8, 9], [1, 2]]
    assert found["scene_ade"].tolist() == [1, 2]  # both people's third likeliest
    joint = measured(off_by([[1, 9], [3, 3], [8, 2]]), [[0.1] * 2, [0.3] * 2, [0.6] * 2], joint=True)
    assert [joint[name].tolist() for name in ("fde", "best_fde", "scene_fde")] == [[8, 2], [1, 2], [3, 3]]


def test_ade_and_fde_are_minimised_separately_over_the_20_likeliest():
    positions = off_by([[0], [1], [2]] + [[5]] * 18)
    positions[2, 0, -1] = 0.3, 0.4
    found = measured(positions, [[0.0]] + [[0.05]] * 20)
    assert (found["best_ade"], found["best_fde"]) == ([1], [0.5])


def test_a_true_mixture_has_scipys_likelihood_and_is_calibrated():
    random, people = np.random.default_rng(0), 1500
    weights, means = np.array([0.7, 0.3]), np.array([[0.0, 0], [2, 1]])
    spreads = np.array([[[1, 0.6], [0.6, 0.5]], [[0.1, 0], [0, 0.3]]])
    modes = random.choice(2, people, p=weights)
    truth = np.array([random.multivariate_normal(means[mode], spreads[mode]) for mode in modes])

    def scored(scale):
        return measured(
            np.broadcast_to(means[:, None, None], (2, people, 12, 2)),
            weights[:, None].repeat(people, 1),
            truth[:, None].repeat(12, 1),
            covariances=np.broadcast_to(scale * spreads[:, None, None], (2, people, 12, 2, 2)),
        )

    found = scored(1)
    density = sum(weights[k] * multivariate_normal(means[k], spreads[k]).pdf(truth) for k in range(2))
    assert found["nll"] == pytest.approx(-np.log(density))
    assert found["coverage"].mean() == pytest.approx(0.9, abs=0.025)
    assert scored(0.25)["coverage"].mean() < 0.6


def test_one_gaussians_region_is_its_ellipse():
    edge, unit = np.sqrt(-2 * np.log(0.1)), np.broadcast_to(np.eye(2), (1, 2, 12, 2, 2))
    assert measured(off_by([[edge - 0.01, edge + 0.01]]), covariances=unit)["coverage"].tolist() == [1, 0]


def test_people_who_pass_through_each_other_between_points_collide():
    x = np.arange(12) - 5.5
    paths = np.array(
        [np.column_stack([along, np.full(12, y)]) for along, y in [(x, 0), (-x, 0.19), (x, 0.4)]]
    )
    found = measured(paths[None], truth=2 * paths)
    assert (found["collisions"].tolist(), found["true_collisions"].tolist()) == ([1, 1, 0], [0, 0, 0])


def test_intervals_count_people_and_not_their_windows():
    speeds = np.array([0.5, 0.8, 1.0, 1.7])
    scene = scene_of(*(track(str(y), TIME, speed * TIME, y) for y, speed in enumerate(speeds)))
    scores = score_predictors(scene, "static").overall
    assert list(scores) == ["cv", "static"]
    assert (scores["static"].samples, scores["static"].people, scores["static"].people_per_call) == (28, 4, 4)
    expected = ttest_1samp(4.8 * speeds, 0).confidence_interval()
    assert scores["static"]["fde"] == pytest.approx((4.8, *expected))
    assert scores["static"]["nll"] == (None, None, None)
    wilson = binomtest(0, 4).proportion_ci(method="wilson")
    assert scores["static"]["collisions"] == pytest.approx((0, *wilson))


def test_bi3_scores_its_test_split_with_the_robot():
    tracks = track("1", TIME, TIME, 0), track("2", TIME, TIME, 1), track("r", TIME, TIME, 2, "robot")
    scenes = {split: scene_of(*tracks, split=split) for split in ("train", "test")}
    scores = score_predictors(scenes, protocol="bi3")
    assert (list(scores.scenes), scores.overall["cv"].samples) == (["test"], 3 * (26 - 20))
    assert score_predictors(scenes).overall["cv"].samples == 2 * 2 * (26 - 19)
    with pytest.raises(AlongsideError, match="no val part"):
        score_predictors(scenes, split="val")


@pytest.mark.parametrize(
    ("predictor", "message"),
    [
        ("none", "predictor none .* predicts nobody"),
        (Answering(np.zeros((1, 2, 12, 2))), "must return a Forecast"),
        (Answering(Forecast(np.zeros((1, 3, 12, 2)))), "3 people of 2"),
        (Answering(Forecast(off_by([[0, np.nan]]))), "NaN or infinity for b"),
        (Answering(Forecast(off_by([[0, 0]]), covariances=np.ones((1, 2, 12, 2, 2)))), "positive definite"),
        ([Answering(0), Answering(1)], "Two predictors are called"),
        ({"cv": "static"}, "Two predictors are called cv"),
    ],
)
def test_a_wrong_answer_is_named(predictor, message):
    with pytest.raises(AlongsideError, match=message):
        score_predictors(PAIR, predictor)


def test_short_data_is_refused_or_listed():
    short = scene_of(track("a", TIME[:19], 0, 0))
    with pytest.raises(AlongsideError, match=r"short: nobody is in view for the 7\.6 s"):
        score_predictors({"short": short})
    assert score_predictors({"short": short, "pair": PAIR}).too_short == ["short"]
    with pytest.raises(AlongsideError, match="pair is in no split"):
        score_predictors({"pair": PAIR}, split="test")
