import math
from datetime import datetime

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from alongside import AlongsideError, read_scene, read_scenes

TRACKS = [(0.0, "a", 1.0, 2.0), (0.5, "a", 1.5, 2.25), (0.0, "b", 4.0, 0.0), (0.5, "b", 4.0, 0.5)]
START = 1_769_868_309  # 2026-01-31 14:05:09 UTC


def body(line):
    return "".join(line(*row) + "\n" for row in TRACKS)


PLAIN = body("{},{},{},{}".format)
CLEAN = "time,id,x,y\n" + PLAIN
SAVED = {
    "clean": (CLEAN, {}),
    "other names": ("T (s),Track_ID,pos.x,Position Y\n" + PLAIN, {}),
    "German spreadsheet": ("\ufeffTIME;ID;X;Y\r\n" + body("{};{};{};{}\r".format).replace(".", ","), {}),
    "titles, blank rows and margins": ("2026\nHall,2,3\n\n," + CLEAN.replace("\n", ",,\n,,,,,,\n,"), {}),
    "unsorted": ("time,id,x,y\n" + "".join(reversed(PLAIN.splitlines(keepends=True))), {}),
    "padded and quoted": ("time, id, x, y\n" + body('{}, "{}" , {} , {}'.format), {}),
    "numbers in a text": ("time\tid\tx\ty\trole\n" + body("{}\t{}\t{}\t{}\tGroup 3".format), {}),
    "pandas index": (",time,id,x,y\n" + body("7,{},{},{},{}".format), {}),
    "units in names": (
        "time_ms\tid\tx [mm]\ty [mm]\n" + body(lambda t, i, x, y: f"{t * 1e3}\t{i}\t{x * 1e3}\t{y * 1e3}"),
        {},
    ),
    "units in a row": (
        "time,id,x,y\nms,,cm,cm\n" + body(lambda t, i, x, y: f"{t * 1e3},{i},{x * 100},{y * 100}"),
        {},
    ),
    "frames": ("frame id x y\n" + body(lambda t, i, x, y: f"{t * 30:.0f} {i} {x} {y}"), {"fps": 30}),
    "own names": ("when,who,east,north\n" + PLAIN, {"columns": "time=when, id=who, x=east, y=north"}),
    "own names as a mapping": ("time,id,y,x\n" + PLAIN, {"columns": {"x": "y", "y": "x"}}),
    "row names of R": ('"time" "id" "x" "y"\n' + body('"7" {} "{}" {} {}'.format), {}),
    "units between spaces": (
        "time (s) id x [cm] y [cm]\n" + body(lambda t, i, x, y: f"{t} {i} {x * 100} {y * 100}"),
        {},
    ),
    "seconds and nanoseconds": (
        "secs,nsecs,id,x,y\n" + body(lambda t, i, x, y: f"{START},{t * 1e9:.0f},{i},{x},{y}"),
        {},
    ),
    "rostopic echo": (
        "%time,field.header.stamp,id,field.pose.position.x,field.pose.position.y\n"
        + body(lambda t, i, x, y: f"7,{t * 1e9:.0f},{i},{x},{y}"),
        {},
    ),
    "names that are patterns": ("time,id,x,y,^a$,*\n" + body("{},{},{},{},1,2".format), {}),
    "mostly lost": (CLEAN + "".join(f"{t},c,,\n{t},d,NaN,NaN\n" for t in range(150)), {}),
    "lost at first": ("time,id,x,y\n" + "".join(f"{t},c,,\n" for t in range(250)) + PLAIN, {}),
    "no header": (body("{},{},9,{},{}".format), {"columns": "time,id,_,x,y"}),
}
REFUSED = {
    "no x": ("time,id,east,y\n" + PLAIN, {}, "has the columns time, id, east, y.*--columns x=NAME"),
    "two x": ("time,id,x,y,world_x\n" + body("{},{},{},{},1".format), {}, "both x and world_x"),
    "no such column": (CLEAN, {"columns": "x=east"}, "no column 'east'"),
    "no ids": ("time,wer,x,y\n" + PLAIN, {}, "--columns agent=wer"),
    "repeated time": (CLEAN + "0.5,a,1,1\n", {}, "lines 3 and 6: Agent 'a' has two positions"),
    "text for a number": (CLEAN + "1,a,one,1\n", {}, "line 6: x must be a number, not 'one'"),
    "damaged first row": ("id,time,x,y\na,0:00:01,(1),(2)\n" + "a,0:00:02,1,1\n" * 3, {}, "line 2: x must"),
    "a cell too many": (CLEAN + "1,a,1,5,1\n", {}, "line 6: expected 4 cells"),
    "cut off": (CLEAN + "1,a,1", {}, "line 6.*cut off"),
    "millimetres": ("time,id,x,y\n0,a,0,0\n0.5,a,600,0\n", {}, "1200 m/s.*--unit"),
    "milliseconds": ("time,id,x,y\n0,a,0,0\n100,a,0.1,0\n", {}, "--columns time_ms=time"),
    "frames without a rate": ("frame,id,x,y\n0,a,0,0\n1,a,0.1,0\n", {}, "Give --fps"),
    "a rate for times": (CLEAN, {"fps": 10}, "Leave out --fps"),
    "two units": ("time,id,x_cm,y_cm\n" + PLAIN, {"unit": "mm"}, "cm and mm"),
    "pixels": ("time,id,x_px,y_px\n" + PLAIN, {}, "in pixels"),
    "degrees": ("time,id,x,y,heading\n0,a,0,0,90\n1,a,1,0,90\n", {}, "line 2.*yaw_deg"),
    "day or month": ("time,id,x,y\n01/02/2026 10:00:00,a,0,0\n", {}, "day or the month first"),
    "no date": ("time,id,x,y\n2026-01-31 10:00:00,a,0,0\nnoon,a,1,0\n", {}, "line 3: 'noon' is no time"),
    "no response": ("time,id,x,y,response\n0,a,0,0,scared\n", {}, "line 2: 'scared' is no response"),
    "no such robot": (CLEAN, {"robot": "c"}, "no agent 'c'. Its agents: a, b"),
    "decimal commas between commas": ("time,x,y\n0,5,25,2,50\n1,6,25,2,50\n", {}, "3 names.*5 cells"),
    "a name with a space": ("Badge ID time x y z\n7 0 5 2 1.7\n", {}, "6 names.*5 cells"),
    "a short first row": ("id,t,x,y\nann,0\nann,1,1,1\nann,2,2,1\n", {}, "line 2: expected 4 cells"),
    "a simulator's clock": ("%time,x,y\n1000000000,0,2\n1100000000,0.1,2\n", {}, "time_ns=time"),
    "no Unix time": ("t,x,y\n20260101100000,0,2\n20260101100001,1,2\n", {}, "line 2.*time_ns=t"),
    "midnight": ("t,x,y\n23:59:59,0,0\n00:00:00,1,0\n", {}, "line 3.*midnight"),
    "seconds on two dates": ("date,t,x,y\n2026-01-01,0,0,0\n2026-01-02,1,1,0\n", {}, "several dates"),
    "a year of two digits": ("t,x,y\n31.01.26 10:00:01,0,0\n", {}, "line 2.*is no time"),
    "feet": ("time,id,x,y\ns,,ft,ft\n" + PLAIN, {}, "x is in 'ft'"),
    "thousands": ("t\tx_mm\ty_mm\n0\t1,000\t2,000\n0.1\t1,110\t2,000\n", {}, "thousands"),
    "metres as millimetres": (CLEAN, {"unit": "mm"}, "read in mm"),
    "a rate for the chosen time": ("frame,t,x,y\n1,0.5,0,0\n", {"columns": "time=t", "fps": 9}, "Leave out"),
    "no rate for the chosen frame": ("f,t,x,y\n1,0.5,0,0\n", {"columns": "frame=f"}, "Give --fps"),
    "always lost": ("t,x,y,z\n0,,,1\n1,,,1\n", {}, "no position of anyone"),
    "no use": (CLEAN, {"sheet": "2"}, "no use for --sheet"),
}


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "walk.csv").write_bytes(text.encode())
        return read_scene(tmp_path / "walk.csv", **options)

    return read


