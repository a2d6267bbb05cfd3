"""Files that could be read wrongly without any error."""

import math

import numpy as np
import polars as pl
import pytest

from alongside import AlongsideError, Scene, read_scene, read_scenes
from alongside.formats import export_scene

TIMES = np.arange(60) / 10


def lines(row, times=TIMES):
    return "".join(row(t, index) + "\n" for index, t in enumerate(times))


def kinds(scene):
    return dict(scene.agents["agent", "kind"].iter_rows())


@pytest.fixture
def read(tmp_path):
    def read(text, name="walk.csv", encoding="utf-8", **options):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_scene(tmp_path / name, **options)

    return read


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Küche\r\ntime\tid\tx\ty\r\n0\tZoë\t0\t2\r\n0.4\tZoë\t0.5\t2\r\n", {}),
        ("1\n2\n0 100 0 -90\n25 100 10 -90\n", {"scale": 0.02}),
        ("".join(f'{{"track": {{"f": {f}, "p": 1, "x": {f / 2}, "y": 2}}}}\n' for f in (0, 1)), {"fps": 2.5}),
    ],
)
def test_every_unicode_encoding_gives_the_same_tracks(read, encoding, text, options):
    tracks = read(text, encoding=encoding, **options).tracks
    assert tracks["time", "x", "y"].rows() == [(0, 0, 2), (0.4, 0.5, 2)]
    assert tracks["agent"][0] in ("Zoë", "1")


@pytest.mark.parametrize(
    "header", ["time,id,x,y,z", "time,id,pos_x,pos_y,pos_z", "time,id,X [m],Y [m],Z [m]"]
)
def test_a_vertical_y_is_refused_until_the_floor_is_named(read, header):
    text = f"{header}\n" + lines(lambda t, _: f"{t},p,{0.1 * t},1.65,{1.2 * t}")
    *_, y, z = header.split(",")
    with pytest.raises(AlongsideError, match="seems to be the vertical axis"):
        read(text)
    for given, last in ((z, 7.08), (f"-{z}", -7.08), (f"+{y}", 1.65)):
        assert read(text, columns={"y": given}, speeds="any").tracks["y"][-1] == pytest.approx(last)


def test_a_vertical_y_shows_in_lanes_and_in_other_formats_but_heights_do_not(read):
    def lanes(row):
        return "time,id,x,y,z\n" + "".join(lines(lambda t, _, n=n: f"{t},{n},{t},{row(n)}") for n in (0, 1))

    for text in (
        lanes(lambda n: f"1.7,{3 * n}"),
        "# framerate: 10\n# id frame x/m y/m z/m\n" + lines(lambda t, i: f"1 {i} {t / 2} 1.7 {t}"),
    ):
        with pytest.raises(AlongsideError, match="y seems to be the vertical axis"):
            read(text)
    assert len(read(lanes(lambda n: f"0,{1.8 * n}")).agents) == 2


@pytest.mark.parametrize("header", ["#id frame x/m y/m z/m", "id frame x y other"])
def test_each_file_names_its_own_robot(tmp_path, header):
    rows = "".join(lines(lambda t, i, n=n: f"{n} {i} {t} {n} 0") for n in (1, 2))
    for name, robot in (("a", 1), ("b", 2), ("c", -1)):
        (tmp_path / f"{name}.txt").write_text(f"# Robot id = {robot}\n{header}\n{rows}")
    found = [list(kinds(scene).values()) for scene in read_scenes(tmp_path, fps=10).values()]
    assert found == [["robot", "person"], ["person", "robot"], ["person", "person"]]


def test_pamela_has_a_robot_where_its_comments_say(data):
    scenes = read_scenes(data / "pamela", fps=12.5)
    robots = [scene.agents.filter(kind="robot")["agent"].to_list() for scene in scenes.values()]
    assert robots == [[], [], ["27"], ["1"], ["1"], ["1"]]


