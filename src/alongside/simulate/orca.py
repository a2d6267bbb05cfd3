"""Optimal reciprocal collision avoidance (van den Berg et al.), with CrowdNav's settings."""

import importlib.util
from typing import Any

import numpy as np

from alongside.errors import AlongsideError
from alongside.world.arrays import Floats

RANGE, NEIGHBOURS, HORIZON, PADDING = 10.0, 10, 5.0, 0.01  # m, count, s, m added to each radius


def require_orca() -> None:
    if importlib.util.find_spec("pyrvo") is None:
        raise AlongsideError('ORCA needs the `sim` extra. In the source folder, run: pip install ".[sim]"')


def orca_velocities(
    positions: Floats, velocities: Floats, goals: Floats, radii: Floats, max_speed: float, tick: float
) -> Floats:
    """Everyone's next velocity. All arrays have one row per agent."""
    import pyrvo

    simulator: Any = pyrvo.RVOSimulator()
    simulator.set_time_step(tick)
    wanted = goals - positions  # per second, so that they slow down within a metre of the goal
    wanted /= np.maximum(np.linalg.norm(wanted, axis=1, keepdims=True) / max_speed, 1)
    for position, velocity, preferred, radius in zip(positions, velocities, wanted, radii, strict=True):
        agent = simulator.add_agent(
            tuple(position), RANGE, NEIGHBOURS, HORIZON, HORIZON, radius + PADDING, max_speed, tuple(velocity)
        )
        simulator.set_agent_pref_velocity(agent, tuple(preferred))
    simulator.do_step()
    return np.array(
        [simulator.get_agent_velocity(agent).to_tuple() for agent in range(len(positions))]
    ).reshape(-1, 2)
