import json
import math
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from alongside import AlongsideError, Scene, Workspace, read_scene, write_scene
from alongside.world.categories import KINDS
from alongside.world.meta import Meta, Step

VERSION_1 = Path(__file__).with_name("version_1.parquet")
KEY = "alongside.scene"
FINITE = st.floats(allow_nan=False, allow_infinity=False)
TEXT = st.text(max_size=5)


@st.composite
def scenes(draw):
    names = draw(st.lists(TEXT, min_size=1, max_size=3, unique=True))
    point = st.tuples(st.floats(-1e10, 1e10), st.sampled_from(names), FINITE, FINITE, st.none() | FINITE)
    tracks = pl.DataFrame(
        draw(st.lists(point, max_size=6, unique_by=lambda row: row[:2])),
        schema={"time": float, "agent": str, "x": float, "y": float, "yaw": float},
        orient="row",
    )
    details = st.tuples(st.sampled_from(KINDS), st.none() | st.lists(FINITE, min_size=2, max_size=2))
    agents = pl.DataFrame(
        [(name, *draw(details), draw(st.dates())) for name in names],
        schema={"agent": str, "kind": str, "goal": pl.List(float), "seen_on": pl.Date},
        orient="row",
    )
    arguments = draw(st.dictionaries(TEXT, st.none() | st.integers() | st.floats(allow_nan=False) | TEXT))
    room = st.floats(1, 1e7).map(lambda side: Workspace.box(0, 0, side, side, [[(0.1, side / 3)]]))
    return Scene(
        tracks,
        agents,
        start_ns=draw(st.integers(-(2**63), 2**63 - 1)),
        meta=Meta(site=draw(st.none() | TEXT), steps=[Step(name="made", arguments=arguments)]),
        workspace=draw(st.none() | st.just(Workspace()) | room),
    )


@given(scene=scenes())
def test_a_scene_comes_back_bit_for_bit(tmp_path_factory, scene):
    path = tmp_path_factory.mktemp("stored") / "take [1]*.parquet"
    write_scene(scene, path)
    back = read_scene(path)
    assert_frame_equal(back.tracks, scene.tracks, check_exact=True)
    assert_frame_equal(back.agents, scene.agents, check_exact=True)
    assert (back.start_ns, back.meta, back.workspace) == (scene.start_ns, scene.meta, scene.workspace)


def test_step_arguments_may_be_numpy_values_paths_or_infinite(tmp_path):
    given = {"seed": np.int64(2), "origin": np.array([1.0, 2.0]), "file": Path("a.txt"), "limit": math.inf}
    meta = Meta(steps=[Step(name="cut", arguments=given)])
    write_scene(Scene(read_scene(VERSION_1).tracks, meta=meta), tmp_path / "s")
    stored = read_scene(tmp_path / "s").meta.steps[0].arguments
    assert stored == {"seed": 2, "origin": [1, 2], "file": "a.txt", "limit": math.inf}


def test_a_file_of_version_1_opens_whole():
    """Every later release must pass this with the file as it is: never write it again."""
    scene = read_scene(VERSION_1)
    assert scene.tracks.columns == ["time", "agent", "kind", "x", "y", "yaw", "confidence"]
    assert scene.tracks.rows() == [
        (0.0, "7", "person", 3.0, 1.0, None, 0.9),
        (0.4, "7", "person", 2.5, 1.1, None, 0.8),
        (0.0, "robot", "robot", 0.5, 1.0, 0.0, None),
        (0.1, "robot", "robot", 0.6, 1.0, 0.25, None),
    ]
    columns = ["agent", "kind", "response", "group", "robot_type", "goal", "radius", "age"]
    assert scene.agents.select(columns).rows() == [
        ("7", "person", "avoidance", "pair", None, None, 0.25, 31),
        ("robot", "robot", None, None, "wheeled", [3.5, 1.0], 0.3, None),
    ]
    assert scene.start_ns == 1_700_000_000_123_456_789
    step = Step(name="read", arguments={"fps": 25.0, "unit": "m"})
    assert scene.meta == Meta(source="hall.txt", site="Zürich", condition="cv", steps=[step])
    assert scene.workspace == Workspace.box(0, 0, 4, 3, [[(1, 2), (2, 2), (2, 2.5)], [(3, 0), (3, 0.5)]])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 999, "meta": "laid out anew"}, "format version 999.*Upgrade"),
        ({"version": 0}, "damaged .at ..version"),
        ({"version": "new"}, "damaged .at ..version"),
        ({"start_ns": None}, "damaged .at ..start_ns"),
        ({"start_ns": 2**70}, "damaged .start_ns"),
        ({"agents": "AAAA"}, "damaged"),
        ({"workspace": {"boundary": "01", "obstacles": []}}, "damaged"),
    ],
)
def test_a_newer_or_damaged_header_names_the_file(tmp_path, changes, message):
    header = json.loads(pl.read_parquet_metadata(VERSION_1)[KEY]) | changes
    pl.read_parquet(VERSION_1).write_parquet(tmp_path / "odd", metadata={KEY: json.dumps(header)})
    with pytest.raises(AlongsideError, match=f"odd .*{message}"):
        read_scene(tmp_path / "odd")


@pytest.mark.parametrize("kept", [4, 500, -1])
def test_a_cut_off_file_says_so(tmp_path, kept):
    (tmp_path / "cut").write_bytes(VERSION_1.read_bytes()[:kept])
    with pytest.raises(AlongsideError, match="cut is missing, cut off or damaged"):
        read_scene(tmp_path / "cut")


def test_other_parquet_files_are_no_scenes(tmp_path):
    pl.read_parquet(VERSION_1).write_parquet(tmp_path / "plain")
    with pytest.raises(AlongsideError, match="not a stored scene"):
        read_scene(tmp_path / "plain", format="alongside")


def test_python_objects_cannot_be_stored(tmp_path):
    tracks = read_scene(VERSION_1).tracks.with_columns(handle=pl.Series([object()] * 4))
    with pytest.raises(AlongsideError, match="handle holds Python objects"):
        write_scene(Scene(tracks), tmp_path / "s")
