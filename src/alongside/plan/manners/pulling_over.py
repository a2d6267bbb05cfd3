"""Pulling over for someone who comes along a narrow corridor, or who may come round its corner.

The margin that the robot wants does not fit between the walls. Left to the costs it would change sides
with a tracker's noise, and then turn and flee. So it picks a side, keeps to it, and slows down.
"""

import math
from typing import NamedTuple

import numpy as np

from alongside.jit import lean_kernel, routine
from alongside.plan.motion.braking import speed_to_meet
from alongside.plan.mppi.block import Array
from alongside.plan.people.forecasting import Modes
from alongside.plan.settings import Settings
from alongside.predict.forecast import STEP
from alongside.world.arrays import Floats, as_pairs
from alongside.world.geometry import nearest_squared
from alongside.world.robot import Point, Robot

TIGHTEST, ROOMY = 0.2, 1.5  # m that a corridor is wider than the robot and a person: at least, and at most
SHORTEST_WALL = 0.8  # m; a shorter edge does not show where a corridor runs
ONCOMING, FARTHEST, PASSED = 0.3, 12.0, 0.3  # m/s; m ahead; m behind
CROSSES_UNTIL, CHANGES_FOR = 2.5, 0.4  # s before they meet, and m more room, for which it changes sides
# The gap to a wall is SIGMAS standard deviations of the pose, within WALL_GAPS (m), and over LEAST_SIGMAS.
WALL_GAPS, SIGMAS, LEAST_SIGMAS = (0.05, 0.2), 4.0, 2.5
AT_CORNER = 1.8  # m from a hidden place, within which someone who approaches is rounding that corner
PASSING_SPEED = 2.0  # m/s for each metre of the gap between them, beyond the first 0.1
LANE_LENGTH, PAST_CORNER = 6.0, 0.8  # m; and m beyond a hidden place at which a swing turns in
PULLED_OVER = "it has pulled over to let someone pass"


class Lane(NamedTuple):
    """A reference path along one wall, with the gap to that wall in metres and a speed limit."""

    points: Floats  # (points, 2)
    wall_gap: float
    speed: float = math.inf  # m/s at most
    person: int = -1  # the row of the person who is to pass, or -1 for a blind corner


class Oncoming(NamedTuple):
    person: int  # their row
    ahead: float  # m along the corridor
    aside: float  # m to the left
    speed: float  # m/s
    corner: complex  # the hidden place that they come from, in the corridor's frame, or 0


class Corridor(NamedTuple):
    """In its frame, the real part is ahead of the robot and the imaginary part to its left."""

    position: Point
    along: complex
    left: float  # m to the walls
    right: float

    def wall(self, side: int) -> float:
        return self.left if side > 0 else self.right

    def frame(self, points: Floats) -> Array:
        """World points (..., 2) as complex numbers in the corridor's frame."""
        return (points - self.position) @ (1, 1j) / self.along

    def lane(self, side: int, from_wall: float) -> Floats:
        ends = np.array([-0.5, LANE_LENGTH]) + 1j * side * (self.wall(side) - from_wall)
        return as_pairs(self.along * ends) + self.position

    def swing(self, corner: complex, from_wall: float) -> Floats:
        """Along the outer wall, and then into the side passage, or rollouts would run into the end wall."""
        side = _away_from(corner)
        aside, bend = 1j * side * (self.wall(side) - from_wall), corner.real + PAST_CORNER
        points = np.array([aside - 0.5, aside + bend, aside + bend - 1j * side * LANE_LENGTH])
        return as_pairs(self.along * points) + self.position


class PullingOver:
    def __init__(self, robot: Robot, person_radius: float, settings: Settings, edges: Floats) -> None:
        self._robot, self._person_radius, self._edges = robot, person_radius, edges
        self._contact, self._close = robot.inner_radius + person_radius, settings.close_passing
        self._braking = (
            (settings.stopping.reaction_time or 0.0) + robot.delay,
            robot.limits.inverse_acceleration,
        )
        self._usual_side = settings.side
        self._side = 0  # 1 on the left, -1 on the right, 0 while nobody comes
        self._swings_along = 0j  # the corridor's direction, while a car swings wide before a corner
        _corridor(edges[:0], 0.0, 0.0, 0.0, 0.0)  # compiles it

    def lane(
        self, position: Point, aim: complex, people: Modes, hidden: Point | None, pose_error: float
    ) -> Lane | None:
        """Return the lane to keep to, or None if there is no reason to pull over.

        `aim` points along the route, and its length is the distance to go. `hidden` is an occluded place from
        which someone may step out.
        """
        side, self._side = self._side, 0
        # A car's path cuts the corner. If its direction ended the swing, the car would shunt between the two.
        heading, self._swings_along = (self._swings_along if hidden else 0j) or aim, 0j
        if not (len(people.origins) or hidden):
            return None
        along_x, along_y, left, right = _corridor(self._edges, *position, heading.real, heading.imag)
        if not TIGHTEST < left + right - 2 * self._contact < ROOMY:
            return None
        corridor = Corridor(position, complex(along_x, along_y), left, right)
        corner = complex(corridor.frame(np.array(hidden))) if hidden else 0j
        if not 0 < corner.real < abs(aim) or -right < corner.imag < left:
            corner = 0j  # the hidden place is not in a side passage ahead
        if len(people.origins) and (oncoming := _nearest_oncoming(corridor, people, 2 * abs(aim), corner)):
            return self._for_oncoming(corridor, oncoming, side, pose_error)
        if not corner:
            return None
        wall_gap = _wall_gap(math.inf, pose_error)
        self._swings_along = 0j if self._robot.model.turns_on_the_spot else corridor.along
        return Lane(corridor.swing(corner, self._robot.inner_radius + wall_gap), wall_gap)

    def _for_oncoming(self, corridor: Corridor, oncoming: Oncoming, side: int, pose_error: float) -> Lane:
        """The lane for passing them. `side` is the last step's choice, or 0."""
        robot, (person, ahead, aside, speed, corner) = self._robot, oncoming
        more_on_left, meeting = corridor.left - corridor.right - 2 * aside, ahead / (speed + robot.max_speed)
        if corner:
            side = _away_from(corner)
        elif not side and meeting < CROSSES_UNTIL / 2:
            side = -1 if aside > 0 else 1
        elif not side or (meeting > CROSSES_UNTIL and side * more_on_left < -CHANGES_FOR):
            side = 1 if more_on_left > -self._usual_side * CHANGES_FOR / 2 else -1
        self._side, spare = side, corridor.wall(side) - side * aside - robot.inner_radius - self._contact
        wall_gap = _wall_gap(spare / 2, pose_error)

        gap = ahead - robot.outer_radius - self._person_radius
        can_stop, close = speed_to_meet(gap, speed, *self._braking), self._close
        if close.weight:
            can_stop = min(can_stop, close.speed + speed_to_meet(gap - close.gap, speed, *self._braking))
        can_pass = PASSING_SPEED * (-side * aside - self._contact - 0.1)
        return Lane(
            corridor.lane(side, robot.inner_radius + wall_gap), wall_gap, max(can_stop, can_pass), person
        )


