"""Made-up recordings and a controller with no mind of its own, whose results can be worked out on paper."""

import numpy as np
import polars as pl

from alongside import Forecast, Scene, write_scene
from alongside.plan import Plan
from alongside.simulate import WithController, load_scenario, replay, run_experiment

WALKER = [(0, 0, 0), (8, 8.05, 0)]  # at 1 m/s and 10 Hz, its stand-in is first within 0.3 m after 7.8 s


def standing(x, y, since=0, until=30):
    return [(since, x, y), (until, x, y)]


def recording(workspace=None, **corners):
    """Each agent goes straight between its (time, x, y) corners, and is sampled about every 0.4 s."""
    rows = []
    for agent, points in corners.items():
        times, xs, ys = np.transpose(points).astype(float)
        for time in np.union1d(np.arange(times[0], times[-1], 0.4).round(6), times):
            rows.append((time, agent, np.interp(time, times, xs), np.interp(time, times, ys)))
    return Scene(pl.DataFrame(rows, schema=["time", "agent", "x", "y"], orient="row"), workspace=workspace)


class Straight:
    """Drives ahead, plans 2 m along +x, and predicts that everyone goes 0.1 m along +y per step."""

    def __init__(self, speed=1.0):
        self.speed = speed

    def start(self, case):
        def step(time, pose, goal, people):
            now = np.reshape(list(people.values()), (1, -1, 1, 2))
            forecast = Forecast(now + np.arange(1, 13)[:, None] * (0, 0.1))
            path = np.array([pose[:2], (pose[0] + 2, pose[1])])
            return Plan((self.speed, 0.0), "moving", "", path, {}, forecast, tuple(people))

        return step

    def describe(self):
        return {"speed": self.speed}


def paper_run(folder, names=("full", "half"), scene="hall", **options):
    """Someone steps into the way at 10 s. At full speed the robot has gone; at half it hits at 11.1 s."""
    people = recording(w=WALKER, aside=standing(4, 2), late=standing(6.02, 0, since=10))
    contenders = dict(zip(names, (Straight(1.0), Straight(0.5)), strict=True))
    return run_experiment(replay({scene: people}), contenders, folder, workers=1, **options)


def back_and_forth(folder):
    """To within 0.3 m of x = 4.05 and back to 0.05, twice through someone who stands at x = 2.

    At 1 m/s the goals are reached after 3.8 and 7.3 s. At half that, time runs out on the way back.
    """
    write_scene(recording(post=standing(2, 0)), folder / "post.parquet")
    (folder / "shuttle.toml").write_text(
        "time_limit = 9\nepisodes = 1\nallow_contact = true\n"
        'robot = { drive = "holonomic", start = [0, 0], goals = [[4.05, 0], [0.05, 0]] }\n'
        'people = [{ model = "replay", data = "post.parquet" }]'
    )

    def at(speed):
        return WithController(lambda time, pose, goal, people: (np.sign(goal[0] - pose[0]) * speed, 0))

    contenders = {"fast": at(1), "slow": at(0.5)}
    return run_experiment(load_scenario(folder / "shuttle.toml"), contenders, folder / "run", workers=1)
