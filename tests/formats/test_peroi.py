import numpy as np
import pytest

from alongside import AlongsideError, read_scene
from alongside.files import text_table

HEADER = (
    "Frame_Number,Pedestrian_ID,X_Position,Y_Position,Distance_Increment,"
    "Robot_Presence,Robot_Type,Robot_Influence,X_Robot,Y_Robot\n"
)
CLEAN = HEADER + (
    "1700000000000,1,0.5,0,0,0,N/A,N/A,,\n"
    "1700000000067,1,0.6,0,0.1,0,,,0,0\n"
    "1700000100000,2,0.5,1,0,1,Go1,attractive,3.5,4\n"
    "1700000100000,3,0.5,2,0,1,Go1,avoidance,3.5,4\n"
    "1700000100067,2,0.6,1,0.1,1,Go1,attractive,3.6,4\n"
    "1700000200000,4,0.5,1,0,1,HSR,neutral,1.5,1\n"
)
SAVED = {
    "clean": CLEAN,
    "semicolons": "\ufeff" + CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
    "capitals": CLEAN.upper(),
    "title and blank rows": "PeRoI, week 1\n\n" + CLEAN.replace("\n", "\n\n"),
    "unsorted": HEADER + "".join(CLEAN.splitlines(keepends=True)[:0:-1]),
    "words for nothing": CLEAN.replace("N/A,N/A,,", "None,-,None,#N/A").replace(",,,0,0", ",,,-,NAN"),
    "true and false": CLEAN.replace(",1,Go1", ",True,Go1").replace(",0,,,", ",False,,,"),
}


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "week.csv").write_bytes(text.encode())
        return read_scene(tmp_path / "week.csv", **options)

    return read


@pytest.mark.parametrize("block_bytes", [1, 1 << 20])
@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_people_robots_and_labels(read, monkeypatch, text, block_bytes):
    monkeypatch.setattr(text_table, "BLOCK_BYTES", block_bytes)
    scene = read(text)
    assert scene.start_ns == 17 * 10**17
    assert scene.agents.select("agent", "kind", "response", "robot_type").rows() == [
        ("1", "person", None, None),
        ("2", "person", "attraction", None),
        ("3", "person", "avoidance", None),
        ("4", "person", "neutral", None),
        ("Go1", "robot", None, "Go1"),
        ("HSR", "robot", None, "HSR"),
    ]
    assert scene.tracks["time"].to_list() == pytest.approx(
        [0, 0.067, 100, 100.067, 100, 200, 100, 100.067, 200]
    )
    assert scene.tracks["x"].to_list() == [0.5, 0.6, 0.5, 0.6, 0.5, 0.5, 3.5, 3.6, 1.5]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN + "1700000200000,4,1,1,0,1,HSR,neutral,1.5,1\n", {}, "lines 7 and 8: Agent '4'"),
        (CLEAN + "1700000200000,5,1,1,0,1,HSR,neutral,2.5,1\n", {}, "lines 7 and 8: Agent 'HSR'"),
        (CLEAN + "1700000200067,4,0.5,1,0,1,HS", {}, "line 8.*cut off"),
        (CLEAN.replace("1,HSR", "2,HSR"), {}, "line 7: Robot_Presence must be 1 or 0"),
        (CLEAN.replace("Y_Robot", "Z_Robot"), {}, "lacks PeRoI's column Y_Robot"),
        (CLEAN.replace(",0.6,", ",600,"), {}, "--unit"),
        (CLEAN.replace("1700000", ""), {}, "Give --fps"),
        (CLEAN.replace("1700000100067", "170000010006"), {}, "line 6: Frame_Number must be Unix time"),
        (CLEAN.replace("1700000", "1700000000000"), {}, "line 7: Frame_Number must be Unix time"),
        (CLEAN.replace("3.6", "far"), {}, "line 6: X_Robot must be a number"),
        (HEADER + "1700000000000,1,0,0,0,0,,,,\n" * 300 + "1700000000067,1,0,0,0,1,HS\n", {}, "line 302"),
        (CLEAN, {"fps": 15}, "Leave out --fps"),
    ],
)
def test_mistakes_are_named(read, text, options, message):
    with pytest.raises(AlongsideError, match=f"week.csv.*{message}"):
        read(text, **options)


def test_what_is_not_used_is_counted(read):
    text = CLEAN.replace("N/A,N/A", "Go1,neutral").replace("1.5,1", ",").replace("\n", ",Note\n")
    assert read(text).meta.left_out == {
        "response without a robot": 1,
        "no position of the robot": 1,
        "cell of the column Note": 6,
    }


def test_the_released_sample(data):
    scene = read_scene(data / "peroi/peroi_sample.csv")
    walk, robot = scene.tracks.select("time", "x", "y").to_numpy().reshape(2, 200, 3)
    assert scene.agents.select("agent", "response").rows() == [("110", "neutral"), ("Go1", None)]
    assert walk[-1, 0] == pytest.approx(13.27, abs=0.005)
    assert np.linalg.norm(np.diff(walk[:, 1:], axis=0), axis=1).sum() == pytest.approx(12.0, abs=0.05)
    assert np.linalg.norm(walk - robot, axis=1).min() == pytest.approx(9.88, abs=0.005)
