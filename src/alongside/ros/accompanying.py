"""Whom to accompany, from a message that gives their id or points at them."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from alongside.plan import Accompany
from alongside.ros.config import AccompanyTable
from alongside.ros.messages import StopError
from alongside.world.robot import Point

NEAREST = "nearest"  # in place of an id
POINTED_AT, NEAREST_WITHIN = 1.0, 3.0  # m from a point, and from the robot, within which someone is chosen


class PersonChoice(NamedTuple):
    who: str | Point  # an id, NEAREST, or a place in the world

    def resolve(self, people: Mapping[str, Point], robot: Point, table: AccompanyTable) -> Accompany:
        """Return the goal of accompanying the chosen person. Raise StopError if nobody matches."""
        if self.who in people:
            return Accompany(self.who, table.where, table.distance)
        if isinstance(self.who, str) and self.who.lower() != NEAREST:
            known = ", ".join(list(people)[:10]) or "nobody"
            raise StopError(f"nobody has the id {self.who!r}; in view: {known}")
        point, reach = (robot, NEAREST_WITHIN) if isinstance(self.who, str) else (self.who, POINTED_AT)
        distance, person = min(
            ((math.dist(at, point), key) for key, at in people.items()), default=(math.inf, "")
        )
        if distance > reach:
            raise StopError(f"nobody is within {reach:g} m of ({point[0]:.1f}, {point[1]:.1f})")
        return Accompany(person, table.where, table.distance)
