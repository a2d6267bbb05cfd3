import math
from dataclasses import asdict

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alongside import read_scenes
from alongside.analysis.curation import RULES, Filters, curate, smooth_tracks
from alongside.errors import AlongsideError
from alongside.world.filled import without_filled
from alongside.world.scene import Scene

RATES = (2.5, 10, 15, 30, 120)
OFF = dict.fromkeys(asdict(Filters()))


def route(*legs):
    """Times and places (as complex numbers) after legs of (seconds, velocity)."""
    seconds, velocities = np.array(legs, complex).T
    return np.append(0, seconds.real.cumsum()), np.append(0, (seconds * velocities).cumsum())


def arc(radius, turns):
    parts = np.linspace(0, math.tau * turns, 60)
    return [(radius * math.tau * turns / 60 / 1.2, 1.2 * np.exp(1j * angle)) for angle in parts]


WALKS = {
    "straight": (None, route((8, 1.3))),
    "brisk": (None, route((20, 2.2))),
    "slow": (None, route((30, 0.3))),
    "corner": (None, route((4, 1.3), (4, 1.3j))),
    "swerve": (None, route((3, 1.3), (1, 1 + 0.8j), (1, 1 - 0.8j), (3, 1.3))),
    "half circle": (None, route(*arc(2, 0.5))),
    "pause": (None, route((4, 1.3), (6, 0), (4, 1.3))),
    "visit": (None, route((4, 1.3), (1.5, 1j), (5, 0), (1.5, -1j), (4, 1.3))),
    "blip": ("duration", route((0.45, 1.3))),
    "teleport": ("jump", route((4, 1.3), (0.001, 3000j), (4, 1.3))),
    "short": ("length", route((2.4, 1.25))),
    "standing": ("length", route((120, 0))),
    "runner": ("speed", route((5, 3))),
    "cyclist": ("speed", route((4, 6))),
    "sprint": ("speed", route((4.1, 1.3), (1, 3.3), (4, 1.3))),
    "circling": ("loop", route(*arc(1.5, 2))),
    "loop on the way": ("loop", route((8, 1.2), *arc(1, 1), (8, 1.2))),
    "pacing": ("loop", route((4, 1.2), (4, -1.2), (4, 1.2))),
    "waiting": ("lingering", route((4, 1.3), (20, 0), (4, 1.3))),
}


def track(walk, rate=15, agent="a", phase=0.0):
    times, places = walk
    time = np.arange(phase / rate, times[-1] + 1e-9, 1 / rate)
    place = np.interp(time, times, places)
    return pl.DataFrame({"agent": agent, "time": time, "x": place.real, "y": place.imag})


def verdicts(tracks, **filters):
    return dict(curate(Scene(tracks), Filters(**filters)).removed.select("agent", "rule").rows())


@given(
    st.sampled_from(RATES) | st.floats(2.5, 120),
    st.floats(0, 0.99),
    st.floats(0, math.tau),
    st.complex_numbers(max_magnitude=1e6),
    st.sampled_from([0, -500.3, 1.7e9]),
    st.sampled_from([0, 0.05]),
)
def test_verdicts_do_not_depend_on_rate_origin_orientation_or_jitter(rate, phase, turn, origin, clock, noise):
    tracks = pl.concat(track(walk, rate, name, phase) for name, (_, walk) in WALKS.items())
    jitter = np.random.default_rng(0).normal(0, noise, (len(tracks), 2))
    place = (tracks.select("x", "y").to_numpy() + jitter) @ [1, 1j] * np.exp(1j * turn) + origin
    moved = tracks.with_columns(pl.col("time") + clock, x=place.real, y=place.imag)
    assert verdicts(moved) == {name: rule for name, (rule, _) in WALKS.items() if rule}


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("phase", [0, 0.25, 0.5, 0.75])
def test_one_second_at_three_metres_a_second_is_caught(rate, phase):
    assert verdicts(track(route((4, 1.3), (1, 3), (4, 1.3)), rate, phase=phase)) == {"a": "speed"}