def test_class_names_mean_the_same_in_boxes_and_in_tables(read, tmp_path):
    meant = {"Robot": "robot", "adult": "person", "Child": "person", "robot operator": "person"}
    meant |= {"TIAGo": "robot", "person on vehicle": "other", "stroller": "other"}
    (tmp_path / "labels.txt").write_text("\n".join(meant))
    numbered = [(frame, n, name) for frame in (1, 2) for n, name in enumerate(meant, 1)]
    boxes = "".join(f"{f},{n},{5 * f},{100 * n},30,80,1,{n},1.0\n" for f, n, _ in numbered)
    table = "t,id,x,y,class\n" + "".join(f"{f / 2},{n},{f / 2},{n},{name}\n" for f, n, name in numbered)
    for scene in (read(boxes, "gt.txt", fps=25, scale=0.01), read(table)):
        assert dict(scene.agents["class", "kind"].iter_rows()) == meant


@pytest.mark.parametrize(
    ("name", "place", "turn", "kind"),
    [
        ("run.csv", "field.pose.pose.position.", "field.pose.pose.orientation.", "robot"),
        ("run.csv", "pose.pose.position.", "pose.pose.orientation.", "robot"),
        ("helmet.csv", "field.pose.position.", "field.pose.orientation.", "person"),
        ("odom.csv", "", "q", "robot"),
        ("walk.csv", "", "q", "person"),
    ],
)
def test_a_table_of_poses_has_its_yaw_and_odometry_is_a_robot(read, name, place, turn, kind):
    header = ",".join(["time", *(place + axis for axis in "xyz"), *(turn + axis for axis in "wxyz")])
    rows = lines(lambda t, _: f"{t},0,{t},0,{math.cos(0.6)},0,0,{math.sin(0.6)}")
    scene = read(f"{header}\n{rows}", name)
    assert scene.agents["kind"].to_list() == [kind]
    np.testing.assert_allclose(scene.tracks["yaw"], 1.2)


