"""The cone as PeRoI's section III-D states it, for comparing with that paper."""

import numpy as np

from alongside.analysis.responses.heuristic import ATTRACTION, AVOIDANCE, NAMES, NEUTRAL
from alongside.analysis.responses.person_state import PERSON_STATE, dot, length, smooth, start
from alongside.analysis.robot_positions import NOBODY, cursors_for, nearest_robot
from alongside.jit import Record, inline, kernel
from alongside.world.arrays import Ints
from alongside.world.scene import Packed


@kernel
def label_by_cone(
    packed: Packed, people: Ints, robots: Ints, settings: Record, steps: Ints, tracks: Ints
) -> None:
    """The paper labels only steps. A track gets the response that lasts longer, if that is `hold` or more."""
    cone, time, motion = settings[0], packed.time, np.zeros(1, PERSON_STATE)
    for person in people:
        cursors, first = cursors_for(packed, person, robots), packed.bounds[person]
        velocities = np.zeros(packed.bounds[person + 1] - first, np.complex128)
        seconds, past = np.zeros(len(NAMES)), first  # of each label; the row one `window` ago
        for row in range(first, packed.bounds[person + 1]):
            point, step = complex(packed.x[row], packed.y[row]), time[row] - time[max(row - 1, first)]
            if row == first or step > cone.longest_step:
                start(motion[0].own, point)
                past, step = row, 0.0
            smooth(motion[0].own, point, step, cone.window)
            velocities[row - first] = motion[0].own.velocity
            while past < row and time[past + 1] <= time[row] - cone.window:
                past += 1
            robot, place = nearest_robot(packed, time[row], point, cursors, True)
            if robot != NOBODY:
                steps[row] = _step(cone, place - point, velocities[row - first], velocities[past - first])
                seconds[steps[row]] += step
                tracks[person] = NEUTRAL
        longer = ATTRACTION if seconds[ATTRACTION] > seconds[AVOIDANCE] else AVOIDANCE
        if seconds[longer] >= cone.hold:
            tracks[person] = longer


@inline
def _step(cone: Record, offset: complex, velocity: complex, past: complex) -> int:
    distance, speed, past_speed = length(offset), length(velocity), length(past)
    if distance > cone.zone or speed < cone.min_speed:
        return NEUTRAL
    if dot(offset, velocity) >= cone.cos_epsilon * distance * speed:
        return ATTRACTION
    has_turned = past_speed >= cone.min_speed and dot(velocity, past) < cone.cos_phi * speed * past_speed
    is_away = dot(offset, velocity) * past_speed < dot(offset, past) * speed
    return AVOIDANCE if has_turned and is_away else NEUTRAL
