import json
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from dataset_scenes import scene_of, seconds, track

from alongside import load_predictor, write_scene
from alongside.training.networks import eth_ucy

BENCHMARK = "predict benchmark eth-ucy eight"


def walkers(seed, **meta):
    random, time = np.random.default_rng(seed), seconds(40, 2.5)
    paths = random.normal([0.4, 0.1], 0.05, (2, len(time), 2)).cumsum(axis=1)
    return scene_of(*(track(str(n), time, *(path + n).T) for n, path in enumerate(paths)), **meta)


def brief_walkers(seed, **meta):
    """In view only at the start and the end, since each window takes a network milliseconds."""
    tracks = walkers(seed).tracks.filter(~pl.col("time").is_between(9, 31.9))
    return scene_of(tracks, track("cart", seconds(40, 2.5), 50, 50, "other"), **meta)


@pytest.fixture(autouse=True)
def files(alongside):
    for seed, name in enumerate(eth_ucy.FILES):
        write_scene(walkers(seed), f"eight/{name}.parquet")


def test_score_prints_tables_or_json(alongside):
    status, out, _ = alongside("predict score eight --predictor static")
    assert status == 0
    assert "1,312 samples of 16 people" in out
    assert re.search(r"cv +static\s+─+\s+Most likely prediction: ADE", out)
    found = json.loads(alongside("predict score eight/biwi_eth.parquet --json")[1])
    assert found["overall"] == found["scenes"]["biwi_eth"]
    assert found["overall"]["cv"]["ade"].keys() == {"value", "low", "high"}


def test_the_benchmarks_average_is_plain(alongside):
    row = json.loads(alongside(f"{BENCHMARK} --json")[1])["rows"]["cv"]
    assert [one["samples"] for one in row.values()] == [164, 164, 328, 164, 164, 984]
    assert row["average"]["fde"]["value"] == pytest.approx(
        np.mean([row[f]["fde"]["value"] for f in eth_ucy.FOLDS])
    )
    assert not Path("runs").exists()


def test_table_vi_trains_each_fold_on_the_others_and_keeps_its_scores(alongside):
    pytest.importorskip("torch")
    for seed, name in enumerate(eth_ucy.FILES):
        write_scene(brief_walkers(seed), f"eight/{name}.parquet", force=True)
    for seed, split in enumerate(("train", "test"), 20):
        write_scene(brief_walkers(seed, split=split), f"more/{split}.parquet")
    line = f"{BENCHMARK} --workers 1 --model ddl --steps 1 --extra more"
    status, out, err = alongside(f"{line} --json")
    assert status == 0, err
    rows = json.loads(out)["rows"]
    assert list(rows) == ["cv", "ddl folds", "ddl folds with extra"]
    assert all(row["extra"]["samples"] == 12 for row in rows.values())
    assert not any(score["trained_on"] for row in rows.values() for score in row.values())
    others = set(eth_ucy.FILES) - {"students001", "students003"}
    plain, more = (f"runs/eth-ucy/univ/{name}.safetensors" for name in ("ddl", "ddl-with-extra"))
    assert load_predictor(plain).card.trained_on.keys() == others
    assert load_predictor(more).card.trained_on.keys() == {*others, "extra/train"}

    scored = json.loads(alongside(f"predict score eight more --predictor {more} --json")[1])
    assert scored["overall"][more]["trained_on"].keys() == {*others, "train"}
    again = json.loads(alongside(f"{line} --json")[1])["rows"]
    assert again["ddl folds"] == rows["ddl folds"]  # even the latency
    status, _, err = alongside(f"{line} --seed 1")
    assert status == 2
    assert "--force" in err


def test_extra_data_without_a_split_is_cut_in_time(alongside):
    write_scene(walkers(30), "more.parquet")
    status, out, _ = alongside(f"{BENCHMARK} --extra more.parquet")
    assert status == 0
    assert "the last 20% of each scene" in out
    assert re.search(r"samples .* 984 +4\b", out)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--steps 5", "Add --model"),
        ("--workers 2", "Add --model"),
        ("--force", "Add --model"),
        ("--model sfm", "hst, ddl"),
        ("--predictor none", "nobody"),
        ("--fps 9", "--extra"),
    ],
)
def test_mistakes_are_refused(alongside, options, message):
    status, _, err = alongside(f"{BENCHMARK} {options}")
    assert status == 2
    assert message in err


def test_a_missing_file_is_named(alongside):
    Path("eight/uni_examples.parquet").unlink()
    status, _, err = alongside(BENCHMARK)
    assert status == 2
    assert "lacks uni_examples" in err


@pytest.mark.parametrize(("line", "module"), [("predict score eight", "scored"), (BENCHMARK, "benchmarked")])
def test_a_predictor_beside_the_user_is_found(alongside, line, module):
    Path(f"{module}.py").write_text("from alongside.predict.baselines import Static")
    status, out, err = alongside(f"{line} --predictor {module}:Static")
    assert (status, f"{module}:Static" in out) == (0, True), err
