"""Force models and scenes that do not change when the shipped weights do."""

from itertools import pairwise

import numpy as np
from dataset_scenes import scene_of, track
from hypothesis import strategies as st

from alongside import Workspace
from alongside.files.model_file import Card
from alongside.forces import ForceModel
from alongside.forces.bodies import new_bodies, new_walkers, velocities_of
from alongside.forces.engine import Engine
from alongside.forces.model import NETWORKS
from alongside.world.categories import RESPONSES

# No two alike, so that a mix-up shows.
CONSTANTS = {
    "relaxation": 0.55,
    "arrival": 0.8,
    "obstacle_strength": 1.5,
    "obstacle_reach": 0.5,
    "pedestrian_strength": 1.1,
    "pedestrian_reach": 0.7,
    "behind": 0.3,
    "standing_robot_strength": 4.0,
    "standing_robot_reach": 0.6,
    "moving_robot_strength": 2.5,
    "moving_robot_reach": 1.2,
    "usual_speed": 1.15,
    "persistence": 0.45,
    "haste": 1.1,
}
ANGLES = st.floats(-np.pi, np.pi)
ORIGINS = st.sampled_from([(0, 0), (-37.3, 11.9), (512_345.6, 5_412_345.7), (-4e6, -9e6)])


def fixed_model(name, seed=0):
    if name != "neurosfm":
        own = {key: value for key, value in CONSTANTS.items() if name == "srfm" or "robot" not in key}
        return ForceModel.published(name, **own)
    random, weights = np.random.default_rng(seed), {}
    for network, sizes in NETWORKS.items():
        for layer, (inputs, outputs) in enumerate(pairwise(sizes)):
            spread = (0.3 if network == "pace" else 1) / np.sqrt(inputs)
            weights[f"{network}.{layer}.weight"] = random.normal(0, spread, (outputs, inputs))
            weights[f"{network}.{layer}.bias"] = random.normal(0, 0.2, outputs)
    return ForceModel(Card(model=name), {key: value.astype(np.float32) for key, value in weights.items()})


def accelerations(
    model, positions, velocities, goals, *, groups=-1, responses=0, robot=None, others=None, workspace=None
):
    """(people, 2) of people who want 1.3 m/s. `robot` and each of `others` are x, y, vx and vy."""
    positions, velocities, goals = (np.reshape(one, (-1, 2)) for one in (positions, velocities, goals))
    walkers = new_walkers(positions, velocities, goals, np.full(len(positions), 1.3))
    walkers["group"], walkers["response"] = groups, responses
    around = [
        new_bodies(*np.hsplit(np.reshape([] if states is None else states, (-1, 4)), 2), radius)
        for states, radius in ((others, 0.25), (robot, 0.3))
    ]
    Engine(model, workspace).step(walkers, 0.25, *around)
    return (velocities_of(walkers) - velocities) / 0.25


def turned(points, angle, origin=(0, 0)):
    cos, sin = np.cos(angle), np.sin(angle)
    return np.asarray(points, float) @ [[cos, sin], [-sin, cos]] + origin


def hall(angle=0.0, origin=(0, 0)):
    """A room with a pillar and a thin wall."""
    boundary, *obstacles = (
        turned(corners, angle, origin)
        for corners in (
            [(-8, -4), (8.5, -4), (8, 4.2), (-8, 4)],
            [(-0.6, 2.3), (0.5, 2.2), (0.4, 3.1)],
            [(2, -3.9), (2.2, -2.4)],
        )
    )
    return Workspace(boundary, obstacles)


def busy_scene(people=12, *, seed=0, apart=0.8, origin=(0, 0), robot=True, groups=True, **meta):
    """People who sway through the hall both ways, `apart` seconds after each other, and a robot."""
    random, tracks = np.random.default_rng(seed), []
    for person in range(people):
        time = 0.4 * np.arange(random.integers(8, 14))
        way = 1 if person % 4 < 2 else -1
        x = way * (random.uniform(0.9, 1.4) * time - random.uniform(2, 4))
        y = random.uniform(-1.6, 1.6) + 0.2 * np.sin(time + random.uniform(0, 6))
        tracks.append(track(f"p{person:02}", time + apart * person, x + origin[0], y + origin[1]))
    agents = {"agent": [f"p{person:02}" for person in range(people)]}
    if groups:
        agents["group"] = ["a", "a", None, None, "b", "b", "b", *[None] * people][:people]
    if robot:
        time = 0.4 * np.arange(round(apart * people / 0.4) + 14)
        x = np.clip(0.5 * time - 2.5, -1.5, 1.5)  # it stands, drives and stands
        tracks.append(track("robot", time, x + origin[0], 0.37 + origin[1], "robot"))
        agents["response"] = [RESPONSES[person % 3 == 1] for person in range(people)]
        agents = {key: [*values, "robot" if key == "agent" else None] for key, values in agents.items()}
    return scene_of(*tracks, agents=agents, workspace=hall(origin=origin), **meta)
