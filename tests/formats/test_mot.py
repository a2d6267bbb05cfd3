import numpy as np
import polars as pl
import pytest

from alongside import AlongsideError, read_scene, read_scenes

WORLD = "1,4,100,50,20,60,1,2.0,3.0,0\n2,4,105,50,20,60,1,2.1,3.0,0\n3,4,110,50,20,60,1,-1,-1,-1\n"
RESULT = "1,4,100,50,20,60,0.9,-1,-1,-1\n2,4,105,50,20,60,0.8,-1,-1,-1\n"
CLASSES = "".join(
    f"1,{agent},100,50,20,60,{flag},{number},0.5\n"
    for agent, (flag, number) in enumerate([(1, 1), (0, 1), (0, 7), (0, 3), (0, 12)], 1)
)


@pytest.fixture
def write(tmp_path):
    def write(text, name="gt/gt.txt", info="[Sequence]\nname=hall\nframeRate=10\n"):
        path = tmp_path / "hall" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        (tmp_path / "hall/seqinfo.ini").write_text(info)
        return path

    return write


def test_world_columns_are_used_where_present(write):
    scene = read_scene(write(WORLD))
    assert scene.tracks.select("time", "agent", "x", "y").rows() == [(0, "4", 2, 3), (0.1, "4", 2.1, 3)]
    assert scene.meta.left_out == {"no position": 1}


@pytest.mark.parametrize("text", [WORLD, RESULT])
def test_a_camera_places_the_feet(write, text):
    tracks = read_scene(write(text), scale=0.02).tracks
    np.testing.assert_allclose(tracks.select("x", "y")[:2], [(2.2, -2.2), (2.3, -2.2)])


def test_feet_above_the_horizon_are_counted(write):
    camera = write("1 0 0\n0 0 100\n0 1 -60\n", "H.txt")
    scene = read_scene(write(RESULT + "3,4,100,0,20,50,1,-1,-1,-1\n"), homography=camera)
    np.testing.assert_allclose(scene.tracks.select("x", "y"), [(2.2, 2), (2.3, 2)])
    assert scene.meta.left_out == {"above the horizon": 1}


def test_classes_and_the_ignore_flag(write):
    scene = read_scene(write(CLASSES), scale=0.02)
    expected = [("1", "person", "pedestrian"), ("3", "person", "static person"), ("4", "other", "car")]
    assert scene.agents.select("agent", "kind", "class").rows() == expected
    assert scene.meta.left_out == {"flagged to be ignored": 1, "distractor, occluder, reflection or crowd": 1}


def test_labels_beside_the_file_name_its_classes(write):
    write("trolley\nPerson\n", "gt/labels.txt")
    scene = read_scene(write("1,1,100,50,20,60,1,1,1\n1,2,100,50,20,60,1,2,1\n"), scale=0.02)
    assert scene.agents.select("kind", "class").rows() == [("other", "trolley"), ("person", "Person")]


@pytest.mark.parametrize("end", ["", ",-1,-1", ",-1,-1,-1"])
def test_detections_are_not_tracks(write, tmp_path, end):
    write(WORLD)
    detections, others = write(f"1,-1,100,50,20,60,0.9{end}\n" * 3, "det/det.txt"), []
    assert list(read_scenes(tmp_path, on_other_file=others.append)) == ["hall"]
    assert detections in others
    with pytest.raises(AlongsideError, match=r"det\.txt holds detections"):
        read_scene(detections)


@pytest.mark.parametrize(
    ("text", "info", "options", "message"),
    [
        (WORLD, "", {}, "Give --fps"),
        (WORLD, "frameRate=fast", {}, "seqinfo.ini: frameRate must be"),
        (RESULT, "", {"fps": 10}, "pixels.*--homography"),
        (CLASSES, "", {"fps": 10}, "pixels.*--homography"),
        (RESULT, "", {"fps": 10, "scale": 0.02, "unit": "cm"}, "Leave out --unit"),
        (CLASSES.replace(",12,", ",14,"), "", {"fps": 10}, "line 5: class 14"),
        (WORLD + WORLD, "", {"fps": 10}, "lines 1 and 4"),
    ],
)
def test_mistakes_are_named(write, text, info, options, message):
    with pytest.raises(AlongsideError, match=message):
        read_scene(write(text, info=info), **options)


def test_the_real_sequence_agrees_with_numpy(data):
    [(name, scene)] = read_scenes(data / "mot15", fps=7).items()
    rows = np.loadtxt(data / "mot15" / name / "gt/gt.txt", delimiter=",")
    expected = (rows[rows[:, 6] != 0][:, [0, 1, 7, 8]] - [1, 0, 0, 0]) / [7, 1, 1, 1]
    found = scene.tracks.select("time", pl.col("agent").cast(int), "x", "y").sort("time", "agent")
    np.testing.assert_allclose(found, sorted(expected.tolist()))
    assert sum(scene.meta.left_out.values()) == len(rows) - len(expected)