@pytest.mark.parametrize(
    ("name", "value", "within"),
    [
        ("blip", 0.4, 1e-6),
        ("teleport", 3 - 2.7 / 15, 0.01),
        ("short", 3, 1e-6),
        ("runner", 3, 1e-6),
        ("waiting", 21, 1),
    ],
)
def test_the_value_is_what_was_measured(name, value, within):
    assert curate(Scene(track(WALKS[name][1]))).removed["value"].item() == pytest.approx(value, abs=within)


@pytest.mark.parametrize("step", [0.065, 1 / 15, 0.068])
def test_ten_frames_are_kept_and_nine_are_not(step):
    tracks = pl.concat(track(route(((n - 1) * step, 1.0)), 1 / step, str(n)) for n in (9, 10))
    assert verdicts(tracks, min_length=None) == {"9": "duration"}


def test_missing_frames_are_no_time_in_view():
    assert verdicts(track(route((4, 1.3)))[[0, 1, 2, 3, 57, 58, 59]]) == {"a": "duration"}


@pytest.mark.parametrize("row", [0, 1, 50, 119, 120])
def test_one_stray_point_is_a_jump(row):
    tracks = track(route((8, 1.3))).with_columns(y=(pl.row_index() == row) * 1.0)
    assert verdicts(tracks) == {"a": "jump"}


@pytest.mark.parametrize("name", [name for name, (rule, _) in WALKS.items() if rule])
def test_none_switches_the_rules_off(name):
    assert verdicts(track(WALKS[name][1]), **OFF) == {}


def test_dropouts_are_filled_at_each_tracks_own_rate():
    whole = pl.concat(track(route((8, 1 + 0.5j)), rate, str(rate)) for rate in (10, 120, 2.5))
    is_lost = pl.col("time").is_between(2.01, 2.99) | pl.col("time").is_between(5.19, 5.21)
    curated = curate(Scene(whole.filter(~is_lost)))
    expected = Scene(whole.with_columns(filled=is_lost)).tracks
    assert curated.filled == expected["filled"].sum()
    assert curated.scene.tracks.select("agent", "filled").equals(expected.select("agent", "filled"))
    np.testing.assert_allclose(curated.scene.tracks["time", "x", "y"], expected["time", "x", "y"], atol=1e-9)
    again = curate(curated.scene)
    assert again.filled == 0
    assert again.scene.tracks.equals(curated.scene.tracks)


def test_stamps_rounded_to_milliseconds_give_the_true_rate():
    whole = track(route((8, 1.3)), 120).with_columns(pl.col("time").round(3))
    assert len(curate(Scene(whole.filter(~pl.col("time").is_between(2, 3.5)))).scene.tracks) == len(whole)


def test_a_long_absence_is_not_filled():
    tracks = track(route((14, 1.3))).filter(~pl.col("time").is_between(1, 10))
    assert curate(Scene(tracks)).scene.tracks["time"].equals(tracks["time"])
    assert len(curate(Scene(tracks), Filters(max_gap=10)).scene.tracks) == 14 * 15 + 1


@pytest.mark.parametrize("rate", RATES)
def test_length_loops_and_pauses_carry_across_gaps_and_speed_does_not(rate):
    def hidden(walk, where, **filters):
        return verdicts(track(walk, rate).filter(~where), **filters).get("a")

    time = pl.col("time")
    assert hidden(route((4, 1.3), (60, 0), (4, 1.3)), time % 10 >= 7.5) == "lingering"
    assert hidden(route((4.6, 1.3), (4.6, -1.3)), time.is_between(3.4, 5.7)) == "loop"
    assert hidden(route((4.6, 1.3)), time.is_between(1.1, 3.3)) is None
    assert hidden(route((4, 1), (3, 2.5), (4, 1)), time.is_between(4.01, 6.99), max_speed=2) is None
    leap = route((1, 1), (3, 10), (1, 1))
    assert hidden(leap, time.is_between(0.99, 4.01)) == "jump"
    assert hidden(leap, time.is_between(0.99, 4.01), max_jump=None) == "length"