@pytest.mark.parametrize(
    ("top", "row", "options", "nobody"),
    [
        ("", lambda t, i, who, x: f"{1351039728 + t:.3f},{who},{1000 * x:.0f},0,1650,1200,0,0", {}, -1),
        ("time,id,x,y\n", lambda t, i, who, x: f"{t},{who},{x},0", {}, -1),
        ("time,id,x,y\n", lambda t, i, who, x: f"{t},{who},{x},0", {}, "NA"),
        ("", lambda t, i, who, x: f"{i} {who} {x} 0", {"fps": 10}, -1),
    ],
)
@pytest.mark.parametrize("copies", [1, 2])
def test_rows_without_an_id_are_nobody(read, top, row, options, nobody, copies):
    strays = lines(lambda t, i: row(t, i, nobody, 9 * (i // 10 % 2)))
    scene = read(top + lines(lambda t, i: row(t, i, 7, 1.2 * t)) + copies * strays, **options)
    assert kinds(scene) == {"7": "person"}
    assert scene.meta.left_out == {"detection without an id": 60 * copies}


def test_a_robot_may_be_numbered_minus_one(read):
    text = "time,id,x,y\n" + lines(lambda t, _: f"{t},7,{t},0\n{t},-1,{t},2")
    assert kinds(read(text, robot="-1")) == {"-1": "robot", "7": "person"}


@pytest.mark.parametrize("header", ["time track id x y", "time stamp id x y", "t Person ID x y"])
def test_a_name_of_two_words_is_one_column(read, header):
    assert read(f"{header}\n" + lines(lambda t, _: f"{t} 7 {t} 2")).tracks["x", "y"].row(1) == (0.1, 2)
    with pytest.raises(AlongsideError, match=r"4 names.*5 cells"):
        read(f"{header}\n" + lines(lambda t, _: f"{t} 7 {t} 2 1.7"))


@pytest.mark.parametrize("header", ["time badge id x y", "time agent name x y", "sim time id x y"])
def test_an_unknown_name_of_two_words_shows_in_a_y_that_is_a_height(read, header):
    with pytest.raises(AlongsideError, match="half of a name"):
        read(f"{header}\n" + lines(lambda t, _: f"{t} 7 {t} 2 1.7"))
    assert read("time id speed x y\n" + lines(lambda t, _: f"{t} 7 1.4 {t} {t}")).tracks["y"][1] == 0.1


@pytest.mark.parametrize("delay", [0.05, 6, 20])
def test_two_people_never_become_one(read, delay):
    rows = lines(lambda t, _: f"{t},ann,{t},0\n{t + delay},bob,{t},1")
    assert list(kinds(read("time,walker,x,y\n" + rows))) == ["ann", "bob"]
    with pytest.raises(AlongsideError, match="--columns agent=Läufer"):
        read("time,Läufer,x,y\n" + rows)
    assert len(read("time,Läufer,x,y\n" + rows, columns="agent=_", speeds="any").agents) == 1


def test_a_label_that_changes_along_one_track_is_no_id(read):
    scene = read("time,phase,x,y\n" + lines(lambda t, _: f"{t},{'out' if t < 3 else 'back'},{t},0"))
    assert kinds(scene) == {"walk": "person"}


@pytest.mark.parametrize("end", ["", "# a comment, which the quick parser leaves to the careful one\n"])
def test_na_is_a_word_among_words_and_missing_among_numbers(read, end):
    scene = read("t,id,x,y,region,site,age,group\n0,NA,0,0,NA,NA,NA,NA\n0,AB,1,1,EU,NA,30,NA\n" + end)
    found = scene.tracks["agent", "region", "site", "age"].rows()
    assert found == [("AB", "EU", "NA", 30), ("NA", "NA", "NA", None)]
    assert scene.agents["group"].to_list() == [None, None]


@pytest.mark.parametrize("names", [["2"], ["0.5"], ["2026-01-31"], list("1234567")])
@pytest.mark.parametrize("value", [3.5, "text"])
def test_our_csv_reads_back_with_columns_named_as_numbers(tmp_path, names, value):
    walk = {"time": TIMES, "agent": "a", "x": TIMES, "y": 1.0}
    scene = Scene(pl.DataFrame(walk | dict.fromkeys(names, value)))
    export_scene(scene, tmp_path / "own.csv")
    assert read_scene(tmp_path / "own.csv").tracks.equals(scene.tracks)


@pytest.mark.parametrize("speed", [3.65, 0.12, 1e-5])
def test_people_who_all_run_or_creep_are_doubted(read, tmp_path, speed):
    text = "time,id,x,y\n" + lines(lambda t, _: f"{t},a,{speed * t},0")
    with pytest.raises(AlongsideError, match=f"walk at {speed:g} m/s.*--speeds any"):
        read(text)
    assert kinds(read(text, robot="a")) == {"a": "robot"}
    export_scene(read(text, speeds="any"), tmp_path / "stored.parquet")
    assert len(read_scene(tmp_path / "stored.parquet").points) == 60


@pytest.mark.parametrize("noise", [0, 0.001, 0.02])
def test_people_who_stand_are_not_doubted(read, noise):
    places = np.random.default_rng(0).normal(0, noise, (60, 2))
    assert len(read("time,x,y\n" + lines(lambda t, i: f"{t},{places[i, 0]},{places[i, 1]}")).points) == 60


def test_two_people_side_by_side_under_an_unknown_id_column_are_not_one(read):
    """Their rows take turns, and no step from one to the other is too fast for one person."""
    text = "time,tag,x,y\n" + lines(lambda t, i: f"{3 * t:.1f},{'ab'[i % 2]},{1.2 * t:.2f},{0.6 * (i % 2)}")
    with pytest.raises(AlongsideError, match="--columns agent=tag"):
        read(text)
    assert len(read(text, columns="agent=tag").agents) == 2
    one = "time,foot,x,y\n" + lines(lambda t, i: f"{3 * t:.1f},{'lr'[i % 2]},{3 * t:.2f},0")
    assert len(read(one).agents) == 1