def _nearest_oncoming(corridor: Corridor, people: Modes, reach: float, corner: complex) -> Oncoming | None:
    """Within `reach` metres ahead. `corner` is a hidden place in the corridor's frame, or 0."""
    at = corridor.frame(people.origins)
    next_at = corridor.frame(people.positions[people.weights.argmax(axis=0), np.arange(len(at)), 0])
    speeds = (at - next_at).real / STEP
    comes = (at.imag < corridor.left) & (at.imag > -corridor.right)
    # Someone who rounds the corner seems at first to cross the corridor, and the robot would dodge inwards.
    turns_in = (abs(at - corner) < AT_CORNER) & (abs(next_at) < abs(at)) & bool(corner)
    speeds = np.where(turns_in, abs(at - next_at) / STEP, speeds)
    comes = (comes | turns_in) & (speeds > ONCOMING) & (at.real > -PASSED) & (at.real < min(reach, FARTHEST))
    comes &= people.uncertainty[:, 2] > 0.5 if len(people.uncertainty) else True
    if not comes.any():
        return None
    person = int(np.where(comes, at.real, np.inf).argmin())
    place = complex(at[person])
    return Oncoming(person, place.real, place.imag, float(speeds[person]), corner if turns_in[person] else 0j)


def _away_from(corner: complex) -> int:
    return -1 if corner.imag > 0 else 1


def _wall_gap(wanted: float, pose_error: float) -> float:
    return max(min(max(wanted, SIGMAS * pose_error, WALL_GAPS[0]), WALL_GAPS[1]), LEAST_SIGMAS * pose_error)


@lean_kernel
def _corridor(
    edges: Floats, x: float, y: float, aim_x: float, aim_y: float
) -> tuple[float, float, float, float]:
    """The direction of the nearest wall, and the distances to the walls on the left and on the right of that.

    They are infinite if the aim is not along that wall, or this is no corridor.
    """
    least, along_x, along_y = np.inf, 1.0, 0.0
    for edge in range(len(edges)):
        dx, dy = edges[edge, 2] - edges[edge, 0], edges[edge, 3] - edges[edge, 1]
        distance2 = nearest_squared(edges[edge, 0] - x, edges[edge, 1] - y, dx, dy)
        if distance2 < least and dx * dx + dy * dy > SHORTEST_WALL * SHORTEST_WALL:
            length = math.copysign(math.sqrt(dx * dx + dy * dy), dx * aim_x + dy * aim_y)
            least, along_x, along_y = distance2, dx / length, dy / length
    if least == np.inf or along_x * aim_x + along_y * aim_y < 0.5 * math.sqrt(aim_x * aim_x + aim_y * aim_y):
        return along_x, along_y, np.inf, np.inf
    return along_x, along_y, _wall(edges, x, y, along_x, along_y), _wall(edges, x, y, -along_x, -along_y)


@routine
def _wall(edges: Floats, x: float, y: float, along_x: float, along_y: float) -> float:
    """The distance to what is nearest on the left, or infinity unless that is a wall that runs alongside."""
    nearest, is_wall = np.inf, False
    for edge in range(len(edges)):
        x0, y0, x1, y1 = edges[edge, 0] - x, edges[edge, 1] - y, edges[edge, 2] - x, edges[edge, 3] - y
        ahead0, ahead1 = x0 * along_x + y0 * along_y, x1 * along_x + y1 * along_y
        if (ahead0 > 0) != (ahead1 > 0):
            aside0, aside1 = y0 * along_x - x0 * along_y, y1 * along_x - x1 * along_y
            aside, length = aside0 + (aside1 - aside0) * ahead0 / (ahead0 - ahead1), abs(ahead1 - ahead0)
            if 0 < aside < nearest:
                nearest, is_wall = aside, length > SHORTEST_WALL and abs(aside1 - aside0) < 0.2 * length
    return nearest if is_wall else np.inf
