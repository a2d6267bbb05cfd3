"""Which standing people and which groups the robot goes round.

`standing` makes people obstacles for the route, where the rollouts alone would not get past them. `pairs`
lists the companions whom `costs.groups` keeps the robot from passing between.
"""

import math
from itertools import combinations

import numpy as np

from alongside.plan.costs.groups import MOST_PAIRS
from alongside.plan.global_path.router import NOBODY_STANDS, Standing
from alongside.plan.manners.standing import Spot
from alongside.plan.mppi.block import Array
from alongside.plan.obstacles.clearance import Clearance
from alongside.plan.people.groups import APART, Grouping
from alongside.world.arrays import Floats, as_pairs
from alongside.world.robot import Robot

CIRCLE = np.exp(1j * np.linspace(0, math.tau, 16, endpoint=False))
USUAL_MARGIN, WIDE_MARGIN = (
    0.05,
    0.35,
)  # m round someone: as a rule, and once the robot has failed to pass them
TO_PERSON, TO_WALL = 0.25, 0.12  # m of gap that going round a group needs
TO_OTHERS = 2.0  # m that it needs from anyone else. In a crowd, a detour is riskier than splitting a pair
BRIEFLY = 1.5  # s for which it waits for someone who stands by a wall, before the route goes round them
DETOUR_PER_WAIT = 4.0  # s of detour that it accepts for each second that they have stood
MOVED, RENEWED_AFTER = 0.12, 1.0  # m; and s, while the route is blocked
RESTS_FOR = 10.0  # s for which it goes between people, once the route round them has proved blocked
BIAS = 0.2  # m by which a group seems to reach farther on the side that the robot is not to take


class GoingRound:
    def __init__(self, robot: Robot, person_radius: float, side: int) -> None:
        self._robot, self._person_radius, self._side = robot, person_radius, side
        self.standing, self._marks = NOBODY_STANDS, np.empty(0, complex)
        self._renewed_at = self._barred_at = self._found_at = -math.inf
        self._pairs: Array = np.empty((0, 3), complex)  # one of the two, the offset to the other, velocity

    def pairs(self, time: float, here: complex) -> Floats | None:
        """The pairs at `time`, relative to the robot: (6, pairs), in the order of `costs.groups.PAIRS`."""
        if not len(self._pairs):
            return None
        pairs = self._pairs.copy()
        pairs[:, 0] += (time - self._found_at) * pairs[:, 2] - here
        return np.asarray(pairs.view(float).T)

    def find_pairs(
        self,
        time: float,
        groups: Grouping | None,
        ends: tuple[complex, complex],
        walls: Clearance,
        is_barred: bool,
    ) -> None:
        """Select the pairs that there is room to go round.

        A pair is left out if one of the `ends`, the robot's position and its goal, lies between the two.
        """
        if is_barred and (self._pairs[:, 2] == 0).any():
            self._barred_at = time
        self._found_at, self._pairs = time, self._pairs[:0]
        if groups is None or not len(groups.pairs):
            return
        at, velocities = groups.states.view(complex).T.tolist()
        members = {row: {row} for row in groups.pairs.flat}
        for a, b in groups.pairs.tolist():
            members |= dict.fromkeys(joined := members[a] | members[b], joined)
        has_room = {
            min(rows): self._has_room([at[row] for row in rows], np.delete(at, list(rows)), walls)
            for rows in set(map(frozenset, members.values()))
        }
        found = [
            (at[a], at[b] - at[a], (velocities[a] + velocities[b]) / 2)
            for a, b in groups.pairs.tolist()
            if has_room[min(members[a])]
            and (velocities[a] or time - self._barred_at > RESTS_FOR)
            and all(abs(end - at[a]) + abs(end - at[b]) > abs(at[a] - at[b]) + 0.3 for end in ends)
        ]
        self._pairs = np.array(found[:MOST_PAIRS], complex).reshape(-1, 3)

    def find_standing(
        self,
        time: float,
        spots: list[Spot],
        to_goal: complex,
        walls: Clearance,
        is_barred: bool,
        everyone: bool,
    ) -> None:
        """Update `standing`, the people whom the route goes round, if they have changed.

        A lone person in open space is left to the rollouts. Rollouts that track a given path, or a car's
        path, cannot swerve round such a person, so those set `everyone`.
        """
        spots = [spot for spot in spots if everyone or self._closes_a_gap(time, spot, spots, walls)]
        centres, lines = np.array([spot.at for spot in spots], complex), self._pairs[self._pairs[:, 2] == 0]
        margins = np.array([WIDE_MARGIN if spot.blocks_route else USUAL_MARGIN for spot in spots])
        marks = np.concatenate([centres, margins, np.zeros(len(lines))])
        is_same = len(marks) == len(self._marks) and abs(marks - self._marks).max(initial=0) < MOVED
        if is_same and not (spots and is_barred and time - self._renewed_at > RENEWED_AFTER):
            return
        self._marks, self._renewed_at = marks, time
        circles = centres[:, None] + (self._person_radius + margins[:, None]) * CIRCLE
        fences = lines[:, :1] + lines[:, 1:2] * np.linspace(0, 1, 9)
        other_side = (
            -1j * self._side * to_goal / (abs(to_goal) + 1e-9) * (self._person_radius + USUAL_MARGIN + BIAS)
        )
        outlines = np.concatenate([circles.ravel(), fences.ravel(), fences[:, ::8].ravel() + other_side])
        detours = [DETOUR_PER_WAIT * self._robot.max_speed * (time - spot.since) for spot in spots]
        self.standing = Standing(as_pairs(outlines), as_pairs(centres), detours) if spots else NOBODY_STANDS

    def _closes_a_gap(self, time: float, spot: Spot, spots: list[Spot], walls: Clearance) -> bool:
        if spot.blocks_route or any(0 < abs(spot.at - other.at) < APART for other in spots):
            return True
        gap = self._person_radius + 2 * self._robot.outer_radius + TO_PERSON + TO_WALL
        return time - spot.since >= BRIEFLY and not walls.fits(spot.at, spot.at, gap)

    def _has_room(self, group: list[complex], others: Array, walls: Clearance) -> bool:
        """Whether the robot fits past either end of the group, clear of walls and of other people."""
        a, b = max(combinations(group, 2), key=lambda pair: abs(pair[0] - pair[1]))
        radius = self._robot.inner_radius
        outwards = (a - b) / (abs(a - b) + 1e-9) * (self._person_radius + TO_PERSON + radius)
        return any(
            (abs(others - place) > TO_OTHERS).all()
            and walls.fits(place, place, radius + TO_WALL)
            and not walls.hides(end, place)
            for end, place in ((a, a + outwards), (b, b - outwards))
        )
