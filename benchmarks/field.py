"""Navigation with a real robot's sensing, and in the published protocols. See docs/benchmarks/navigation.md.

python benchmarks/field.py --data ETH_UCY [--rows ROW ...] [--tuning] [--episodes N] [--set NAME=VALUE ...]

Choose settings only with --tuning, whose recordings and seeds are not those that are reported.
To use it from Python:

    scores = measure(scenarios("walls", tuning=True, episodes=60), WithPlanner("cv", settings))
    print(summary(scores))
"""

import argparse
import os
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import joblib
import numpy as np
import polars as pl

from alongside import Scene, read_scene
from alongside.cli.settings import parse_changes
from alongside.plan.settings_file import load_settings
from alongside.report.comparison import compare, format_estimate
from alongside.runs.scores import TYPES, score
from alongside.simulate import WithPlanner, busy_square, crossing, load_scenario, replay
from alongside.simulate.controller_choice import load_controller
from alongside.simulate.episode import play
from alongside.simulate.experiment import as_episode, describe_run
from alongside.simulate.scenarios.changes import split_changes
from alongside.simulate.sensing import as_sensing

ROWS = {
    "crowds": "Recorded crowds in the field",
    "crowds-laser": "Recorded crowds, from laser scans alone",
    "walls": "Corridor, doorway and blind corner in the field",
    "busy-square": "Busy square",
    "crossing-5": "Circle crossing, 5 people",
    "crossing-10": "Circle crossing, 10 people",
    "crowds-exact": "Recorded crowds, exact",
}
SENSING = {"crowds": "field", "crowds-laser": "laser", "walls": "field"}  # the other rows are exact
# Each reported recording, with the fold of `alongside predict benchmark eth-ucy` that leaves it out.
REPORTED = {"biwi_hotel": "hotel", "crowds_zara01": "zara1", "crowds_zara02": "zara2", "students003": "univ"}
TUNING = ("crowds_zara03", "students001", "uni_examples")
WALLS = ("corridor", "doorway", "blind-corner")
COLUMNS = {
    "success": "Success",
    "drove_into": "Drives into",
    "struck": "Is struck",
    "hit_wall": "Hits a wall",
    "timeout": "Time-out",
    "time_to_goal": "Time, s",
    "time_ratio": "Time / straight",
    "path_intrusion": "Intrusion",
    "planning_ms": "Planning, ms",
}
DATA = Path(os.environ.get("ALONGSIDE_TEST_DATA", "../shared/data"), "eth_ucy")


def scenarios(row, *, tuning=False, varied=False, episodes=None, data=DATA, sensing=None, ignore_robot=None):
    """Those of one of `ROWS`, with `episodes` in all: by default 500, or every one of the recordings.

    `sensing` is a mapping of changes to the row's own.
    """
    senses = as_sensing(sensing, as_sensing(SENSING.get(row, "exact")))
    count, seed = episodes or 500, 0 if tuning else 1000
    if row.startswith("crowds"):
        scenes = {name: _scene(data, name) for name in (TUNING if tuning else REPORTED)}
        whole = replay(_varied(scenes) if varied else scenes, sensing=senses)
        chosen = np.unique(np.linspace(0, len(whole.cases) - 1, episodes or len(whole.cases), dtype=int))
        by_recording = {}
        for case in (whole.cases[index] for index in chosen):
            by_recording.setdefault(case.name.split("/")[0], []).append(case)
        return [replace(whole, name=name, cases=cases) for name, cases in by_recording.items()]
    if tuning and count > 1000:
        raise ValueError("Tuning has only the seeds under 1000.")
    if row == "walls":
        options = {
            "seed": seed,
            "sensing": senses,
            "ignore_robot": 1 / 3 if ignore_robot is None else ignore_robot,
        }
        counts = map(len, np.array_split(range(count), len(WALLS)))
        return [
            load_scenario(name, episodes=n, **options) for name, n in zip(WALLS, counts, strict=True) if n
        ]
    if row == "busy-square":
        return [busy_square(episodes=count, seed=seed, sensing=senses)]
    return [crossing(people=int(row.removeprefix("crossing-")), episodes=count, seed=seed, sensing=senses)]


