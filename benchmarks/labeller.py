"""How often `label_responses` finds a response that is not there, and how many real ones it finds.

python benchmarks/labeller.py ghosts DATA
python benchmarks/labeller.py doorway DATA
python benchmarks/labeller.py navwareset DATA
python benchmarks/labeller.py simulated [--model srfm] [--episodes 40] [--seed 3000]

DATA is the folder of public data sets. The labeller has its default settings.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from labeller_simulated import episodes

from alongside import Scene, read_scene, read_scenes
from alongside.analysis.responses import encounters, ghost_rate, label_responses, response_agreement
from alongside.analysis.responses.labelling import METHODS

RECORDINGS = {
    **{f"pamela/S{kind}/run{run}/traj.txt": {"fps": 12.5} for kind in (1, 3, 4) for run in (1, 3)},
    **{
        f"eth_ucy/{name}.txt": {}
        for name in ("biwi_eth", "biwi_hotel", "students001", "students003", "uni_examples")
    },
    **{f"eth_ucy/crowds_zara0{number}.txt": {} for number in (1, 2, 3)},
    "juelich/040_c_56_h-.txt": {},
    "juelich/traj_UNI_CORR_500_01.txt": {"unit": "m"},
    "thor_magni/combined/A.csv": {},
    "edinburgh/tracks.01Aug.txt": {},
    "mot15/PETS09-S2L1/gt/gt.txt": {"fps": 7},
    "sdd/quad/video0/annotations.txt": {},
    "thor_magni/Scenario_5.csv": {},
    "jupedsim/trajectories.sqlite": {},
}
GHOSTS = 20  # of each kind in each recording
CLIP = 10.0  # s
LEAST_CHANGE = 0.3  # m


def with_ghost(people: pl.DataFrame, moving: bool, random: np.random.Generator) -> Scene:
    """The ghost stands where someone was, or drives to and fro between two such places."""
    time = np.arange(people["time"].min(), people["time"].max() + 0.4, 0.4)
    start, *ends = random.choice(people["x", "y"].to_numpy() @ [1, 1j], 4)
    route = max((end - start for end in ends), key=abs)
    laps = random.uniform(0, 2) + (time - time[0]) * random.uniform(0.4, 1.2) / max(abs(route), 1)
    place = start + moving * route * abs(laps % 2 - 1)
    ghost = {"time": time, "agent": "ghost", "kind": "robot", "x": place.real, "y": place.imag}
    return Scene(pl.concat([people, pl.DataFrame(ghost)]))


def clip(people: pl.DataFrame, random: np.random.Generator) -> pl.DataFrame:
    return people.filter((pl.col("time") - random.choice(people["time"].to_numpy())).abs() <= CLIP / 2)


def influenced(scenes: list[Scene], method: str = "site") -> np.ndarray:
    labelled = (label_responses(one, method=method) for one in scenes)
    return np.array([(one.agents["response"] != "neutral").sum() for one in labelled])


def ghosts(data: Path) -> None:
    print("Percent influenced. A cell has standing / moving ghosts.\n")
    print("| Recording | People | cone | causal | site | Within 3 m | Worst ghost | Clips |")
    for name, options in RECORDINGS.items():
        people = read_scene(data / name, **options).tracks.filter(kind="person")
        people, count = people["time", "agent", "kind", "x", "y"], people["agent"].n_unique()
        random, rows = np.random.default_rng(4), []
        for moving in (False, True):
            scenes = [with_ghost(people, moving, random) for _ in range(GHOSTS)]
            clips = [with_ghost(clip(people, random), moving, random) for _ in range(GHOSTS)]
            site, cone, causal = (influenced(scenes, method) for method in ("site", "cone", "causal"))
            near = sum((encounters(one)["closest"] <= 3).sum() for one in scenes)
            in_clips = influenced(clips).sum() / sum(one.is_a("person").sum() for one in clips)
            means = (one.mean() / count for one in (cone, causal, site))
            rows.append([*means, site.sum() / near, site.max() / count, in_clips])
        cells = (f"{standing:.0f} / {moving:.0f}" for standing, moving in 100 * np.transpose(rows))
        print(f"| {name} | {count} | {' | '.join(cells)} |", flush=True)


def doorway(data: Path) -> None:
    """PAMELA's real robots, and their tracks laid into the runs that had none."""
    runs = list(read_scenes(data / "pamela", fps=12.5).values())
    real, plain = ([one for one in runs if one.is_a("robot").any() == has] for has in (True, False))
    robots = [one.tracks.filter(kind="robot").with_columns(agent=pl.lit("ghost")) for one in real]
    laid = [Scene(pl.concat([one.tracks, robot])) for one in plain for robot in robots]
    for method in METHODS:
        for name, scenes in (("real robots", real), ("laid in", laid)):
            shares = influenced(scenes, method) / [one.is_a("person").sum() for one in scenes]
            print(f"{method}, {name}: {shares.mean():.1%}, at most {shares.max():.1%}")
        print(ghost_rate([label_responses(one, method=method) for one in real], control=plain))


def navwareset(data: Path) -> None:
    rows, scenes = [], read_scenes(data / "navwareset/selected_tracks")
    for scene in scenes.values():
        causal, site = (
            label_responses(scene, method=one).agents["response"].drop_nulls() for one in ("causal", "site")
        )
        rows += [(scene.meta.site, scene.meta.condition, *pair) for pair in zip(causal, site, strict=True)]
    table = pl.DataFrame(rows, ["scenario", "driving", "causal", "site"], orient="row")
    shares = {name: (100 * (pl.col("site") == name).mean()).round() for name in ("avoidance", "attraction")}
    print(table.group_by("scenario", "driving").agg(pl.len(), **shares).sort("scenario", "driving"))
    kept = table.filter(causal="avoidance")["site"] == "avoidance"
    print(f"{kept.sum()} of the causal rules' {len(kept)} avoidance labels are kept.")
    print(f"{(table['site'] != 'neutral').mean():.0%} are influenced.", ghost_rate(scenes))


def simulated(model: str, count: int, seed: int) -> None:
    """Everyone who is neutral, and those whose response changes their path enough."""
    counts = (pl.col("response") == "neutral") | (pl.col("change") >= LEAST_CHANGE)
    for variant in ("standing", "moving"):
        scenes = [
            Scene(scene.tracks, scene.agents.with_columns(pl.when(counts).then("response")))
            for scene in episodes(variant, model, count, seed)
        ]
        for method in METHODS:
            tracks, share, kappa, confusion = response_agreement(
                [label_responses(one, method=method) for one in scenes]
            )
            print(
                f"Robot {variant}, {method}: {tracks} tracks, {share:.1%} agree, kappa {kappa:.2f}",
                confusion.rows(),
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=("ghosts", "doorway", "navwareset", "simulated"))
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--model", default="srfm", help="the people's: srfm, neurosfm or a trained file")
    parser.add_argument("--episodes", type=int, default=40, help="of a minute each, per condition")
    parser.add_argument(
        "--seed", type=int, default=3000, help="of the first; the settings were chosen on 0 to 24"
    )
    arguments = parser.parse_args()
    if arguments.part == "simulated":
        simulated(arguments.model, arguments.episodes, arguments.seed)
    elif arguments.data is None:
        parser.error(f"{arguments.part} needs DATA")
    else:
        {"ghosts": ghosts, "doorway": doorway, "navwareset": navwareset}[arguments.part](arguments.data)
