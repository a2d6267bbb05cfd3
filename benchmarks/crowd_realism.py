"""Simulated crowds beside Jülich's recordings and Weidmann's curve. See docs/benchmarks/crowds.md.

The arguments are the files traj_UNI_CORR_500_01.txt and 040_c_56_h-.txt. Draws docs/speed-density.png.
"""

import argparse
import math
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import polars as pl
from crowd_speed import header, row
from force_picture import save
from scipy.spatial.distance import pdist

from alongside import Crowd, Workspace, read_scene
from alongside.forces import MODELS
from alongside.forces.bodies import PERSON_RADIUS
from alongside.report.plotting import colour

DT, FRAME = 0.1, 0.2  # s of a step, and between the frames that are measured
WIDTH, LENGTH = 5.0, 120.0  # m; as wide as Jülich's, and long, to keep the crowd's ends far from its middle
SETTLING, MEASURED = 10.0, 15.0  # s
DENSITIES = (0.1, 0.2, 0.3, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0)  # people per m² at the start
BINS = (0, 0.15, 0.3, 0.45, 0.7, 1.0, 1.4, 1.8, 2.25, 2.75, 3.25, 3.75, 4.5, 5.5, 6.5, 7.5, 10)
FEWEST = 25  # frames that a bin needs
DOORS, QUEUE, SEEDS, GIVE_UP = (0.6, 0.9, 1.2, 1.6, 2.4), 100, 5, 300.0  # m, people, runs, s
# In the recordings' frames: an area's x and y ranges, and the point that people head for.
DOWN_THE_CORRIDOR, DOOR = (-1e6, WIDTH / 2), (0.0, 0.0)
CORRIDOR, WAITING = ((-1.5, 1.5), (0.0, WIDTH)), ((-1.0, 1.0), (0.5, 1.5))
X, Y, SPEED, DENSITY = map(pl.col, ("x", "y", "speed", "density"))


def weidmann(density):
    """Weidmann's (1993) fit to walkways, in m/s."""
    return 1.34 * (1 - np.exp(-1.913 * (1 / density - 1 / 5.4)))


def recorded(path):
    frame = pl.col("time") / FRAME
    tracks = read_scene(path).tracks.filter((frame - frame.round()).abs() < 1e-3)
    return tracks.select("agent", "x", "y", frame=frame.round())


def simulated(crowd, seconds, leaves=lambda positions: []):
    frames, agents = [], np.arange(len(crowd))
    while len(crowd) and crowd.time < seconds:
        for _ in range(round(FRAME / DT)):
            crowd.step(DT)
        frames.append(np.column_stack([agents, crowd.positions, np.full(len(crowd), len(frames) + 1)]))
        gone = leaves(crowd.positions)
        crowd.remove(gone)
        agents = np.delete(agents, gone)
    return pl.DataFrame(np.concatenate(frames), ["agent", "x", "y", "frame"], orient="row")


def with_speeds(tracks, target):
    """Progress towards `target` over 0.4 s, so that neither swaying nor jostling counts as walking."""
    left = ((X - target[0]) ** 2 + (Y - target[1]) ** 2).sqrt()
    speed = (left.shift(1) - left.shift(-1)).over("agent", order_by="frame") / (2 * FRAME)
    return tracks.with_columns(speed=speed)


def in_area(tracks, area):
    """Each frame's heads per m² and their mean speed."""
    (left, right), (low, high) = area
    inside = tracks.filter(X.is_between(left, right), Y.is_between(low, high))
    return inside.group_by("frame").agg(SPEED.mean(), density=pl.len() / ((right - left) * (high - low)))


def binned(frames):
    """By bin: the mean density, the mean speed, and the deviation of frames' speeds."""
    bins = frames.drop_nulls().group_by(bin=pl.lit(pl.Series(BINS, strict=False)).search_sorted(DENSITY))
    means = bins.agg(DENSITY.mean(), SPEED.mean(), SPEED.std().alias("sd"), pl.len())
    return means.filter(pl.col("len") >= FEWEST).drop("len").sort("bin").rows_by_key("bin", unique=True)


def flow(tracks):
    """People per second over y = 0, from the tenth to the ninetieth percentile; and how many passed."""
    times = FRAME * tracks.filter(Y < 0).group_by("agent").agg(pl.col("frame").min())["frame"].sort()
    first, last = len(times) // 10, len(times) * 9 // 10
    return (last - first) / (times[last] - times[first]) if last > first else 0.0, len(times)


def scattered(density, length, width, seed):
    """A triangular lattice from (0, 0), shaken as far as no two bodies touch."""
    room, spacing = width - 2 * PERSON_RADIUS, math.sqrt(2 / (math.sqrt(3) * density))
    lanes = round(width / (spacing * math.sqrt(3) / 2))
    along, across = lanes / (density * width), min(width / lanes, room / (lanes - 1))
    place, lane = np.divmod(np.arange(round(density * length * width)), lanes)
    points = np.column_stack(
        [(place + 0.5 + lane % 2 / 2) * along, width / 2 + (lane - (lanes - 1) / 2) * across]
    )
    slack = max(min(along, math.hypot(along / 2, across)) - 2 * PERSON_RADIUS, 0) / math.sqrt(8)
    points += np.random.default_rng(seed).uniform(-slack, slack, points.shape)
    return points.clip(PERSON_RADIUS, (np.inf, width - PERSON_RADIUS))