def points(scene):
    return scene.tracks.select("time", "agent", "x", "y").rows()


@pytest.mark.parametrize(("text", "options"), SAVED.values(), ids=SAVED)
def test_every_way_of_saving_gives_the_same_scene(read, text, options):
    assert points(read(text, **options)) == TRACKS


@pytest.mark.parametrize(("text", "options", "message"), REFUSED.values(), ids=REFUSED)
def test_what_is_damaged_or_ambiguous_is_refused(read, text, options, message):
    with pytest.raises(AlongsideError, match=f"walk.csv.*{message}"):
        read(text, **options)


@pytest.mark.parametrize(
    ("first", "second", "start_ns"),
    [
        (f"{START}.000000001", f"{START}.500000001", START * 10**9 + 1),
        (f"{START}000", f"{START}500", START * 10**9),
        (f"{START}000001", f"{START}500001", START * 10**9 + 1000),
        (f"{START}000000001", f"{START}500000001", START * 10**9 + 1),
        ("2026-01-31T14:05:09.000000001Z", "2026-01-31T14:05:09.500000001Z", START * 10**9 + 1),
        ("2026-01-31 15:05:09+01:00", "2026-01-31 15:05:09.5+01:00", START * 10**9),
        ("31.01.2026 14:05:09", '"31.01.2026 14:05:09,500"', START * 10**9),
        ("1/31/2026 2:05:09 PM", "1/31/2026 2:05:09.5 PM", START * 10**9),
        ("31 Jan 2026 14:05:09", "31 Jan 2026 14:05:09.5", START * 10**9),
        ("14:05:09", "14:05:09.5", START % 86400 * 10**9),
    ],
)
def test_clocks_keep_their_nanoseconds(read, first, second, start_ns):
    scene = read(f"time,id,x,y\n{first},a,0,0\n{second},a,0.5,0\n")
    assert (scene.start_ns, scene.tracks["time"].to_list()) == (start_ns, [0, 0.5])


