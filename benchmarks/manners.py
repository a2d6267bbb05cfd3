"""Ordinary social situations, each with varied geometry. See docs/benchmarks/navigation.md.

python benchmarks/manners.py [--rows ROW ...] [--drives DRIVE ...] [--sensing exact field] [--tuning]

An episode passes if the robot arrives, touches nothing, and does what its row asks for.
"""

import argparse
import math
from collections import Counter
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
import polars as pl
import shapely

from alongside.cli.settings import parse_changes
from alongside.plan import Settings
from alongside.simulate import WithPlanner, load_scenario
from alongside.simulate.controller_choice import load_controller
from alongside.simulate.episode import play

DRIVES = {
    "differential": {},
    "holonomic": {"drive": "holonomic"},
    "ackermann": {"drive": "ackermann", "min_turn_radius": 0.6, "max_reverse_speed": 0.5},
}


class Episode:
    """The truth at each tick, as complex numbers."""

    def __init__(self, case, controller):
        self.case, self.controller, self.played = case, controller, play(case, controller.start(case))
        moments = self.played.moments
        self.robot = np.array([complex(*moment.pose[:2]) for moment in moments])
        self.people = np.array([moment.positions @ (1, 1j) for moment in moments])  # (ticks, people)
        self.velocity = np.diff(self.robot, prepend=self.robot[0]) / case.tick
        self.offsets = self.people - self.robot[:, None]
        self.gaps = abs(self.offsets) - case.robot.radius - case.person_radius
        self.seconds, self.arrived = (len(moments) - 1) * case.tick, self.played.outcome == "success"

    @property
    def drove_into(self):
        touched = self.offsets[-1][self.gaps[-1] < 0]
        return bool(((self.velocity[-1] * touched.conj()).real > 0.1 * abs(touched)).any())

    @property
    def before_they_leave(self):
        """The last 5 s in which the first person still stands."""
        leaves = int((abs(self.people[:, 0] - self.people[0, 0]) > 0.3).argmax()) or len(self.robot)
        return slice(max(leaves - round(6 / self.case.tick), 0), leaves - round(1 / self.case.tick))

    def went_between(self, a, b):
        """Whether it crossed the line between two people."""
        relative = -self.offsets[:, a] / (self.people[:, b] - self.people[:, a])
        crosses = relative.imag[1:] * relative.imag[:-1] < 0
        return bool((crosses & (abs(relative.real[1:] - 0.5) < 0.5)).any())


def goes_round(episode):
    """The shortest route is the shorter side of the hull of start, goal and the row, grown by the radii."""
    case, row = episode.case, episode.people[0]
    if any(episode.went_between(a, a + 1) for a in range(len(row) - 1)):
        return "went between"
    body = shapely.multipoints(np.column_stack([row.real, row.imag])).buffer(
        case.robot.radius + case.person_radius
    )
    ends = shapely.multipoints([case.start[:2], case.goal])
    ring = shapely.union(body, ends).convex_hull.exterior
    one_side = abs(ring.project(ends.geoms[0]) - ring.project(ends.geoms[1]))
    metres = min(one_side, ring.length - one_side) - case.goal_tolerance
    least = metres / case.robot.max_speed + case.robot.max_speed / 2 / (
        case.robot.max_acceleration or math.inf
    )
    return "slow" if episode.seconds > 1.3 * least else ""


def takes_the_other_door(episode):
    return "waited over 8 s" if (abs(episode.velocity) < 0.1).sum() * episode.case.tick > 8 else ""


def waits_still(episode):
    waiting = episode.before_they_leave
    if abs(np.diff(episode.robot[waiting])).sum() > 0.1:
        return "fidgeted"
    return "too near" if episode.gaps[waiting].min() < 0.5 else ""


def keeps_them_together(episode):
    return "went between" if episode.went_between(0, 1) else ""


def passes_slowly(episode):
    speed = abs(episode.velocity)[:, None]
    is_ahead_or_beside = (episode.offsets * episode.velocity.conj()[:, None]).real > -0.1 * speed
    return "fast" if (is_ahead_or_beside & (episode.gaps < 0.25) & (speed > 0.5)).any() else ""


def gives_way(episode):
    """The passage begins at x = 0. It may back out of that, but not flee across the room."""
    retreat = np.maximum.accumulate(np.minimum(episode.robot.real, 0)) - episode.robot.real
    return "fled" if retreat.max() > 2.5 else ""