def corridor(model, density, seed):
    """Frames of ten areas like the recording's, in the middle of a corridor that starts evenly filled."""
    starts = scattered(density, LENGTH, WIDTH, seed) - (LENGTH / 2 - 10, 0)
    walls = Workspace.box(-2 * LENGTH, 0, LENGTH, WIDTH)
    crowd = Crowd(starts, starts - (LENGTH, 0), model, seed, workspace=walls)
    tracks = with_speeds(simulated(crowd, SETTLING + MEASURED), DOWN_THE_CORRIDOR)
    settled = tracks.filter(pl.col("frame") * FRAME > SETTLING)
    return pl.concat(in_area(settled.with_columns(X + shift), CORRIDOR) for shift in np.arange(-13.5, 15, 3))


def least_distance(tracks):
    """Between any two people's centres, in any frame."""
    frames = (frame.select("x", "y").to_numpy() for frame in tracks.partition_by("frame"))
    return min(pdist(points).min(initial=np.inf) for points in frames)


def door(model, width, seed):
    """A room 8 m wide empties through a door in a wall 0.2 m thick."""
    starts = scattered(1.5, QUEUE / 1.5 / 8, 8, seed)[:, ::-1] + (-4, 1)
    jambs = [
        [(side * x, y) for x, y in ((width / 2, 0), (4, 0), (4, -0.2), (width / 2, -0.2))] for side in (-1, 1)
    ]
    room = Workspace.box(-4, -8, 4, 12, jambs)
    crowd = Crowd(starts, np.tile((0.0, -7.0), (QUEUE, 1)), model, seed, workspace=room)
    tracks = simulated(crowd, GIVE_UP, lambda positions: positions[:, 1] < -4)
    return *flow(tracks), least_distance(tracks)


def free_speeds(model):
    """Of 500 people who are each alone, with the desired speeds that `Crowd` draws."""
    starts = 20.0 * np.arange(500)[:, None] * (0, 1)
    tracks = with_speeds(simulated(Crowd(starts, starts - (LENGTH, 0), model), 20), DOWN_THE_CORRIDOR)
    return tracks.filter(pl.col("frame") * FRAME > SETTLING).group_by("agent").agg(SPEED.mean())["speed"]


def draw(models, walking, waiting):
    figure, axes = plt.subplots(figsize=(7.6, 4.2), layout="constrained")
    densities = np.linspace(0.05, 5.4, 200)
    axes.plot(densities, weidmann(densities), "--", color="grey", label="Weidmann's curve")
    for place, (model, bins) in enumerate(models.items()):
        density, speed, _ = zip(*bins.values(), strict=True)
        axes.plot(density, speed, ".-", color=colour(place), label=f"{model}, simulated corridor")
    for bins, label, style in (
        (walking, "Jülich corridor, ± sd of frames", {"fmt": "o"}),
        (waiting, "Jülich queue at a bottleneck (another kind of flow)", {"fmt": "s", "mfc": "white"}),
    ):
        axes.errorbar(*zip(*bins.values(), strict=True), color="black", lw=0.8, ms=5, label=label, **style)
    axes.set(xlabel="Density, people per m²", ylabel="Speed along the way, m/s", xlim=0)
    axes.axhline(0, color="black", lw=0.5)
    axes.set_title("Speed against density, one way along a corridor 5 m wide")
    axes.legend(frameon=False)
    save(figure, "speed-density.png")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corridor", "bottleneck"):
        parser.add_argument(name, type=Path)
    files = parser.parse_args()
    passing = with_speeds(recorded(files.corridor), DOWN_THE_CORRIDOR)
    queueing = with_speeds(recorded(files.bottleneck), DOOR)

    header("Free flow", "Who", "Mean speed, m/s", "Deviation between people")
    people = {model: free_speeds(model) for model in MODELS}
    people["Jülich corridor, everyone"] = passing.group_by("agent").agg(SPEED.mean())["speed"]
    for name, speeds in people.items():
        row(name, f"{speeds.mean():.2f}", f"{speeds.std():.2f}")

    walking, waiting = binned(in_area(passing, CORRIDOR)), binned(in_area(queueing, WAITING))
    models = {
        model: binned(pl.concat(corridor(model, density, seed) for seed, density in enumerate(DENSITIES)))
        for model in MODELS
    }
    columns = models | {"Jülich corridor": walking, "Jülich queue (another kind of flow)": waiting}
    header("Speed in m/s, by density", "People per m²", *columns, "Weidmann, mid-bin")
    for index in sorted(set().union(*columns.values())):
        low, high = BINS[index - 1 : index + 1]
        cells = [f"{bins[index][1]:.2f}" if index in bins else "" for bins in columns.values()]
        row(f"{low:g} to {high:g}", *cells, f"{max(weidmann((low + high) / 2), 0):.2f}")

    header(
        "Doors", "Who", "Width, m", "People per second (range)", "Per metre", "Passed", "Nearest centres, m"
    )
    for width in DOORS:
        for model in MODELS:
            flows, passed, nearest = np.transpose([door(model, width, seed) for seed in range(SEEDS)])
            spread = f"{flows.mean():.2f} ({flows.min():.2f} to {flows.max():.2f})"
            counted = f"{passed.sum():.0f} of {SEEDS * QUEUE}"
            row(model, width, spread, f"{flows.mean() / width:.2f}", counted, f"{nearest.min():.3f}")
    rate, passed = flow(queueing)
    row(
        "Jülich bottleneck",
        0.5,
        f"{rate:.2f}",
        f"{rate / 0.5:.2f}",
        passed,
        f"{least_distance(queueing):.3f}",
    )
    draw(models, walking, waiting)


if __name__ == "__main__":
    main()
