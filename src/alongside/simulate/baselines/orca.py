"""Optimal reciprocal collision avoidance (van den Berg, Guy, Lin and Manocha, 2011).

Each person and wall allows a half-plane of velocities, n · v >= offset. The robot takes the velocity in all
of them that is nearest to the preferred one. `margin` also covers a differential robot's error in following
it. Simulated people use the authors' library instead, which fixes `responsibility` at a half.
"""

import math
from typing import ClassVar

import numpy as np
from pydantic import Field

from alongside.jit import lean_kernel, routine
from alongside.simulate.baselines.base import Baseline, BaselineInput, Points, Policy
from alongside.simulate.baselines.velocity_tracking import follow_velocity
from alongside.simulate.scenario import Case
from alongside.world.arrays import Floats
from alongside.world.robot import Command

TINY, BISECTIONS = 1e-9, 20


class VelocityObstacles(Baseline):
    horizon: float = Field(3.0, gt=0)  # s for which a velocity must be free of people
    margin: float = Field(0.2, ge=0)  # m
    responsibility: float = Field(1.0, gt=0, le=1)  # the robot's part of each avoidance; the paper's is 0.5
    wall_horizon: float = Field(1.0, gt=0)  # s
    wall_margin: float = Field(0.1, ge=0)  # m
    turn_time: float = Field(0.4, gt=0)  # s

    SEARCH: ClassVar = {
        "horizon": [1.0, 5.0],
        "margin": [0.0, 0.5],
        "responsibility": [0.5, 1.0],
        "wall_horizon": [0.2, 2.0],
        "wall_margin": [0.03, 0.18],
        "turn_time": [0.1, 1.0],
    }

    def policy(self, case: Case) -> Policy:
        def step(now: BaselineInput) -> Command:
            return follow_velocity(case, now, self.velocity(case, now), self.turn_time, self.wall_margin)

        return step

    def velocity(self, case: Case, now: BaselineInput) -> complex:
        radius, distances = case.robot.outer_radius, np.maximum(abs(now.wall_points), TINY)
        gaps = np.maximum(distances - radius - self.wall_margin, 0)  # so standing is always allowed
        normals, depths = _half_planes(
            now.people,
            now.velocity - now.people_velocities,
            radius + case.person_radius + self.margin,
            self.horizon,
            case.tick,
        )
        offsets = (normals.conj() * now.velocity).real + self.responsibility * depths
        normals = np.concatenate([-now.wall_points / distances, normals])
        offsets = np.concatenate([-gaps / self.wall_horizon, offsets])
        return complex(*_solve(normals, offsets, len(gaps), now.preferred, case.robot.max_speed))


def _half_planes(
    positions: Points, velocities: Points, radius: float, horizon: float, tick: float
) -> tuple[Points, Floats]:
    """For each relative velocity, the outward normal at its velocity obstacle's nearest point, and its depth.

    The obstacle is a cone, cut off by a disc at position / horizon. An overlap is to end within one tick.
    """
    distances = np.maximum(abs(positions), TINY)
    overlaps, sines = distances <= radius, np.minimum(radius / distances, 1)
    seconds = np.where(overlaps, tick, horizon)
    from_centre = velocities - positions / seconds
    lengths = np.maximum(abs(from_centre), TINY)
    bearing = from_centre * positions.conj() / (lengths * distances)  # its angle from the cone's axis
    at_disc = overlaps | (bearing.real < -sines)
    of_side = positions / distances * (np.where(bearing.imag > 0, 1j, -1j) * np.sqrt(1 - sines**2) - sines)
    normals = np.where(at_disc, from_centre / lengths, of_side)
    return normals, np.where(at_disc, radius / seconds - lengths, -(velocities * of_side.conj()).real)


@lean_kernel
def _solve(
    normals: Points, offsets: Floats, walls: int, preferred: complex, top_speed: float
) -> tuple[float, float]:
    """The allowed velocity nearest to `preferred`. If none, people's half-planes are relaxed until one is."""
    found, x, y = _linear_program(normals, offsets, walls, 0.0, preferred, top_speed)
    if found:
        return x, y
    x = y = too_little = enough = 0.0
    for offset in offsets:
        enough = max(enough, offset)  # which allows standing
    for _ in range(BISECTIONS):
        slack = (too_little + enough) / 2
        found, new_x, new_y = _linear_program(normals, offsets, walls, slack, preferred, top_speed)
        if found:
            enough, x, y = slack, new_x, new_y
        else:
            too_little = slack
    return x, y


@routine
def _linear_program(
    normals: Points, offsets: Floats, walls: int, slack: float, preferred: complex, top_speed: float
) -> tuple[bool, float, float]:
    """Half-planes are added one by one. If one excludes the best so far, the new best lies on its edge."""
    x, y = preferred.real, preferred.imag
    for new in range(len(offsets)):
        nx, ny, offset = normals[new].real, normals[new].imag, offsets[new] - slack * (new >= walls)
        if nx * x + ny * y >= offset:
            continue
        if offset > top_speed:
            return False, x, y
        # The edge is offset (nx, ny) + t (-ny, nx). The top speed and the earlier half-planes bound t.
        high = math.sqrt(max(top_speed * top_speed - offset * offset, 0.0))
        low = -high
        for old in range(new):
            slope = nx * normals[old].imag - ny * normals[old].real
            violation = offsets[old] - slack * (old >= walls)
            violation -= offset * (nx * normals[old].real + ny * normals[old].imag)
            if slope > TINY:
                low = max(low, violation / slope)
            elif slope < -TINY:
                high = min(high, violation / slope)
            elif violation > TINY:
                return False, x, y
        if low > high + TINY:
            return False, x, y
        t = min(max(nx * preferred.imag - ny * preferred.real, low), high)
        x, y = offset * nx - t * ny, offset * ny + t * nx
    return True, x, y
