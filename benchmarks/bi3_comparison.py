"""Bi³'s controllers in `towers`, beside its Fig. 7. Arguments: predictor names.

See docs/benchmarks/navigation.md.
"""

import argparse
import tempfile

from alongside.plan import PRESETS
from alongside.report import compare, score_episodes
from alongside.simulate import WithPlanner, load_scenario, run_experiment

ROBOTS = {"Stretch": (), "PR2": "pr2"}
METRICS = {
    "leg_min_distance": "Minimum distance, m",
    "speed_mean": "Speed, m/s",
    "leg_efficiency": "Path efficiency",
    "acceleration_mean": "Acceleration, m/s²",
}
# Read off the chart, in the order of METRICS. At 0.3 m/s, such accelerations must be mostly tracking noise.
PAPER = {
    "none": {"Stretch": (0.59, 0.20, 0.78, 4.4), "PR2": (0.73, 0.29, 0.68, 5.6)},
    "static": {"Stretch": (0.71, 0.13, 0.70, 3.5), "PR2": (0.74, 0.27, 0.68, 5.5)},
    "cv": {"Stretch": (0.67, 0.16, 0.75, 3.9), "PR2": (0.77, 0.25, 0.66, 5.4)},
    "cohan": {"Stretch": (0.63, 0.16, 0.73, 3.9), "PR2": (0.77, 0.26, 0.64, 5.5)},
    "hst": {"Stretch": (0.64, 0.17, 0.76, 4.0), "PR2": (0.77, 0.25, 0.64, 5.4)},
}


def format_estimate(estimate):
    value, low, high = estimate
    return "–" if value is None else f"{value:.3f}" + ("" if low is None else f" [{low:.3f}, {high:.3f}]")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("predictors", nargs="*", default=list(PAPER))
    parser.add_argument("--episodes", type=int, default=20, help="trials per robot and predictor")
    asked = parser.parse_args()
    controllers = {name: WithPlanner(name, PRESETS["bi3"]) for name in asked.predictors}

    print("| Robot | Predictor | Completed |", *(f"{label} | Paper |" for label in METRICS.values()))
    print("|---" * (3 + 2 * len(METRICS)) + "|")
    for robot, variant in ROBOTS.items():
        scenario = load_scenario(
            "towers", variant=variant, episodes=asked.episodes, sensing="exact", ignore_robot=0
        )
        with tempfile.TemporaryDirectory() as folder:
            scores = score_episodes(run_experiment(scenario, controllers, folder, workers=1))
        for name, (episodes, estimates, _) in compare(scores).items():
            paper = [f"{value:#.2g}" for value in PAPER[name][robot]] if name in PAPER else "–" * len(METRICS)
            cells = (
                f"{format_estimate(estimates[key])} | {theirs} |"
                for key, theirs in zip(METRICS, paper, strict=True)
            )
            completed = round(estimates["success"].value * episodes)
            print(f"| {robot} | {name} | {completed} of {episodes} |", *cells, flush=True)


if __name__ == "__main__":
    main()
