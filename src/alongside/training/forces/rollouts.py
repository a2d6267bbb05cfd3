"""Scoring a force model by whole-track rollouts, through the engine that predictors and crowds run."""

from typing import NamedTuple

import numpy as np

from alongside.forces import ForceModel
from alongside.forces.bodies import new_walkers, positions_of, velocities_of
from alongside.forces.engine import Engine
from alongside.forces.pace import StartState, desired_speed
from alongside.predict.forecast import STEP
from alongside.training.forces.trajectories import LONGEST, Trajectories
from alongside.world.arrays import Floats, Ints

SETTINGS = ("goal", "goal and pace")  # what is known of the trajectory
SAMPLE = 1000  # trajectories


class RolloutTask(NamedTuple):
    """One person is rolled out from their second point, with the velocity of their first step."""

    rows: Ints  # from the second point to the last
    truth: Floats  # their positions
    velocity: Floats
    distance: float  # m, straight to the last point, which is the goal
    pace: float  # m/s, that distance over the duration


def errors(model: ForceModel | None, trajectories: Trajectories, chosen: Ints) -> Floats:
    """(chosen, 2): the mean displacement error in metres, knowing the goal, and knowing goal and pace.

    Without a model, the person walks a straight line.
    """
    result = np.empty((len(chosen), len(SETTINGS)))
    for index, trajectory in enumerate(chosen):
        task = _task(trajectories, trajectory)
        for known in range(len(SETTINGS)):
            path = (
                _straight(task, known) if model is None else roll_out(model, trajectories, trajectory, known)
            )
            result[index, known] = np.linalg.norm(path - task.truth[1:], axis=1).mean()
    return result


def sampled_errors(model: ForceModel | None, trajectories: Trajectories, chosen: Ints) -> list[float]:
    """The mean of `errors` over at most SAMPLE of the chosen, evenly spaced, for a quick estimate."""
    return list(errors(model, trajectories, chosen[:: -(-len(chosen) // SAMPLE)]).mean(axis=0).tolist())


def roll_out(model: ForceModel, trajectories: Trajectories, trajectory: int, pace_known: int) -> Floats:
    """The positions from the trajectory's third point on."""
    rows, truth, velocity, _, pace = _task(trajectories, trajectory)
    engine = Engine(model, trajectories.workspaces[trajectories.table["scene"][trajectory]])
    walker = new_walkers(truth[:1], velocity[None], truth[-1:], np.zeros(1))
    walker["group"] = min(trajectories.bodies["group"][rows[0]], 0)
    walker["response"] = trajectories.table["response"][trajectory]
    start_state = StartState.of(
        velocity[:, None], (truth[-1] - truth[0])[:, None], np.array([pace]), pace_known
    )
    path, position = np.empty_like(truth[1:]), truth[0]
    for step, row in enumerate(rows[:-1]):
        now = np.linalg.norm(truth[-1:] - position, axis=1), np.hypot(walker["vx"], walker["vy"])
        walker["speed"] = desired_speed(np, model.parameters, start_state, now, step * STEP)
        present = trajectories.people.at(trajectories.frame[row])
        others = trajectories.bodies[present[present != row]]
        others["group"] = np.where(others["group"] == trajectories.bodies["group"][row], walker["group"], -1)
        engine.step(
            walker, STEP, others, trajectories.bodies[trajectories.robots.at(trajectories.frame[row])]
        )
        position = path[step] = walker["x"][0], walker["y"][0]
    return path


def _task(trajectories: Trajectories, trajectory: int) -> RolloutTask:
    first, points = trajectories.table[["first", "points"]][trajectory].item()
    rows = first + np.arange(1, min(points, LONGEST))
    truth = positions_of(trajectories.bodies[rows])
    distance = float(np.linalg.norm(truth[-1] - truth[0]))
    velocity = velocities_of(trajectories.bodies[rows[:1]])[0]
    return RolloutTask(rows, truth, velocity, distance, distance / (STEP * (len(rows) - 1)))


def _straight(task: RolloutTask, pace_known: int) -> Floats:
    """The baseline: straight to the goal at the pace, or at the first step's speed, and no further."""
    speed = task.pace if pace_known else np.linalg.norm(task.velocity)
    fractions = np.minimum(speed * STEP * np.arange(1, len(task.rows)) / max(task.distance, 1e-9), 1)
    return np.asarray(task.truth[0] + fractions[:, None] * (task.truth[-1] - task.truth[0]))
