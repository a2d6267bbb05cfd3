import csv
import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from polars.testing import assert_frame_equal

from alongside.errors import AlongsideError
from alongside.formats import read_scene
from alongside.formats.writing import WRITERS, export_scene
from alongside.world.categories import KINDS, RESPONSES
from alongside.world.scene import Scene
from alongside.world.timeline import Timeline
from alongside.world.workspace import Workspace

FEW = settings(max_examples=12)
UNIX = 1_737_975_949_224_000_000
NAMES = st.from_regex(r"[=+@#%-]?[a-cé0-9]([a-c0-9 ,;()']{0,4}[a-c)])?", fullmatch=True)
NUMBERS = st.integers(-5, 10**6).map(str)


def walk(agent, times, y=0.0, speed=1.0):
    times = np.asarray(times, float)
    return pl.DataFrame({"time": times, "agent": agent, "x": speed * times, "y": y + np.sin(times) / 3})


@st.composite
def scenes(draw, names=NUMBERS, kinds=("person",), step=None, starts=(0,)):
    """People who come and go, some with a gap in their track."""
    step = step or draw(st.sampled_from([0.02, 0.067, 0.4, 1.0]))
    ids = draw(st.lists(names, min_size=1, max_size=4, unique=True))
    tracks, agents = [], []
    for index, name in enumerate(ids):
        times = (draw(st.integers(0, 30)) * bool(index) + np.arange(draw(st.integers(25, 50)))) * step
        times[22:] += draw(st.sampled_from([0, 8]))
        tracks.append(walk(name, times.round(3), index, draw(st.floats(-2, 2))))
        agents.append((name, draw(st.sampled_from(kinds)), draw(st.sampled_from([None, *RESPONSES]))))
    agents = pl.DataFrame(agents, dict.fromkeys(["agent", "kind", "response"], pl.String), orient="row")
    return Scene(pl.concat(tracks), agents, start_ns=draw(st.sampled_from(starts)))


@pytest.fixture(scope="module")
def through(tmp_path_factory):
    def write_and_read(scene, format, **options):
        path = tmp_path_factory.mktemp("out") / f"scene{WRITERS[format].suffix}"
        notes = export_scene(scene, path, format)
        return read_scene(path, **options), " ".join(notes), path

    return write_and_read


def assert_same(first, second):
    assert_frame_equal(first, second, rel_tol=0, abs_tol=1e-9)


@pytest.mark.parametrize("format", ["alongside", "csv"])
@FEW
@given(scenes(NAMES, KINDS, starts=(0, UNIX + 123_457, 3_000_000_001)), st.none() | NAMES)
def test_the_full_forms_round_trip(through, format, scene, label):
    labels = scene.agents.with_columns(group=pl.lit(label, pl.String), robot_type=pl.lit(label, pl.String))
    tracks = scene.tracks.with_columns(yaw=pl.when(pl.col("time") > 0.1).then(pl.col("x").sin()), score=3)
    scene = Scene(tracks.cast({"score": pl.Int64}), labels, start_ns=scene.start_ns)
    back, notes, _ = through(scene, format)
    assert (back.start_ns, notes) == (scene.start_ns, "")
    assert_same(back.tracks, scene.tracks)
    assert_same(back.agents.select(scene.agents.columns), scene.agents)


@pytest.mark.parametrize("format", ["csv", "peroi"])
def test_no_cell_is_a_formula(through, format):
    tracks = pl.concat([walk("=SUM(A1)", range(5)), walk("r", range(5))]).with_columns(
        **{"=A2": pl.lit("+A3")}
    )
    agents = pl.DataFrame({"agent": ["r"], "kind": "robot", "robot_type": "@A4", "group": "-A5"})
    back, _, path = through(Scene(tracks, agents), format)
    cells = [cell for row in csv.reader(path.read_text().splitlines()) for cell in row]
    assert not [cell for cell in cells if cell.startswith(("=", "+", "@", "-A"))]
    assert "@A4" in back.agents["robot_type"]


