"""The rollouts of the dynamic window approach: the robot changes to a command, and then holds it."""

import math
from typing import NamedTuple

import numpy as np

from alongside.jit import Record, lean_kernel, routine
from alongside.simulate.baselines.base import Points
from alongside.world.arrays import Floats
from alongside.world.geometry import nearest_squared

# Of one rollout: the seconds until it meets a wall, the least gap to a person in metres, and DWA's three
# objective terms, for which higher is better.
RESULT = np.dtype([(name, "f8") for name in ("wall_time", "least_gap", "heading", "distance", "clearance")])
WALL_TOLERANCE = 1e-4  # m. A robot that is already within a wall's margin may come this much closer


class ArcSettings(NamedTuple):
    steers: bool  # commands are (v, omega), and not (vx, vy)
    step: float  # s
    steps: int
    heading_step: int  # the number of steps after which the heading is scored
    top_speed: float  # m/s
    inverse_acceleration: float  # as in `Limits`
    inverse_turn_acceleration: float
    to_people: float  # m between centres, at which there is a contact
    to_walls: float  # m from the robot's centre, likewise
    to_waypoint: float  # m, at which a rollout has arrived
    max_clearance: float  # m


@lean_kernel
def roll_out_arcs(
    settings: ArcSettings,
    start: tuple[float, float, float],  # the present command, and the yaw
    commands: Floats,
    waypoint: complex,
    people: Points,
    velocities: Points,
    walls: Points,
    results: Record,
) -> None:
    """Fill one `RESULT` for each command. A rollout that comes to a wall stands there from then on."""
    to_walls = min(settings.to_walls, _to_walls(walls, 0.0, 0.0) - WALL_TOLERANCE)
    stride, horizon = settings.top_speed * settings.step, settings.step * settings.steps
    for index in range(len(commands)):
        result = results[index]
        result.wall_time, result.least_gap, result.heading, result.clearance = math.inf, math.inf, 1.0, 0.0
        x = y = travelled = gaps = 0.0
        yaw, arrived = start[2], False
        for step in range(settings.steps):
            dx = dy = 0.0
            if result.wall_time == math.inf:
                dx, dy, yaw = _move(settings, start, commands[index], (step + 0.5) * settings.step, yaw)
                if _to_walls(walls, x + dx, y + dy) < to_walls:
                    result.wall_time, dx, dy = step * settings.step, 0.0, 0.0
            gap = (
                _to_people(people, velocities, step * settings.step, settings.step, x, y, dx, dy)
                - settings.to_people
            )
            gaps += min(gap / settings.max_clearance, 1.0)
            result.least_gap, result.clearance = min(result.least_gap, gap), gaps / (step + 1)
            arrived = nearest_squared(x - waypoint.real, y - waypoint.imag, dx, dy) < settings.to_waypoint**2
            if arrived:
                break
            x, y, travelled = x + dx, y + dy, travelled + math.hypot(dx, dy)
            if step + 1 == settings.heading_step:
                error = (math.atan2(waypoint.imag - y, waypoint.real - x) - yaw) % math.tau
                result.heading = abs(error - math.pi) / math.pi
        # A slow rollout ends before any obstacle. Its free distance is measured on, straight ahead.
        while result.wall_time == math.inf and not arrived and travelled < stride * settings.steps:
            x, y = x + stride * math.cos(yaw), y + stride * math.sin(yaw)
            gap = _to_people(people, velocities, horizon, 0.0, x, y, 0.0, 0.0) - settings.to_people
            if gap < 0 or _to_walls(walls, x, y) < to_walls:
                break
            travelled += stride
        result.distance = 1.0 if arrived else min(travelled / (stride * settings.steps), 1.0)


@routine
def _move(
    settings: ArcSettings, start: tuple[float, float, float], command: Floats, time: float, yaw: float
) -> tuple[float, float, float]:
    """The displacement in the step around `time`, and the new yaw or, if holonomic, direction of travel."""
    change_a, change_b = command[0] - start[0], command[1] - start[1]
    ramp_a, ramp_b = (
        abs(change_a) * settings.inverse_acceleration,
        abs(change_b) * settings.inverse_turn_acceleration,
    )
    if not settings.steers:
        ramp_a = ramp_b = math.hypot(change_a, change_b) * settings.inverse_acceleration
    a = (start[0] + change_a * time / max(ramp_a, time)) * settings.step
    b = (start[1] + change_b * time / max(ramp_b, time)) * settings.step
    if settings.steers:
        return a * math.cos(yaw + b / 2), a * math.sin(yaw + b / 2), yaw + b
    return a, b, math.atan2(b, a)


@routine
def _to_people(
    people: Points, velocities: Points, time: float, seconds: float, x: float, y: float, dx: float, dy: float
) -> float:
    """The least distance to anyone during `seconds` from `time` on, while the robot moves by (dx, dy)."""
    least = 1e12
    for person in range(len(people)):
        vx, vy = velocities[person].real, velocities[person].imag
        to_x, to_y = people[person].real + vx * time - x, people[person].imag + vy * time - y
        least = min(least, nearest_squared(to_x, to_y, vx * seconds - dx, vy * seconds - dy))
    return math.sqrt(least)


@routine
def _to_walls(walls: Points, x: float, y: float) -> float:
    least = 1e12
    for edge in range(len(walls)):
        first, side = walls[edge, 0], walls[edge, 1] - walls[edge, 0]
        least = min(least, nearest_squared(first.real - x, first.imag - y, side.real, side.imag))
    return math.sqrt(least)
