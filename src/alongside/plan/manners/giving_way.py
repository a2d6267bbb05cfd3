"""Moving aside and waiting: where two cannot pass, for someone who blocks the route, and at the goal."""

import cmath
import math
from collections import deque
from typing import NamedTuple

import numpy as np

from alongside.plan.manners.passages import SPACING, RouteProfile
from alongside.plan.mppi.block import Array
from alongside.plan.obstacles.clearance import Clearance
from alongside.world.robot import Pose, Robot

ONCOMING, ON_ROUTE = 0.3, 1.0  # m/s; m from the robot's route
HEADS_FOR, SIGHT = math.radians(25), 4.0  # rad and m within which someone heads for a passage's far end
CLEAR_BY = 1.0  # m by which the robot has to be out of a passage before they are in it
LINGERS, LONGEST_WAIT = 0.8, 10.0  # s that it waits after they have passed; and for someone out of sight
LEAST_ASIDE, ROOM, TO_WALL = 0.4, 0.45, 0.12  # m: from the lane's middle; the gap wanted; and that to walls
OFFSETS = np.linspace(-1.35, 1.35, 19)  # m to the left of the route
PER_SHORTFALL = 5.0  # the cost, in m of driving, of each metre that the gap to the lane falls short
KEEPS_OFF = 1.75  # m from someone who blocks the route
THREAT, WITHIN = 0.15, 3.5  # it makes way for someone who would leave a gap under these m, within these s
RAY = np.arange(0, 12, SPACING)  # m

NARROW = "it gives way where two cannot pass"
BARRED = "someone stands in the only way to the goal"
MAKES_WAY = "it makes way for someone"


class Wait(NamedTuple):
    """Where the robot waits for someone, why, and until when."""

    place: complex
    reason: str
    until: float  # s, unless it is renewed
    person: int = -1  # their slot in the track filter
    aside: float = 0.0  # m from the place to where people walk, when it was chosen


class Walker(NamedTuple):
    """A person who is moving. Points and velocities are complex numbers."""

    slot: int
    at: complex
    velocity: complex

    def approaches(self, point: complex) -> bool:
        return ((point - self.at) / self.velocity).real > 0

    def reaches(self, point: complex, contact: float) -> float:
        """The seconds until they touch or graze a robot that stands there, if that is soon. Otherwise inf."""
        speed = abs(self.velocity)
        offset = (point - self.at) * speed / self.velocity  # ahead of them, and to their left
        is_soon = 0 < offset.real < WITHIN * speed + contact and abs(offset.imag) < contact + THREAT
        return offset.real / speed if is_soon else math.inf