def loses_little_time(episode):
    if not isinstance(planner := episode.controller, WithPlanner):
        return ""
    heedless = replace(planner, settings=planner.settings.changed({"stopping.hidden_speed": 0}))
    return "slow" if episode.seconds > 1.25 * Episode(episode.case, heedless).seconds else ""


def arrives(episode):
    return ""


# The scenario, its variant, and what is asked for besides arriving untouched.
ROWS = {
    "row": ("standing-row", None, goes_round),
    "other-door": ("blocked-door", None, takes_the_other_door),
    "only-door": ("blocked-door", "only-door", waits_still),
    "standing-pair": ("pair", "standing", keeps_them_together),
    "walking-pair": ("pair", None, keeps_them_together),
    "close-pass": ("close-pass", None, passes_slowly),
    "close-standing": ("close-pass", "standing", passes_slowly),
    "single-file": ("single-file", None, gives_way),
    "corner": ("hidden-corner", None, arrives),
    "empty-corner": ("hidden-corner", "empty", loses_little_time),
    "occupied-goal": ("occupied-goal", None, waits_still),
    "make-way": ("make-way", None, arrives),
}


def case_of(row, seed, drive="differential", sensing="field"):
    name, variant, _ = ROWS[row]
    case = load_scenario(name, variant=variant, seed=seed, episodes=1, sensing=sensing).cases[0]
    return replace(case, robot=replace(case.robot, **DRIVES[drive]))


def fault(row, case, controller):
    """What went wrong in an episode, or nothing."""
    if row == "make-way" and isinstance(controller, WithPlanner):
        controller = replace(controller, settings=controller.settings.changed({"make_way": True}))
    episode = Episode(case, controller)
    if episode.arrived:
        return ROWS[row][2](episode)
    if episode.played.outcome == "timeout":
        return "time-out"
    if not (episode.gaps[-1] < 0).any():
        return "wall"
    return "drove into" if episode.drove_into else "struck"


def measure(row, controller, seeds, drive="differential", sensing="field", workers=1):
    """Each seed's fault."""
    jobs = (joblib.delayed(fault)(row, case_of(row, seed, drive, sensing), controller) for seed in seeds)
    return dict(zip(seeds, joblib.Parallel(workers)(jobs), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--drives", nargs="+", choices=DRIVES, default=list(DRIVES))
    parser.add_argument("--sensing", nargs="+", choices=("exact", "field"), default=["exact", "field"])
    parser.add_argument(
        "--tuning", action="store_true", help="the seeds to choose settings on, and list them"
    )
    parser.add_argument("--episodes", type=int, default=100)
    parser.add_argument("--workers", type=int, default=joblib.cpu_count())
    parser.add_argument("--predictor", default=WithPlanner().predictor)
    parser.add_argument("--set", action="append", metavar="NAME=VALUE", help="a setting of the planner")
    parser.add_argument("--controller", help="in place of the planner, such as dwa; baselines steer no car")
    parser.add_argument("--out", type=Path, help="a CSV file for every episode's fault")
    asked = parser.parse_args()
    controller = WithPlanner(asked.predictor, Settings().changed(parse_changes(asked.set)), threads=1)
    if asked.controller:
        if asked.set or asked.predictor != WithPlanner().predictor:
            parser.error("--set and --predictor are for the planner")
        controller = load_controller(asked.controller)
    episodes = []
    seeds = range(first := 0 if asked.tuning else 1000, first + asked.episodes)
    columns = [(drive, sensing) for drive in asked.drives for sensing in asked.sensing]
    print(
        f"| Passed of {len(seeds)} | {' | '.join(map(', '.join, columns))} |\n{'|---' * (len(columns) + 1)}|"
    )
    for row in asked.rows:
        cells = []
        for column in columns:
            faults = measure(row, controller, seeds, *column, asked.workers)
            episodes += [(row, *column, seed, what) for seed, what in faults.items()]
            failed = {seed: what for seed, what in faults.items() if what}
            listed = (
                failed.items()
                if asked.tuning
                else ((n, what) for what, n in Counter(failed.values()).items())
            )
            why = ", ".join(f"{number} {what}" for number, what in listed)
            cells.append(f"{len(seeds) - len(failed)} ({why})" if failed else str(len(seeds)))
        print(f"| {row} | {' | '.join(cells)} |", flush=True)
    if asked.out:
        pl.DataFrame(episodes, ["row", "drive", "sensing", "seed", "fault"], orient="row").write_csv(
            asked.out
        )


if __name__ == "__main__":
    main()