def measure(some, controller, *, workers=1):
    """One row of scores for each episode of these scenarios. Nothing is stored.

    `controller` is a controller such as `WithPlanner(...)`, or a function from a scenario's name to one.
    """
    jobs = []
    for scenario in some:
        own = controller(scenario.name) if callable(controller) else controller
        own = replace(own, threads=1) if isinstance(own, WithPlanner) else own
        info = describe_run(scenario, {})
        jobs += [joblib.delayed(_episode)(info, case, own) for case in scenario.cases]
    names = dict.fromkeys(("controller", "scenario", "case", "outcome"), str)
    return pl.DataFrame(joblib.Parallel(workers)(jobs), names | TYPES)


def summary(scores):
    """The mean of each of `COLUMNS`, or None where it does not apply."""
    estimates = compare(scores)[""].estimates
    return {key: estimates[key].value for key in COLUMNS}


@cache
def _scene(data, name):
    return read_scene(Path(data, f"{name}.txt"))


def _varied(scenes):
    """Each recording forwards and backwards, at its own speed and 15% faster."""
    time = pl.col("time")
    tracks = {name: one.tracks["time", "agent", "x", "y"] for name, one in scenes.items()}
    return {
        f"{name} {way} {speed}": Scene(table.with_columns(time=clock / speed).sort("time"))
        for name, table in tracks.items()
        for way, clock in (("forwards", time), ("backwards", time.max() - time))
        for speed in (1, 1.15)
    }


def _episode(info, case, controller):
    played = play(case, controller.start(case))
    episode, scene = as_episode(info.scenario, "", case, played, folder="")
    names = {"controller": "", "scenario": info.scenario, "case": case.name, "outcome": played.outcome}
    return names | score(info, episode, scene, [cycle.planning_s for cycle in played.cycles])


def _print_row(title, scores):
    estimates = compare(scores)[""].estimates
    cells = [format_estimate(estimates[key], 2 if key == "time_to_goal" else 3) for key in COLUMNS]
    shown = [" ".join(cell) for cell in cells[:2]] + [value for value, _ in cells[2:]]
    print(f"| {title} | {len(scores)} | {' | '.join(shown)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of ETH/UCY's .txt files")
    parser.add_argument("--tuning", action="store_true", help="the cases to choose settings on")
    parser.add_argument("--varied", action="store_true", help="recordings also backwards, and 15%% faster")
    parser.add_argument("--episodes", type=int, help="of each row; by default 500, or all that are recorded")
    parser.add_argument("--workers", type=int, default=joblib.cpu_count())
    parser.add_argument("--predictor", default=WithPlanner().predictor)
    parser.add_argument(
        "--folds",
        type=Path,
        help="the --out of `alongside predict benchmark eth-ucy`, whose\n"
        "stride models have not seen the reported recordings",
    )
    parser.add_argument("--controller", help="in place of the planner, such as dwa")
    parser.add_argument("--preset", default="default")
    parser.add_argument("--set", action="append", metavar="NAME=VALUE", help="as for `alongside run`")
    parser.add_argument("--each", action="store_true", help="also print a row for each scenario or recording")
    parser.add_argument("--out", type=Path, help="a CSV file for every episode's scores")
    asked = parser.parse_args()
    of_scenario, of_planner = split_changes(parse_changes(asked.set))
    if asked.controller and (of_planner or asked.folds or asked.preset != "default"):
        parser.error("--folds, --preset and the planner's settings do not apply to --controller")
    if asked.varied and (asked.folds or not all(row.startswith("crowds") for row in asked.rows)):
        parser.error("--varied is for the rows of crowds, with --predictor in place of --folds")
    settings, started, kept = load_settings(asked.preset).changed(of_planner), time.perf_counter(), []

    def controller(name):
        if asked.controller:
            return load_controller(asked.controller)
        if asked.folds and name in REPORTED:
            return WithPlanner(str(asked.folds / REPORTED[name] / "stride.safetensors"), settings)
        return WithPlanner(asked.predictor, settings)

    print(f"| Protocol | Episodes | {' | '.join(COLUMNS.values())} |\n{'|---' * (len(COLUMNS) + 2)}|")
    for row in asked.rows:
        chosen = {name: getattr(asked, name) for name in ("tuning", "varied", "episodes", "data")}
        some = scenarios(row, **chosen, **of_scenario)
        scores = measure(some, controller, workers=asked.workers)
        _print_row(ROWS[row], scores)
        for scenario in some if asked.each and len(some) > 1 else ():
            _print_row(scenario.name, scores.filter(scenario=scenario.name))
        kept.append(scores.drop("controller").insert_column(0, pl.lit(row).alias("row")))
    if asked.out:
        pl.concat(kept).write_csv(asked.out)
    print(f"\n{time.perf_counter() - started:.0f} s")


if __name__ == "__main__":
    main()
