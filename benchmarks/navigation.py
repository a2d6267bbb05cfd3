"""Success in the crossing and, given the ETH/UCY folder, in recorded crowds. See docs/benchmarks.md."""

import sys
import tempfile
from pathlib import Path

import polars as pl

from alongside import read_scene
from alongside.report import compare, score_episodes
from alongside.simulate import Orca, WithPlanner, crossing, replay, run_experiment

RECORDINGS = ("biwi_hotel", "crowds_zara01", "crowds_zara02", "students003")
PREDICTORS = {name: WithPlanner(name) for name in ("none", "static", "cv")}


def score(scenario, controllers):
    with tempfile.TemporaryDirectory() as folder:
        return score_episodes(run_experiment(scenario, controllers, folder))


def show(title, scores):
    for name, (episodes, estimates) in compare(scores).items():
        success, low, high = estimates["success"]
        rest = (f"{estimates[key].value or 0:.3f}" for key in ("collision", "time_to_goal", "time_ratio"))
        print(
            f"| {title} | {name} | {episodes} | {success:.3f} [{low:.3f}, {high:.3f}] | {' | '.join(rest)} |"
        )


if __name__ == "__main__":
    print("| Cases | Controller | Episodes | Success | Collision | Time, s | Time / straight line |")
    print("|---|---|---|---|---|---|---|")
    show("5 people", score(crossing(people=5), {"orca": Orca()} | PREDICTORS))
    show("10 people", score(crossing(people=10), {"cv": PREDICTORS["cv"]}))
    for folder in map(Path, sys.argv[1:]):
        scores = score(replay({name: read_scene(folder / f"{name}.txt") for name in RECORDINGS}), PREDICTORS)
        for name in RECORDINGS:
            show(name, scores.filter(pl.col("case").str.starts_with(name)))
        show("All four", scores)
