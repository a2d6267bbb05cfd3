import numpy as np
import polars as pl
import pytest
from dataset_scenes import scene_of, seconds, track

from alongside import AlongsideError, Planner, Robot, Scene, Workspace, load_predictor, read_scene
from alongside.predict.windows import split_in_time, windows

CUT = 8.0  # s


def crowd(rate, staggered):
    """People who come, go and drop out. The robot's x is the time, which dates each window."""
    random, clock = np.random.default_rng(1), seconds(20, rate)
    tracks = [track("robot", clock, clock, -5, "robot")]
    for person, (start, stop) in enumerate([(0, 20), (0, 20), (0, 20), (0, 7), (1, 9), (6, 20), (7.7, 20)]):
        time = clock + staggered * random.random() / rate
        time = time[(time >= start) & (time <= stop) & ((person != 2) | (abs(time - CUT) > 0.6))]
        tracks.append(
            track(f"p{person}", time, time + random.normal(0, 0.05, len(time)), person + np.sin(time))
        )
    return scene_of(*tracks)


def with_another_future(scene):
    """Others stay, at other places and times, and a stranger comes."""
    past = scene.tracks.filter(pl.col("time") <= CUT)
    time = seconds(12, 7, CUT + 0.013)
    future = [track(agent, time, 50 + time, -time) for agent in ("p0", "p4", "a stranger")]
    return Scene(pl.concat([past, *future, track("robot", time, time, 9, "robot")], how="diagonal_relaxed"))


@pytest.mark.parametrize("nearest", [False, True])
@pytest.mark.parametrize("staggered", [False, True])
@pytest.mark.parametrize("rate", [2, 2.5, 7, 100])
def test_changing_the_future_changes_no_history_and_no_prediction(rate, staggered, nearest):
    scene, predictor = crowd(rate, staggered), load_predictor("cv")
    one, other = (
        [w.history for w in windows(each, nearest=nearest) if w.history.robot[-1, 0] <= CUT + 1e-9]
        for each in (scene, with_another_future(scene))
    )
    assert len(one) >= 10
    assert one[-1].robot[-1, 0] > CUT - 0.55
    assert len(other) >= len(one) - 1  # which sample is nearest to the last frame may change
    for before, after in zip(one, other, strict=False):
        assert before.ids == after.ids
        np.testing.assert_array_equal(before.positions, after.positions)
        np.testing.assert_array_equal(before.velocities, after.velocities)
        np.testing.assert_array_equal(before.robot, after.robot)
        np.testing.assert_array_equal(predictor.predict(before).positions, predictor.predict(after).positions)


def test_a_history_holds_who_is_in_view_and_nothing_that_tells_of_the_future():
    time, floor = seconds(7.6, 2.5), Workspace.box(-1, -1, 20, 20)
    spans = {"stays": time, "leaves": time[:8], "left": time[:7], "new": time[6:], "later": time[8:]}
    agents = {"agent": list(spans), "group": ["g"] * 5}
    scene = scene_of(*(track(name, t, t, 1) for name, t in spans.items()), agents=agents, workspace=floor)
    ((history, scored, future),) = windows(scene)
    assert set(history.ids) == {"stays", "leaves", "new"}
    assert [history.ids[row] for row in scored] == ["stays"]
    assert np.isnan(history.positions[history.ids.index("new"), :, 0]).tolist() == [True] * 6 + [False] * 2
    assert future[0, :, 0] == pytest.approx(time[8:])
    assert history.workspace is floor
    assert history.groups is history.goals is history.responses is None
    assert history.velocities == pytest.approx(np.tile((1, 0), (3, 1)))


