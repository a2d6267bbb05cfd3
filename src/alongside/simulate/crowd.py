"""People who walk to their goals by social forces, and respond to a robot."""

import math
import operator
from collections.abc import Collection, Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from alongside.checks import as_floats, check_count, check_number
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.forces import ForceModel, load_forces
from alongside.forces.bodies import (
    NOBODY,
    PERSON_RADIUS,
    ROBOT_RADIUS,
    WALKER,
    Records,
    new_bodies,
    positions_of,
    velocities_of,
)
from alongside.forces.contact import LONGEST_STEP
from alongside.forces.engine import Engine
from alongside.forces.right_of_way import ARRIVAL
from alongside.jit import kernel
from alongside.routes import Routes
from alongside.routes.search import TRIP
from alongside.simulate.crowd_entry import FARTHEST, FASTEST, PersonFactory, Responses, as_points
from alongside.world.arrays import Floats, Ints, as_pairs
from alongside.world.categories import RESPONSES
from alongside.world.workspace import Workspace, check_workspace

NOISE = 0.05  # m/s per √s
REROUTE_AFTER, TURNS, NEAR_CORNER = 0.2, 5, 1.0  # s, count, m
LONGEST_CALL = 3600.0  # s


class Crowd:
    """`positions` and `goals` are (people, 2). `model` is "sfm", "srfm", "neurosfm" or a trained file.

    `speeds` are the desired ones, by default drawn around 1.34 m/s. `groups` has a name or None for each.
    `responses` is one for all, one each, or shares of each kind; by default PeRoI's for `robot_type`.
    `without` switches forces off: "goal", "obstacle", "pedestrian", "robot" or "group".
    """

    def __init__(
        self,
        positions: ArrayLike,
        goals: ArrayLike,
        model: str | PathLike | ForceModel = "sfm",
        seed: int = 0,
        *,
        speeds: ArrayLike | None = None,
        velocities: ArrayLike | None = None,
        groups: Sequence[Hashable] | None = None,
        responses: Responses = None,
        robot_type: str | None = None,
        robot_radius: float = ROBOT_RADIUS,
        radius: float = PERSON_RADIUS,
        workspace: Workspace | None = None,
        noise: float = NOISE,
        without: Collection[str] = (),
    ) -> None:
        check_count("seed", seed, 0, 2**64)
        check_number("radius", radius, 0.05, 1)
        check_number("robot_radius", robot_radius, 0, 3)
        check_number("noise", noise, 0, 10)
        check_workspace("workspace", workspace)
        off = [without] if isinstance(without, str) or not np.iterable(without) else without
        self.model = load_forces(model).without(*off)
        self._routes = Routes(workspace, radius)
        self._factory = PersonFactory(self.model, int(seed), self._routes, responses, robot_type)
        self._engine = Engine(self.model, workspace, solid=True, noise=noise, radius=radius)
        self._walkers: Records = np.zeros(0, WALKER)
        self._trips: Records = np.zeros(0, TRIP)
        self._robot = new_bodies(np.zeros((1, 2)), np.zeros((1, 2)), robot_radius)
        self._robot_at: tuple[float, ...] | None = None
        self._radius, self._time, self._routed_at, self._turn = radius, 0.0, 0.0, 0
        self.add(positions, goals, speeds=speeds, velocities=velocities, groups=groups, responses=responses)

    def __len__(self) -> int:
        return len(self._walkers)

    @property
    def time(self) -> float:
        return self._time

    @property
    def positions(self) -> Floats:
        return _frozen(positions_of(self._walkers))

    @property
    def velocities(self) -> Floats:
        return _frozen(velocities_of(self._walkers))

    @property
    def goals(self) -> Floats:
        return _frozen(as_pairs(self._trips["goal"]))

    @property
    def arrived(self) -> NDArray[np.bool_]:
        """Who has come within 0.3 m of their present goal."""
        return _frozen(self._walkers["arrived"].copy())

    @property
    def responses(self) -> list[str | None]:
        """None for everyone if the model has no robot force."""
        responds = self.model.acts("robot")
        return [RESPONSES[index] if responds else None for index in self._walkers["response"]]

    def step(self, dt: float, robot: ArrayLike | None = None, others: ArrayLike | None = None) -> None:
        """Move on by `dt` seconds, at the end of which the robot is at `robot`, (x, y) or (x, y, yaw).

        `others` has a row of x, y, vx and vy for each person whom something else moves.
        """
        check_number("dt", dt, 1e-6, LONGEST_CALL)
        bodies = NOBODY if others is None else self._others(others)
        robots = self._track_robot(robot, dt)
        steps = math.ceil(dt / LONGEST_STEP - 1e-9)
        seconds = float(dt) / steps
        for step in range(steps):
            if step:
                _drift(robots, seconds)
                _drift(bodies, seconds)
            if not self._routes.direct and self._time - self._routed_at >= REROUTE_AFTER - 1e-9:
                self._reroute()
            self._engine.step(self._walkers, seconds, bodies, robots)
            self._time += seconds

    def add(
        self,
        positions: ArrayLike,
        goals: ArrayLike,
        *,
        speeds: ArrayLike | None = None,
        velocities: ArrayLike | None = None,
        groups: Sequence[Hashable] | None = None,
        responses: Responses = None,
    ) -> None:
        """Let more people in. They take the last rows."""
        before = len(self)
        walkers, trips = self._factory.create(
            self._walkers, positions, goals, speeds, velocities, groups, responses
        )
        self._walkers = np.concatenate([self._walkers, walkers], dtype=WALKER)
        self._trips = np.concatenate([self._trips, trips], dtype=TRIP)
        self._set_out(np.arange(before, len(self)))

    def remove(self, who: ArrayLike) -> None:
        """Take out the people of these rows, or of this mask. Later rows move up."""
        rows = self._rows(who)
        self._walkers, self._trips = np.delete(self._walkers, rows), np.delete(self._trips, rows)

    def set_goals(self, goals: ArrayLike, who: ArrayLike | None = None) -> None:
        """New goals for everyone, or for the people of these rows."""
        rows = np.arange(len(self)) if who is None else self._rows(who)
        points = as_points("goals", goals, len(rows))
        self._trips[rows] = self._factory.plan_trips(positions_of(self._walkers[rows]), points, rows)
        self._set_out(rows)

    def _set_out(self, rows: Ints) -> None:
        _take_targets(self._walkers, self._trips, rows)
        left = np.linalg.norm(self.goals[rows] - positions_of(self._walkers[rows]), axis=1)
        self._walkers["arrived"][rows] = (left <= ARRIVAL) & (self._walkers["beyond"][rows] == 0)

    def _reroute(self) -> None:
        self._routed_at, self._turn = self._time, (self._turn + 1) % TURNS
        rows, positions = _due_for_target(self._walkers, self._turn)
        self._routes.update(self._trips, rows, positions)
        _take_targets(self._walkers, self._trips, rows)

    def _rows(self, who: ArrayLike) -> Ints:
        try:
            rows = np.atleast_1d(np.arange(len(self))[np.asarray(who) if np.size(who) else []])
            if rows.ndim > 1 or len(np.unique(rows)) < len(rows):
                raise IndexError(f"{who!r:.80} is not a flat list, or names someone twice")
        except (IndexError, ValueError) as error:
            raise AlongsideError(f"who must be rows or a mask of the {len(self)} people: {error}.") from None
        return rows

    def _others(self, others: ArrayLike) -> Records:
        states = as_points("others", others, columns=4)
        return new_bodies(states[:, :2], states[:, 2:], self._radius)

    def _track_robot(self, robot: ArrayLike | None, dt: float) -> Records:
        """The robot at the step's start, moving to where it is said to end."""
        if robot is None:
            self._robot_at = None
            return NOBODY
        parts = ("x", "y", "yaw") if operator.length_hint(robot) == 3 else ("x", "y")
        end = as_floats("robot", robot, parts)[:2]
        check_number("The robot's distance from the origin", math.hypot(*end), 0, FARTHEST)
        start, self._robot_at = self._robot_at or end, end
        if math.dist(start, end) > FASTEST * dt:  # it was put somewhere else
            start = end
        body = self._robot[0]
        body["x"], body["y"] = start
        body["vx"], body["vy"] = (end[0] - start[0]) / dt, (end[1] - start[1]) / dt
        return self._robot


@kernel
def _due_for_target(walkers: Records, turn: int) -> tuple[Ints, Floats]:
    """The rows and positions of those near a corner or held up, and of a fifth of the rest in turn."""
    rows, positions, count = np.empty(len(walkers), np.int64), np.empty((len(walkers), 2)), 0
    for row, walker in enumerate(walkers):
        is_near_corner = walker.beyond > 0 and walker.remaining - walker.beyond < NEAR_CORNER
        if is_near_corner or walker.held_up_for > 0 or row % TURNS == turn:
            rows[count], positions[count, 0], positions[count, 1] = row, walker.x, walker.y
            count += 1
    return rows[:count], positions[:count]


@kernel
def _take_targets(walkers: Records, trips: Records, rows: Ints) -> None:
    for row in rows:
        walker, trip = walkers[row], trips[row]
        walker.target_x, walker.target_y, walker.beyond = trip.target.real, trip.target.imag, trip.beyond


def _drift(bodies: Records, seconds: float) -> None:
    if len(bodies):
        bodies["x"] += seconds * bodies["vx"]
        bodies["y"] += seconds * bodies["vy"]


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    """Make the array read-only, since a write to this copy would be silently lost."""
    array.flags.writeable = False
    return array
