import math
from datetime import datetime

import polars as pl
import pytest

from alongside import AlongsideError, Scene


def tracks(**changes):
    return pl.DataFrame({"time": [0.0, 1.0], "agent": ["a", "a"], "x": [0.0, 1.0], "y": [0.0, 0.0]} | changes)


def agents(**columns):
    return pl.DataFrame({"agent": ["a"]} | columns)


def test_tracks_come_out_typed_and_sorted_with_their_own_columns():
    given = pl.DataFrame(
        {"note": ["p", "q", "r"], "y": [5, 6, 7], "x": [1, 2, 3], "agent": [2, 1, 1], "time": [0, 2, 1]}
    )
    scene = Scene(given, pl.DataFrame({"agent": [2, 3], "kind": ["robot", None], "age": [None, 30]}))
    assert scene.tracks.columns == ["time", "agent", "kind", "x", "y", "note"]
    assert scene.tracks.rows() == [
        (1, "1", "person", 3, 7, "r"),
        (2, "1", "person", 2, 6, "q"),
        (0, "2", "robot", 1, 5, "p"),
    ]
    assert scene.tracks.select("time", "x", "y").dtypes == [pl.Float64] * 3
    assert scene.agents.select("agent", "kind", "goal", "age").rows() == [
        ("1", "person", None, None),
        ("2", "robot", None, None),
        ("3", "person", None, 30),
    ]


def test_an_id_written_as_a_float_is_the_same_agent():
    scene = Scene(tracks(agent=[7.0, 7.0]), agents(agent=[7], kind=["robot"]))
    assert scene.agents.select("agent", "kind").rows() == [("7", "robot")]
    assert Scene(tracks(agent=[7.0, 7.5])).agents["agent"].to_list() == ["7.0", "7.5"]


def test_a_kind_given_on_some_rows_holds_for_all():
    assert Scene(tracks(kind=[None, "robot"])).tracks["kind"].to_list() == ["robot", "robot"]


def test_an_unknown_yaw_is_null():
    assert Scene(tracks(yaw=[math.nan, 1.5])).tracks["yaw"].to_list() == [None, 1.5]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"tracks": {"time": [0]}}, "Polars frame"),
        ({"tracks": tracks().drop("y")}, "agent, time, x, y"),
        ({"tracks": tracks(x=[0.0, math.nan])}, "Row 1"),
        ({"tracks": tracks(time=[None, 1.0])}, "Row 0"),
        ({"tracks": tracks(agent=["a", None])}, "Row 1"),
        ({"tracks": tracks(x=["0", "far"])}, "wrong type"),
        ({"tracks": tracks(time=[datetime(2024, 1, 1), datetime(2024, 1, 2)])}, "seconds from start_ns"),
        ({"tracks": tracks(time=[1.0, 1.0])}, "two positions at 1.0 s"),
        ({"tracks": tracks(kind=["robot", "person"])}, "two kinds"),
        ({"tracks": tracks(kind=["robot"] * 2), "agents": agents(kind=["person"])}, "two kinds"),
        ({"agents": agents(agent=["a", "a"])}, "listed twice"),
        ({"agents": agents(agent=["a", None])}, "no name"),
        ({"agents": agents(kind=["dog"])}, "kind other than"),
        ({"agents": agents(goal=[[1.0, 2.0, 3.0]])}, "goal"),
        ({"agents": agents(goal=[[1.0, math.nan]])}, "goal"),
        ({"agents": agents(goal=[[1.0, None]])}, "goal"),
        ({"agents": agents(radius=[-0.1])}, "radius"),
        ({"agents": agents(radius=[math.nan])}, "radius"),
        ({"start_ns": 1.7e18}, "start_ns"),
        ({"meta": {"site": "lab"}}, "must be a Meta"),
        ({"workspace": [(0, 0), (1, 0), (1, 1)]}, "must be a Workspace"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(AlongsideError, match=message):
        Scene(**{"tracks": tracks()} | arguments)
