import polars as pl
import pytest

from alongside import AlongsideError, Scene, read_scene, read_scenes
from alongside.formats import export_scene, export_scenes

TRACKS = pl.DataFrame({"time": [0, 0.4], "agent": "1", "x": [0, 0.5], "y": 0.0}, strict=False)


def test_an_empty_scene_is_skipped_with_a_note(tmp_path):
    scene, empty, out = Scene(TRACKS), Scene(TRACKS.clear()), tmp_path / "out"
    export_scenes({"a": scene, "b": scene}, out, "csv")
    notes = export_scenes({"a": scene, "b": empty}, out, "csv", force=True)
    assert notes == [f"{out / 'b.csv'} is not written. The scene has no track. Write it as .parquet."]
    assert list(read_scenes(out)) == ["a"]
    with pytest.raises(AlongsideError, match=r"b\.csv is not written"):
        export_scenes({"b": empty}, out, "csv", force=True)
    assert list(read_scenes(out)) == ["a"]


def test_a_clock_before_1970_reads_back_from_peroi(tmp_path):
    export_scene(Scene(TRACKS, start_ns=-2 * 10**18), tmp_path / "a.csv", "peroi")
    assert read_scene(tmp_path / "a.csv").start_ns == 946_684_800 * 10**9
