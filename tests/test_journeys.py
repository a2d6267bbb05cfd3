"""The commands of docs/journeys.md find what the examples' inputs were made to hold."""

import json
import runpy
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from snippets import ROOT, Shell, blocks, can_run, lines_of

from alongside import read_run, read_scene
from alongside.predict.scoring import score_predictors

MAKE_HALL, VIDEO, BAG, PLANNING, OWN, OWN_BY_NAME, CLIPS, LABELS, SCORES = map(
    lines_of, blocks(ROOT / "docs/journeys.md", "sh")
)
RESPONSES = {"avoids": "avoidance", "passes": "neutral", "visits": "attraction"}


@pytest.fixture
def shell(alongside):
    with Shell(alongside) as shell:
        yield shell


def test_a_video_and_a_bag_lead_to_a_planner_with_a_trained_model(shell):
    shell.run(*MAKE_HALL, *VIDEO, *BAG, *PLANNING)
    hall = runpy.run_path("examples/hall/make_data.py")
    for seed, (day, tolerance) in enumerate({"monday": 0.15, "tuesday": 1e-6}.items()):
        scene, truth = read_scene(f"labelled/{day}.parquet"), dict(hall["day"](seed))
        people = scene.tracks.filter(kind="person").sort("time").partition_by("agent")
        walkers = [(n, habit) for n, habit in enumerate(hall["VISITORS"]) if habit != "runs"]
        for (number, habit), track in zip(walkers, people, strict=True):
            places = [truth[round(time, 1)][number] for time in track["time"]]
            assert np.linalg.norm(track["x", "y"].to_numpy() - places, axis=1).mean() < tolerance
            assert scene.agents.filter(agent=track["agent"][0])["response"].item() == RESPONSES[habit]

    run = read_run("runs/hall")
    assert [one.controller for one in run.episodes if one.outcome == "success"] == [
        "hall.safetensors",
        "cv",
    ] * 2
    assert all(Path(report).is_file() for report in ("hall.html", "runs/hall/report.html"))
    scores = json.loads(shell.run("alongside predict score hall --predictor hall.safetensors --json"))
    seen = {
        day: bool(row["hall.safetensors"]["trained_on"])
        for day, row in scores["scenes"].items()
        if day != "robot"
    }
    assert seen == {"tuesday": True, "wednesday": False}


def test_an_own_predictor_and_cost_are_compared_in_under_30_lines(shell):
    shell.run(*OWN, *OWN_BY_NAME)
    assert len(Path("examples/own_predictor.py").read_text().splitlines()) < 30
    run = read_run("runs/mine")
    for episode in run.episodes:
        early = run.scene(episode).tracks.filter(pl.col("time") >= 2, kind="robot")["y"][0]
        assert (episode.outcome, early < -0.4) == ("success", episode.controller == "mine")

    # At 1 m/s, step k of the forecast falls short by 0.4 m × (k − Σ 0.95^i).
    time, steps = np.arange(20) * 0.4, np.arange(12)
    pl.DataFrame({"time": time, "x": time, "y": 0.0}).write_csv("straight.csv")
    mine = runpy.run_path("examples/own_predictor.py")["SlowingDown"]()
    score = score_predictors(read_scene("straight.csv"), {"mine": mine}).overall["mine"]
    assert score["ade"].value == pytest.approx(0.4 * np.cumsum(1 - 0.95**steps).mean())


def exported_events():
    (file,) = Path("kitchen/export/annotations").iterdir()
    return list(json.loads(file.read_text())["data"]["pair01"].values())


def test_two_recordings_lead_to_a_models_scores(shell):
    shell.run(*filter(can_run, CLIPS), *LABELS, *SCORES)
    assert [(one["labelled_by"], one["origin"]) for one in exported_events()] == [("script", "program")] * 3
    scores = json.loads(shell.run("alongside intent score --answers answers --json"))["strict"]
    assert [scores[name] for name in ("iou50_left", "iou50_right", "category", "cue")] == [1, 1, 1, 1]
    assert Path("scores.html").is_file()


@pytest.mark.models
def test_what_is_said_reaches_the_events_and_the_model(shell, data):
    """In the sample, "quality" begins at 8.37 s, and the clips begin at 2.7 s."""
    make, sync, transcribe = CLIPS
    speech = data / "whisperx_sample/audio_en.mp3"
    shell.run(f"{make} {speech}", sync, f"{transcribe} --model openai/whisper-tiny", *LABELS)
    for file in (files := list(Path("kitchen/recordings/pair01/transcripts").glob("*.json"))):
        starts = [
            one["start"] for one in json.loads(file.read_text())["word_segments"] if "quality" in one["word"]
        ]
        assert starts == [pytest.approx(8.374 - 2.7, abs=0.2)]
    assert len(files) == 2
    assert all("quality" in one["transcript_10s"] for one in exported_events())
    assert "quality" in shell.run(f"{SCORES[0]} --dry-run")
