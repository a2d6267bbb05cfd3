"""A simulated tracker: the true positions, with occlusion, misses, noise, new ids and false people."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from alongside.jit import kernel
from alongside.simulate.sensing.settings import Sensing
from alongside.world.arrays import Floats, Mask
from alongside.world.geometry import crossing, nearest_squared
from alongside.world.robot import Point, Pose
from alongside.world.timeline import EPSILON

FALSE_DISTANCES, FALSE_LIFETIMES, FALSE_NOISE = (1.5, 8.0), (0.05, 0.3), 0.05  # m, s, m


class _FalsePerson(NamedTuple):
    id: str
    position: Point
    until: float  # s


class PeopleTracker:
    """A person's first id is their own, and later ones end in #2, #3 and so on. False people are #1, #2..."""

    def __init__(self, sensing: Sensing, ids: Sequence[str], walls: Floats, seed: int) -> None:
        self._sensing, self._walls, self._own_ids, self._ids = sensing, walls, ids, list(ids)
        self._random, self._false_random = np.random.default_rng([seed, 3]).spawn(2)
        self._last_seen, self._id_counts = np.full(len(ids), np.nan), [1] * len(ids)
        self._false, self._false_count = list[_FalsePerson](), 0

    def report(self, time: float, elapsed: float, pose: Pose, people: Floats) -> tuple[list[str], Floats]:
        """Ids and positions, `elapsed` seconds after the last report. `people` has NaN for the absent."""
        sensing, offsets = self._sensing, people - pose[:2]
        # Drawn for everyone, so that a person's errors do not depend on where the robot has driven.
        misses, switches = self._random.random((2, len(people)))
        errors = self._random.standard_normal(people.shape)
        limits = sensing.range or math.inf, (sensing.field_of_view or math.inf) / 2, sensing.people_hide
        visible = _visible(offsets, float(pose[0]), float(pose[1]), float(pose[2]), *limits, self._walls)
        rows = np.flatnonzero(visible & (misses >= sensing.miss_chance))

        unseen_for = time - self._last_seen[rows]  # NaN at first, which compares as false
        lost = unseen_for > (math.inf if sensing.new_id_after is None else sensing.new_id_after) + EPSILON
        switched = (unseen_for > 0) & (switches[rows] < sensing.id_switch_rate * elapsed)
        for row in rows[lost | switched].tolist():
            self._id_counts[row] += 1
            self._ids[row] = f"{self._own_ids[row]}#{self._id_counts[row]}"
        self._last_seen[rows] = time

        spread = sensing.noise + sensing.noise_per_metre * np.hypot(*offsets[rows].T)
        ids = [self._ids[row] for row in rows.tolist()]
        positions = people[rows] + spread[:, None] * errors[rows]
        self._update_false_people(time, elapsed, pose)
        if self._false:
            places = self._false_random.normal([one.position for one in self._false], FALSE_NOISE)
            ids, positions = ids + [one.id for one in self._false], np.vstack([positions, places])
        return ids, positions

    def _update_false_people(self, time: float, elapsed: float, pose: Pose) -> None:
        sensing, random = self._sensing, self._false_random
        self._false = [one for one in self._false if time < one.until]
        for _ in range(random.poisson(sensing.false_rate * elapsed)):
            distance = random.uniform(*np.minimum(FALSE_DISTANCES, sensing.range or math.inf))
            bearing = pose[2] + (sensing.field_of_view or math.tau) * random.uniform(-0.5, 0.5)
            x, y = pose[0] + distance * math.cos(bearing), pose[1] + distance * math.sin(bearing)
            self._false_count += 1
            until = time + random.uniform(*FALSE_LIFETIMES)
            self._false.append(_FalsePerson(f"#{self._false_count}", (x, y), until))


@kernel
def _visible(
    offsets: Floats,
    x: float,
    y: float,
    yaw: float,
    reach: float,
    half_angle: float,
    width: float,
    walls: Floats,
) -> Mask:
    """Who is within reach and the field of view, with no wall or nearer person on the line to them."""
    visible, squared = np.zeros(len(offsets), np.bool_), offsets[:, 0] ** 2 + offsets[:, 1] ** 2
    near = np.flatnonzero(squared <= reach * reach)
    for i in near:
        dx, dy = offsets[i, 0], offsets[i, 1]
        seen = abs((math.atan2(dy, dx) - yaw + math.pi) % math.tau - math.pi) <= half_angle
        for j in near:
            if squared[j] < squared[i] and nearest_squared(-offsets[j, 0], -offsets[j, 1], dx, dy) < width**2:
                seen = False
        for k in range(len(walls) if seen else 0):
            if crossing(dx, dy, walls[k, 0] - x, walls[k, 1] - y, walls[k, 2] - x, walls[k, 3] - y) != 0:
                seen = False
                break
        visible[i] = seen
    return visible
