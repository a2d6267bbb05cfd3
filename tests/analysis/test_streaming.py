import math
import pickle

import numpy as np
import polars as pl
import pytest
from encountering import CASES, route, track

from alongside.analysis.responses import ResponseClassifier, label_responses
from alongside.errors import AlongsideError
from alongside.world.scene import Scene


@pytest.mark.parametrize("robot_speed", [0.01, 0.5])
def test_streaming_equals_offline_with_uneven_steps_gaps_and_people_who_come_and_go(robot_speed):
    rng = np.random.default_rng(0)
    times = rng.uniform(0.02, 0.2, 300).cumsum()
    known = times[(times < 20) | (times > 23)]
    parts = [track("r", route((0, 0), 8, (-3, 0), 5, (9, 0), speed=robot_speed), known, "robot")]
    parts.append(parts[0].with_columns(pl.col("y") + 1, agent=pl.lit("escort"), kind=pl.lit("person")))
    for i, (case, (_, rows, _)) in enumerate(CASES.items()):
        rows = rows + np.array([i % 15, 0, 0])
        seen = (times >= rows[0, 0]) & (times <= rows[-1, 0]) & (rng.random(len(times)) > 0.1)
        parts.append(track(case, rows, times[seen & (abs(times - 2 * i) > 1.5)]))
    tracks = pl.concat(parts)
    tracks = tracks.with_columns(pl.col("y") + rng.normal(0, 0.03, len(tracks)))
    offline = label_responses(Scene(tracks), method="causal")

    classifier, latest = ResponseClassifier(), {}
    for (time,), frame in offline.tracks.sort("time").group_by("time", maintain_order=True):
        places = {agent: (x, y) for agent, x, y in frame.select("agent", "x", "y").rows()}
        expected = {agent: step for agent, step in frame["agent", "step_response"].rows() if agent != "r"}
        responses = classifier.update(time, places.pop("r", None), places)
        assert {agent: response.step for agent, response in responses.items()} == expected
        latest |= {agent: response.track for agent, response in responses.items()}
    assert latest == dict(offline.agents.filter(kind="person")["agent", "response"].rows())
    assert set(latest.values()) >= {"avoidance", "neutral", "attraction"}


def test_the_track_label_is_revised_when_a_head_on_walker_swerves():
    classifier = ResponseClassifier()
    walked = track("p", CASES["late swerve"][1], np.arange(0, 10, 0.1))["time", "x", "y"]
    labels = pl.Series([classifier.update(t, (0, 0), {7: (x, y)})[7].track for t, x, y in walked.rows()])
    assert labels.unique(maintain_order=True).to_list() == ["neutral", "attraction", "avoidance"]
    assert labels[-1] == "avoidance"
    assert classifier.update(100, (0, 0), {7: (9, 9)}) == {7: ("neutral", "neutral")}  # forgotten by now


@pytest.mark.parametrize("every", [2, 4, 15])
def test_a_robot_that_is_missing_for_a_tick_changes_no_tracks_label(every):
    for case, (label, *paths) in CASES.items():
        classifier, times = ResponseClassifier(), np.arange(0, paths[0][-1, 0], 1 / 15)
        person, robot = (track("", path, times)["x", "y"].rows() for path in paths)
        for tick, time in enumerate(times):
            found = classifier.update(time, robot[tick] if tick % every else None, {case: person[tick]})
        assert (case, found[case].track) == (case, label)


def test_memory_stays_flat():
    classifier, sizes = ResponseClassifier(), []
    for second in range(1000, 2000):
        classifier.update(second, (0, 0), {"stays": (1, 1), second: (2, 2)})
        if second in (1100, 1999):
            sizes.append(len(pickle.dumps(classifier)))
    assert sizes[1] <= 1.01 * sizes[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((0.5, (0, 0), {}), "time must increase.*reset"),
        ((1.0, (0, 0), {}), "time must increase"),
        ((math.nan, (0, 0), {}), "time must be a finite"),
        ((2.0, (0, math.nan), {}), "robot_xy"),
        ((2.0, (0, 0), {"a": (1, 1), "b": (math.nan, 0)}), "Person 'b'"),
        ((2.0, (0, 0), [(1, 1)]), "people must map"),
    ],
)
def test_mistakes_are_named_and_change_nothing(arguments, message):
    classifier = ResponseClassifier()
    classifier.update(1.0, (0, 0), {"a": (1, 0)})
    before = pickle.dumps(classifier)
    with pytest.raises(AlongsideError, match=message):
        classifier.update(*arguments)
    assert pickle.dumps(classifier) == before
    classifier.reset()
    assert classifier.update(0.0, None, {}) == {}
