"""Reading, curating, labelling and summarising, beside Polars and PedPy. See docs/benchmarks/analysis.md."""

import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
import polars as pl

from alongside import read_scene
from alongside.analysis.curation import curate
from alongside.analysis.motion import speeds
from alongside.analysis.responses import label_responses
from alongside.analysis.summary import summarise

TRACKS = 18_669  # PeRoI's, of 139 frames on average, at 15 Hz
BY_PERSON, BY_TIME = ["Pedestrian_ID", "Frame_Number"], ["Frame_Number", "Pedestrian_ID"]
TABLES = {"by person": (BY_PERSON, 0.17), "by time": (BY_TIME, 0.17), "always a robot": (BY_PERSON, 1.0)}


def peroi_like(rng, part, with_robot):
    """Straight walks with 1 cm of jitter. Robots stand or move in the last share of the time."""
    lengths = rng.integers(20, 260, TRACKS)
    person = np.arange(TRACKS).repeat(lengths)
    step = np.arange(len(person)) - (lengths.cumsum() - lengths)[person]
    start = np.sort(rng.random(TRACKS))
    frame = ((start + 1.1 * part) * 60 * TRACKS).astype(int)[person] + step
    stride = (rng.normal(1.4, 0.3, TRACKS) / 15 * np.exp(2j * np.pi * rng.random(TRACKS)))[person]
    place = (rng.normal(0, 3, (TRACKS, 2)) @ (1, 1j))[person] + stride * (step - lengths[person] / 2)
    place += rng.normal(0, 0.01, (len(person), 2)) @ (1, 1j)
    phase = np.digitize(frame / (60 * TRACKS) - 1.1 * part, 1 - with_robot * np.array([1, 0.66, 0.4, 0.08]))
    responses = pl.Series(["neutral", "avoidance", "attraction"]).gather(rng.integers(3, size=TRACKS)[person])
    return pl.DataFrame(
        {
            "Frame_Number": 1_737_975_949_224 + frame * 1000 // 15,
            "Pedestrian_ID": person + part * TRACKS,
            "X_Position": place.real,
            "Y_Position": place.imag,
            "Distance_Increment": abs(np.diff(place, prepend=0)),
            "Robot_Presence": (phase > 0).astype(int),
            "Robot_Type": pl.Series([None, "HSR", "MPO700", "Go1", "Go1"]).gather(phase),
            "Robot_Influence": responses,
            "X_Robot": np.where(phase == 4, 3 * np.sin(frame / 90), 1.38754570311004),
            "Y_Robot": 0.8948963503557,
        }
    ).with_columns(
        pl.when(pl.col("Robot_Presence") == 1).then(pl.col("Robot_Influence", "^._Robot$")).name.keep()
    )


def write_table(path, parts, order, with_robot=0.17):
    rng = np.random.default_rng(0)
    with path.open("wb") as file:
        for part in range(parts):
            peroi_like(rng, part, with_robot).sort(order).write_csv(file, include_header=part == 0)


def ours(path):
    return summarise(label_responses(curate(read_scene(path)).scene))


def floor(path):
    types = {"X_Robot": pl.Float64, "Y_Robot": pl.Float64}
    return pl.read_csv(path, schema_overrides=types).sort("Pedestrian_ID", "Frame_Number")


def race(path, *contenders, rounds=7):
    """Each one's median seconds, taking turns, after a first round that loads the kernels."""
    seconds = [[] for _ in contenders]
    for _ in range(rounds + 1):
        for own, contender in zip(seconds, contenders, strict=True):
            started = perf_counter()
            contender(path)
            own.append(perf_counter() - started)
    return [median(own[1:]) for own in seconds]


def time_and_peak(path):
    (seconds,) = race(path, ours, rounds=1)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def alone(function, *arguments):
    """In a process of its own, so that no other step adds to its memory."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def with_pedpy(path):
    import pedpy

    tracks = pedpy.load_trajectory(trajectory_file=path, default_unit=pedpy.TrajectoryUnit.METER)
    border = pedpy.SpeedCalculation.BORDER_SINGLE_SIDED
    return pedpy.compute_individual_speed(traj_data=tracks, frame_step=5, speed_calculation=border)


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "peroi.csv")
        for name, (order, with_robot) in TABLES.items():
            alone(write_table, path, 1, order, with_robot)
            own, theirs = alone(race, path, ours, floor)
            print(f"PeRoI-sized, {name}: {own:.2f} s; Polars {theirs:.2f} s; ratio {own / theirs:.2f}")
        for parts in (1, 10):
            alone(write_table, path, parts, BY_TIME)
            print("{} times that: {:.2f} s, {:.2f} GB at most".format(parts, *alone(time_and_peak, path)))
    for path in map(Path, sys.argv[1:]):
        own, theirs = race(path, lambda path: speeds(read_scene(path)), with_pedpy, rounds=31)
        print(
            f"{path.name}: {1e3 * own:.1f} ms; PedPy {1e3 * theirs:.1f} ms; {theirs / own:.1f} times as fast"
        )


if __name__ == "__main__":
    main()
