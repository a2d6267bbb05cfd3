"""Running one episode from start to end, and turning its log into a `Scene`."""

from contextlib import suppress
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from alongside.analysis.bodies import with_footprint
from alongside.errors import AlongsideError
from alongside.plan import Plan
from alongside.runs import Cycle, Outcome
from alongside.simulate.controllers import Controller, optional_keywords
from alongside.simulate.scenario import Case, Goal, People, Unsteered
from alongside.simulate.sensing import Reading
from alongside.simulate.simulation import Simulation
from alongside.world.arrays import Floats
from alongside.world.meta import Meta
from alongside.world.robot import Point, Pose
from alongside.world.scene import Scene
from alongside.world.scene_tables import AGENT_COLUMNS

NOWHERE = (np.nan, np.nan)
WAITING_GAP = 0.1  # m short of someone, at which a robot on a fixed path waits


class TrueState(NamedTuple):
    pose: Pose  # the robot's, and NaN without one
    goal: Point
    positions: Floats  # (people, 2)
    goals: Floats
    heading: float | None = None  # that the robot must have at its goal


class EpisodeLog(NamedTuple):
    outcome: Outcome
    cycles: list[Cycle]
    moments: list[TrueState]  # one more than there are ticks, and then the case's `ticks_after`
    people: People


def play(case: Case, controller: Controller) -> EpisodeLog:
    """Run a case with a controller, until it succeeds, collides or times out."""
    now = Simulation(case)
    people, cycles, keywords = now.people, [], optional_keywords(controller)

    def ask(reading: Reading, goal: Goal) -> Plan:
        more = {name: getattr(reading, name) for name in keywords}
        return controller(reading.time, reading.pose, goal, dict(reading.people), **more)

    for reading in now.watched:
        with suppress(ZeroDivisionError):  # by the distance to the goal; the command is not used anyway
            ask(reading, reading.pose[:2])
    moments = [TrueState(now.pose, now.goal, people.positions, people.goals, now.heading)]
    while now.outcome is None:
        reading, goal, started = now.reading, now.goal, perf_counter()
        plan = ask(reading, now.target)
        seconds = perf_counter() - started
        now.step(plan.command)
        ids, futures = list(map(str, plan.ids)), plan.forecast.most_likely().positions[0]
        if len(ids) != len(futures):
            raise AlongsideError(
                f"A Plan has {len(ids)} ids for a forecast of {len(futures)}. Give one each."
            )
        decided = now.command, plan.status, plan.reason, seconds, plan.path, ids, futures
        sensed = reading.people, reading.seen_at
        cycles.append(Cycle(reading.time, reading.pose, goal, *decided, *sensed, dict(plan.costs)))
        moments.append(TrueState(now.pose, now.goal, people.positions, people.goals, now.heading))
    for _ in range(case.ticks_after):
        people.advance(NOWHERE, NOWHERE)
        moments.append(TrueState((*NOWHERE, np.nan), now.goal, people.positions, people.goals))
    return EpisodeLog(now.outcome, cycles, moments, people)


def watch(case: Unsteered) -> EpisodeLog:
    """Run a case without a controller. A robot on a fixed path waits for anyone in its way."""
    people, poses, done = case.people(), case.poses or [(np.nan, np.nan, np.nan)], 0
    reach = (case.robot.radius if case.robot else 0) + case.person_radius + WAITING_GAP
    moments = [TrueState(poses[0], NOWHERE, people.positions, people.goals)]
    for _ in range(case.ticks):
        here, following = poses[done][:2], min(done + 1, len(poses) - 1)
        now, then = (np.linalg.norm(people.positions - at, axis=1) for at in (here, poses[following][:2]))
        if not (then < np.minimum(now, reach)).any():
            done = following
        people.advance(here, poses[done][:2])
        moments.append(TrueState(poses[done], NOWHERE, people.positions, people.goals))
    return EpisodeLog("finished", [], moments, people)


def as_scene(case: Case | Unsteered, played: EpisodeLog, meta: Meta) -> Scene:
    """Agents have their last goal. If anyone's changed, tracks have `goal_x` and `goal_y` too.

    If a goal of the robot's has a heading, its track has that as `goal_yaw`.
    """
    poses, robot_goals, positions, goals, headings = (
        np.array(part, float) for part in zip(*played.moments, strict=True)
    )
    ids, count = list(played.people.ids), len(played.people.ids)
    agents: dict[str, list[Any]] = {name: list(values) for name, values in played.people.traits.items()}
    agents.setdefault("radius", [case.person_radius] * count)
    columns, types = dict[str, Floats](), {**AGENT_COLUMNS, "ignores_robot": pl.Boolean()}
    if case.robot:
        robot = "robot"
        while robot in ids:  # a recording may have one of its own
            robot += "'"
        ids.append(robot)
        own = {"kind": "robot", "radius": case.robot.radius, "robot_type": case.robot_type}
        agents = {name: [*agents.get(name, [None] * count), own.get(name)] for name in agents | own}
        positions = np.hstack([positions, poses[:, None, :2]])
        goals = np.hstack([goals, robot_goals[:, None]])

    # Arrays until the end: on tables this small, each step of Polars costs more than its work.
    agent, tick = np.nonzero(np.isfinite(positions[:, :, 0]).T)
    (x, y), goals = positions[tick, agent].T, goals[tick, agent]
    seen, counts = np.unique(agent, return_counts=True)
    last = goals[counts.cumsum() - 1]
    if not np.array_equal(goals, last.repeat(counts, axis=0), equal_nan=True):
        columns |= {"goal_x": goals[:, 0], "goal_y": goals[:, 1]}
    if case.robot:
        columns["yaw"] = np.where(agent == count, poses[tick, 2], np.nan)
    if isinstance(case, Case) and case.headings:
        columns["goal_yaw"] = np.where(agent == count, headings[tick], np.nan)
    names = pl.Series(ids, dtype=pl.String)
    tracks = {"time": float(case.tick) * tick, "agent": names.gather(agent), "x": x, "y": y} | columns
    table = pl.DataFrame(
        [pl.Series(name, values, types.get(name, pl.String)) for name, values in agents.items()]
    ).insert_column(0, names.rename("agent"))[seen]
    ends = [None if np.isnan(goal[0]) else goal for goal in last.tolist()]
    return Scene(
        pl.DataFrame(tracks, nan_to_null=True),
        with_footprint(table.hstack([pl.Series("goal", ends, AGENT_COLUMNS["goal"])]), case.robot),
        start_ns=case.start_ns,
        meta=meta,
        workspace=case.workspace,
    )
