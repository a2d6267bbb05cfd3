"""A small sweep, and a controller that tells which episodes it has begun and misbehaves on request."""

import textwrap
from concurrent.futures import Future

from alongside.simulate.sweeps.worker import run_job

HALL = """
time_limit = 3
tick = 0.25
[robot]
start = [0, 0]
goal = [1.5, 0]
[[people]]
start = [3, 1]
goal = [-3, 1]
jitter = 0.3
"""

# A file named ORDER-SEED beside the module is an order for that seed.
MODULE = """
import os, signal, time
from pathlib import Path

HERE = Path(__file__).parent

class Ahead:
    def prepare(self, case):
        self.seed = case.seed

    def step(self, now, pose, goal, people):
        if now == 0:
            print("noise")
            with (HERE / "begun").open("a") as log:
                log.write(f"{self.seed} {os.getpid()}\\n")
            if (HERE / f"raise-{self.seed}").exists():
                raise ValueError("<b>asked to</b>")
            if (once := HERE / f"die-once-{self.seed}").exists():
                once.unlink()
                os.kill(os.getpid(), signal.SIGKILL)
            if (HERE / f"die-{self.seed}").exists():
                os.kill(os.getpid(), signal.SIGKILL)
            while (HERE / f"wait-{self.seed}").exists():
                time.sleep(0.02)
        return 0.8 + self.seed / 100, 0
"""


def write_sweep(folder, text):
    folder.mkdir(exist_ok=True)
    for name, content in (("hall.toml", HALL), ("obedient.py", MODULE)):
        if not (folder / name).exists():
            (folder / name).write_text(content)
    (folder / "grid.toml").write_text(textwrap.dedent(text), encoding="utf-8")
    return folder / "grid.toml"


def begun(folder):
    """The seed and the process of each episode that the controller began."""
    log = folder / "begun"
    return [tuple(map(int, line.split())) for line in log.read_text().splitlines()] if log.exists() else []


def repeatable(sweep):
    return sweep.results().drop("planning_ms")


class InProcess:
    """Workers that spare a test the start of a process."""

    def __init__(self, payload, count):
        self.payload = payload

    def capacity(self):
        return 2

    def submit(self, job):
        future = Future()
        future.set_result(run_job(job, self.payload))
        return future

    def result(self, future):
        return future.result()

    def close(self):
        pass
