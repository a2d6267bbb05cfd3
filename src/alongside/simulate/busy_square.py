"""The busy square of CrowdNav++ (Liu et al., ICRA 2023): ORCA people of many sizes, who ignore the robot."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from alongside.checks import check_count
from alongside.errors import AlongsideError
from alongside.simulate.orca import PADDING, OrcaSolver, require_orca
from alongside.simulate.scenario import Case, Scenario, Seeded, checked_seeds
from alongside.simulate.sensing import Sensing, SensingLike, as_sensing
from alongside.world.arrays import Floats
from alongside.world.robot import Point, Robot

TICK, TIME_LIMIT, GOAL_TOLERANCE = 0.25, 49.0, 0.3
ROBOT = Robot("holonomic", radius=0.3, max_speed=1.0)
HALF_SIDE, SHORTEST_TRIP, SIGHT = 6.0, 8.0, 5.0  # m; SIGHT is between surfaces
CIRCLE, OFFSET, SPACING = 6 * math.sqrt(2), 2.0, 0.25  # m; SPACING is between surfaces
RADII, TOP_SPEEDS, NEIGHBOUR_DISTANCES = (0.3, 0.5), (0.5, 1.5), (5.0, 10.0)
ORCA_MARGIN, PREFERRED_SPEED = 0.16, 1.0  # m added to each radius; m/s
NEW_GOAL_EVERY, NEW_GOAL_CHANCE = 20, 0.5  # ticks
INTRUSION = {"distance": 0.6, "ticks": 5}  # m from where someone will be within so many ticks
MAX_PEOPLE, GENERATIONS = 25, 8  # at once; and in all, as a multiple of that. About 2 are used.


def busy_square(
    *, people: int = 20, episodes: int = 500, seed: int = 1000, sensing: SensingLike = None
) -> Scenario:
    """The cases of seeds `seed`, `seed` + 1 and so on. The defaults are the published protocol."""
    check_count("people", people, 0, MAX_PEOPLE)
    seeds, senses = checked_seeds(seed, episodes), as_sensing(sensing)
    require_orca()
    description = f"A holonomic robot crosses a square among {people} ORCA people who do not see it."
    protocol = {"people": people, "seed": seed, "tick": TICK, "intrusion": INTRUSION}
    cases = Seeded(partial(_case, people, senses), seeds)
    return Scenario("busy-square", description, protocol | {"sensing": senses.describe()}, cases)


def _case(people: int, sensing: Sensing, seed: int) -> Case:
    random, (x, y, goal_x, goal_y) = np.random.default_rng([seed, 0]), (0.0, 0.0, 0.0, 0.0)
    while math.dist((x, y), (goal_x, goal_y)) < SHORTEST_TRIP:
        x, y, goal_x, goal_y = random.uniform(-HALF_SIDE, HALF_SIDE, 4).tolist()
    return Case(
        name=str(seed),
        seed=seed,
        robot=sensing.base_of(ROBOT),
        start=(x, y, math.atan2(goal_y - y, goal_x - x)),
        goal=(goal_x, goal_y),
        goal_tolerance=GOAL_TOLERANCE,
        person_radius=RADII[1],  # the robot is not told each one's own
        tick=TICK,
        ticks=round(TIME_LIMIT / TICK),
        people=partial(SquarePeople, people, seed, (x, y), (goal_x, goal_y)),
        sensing=sensing,
        sight=SIGHT,
        ticks_after=int(INTRUSION["ticks"]),
    )


class SquarePeople:
    """Whoever arrives is replaced by a new person, who takes the next unused row."""

    def __init__(self, count: int, seed: int, robot_at: Point, robot_goal: Point) -> None:
        rows, random = count * GENERATIONS, np.random.default_rng([seed, 1])
        self.ids, self.counts = [str(row) for row in range(rows)], np.ones(rows, np.bool_)
        self.positions: Floats = np.full((rows, 2), np.nan)
        self.goals = self.positions.copy()
        self._radii, self._top_speeds, self._ranges = (
            random.uniform(*span, rows) for span in (RADII, TOP_SPEEDS, NEIGHBOUR_DISTANCES)
        )
        self.traits = {"radius": self._radii.tolist()}
        self._velocities, self._seed, self._robot_goal = np.zeros((rows, 2)), seed, robot_goal
        self._randoms, self._ticks = list[np.random.Generator](), 0  # a stream for each person so far
        for _ in range(count):
            self._enter(robot_at)

    def earlier(self, ticks: int) -> Floats:
        return self.positions  # all start at rest

    def advance(self, robot_from: Point, robot_to: Point) -> bool:
        self.positions, self.goals, self._ticks = self.positions.copy(), self.goals.copy(), self._ticks + 1
        rows = np.flatnonzero(np.isfinite(self.positions[:, 0]))
        radii, goals = self._radii[rows], self.goals[rows]
        self._velocities[rows] = OrcaSolver(TICK).velocities(
            *(self.positions[rows], self._velocities[rows], goals),
            *(radii + ORCA_MARGIN - PADDING, self._top_speeds[rows]),
            preferred_speed=PREFERRED_SPEED,
            ranges=self._ranges[rows],
        )
        self.positions[rows] = positions = self.positions[rows] + self._velocities[rows] * TICK
        hit = (np.linalg.norm(positions - robot_to, axis=1) < radii + ROBOT.radius).any()
        for row in rows.tolist() if self._ticks % NEW_GOAL_EVERY == 0 else ():
            if self._randoms[row].random() < NEW_GOAL_CHANCE:
                half = self._top_speeds[row] / 2
                self.goals[row] = self._free_point(row, robot_to, (-half, half), lambda point: point[None])
        for row in rows[np.linalg.norm(positions - self.goals[rows], axis=1) < radii].tolist():
            if len(self._randoms) < len(self.ids):
                self.positions[row] = self.goals[row] = np.nan
                self._enter(robot_to)
        return bool(hit)

    def _enter(self, robot_at: Point) -> None:
        row = len(self._randoms)
        self._randoms.append(np.random.default_rng([self._seed, 2, row]))
        start = self._free_point(row, robot_at, (0, OFFSET), lambda point: np.array([point, -point]))
        self.positions[row], self.goals[row] = start, -start

    def _free_point(
        self, row: int, robot_at: Point, offsets: Point, occupied: Callable[[Floats], Floats]
    ) -> Floats:
        """A random point near the circle, such that the places `occupied(point)` are clear of everyone."""
        others = np.isfinite(self.positions[:, 0]) & (np.arange(len(self.ids)) != row)
        taken = np.vstack([self.positions[others], robot_at, self.goals[others], self._robot_goal])
        least = np.tile(np.append(self._radii[others], ROBOT.radius), 2) + self._radii[row] + SPACING
        for _ in range(100_000):
            angle, offset = self._randoms[row].uniform(0, math.tau), self._randoms[row].uniform(*offsets, 2)
            point: Floats = CIRCLE * np.array([math.cos(angle), math.sin(angle)]) + offset
            if not (np.linalg.norm(taken - occupied(point)[:, None], axis=2) < least).any():
                return point
        raise AlongsideError(f"So many people do not fit on the circle of seed {self._seed}. Use fewer.")
