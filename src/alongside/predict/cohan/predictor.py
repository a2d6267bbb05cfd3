"""From a history to bands, and from the optimised bands to a forecast."""

import numpy as np

from alongside.checks import check_count, check_number
from alongside.errors import AlongsideError
from alongside.forces.bodies import PERSON_RADIUS, ROBOT_RADIUS, Records
from alongside.forces.walls import index_walls
from alongside.predict.baselines import present_state
from alongside.predict.cohan.bands import BAND, NOW, Points, Weights, lay_routes
from alongside.predict.cohan.components import components
from alongside.predict.cohan.solver import relax
from alongside.predict.cohan.terms import Costs
from alongside.predict.forecast import STEP, STEPS, Forecast
from alongside.predict.history import History, check_history
from alongside.world.arrays import Floats, Ints, as_pairs

ONWARD = 10.0  # s; someone's goal, if not given, is where their velocity takes them in this time
STILL, AT_GOAL = (
    0.1,
    0.3,
)  # m/s and m: someone this slow stands, unless they have a goal further off than this
WALKING, USUAL_PACE = 0.4, 1.2  # m/s: someone slower than the first, with a goal, speeds up to the second
SLOWEST_ROBOT = 0.3  # m/s that a robot is taken to be capable of, whatever its history shows
LEEWAY = 2.0  # m beyond the safe distance within which routes may come to matter to each other


class Cohan:
    """Predicts that people and the robot share the work of avoiding each other. See docs/cohan.md.

    Gaps are between surfaces. `robot_speed` is its limit; by default, the fastest that its history shows.
    """

    def __init__(
        self,
        *,
        robot_radius: float = ROBOT_RADIUS,
        robot_speed: float | None = None,
        robot_acceleration: float = 0.5,
        person_radius: float = PERSON_RADIUS,
        person_speed: float = 1.3,
        person_acceleration: float = 1.0,
        robot_gap: float = 0.6,
        people_gap: float = 0.4,
        wall_gap: float = 0.2,
        weights: Weights = Weights(),  # noqa: B008 (immutable)
        iterations: int = 30,
        tolerance: float = 0.003,
    ) -> None:
        sizes = {"robot_radius": robot_radius, "person_radius": person_radius}
        for name, size in (
            sizes | {"robot_gap": robot_gap, "people_gap": people_gap, "wall_gap": wall_gap}
        ).items():
            check_number(name, size, 0.01 if name in sizes else 0, 1.5)  # walls are known for 3 m around
        limits = {"robot_acceleration": robot_acceleration, "person_acceleration": person_acceleration}
        limits |= {"person_speed": person_speed} | (
            {} if robot_speed is None else {"robot_speed": robot_speed}
        )
        for name, limit in limits.items():
            check_number(name, limit, 0.001, 50)
        if not isinstance(weights, Weights):
            raise AlongsideError(
                f"weights must be a Weights, such as Weights(visibility=0), not {weights!r}."
            )
        for name, weight in weights._asdict().items():
            check_number(f"The weight {name}", weight, 0, 10_000)
        check_count("iterations", iterations, 1, 10_000)
        check_number("tolerance", tolerance, 0, 1)

        self._person = {
            "radius": person_radius,
            "max_speed": person_speed,
            "max_acceleration": person_acceleration,
        }
        self._robot = {"radius": robot_radius, "max_acceleration": robot_acceleration, "is_robot": True}
        self._robot_speed, self._wall_gap = robot_speed, wall_gap
        self._costs = Costs(Weights(*map(float, weights)), float(robot_gap), float(people_gap))
        self._stopping_rule = int(iterations), float(tolerance)
        self._reach = LEEWAY + person_radius + max(robot_radius + robot_gap, person_radius + people_gap)
        self.predict(History([[(0, 0), (0.4, 0)]]))  # so that no control cycle waits for the compiler

    def predict(self, history: History) -> Forecast:
        check_history(history)
        now, velocities = present_state(history.positions, history.step, history.velocities)
        seen = np.flatnonzero(np.isfinite(now[:, 0]))
        bands, walls = self._bands(history, now, velocities, seen), index_walls(history.workspace)
        lay_routes(bands, walls)
        points = bands["route"].copy()
        for members, pairs in components(bands, self._reach) if len(bands) else ():
            points[members] = relax(bands[members], pairs, walls, self._costs, *self._stopping_rule)

        paths = points.view(np.float64).reshape(-1, NOW + 1 + STEPS, 2)[:, NOW + 1 :]
        positions = np.full((1, len(now), STEPS, 2), np.nan)
        positions[0, seen] = paths[: len(seen)]
        forecast = Forecast.certain(positions, now, history.workspace)
        if len(bands) > len(seen):
            forecast.robot_path = paths[-1].copy()
        return forecast

    def _bands(self, history: History, now: Floats, velocities: Floats, seen: Ints) -> Records:
        """The bands of the people who were seen, and then the robot's, if it was."""
        robot = _robot_state(history)
        bands = np.zeros(len(seen) + (robot is not None), BAND)
        people, bands["goal"] = bands[: len(seen)], np.nan
        people["position"], people["velocity"] = _as_points(now)[seen], _as_points(velocities)[seen]
        if history.goals is not None:
            people["goal"] = _as_points(history.goals)[seen]
        for name, value in self._person.items():
            people[name] = value
        speed = abs(people["velocity"])
        people["max_speed"] = np.maximum(people["max_speed"], speed)
        people["pace"] = np.where(speed < WALKING, np.minimum(USUAL_PACE, people["max_speed"]), speed)
        if robot is not None:
            position, velocity, fastest = robot
            limit = self._robot_speed or max(fastest, SLOWEST_ROBOT)
            state = {"position": position, "velocity": velocity, "max_speed": limit, "pace": limit}
            for name, field in (self._robot | state).items():
                bands[name][-1] = field
            if history.robot_goal is not None:
                bands["goal"][-1] = complex(*history.robot_goal)
        _fill_in_goals(bands)
        if history.workspace is not None:  # whoever is nearer to a wall already keeps that distance
            spots = as_pairs(bands["position"])
            bands["clearance"] = np.minimum(
                bands["radius"] + self._wall_gap, history.workspace.clearance(spots)
            )
        return bands


def _fill_in_goals(bands: Records) -> None:
    """Those without a goal go on as they are. Those who stand, and have nowhere to go, are obstacles."""
    aimless, speed = ~np.isfinite(bands["goal"]), abs(bands["velocity"])
    bands["goal"] = np.where(aimless, bands["position"] + ONWARD * bands["velocity"], bands["goal"])
    bands["pace"] = np.where(aimless, np.minimum(speed, bands["max_speed"]), bands["pace"])
    bands["moves"] = (speed >= STILL) | (~aimless & (abs(bands["goal"] - bands["position"]) > AT_GOAL))


def _robot_state(history: History) -> tuple[complex, complex, float] | None:
    """Its position, its velocity and the fastest that it has gone; None if it was never seen."""
    if history.robot is None:
        return None
    now, velocity = (complex(*one[0]) for one in present_state(history.robot[None], history.step, None))
    if np.isnan(now):
        return None
    stride, points = max(round(STEP / history.step), 1), _as_points(history.robot)  # shorter steps are noise
    speeds = abs(points[stride:] - points[:-stride]) / (stride * history.step)
    return now, velocity, float(np.fmax.reduce(speeds, initial=abs(velocity)))


def _as_points(coordinates: Floats) -> Points:
    return np.ascontiguousarray(coordinates).view(np.complex128)[:, 0]
