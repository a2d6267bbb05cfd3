"""How a sweep scales with workers and with episodes. See docs/benchmarks/sweeps.md.

python benchmarks/sweep_scaling.py speed [--episodes 3000] [--dask]
python benchmarks/sweep_scaling.py memory [--episodes 100000] [--dask] [--copies]

Both time the whole command, in a temporary folder. --dask starts a scheduler and its workers on loopback.
--copies simulates one episode in 500 and repeats its result, which leaves only the sweep's bookkeeping.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from alongside.runs import read_sweep
from alongside.runs.sweeps.form import connect

# Real episodes, cut short: the robot drives 1 m beside a wall, as one simulated person passes.
SHORT = """
time_limit = 2
tick = 0.25
workspace.boundary = [[-4, -2], [4, -2], [4, 2], [-4, 2]]
robot = {start = [0, 0], goal = [1, 0]}
people = [{start = [2, 1], goal = [-3, 1], jitter = 0.3}]
"""
# Each worker imports this module for its controller, and thereby starts to copy results.
COPYING = """
from alongside.simulate.sweeps import worker

simulate, latest = worker.run_episode, {}

def copy(cell, job, keeps_logs):
    if job.cell not in latest or job.seed % 500 == 0:
        latest[job.cell] = simulate(cell, job, keeps_logs)
    return worker.Finished(str(job.seed), *latest[job.cell][1:])

def straight(time, pose, goal, people, speed=1.0):
    return speed, 0.0

worker.run_episode = copy
"""
PLANNERS = 'predictors = ["static", "cv"]'
GRIDS = {
    "speed": f'scenarios = "crossing"\n{PLANNERS}',
    "memory": f'scenarios = "short.toml"\n{PLANNERS}\nsettings.samples = 256',
    "copies": 'scenarios = "short.toml"\ncontrollers = "copying:straight"\n'
    'settings."copying:straight".speed = [0.9, 1.0]',
}
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def started(*arguments):
    command = [sys.executable, "-m", *map(str, arguments)]
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                process.kill()


@contextmanager
def workers(count, dask):
    """Yields the sweep's options, and the scheduler and its workers if there are any."""
    if not dask:
        yield ["--workers", count], []
        return
    with tempfile.TemporaryDirectory() as home, ExitStack() as stack:
        card = Path(home, "scheduler.json")
        scheduler = ["distributed.cli.dask_scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", card]
        processes = [stack.enter_context(started(*scheduler))]
        while not (card.exists() and card.read_text().endswith("}")):
            time.sleep(0.1)
        address = json.loads(card.read_text())["address"]
        worker = ["distributed.cli.dask_worker", address, *LOOPBACK, "--nthreads", 1, "--no-nanny"]
        processes += [stack.enter_context(started(*worker, "--local-directory", home)) for _ in range(count)]
        yield ["--cluster", address], processes


def write_file(folder, kind, episodes):
    (folder / "short.toml").write_text(SHORT)
    (folder / "copying.py").write_text(COPYING)
    (folder / "grid.toml").write_text(f"seeds = {episodes // 2}\n{GRIDS[kind]}")
    return folder / "grid.toml"


def seconds(*arguments):
    start = time.perf_counter()
    with started("alongside", *arguments) as process:
        assert process.wait() == 0, arguments
    return time.perf_counter() - start


def speed(folder, episodes, dask):
    seconds("sweep", write_file(folder, "speed", 2))  # compiles the kernels
    file, times, results = write_file(folder, "speed", episodes), [], []
    for count in (1, 2):
        with workers(count, dask) as (options, _):
            times.append(seconds("sweep", file, "--out", folder / str(count), *options))
        results.append(read_sweep(folder / str(count)).results().drop("planning_ms"))
        print(f"Workers: {count}. {times[-1]:.1f} s, {episodes / times[-1]:.1f} episodes a second")
    print(f"Two give {times[0] / times[1]:.2f} times one. The same results: {results[0].equals(results[1])}")


def stored(folder):
    with connect(folder) as database:
        return database.execute("SELECT max(rowid) FROM episodes").fetchone()[0] or 0


def megabytes(process):
    return process.memory_info().rss / 1e6


def memory(folder, episodes, dask, kind):
    seconds("sweep", write_file(folder, kind, 2))
    file, out = write_file(folder, kind, episodes), folder / "runs/grid"
    marks = [round(share * episodes) for share in (0.1, 0.25, 0.5, 0.75, 0.98)]
    print("| Episodes | Seconds | Sweep, MB | Largest worker, MB |" + " Scheduler, MB |" * dask)
    print("|---" * (4 + dask) + "|")
    start, peak = time.perf_counter(), 0
    with workers(2, dask) as (options, cluster), started("alongside", "sweep", file, *options) as sweep:
        while sweep.poll() is None:
            peak = max(peak, megabytes(sweep))
            if marks and (done := stored(out)) >= marks[0]:
                marks.pop(0)
                sizes = [megabytes(sweep), max(map(megabytes, cluster[1:] or sweep.children()))]
                cells = [time.perf_counter() - start, *sizes, *map(megabytes, cluster[:1])]
                print(f"| {done:,} | {' | '.join(f'{cell:.0f}' for cell in cells)} |", flush=True)
            time.sleep(0.25 if marks else 0.02)
        assert sweep.returncode == 0
    print(
        f"\nIn all: {time.perf_counter() - start:.0f} s. Peak, with the table and the report: {peak:.0f} MB"
    )
    print(f"The same command again: {seconds('sweep', file):.1f} s")
    print(f"With ten more episodes: {seconds('sweep', write_file(folder, kind, episodes + 10)):.1f} s")
    print(f"alongside report --force: {seconds('report', out, '--force'):.1f} s")
    print(", ".join(f"{path.name}: {path.stat().st_size / 1e6:.1f} MB" for path in sorted(out.glob("[!.]*"))))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("kind", choices=["speed", "memory"])
    parser.add_argument("--episodes", type=int)
    parser.add_argument("--dask", action="store_true")
    parser.add_argument("--copies", action="store_true")
    given = parser.parse_args()
    if given.copies and given.kind == "speed":
        parser.error("--copies is for memory")
    with tempfile.TemporaryDirectory() as scratch:
        if given.kind == "speed":
            speed(Path(scratch), given.episodes or 3000, given.dask)
        else:
            memory(
                Path(scratch), given.episodes or 100_000, given.dask, "copies" if given.copies else "memory"
            )
