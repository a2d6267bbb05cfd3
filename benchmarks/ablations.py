"""Paired differences between runs of field.py. See docs/benchmarks/navigation.md.

python benchmarks/ablations.py DEFAULT.csv OTHER.csv ...

Each file is an --out of field.py. Every cell is the default's value less the other's, on the same cases.
"""

import sys
from pathlib import Path

import polars as pl
from baselines import field_episodes
from field import ROWS

from alongside.analysis.paired import paired_differences
from alongside.report.comparison import format_estimate

MEASURES = {
    "success": "Success",
    "contact": "Touches someone",
    "drove_into": "Drives into",
    "time_ratio": "Time / straight",
}

if __name__ == "__main__":
    default, *others = (
        field_episodes(file).with_columns(
            (pl.col("ending") == "success").alias("success"),
            pl.col("ending").is_in(["drove_into", "struck"]).alias("contact"),
            (pl.col("ending") == "drove_into").alias("drove_into"),
            controller=pl.lit(Path(file).stem),
        )
        for file in sys.argv[1:]
    )
    print(f"| The default less | Protocol | {' | '.join(MEASURES.values())} |\n{'|---' * 6}|")
    for other in others:
        for (row,), own in other.group_by("benchmark", maintain_order=True):
            found = paired_differences(pl.concat([default.filter(benchmark=row), own]), MEASURES)
            cells = (" ".join(format_estimate(one.estimate, 3, signed=True)) for one in found)
            print(f"| {own['controller'][0]} | {ROWS[row]} | {' | '.join(cells)} |")
