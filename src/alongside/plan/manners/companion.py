"""Knowing which track is the person whom the robot accompanies, through occlusion and changes of id.

Going off with a stranger is worse than stopping, so this is stricter than the track filter.
"""

import math
from collections.abc import Hashable

from alongside.plan.people.track_filter import People

NEAR, DRIFT = 0.5, 0.25  # m from where they would be by now, and m more for each second unseen
TOP_SPEED = 2.5  # m/s, for someone who comes back under the same id
BRIEF, CHECKED_AFTER, SEARCHES_FOR = 0.3, 0.8, 6.0  # s
ALIKE, UNLIKE = 0.6, 1.0  # m/s by which a velocity differs from their last


class Companion:
    def __init__(self, person: Hashable) -> None:
        self._id, self._track = person, (-1, math.nan)  # the track's slot, and when it began
        self._at = self._velocity = 0j  # at `_known_at`, when they were last seen beyond doubt
        self._known_at = self._seen_at = -math.inf
        self._doubted_since: float | None = None
        self._stranger = self._track  # the track of someone else who was given their id

    @property
    def was_seen(self) -> bool:
        return self._known_at > -math.inf

    def find(self, time: float, people: People) -> int | None:
        """Their row in `people`, or None if they are lost."""
        row = self._by_id(time, people)
        row = self._by_track(time, people) if row is None else row
        row = self._by_motion(time, people) if row is None else row
        if row is None:
            self._track, self._doubted_since = (-1, math.nan), None
            return None
        born_at, seen_at = people.lifetime(row)
        if seen_at > self._seen_at and self._doubted_since is None:
            self._id, self._known_at, (self._at, self._velocity) = people.ids[row], time, _state(people, row)
        self._track, self._seen_at = (people.slots[row], born_at), seen_at
        return row

    def _by_id(self, time: float, people: People) -> int | None:
        """Unless the tracker has given their id to someone far away."""
        if self._id not in people.ids:
            return None
        row = people.ids.index(self._id)
        if (track := (people.slots[row], people.lifetime(row)[0])) != self._track:
            if abs(_state(people, row)[0] - self._at) > NEAR + TOP_SPEED * (time - self._known_at):
                self._stranger = track
            if self._track[0] >= 0 or track == self._stranger:
                return None
        self._doubted_since = None
        return row

    def _by_track(self, time: float, people: People) -> int | None:
        """The filter has joined a new id to their track. It has to go on as they did."""
        (slot, born_at), slots = self._track, people.slots.tolist()
        if slot not in slots or people.lifetime(row := int(slots.index(slot)))[0] != born_at:
            return None
        at, velocity = _state(people, row)
        if self._doubted_since is None and people.lifetime(row)[1] - self._seen_at > BRIEF:
            self._doubted_since = time
            return row if self._is_near(time, at) else None
        if self._doubted_since is not None and time - self._doubted_since > CHECKED_AFTER:
            self._doubted_since = None
            if abs(velocity - self._velocity) > UNLIKE and abs(velocity) > ALIKE:
                return None
        return row

    def _by_motion(self, time: float, people: People) -> int | None:
        """The only one who has appeared since they were lost, where they would be and moving as they did."""
        found = []
        for row in range(len(people.ids) if time - self._known_at < SEARCHES_FOR else 0):
            (born_at, seen_at), (at, velocity) = people.lifetime(row), _state(people, row)
            is_new = born_at > self._known_at - BRIEF and seen_at - born_at > 2 * BRIEF
            if is_new and self._is_near(time, at) and abs(velocity - self._velocity) < ALIKE:
                found.append(row)
        self._doubted_since = None
        return found[0] if len(found) == 1 else None

    def _is_near(self, time: float, at: complex) -> bool:
        """To the line along which they were walking. They may have stopped on it."""
        unseen = time - self._known_at
        walk = self._velocity * unseen
        along = min(max(((at - self._at) / walk).real, 0.0), 1.0) if walk else 0.0
        return abs(at - self._at - along * walk) < NEAR + DRIFT * unseen


def _state(people: People, row: int) -> tuple[complex, complex]:
    return complex(*people.histories[row, -1]), complex(*people.velocities[row])