def test_labels_go_to_the_agents_and_other_columns_stay(read):
    scene = read(
        "t,id,x,y,yaw_deg,class,Response,group,note,line\n"
        '0,1.0,0,0,90,Pedestrian,Neutral,3.0,"left, then right",5\n'
        "1,1.0,1,0,,Pedestrian,Attractive,3.0,,6\n"
        "2,1.0,2,0,,Pedestrian,Neutral,3.0,,7\n"
        "3,1.0,,,,Pedestrian,Neutral,3.0,,8\n"
        "0,2.0,0,0,,Bike,,,,9\n"
        "0,3.0,0,0,,Robot,,,,9\n"
    )
    assert scene.agents.select("agent", "kind", "class", "response", "response_origin", "group").rows() == [
        ("1", "person", "Pedestrian", "attraction", "data", "3"),
        ("2", "other", "Bike", None, None, None),
        ("3", "robot", "Robot", None, None, None),
    ]
    assert scene.tracks.select("yaw", "note", "line_").row(0) == (math.pi / 2, "left, then right", 5)
    assert scene.meta.left_out == {"no position": 1}


def test_a_robot_beside_each_row_or_named_by_the_user(read):
    scene = read("time,id,x,y,robot_x,robot_y\n" + body(lambda t, i, x, y: f"{t},{i},{x},{y},{t},7"))
    assert points(scene) == [*TRACKS, (0, "robot", 0, 7), (0.5, "robot", 0.5, 7)]
    assert scene.agents["kind"].to_list() == ["person", "person", "robot"]
    assert read(CLEAN, robot="b").tracks["kind"].to_list() == ["person", "person", "robot", "robot"]


def test_a_robot_keeps_its_own_unit_and_its_points_beside_the_lost(read):
    scene = read("t,id,x,y,robot_x_mm,robot_y_mm\n0,a,,,1000,0\n0.5,a,1,2,1500,0\n")
    assert points(scene) == [(0.5, "a", 1, 2), (0, "robot", 1, 0), (0.5, "robot", 1.5, 0)]


def test_a_date_in_its_own_column(read):
    scene = read("date,time,x,y\n2026-01-31,23:59:59,0,0\n2026-02-01,00:00:00,1,0\n")
    assert (scene.start_ns, scene.tracks["time"].to_list()) == (1_769_903_999 * 10**9, [0, 1])


def test_a_first_row_that_counts_up_below_a_header(read):
    assert points(read("t,x,y\n0,1,2\n")) == [(0, "walk", 1, 2)]


def test_the_sign_for_degrees(read):
    assert read("t,x,y,heading (°)\n0,0,0,5\n").tracks["yaw"][0] == math.radians(5)


def test_kinds_where_nobody_is_called_a_person(read):
    kinds = {"no robot": "person", "with robot": "person", "Robot 1": "robot", "car": "other"}
    scene = read("t,id,x,y,type\n" + "".join(f"0,{at},0,0,{word}\n" for at, word in enumerate(kinds)))
    assert dict(scene.agents.select("class", "kind").rows()) == kinds


