"""The planner's cost terms, evaluated on a robot's recorded trajectory.

At each moment, `Planner.evaluate` scores the controls that the robot went on to follow, among people who go
where they really went.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from alongside.plan import Detour, Goal, Planner, Settings, Stopping
from alongside.plan.costs import NAMES
from alongside.predict import Forecast
from alongside.predict.forecast import STEP, STEPS
from alongside.world.arrays import Floats
from alongside.world.robot import Robot
from alongside.world.workspace import Workspace

ARRIVED = 0.6  # m from its goal, within which a drive's end is an arrival; Bi³'s tolerance is 0.5
# A recording already holds people's reactions, and does not say where they would else have gone. Whether the
# robot could have stopped is a matter of safety, and not of preference.
FITTED = [name for name in NAMES if name not in (Detour.name, Stopping.name)]


class Drive(NamedTuple):
    """A stretch of a robot's recorded trajectory without a gap, resampled at even steps."""

    poses: Floats  # (points, 3)
    controls: Floats  # (points - 1, 2): the commands that lead from each pose to the next
    goals: Floats  # (points, 2), NaN where unknown
    people: Floats  # (points, people, 2), NaN where out of view


def recorded_costs(
    drive: Drive, robot: Robot, settings: Settings, person_radius: float, workspace: Workspace | None = None
) -> Floats:
    """(moments, terms): each of `FITTED` at a weight of 1, for a drive with steps of 0.4 s.

    A moment counts if the robot is not at its goal, and the drive goes on for a whole planning horizon or
    ends in an arrival.
    """
    horizon = max(round(settings.horizon * settings.dt / STEP), 1)
    changes = {f"{name}.weight": float(name in FITTED) for name in NAMES} | {"dt": STEP, "horizon": horizon}
    planner = Planner(
        # Recorded motion already includes delay and acceleration limits. Margins stay the real robot's.
        replace(robot, max_acceleration=None, max_turn_acceleration=None, delay=0.0),
        "none",
        person_radius,
        samples=8,
        workspace=workspace,
        preset=settings.for_robot(robot).changed(changes),
    )
    arrives = math.dist(drive.poses[-1, :2], drive.goals[-1]) <= ARRIVED
    controls = np.pad(drive.controls, ((0, horizon - 1 if arrives else 0), (0, 0)))
    goals, whereabouts, costs = _goals(drive, horizon, arrives), _held(drive.people), []
    for now in range(len(controls) - horizon + 1):
        if math.dist(drive.poses[now, :2], goals[now]) <= settings.goal_tolerance:
            continue
        seen = np.flatnonzero(np.isfinite(drive.people[now, :, 0]))
        ahead = np.minimum(np.arange(now + 1, now + 1 + STEPS), len(whereabouts) - 1)
        future = Forecast(whereabouts[ahead][:, seen].swapaxes(0, 1)[None], origin=drive.people[now, seen])
        given = controls[now : now + horizon], drive.poses[now], goals[now], future.held_within(workspace)
        by_term = planner.evaluate(*given, velocity=controls[max(now - 1, 0)])
        if by_term[Goal.name] < math.inf:  # there is a route to it
            costs.append([by_term[name] for name in FITTED])
    return np.reshape(costs, (-1, len(FITTED)))


def _goals(drive: Drive, horizon: int, arrives: bool) -> Floats:
    """(points, 2): the goal at each point, taken as where the robot was when it got its next goal.

    The robot then reaches it, whatever tolerance its controller had. Without a logged goal, it is the robot's
    position one horizon later.
    """
    points, positions = np.arange(len(drive.poses)), drive.poses[:, :2]
    changes = np.flatnonzero((np.abs(np.diff(drive.goals, axis=0)) > 0).any(axis=1)) + 1
    leg = changes.searchsorted(points, side="right")
    goals = np.vstack([positions[changes], positions[-1] if arrives else drive.goals[-1]])[leg]
    return np.where(np.isnan(goals), positions[np.minimum(points + horizon, points[-1])], goals)


def _held(people: Floats) -> Floats:
    """Someone who is lost from view stays where they were last seen."""
    last_seen = np.where(np.isfinite(people[:, :, :1]), np.arange(len(people))[:, None, None], 0)
    return np.take_along_axis(people, np.maximum.accumulate(last_seen), axis=0)
