"""Encounters made by the published SRFM, which stand in for what recordings seldom hold (PeRoI, IV-B3)."""

import numpy as np
import polars as pl

from alongside.forces import ForceModel
from alongside.predict.forecast import STEP
from alongside.simulate.crowd import Crowd
from alongside.world.arrays import Floats
from alongside.world.meta import Meta
from alongside.world.scene import Scene
from alongside.world.workspace import Workspace

SCENES_OF_EACH, STEPS = 24, 28
TO_MIDDLE = 5.0  # m from a start to the middle


def synthetic_scenes(seed: int) -> dict[str, Scene]:
    """Each is named "synthetic", then the force that it shows, then a number."""
    random = np.random.default_rng(seed)
    kinds = {"pedestrian": _meeting, "obstacle": _corridor, "robot": _robot, "group": _group}
    counts = dict.fromkeys(kinds, SCENES_OF_EACH) | {"robot": 4 * SCENES_OF_EACH}  # it has one walker
    return {
        f"synthetic {kind} {n}": make(random) for kind, make in kinds.items() for n in range(counts[kind])
    }


def _meeting(random: np.random.Generator) -> Scene:
    """People who cross in the middle, the first two nearly head-on."""
    angles = np.array(
        [0, np.pi, *random.uniform(0.3, np.pi - 0.3, 1), *random.uniform(-np.pi + 0.3, -0.3, 1)]
    )
    starts = TO_MIDDLE * np.column_stack([np.cos(angles), np.sin(angles)])[: random.integers(2, 5)]
    return _record(random, starts + random.normal(0, 0.3, starts.shape), -2 * starts)


def _corridor(random: np.random.Generator) -> Scene:
    half = random.uniform(0.8, 2.5)
    along = np.array([-1, 1, -1.3, 1.3])[: random.integers(1, 5)] * TO_MIDDLE
    starts = np.column_stack([along, random.uniform(0.3 - half, half - 0.3, len(along))])
    return _record(random, starts, starts * (-2, 1), workspace=Workspace.box(-20, -half, 20, half))


def _robot(random: np.random.Generator) -> Scene:
    """Someone who passes a robot that stands in the middle, or drives through it, near or far."""
    angle, speed = random.uniform(-np.pi, np.pi), random.choice([0, random.uniform(0.3, 1)])
    angle = random.choice([angle, np.pi + angle / 20])  # half come the other way
    path = np.outer(speed * (STEP * np.arange(STEPS) - 4), [np.cos(angle), np.sin(angle)])
    start = np.array([[-TO_MIDDLE, random.normal(0, 2)]])
    return _record(random, start, start * (-2, 1), robot=path)


def _group(random: np.random.Generator) -> Scene:
    size = random.integers(2, 4)
    starts = np.column_stack([random.normal(0, 1.5, size), random.uniform(0.7, 1.5) * np.arange(size)])
    return _record(
        random, starts, np.column_stack([np.full(size, 3 * TO_MIDDLE), 0.7 * np.arange(size)]), group="1"
    )


def _record(
    random: np.random.Generator,
    starts: Floats,
    goals: Floats,
    *,
    workspace: Workspace | None = None,
    robot: Floats | None = None,
    group: str | None = None,
) -> Scene:
    names = [str(person) for person in range(len(starts))]
    crowd = Crowd(
        starts,
        goals,
        ForceModel.published(),
        int(random.integers(2**32)),
        groups=[group] * len(starts),
        responses="avoidance",
        workspace=workspace,
        noise=0,
    )
    frames = []
    for step in range(STEPS):
        crowd.step(STEP, None if robot is None else robot[step])
        frames.append(crowd.positions if robot is None else np.vstack([crowd.positions, robot[step]]))
    # Half are first seen as they set off, and half under way.
    positions = np.array(frames)[random.choice([0, 2]) :]
    agents = pl.DataFrame(
        {"agent": names, "kind": "person", "group": pl.Series([group] * len(names), dtype=pl.String)}
    )
    if robot is not None:
        agents = pl.concat([agents, pl.DataFrame({"agent": ["robot"], "kind": "robot"})], how="diagonal")
    frame, agent = np.indices(positions.shape[:2]).reshape(2, -1)
    x, y = positions.reshape(-1, 2).T
    tracks = pl.DataFrame({"time": STEP * frame, "agent": agents["agent"].gather(agent), "x": x, "y": y})
    return Scene(tracks, agents, meta=Meta(source="synthetic"), workspace=workspace)
