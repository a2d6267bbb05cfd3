"""From scan to command in the ir-sim simulator, beside its own avoidance. See docs/benchmarks/laser.md.

pip install ir-sim; python benchmarks/ir_sim.py [--episodes N]

ir-sim moves everything, casts the beams and judges the collisions. Its own behaviours are told the true
positions and velocities. Ours gets the lidar's scan and the robot's pose, and no map.
"""

import argparse
import math
import tempfile
from pathlib import Path

import irsim
import numpy as np
import yaml

from alongside import LaserTracker, Planner, Robot

TICK, TIME_OUT, SIDE, RADIUS = 0.1, 40.0, 12.0, 0.3  # s, s, m, m
ROBOT = Robot("differential", RADIUS, 1.0, 2.0, max_acceleration=1.0, max_turn_acceleration=3.0)
CONTROLLERS = ("alongside", "points only", "rvo", "sfm")
CROWDS = {"dash": "Go straight", "rvo": "Avoid by RVO"}


def world(seed, crowd, controller):
    """A square with four boxes. Eight discs cross it from side to side, and then wander.

    It has no wall around it, since ir-sim's RVO does far worse inside one.
    """
    random = np.random.default_rng(seed)
    bearings = (np.arange(8) + random.uniform(0.15, 0.85, 8)) * math.tau / 9 + math.pi + math.tau / 18
    wander = {"wander": True, "range_low": [1, 1, -3.14], "range_high": [SIDE - 1, SIDE - 1, 3.14]}
    movers = []
    for start, speed in zip(4.5 * np.exp(1j * bearings), random.uniform(0.4, 1.0, 8).tolist(), strict=True):
        goal = -start * np.exp(1j * random.uniform(-0.6, 0.6))
        movers.append(
            {
                "kinematics": {"name": "omni"},
                "shape": {"name": "circle", "radius": 0.25},
                "state": [float(6 + start.real), float(6 + start.imag), 0],
                "goal": [float(6 + goal.real), float(6 + goal.imag), 0],
                "vel_max": [speed, speed],
                "vel_min": [-speed, -speed],
                "behavior": {"name": crowd, **wander}
                | ({"vxmax": speed, "vymax": speed} if crowd == "rvo" else {}),
            }
        )
    fixed = []
    for x, y in [(1.2, 1.2), (1.2, 10.8), (10.8, 1.2), (10.8, 10.8)]:
        fixed.append({"shape": {"name": "rectangle", "length": 0.8, "width": 0.8}, "state": [x, y, 0]})
    robot = {
        "kinematics": {"name": "diff"},
        "shape": {"name": "circle", "radius": RADIUS},
        "state": [1, 6, 0],
        "goal": [11, 6, 0],
        "goal_threshold": 0.3,
        "vel_max": [1, 2],
        "vel_min": [0, -2],
        "acce": [1, 3],
    }
    if controller in ("rvo", "sfm"):
        robot["behavior"] = {"name": controller} | ({"vxmax": 1, "vymax": 1} if controller == "rvo" else {})
    else:
        lidar = {"name": "lidar2d", "range_max": 12, "angle_range": 6.28, "number": 720}
        robot["sensors"] = [lidar | {"noise": True, "std": 0.02}]
    # The discs pass through each other, or they would stop for good at their first contact.
    stage = {"height": SIDE, "width": SIDE, "step_time": TICK, "collision_mode": "unobstructed_obstacles"}
    return {"world": stage, "robot": [robot], "obstacle": movers + fixed}


def episode(seed, crowd, controller):
    """The outcome, and its time."""
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "world.yaml")).write_text(yaml.safe_dump(world(seed, crowd, controller)))
        env = irsim.make(str(file), display=False, disable_all_plot=True, log_level="CRITICAL", seed=seed)
    robot, tracker, planner = env.robot, LaserTracker(), Planner(ROBOT, seed=seed, threads=1)
    for time in np.arange(0, TIME_OUT, TICK):
        command = None
        if controller not in ("rvo", "sfm"):
            scan, pose = env.get_lidar_scan(), robot.state[:3, 0]
            angles = np.linspace(scan["angle_min"], scan["angle_max"], len(scan["ranges"]))
            if controller == "alongside":
                people = tracker.update(time, scan["ranges"], angles, pose, max_range=scan["range_max"])
                seen = {"obstacles": tracker.obstacles, "velocities": tracker.velocities}
            else:
                beams = np.column_stack([np.cos(angles + pose[2]), np.sin(angles + pose[2])])
                people, seen = {}, {"obstacles": (pose[:2] + beams * scan["ranges"][:, None])[scan["valid"]]}
            plan = planner.step(time, pose, (11, 6), people, velocity=robot.velocity[:, 0], **seen)
            command = np.c_[list(plan.command)]
        env.step(command)
        if robot.collision or robot.arrive:
            return "collision" if robot.collision else "success", time + TICK
    return "timeout", TIME_OUT


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--episodes", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1000)
    asked = parser.parse_args()
    print("| The discs | Controller | Success | Collision | Time-out | Time, s |\n" + "|---" * 6 + "|")
    for crowd, title in CROWDS.items():
        for controller in CONTROLLERS:
            results = [episode(asked.seed + index, crowd, controller) for index in range(asked.episodes)]
            outcomes, times = map(np.array, zip(*results, strict=True))
            rates = " | ".join(
                f"{np.mean(outcomes == one):.2f}" for one in ("success", "collision", "timeout")
            )
            time = f"{times[outcomes == 'success'].mean():.1f}" if "success" in outcomes else ""
            print(f"| {title} | {controller} | {rates} | {time} |", flush=True)


if __name__ == "__main__":
    main()
