"""The circle crossing of CrowdNav (Chen et al., ICRA 2019): ORCA people who do not see the robot."""

import math
from functools import partial

import numpy as np

from alongside.checks import check_count
from alongside.errors import AlongsideError
from alongside.simulate.orca import OrcaSolver, require_orca
from alongside.simulate.scenario import Case, Scenario, Seeded, checked_seeds
from alongside.simulate.sensing import Sensing, SensingLike, as_sensing
from alongside.world.arrays import Floats
from alongside.world.robot import Point, Robot

CIRCLE, RADIUS, SPEED, TICK, TIME_LIMIT = 4.0, 0.3, 1.0, 0.25, 24.0
SPACING = 0.8  # m from a person's start to any earlier start or goal
MAX_PEOPLE = 20
ROBOT = Robot("holonomic", RADIUS, SPEED)
START, GOAL = (0.0, -CIRCLE), (0.0, CIRCLE)


def crossing(
    *, people: int = 5, episodes: int = 500, seed: int = 1000, sensing: SensingLike = None
) -> Scenario:
    """The cases of seeds `seed`, `seed` + 1 and so on. The defaults are CrowdNav's test set."""
    check_count("people", people, 0, MAX_PEOPLE)
    seeds, senses = checked_seeds(seed, episodes), as_sensing(sensing)
    require_orca()
    description = f"A holonomic robot crosses a circle among {people} ORCA people who do not see it."
    protocol = {"people": people, "seed": seed, "tick": TICK, "sensing": senses.describe()}
    return Scenario("crossing", description, protocol, Seeded(partial(_case, people, senses), seeds))


def _case(people: int, sensing: Sensing, seed: int) -> Case:
    return Case(
        name=str(seed),
        seed=seed,
        robot=sensing.base_of(ROBOT),
        start=(*START, math.pi / 2),
        goal=GOAL,
        goal_tolerance=RADIUS,
        person_radius=RADIUS,
        tick=TICK,
        ticks=round(TIME_LIMIT / TICK),
        people=partial(CrossingPeople, people, seed),
        sensing=sensing,
    )


class CrossingPeople:
    def __init__(self, count: int, seed: int) -> None:
        self.ids = [str(index) for index in range(count)]
        self.positions = _starts(count, seed)
        self.goals, self._velocities = -self.positions, np.zeros((count, 2))
        self.counts = np.ones(count, np.bool_)
        self.traits = dict[str, list[str]]()

    def earlier(self, ticks: int) -> Floats:
        return self.positions  # all start at rest

    def advance(self, robot_from: Point, robot_to: Point) -> bool:
        # CrowdNav sweeps each person along the velocity that they had before this tick.
        offset = self.positions - robot_from
        sweep = self._velocities * TICK - np.subtract(robot_to, robot_from)
        along = np.clip(-(offset * sweep).sum(axis=1) / np.maximum((sweep**2).sum(axis=1), 1e-18), 0, 1)
        hit = (np.linalg.norm(offset + along[:, None] * sweep, axis=1) < 2 * RADIUS).any()
        radii, speeds = np.full(len(self.ids), RADIUS), np.full(len(self.ids), SPEED)
        self._velocities = OrcaSolver(TICK).velocities(
            self.positions, self._velocities, self.goals, radii, speeds
        )
        self.positions = self.positions + self._velocities * TICK
        return bool(hit)


def _starts(count: int, seed: int) -> Floats:
    """Drawn in CrowdNav's order from NumPy's legacy generator, so that a seed means the same case."""
    random, taken = np.random.RandomState(seed), [START, GOAL]
    for _ in range(100_000):
        if len(taken) == 2 + 2 * count:
            return np.array(taken[2::2]).reshape(-1, 2)
        angle, jitter_x, jitter_y = random.random_sample(3)
        x = CIRCLE * math.cos(angle * math.tau) + jitter_x - 0.5
        y = CIRCLE * math.sin(angle * math.tau) + jitter_y - 0.5
        if all(math.dist((x, y), other) >= SPACING for other in taken):
            taken += [(x, y), (-x, -y)]
    raise AlongsideError(f"{count} people do not fit on the circle of seed {seed}. Use fewer.")
