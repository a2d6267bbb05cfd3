"""The rate of a whole `Planner.step` on one core. Arguments: predictor names. See docs/benchmarks.md."""

import os
import sys
from functools import partial

import numpy as np
from planner_speed import Ours, time_all


def main():
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    makers = {name: partial(Ours, predictor=name) for name in sys.argv[1:] or ("cv", "cohan", "hst")}
    print("| People | Predictor | Median, ms | 99th percentile, ms | Median, Hz | 99th percentile, Hz |")
    print("|---|---|---|---|---|---|")
    for people in (2, 20):
        for name, times in time_all(makers, people).items():
            median, slow = np.percentile(times, (50, 99))
            rates = f"{1e3 / median:,.0f} | {1e3 / slow:,.0f}"
            print(f"| {people} | {name} | {median:.3f} | {slow:.3f} | {rates} |", flush=True)


if __name__ == "__main__":
    main()
