import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from alongside import read_scene, read_scenes
from alongside.formats import download


@pytest.fixture(autouse=True)
def hall(tmp_path):
    """A robot stands at the origin. 1 swerves round it, 2 and 3 pass together, and 4 runs."""
    time = np.arange(0, 12, 0.1)
    x = 1.3 * time - 9
    paths = {"1": (x, 1.2 * np.exp(-(x**2) / 4)), "2": (x, 5), "3": (x, 5.7), "4": (3 * x, 9), "hsr": (0, 0)}
    tracks = [pl.DataFrame({"time": time, "id": name, "x": x, "y": y}) for name, (x, y) in paths.items()]
    (tmp_path / "site/day2").mkdir(parents=True)
    for name in ("hall.csv", "site/hall.csv", "site/day2/hall.csv"):
        pl.concat(tracks, how="vertical_relaxed").write_csv(tmp_path / name)
    (tmp_path / "site/notes.txt").write_text("Rain")


def as_json(alongside, line):
    status, output, _ = alongside(f"data {line} --json")
    assert status == 0
    return json.loads(output)


def test_curate_then_label_then_convert_then_describe(alongside):
    curated = as_json(alongside, "curate hall.csv --robot hsr --out clean.parquet")
    assert [(rule, one["agent"]) for rule, some in curated["removed"].items() for one in some] == [
        ("speed", "4")
    ]

    labelled = as_json(alongside, "label clean.parquet --out labelled.parquet")
    assert labelled["responses"] == {"heuristic": {"avoidance": 1, "neutral": 2, "attraction": 0}}
    assert (labelled["groups"], labelled["people_in_groups"], labelled["agreement"]) == (1, 2, None)
    steps = [step.name for step in read_scene("labelled.parquet").meta.steps]
    assert steps == ["read", "name robots", "curate", "label_responses", "detect_groups"]

    assert as_json(alongside, "convert labelled.parquet --out peroi.csv --to peroi")["notes"]
    described = as_json(alongside, "info peroi.csv")
    assert (described["counts"]["people"], described["influence"]["influenced"]) == (3, 1)
    assert described["people"]["median_speed"] == pytest.approx(1.3)


def test_the_tables_say_what_was_removed_and_how_labels_agree(alongside):
    _, output, _ = alongside("data curate hall.csv --robot hsr --set max_pause=none")
    rows = [line.split() for line in output.splitlines()]
    assert ["speed", "2.7", "m/s", "1", "4"] in rows
    assert ["lingering", "off", "0"] in rows
    assert sorted(path.name for path in Path().iterdir()) == ["hall.csv", "site"]

    pl.read_csv("hall.csv", infer_schema=False).with_columns(response=pl.lit("neutral")).write_csv("hall.csv")
    assert "agree on 75.0% of 4 tracks" in alongside("data label hall.csv --robot hsr")[1]
    assert "agree on 100.0%" in alongside("data label hall.csv --robot hsr --set zone=0.5")[1]


def test_compare_writes_a_report_and_names_what_it_passed_over(alongside):
    status, output, messages = alongside("data compare hall.csv site --out both.html")
    assert (status, messages) == (0, "site: not read as scenes: notes.txt.\n")
    assert "hall vs site" in output
    assert "hall vs site" in Path("both.html").read_text()


def test_a_folder_is_replaced_only_by_force_and_keeps_the_users_files(alongside):
    assert alongside("data convert site --out copy")[0] == 0
    assert list(read_scenes("copy")) == ["day2/hall", "hall"]
    assert "--force" in alongside("data convert site --out copy")[2]

    Path("copy/day2/mine.txt").write_text("mine")
    assert "mine.txt is no part" in alongside("data convert hall.csv --out copy --force")[2]
    Path("copy/day2/mine.txt").rename("copy/mine.txt")
    assert alongside("data convert hall.csv --out copy --to csv --force")[0] == 0
    assert sorted(path.name for path in Path("copy").iterdir()) == [".scenes", "hall.csv", "mine.txt"]


def test_a_map_alone_and_as_the_workspace_of_tracks(alongside):
    Path("map.pgm").write_bytes(b"P5 2 1 255\n\xfe\x00")
    Path("map.yaml").write_text(
        "image: map.pgm\nresolution: 4\norigin: [0, 0, 0]\nnegate: 0\n"
        "occupied_thresh: 0.65\nfree_thresh: 0.196\n"
    )
    assert read_scene("map.yaml").workspace.boundary.bounds == (0, 0, 4, 4)
    assert as_json(alongside, "info map.yaml")["counts"]["points"] == 0
    alongside("data convert hall.csv --map map.yaml --out hall.parquet")
    assert read_scene("hall.parquet").workspace.boundary.area == 16


def test_get_shows_terms_credit_and_the_folder(alongside, monkeypatch):
    assert list(as_json(alongside, "get")) == ["eth-ucy", "eth-original", "navwareset"]
    monkeypatch.setattr(download, "_fetch", lambda file, *_: file.size)
    status, output, messages = alongside("data get eth-ucy --out here")
    assert status == 0
    assert "100/100" in messages
    assert all(part in output for part in ("Terms: UCY", "Credit: Pellegrini", "Folder: here"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("get zara", "eth-ucy"),
        ("get --out here", "Name the data set"),
        ("info absent.csv", "absent.csv does not exist"),
        ("info hall.csv --out hall.pdf", ".html"),
        ("info hall.csv --point hip", "no use for --point"),
        ("compare hall.csv", "two or more"),
        ("compare hall.csv ./hall.csv", "two or more"),
        ("convert hall.csv --out hall.csv", "--force"),
        ("convert hall.csv --out a.bag", "must end in"),
        ("convert site --out a.csv", "Give a folder"),
        ("convert hall.csv --out site", "something other"),
        ("curate hall.csv --to csv", "--out"),
        ("curate hall.csv --set speed=3", "max_speed"),
        ("label hall.csv --set epsilon=10", "radians"),
        ("label hall.csv --set zone=none", "zone must be"),
    ],
)
def test_a_mistake_exits_2_and_writes_nothing(alongside, line, message):
    before = sorted(Path().rglob("*"))
    status, output, messages = alongside(f"data {line}")
    assert (status, output, sorted(Path().rglob("*"))) == (2, "", before)
    assert message in messages.splitlines()[-1]
