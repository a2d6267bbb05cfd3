"""The planner and the tuned baselines on the same episodes. It prints the table of docs/baselines.md.

python benchmarks/baselines.py --data ETH_UCY [--folds DIR] [--controllers NAME ...] [--rows ROW ...]

Each controller's episodes are kept in --out. The table has all that are there, so rows can be run one by one.
"""

import argparse
from pathlib import Path

import field
import joblib
import polars as pl

from alongside.analysis.intervals import rate
from alongside.analysis.paired import paired_differences
from alongside.report.comparison import format_estimate
from alongside.report.tables import number, p_value
from alongside.simulate import WithController, WithPlanner
from alongside.simulate.baselines import BASELINES

ROWS = {row: field.ROWS[row] for row in ("crowds", "walls", "busy-square")}
CONTROLLERS = ("planner", *BASELINES)
KINDS = {"drove_into": "Drives into", "struck": "Is struck", "hit_wall": "Hits a wall", "timeout": "Time-out"}
HEADER = [
    "Benchmark",
    "Controller",
    "Failures",
    "Share",
    *KINDS.values(),
    "Time / straight",
    "Less the planner's",
    "p",
]


def measure(row, name, asked):
    """One row for each episode, with whether it `failed` and the `kind` of its failure."""

    def contender(scenario):
        if name != "planner":
            return WithController(name)
        if asked.folds and scenario in field.REPORTED:
            return WithPlanner(str(asked.folds / field.REPORTED[scenario] / "stride.safetensors"))
        return WithPlanner()

    some = field.scenarios(row, episodes=asked.episodes, data=asked.data)
    scores = field.measure(some, contender, workers=asked.workers)
    return scores.select(
        "scenario",
        "time_ratio",
        controller=pl.lit(name),
        case=pl.concat_str("scenario", "case", separator=" "),
        failed=pl.col("outcome") != "success",
        kind=pl.coalesce("contact", "outcome"),
    )


def table_rows(row, scores):
    differences = {}
    if "planner" in scores["controller"]:
        cluster = "scenario" if row == "crowds" else None  # whose scenarios are recordings
        scores = scores.with_columns(passed=~pl.col("failed"))
        found = paired_differences(scores, ["passed"], against="planner", cluster=cluster)
        differences = {
            one.second: [" ".join(format_estimate(one.estimate, 3)), p_value(one.p_holm)] for one in found
        }
    for place, ((name,), own) in enumerate(scores.group_by("controller", maintain_order=True)):
        failures = own["failed"].sum()
        yield [
            "" if place else ROWS[row],
            "**Planner**" if name == "planner" else f"`{name}`",
            f"{failures} of {len(own)}",
            " ".join(format_estimate(rate(failures, len(own)), 3)),
            *(str(len(own.filter(kind=kind))) for kind in KINDS),
            number(own.filter(kind="success")["time_ratio"].mean()),
            *differences.get(name, ["", ""]),
        ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--controllers", nargs="*", choices=CONTROLLERS, default=CONTROLLERS, help="to run")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS), help="to run")
    parser.add_argument("--data", type=Path, default=field.DATA, help="the folder of ETH/UCY's .txt files")
    parser.add_argument("--folds", type=Path, help="as for benchmarks/field.py")
    parser.add_argument("--episodes", type=int, help="fewer than are reported, for a first look")
    parser.add_argument("--workers", type=int, default=joblib.cpu_count())
    parser.add_argument("--out", type=Path, default=Path("runs/baselines"))
    asked = parser.parse_args()
    asked.out.mkdir(parents=True, exist_ok=True)
    print(f"| {' | '.join(HEADER)} |\n{'|---' * len(HEADER)}|")
    for row in ROWS:
        files = {name: asked.out / f"{row}-{name}.parquet" for name in CONTROLLERS}
        for name in asked.controllers if row in asked.rows else ():
            measure(row, name, asked).write_parquet(files[name])
        if kept := [pl.read_parquet(file) for file in files.values() if file.exists()]:
            for cells in table_rows(row, pl.concat(kept)):
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
