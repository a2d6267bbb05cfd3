"""`stride` watches made-up routes, whose continuation is known."""

import copy
from pathlib import Path

import numpy as np
import pytest

from alongside import AlongsideError, History, Planner, Robot, Workspace, load_predictor
from alongside.files.model_file import read_model, write_model
from alongside.predict.site import walks
from alongside.world.arrays import as_pairs

TIMES = 0.4 * np.arange(-7, 13)
LEFT, RIGHT, STRAIGHT = 1j, -1j, 1


def route(turn, at=0j):
    """East at 1.2 m/s, and at `at` on in the direction `turn`: the position at seconds from then."""
    return lambda time: at + 1.2 * time * np.where(time < 0, 1, turn)


def stopping(seconds):
    return lambda time: 1.2 * (np.minimum(time, 0) + np.maximum(time - seconds, 0)) + 0j


def watch(predictor, routes, passes=4, start=0.0, period=0.4, lasting=(-6, 8)):
    """Someone new walks each route in each pass. Return the time at the end."""
    times = np.arange(*lasting, period)
    for one in range(passes):
        for time in times:
            people = {(one, start, n): as_pairs(np.array(way(time))) for n, way in enumerate(routes)}
            predictor.watch(start + one * len(times) * period + time - times[0], people)
    return start + passes * len(times) * period


def forecast_of(predictor, way, now=-1.2):
    points = as_pairs(way(now + TIMES))
    return predictor.predict(History(points[None, :8])), points[8:]


def error(predictor, way, now=-1.2):
    forecast, truth = forecast_of(predictor, way, now)
    return np.linalg.norm(forecast.most_likely().positions[0, 0] - truth, axis=1).mean()


@pytest.fixture(scope="module")
def fresh():
    return load_predictor("stride")


@pytest.fixture
def stride(fresh):
    return copy.deepcopy(fresh)


@pytest.fixture(scope="module")
def taught(fresh):
    predictor = copy.deepcopy(fresh)
    watch(predictor, [route(LEFT)])
    return predictor


@pytest.mark.parametrize("period", [0.07, 0.4, 1.0])
def test_a_turn_is_learned_in_a_minute_at_any_rate(stride, period):
    assert error(stride, route(LEFT)) > 2
    watch(stride, [route(LEFT)], period=period)
    assert error(stride, route(LEFT)) < 0.3
    forecast, _ = forecast_of(stride, route(LEFT))
    assert forecast.weights.sum() == pytest.approx(1)
    assert forecast.weights.argmax() == 0


def test_the_way_back_is_expected_too(taught, fresh):
    def back(time):
        return route(LEFT)(-time)

    assert error(taught, back) < 0.5 * error(fresh, back)


def test_a_fork_keeps_both_branches(stride):
    time = 0
    for turn in (LEFT, RIGHT) * 4:
        time = watch(stride, [route(turn)], 1, time)
    forecast, _ = forecast_of(stride, route(LEFT))
    ends, weights = forecast.positions[:, 0, -1, 1], forecast.weights[:, 0]
    assert min(weights[ends > 2].sum(), weights[ends < -2].sum()) > 0.2


@pytest.mark.parametrize(("stood", "walks_on"), [(4, False), (10.4, True)])
def test_it_learns_how_long_people_stop(stride, stood, walks_on):
    """Both histories show someone who stands, and differ only in what was watched before."""
    time = watch(stride, [stopping(12)], 5, lasting=(-4, 18))
    watch(stride, [stopping(12)], 1, time, lasting=(-4, stood + 0.1))
    end = forecast_of(stride, stopping(12), stood)[0].positions[0, 0, -1, 0]
    assert end > 2.5 if walks_on else abs(end) < 0.3


def test_another_place_is_predicted_as_before(taught, fresh):
    elsewhere = route(STRAIGHT, 20j)
    np.testing.assert_array_equal(*(forecast_of(one, elsewhere)[0].positions for one in (taught, fresh)))


def test_a_changed_route_is_unlearned_while_the_others_are_still_trusted(stride, fresh):
    others = [route(LEFT, 30j * n) for n in range(1, 4)]
    time = watch(stride, [route(LEFT), *others], 8)
    watch(stride, [route(STRAIGHT), *others], 2, time)
    assert error(stride, route(STRAIGHT)) < error(fresh, route(STRAIGHT)) + 0.1
    assert error(stride, others[0]) < 0.3


