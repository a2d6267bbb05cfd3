"""Pairwise F1 of the group detector on ETH and UCY: with the defaults, and tuned on other sequences.

python benchmarks/groups.py DATA, where DATA holds eth_original/ and ucy_original/.
"""

import argparse
import itertools
from pathlib import Path
from statistics import mean

import numpy as np
import polars as pl

from alongside import read_scene
from alongside.analysis.groups import Grouping, detect_groups, group_agreement
from alongside.world.scene import Scene

ETH, UCY = ("seq_eth", "seq_hotel"), ("zara01", "zara02", "students03")
GRID = [
    Grouping(*values)
    for values in itertools.product(
        (1.0, 1.25, 1.5, 1.75), (0.2, 0.3, 0.4, 0.5), (0.4, 0.5, 0.6, 0.7, 0.8), (1.0, 2.0, 3.0)
    )
]


def with_noise(scene: Scene, seed: int) -> Scene:
    x, y = np.random.default_rng(seed).normal(0, 0.05, (2, len(scene.tracks)))
    return Scene(scene.tracks.with_columns(pl.col("x") + x, pl.col("y") + y), scene.agents)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    scenes = {
        name: read_scene(data / folder / name / "obsmat.txt")
        for folder, names in (("eth_original", ETH), ("ucy_original", UCY))
        for name in names
    }

    print("defaults     precision  recall     F1  F1 with 5 cm of noise, mean of 10")
    for name, scene in scenes.items():
        precision, recall, f1 = group_agreement(detect_groups(scene))
        noisy = mean(group_agreement(detect_groups(with_noise(scene, seed))).f1 for seed in range(10))
        print(f"{name:12} {precision:9.3f} {recall:7.3f} {f1:6.3f} {noisy:6.3f}")

    scores = {
        settings: {name: group_agreement(detect_groups(scene, settings)).f1 for name, scene in scenes.items()}
        for settings in GRID
    }
    for tuning in (ETH[:1], ETH[1:], UCY):
        best = max(GRID, key=lambda settings, on=tuning: mean(scores[settings][name] for name in on))
        tested = ", ".join(f"{name} {scores[best][name]:.3f}" for name in ETH if name not in tuning)
        print(f"tuned on {', '.join(tuning)}: F1 on {tested}\n  {best}")


if __name__ == "__main__":
    main()