@pytest.mark.parametrize("rate", RATES)
def test_jitter_turns_no_fast_walker_into_a_runner_and_hides_no_runner(rate):
    def runners(walk, noise):
        tracks = pl.concat(track(walk, rate, str(i)) for i in range(200))
        dx, dy = np.random.default_rng(0).normal(0, noise, (2, len(tracks)))
        return [*verdicts(tracks.with_columns(pl.col("x") + dx, pl.col("y") + dy)).values()].count("speed")

    found = {speed: runners(route((25 / speed, speed)), 0.05) for speed in (2.4, 2.55, 2.65, 2.8, 3)}
    sprints = runners(route((4, 1.3), (1, 3), (4, 1.3)), 0.05)
    print(f"\n{rate} Hz, removed of 200: {found}, sprints {sprints}")
    assert (found[2.4], found[3]) == (0, 200)
    assert found[2.55] <= 6
    assert (runners(route((9, 2.69)), 0), runners(route((9, 2.71)), 0)) == (0, 200)
    assert runners(route(*((0.05, speed) for speed in np.linspace(1, 3, 120))), 0) == 200


def test_a_dropout_that_nobody_could_walk_is_never_filled():
    tracks = track(route((4, 1.3), (1, 9), (4, 1.3))).filter(~pl.col("time").is_between(4.01, 4.99))
    assert verdicts(tracks) == {"a": "jump"}
    assert curate(Scene(tracks), Filters(max_jump=None, max_speed=None)).filled == 0


def test_stamps_that_come_in_bursts_do_not_multiply_the_points():
    time = (np.arange(80)[:, None] / 10 + [0, 1e-6, 2e-6]).ravel()
    curated = curate(Scene(pl.DataFrame({"agent": "a", "time": time, "x": time, "y": 0.0})))
    assert len(time) <= len(curated.scene.tracks) < 2 * len(time)


def test_other_columns_of_a_filled_row():
    early = pl.col("time") < 2
    tracks = track(route((6, 1)), 10).with_columns(
        yaw=pl.when(early).then(3.0).otherwise(-3.1),
        camera=pl.when(early).then(1).otherwise(3),
        label=pl.lit("tall").cast(pl.Categorical),
        box=pl.lit([1, 2]),
    )
    scene = Scene(tracks.filter(pl.row_index() != 20))
    curated = curate(scene).scene.tracks
    row = curated.filter("filled").row(named=True)
    assert row["yaw"] == pytest.approx(math.pi - 0.05)
    assert (row["camera"], row["label"], row["box"]) == (None, "tall", [1, 2])
    assert curated.filter(~pl.col("filled")).drop("filled").equals(scene.tracks)


def test_only_people_are_touched_and_the_step_is_recorded():
    gappy = track(route((3, 0))).filter(pl.row_index() != 9)
    tracks = pl.concat(
        [*(gappy.with_columns(agent=pl.lit(n)) for n in "abc"), track(route((6, 1)), agent="d")]
    )
    agents = pl.DataFrame({"agent": list("abce"), "kind": ["robot", "person", "other", "person"]})
    scene = Scene(tracks, agents)
    curated = curate(scene, Filters(max_speed=2))
    assert curated.removed.rows() == [("b", "length", 0), ("e", "duration", 0)]
    assert curated.scene.agents.equals(scene.agents[[0, 2, 3]])
    assert curated.scene.tracks.drop("filled").equals(scene.tracks.filter(pl.col("agent") != "b"))
    counts = dict.fromkeys(RULES, 0) | {"length": 1, "duration": 1}
    recorded = asdict(Filters(max_speed=2)) | {"removed": counts, "filled": 0}
    assert (curated.scene.meta.steps[-1].name, curated.scene.meta.steps[-1].arguments) == ("curate", recorded)