def test_a_predictor_is_scored_on_the_histories_that_the_planner_gives_it():
    class Spy:
        def predict(self, history):
            live.append(history)
            return load_predictor("none").predict(history)

    random, clock, live = np.random.default_rng(0), seconds(14, 10), []
    tracks = [track("robot", clock, clock / 2, np.sin(clock) - 9, "robot")]
    for name, time in {"a": clock, "b": clock[23:], "c": clock[5:]}.items():
        x, y = random.normal(0, 0.06, (2, len(time)))
        tracks.append(track(name, time, x + time * (name != "c"), y + 3 * len(tracks) + np.sin(time / 2)))
    scene = scene_of(*tracks)
    planner = Planner(Robot("holonomic", 0.3, 1.0), Spy(), samples=8, threads=1)
    for (time,), now in scene.tracks.sort("time", "agent").group_by("time", maintain_order=True):
        seen = {agent: (x, y) for agent, x, y in now["agent", "x", "y"].iter_rows()}
        planner.step(time, (*seen.pop("robot"), 0), (99, -9), seen, velocity=(0.5, np.cos(time)))

    found = list(windows(scene))
    assert len(found) == 17
    for index, (offline, _, _) in enumerate(found):
        given = live[28 + 4 * index]
        assert offline.ids == given.ids
        for name in ("positions", "velocities", "robot"):
            np.testing.assert_allclose(getattr(offline, name), getattr(given, name), atol=1e-9)
    standing = np.array([window.history.positions[window.history.ids.index("c"), :, 0] for window in found])
    assert np.nanstd(standing) < 0.04, "the noise of 0.06 m is filtered"


def test_a_history_may_be_longer_or_shorter_than_a_track():
    time = seconds(15, 50)
    for observed in (2, 20):
        history = next(windows(scene_of(track("a", time, time, 0)), observed)).history
        assert history.positions[0, :, 0] == pytest.approx(0.4 * np.arange(observed), abs=1e-3)


@pytest.mark.parametrize("rate", [1, 2.5, 2.497, 3, 10, 29.97, 120])
def test_any_rate_gives_steps_of_0_4_s(rate):
    time = seconds(20, rate)
    found = list(windows(scene_of(track("a", time, time, 0), track("b", time + 0.13, time + 0.13, 1))))
    assert 12 <= len(found) <= 33
    for history, scored, future in found:
        along = np.concatenate([history.positions[scored], future], axis=1)[..., 0]
        assert np.diff(along) == pytest.approx(0.4, abs=0.021)


def test_bi3_takes_the_nearest_samples_and_scores_the_robot_too():
    time = np.cumsum(np.random.default_rng(0).uniform(0.03, 0.12, 150))
    scene = scene_of(track("1", time, time**2, 0), track("2", time, 0, 1), track("r", time, 0, 2, "robot"))
    nearest = np.array([time[abs(time - tick).argmin()] for tick in np.arange(time[0], time[-1], 0.4)])
    found = list(windows(scene, 9, nearest=True, with_robots=True))
    assert len(found) == len(nearest) - 20
    for start, (history, scored, future) in enumerate(found):
        assert (history.ids, scored.tolist(), history.robot) == (("1", "2", "r"), [0, 1, 2], None)
        assert [*history.positions[0, :, 0], *future[0, :, 0]] == pytest.approx(
            nearest[start : start + 21] ** 2
        )


@pytest.mark.parametrize(
    ("name", "frame"), [("biwi_eth", 10240), ("crowds_zara01", 7110), ("uni_examples", 5940)]
)
def test_the_cut_in_time_is_the_benchmarks(data, name, frame):
    path = data / "eth_ucy" / f"{name}.txt"
    first, rest = split_in_time(read_scene(path, fps=25))
    frames = np.loadtxt(path)[:, 0]
    assert (len(first.tracks), len(rest.tracks)) == ((frames < frame).sum(), (frames >= frame).sum())
    assert first.tracks["time"].max() < rest.tracks["time"].min() == pytest.approx(frame / 25)


def test_one_frame_cannot_be_cut():
    with pytest.raises(AlongsideError, match="too few"):
        split_in_time(scene_of(track("a", [0], 0, 0)))
