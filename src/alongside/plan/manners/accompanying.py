"""Walking with someone: which place to take, and where that will be along their predicted path."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from alongside.errors import AlongsideError
from alongside.plan.inputs import Accompany
from alongside.plan.manners.companion import Companion
from alongside.plan.manners.passages import Trail
from alongside.plan.motion.braking import stopping_distance
from alongside.plan.mppi.block import Array
from alongside.plan.obstacles.clearance import SIGHT, Clearance
from alongside.plan.people.forecasting import Modes
from alongside.plan.people.track_filter import People
from alongside.predict.forecast import STEP, STEPS
from alongside.world.arrays import Floats
from alongside.world.robot import Robot

TIMES = STEP * np.arange(STEPS + 1)
SIDES = {"beside": (1, -1), "left": (1,), "right": (-1,), "behind": ()}
BEHIND = 0  # as a side; 1 is the left, and -1 the right
WALKS, STANDS = 0.35, 0.2  # m/s, above and below which they do
TURNS_IN = 0.4  # s: the time constant of their heading
LEAST_GAP, EASY_GAP = 0.1, 0.35  # m between the robot and the companion
TO_WALL, TO_ONCOMING = 0.12, -0.1  # m of gap that a side must leave; a small step in avoids the rest
AGAINST = -0.3  # m/s along their heading, below which someone is oncoming
WALL_STEPS = 8  # of the forecast, for which a side must be clear of walls
FINE_TIMES = np.linspace(0, 2, 11)  # s for which it must be clear of people
CHOOSES_EVERY, RETURNS_AFTER, CHANGES_AFTER = 0.199, 0.3, 2.0  # s
NEAR, RESTS_WITHIN, RESUMES_BEYOND = 2.5, 0.45, 0.9  # m from its place

WAITS = "it waits with the person"


class Place(NamedTuple):
    goal: complex  # to find a route to, if there is no formation
    formation: tuple[Floats | float, ...] | None = None  # as in `costs.formation`
    row: int = -1  # the companion's, among the people
    stops: str = ""  # why the robot is to stand


class Accompanying:
    def __init__(self, request: Accompany, robot: Robot, person_radius: float, side: int) -> None:
        self._robot, self._contact, self._usual_side = robot, robot.inner_radius + person_radius, side
        self.request, self._companion, self._trail = request, Companion(request.person), Trail()
        self._heading, self._is_walking, self._rests = (
            0j,
            False,
            False,
        )  # the heading is 0 until they have walked
        self._side = self._last_side = BEHIND
        self._time = self._chosen_at = self._free_at = -math.inf
        self._blocked_at = dict.fromkeys((1, -1), -math.inf)

    @staticmethod
    def check(request: Accompany, robot: Robot, person_radius: float) -> None:
        if request.distance < (least := robot.inner_radius + person_radius + LEAST_GAP):
            raise AlongsideError(
                f"Accompany's distance is between centres. For this robot it must be {least:g} m or more."
            )

    def place(self, time: float, here: complex, people: People, modes: Modes, walls: Clearance) -> Place:
        if (row := self._companion.find(time, people)) is None:
            state = "it has lost" if self._companion.was_seen else "it has not seen"
            return Place(here, stops=f"{state} the person to accompany, {self.request.person!r}")
        velocity = complex(*people.velocities[row])
        path = complex(*people.histories[row, -1]) + velocity * TIMES
        self._follow(time, here, complex(path[0]), velocity)
        if not self._is_walking:
            path[:] = path[0]
        elif row < len(modes.origins):
            path[1:] = np.tensordot(modes.weights[:, row], modes.positions[:, row], 1) @ (1, 1j)
        beside = 1j * self.request.distance * self._headings(path)
        others = _paths_of_others(people, row)
        if self._heading and time - self._chosen_at > CHOOSES_EVERY:
            is_oncoming = ((others[:, -1] - others[:, 0]) / self._heading).real < AGAINST * FINE_TIMES[-1]
            self._choose_side(time, here, path, beside, others[is_oncoming], walls)
        behind = self._behind(path, abs(velocity))
        places = path + self._side * beside if self._side and self._heading else behind

        off, is_too_near = abs(places[0] - here), abs(path[0] - here) < self._contact + LEAST_GAP
        is_in_place = off < (RESUMES_BEYOND if self._rests else RESTS_WITHIN) and not is_too_near
        self._rests = is_in_place and not self._is_walking
        if self._rests and not (abs(others - here) < self._contact + LEAST_GAP).any():
            return Place(here, stops=WAITS)
        if off > NEAR or not walls.fits(here, places[2], self._robot.inner_radius / 2):
            return Place(complex(behind[1]))
        outer = min(self._contact + EASY_GAP, self.request.distance - LEAST_GAP / 2)
        path, places = path - here, places - here
        return Place(here, (path.real, path.imag, places.real, places.imag, outer), row)

    def _follow(self, time: float, here: complex, at: complex, velocity: complex) -> None:
        if not self._trail.points:
            self._trail.add(here)
        self._trail.add(at)
        self._is_walking = abs(velocity) > (STANDS if self._is_walking else WALKS)
        if abs(velocity) > WALKS:
            kept = math.exp((self._time - time) / TURNS_IN)
            self._heading = cmath.rect(1, cmath.phase(kept * self._heading + (1 - kept) * velocity))
        self._time = time

    def _headings(self, path: Array) -> Array:
        """Smoothed along the predicted path as it has been until now."""
        headings, kept = [self._heading], math.exp(-STEP / TURNS_IN)
        for step in np.diff(path).tolist():
            headings.append(cmath.rect(1, cmath.phase(kept * headings[-1] + (1 - kept) * step / STEP)))
        return np.array(headings)

    def _behind(self, path: Array, speed: float) -> Array:
        """In their footsteps, and far enough back to stop if they do."""
        braking = stopping_distance(speed, self._robot.delay, self._robot.limits.inverse_acceleration)
        line = np.append(self._trail.points[:-1] or self._trail.points, path)
        along = np.append(0, abs(np.diff(line)).cumsum())
        distance = max(self.request.distance, self._contact + EASY_GAP + braking)
        return np.interp(along[-len(path) :] - distance, along, line)

    def _choose_side(
        self, time: float, here: complex, path: Array, beside: Array, oncoming: Array, walls: Clearance
    ) -> None:
        self._chosen_at, sides = time, SIDES[self.request.where]
        for side in sides:
            if not self._is_free(path, path + side * beside, oncoming, walls):
                self._blocked_at[side] = time
        free = [side for side in sides if time - self._blocked_at[side] > RETURNS_AFTER]
        if self._last_side in free:
            self._side, self._free_at = self._last_side, time
        elif free and time - self._free_at > CHANGES_AFTER:
            left, right = walls.beside(path[:WALL_STEPS], beside[:WALL_STEPS] / 1j / self.request.distance)
            more_on_left = (abs(left).min() - abs(right).min()) / SIGHT + ((here - path[0]) / beside[0]).real
            more_on_left += 0.05 * self._usual_side
            self._side = self._last_side = max(free, key=lambda side: side * more_on_left)
        else:
            self._side = BEHIND

    def _is_free(self, path: Array, places: Array, oncoming: Array, walls: Clearance) -> bool:
        tucked_in = min((self._contact + EASY_GAP - LEAST_GAP) / self.request.distance, 1)
        if (
            abs(oncoming - np.interp(FINE_TIMES, TIMES, path + tucked_in * (places - path)))
            < self._contact + TO_ONCOMING
        ).any():
            return False
        path, places, room = path.tolist(), places.tolist(), self._robot.inner_radius + TO_WALL
        return all(
            walls.fits(places[step], places[step + 1], room) and not walls.hides(path[step], places[step])
            for step in range(WALL_STEPS)
        )


def _paths_of_others(people: People, companion: int) -> Array:
    """(people, FINE_TIMES): where those who walk will be, if they go straight on."""
    at, velocities = people.histories[:, -1] @ (1, 1j), people.velocities @ (1, 1j)
    counts = (abs(velocities) > WALKS) & ~np.isnan(people.histories[:, -2, 0])
    counts[companion] = False
    return at[counts, None] + velocities[counts, None] * FINE_TIMES
