"""The planner's speed beside that of another checkout, such as the last release.

See docs/benchmarks/planner-speed.md.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parents[1]
PERIOD, POST, POST_RADIUS = 0.05, (2.5, 0.45), 0.25  # s, and m
PATH_CASES = [(steps, post) for steps in (56, 12) for post in ("obstacle", "live points")]
CROWDS = (2, 20, 100)
FIRST_COMMAND = """
import time
from alongside import Planner, Robot
Planner(Robot("differential", 0.3, 1.0)).step(0, (0, 0, 0), (5, 0), {1: (2, 0)})
print(time.process_time())
"""


def follow_path(clock, seed, steps, post):
    """The seconds of each step along a straight 5 m path past a post, and the least gap to that."""
    from alongside import Planner, Robot, Workspace

    robot = Robot("differential", 0.22, 0.5, 1.9, max_acceleration=3.0, max_turn_acceleration=3.5)
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    outline = POST + POST_RADIUS * np.column_stack([np.cos(angles), np.sin(angles)])
    workspace = Workspace.box(-2, -3, 7, 3, obstacles=[outline] if post == "obstacle" else [])
    look_ahead = {"horizon": steps, "dt": PERIOD} if steps == 56 else {}
    planner = Planner(robot, "cv", samples=2000, seed=seed, workspace=workspace, threads=1, **look_ahead)
    given = {"path": np.linspace((0, 0), (5, 0), 101), "obstacles": None if post == "obstacle" else outline}
    pose, seconds, gap = (0.0, 0.0, 0.0), [], np.inf
    for step in range(600):
        started = clock()
        plan = planner.step(step * PERIOD, pose, (5.0, 0.0), {}, **given)
        if plan.status == "arrived":
            return seconds, gap
        seconds.append(clock() - started)
        pose = robot.move(pose, plan.command, PERIOD)
        gap = min(gap, np.hypot(pose[0] - POST[0], pose[1] - POST[1]) - POST_RADIUS - robot.radius)
    raise RuntimeError("The robot did not arrive.")


def open_floor(clock, seed, people):
    from alongside.bench import planning

    planning.perf_counter = clock
    scenes = range(6 * seed, 6 * seed + 6)
    return [one for scene in scenes for one in planning.time_scene(_planner(people), people, scene)], None


@cache
def _planner(people):
    from alongside.bench import planning

    return planning.Ours(planning.half_width(people), threads=1)


def serve():
    """Time the cases that standard input names, with whichever alongside is on the path."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    for line in sys.stdin:
        task, clock, *arguments = json.loads(line)
        print(json.dumps(globals()[task](getattr(time, clock), *arguments)), flush=True)


def environment(checkout):
    return os.environ | {"PYTHONPATH": str(checkout / "src")}


def compare_steps(other, rounds, clock):
    """Each checkout has a process, and they take turns, so that a busy machine slows both alike."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, __file__, "--serve", "."]
    workers = [subprocess.Popen(command, env=environment(one), **pipes) for one in (HERE, other)]
    cases = {f"Path, {steps} steps, {post}": ("follow_path", steps, post) for steps, post in PATH_CASES}
    cases |= {f"Open floor, {people} people": ("open_floor", people) for people in CROWDS}
    print("Each cell gives this checkout, then the other.\n")
    print("| Case | Mean, ms | Median, ms | 99th percentile / median | Least gap, m | Ratio of means |")
    print("|---|---|---|---|---|---|")
    for name, (task, *arguments) in cases.items():
        times, gaps = ([], []), ([], [])
        for seed in range(rounds + 1):
            for worker, own_times, own_gaps in zip(workers, times, gaps, strict=True):
                print(json.dumps([task, clock, seed, *arguments]), file=worker.stdin, flush=True)
                seconds, gap = json.loads(worker.stdout.readline())
                if seed:  # the first round loads the kernels
                    own_times.extend(1e3 * np.array(seconds))
                    own_gaps.append(gap)
        cells = [
            [f"{np.mean(one):.3f}" for one in times],
            [f"{np.median(one):.3f}" for one in times],
            [f"{np.percentile(one, 99) / np.median(one):.2f}" for one in times],
            [f"{min(one):.2f}" for one in gaps if None not in one],
            [f"{np.mean(times[1]) / np.mean(times[0]):.2f}"],
        ]
        print(f"| {name} | {' | '.join(', '.join(cell) for cell in cells)} |", flush=True)
    for worker in workers:
        worker.communicate()


def compare_first_commands(other):
    print("\n| First command, with an empty cache | Wall clock, s | CPU, s | Of that in helpers, s |")
    print("|---|---|---|---|")
    for name, checkout in (("This checkout", HERE), ("The other", other)):
        with tempfile.TemporaryDirectory() as empty:
            started, used = time.perf_counter(), _cpu_of_children()
            variables = environment(checkout) | {"NUMBA_CACHE_DIR": empty}
            own = float(subprocess.check_output([sys.executable, "-c", FIRST_COMMAND], env=variables))
            wall, used = time.perf_counter() - started, _cpu_of_children() - used
        print(f"| {name} | {wall:.1f} | {used:.1f} | {used - own:.1f} |", flush=True)


def _cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="The folder of the other checkout.")
    parser.add_argument("--only", choices=("steps", "first-command"))
    parser.add_argument("--rounds", type=int, default=10, help="Runs of each case by each checkout.")
    parser.add_argument("--cpu-time", action="store_true", help="For a busy machine: count CPU time alone.")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        serve()
        return
    if not (options.other / "src/alongside").is_dir():
        parser.error(f"{options.other} is not a checkout of alongside.")
    if options.only != "first-command":
        clock = "thread_time" if options.cpu_time else "perf_counter"
        compare_steps(options.other.resolve(), options.rounds, clock)
    if options.only != "steps":
        compare_first_commands(options.other.resolve())


if __name__ == "__main__":
    main()
