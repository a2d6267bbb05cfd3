"""The dynamic window approach (Fox, Burgard and Thrun, 1997).

Of the admissible commands that the robot can reach within `window`, it takes the one with the greatest

    heading + distance_weight × free distance + speed_weight × speed + clearance_weight × gap to people,

where each term runs from 0 to 1. The paper has the first three, and obstacles that stand still. Here people
keep their velocity. A command is admissible if the robot can stop short of walls, and touches nobody within
`horizon`. A holonomic robot's window is one of (vx, vy).
"""

import math
from typing import ClassVar

import numpy as np
from pydantic import Field

from alongside.simulate.baselines.arcs import RESULT, ArcSettings, roll_out_arcs
from alongside.simulate.baselines.base import Baseline, BaselineInput, Policy
from alongside.simulate.scenario import Case
from alongside.world.arrays import Floats
from alongside.world.robot import Command, Robot

STEP = 0.2  # s of a rollout, or less if the robot would cover more than its radius
SAME_GAP = 0.01  # m
MAX_CLEARANCE = 1.0  # m, from which more clearance gains nothing


def _grid(first: int, second: int) -> Floats:
    return np.stack(np.meshgrid(np.linspace(0, 1, first), np.linspace(0, 1, second)), -1).reshape(-1, 2)


ARCS, VELOCITIES = _grid(7, 21), _grid(13, 13)  # the samples of a window, for each drive


class DynamicWindow(Baseline):
    window: float = Field(1.39, gt=0)  # s
    horizon: float = Field(4.17, gt=0, le=60)  # s; at least the time that it takes to stop
    wall_horizon: float = Field(0.422, gt=0, le=60)  # s to spare, beyond the time to stop short of a wall
    heading_time: float = Field(1.14, gt=0)  # s after which the heading to the waypoint is judged
    distance_weight: float = Field(0.464, ge=0)
    speed_weight: float = Field(0.668, ge=0)
    clearance_weight: float = Field(0.907, ge=0)
    margin: float = Field(0.332, ge=0)  # m
    wall_margin: float = Field(0.163, ge=0)  # m

    SEARCH: ClassVar = {
        "window": [0.4, 1.5],
        "horizon": [1.5, 5.0],
        "wall_horizon": [0.1, 1.5],
        "heading_time": [0.6, 2.0],
        "distance_weight": [0.02, 0.5],
        "speed_weight": [0.1, 2.0],
        "clearance_weight": [0.1, 2.0],
        "margin": [0.05, 0.4],
        "wall_margin": [0.08, 0.18],
    }

    def policy(self, case: Case) -> Policy:
        robot, limits = case.robot, case.robot.limits
        step = min(STEP, max(robot.outer_radius, 0.05) / robot.max_speed)
        stopping_time = robot.max_speed * limits.inverse_acceleration
        horizon = max(self.horizon, stopping_time + self.wall_horizon)
        rollout = ArcSettings(
            steers=not robot.holonomic,
            step=step,
            steps=math.ceil(horizon / step),
            heading_step=math.ceil(min(self.heading_time, horizon) / step),
            top_speed=robot.max_speed,
            inverse_acceleration=limits.inverse_acceleration,
            inverse_turn_acceleration=limits.inverse_turn_acceleration,
            to_people=robot.outer_radius + case.person_radius + self.margin,
            to_walls=robot.outer_radius + self.wall_margin,
            to_waypoint=case.goal_tolerance / 2,
            max_clearance=MAX_CLEARANCE,
        )

        def decide(now: BaselineInput) -> Command:
            commands = _window(robot, now.command, max(self.window, case.tick), abs(now.preferred))
            reach = (
                (robot.max_speed + abs(now.people_velocities)) * horizon + rollout.to_people + MAX_CLEARANCE
            )
            near, arcs = abs(now.people) < reach, np.empty(len(commands), RESULT)
            start = (now.command[0], now.command[1], now.yaw)
            people = now.people[near], now.people_velocities[near]
            roll_out_arcs(rollout, start, commands, now.waypoint, *people, now.walls, arcs)
            speeds = (np.hypot(*commands.T) if robot.holonomic else commands[:, 0]) / robot.max_speed
            score = arcs["heading"] + self.distance_weight * arcs["distance"]
            score += self.speed_weight * speeds + self.clearance_weight * arcs["clearance"]
            can_stop = arcs["wall_time"] >= abs(speeds) * stopping_time + self.wall_horizon
            if not can_stop.any():
                return 0.0, 0.0
            # If none keeps the margin to people, those that come nearest to it are admissible.
            gap = min(arcs["least_gap"][can_stop].max() - SAME_GAP, 0)
            admissible = can_stop & (arcs["least_gap"] >= gap)
            return tuple(commands[np.where(admissible, score, -np.inf).argmax()].tolist())

        return decide


def _window(robot: Robot, command: Command, seconds: float, top_speed: float) -> Floats:
    """(commands, 2): a grid over those within reach, and stopping."""
    linear, angular = (
        seconds * (one or math.inf) for one in (robot.max_acceleration, robot.max_turn_acceleration)
    )
    if robot.holonomic:
        change, least, most = [linear, linear], [-top_speed, -top_speed], [top_speed, top_speed]
    else:
        reverse, turn = min(robot.max_reverse_speed, top_speed), robot.max_turn_rate
        change, least, most = [linear, angular], [-reverse, -turn], [top_speed, turn]
    low, high = (np.clip(np.add(command[:2], np.multiply(sign, change)), least, most) for sign in (-1, 1))
    commands = low + (high - low) * (VELOCITIES if robot.holonomic else ARCS)
    if robot.holonomic:
        commands /= np.maximum(np.hypot(*commands.T) / top_speed, 1)[:, None]
    return np.vstack([commands, (0.0, 0.0)])