def test_a_scene_may_end_up_empty():
    empty = curate(Scene(track(route((3, 0))))).scene
    assert (len(empty.tracks), len(empty.agents), len(curate(empty).removed)) == (0, 0, 0)


@pytest.mark.parametrize("wrong", [{"max_speed": 0}, {"min_length": -1}, {"max_gap": 1e9}, {"max_loop": "5"}])
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(AlongsideError, match=next(iter(wrong))):
        Filters(**wrong)


def test_a_users_column_named_filled_is_not_overwritten():
    with pytest.raises(AlongsideError, match="Rename"):
        curate(Scene(track(route((6, 1))).with_columns(filled=0.5)))


def test_the_walker_in_perois_sample_is_kept(data):
    rows = pl.read_csv(data / "peroi" / "peroi_sample.csv")
    time = (pl.col("Frame_Number") - pl.col("Frame_Number").min()) / 1000
    scene = Scene(rows.select(agent="Pedestrian_ID", time=time, x="X_Position", y="Y_Position"))
    assert curate(scene).scene.tracks.drop("filled").equals(scene.tracks)
    assert curate(scene, Filters(min_length=13)).removed["value"].item() == pytest.approx(12.0, abs=0.1)


@pytest.mark.parametrize("rate", [2.5, 30])
def test_waiting_in_a_crowd_is_not_lingering(rate):
    def line(count, spacing, walk=WALKS["waiting"][1]):
        return pl.concat(
            track(walk, rate, str(i)).with_columns(pl.col("x") - spacing * i) for i in range(count)
        )

    assert verdicts(line(6, 0.8)) == {}
    assert set(verdicts(line(3, 0.8)).values()) == {"lingering"}  # a chat is no crowd
    assert len(verdicts(line(6, 4.0))) == 6
    stays_on = track(route((4, 1.3), (35, 0), (4, 1.3)), rate, "late").with_columns(y=pl.lit(0.7))
    removed = curate(Scene(pl.concat([line(6, 0.8), stays_on]))).removed
    assert removed["agent", "value"].rows() == [("late", pytest.approx(16.5, abs=1.5))]
    passers = [track(route((30, 1.3)), rate, f"p{i}").with_columns(pl.col("x") - i, y=1.0) for i in range(30)]
    assert verdicts(pl.concat([line(1, 0), *passers])) == {"0": "lingering"}


def test_a_doorways_crowd_is_kept(data):
    for scene in read_scenes(data / "pamela", fps=12.5).values():
        assert (curate(scene).removed["rule"] == "lingering").sum() <= 2


def test_smoothing_takes_out_sway_and_is_recorded():
    time = np.sort(np.random.default_rng(0).uniform(0, 8, 800))
    time = time[(time < 3) | (time > 5.5)]
    sway = 0.05 * np.sin(math.tau * time)
    person = pl.DataFrame({"agent": "a", "kind": "person", "time": time, "x": 5e5 + 1.3 * time, "y": sway})
    scene = Scene(pl.concat([person, person.with_columns(agent=pl.lit("r"), kind=pl.lit("robot"))]))
    smoothed = curate(scene, Filters(**OFF | {"smooth": 1.0})).scene
    assert (smoothed.meta.steps[-1].name, smoothed.meta.steps[-1].arguments) == ("smooth", {"window": 1.0})
    own, robot = smoothed.tracks.partition_by("agent")
    assert own["x"].to_numpy() == pytest.approx(5e5 + 1.3 * time, abs=1e-6)
    # The mean of a sine over a window w is the sine times sinc(w), and near an end the window narrows.
    ends = np.abs(time[:, None] - [time[0], time[time < 3][-1], time[time > 3][0], time[-1]]).min(axis=1)
    assert own["y"].to_numpy() == pytest.approx(sway * np.sinc(np.minimum(2 * ends, 1)), abs=2e-4)
    assert robot["y"].to_list() == sway.tolist()
    # A predictor would learn the future from a smoothed point.
    assert without_filled(smooth_tracks(smoothed, 0.5)).points["x", "y"].equals(scene.points["x", "y"])
