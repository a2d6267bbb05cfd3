"""`sfm`, `srfm` and `neurosfm` as predictors: everyone is rolled out together by the forces."""

import numpy as np

from alongside.checks import check_choice, check_number
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.forces import ForceModel, load_forces, response_mix
from alongside.forces.analytic import ROBOT_UNDER_WAY
from alongside.forces.bodies import NOBODY, ROBOT_RADIUS, Records, new_bodies, new_walkers, number_groups
from alongside.forces.engine import Engine
from alongside.forces.pace import StartState, desired_speed
from alongside.predict.baselines import present_state
from alongside.predict.forecast import STEP, STEPS, Forecast
from alongside.predict.history import History, check_history
from alongside.world.arrays import Floats, Ints
from alongside.world.categories import RESPONSES

LEAD = 1.5  # s; without a goal, someone follows a point this far ahead on their present line
HINDERED = 0.6  # the present forces are taken to have acted for this fraction of the relaxation time
UNKNOWN = -1


class SocialForces:
    """With a robot in view, a response that is not given becomes three modes, weighted as in PeRoI."""

    reactive = True  # see `Settings.reactive`

    def __init__(
        self,
        model: str | PathLike | ForceModel = "neurosfm",
        *,
        robot_type: str | None = None,
        robot_radius: float = ROBOT_RADIUS,
    ) -> None:
        check_number("robot_radius", robot_radius, 0, 3)
        self.model, self._robot_type, self._robot_radius = load_forces(model), robot_type, robot_radius
        if robot_type is not None and not (isinstance(robot_type, str) and self.model.acts("robot")):
            raise AlongsideError(
                "robot_type is a name that picks the mix of responses. It needs the robot force."
            )
        self.card = self.model.card
        self.predict(History(np.zeros((1, 1, 2))))  # so that no control cycle waits for the compiler

    def predict(self, history: History) -> Forecast:
        check_history(history)
        now, velocities = present_state(history.positions, history.step, history.velocities)
        seen = np.flatnonzero(np.isfinite(now[:, 0]))
        walkers = new_walkers(now, velocities, now + LEAD * velocities, np.hypot(*velocities.T))
        if history.groups is not None:
            walkers["group"] = number_groups(history.groups, {})
        with_goal = np.empty(0, np.intp)
        if history.goals is not None:
            with_goal = np.flatnonzero(np.isfinite(history.goals[seen]).all(axis=1))
            walkers["target_x"][seen[with_goal]], walkers["target_y"][seen[with_goal]] = history.goals[
                seen[with_goal]
            ].T

        # Moussaïd's gaze force brakes too hard for a step of 0.4 s.
        parts = 4 if (walkers["group"] >= 0).any() and not self.model.learned else 1
        robots, given = self._robot_ahead(history, parts), _responses(history)
        weights = np.ones((1, len(now)))
        if len(robots[0]) and self.model.acts("robot") and (given == UNKNOWN).any():
            moving = np.hypot(robots[0]["vx"], robots[0]["vy"])[0] > ROBOT_UNDER_WAY
            weights = np.outer(list(response_mix(self._robot_type, bool(moving)).values()), weights)
        engine = Engine(self.model, history.workspace)
        positions = np.full((len(weights), len(now), STEPS, 2), np.nan)
        for mode in range(len(weights)):
            walkers["response"] = np.where(given == UNKNOWN, mode, given)
            positions[mode, seen] = self._roll_out(engine, walkers[seen], with_goal, robots)
        forecast = Forecast(positions, weights, joint=len(weights) == 1, origin=now)
        return forecast.held_within(history.workspace)

    def _roll_out(self, engine: Engine, walkers: Records, with_goal: Ints, robots: list[Records]) -> Floats:
        """People `with_goal` take the speed that the model expects; the others keep theirs."""
        path, (x, y) = np.empty((len(walkers), STEPS, 2)), (walkers["x"], walkers["y"])
        onward_x, onward_y = STEP * walkers["vx"], STEP * walkers["vy"]
        onward_x[with_goal] = onward_y[with_goal] = 0
        walkers["speed"] = self._unhindered_speeds(engine, walkers.copy(), robots[0])

        def to_goal() -> Floats:
            return np.array([walkers["target_x"] - x, walkers["target_y"] - y])[:, with_goal]

        if len(with_goal):
            velocity = np.array([walkers["vx"], walkers["vy"]])[:, with_goal]
            start_state = StartState.of(velocity, to_goal(), np.zeros(len(with_goal)), 0)
        parts = len(robots) // STEPS
        for step in range(STEPS):
            if len(with_goal):
                now = np.hypot(*to_goal()), np.hypot(walkers["vx"], walkers["vy"])[with_goal]
                walkers["speed"][with_goal] = desired_speed(
                    np, self.model.parameters, start_state, now, step * STEP
                )
            for robot in robots[step * parts : (step + 1) * parts]:
                engine.step(walkers, STEP / parts, NOBODY, robot)
            path[:, step, 0], path[:, step, 1] = x, y
            walkers["target_x"] += onward_x
            walkers["target_y"] += onward_y
        return path

    def _unhindered_speeds(self, engine: Engine, walkers: Records, robot: Records) -> Floats:
        """Desired speeds. A measured speed already includes the present forces, which must not act twice."""
        engine.step(walkers, STEP, NOBODY, robot)
        push = walkers["social_x"] * walkers["heading_x"] + walkers["social_y"] * walkers["heading_y"]
        relaxation = self.model.parameters.get("relaxation", 1.0)  # s; the learned one is at most that
        return np.asarray(np.clip(walkers["speed"] - HINDERED * relaxation * push, 0, 2 * walkers["speed"]))

    def _robot_ahead(self, history: History, parts: int) -> list[Records]:
        """The robot at the start of each substep. It keeps its velocity, up to its goal's distance."""
        if history.robot is None or not np.isfinite(history.robot).all(axis=1).any():
            return [NOBODY] * STEPS * parts
        now, velocity = present_state(history.robot[None], history.step, None)
        left = np.inf if history.robot_goal is None else np.hypot(*(history.robot_goal - now[0]))
        stops_at = left / max(np.hypot(*velocity[0]), 1e-9)
        times = np.minimum(np.linspace(0, STEP * STEPS, STEPS * parts + 1), stops_at)
        path = now + times[:, None] * velocity
        robots = new_bodies(path[:-1], np.diff(path, axis=0) * parts / STEP, self._robot_radius)
        return list(robots[:, None])


def _responses(history: History) -> Ints:
    if history.responses is None:
        return np.full(len(history.positions), UNKNOWN)
    for response in history.responses:
        check_choice("Each of History.responses", response, (*RESPONSES, None))
    return np.array([UNKNOWN if one is None else RESPONSES.index(one) for one in history.responses], int)