def test_own_columns_keep_their_types(read, tmp_path):
    own = pl.DataFrame({"ok": [True, None], "code": ["007", "010"], "pair": ["1,2", "3,4"], "count": [0, 5]})
    frame = own.with_columns(t=pl.Series([0, 1]), x=pl.Series([0, 1]), y=0)
    assert read(frame.write_csv()).tracks.select(own.columns).equals(own)
    frame = frame.with_columns(near=pl.Series([[1], [2, 3]]), digits=pl.Series(["1", "2"]))
    frame.write_parquet(tmp_path / "a.parquet")
    kept = [*own.columns, "near", "digits"]
    assert read_scene(tmp_path / "a.parquet").tracks.select(kept).equals(frame.select(kept))
    frame.clear().write_parquet(tmp_path / "a.parquet")
    with pytest.raises(AlongsideError, match="has no rows"):
        read_scene(tmp_path / "a.parquet")


def test_a_workbook_with_times_of_day(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"default_date_format": "hh:mm:ss"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["time", "x", "y"])
        for second in range(3):
            sheet.write_row(second + 1, 0, [datetime(2026, 1, 1, 10, 0, second).time(), second, 0])
    scene = read_scene(tmp_path / "a.xlsx")
    assert (scene.start_ns, scene.tracks["time"].to_list()) == (36_000 * 10**9, [0, 1, 2])


def test_parquet_with_typed_columns(tmp_path):
    frame = pl.DataFrame(TRACKS, ["time", "ID", "x", "y"], orient="row")
    stamps = pl.from_epoch((pl.col("time") * 1e9).cast(int) + START * 10**9 + 1, "ns")
    frame.with_columns(stamps.alias("time"), pl.col("ID").cast(pl.Categorical)).write_parquet(
        tmp_path / "a.parquet"
    )
    scene = read_scene(tmp_path / "a.parquet")
    assert (points(scene), scene.start_ns) == (TRACKS, START * 10**9 + 1)


def test_workbooks_with_titles_dates_and_several_sheets(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"default_date_format": "dd/mm/yy hh:mm:ss"}) as book:
        book.add_worksheet("Notes").write(0, 0, "Recorded in the hall")
        for name in ("Day 1", "Day 2"):
            sheet = book.add_worksheet(name)
            sheet.write(1, 1, "Tracks")
            sheet.write_row(3, 1, ["Time", "Id", "X", "Y"])
            for row, (time, *rest) in enumerate(TRACKS, 4):
                sheet.write_row(row, 1, [datetime(2026, 1, 31, 14, 5, 9, int(time * 1e6)), *rest])
        sheet.write(6, 3, "?")
    scene = read_scene(tmp_path / "a.xlsx", sheet="Day 1")
    assert (points(scene), scene.start_ns) == (TRACKS, START * 10**9)
    with pytest.raises(AlongsideError, match="line 7: x must be a number"):
        read_scene(tmp_path / "a.xlsx", sheet="Day 2")
    with pytest.raises(AlongsideError, match=r"Day 1, Day 2.*--sheet"):
        read_scene(tmp_path / "a.xlsx")


def test_columns_choose_the_files_of_a_folder(tmp_path):
    (tmp_path / "a.csv").write_text("time,id,east,north\n" + PLAIN)
    (tmp_path / "ages.csv").write_text("id,age,height\n1,30,1.8\n")
    others = []
    assert list(read_scenes(tmp_path, columns="x=east,y=north", on_other_file=others.append)) == ["a"]
    assert others == [tmp_path / "ages.csv"]


@given(
    st.lists(st.tuples(st.floats(-1e6, 1e6), st.floats(-1e6, 1e6)), min_size=1, max_size=30),
    st.sampled_from([(",", "."), (";", ","), ("\t", ","), ("\t", "."), ("  ", "."), ("|", ".")]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
)
def test_numbers_come_back_exactly(tmp_path_factory, positions, marks, end):
    lines = ["time id x y", *(f"0.5 {i:02}a {x!r} {y!r}" for i, (x, y) in enumerate(positions)), ""]
    path = tmp_path_factory.getbasetemp() / "exact.csv"
    path.write_bytes(end.join(lines).replace(".", marks[1]).replace(" ", marks[0]).encode())
    np.testing.assert_array_equal(read_scene(path).tracks.select("x", "y"), positions)
