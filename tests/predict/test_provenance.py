import numpy as np
import polars as pl
import pytest
from dataset_scenes import scene_of, seconds, track

from alongside import Scene, read_scene, read_scenes
from alongside.files.model_file import Card, Sketch, read_model, write_model
from alongside.predict.baselines import ConstantVelocity
from alongside.predict.provenance import overlap, sketch
from alongside.predict.scoring import score_predictors
from alongside.predict.windows import split_in_time
from alongside.report.prediction_tables import score_tables


def corridor(seed, people=60):
    """Everyone takes nearly the same way, at nearly the same speed."""
    random, time = np.random.default_rng(seed), seconds(12)

    def walk(person):
        speed, side, sway, phase = random.normal([1.3, 0, 0.2, 0], [0.1, 0.3, 0.05, 2])
        return track(str(person), time + 5 * person, speed * time, side + sway * np.sin(time + phase))

    return scene_of(*map(walk, range(people)))


def test_walks_are_known_after_conversion_and_in_part():
    scene, other = corridor(0), corridor(1)
    seen = sketch({"any name": scene})
    converted = scene.tracks.filter((10 * pl.col("time")).round() % 4 == 0).with_columns(
        pl.col("x", "y").round(2), pl.col("time") + 1000, agent="other " + pl.col("agent")
    )
    mixed = Scene(pl.concat([other.tracks, converted.filter(pl.col("time") < 1040)]))
    assert overlap(seen, scene) == "this scene"
    assert overlap(seen, Scene(converted)) == overlap(seen, mixed) == "some or all of these walks"
    assert overlap(seen, other) is overlap(Sketch(), scene) is None


def test_the_rest_of_a_recording_is_held_out():
    first, rest = split_in_time(corridor(0))
    assert overlap(sketch({"first": first}), rest) is None


def test_a_sketch_is_small_and_is_stored(tmp_path):
    scene = corridor(0, people=400)
    card = Card(model="hst", seen=sketch({"hall": scene}))
    write_model(tmp_path / "model", card, {})
    assert (tmp_path / "model").stat().st_size < 33_000
    assert read_model(tmp_path / "model")[0] == card
    assert overlap(card.seen, split_in_time(scene, 0.02)[0])
    assert overlap(card.seen, corridor(1, people=400)) is None


def test_scores_say_what_was_not_held_out():
    scenes, predictor = {"old": corridor(0, 3), "new": corridor(1, 3)}, ConstantVelocity()
    predictor.card = Card(model="hst", seen=sketch({"renamed": scenes["old"]}))
    scores = score_predictors(scenes, {"mine": predictor})
    assert scores.overall["mine"].trained_on == {"old": "this scene"}
    overall, by_scene = score_tables(scores)
    assert overall.header == ["", "cv", "mine*"]
    assert "Not held out: mine was trained on old" in overall.note
    assert [row[1] for row in by_scene.rows] == ["cv", "mine*", "cv", "mine"]


@pytest.mark.parametrize(
    ("name", "copy", "options"),
    [
        ("biwi_eth", "eth_original/seq_eth/obsmat.txt", {}),
        ("biwi_hotel", "eth_original/seq_hotel/obsmat.txt", {}),
        ("biwi_hotel", "trajnetpp/biwi_hotel.ndjson", {}),
        ("crowds_zara01", "trajnetpp/crowds_zara01.ndjson", {}),
        ("crowds_zara02", "ucy_original/zara02/annotation.vsp", {}),
        ("students001", "ucy_original/students01/annotation.vsp", {"scale": 0.02}),
        ("students003", "ucy_original/students03/obsmat.txt", {}),
    ],
)
def test_public_copies_are_known_both_ways_and_no_other_recording_is(data, name, copy, options):
    scenes, copy = read_scenes(data / "eth_ucy"), read_scene(data / copy, **options)
    assert overlap(sketch({name: split_in_time(scenes[name])[0]}), copy)
    seen = sketch({"copy": copy})
    assert [other for other, scene in scenes.items() if overlap(seen, scene)] == [name]
