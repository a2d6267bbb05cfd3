"""Start-up times, and memory over a million steps. See docs/benchmarks/planner-speed.md."""

import os
import statistics
import subprocess
import sys
from pathlib import Path
from time import perf_counter

import numpy as np

from alongside import Planner, Robot, Workspace

FIRST_COMMAND = """
from time import perf_counter
started = perf_counter()
from alongside import Planner, Robot
Planner(Robot("differential", 0.3, 1.0)).step(0, (0, 0, 0), (5, 0), {1: (2, 0)})
print(perf_counter() - started)
"""
STEPS = 1_000_000


def help_seconds():
    """Of the whole process."""
    started = perf_counter()
    subprocess.check_output([Path(sys.executable).with_name("alongside"), "--help"])
    return perf_counter() - started


def first_command_seconds():
    return float(subprocess.check_output([sys.executable, "-c", FIRST_COMMAND]))


def resident_mib():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def watch_memory():
    """Twenty people walk in circles, and each comes back under a new id every four seconds."""
    planner = Planner(Robot("differential", 0.3, 1.0), "cv", workspace=Workspace.box(-5, -5, 5, 5))
    people, radii = np.arange(20), np.linspace(1, 4, 20)
    for step in range(STEPS + 1):
        angles = people + step * 0.02 / radii
        positions = (radii * np.array([np.cos(angles), np.sin(angles)])).T.tolist()
        ids = (people + 20 * ((step + 10 * people) // 200)).tolist()
        planner.step(step * 0.02, (0, 0, 0), (4, 0), dict(zip(ids, positions, strict=True)))
        if step in (STEPS // 100, STEPS // 10, STEPS):
            print(f"Resident memory after {step:,} steps: {resident_mib():.1f} MiB", flush=True)


if __name__ == "__main__":
    for name, measure in {
        "alongside --help": help_seconds,
        "Import to first command": first_command_seconds,
    }.items():
        print(f"{name}: {statistics.median(measure() for _ in range(11)):.2f} s", flush=True)
    watch_memory()
