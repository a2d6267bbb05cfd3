"""Success in the crossing and in recorded crowds. See docs/benchmarks/navigation.md.

python benchmarks/navigation.py [ETH_UCY FOLDS FORCES]

FOLDS is the --out of `alongside predict benchmark eth-ucy --model stride`, and FORCES an srfm that has not
seen the four recordings.
"""

import sys
import tempfile
from pathlib import Path

import polars as pl

from alongside import read_scene
from alongside.plan import Settings
from alongside.report import compare, score_episodes
from alongside.simulate import Orca, WithPlanner, crossing, replay, run_experiment

FOLDS = {"biwi_hotel": "hotel", "crowds_zara01": "zara1", "crowds_zara02": "zara2", "students003": "univ"}
PREDICTORS = {name: WithPlanner(name) for name in ("none", "cv")}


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


def recorded_crowds(data, folds, forces):
    scores = []
    for name, fold in FOLDS.items():
        default = WithPlanner(str(Path(folds, fold, "stride.safetensors")), Settings(forces=forces))
        scenario = replay({name: read_scene(Path(data, f"{name}.txt"))})
        scores.append(score(scenario, PREDICTORS | {"default": default}))
        show(name, scores[-1])
    show("All four", pl.concat(scores, how="diagonal_relaxed"))


if __name__ == "__main__":
    print("| Cases | Controller | Episodes | Success | Collision | Time, s | Time / straight line |")
    print("|---|---|---|---|---|---|---|")
    show("5 people", score(crossing(people=5), {"orca": Orca()} | PREDICTORS | {"default": WithPlanner()}))
    show("10 people", score(crossing(people=10), {"cv": PREDICTORS["cv"], "default": WithPlanner()}))
    if sys.argv[1:]:
        recorded_crowds(*sys.argv[1:])
