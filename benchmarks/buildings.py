"""Seeded trips through ROS maps: `python benchmarks/buildings.py MAP...`. See docs/benchmarks/navigation.md.

The shortest way is that of the crowds' visibility graph, which shares no code with the planner's field.
"""

import argparse
import dataclasses
import math
from pathlib import Path
from time import perf_counter

import numpy as np
import shapely

from alongside import Planner, Robot
from alongside.formats import read_map
from alongside.routes import Routes

TICK, SPARE, SHORTEST_TRIP = 0.1, 0.05, 2.0  # s; m of room that a trip must have all the way; m
LIMITS = {"max_acceleration": 0.8, "max_turn_acceleration": 2.0}


def robots(radius):
    for drive in ("differential", "holonomic"):
        robot = Robot(drive, radius, max_speed=1.0)
        yield drive, robot
        yield f"{drive}, limited", dataclasses.replace(robot, **LIMITS)
    yield (
        "rectangle, limited",
        Robot("differential", radius, 1.0, footprint=(3 * radius, 1.5 * radius), **LIMITS),
    )


def trips(workspace, robot, count, seed):
    """Start, goal and the shortest length. At both ends the robot has room to turn."""
    rng, bounds = np.random.default_rng(seed), np.reshape(workspace.boundary.bounds, (2, 2))
    roomy, tight = (Routes(workspace, robot.inner_radius + spare) for spare in (SPARE, 0))
    while count:
        ends, yaw = rng.uniform(*bounds, (2, 2)), rng.uniform(-math.pi, math.pi)
        fits = workspace.clearance(ends).min() > robot.outer_radius + SPARE
        if fits and SHORTEST_TRIP < roomy.lengths(ends[:1], ends[1:])[0] < math.inf:
            count -= 1
            yield (*ends[0].tolist(), yaw), tuple(ends[1].tolist()), tight.lengths(ends[:1], ends[1:])[0]


def drive(planner, pose, goal, shortest):
    """Whether it arrived, its poses, and the seconds that each step took."""
    planner.reset()
    poses, seconds = [pose], []
    for tick in range(int((20 + 3 * shortest / planner.robot.max_speed) / TICK)):
        started = perf_counter()
        plan = planner.step(tick * TICK, poses[-1], goal, {})
        seconds.append(perf_counter() - started)
        if plan.status == "arrived":
            break
        poses.append(planner.robot.move(poses[-1], plan.command, TICK))
    return plan.status == "arrived", np.array(poses), seconds


def least_gap(workspace, robot, poses):
    walls = shapely.STRtree(shapely.linestrings(workspace.edges[:, :4].reshape(-1, 2, 2)))
    if robot.footprint:
        bodies = shapely.polygons([robot.corners(pose) for pose in poses])
        return walls.query_nearest(bodies, return_distance=True)[1].min()
    return walls.query_nearest(shapely.points(poses[:, :2]), return_distance=True)[1].min() - robot.radius


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maps", nargs="+", type=Path)
    parser.add_argument("--trips", type=int, default=50)
    parser.add_argument("--radius", type=float, default=0.25)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print(
        "| Map | Robot | Arrived | Touched a wall | Length / shortest | Step, ms: median | 99th percentile |"
    )
    print("|---|---|---|---|---|---|---|")
    for path in options.maps:
        workspace = read_map(path)
        for name, robot in robots(options.radius):
            planner, ratios, touched, times = Planner(robot, "cv", workspace=workspace), [], 0, []
            for start, goal, shortest in trips(workspace, robot, options.trips, options.seed):
                arrived, poses, seconds = drive(planner, start, goal, shortest)
                length = np.linalg.norm(np.diff([*poses[:, :2], goal], axis=0), axis=1).sum()
                ratios += [length / shortest] * arrived
                touched += least_gap(workspace, robot, poses) <= 0
                times += seconds
            median, slow = 1e3 * np.percentile(times, [50, 99])
            print(
                f"| {path.stem} | {name} | {len(ratios)} of {options.trips} | {touched} "
                f"| {np.mean(ratios):.3f} | {median:.2f} | {slow:.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
