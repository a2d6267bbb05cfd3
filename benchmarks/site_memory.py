"""What `stride` gains by watching a site, and what that costs. See docs/site-memory.md.

python benchmarks/site_memory.py [accuracy] [changes] [cost] [towers] [--data DIR] [--folds DIR]
"""

import argparse
import copy
import os
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from comfort import measure, share
from scipy.stats import bootstrap

from alongside import Forecast, History, Scene, load_predictor, load_scenario, read_scene, read_scenes
from alongside.bench.planning import PERIOD, SLOW, Ours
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
    sets["Edinburgh"] = "stride", read_scenes(data / "edinburgh")
    for name, scene in in_split(read_scenes(data / "navwareset/selected_tracks"), "test").items():
        sets.setdefault(f"NavWareSet, {scene.meta.site}", ("stride", {}))[1][name] = scene
    print("| | ADE without, m | Watching | Best of 20 | Coverage: without | Watching | Standing (samples) |")
    print("|---" * 7 + "|")
    pairs = {}
    for name, (model, scenes) in sets.items():
        pairs[name] = [samples(model, scenes, watches) for watches in (False, True)]
        print_row(name, *pairs[name])
    for whole, prefix in (("ETH/UCY", tuple(FOLDS)), ("NavWareSet", "NavWareSet")):
        parts = (pair for name, pair in pairs.items() if name.startswith(prefix))
        print_row(f"{whole}, all", *map(pl.concat, zip(*parts, strict=True)))


def print_row(name, without, watching):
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

    planner, pose, spent = Ours(3.0, predictor=predictor, threads=1), (0.0, 0.0, 0.0), []
    for step in range(1, 3001):
        now, goal = 7200 + PERIOD * step, (2.0 if step // 750 % 2 else -2.0, 0.0)
        arguments = planner.prepare(now, pose, goal, 3 * np.sin(phases + rates * now)[:, 0], None)
        started = time.thread_time()
        command = planner.step(*arguments)
        spent.append(1e3 * (time.thread_time() - started))
        pose = SLOW.move(pose, command, PERIOD)
    figures = np.round([np.mean(spent), *np.percentile(spent, (99, 100))], 1)
    print(
        "Then a minute of `Planner.step` at 50 Hz, ms: mean {}, 99th percentile {}, slowest {}".format(
            *figures
        )
    )


class NotWatching:
    reactive, refresh = True, 0.4  # as `stride`

    def __init__(self):
        self.predict = load_predictor("stride").predict


class Oracle:
    """Predicts by running a copy of the simulated people on, with the robot standing where it is."""

    refresh = 0.4

    def __init__(self, case):
        self._people, self._ticks = case.people(), round(0.4 / case.tick)
        self.case = replace(case, people=lambda: self._people)

    def __deepcopy__(self, _):  # an episode copies its predictor, which would part it from the people
        return self

    def predict(self, history):
        people, now, futures = copy.deepcopy(self._people), history.positions[:, -1], []
        rows = np.linalg.norm(now[:, None] - people.positions, axis=2).argmin(axis=1)
        for _ in range(12 * self._ticks):
            people.advance(*[tuple(history.robot[-1])] * 2)
            futures.append(people.positions[rows])
        return Forecast(np.stack(futures[self._ticks - 1 :: self._ticks], axis=1)[None], origin=now)


def towers(*_):
    cases = load_scenario("towers", episodes=20, seed=1000).cases
    oracles = map(Oracle, load_scenario("towers", episodes=20, seed=1000, sensing="exact").cases)
    bi3 = PRESETS["bi3"].changed({"goal_tolerance": cases[0].goal_tolerance})
    controllers = {
        "`bi3`": [(case, WithPlanner("cv", bi3)) for case in cases],
        "Not watching": [(case, WithPlanner(NotWatching())) for case in cases],
        "Default": [(case, WithPlanner()) for case in cases],
        "Oracle, exact sensing": [(one.case, WithPlanner(one)) for one in oracles],
    }
    print(
        "| | Close, s | Over `bi3`'s | Reached all goals | Touched someone | Time, s |\n" + "|---" * 6 + "|"
    )
    results = {}
    for name, episodes in controllers.items():
        measured = [measure(case, replace(controller, threads=1)) for case, controller in episodes]
        close, finished, touched, seconds = np.array(measured).T[:4]
        pair = close, results.setdefault("`bi3`", close)
        low, high = bootstrap(pair, share, paired=True, method="percentile", rng=0).confidence_interval
        ratio = f"{share(*pair):.2f} [{low:.2f}, {high:.2f}]"
        counts = f"{finished.sum():.0f}/20 | {touched.sum():.0f}/20"
        print(f"| {name} | {close.mean():.1f} | {ratio} | {counts} | {seconds.mean():.0f} |", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, changes, cost, towers)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts), metavar="PART")
    parser.add_argument("--data", type=Path, default=os.environ.get("ALONGSIDE_TEST_DATA", "../shared/data"))
    parser.add_argument("--folds", type=Path, help="the --out of `alongside predict benchmark eth-ucy`")
    asked = parser.parse_args()
    for name in asked.parts:
        parts[name](asked.data, asked.folds)