class GivingWay:
    """Each rule sets `wait` if it applies. A *lane* is the points along which people are expected to walk."""

    def __init__(self, robot: Robot, person_radius: float, top_speed: float, side: int) -> None:
        self._robot, self._speed, self._side = robot, top_speed, side
        self._contact = robot.inner_radius + person_radius
        self.wait: Wait | None = None
        self._earlier_lanes = deque[Array](maxlen=4)

    def expire(self, time: float, walkers: list[Walker], here: complex) -> None:
        """A wait ends when its time is up, and sooner if the person is seen to walk away."""
        if not (wait := self.wait):
            return
        if any(one.slot == wait.person and not one.approaches(here) for one in walkers):
            wait = wait._replace(until=min(wait.until, time + LINGERS))
        self.wait = wait if time < wait.until else None

    def for_oncoming(
        self, time: float, pose: Pose, profile: RouteProfile, walkers: list[Walker], walls: Clearance
    ) -> None:
        """Wait if someone would meet the robot in the next passage."""
        if not (passage := profile.passage(len(profile.along))):
            return
        (first, last), here = passage, complex(*pose[:2])
        for slot, at, velocity in sorted(walkers, key=lambda walker: abs(walker.at - here)):
            speed, ahead = abs(velocity), _metres_ahead(profile, last, at, velocity)
            to_clear = profile.along[last] + CLEAR_BY
            is_through_first = to_clear / self._speed < (ahead - to_clear) / speed
            if is_through_first or ahead < max(profile.along[first], 0) - SPACING:
                continue
            until = time + min((ahead - max(profile.along[first], 0)) / speed + LINGERS, LONGEST_WAIT)
            # A place ahead has to be reached in time.
            farthest = max((ahead / speed - 2) / (1 / speed + 1 / self._speed), 0.0)
            lane = np.append(profile.lane(first), at + velocity / speed * RAY)
            self._wait_at(pose, profile, lane, (0.0, farthest), walls, Wait(here, NARROW, until, slot))
            return

    def for_standing(
        self, time: float, pose: Pose, profile: RouteProfile, at: complex, walls: Clearance
    ) -> None:
        """Wait where someone who blocks the route is in sight, and can come out.

        Their lane follows the route, which turns as the robot moves aside. So the lanes for which earlier
        places were chosen count too, or the robot would go to and fro.
        """
        index, here = profile.nearest(at), complex(*pose[:2])
        passage, ahead = profile.passage(index + 2), float(profile.along[index])
        lane = np.append(at - profile.axes[index] * RAY[RAY < 4], profile.lane(passage[0]) if passage else [])
        span, last = (ahead - KEEPS_OFF, ahead - KEEPS_OFF / 2), self.wait
        if not (last and last.reason == BARRED):
            self._earlier_lanes.clear()
        lanes = np.concatenate([lane, *self._earlier_lanes])
        self._wait_at(pose, profile, lanes, span, walls, Wait(here, BARRED, time + LINGERS), in_sight=at)
        if not (last and self.wait and self.wait.place == last.place):
            self._earlier_lanes.append(lane)

    def on_goal(
        self, time: float, pose: Pose, goal: complex, walkers: list[Walker], walls: Clearance
    ) -> None:
        """Step aside for someone who walks at the goal."""
        for walker in walkers:
            if (seconds := walker.reaches(goal, self._contact)) < math.inf:
                here, heading, along = complex(*pose[:2]), cmath.rect(1, pose[2]), np.arange(-2, 2.1, SPACING)
                points, ones = here + heading * along, np.ones(len(along))
                profile = RouteProfile(points, along, heading * ones, points, heading * ones, ones < 0)
                wait = Wait(here, MAKES_WAY, time + seconds + 2 * LINGERS, walker.slot)
                lane = walker.at + walker.velocity / abs(walker.velocity) * RAY
                self._wait_at(pose, profile, lane, (0.0, math.inf), walls, wait)
                return

    def _wait_at(
        self,
        pose: Pose,
        profile: RouteProfile,
        lane: Array,  # the points to keep away from
        span: tuple[float, float],  # m along the route: where it would best wait, and the farthest
        walls: Clearance,
        wait: Wait,
        in_sight: complex | None = None,
    ) -> None:
        """Choose the cheapest free waiting place beside the route and away from `lane`, and set `wait`.

        The last place is kept while it is still clear of the lane. If there is none, the robot waits where it
        is.
        """
        last = self.wait or wait
        enough = max(min(last.aside - 0.1, self._contact + THREAT), LEAST_ASIDE)
        if self.wait and abs(lane - last.place).min() >= enough:
            self.wait = wait._replace(place=last.place, aside=last.aside)
            return
        rows = profile.along <= max(span[1], profile.along[0])
        starts, along = profile.points[rows], profile.along[rows, None]
        places = starts[:, None] + 1j * profile.directions[rows, None] * OFFSETS
        aside = abs(places[..., None] - lane).min(axis=2)
        costs = abs(along - span[0]) + 0.5 * abs(OFFSETS) - 0.05 * self._side * np.sign(OFFSETS)
        costs += PER_SHORTFALL * np.maximum(self._contact + ROOM - aside, 0) + self._manoeuvre(pose, places)
        self.wait, radius = wait, self._robot.inner_radius + TO_WALL
        candidates = np.flatnonzero(aside >= LEAST_ASIDE)
        for index in candidates[costs.flat[candidates].argsort()]:
            start, place = starts[index // len(OFFSETS)], complex(places.flat[index])
            is_free = walls.fits(place, place, radius) and walls.fits(start, place, radius / 2)
            if is_free and not (in_sight is not None and walls.hides(place, in_sight)):
                self.wait = wait._replace(place=place, aside=aside.flat[index])
                return

    def _manoeuvre(self, pose: Pose, places: Array) -> Array:
        """The cost of turning towards each place, in equivalent metres of driving."""
        robot, offsets = self._robot, (places - complex(*pose[:2])) * cmath.rect(1, -pose[2])
        if robot.holonomic:
            return 0.0
        if not (radius := robot.min_turn_radius):
            return abs(np.angle(offsets)) * (abs(offsets) > SPACING) * self._speed / robot.max_turn_rate
        is_one_arc = 3 * radius * abs(offsets.imag) <= offsets.real**2
        return np.where(is_one_arc & ((offsets.real >= 0) | (robot.max_reverse_speed > 0)), 0.0, 4 * radius)


def _metres_ahead(profile: RouteProfile, last: int, at: complex, velocity: complex) -> float:
    """The distance along the route to someone who comes down it or heads for its point `last`, else inf."""
    index, to_mouth = profile.nearest(at), profile.points[last] - at
    comes = (velocity / profile.directions[index]).real < -0.6 * abs(velocity)
    if comes and abs(profile.points[index] - at) < ON_ROUTE:
        return float(profile.along[index] + ((at - profile.points[index]) / profile.directions[index]).real)
    is_beyond = (to_mouth / profile.axes[last]).real < 0
    if is_beyond and abs(to_mouth) < SIGHT and abs(cmath.phase(velocity / to_mouth)) < HEADS_FOR:
        return float(profile.along[last] + abs(to_mouth))
    return math.inf
