"""Who shared a scene with a robot, and how near they came."""

import math

import numpy as np
import polars as pl

from alongside.analysis.responses.cone import DEFAULT_CONE
from alongside.analysis.robot_positions import MOVED, NOBODY, cursors_for, nearest_robot, people_and_robots
from alongside.checks import check_positive
from alongside.jit import inline, kernel
from alongside.world.arrays import Floats, Ints
from alongside.world.scene import Packed, Scene

SMOOTHING = 0.5  # s, the time constant that keeps a stray position from counting as a move


def encounters(scene: Scene, zone: float = DEFAULT_CONE.zone) -> pl.DataFrame:
    """One row for each person who is ever in view together with a robot.

    `robot` is the one that came nearest, and `robot_moving` says if it moved while the person was in view.
    `closest` and `mean_distance` (m) and `time_in_zone` (s) are of the centre of the nearest robot at each
    moment, with straight motion between a person's points. The mean is over time, not over points.
    """
    check_positive("zone", zone)
    people, robots = people_and_robots(scene)
    nearest, measures = _measure(scene.packed, people, robots, float(zone))
    met = nearest != NOBODY
    moving, closest, mean_distance, time_in_zone = measures[met].T
    names = scene.agents["agent"]
    return pl.DataFrame(
        {
            "agent": names.gather(people[met]),
            "robot": names.gather(nearest[met]),
            "robot_type": scene.agents["robot_type"].gather(nearest[met]),
            "robot_moving": moving > 0,
            "closest": closest,
            "mean_distance": mean_distance,
            "time_in_zone": time_in_zone,
        }
    )


@kernel
def _measure(packed: Packed, people: Ints, robots: Ints, zone: float) -> tuple[Ints, Floats]:
    nearest, measures = np.full(len(people), NOBODY), np.zeros((len(people), 4))
    for i, person in enumerate(people):
        cursors = cursors_for(packed, person, robots)
        if len(cursors):
            nearest[i], closest, mean_distance, time_in_zone = _distances(packed, person, cursors, zone)
            if nearest[i] != NOBODY:
                moved = _moved(packed, person, cursors_for(packed, person, nearest[i : i + 1]))
                row = measures[i]
                row[0], row[1], row[2], row[3] = 1.0 if moved else 0.0, closest, mean_distance, time_in_zone
    return nearest, measures


@kernel
def _distances(packed: Packed, person: int, cursors: Ints, zone: float) -> tuple[int, float, float, float]:
    nearest, closest = NOBODY, math.inf
    together = integral = in_zone = points = total = 0.0
    last_robot, last_time, last_x, last_y, last_distance = NOBODY, 0.0, 0.0, 0.0, 0.0
    for row in range(packed.bounds[person], packed.bounds[person + 1]):
        point = complex(packed.x[row], packed.y[row])
        robot, place = nearest_robot(packed, packed.time[row], point, cursors, True)
        x, y = (place - point).real, (place - point).imag
        least = distance = math.sqrt(x * x + y * y)
        if robot != NOBODY:
            points, total = points + 1, total + distance
            step = packed.time[row] - last_time
            if last_robot != NOBODY and step <= packed.longest_step:
                if robot == last_robot:
                    least, inside = _chord(last_x, last_y, x - last_x, y - last_y, zone)
                else:
                    inside = ((last_distance <= zone) + (distance <= zone)) / 2
                together += step
                integral += step * (last_distance + distance) / 2
                in_zone += step * inside
            if least < closest:
                nearest, closest = robot, least
        last_robot, last_time, last_x, last_y, last_distance = robot, packed.time[row], x, y, distance
    return nearest, closest, integral / together if together else total / points, in_zone


@inline
def _chord(x: float, y: float, dx: float, dy: float, zone: float) -> tuple[float, float]:
    """The least length of (x, y) + s (dx, dy) for s in [0, 1], and the fraction of it within `zone`."""
    squared = dx * dx + dy * dy
    if squared < 1e-18:
        return math.sqrt(x * x + y * y), 1.0 if x * x + y * y <= zone * zone else 0.0
    foot = -(x * dx + y * dy) / squared
    s = min(max(foot, 0.0), 1.0)
    least = math.sqrt((x + s * dx) ** 2 + (y + s * dy) ** 2)
    if least > zone:
        return least, 0.0
    half = math.sqrt(max(zone * zone - (x + foot * dx) ** 2 - (y + foot * dy) ** 2, 0.0) / squared)
    return least, max(min(foot + half, 1.0) - max(foot - half, 0.0), 0.0)


@kernel
def _moved(packed: Packed, person: int, cursors: Ints) -> bool:
    """Whether the robot's smoothed position got MOVED away from where it was first seen."""
    seen, then, first_x, first_y, away_x, away_y = False, 0.0, 0.0, 0.0, 0.0, 0.0
    for row in range(packed.bounds[person], packed.bounds[person + 1]):
        robot, place = nearest_robot(packed, packed.time[row], 0j, cursors, True)
        if robot == NOBODY:
            continue
        x, y = place.real, place.imag
        if not seen:
            seen, then, first_x, first_y = True, packed.time[row], x, y
        step, then = packed.time[row] - then, packed.time[row]
        weight = step / (step + SMOOTHING)
        away_x += weight * (x - first_x - away_x)
        away_y += weight * (y - first_y - away_y)
        if away_x * away_x + away_y * away_y > MOVED * MOVED:
            return True
    return False
