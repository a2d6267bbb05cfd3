"""Seeded trips to goals with a heading: `python benchmarks/goal_poses.py`. See docs/benchmarks/navigation.md.

Poses are drawn without asking the planner. The only condition is a clearance from the walls.
"""

import argparse
import math
import sys
from dataclasses import replace
from itertools import pairwise
from time import thread_time

import numpy as np
import shapely
from buildings import LIMITS, TICK, least_gap

from alongside import Planner, Robot, Workspace

WITHIN = 0.2  # m and rad
RADIUS, RECTANGLE, TURN_RADIUS = 0.3, (0.9, 0.5), 0.7  # m
SPARE = 0.1  # m of clearance, besides the room that the robot needs to turn round
PATIENCE = 90.0  # s
CAR = Robot("ackermann", RADIUS, 1.0, min_turn_radius=TURN_RADIUS, **LIMITS)
ROBOTS = {
    "differential": Robot("differential", RADIUS, 1.0, **LIMITS),
    "holonomic": Robot("holonomic", RADIUS, 1.0, **LIMITS),
    "ackermann": replace(CAR, max_reverse_speed=0.5),
    "ackermann, forwards only": CAR,
}


def building(rng):
    """Two rows of three rooms, and a corridor between them. Each room has a door to it, and a pillar."""
    half, length = rng.uniform(0.9, 1.2), 18.0  # the corridor's half width, and its length
    depth, walls = rng.uniform(5, 6), []
    for side in (-1, 1):
        ends = np.array([0, *(np.array([6, 12]) + rng.uniform(-1, 1, 2)), length])
        near, far = side * half, side * (half + depth)
        walls += [shapely.box(x - 0.05, near, x + 0.05, far) for x in ends[1:-1]]
        for left, right in pairwise(ends):
            door, width = rng.uniform(left + 1, right - 1), rng.uniform(1.0, 1.4)
            spans = (left, door - width / 2), (door + width / 2, right)
            walls += [shapely.box(start, near, end, near + side * 0.1) for start, end in spans]
            x, y = rng.choice([left + 0.8, right - 0.8]), far - side * 0.8
            walls.append(shapely.box(x - 0.2, y - 0.2, x + 0.2, y + 0.2))
    return Workspace.box(0, -half - depth, length, half + depth, walls)


def random_pose(rng, workspace, robot):
    """With room for the body to spin or, for a car that cannot reverse, to drive its tightest circle."""
    bounds = np.reshape(workspace.boundary.bounds, (2, 2))
    while True:
        position, yaw = rng.uniform(*bounds), rng.uniform(-math.pi, math.pi)
        centres, radius = position[None], 0.0
        if robot.min_turn_radius and not robot.max_reverse_speed:
            radius = robot.min_turn_radius
            centres = position + np.outer((-radius, radius), (-math.sin(yaw), math.cos(yaw)))
        if workspace.clearance(centres).max() > radius + robot.outer_radius + SPARE:
            return (*position.tolist(), yaw)


def trip(place, robot, seed):
    """The workspace, the start and the goal. In the open, the goal is up to 5 m away, in any direction."""
    rng = np.random.default_rng(seed)
    if place == "open":
        distance, (bearing, yaw) = rng.uniform(0, 5), rng.uniform(-math.pi, math.pi, 2).tolist()
        return None, (0.0, 0.0, 0.0), (distance * math.cos(bearing), distance * math.sin(bearing), yaw)
    workspace = building(np.random.default_rng(seed // 10))
    return workspace, random_pose(rng, workspace, robot), random_pose(rng, workspace, robot)


def drive(planner, start, goal):
    """The poses until it has arrived and stopped, the last plan, and each step's processor time."""
    poses, seconds = [start], []
    for tick in range(round(PATIENCE / TICK)):
        started = thread_time()
        plan = planner.step(tick * TICK, poses[-1], goal, {})
        seconds.append(thread_time() - started)
        if plan.status == "arrived" and not any(plan.command):
            break
        poses.append(planner.robot.move(poses[-1], plan.command, TICK))
    return np.array(poses), plan, seconds


def row(place, name, seeds):
    """The robot is a disc for even seeds, and a rectangle for odd ones."""
    arrived, touched, errors, times = 0, 0, [], []
    for seed in seeds:
        robot = replace(ROBOTS[name], footprint=RECTANGLE if seed % 2 else None)
        workspace, start, goal = trip(place, robot, seed)
        poses, plan, seconds = drive(Planner(robot, "cv", workspace=workspace, threads=1), start, goal)
        error = math.dist(poses[-1, :2], goal[:2]), abs(math.remainder(poses[-1, 2] - goal[2], math.tau))
        is_there = plan.status == "arrived" and not any(plan.command) and max(error) <= WITHIN
        touches = workspace is not None and least_gap(workspace, robot, poses) <= 0
        if touches or not is_there:
            print(f"Seed {seed}, {name}: {plan.status}, {plan.reason!r}. Touched: {touches}", file=sys.stderr)
        arrived, touched, times = arrived + is_there, touched + touches, times + seconds
        errors += [error] * is_there
    metres, radians = np.median(errors, axis=0)
    median, slow, worst = 1e3 * np.percentile(times, [50, 99, 100])
    return (
        f"| {place} | {name} | {arrived} of {len(seeds)} | {touched} | {metres:.2f} m, {radians:.2f} rad "
        f"| {len(times) * TICK / len(seeds):.1f} | {median:.1f} ({slow:.1f}; {worst:.0f}) |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trips", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1000, help="of the first trip")
    parser.add_argument("--places", nargs="+", choices=("open", "building"), default=("open", "building"))
    parser.add_argument("--robots", nargs="+", choices=ROBOTS, default=ROBOTS)
    options = parser.parse_args()
    print(
        "| Place | Robot | Arrived | Touched a wall | Median error | Mean time, s "
        "| Step, ms: median (99th percentile; worst) |\n|---|---|---|---|---|---|---|"
    )
    for place in options.places:
        for name in options.robots:
            print(row(place, name, range(options.seed, options.seed + options.trips)), flush=True)


if __name__ == "__main__":
    main()