def test_ids_that_a_cell_cannot_hold_stay_distinct(through):
    ids = ["7", "7.0", "NA", "a\nb", "a_b", " a", 'say "hi"', ""]
    back, notes, _ = through(Scene(pl.concat(walk(name, range(3)) for name in ids)), "csv")
    assert set(back.agents["agent"]) == {"7", "7.0_", "NA_", "a_b_", "a_b", "_a", 'say "hi"', "_"}
    assert "Changed in agent" in notes


def test_own_columns_are_not_mistaken_for_ours(through):
    scene = Scene(walk("a", range(4)).with_columns(px=9, heading=200, path=pl.lit([1, 2])))
    back, notes, _ = through(scene, "csv")
    assert back.tracks.columns[3:] == ["x", "y", "own_px", "own_heading"]
    assert "Not kept: path" in notes


@FEW
@given(scenes(starts=(0, UNIX)))
def test_peroi_round_trips(through, scene):
    robot = walk("HSR", scene.tracks["time"].unique().sort(), -1, 0.2).with_columns(kind=pl.lit("robot"))
    model = pl.DataFrame({"agent": "HSR", "robot_type": "HSR"})
    tracks, agents = (
        pl.concat(both, how="diagonal") for both in ([scene.tracks, robot], [scene.agents, model])
    )
    scene = Scene(tracks, agents, start_ns=scene.start_ns)
    back, notes, _ = through(scene, "peroi")
    assert_same(back.tracks, scene.tracks)
    assert_same(back.agents.select(scene.agents.columns), scene.agents)
    assert (back.start_ns, notes) == (UNIX, "") if scene.start_ns else "1 January 2000" in notes


def test_peroi_puts_the_robot_at_peoples_times_but_not_in_its_gaps(through):
    robots = [walk("a", [0, 0.5, 1, 6, 6.5], speed=2), walk("b", [0, 0.5])]
    people = [walk("ann", [0.25, 0.2501, 3, 6.25]), walk("7", [8, 8.5])]
    agents = pl.DataFrame({"agent": ["a", "b", "7"], "kind": ["robot", "robot", "person"]})
    agents = agents.with_columns(response=pl.Series([None, None, "neutral"]))
    back, notes, path = through(Scene(pl.concat(robots + people), agents), "peroi")
    assert pl.read_csv(path).filter(Pedestrian_ID=8)["X_Robot"].to_list() == [0.5, None, 12.5]
    assert back.agents["agent"].to_list() == ["7", "8", "robot"]
    for note in ("ann is 8", "same millisecond", "in view: b", "never seen with a robot", "rounded"):
        assert note in notes


@FEW
@given(scenes())
def test_peroi_needs_no_robot(through, scene):
    assert_same(through(scene, "peroi")[0].tracks, scene.tracks)


@pytest.mark.parametrize("format", ["eth_ucy", "trajnetpp"])
@FEW
@given(scenes(step=0.4))
def test_the_benchmark_forms_round_trip(through, format, scene):
    back, notes, _ = through(scene, format)
    assert_same(back.tracks, scene.tracks)
    assert "Resampled" not in notes


@FEW
@given(scenes())
def test_resampling_agrees_with_the_timeline(through, scene):
    back, _, _ = through(scene, "eth_ucy", fps=25)
    times = np.arange(250) * 0.4
    agents, positions, _ = Timeline(scene).at(times)
    agent, step = np.nonzero(np.isfinite(positions[..., 0].T))
    assert back.tracks["agent"].to_list() == [agents[index] for index in agent]
    expected = np.column_stack([times[step], positions[step, agent]])
    assert_allclose(back.tracks.select("time", "x", "y"), expected, atol=1e-9)


