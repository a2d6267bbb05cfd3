"""What `stride` gains by watching a site, and what that costs. See docs/site-memory.md.

python benchmarks/site_memory.py [accuracy] [changes] [cost] [towers] [--data DIR] [--folds DIR]
"""

import argparse
import os
import time
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
import polars as pl
from comfort import measure, share
from scipy.stats import bootstrap

from alongside import History, Scene, load_predictor, load_scenario, read_scene, read_scenes
from alongside.plan import PRESETS
from alongside.predict.scoring import score_predictors
from alongside.predict.scoring_measures import MEASURES
from alongside.predict.scoring_measures import measure as measure_forecast
from alongside.predict.splits import in_split
from alongside.predict.watching import in_sequence, watch_frame
from alongside.predict.windows import frames
from alongside.simulate import WithPlanner

# Each recording of ETH/UCY, with the fold that leaves it out.
FOLDS = {"biwi_eth": "eth", "biwi_hotel": "hotel", "students001": "univ", "students003": "univ"}
FOLDS |= {"crowds_zara01": "zara1", "crowds_zara02": "zara2"}
THOR = "thor_magni/combined/A.csv"
STANDING = 0.04  # m in each of the last three steps


def samples(model, scenes, watches):
    """A row for each sample: its measures, the seconds watched until then, and whether the person stands."""
    rows = []
    for sequence in in_sequence(scenes):
        predictor, start = load_predictor(model), 0.0
        for scene in sequence.values():
            for now, window in frames(scene):
                if watches:
                    watch_frame(predictor, start + now, window.history)
                if len(window.scored):
                    steps = np.diff(window.history.positions[window.scored, -4:], axis=1)
                    stands = (np.linalg.norm(steps, axis=-1) < STANDING).all(axis=1)
                    measures = measure_forecast(predictor.predict(window.history), window)
                    rows.append(np.column_stack([measures, np.full(len(stands), start + now), stands]))
            start += now + 2
    return pl.DataFrame(np.concatenate(rows), [*MEASURES, "seconds", "stands"], orient="row")


def accuracy(data, folds):
    scores = score_predictors(read_scene(data / THOR), "stride", online=True, from_minute=5).overall
    print(
        "THÖR-MAGNI from minute 5, ADE:", {name: round(one["ade"].value, 3) for name, one in scores.items()}
    )
    sets = {"THÖR-MAGNI": ("stride", {"": read_scene(data / THOR)})}
    for name, fold in FOLDS.items():
        model = folds / fold / "stride.safetensors" if folds else "stride"
        sets[name] = model, {"": read_scene(data / "eth_ucy" / f"{name}.txt")}
    for name, scene in in_split(read_scenes(data / "navwareset/selected_tracks"), "test").items():
        sets.setdefault(f"NavWareSet, {scene.meta.site}", ("stride", {}))[1][name] = scene
    print("| | ADE without, m | Watching | Best of 20 | Coverage: without | Watching | Standing (samples) |")
    print("|---" * 7 + "|")
    for name, (model, scenes) in sets.items():
        without, watching = (samples(model, scenes, watches) for watches in (False, True))
        changes = (f"{watching[one].mean() / without[one].mean() - 1:+.1%}" for one in ("ade", "best_ade"))
        late = [one.filter(pl.col("seconds") >= 120) for one in (without, watching)]
        standing = late[1].filter(stands=1)
        held = (f"{one['coverage'].mean():.0%}" if len(one) else "–" for one in (*late, standing))
        cells = " | ".join([f"{without['ade'].mean():.3f}", *changes, *held])
        print(f"| {name} | {cells} ({len(standing):,}) |", flush=True)


def changes(data, _):
    """After ten minutes, every position is moved or mirrored."""
    tracks, x, y = read_scene(data / THOR).tracks.filter(pl.col("time") < 900), pl.col("x"), pl.col("y")
    spans = [(-120, 0), (0, 15), (15, 30), (30, 60), (60, 120), (120, 300)]
    print(f"| Seconds after the change | {' | '.join(f'{a} to {b}' for a, b in spans)} |\n{'|---' * 7}|")
    for name, moved in {"Moved by 1.8 m": (x + 1.5, y + 1), "Mirrored": (-x, y)}.items():
        after = tracks.filter(pl.col("time") >= 600).with_columns(*moved, pl.col("agent") + " after")
        scenes = {"": Scene(pl.concat([tracks.filter(pl.col("time") < 600), after]))}
        pair = [samples("stride", scenes, watches) for watches in (False, True)]
        errors = [
            [one.filter((pl.col("seconds") - 600).is_between(*span))["ade"].mean() for one in pair]
            for span in spans
        ]
        print(f"| {name} | {' | '.join(f'{b / a - 1:+.0%}' for a, b in errors)} |", flush=True)


def cost(*_):
    """20 people keep turning in one small room, which is the worst case for the search."""
    predictor, random = load_predictor("stride"), np.random.default_rng(0)
    phases, rates = random.uniform(0, 7, (20, 1, 2)), random.uniform(0.1, 0.4, (20, 1, 2))
    print("| Minutes watched | Walks | `watch`, ms | `predict`, ms |\n|---|---|---|---|")
    spent = []
    for tick in range(18_001):
        past = 3 * np.sin(phases + rates * 0.4 * np.arange(tick - 7, tick + 1)[:, None])
        people, history, started = dict(enumerate(past[:, -1].tolist())), History(past), time.thread_time()
        predictor.watch(0.4 * tick, people)
        watched = time.thread_time()
        if tick % 10 == 0:
            predictor.predict(history)
            spent.append((watched - started, time.thread_time() - watched))
        if tick in (150, 1500, 4500, 18_000):
            cells = " | ".join(f"{1e3 * one:.2f}" for one in np.mean(spent[-10:], axis=0))
            print(f"| {tick // 150} | {len(predictor.memory.walks):,} | {cells} |", flush=True)


class NotWatching:
    reactive, refresh = True, 0.4  # as `stride`

    def __init__(self):
        self.predict = load_predictor("stride").predict


def towers(*_):
    cases = load_scenario("towers", episodes=20, seed=1000).cases
    bi3 = PRESETS["bi3"].changed({"goal_tolerance": cases[0].goal_tolerance})
    rivals = {
        "`bi3`": WithPlanner("cv", bi3),
        "Not watching": WithPlanner(NotWatching()),
        "Default": WithPlanner(),
    }
    print("| | Close, s | Over `bi3`'s | Reached all goals | Time, s |\n|---|---|---|---|---|")
    results = {}
    for name, rival in rivals.items():
        jobs = (joblib.delayed(measure)(case, replace(rival, threads=1)) for case in cases)
        close, finished, _, seconds = np.array(joblib.Parallel()(jobs)).T[:4]
        pair = close, results.setdefault("`bi3`", close)
        low, high = bootstrap(pair, share, paired=True, method="percentile", rng=0).confidence_interval
        ratio = f"{share(*pair):.2f} [{low:.2f}, {high:.2f}]"
        print(
            f"| {name} | {close.mean():.1f} | {ratio} | {finished.sum():.0f}/20 | {seconds.mean():.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, changes, cost, towers)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts), metavar="PART")
    parser.add_argument("--data", type=Path, default=os.environ.get("ALONGSIDE_TEST_DATA", "../shared/data"))
    parser.add_argument("--folds", type=Path, help="the --out of `alongside predict benchmark eth-ucy`")
    asked = parser.parse_args()
    for name in asked.parts:
        parts[name](asked.data, asked.folds)