def test_a_jump_of_the_frame_is_no_walk(stride):
    for tick in range(40):
        stride.watch(0.4 * tick, {"a": (5.0 * (tick // 10), 0.0)})
    assert stride.memory.walks.count == 0


def test_the_spread_follows_the_errors(fresh):
    def width(wobble):
        random, predictor = np.random.default_rng(0), copy.deepcopy(fresh)
        headings = random.normal(0, wobble, (100, 6)).cumsum(axis=0)
        for tick, points in enumerate(100j * np.arange(6) + (0.5 * np.exp(1j * headings)).cumsum(axis=0)):
            predictor.watch(0.4 * tick, dict(enumerate(as_pairs(points))))
        return np.trace(forecast_of(predictor, route(STRAIGHT, -500j))[0].covariances[0, 0, -1])

    usual = np.trace(forecast_of(fresh, route(STRAIGHT, -500j))[0].covariances[0, 0, -1])
    assert 2 * width(0.01) < usual < width(0.8) / 1.2


def test_the_oldest_walks_make_way(stride):
    store, window = stride.memory.walks, route(RIGHT)(TIMES - 1.2)
    watch(stride, [route(RIGHT)])
    assert error(stride, route(RIGHT)) < 0.3
    store.add(np.tile(window + 50, (walks.CAPACITY // 2, 1)), np.zeros(walks.CAPACITY // 2))
    assert len(store.in_order()) == walks.CAPACITY
    assert error(stride, route(RIGHT)) > 2


def test_a_saved_memory_predicts_the_same_and_holds_no_ids_or_times(stride, tmp_path):
    for name, start in (("a", 0.0), ("b", 1.7e9)):  # the ids differ too
        stride.forget()
        watch(stride, [route(LEFT)], start=start)
        stride.save(tmp_path / f"{name}.safetensors")
    assert (tmp_path / "a.safetensors").read_bytes() == (tmp_path / "b.safetensors").read_bytes()
    loaded = load_predictor(tmp_path / "a.safetensors")
    watch(loaded, [route(RIGHT)])
    loaded.forget()
    ours, theirs = (forecast_of(one, route(LEFT))[0] for one in (stride, loaded))
    for part in ("positions", "weights", "covariances"):
        np.testing.assert_array_equal(getattr(ours, part), getattr(theirs, part))
    with pytest.raises(AlongsideError, match="exists"):
        stride.save(tmp_path / "a.safetensors")


def test_a_memory_of_version_1_gives_the_same_forecast():
    """It watched four people turn left. The file is never to be made again."""
    stored = load_predictor(Path(__file__).with_name("version1") / "site.safetensors")
    assert error(stored, route(LEFT)) < 0.3
    assert (len(stored.memory.walks), stored.memory.trust) == (148, pytest.approx(2.890, abs=1e-3))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"site.version": np.array([2])}, "format version 2"),
        ({"site.x": np.zeros(1)}, "shape"),
        ({"site.spreads": np.full(2, np.nan)}, "not finite"),
    ],
)
def test_a_stored_memory_that_cannot_be_used_is_refused(taught, tmp_path, change, message):
    taught.save(path := tmp_path / "a.safetensors")
    card, arrays = read_model(path)
    write_model(path, card, arrays | change, force=True)
    with pytest.raises(AlongsideError, match=message):
        load_predictor(path)


@pytest.mark.parametrize(
    ("time", "people"),
    [(np.nan, {}), (1.7e12, {}), (0, [(1, 2)]), (0, {1: (np.nan, 0)}), (0, {1: (1, 2, 3)})],
)
def test_bad_reports_are_refused(stride, time, people):
    with pytest.raises(AlongsideError):
        stride.watch(time, people)


class Watcher:
    def __init__(self, planner):
        self.watch = lambda time, people: planner.step(time, (0, -9, 0), (0, -9), people)


def test_the_planner_watches_and_a_reset_forgets_only_its_own_predictors_site(stride):
    robot = Robot("differential", 0.3, 1.0)
    by_name, by_object, successor = Planner(robot), Planner(robot, stride), Planner(robot)
    for planner in (by_name, by_object):
        watch(Watcher(planner), [route(LEFT)], 3, period=0.2)
    successor.take_over(by_name)
    by_object.reset()
    by_name.reset(keep_site=True)
    assert max(error(one, route(LEFT)) for one in (stride, by_name.predictor, successor.predictor)) < 0.4
    by_name.reset()
    assert error(by_name.predictor, route(LEFT)) > 2


L_SHAPE = Workspace([(-20, -1), (1, -1), (1, 20), (-1, 20), (-1, 1), (-20, 1)])


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize("before", [0.5, 2.0, 3.0])
def test_someone_is_expected_to_round_a_corner(fresh, mirror, before):
    workspace = Workspace(np.array(L_SHAPE.boundary.exterior.coords) * (1, mirror))
    past = as_pairs(1.3 * TIMES[:8] - before + 0j)
    forecast = fresh.predict(History(past[None], workspace=workspace))
    assert mirror * forecast.positions[0, 0, -1, 1] > 4.5 - before
    assert (workspace.clearance(forecast.positions.reshape(-1, 2)) > 0).all()
    assert (np.linalg.eigvalsh(forecast.covariances) > 0).all()


def test_a_dead_end_stops_them(fresh):
    past = as_pairs(1.3 * TIMES[:8] - 2 + 0j)
    path = fresh.predict(History(past[None], workspace=Workspace.box(-20, -1, 1, 1))).positions[0, 0]
    assert 0.3 < path[-1, 0] < 1
    assert (path[-1] == path[-3]).all()
