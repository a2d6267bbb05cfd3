"""The rollouts of the dynamic window approach: the robot changes to a command, and then holds it."""

import math
from typing import NamedTuple

import numpy as np

from alongside.jit import Record, lean_kernel, routine
from alongside.simulate.baselines.base import Points
from alongside.world.arrays import Floats
from alongside.world.geometry import nearest_squared

RESULT = np.dtype([("free_steps", "i8"), ("heading", "f8"), ("distance", "f8"), ("clearance", "f8")])
CLOSER = 1e-4  # m. Within a margin already, only coming this much closer counts as a contact


class Rollout(NamedTuple):
    steers: bool  # commands are (v, omega), and not (vx, vy)
    step: float  # s
    steps: int
    heading_step: int
    top_speed: float  # m/s
    inverse_acceleration: float  # as in `Limits`
    inverse_turn_acceleration: float
    to_people: float  # m between centres, at which there is a contact
    to_walls: float  # m from the robot's centre, likewise
    to_waypoint: float  # m, at which a rollout has arrived
    ample_gap: float  # m


@lean_kernel
def roll_out_arcs(
    how: Rollout,
    start: tuple[float, float, float],  # the present command, and the yaw
    commands: Floats,
    waypoint: complex,
    people: Points,
    velocities: Points,
    walls: Points,
    results: Record,
) -> None:
    """Fill one `RESULT` for each command."""
    to_people = min(how.to_people, _to_people(people, velocities, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0) - CLOSER)
    to_walls = min(how.to_walls, _to_walls(walls, 0.0, 0.0) - CLOSER)
    stride, horizon = how.top_speed * how.step, how.step * how.steps
    for index in range(len(commands)):
        result, change_a, change_b = (
            results[index],
            commands[index, 0] - start[0],
            commands[index, 1] - start[1],
        )
        ramp_a, ramp_b = (
            abs(change_a) * how.inverse_acceleration,
            abs(change_b) * how.inverse_turn_acceleration,
        )
        if not how.steers:
            ramp_a = ramp_b = math.hypot(change_a, change_b) * how.inverse_acceleration
        result.free_steps, result.heading, result.distance, result.clearance = how.steps, 1.0, 1.0, 0.0
        x = y = travelled = gaps = 0.0
        yaw, arrived = start[2], False
        for step in range(how.steps):
            time = (step + 0.5) * how.step
            a = start[0] + change_a * (time / max(ramp_a, time))
            b = start[1] + change_b * (time / max(ramp_b, time))
            if how.steers:
                yaw += b * how.step
                dx, dy = a * math.cos(yaw - b * how.step / 2), a * math.sin(yaw - b * how.step / 2)
            else:
                yaw, dx, dy = math.atan2(b, a), a, b
            distance = _to_people(people, velocities, step * how.step, how.step, x, y, dx, dy)
            arrived = (
                nearest_squared(x - waypoint.real, y - waypoint.imag, dx * how.step, dy * how.step)
                < how.to_waypoint**2
            )
            x, y, travelled = x + dx * how.step, y + dy * how.step, travelled + math.hypot(dx, dy) * how.step
            gaps += min((distance - how.to_people) / how.ample_gap, 1.0)
            result.clearance = gaps / (step + 1)
            hits_wall = _to_walls(walls, x, y) < to_walls
            if hits_wall or distance < to_people:
                result.free_steps = step - how.steps * hits_wall  # so it never flees from someone into a wall
                break
            if arrived:
                break
            if step + 1 == how.heading_step:
                error = (math.atan2(waypoint.imag - y, waypoint.real - x) - yaw) % math.tau
                result.heading = abs(error - math.pi) / math.pi
        # A slow rollout ends before any obstacle. Its free distance is measured on, straight ahead.
        dx, dy = stride * math.cos(yaw), stride * math.sin(yaw)
        while result.free_steps == how.steps and not arrived and travelled < stride * how.steps:
            x, y, travelled = x + dx, y + dy, travelled + stride
            distance = _to_people(people, velocities, horizon, 0.0, x, y, 0.0, 0.0)
            if distance < to_people or _to_walls(walls, x, y) < to_walls:
                result.distance = min((travelled - stride) / (stride * how.steps), 1.0)
                break


@routine
def _to_people(
    people: Points, velocities: Points, time: float, seconds: float, x: float, y: float, vx: float, vy: float
) -> float:
    """The least distance to anyone during `seconds` from `time` on, for a robot that starts at (x, y)."""
    least = 1e12
    for person in range(len(people)):
        own_vx, own_vy = velocities[person].real, velocities[person].imag
        dx, dy = people[person].real + own_vx * time - x, people[person].imag + own_vy * time - y
        least = min(least, nearest_squared(dx, dy, (own_vx - vx) * seconds, (own_vy - vy) * seconds))
    return math.sqrt(least)


@routine
def _to_walls(walls: Points, x: float, y: float) -> float:
    least = 1e12
    for edge in range(len(walls)):
        first, side = walls[edge, 0], walls[edge, 1] - walls[edge, 0]
        least = min(least, nearest_squared(first.real - x, first.imag - y, side.real, side.imag))
    return math.sqrt(least)
