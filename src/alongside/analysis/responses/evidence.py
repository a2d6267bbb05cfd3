"""Finding encounters with a robot, and measuring the evidence of avoidance or attraction in each.

A row is one person's state at one tick, and ticks are `INTERVAL` apart. Points are x + iy. `robot` is the
robot's offset from the person at each tick of the encounter, and `cone` is a record of `Cone`'s settings.
"""

from typing import NamedTuple

import numpy as np

from alongside.analysis.motion import INTERVAL
from alongside.analysis.responses.covariates import FAR, Covariates
from alongside.analysis.responses.heuristic import ROBOT_SPEED
from alongside.analysis.responses.person_state import dot, length
from alongside.analysis.responses.regression import COLUMNS, SHAPES, direction, fit_avoidance
from alongside.analysis.states import Points
from alongside.jit import Record, inline, kernel
from alongside.world.arrays import Floats, Ints

SPAN = 15  # ticks before and after the closest approach that make an encounter
FEWEST = 6  # ticks; a shorter stretch of track has no encounter
HOMING, OFF_COURSE = 0.8, 0.96  # cosines: of 37° to the robot, and of 16° to the person's overall direction


class Evidence(NamedTuple):
    """A row for each encounter."""

    scores: Floats  # (rows, SHAPES): the t statistic of each shape of avoidance
    shift: Floats  # m that the person stepped aside
    interest: Floats  # s spent going to the robot, or standing with it
    keeping_pace: Floats  # s spent following it, or walking beside it
    in_stream: Floats  # the fraction of the time in the zone spent in step with two others or more
    clearance: Floats  # m, the least of `Covariates.clearance` in the zone


@kernel
def closest_approaches(states: Covariates, reach: float) -> Ints:
    """The rows at which a robot is within `reach`, and nearer than in the SPAN before and after."""
    rows = []
    for stretch in range(len(states.edges) - 1):
        start, end = states.edges[stretch], states.edges[stretch + 1]
        for row in range(start, end if end - start >= FEWEST else start):
            distance = length(states.robot[row])
            other, stop = max(row - SPAN, start), min(row + SPAN + 1, end)
            if distance <= reach:
                while other < row and length(states.robot[other]) > distance:
                    other += 1
                while row <= other < stop and length(states.robot[other]) >= distance:
                    other += 1
                if other == stop:
                    rows.append(row)
    return np.array(rows, np.int64)


@kernel
def measure_evidence(states: Covariates, rows: Ints, placebos: Points, settings: Record) -> Evidence:
    """Measure the encounters whose closest approaches are `rows`.

    `placebos` is empty for the real robots. Otherwise it is (rows, 2): each placebo's offset and velocity.
    """
    count, cone = len(rows), settings[0]
    values = np.empty((5, count))
    found = Evidence(np.empty((count, SHAPES)), values[0], values[1], values[2], values[3], values[4])
    offsets, is_placebo = np.empty(2 * SPAN + 1, np.complex128), len(placebos) > 0
    scratch, gram = np.empty(COLUMNS, np.complex128), np.empty((COLUMNS, COLUMNS))
    for i, row in enumerate(rows):
        stretch = np.searchsorted(states.edges, row, side="right")
        first, stop = max(row - SPAN, states.edges[stretch - 1]), min(row + SPAN + 1, states.edges[stretch])
        robot = offsets[: stop - first]
        for other in range(first, stop):
            if is_placebo:
                driven = placebos[i, 1] * ((other - row) * INTERVAL)
                robot[other - first] = placebos[i, 0] + driven - (states.place[other] - states.place[row])
            else:
                robot[other - first] = states.robot[other]
        found.shift[i] = fit_avoidance(states, first, robot, is_placebo, scratch, gram, found.scores[i])
        found.interest[i] = _interest(states, first, robot, cone)
        found.keeping_pace[i], found.in_stream[i], found.clearance[i] = _pace_and_clearance(
            states, first, robot, cone
        )
    return found


@inline
def _interest(states: Covariates, first: int, robot: Points, cone: Record) -> float:
    """The seconds spent heading for the robot while off course or at half speed.

    Time spent standing near it counts half, unless the robot is driving up to the person.
    """
    overall, top_speed = direction(states, first, len(robot)), 0.0
    for k in range(len(robot)):
        top_speed = max(top_speed, length(states.velocity[first + k]))
    seconds, has_walked = 0.0, False
    for k in range(len(robot)):
        velocity, distance = states.velocity[first + k], length(robot[k])
        speed = length(velocity)
        has_walked = has_walked or speed > 2 * cone.min_speed  # else the robot may have come to them
        if not has_walked or distance > cone.zone:
            continue
        if speed < cone.min_speed:
            driven = robot[k] - robot[k - 1] + states.place[first + k] - states.place[first + k - 1]
            if distance <= cone.near and -dot(driven, robot[k]) < ROBOT_SPEED * INTERVAL * distance:
                seconds += INTERVAL / 2
        elif dot(velocity, robot[k]) > HOMING * speed * distance:
            seconds += INTERVAL * (dot(velocity, overall) < OFF_COURSE * speed or speed < top_speed / 2)
    return seconds


@inline
def _pace_and_clearance(
    states: Covariates, first: int, robot: Points, cone: Record
) -> tuple[float, float, float]:
    """`Evidence.keeping_pace`, `in_stream` and `clearance`."""
    keeping_pace, in_step, ticks, clearance = 0.0, 0, 0, FAR
    for k in range(len(robot)):
        velocity, distance = states.velocity[first + k], length(robot[k])
        if distance > cone.zone:
            continue
        ticks, clearance = ticks + 1, min(clearance, states.clearance[first + k])
        speed, change = length(velocity), length(robot[k] - robot[max(k - 1, 0)])
        is_ahead = dot(velocity, robot[k]) > HOMING * speed * distance
        if speed >= cone.min_speed:
            in_step += 1 if states.in_step[first + k] >= 2 else 0
            if k > 0 and change < cone.min_speed * INTERVAL and (is_ahead or distance <= cone.near):
                keeping_pace += INTERVAL
    return keeping_pace, in_step / max(ticks, 1), clearance
