"""Who stands, and who is with whom, from the last second or so of the histories."""

import math
from typing import NamedTuple

import numpy as np

from alongside.analysis.together import AROUND, MOST_COMPANY, VELOCITY_DIFFERENCE, WALKING, mark_together
from alongside.jit import lean_kernel, routine
from alongside.predict.forecast import STEP
from alongside.world.arrays import Floats, Ints, Mask
from alongside.world.robot import Point

APART = 2.2  # m between companions at most: 2 m, and a tracker's noise
NEAREST = 32  # people who are looked at
SEEN_FOR, JUDGED_OVER = 2, 3  # steps of a history: the fewest that tell, and the most that are used
STANDING = 0.2  # m/s


class Grouping(NamedTuple):
    states: Floats  # (people, 4): x, y, vx, vy of the nearest who have been seen for long enough
    pairs: Ints  # (pairs, 2): rows of `states`, the nearest first. Nobody stands between the two
    standing: Floats  # (people, 2): the positions of those who stand, whose velocity is 0 in `states`


class GroupFinder:
    def __init__(self) -> None:
        pairs = NEAREST * NEAREST // 2
        self._states, self._near = np.empty((NEAREST, 4)), np.empty((pairs, 2), np.int64)
        self._company, self._together = np.empty(NEAREST, np.int64), np.empty(pairs, np.bool_)
        self._standing = np.empty((NEAREST, 2))

    def find(self, histories: Floats, position: Point) -> Grouping:
        offsets = histories[:, -1] - position
        order = (offsets * offsets).sum(axis=1).argsort()
        people, pairs, standing = _find(
            histories, order, self._states, self._near, self._company, self._together, self._standing
        )
        return Grouping(self._states[:people], self._near[:pairs], self._standing[:standing])


@lean_kernel
def _find(
    histories: Floats,
    order: Ints,
    states: Floats,
    near: Ints,
    company: Ints,
    together: Mask,
    standing: Floats,
) -> tuple[int, int, int]:
    """Fill the last five. Return the numbers of states, of pairs, and of people who stand."""
    count, pairs, stands, last = 0, 0, 0, histories.shape[1] - 1
    for person in order:
        history, steps = histories[person], JUDGED_OVER
        while steps and math.isnan(history[last - steps, 0]):
            steps -= 1
        if steps < SEEN_FOR or count == NEAREST:
            continue
        x, y = history[last, 0], history[last, 1]
        earlier, seconds = history[last - steps], steps * STEP
        vx, vy = (x - earlier[0]) / seconds, (y - earlier[1]) / seconds
        if math.hypot(vx, vy) < STANDING and _stride(history) < WALKING * STEP:
            vx = vy = 0.0
            standing[stands, 0], standing[stands, 1] = x, y
            stands += 1
        elif math.hypot(vx, vy) < WALKING:
            continue
        states[count, 0], states[count, 1], states[count, 2], states[count, 3] = x, y, vx, vy
        for other in range(count):
            if _apart(states, count, other) < AROUND and _stands(states, count) == _stands(states, other):
                near[pairs, 0], near[pairs, 1] = other, count
                pairs += 1
        company[count] = 0
        count += 1
    mark_together(states, near[:pairs], APART, VELOCITY_DIFFERENCE, MOST_COMPANY, company, together)
    kept = 0
    for pair in range(pairs):
        a, b = near[pair, 0], near[pair, 1]
        if together[pair] and not _has_someone_between(states, count, a, b):
            near[kept, 0], near[kept, 1] = a, b
            kept += 1
    return count, kept, stands


@routine
def _stride(history: Floats) -> float:
    return math.hypot(history[-1, 0] - history[-2, 0], history[-1, 1] - history[-2, 1])


@routine
def _apart(states: Floats, a: int, b: int) -> float:
    return math.sqrt((states[a, 0] - states[b, 0]) ** 2 + (states[a, 1] - states[b, 1]) ** 2)


@routine
def _stands(states: Floats, row: int) -> bool:
    return bool(states[row, 2] == 0 and states[row, 3] == 0)


@routine
def _has_someone_between(states: Floats, count: int, a: int, b: int) -> bool:
    """Someone of their kind who is nearer to both than they are to each other. A row is then one chain."""
    for other in range(count):
        is_alike = math.hypot(states[a, 2] - states[other, 2], states[a, 3] - states[other, 3]) < WALKING
        if is_alike and max(_apart(states, a, other), _apart(states, b, other)) < _apart(states, a, b):
            return True
    return False