def test_the_benchmark_forms_say_what_they_lose(through):
    tracks = pl.concat([walk("ann", np.arange(40) / 10), walk("r", [0, 1]), walk("3", [0.5, 0.6])])
    agents = pl.DataFrame({"agent": ["r", "ann"], "kind": ["robot", None], "response": [None, "neutral"]})
    scene = Scene(tracks, agents, start_ns=UNIX, workspace=Workspace.box(0, 0, 9, 9))
    back, notes, _ = through(scene, "eth_ucy")
    assert back.agents["agent"].to_list() == ["4"]
    for note in (
        "left out: r.",
        "response, the workspace",
        "ann is 4",
        "clock",
        "0.4 s",
        "steps are left out: 1",
    ):
        assert note in notes


def test_trajnetpp_scenes_are_unbroken_runs_of_21_steps(through):
    steps = {"1": range(24), "2": range(20), "3": [*range(10), *range(20, 41)]}
    _, _, path = through(Scene(pl.concat(walk(p, np.array(s) * 0.4) for p, s in steps.items())), "trajnetpp")
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    windows = [tuple(line["scene"][key] for key in ("id", "p", "s", "e", "fps")) for line in lines[:3]]
    assert windows == [(0, 1, 0, 200, 2.5), (1, 1, 20, 220, 2.5), (2, 3, 200, 400, 2.5)]
    assert [list(line["track"]) for line in lines[3:]] == [["f", "p", "x", "y"]] * 75


@pytest.mark.parametrize("suffix", [".parquet", ".CSV", ".txt", ".ndjson"])
def test_the_suffix_decides_and_nothing_is_overwritten(tmp_path, suffix):
    scene, path = Scene(walk("1", np.arange(30) * 0.4)), tmp_path / f"out{suffix}"
    assert export_scene(scene, path) == []
    expected = {".parquet": None, ".CSV": "table", ".txt": "eth_ucy", ".ndjson": "trajnetpp"}[suffix]
    assert next((step.arguments["format"] for step in read_scene(path).meta.steps), None) == expected
    with pytest.raises(AlongsideError, match="--force"):
        export_scene(scene, path)
    export_scene(Scene(walk("2", np.arange(30) * 0.4)), path, force=True)
    assert read_scene(path).agents["agent"].to_list() == ["2"]


def test_a_refusal_leaves_nothing(tmp_path):
    scene = Scene(walk("r", range(3)).with_columns(kind=pl.lit("robot")))
    with pytest.raises(AlongsideError, match=r"out\.txt is not written.*no person"):
        export_scene(scene, tmp_path / "out.txt")
    with pytest.raises(AlongsideError, match=r"must end in one of \.parquet"):
        export_scene(scene, tmp_path / "out.xyz")
    assert not list(tmp_path.iterdir())


def test_real_eth_ucy_files_keep_their_frames_and_ids(data, through):
    for file in (data / "eth_ucy").glob("[a-z]*_*.txt"):
        _, notes, path = through(read_scene(file, fps=25), "eth_ucy")
        assert (sorted(np.loadtxt(path).tolist()), notes) == (sorted(np.loadtxt(file).tolist()), "")


def test_the_real_peroi_sample_is_written_as_released(data, through):
    file = data / "peroi" / "peroi_sample.csv"
    _, notes, path = through(read_scene(file), "peroi")
    ours, theirs = pl.read_csv(path), pl.read_csv(file)
    assert notes == ""
    assert_same(ours[1:], theirs[1:])  # the first increment is from a row that the sample lacks


@pytest.mark.parametrize("format", ["csv", "peroi"])
def test_the_heuristics_labels_never_read_back_as_the_datas(tmp_path, format):
    tracks = pl.DataFrame({"time": 0.0, "agent": ["1", "2", "robot"], "x": 1.0, "y": 2.0})
    agents = pl.DataFrame(
        {
            "agent": ["1", "2", "robot"],
            "kind": ["person", "person", "robot"],
            "response": ["neutral", "avoidance", None],
            "response_origin": ["data", "heuristic", None],
        }
    )
    export_scene(Scene(tracks, agents), tmp_path / "out.csv", format)
    assert read_scene(tmp_path / "out.csv").agents.select(agents.columns).equals(agents)
