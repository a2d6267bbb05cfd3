"""One controller on one case."""

import math
from time import perf_counter
from typing import NamedTuple

import numpy as np
import polars as pl

from alongside.runs import Cycle, Outcome
from alongside.simulate.controllers import Controller
from alongside.simulate.scenario import Case
from alongside.world.arrays import Floats
from alongside.world.meta import Meta
from alongside.world.robot import Pose
from alongside.world.scene import Scene


class Played(NamedTuple):
    outcome: Outcome
    cycles: list[Cycle]
    poses: list[Pose]  # one more than there are cycles
    ids: list[str]
    positions: Floats  # (poses, people, 2)


def play(case: Case, controller: Controller) -> Played:
    people, pose = case.people(), case.start
    poses, positions, cycles = [pose], [people.positions], []
    outcome: Outcome = "timeout"
    for tick in range(case.ticks):
        time = tick * case.tick
        pairs = zip(people.ids, people.positions.tolist(), strict=True)
        in_view = {person: position for person, position in pairs if not math.isnan(position[0])}
        started = perf_counter()
        plan = controller(time, pose, case.goal, in_view)
        seconds = perf_counter() - started
        prediction, predicted = plan.forecast.most_likely().positions[0], list(map(str, plan.ids))
        cycles.append(
            Cycle(
                time,
                pose,
                case.goal,
                plan.command,
                plan.status,
                plan.reason,
                seconds,
                plan.path,
                predicted,
                prediction,
            )
        )
        before, pose = pose, case.robot.move(pose, plan.command, case.tick)
        hit = people.advance(before[:2], pose[:2])
        poses.append(pose)
        positions.append(people.positions)
        if hit or (case.workspace and case.workspace.clearance([pose[:2]])[0] < case.robot.radius):
            outcome = "collision"
            break
        if math.dist(pose[:2], case.goal) < case.goal_tolerance:
            outcome = "success"
            break
    return Played(outcome, cycles, poses, people.ids, np.array(positions))


def as_scene(case: Case, played: Played, meta: Meta) -> Scene:
    robot = "robot"
    while robot in played.ids:  # a recording may have one of its own
        robot += "'"
    times, (x, y, yaw) = case.tick * np.arange(len(played.poses)), np.transpose(played.poses)
    tick, person = np.nonzero(np.isfinite(played.positions[:, :, 0]))
    people = pl.DataFrame(
        {
            "time": times[tick],
            "agent": pl.Series(played.ids, dtype=pl.String).gather(person),
            "x": played.positions[tick, person, 0],
            "y": played.positions[tick, person, 1],
        }
    )
    own = pl.DataFrame({"time": times, "agent": robot, "x": x, "y": y, "yaw": yaw})
    agents = [
        {"agent": robot, "kind": "robot", "radius": case.robot.radius, "goal": list(case.goal)},
        *({"agent": played.ids[index], "radius": case.person_radius} for index in np.unique(person)),
    ]
    tracks = pl.concat([own, people], how="diagonal")
    return Scene(tracks, pl.DataFrame(agents), start_ns=case.start_ns, meta=meta, workspace=case.workspace)
