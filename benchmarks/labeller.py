"""How well `label_responses` recovers the responses that people were simulated with, in the plaza.

python benchmarks/labeller.py [--model srfm] [--episodes 100]

The labeller has its default settings. Someone who is set to avoid the robot, and never comes near it, shows
no response. So the figures are given for everyone, and for those who came within the labeller's zone.
"""

import argparse
import tempfile

import polars as pl

from alongside import Scene
from alongside.analysis.responses import Cone, encounters, response_agreement
from alongside.simulate import load_scenario, run_experiment

ZONE = Cone().zone


def simulate(variant: str, model: str, episodes: int) -> list[Scene]:
    scenario = load_scenario("plaza", variant=variant, model=model, episodes=episodes)
    with tempfile.TemporaryDirectory() as folder:
        run = run_experiment(scenario, {}, folder)
        return [run.scene(episode) for episode in run.episodes]


def only_the_near(scene: Scene) -> Scene:
    near = encounters(scene).filter(pl.col("closest") <= ZONE)["agent"].to_list()
    response = pl.when(pl.col("agent").is_in(near)).then("response")
    return Scene(scene.tracks, scene.agents.with_columns(response))


def show(title: str, scenes: list[Scene]) -> None:
    agreement = response_agreement(scenes)
    if agreement is None:
        raise SystemExit("Nobody has a simulated response. Use a model with a robot force, such as srfm.")
    tracks, share, kappa, confusion = agreement
    print(f"\n{title}: {tracks} tracks, {share:.1%} agree, kappa {kappa or 0:.2f}\n")
    print(f"| Simulated | {' | '.join(f'Labelled {name}' for name in confusion.columns[1:])} |")
    print("|---|---|---|---|")
    for row in confusion.iter_rows():
        print(f"| {' | '.join(map(str, row))} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="srfm", help="the people's: srfm, neurosfm or a trained file")
    parser.add_argument("--episodes", type=int, default=100, help="of a minute each, per condition")
    arguments = parser.parse_args()
    for variant in ("standing", "moving"):
        scenes = simulate(variant, arguments.model, arguments.episodes)
        show(f"Robot {variant}, everyone", scenes)
        show(f"Robot {variant}, within {ZONE:g} m", list(map(only_the_near, scenes)))
