"""Optimal reciprocal collision avoidance (van den Berg et al.), with CrowdNav's settings."""

from typing import Any

import numpy as np
import shapely

from alongside.extras import require
from alongside.world.arrays import Floats
from alongside.world.workspace import Workspace

RANGE, NEIGHBOURS, HORIZON, PADDING = 10.0, 10, 5.0, 0.01  # m, count, s, m added to each radius
WALL_HORIZON = 0.5  # s, no less than any tick; at CrowdNav's 5 s people would creep through a room


def require_orca() -> None:
    require("sim", "ORCA", "pyrvo")


class OrcaSolver:
    def __init__(self, tick: float, workspace: Workspace | None = None) -> None:
        self._tick = tick
        self._walls = workspace.edge_index if workspace else None

    def velocities(
        self,
        positions: Floats,
        velocities: Floats,
        goals: Floats,
        radii: Floats,
        max_speeds: Floats,
        *,
        preferred_speed: float | None = None,
        ranges: Floats | None = None,
    ) -> Floats:
        """The next velocities of the first agents, one for each goal. The others are only avoided.

        By default each prefers its top speed. With `ranges`, each heeds everyone within its own range.
        """
        import pyrvo

        simulator: Any = pyrvo.RVOSimulator()
        simulator.set_time_step(self._tick)
        count = len(goals)
        limits = np.append(max_speeds, np.zeros(len(positions) - count))
        reaches, most = (
            (np.full(len(positions), RANGE), NEIGHBOURS) if ranges is None else (ranges, len(ranges))
        )
        rows = (part.tolist() for part in (positions, velocities, radii + PADDING, limits, reaches))
        for position, velocity, radius, limit, within in zip(*rows, strict=True):
            horizons = HORIZON, WALL_HORIZON
            simulator.add_agent(tuple(position), within, most, *horizons, radius, limit, tuple(velocity))
        wanted = goals - positions[:count]  # per second, so that they slow down near the goal
        wanted /= np.maximum(np.linalg.norm(wanted, axis=1) / (preferred_speed or max_speeds), 1)[:, None]
        for agent, preferred in enumerate(wanted):
            simulator.set_agent_pref_velocity(agent, tuple(preferred))
        if self._walls is not None:
            reach = WALL_HORIZON * max_speeds + radii[:count] + PADDING
            _, near = self._walls.query(shapely.points(positions[:count]), "dwithin", reach)
            for wall in self._walls.geometries[np.unique(near)]:
                simulator.add_obstacle(list(wall.coords))
            simulator.process_obstacles()
        simulator.do_step()
        return np.reshape([simulator.get_agent_velocity(agent).to_tuple() for agent in range(count)], (-1, 2))
