"""The table of docs/benchmarks/baselines.md, from the episodes that field.py and manners.py stored.

python benchmarks/baselines.py FOLDER

FOLDER holds field-NAME.csv and manners-NAME.csv, where NAME is planner or a baseline. NAME may be followed
by more, as in field-dwa-walls.csv. Each benchmark counts only the cases that all its controllers have run.
"""

import sys
from pathlib import Path

import field
import polars as pl

from alongside.analysis.intervals import rate
from alongside.analysis.paired import paired_differences
from alongside.report.comparison import format_estimate
from alongside.report.tables import NONE, number, p_value
from alongside.simulate.baselines import BASELINES

TITLES = {row: field.ROWS[row] for row in ("crowds", "walls", "busy-square")} | {"manners": "Manners"}
KINDS = {
    "drove_into": "Drives into",
    "struck": "Is struck",
    "hit_wall": "Hits a wall",
    "timeout": "Time-out",
    "impolite": "Breaks its rule",
}
FAULTS = {
    "": "success",
    "drove into": "drove_into",
    "struck": "struck",
    "wall": "hit_wall",
    "time-out": "timeout",
}
HEADER = [
    "",
    "Controller",
    "Failures",
    "Rate",
    *KINDS.values(),
    "Time / straight",
    "Minus the planner's",
    "p",
]


def field_episodes(file):
    return pl.read_csv(file, infer_schema=False).select(
        "scenario",
        benchmark="row",
        case=pl.concat_str("scenario", "case", separator=" "),
        ending=pl.coalesce("contact", "outcome"),
        time_ratio=pl.col("time_ratio").cast(float),
    )


def manners_episodes(file):
    return pl.read_csv(file, infer_schema=False).select(
        benchmark=pl.lit("manners"),
        case=pl.concat_str("row", "drive", "sensing", "seed", separator=" "),
        ending=pl.col("fault").fill_null("").replace_strict(FAULTS, default="impolite"),
    )


def read_episodes(folder):
    tables = [
        read(file).with_columns(controller=pl.lit(name))
        for name in ("planner", *BASELINES)
        for script, read in (("field", field_episodes), ("manners", manners_episodes))
        for file in sorted(Path(folder).glob(f"{script}-{name}*.csv"))
    ]
    episodes = pl.concat(tables, how="diagonal").with_columns(passed=pl.col("ending") == "success")
    episodes = episodes.unique(["controller", "benchmark", "case"], keep="last", maintain_order=True)
    everyone = pl.col("controller").n_unique().over("benchmark")
    return episodes.filter(pl.len().over("benchmark", "case") == everyone)


def table_rows(benchmark, episodes):
    differences = {}
    if "planner" in episodes["controller"]:
        cluster = "scenario" if benchmark == "crowds" else None  # its scenarios are recordings
        for one in paired_differences(episodes, ["passed"], against="planner", cluster=cluster):
            p = NONE if one.p_holm is None else p_value(one.p_holm)
            differences[one.second] = [" ".join(format_estimate(one.estimate, 3, signed=True)), p]
    for index, ((name,), own) in enumerate(episodes.group_by("controller", maintain_order=True)):
        failures = len(own.filter(passed=False))
        yield [
            "" if index else TITLES[benchmark],
            "**Planner**" if name == "planner" else f"`{name}`",
            f"{failures} of {len(own)}",
            " ".join(format_estimate(rate(failures, len(own)), 3)),
            *(str(len(own.filter(ending=kind))) for kind in KINDS),
            number(own.filter(passed=True)["time_ratio"].mean()),
            *differences.get(name, ["", ""]),
        ]


if __name__ == "__main__":
    (folder,) = sys.argv[1:]
    print(f"| {' | '.join(HEADER)} |\n{'|---' * len(HEADER)}|")
    everything = read_episodes(folder)
    for benchmark in TITLES:
        for cells in table_rows(benchmark, everything.filter(benchmark=benchmark)):
            print(f"| {' | '.join(cells)} |")
