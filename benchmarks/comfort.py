"""Time spent close to people, and smoothness, beside Bi³'s controller. See docs/benchmarks/navigation.md."""

from dataclasses import replace

import joblib
import numpy as np
from scipy.stats import bootstrap

from alongside import load_scenario
from alongside.plan import PRESETS
from alongside.simulate import WithPlanner
from alongside.simulate.episode import play

CLOSE, STEERING = 0.5, 0.1  # m between surfaces; rad/s from which a turn counts
CORRIDORS = [("corridor", None), ("corridor", "busy"), ("frontal-approach", None), ("blind-corner", None)]
# The scenarios, their episodes, and a speed limit for every controller in place of the robot's own.
GROUPS = {
    "towers, 0.3 m/s": ([("towers", None)], 20, None),
    "corridors, 1 m/s": ([*CORRIDORS, ("doorway", None), ("overtaking", None)], 15, None),
    "corridors, 0.3 m/s": (CORRIDORS, 6, 0.3),
}
OURS = {"default": WithPlanner(), "cv": WithPlanner("cv")}


def cases_of(scenarios, episodes, speed):
    """A contact ends nothing, or a controller that hits someone early would seem to keep its distance."""
    for name, variant in scenarios:
        scenario = load_scenario(
            name, variant=variant, model="neurosfm", episodes=episodes, sensing="exact", ignore_robot=0
        )
        for case in scenario.cases:
            robot = replace(case.robot, max_speed=speed or case.robot.max_speed)
            ticks = round(case.ticks * case.robot.max_speed / robot.max_speed)
            yield replace(case, robot=robot, ticks=ticks, allow_contact=True)


def measure(case, controller):
    played = play(case, controller.start(case))
    distances = np.array([np.linalg.norm(one.positions - one.pose[:2], axis=1) for one in played.moments[1:]])
    gaps = np.fmin.reduce(distances, axis=1, initial=np.inf) - case.robot.radius - case.person_radius
    speed, turn_rate = np.array([cycle.command for cycle in played.cycles]).T
    seconds, sides = case.tick * len(gaps), np.sign(turn_rate[abs(turn_rate) > STEERING])
    jerks = (abs(np.diff(part, 2)).mean() / case.tick**2 for part in (speed, turn_rate))
    close, reversals = case.tick * np.sum(gaps < CLOSE), np.count_nonzero(np.diff(sides)) / seconds
    return close, played.outcome == "success", gaps.min() < 0, seconds, *jerks, reversals


def compare(case):
    bi3 = PRESETS["bi3"].changed({"speed_limit": None, "goal_tolerance": case.goal_tolerance})
    return [measure(case, controller) for controller in (WithPlanner("cv", bi3), *OURS.values())]


def ratio_of_sums(ours, theirs, axis=0):
    return ours.sum(axis) / theirs.sum(axis)


if __name__ == "__main__":
    print(
        "| | Controller | Close, s | Over bi3's | Finished | Touched | Time, s | v'' | omega'' | Reversals |"
    )
    print("|---" * 10 + "|")
    for group, parts in GROUPS.items():
        results = np.array(joblib.Parallel(-1)(map(joblib.delayed(compare), cases_of(*parts))))
        for name, own in zip(["bi3", *OURS], results.swapaxes(0, 1), strict=True):
            pair = own[:, 0], results[:, 0, 0]
            low, high = bootstrap(
                pair, ratio_of_sums, paired=True, method="percentile", rng=0
            ).confidence_interval
            counts = " | ".join(f"{column.sum():.0f}/{len(own)}" for column in own.T[1:3])
            rest = " | ".join(f"{value:.2f}" for value in own[:, 3:].mean(axis=0))
            ratio = f"{ratio_of_sums(*pair):.2f} [{low:.2f}, {high:.2f}]"
            print(f"| {group} | {name} | {own[:, 0].mean():.2f} | {ratio} | {counts} | {rest} |", flush=True)
