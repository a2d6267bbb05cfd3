"""The social force model (Helbing and Molnár, 1995), with the robot as one more pedestrian.

    dw/dt = (preferred - w) / relaxation + Σ people's forces + the walls' forces

w is the velocity that it asks of its base. A person's potential is A B exp((radii - b) / B), where b is the
semi-minor axis of an ellipse that stretches along the next `anticipation` seconds of motion. That motion is
the relative one (Johansson, Helbing and Shukla, 2007), so it also turns early for someone who stands.
"""

import math
from typing import ClassVar

import numpy as np
from pydantic import Field

from alongside.simulate.baselines.base import Baseline, BaselineInput, Points, Policy
from alongside.simulate.baselines.velocity_tracking import follow_velocity
from alongside.simulate.scenario import Case
from alongside.world.robot import Command

TINY = 1e-9


class SocialForce(Baseline):
    relaxation: float = Field(0.8, ge=0.01, le=100)  # s
    strength: float = Field(3.0, ge=0, le=1000)  # m/s², A
    reach: float = Field(0.35, ge=0.02, le=100)  # m, B
    anticipation: float = Field(1.3, ge=0, le=100)  # s
    behind: float = Field(0.8, ge=0, le=1)  # the weight of someone behind, where someone ahead has 1
    wall_strength: float = Field(3.0, ge=0, le=1000)  # m/s² at touch
    wall_reach: float = Field(0.2, ge=0.02, le=100)  # m
    wall_margin: float = Field(0.12, ge=0)  # m, short of which it brakes
    turn_time: float = Field(0.25, gt=0)  # s

    SEARCH: ClassVar = {
        "relaxation": [0.3, 1.5],
        "strength": [1.0, 6.0],
        "reach": [0.15, 0.6],
        "anticipation": [0.7, 2.2],
        "behind": [0.3, 1.0],
        "wall_strength": [0.5, 8.0],
        "wall_reach": [0.05, 0.4],
        "wall_margin": [0.08, 0.18],
        "turn_time": [0.1, 0.6],
    }

    def policy(self, case: Case) -> Policy:
        robot, kept, wanted = case.robot, math.exp(-case.tick / self.relaxation), 0j

        def step(now: BaselineInput) -> Command:
            nonlocal wanted
            force = self.from_people(now, robot.outer_radius + case.person_radius).sum()
            force += self.from_walls(now, robot.outer_radius)
            # The equation's exact solution over one tick, which is stable for any relaxation time.
            wanted = kept * wanted + (1 - kept) * complex(now.preferred + self.relaxation * force)
            wanted /= max(abs(wanted) / robot.max_speed, 1)
            return follow_velocity(case, now, wanted, self.turn_time, self.wall_margin)

        return step

    def from_people(self, now: BaselineInput, radii: float) -> Points:
        """Minus the gradient of each one's potential, weighted by how far ahead they are."""
        away, step = -now.people, (now.people_velocities - now.velocity) * self.anticipation
        away_later = away - step
        span = abs(away) + abs(away_later)  # the ellipse's major axis
        b = np.sqrt(np.maximum(span**2 - abs(step) ** 2, TINY)) / 2
        gradient = span / (4 * b) * (_unit(away) + _unit(away_later))
        ahead = (_unit(now.people) * now.preferred.conjugate()).real / (abs(now.preferred) + TINY)
        weight = self.behind + (1 - self.behind) * (1 + ahead) / 2
        return np.asarray(weight * self.strength * np.exp((radii - b) / self.reach) * gradient)

    def from_walls(self, now: BaselineInput, radius: float) -> complex:
        """The force from the nearest wall point on each side, so that a wall of many edges pushes once."""
        force, points = 0j, now.wall_points
        while len(points):
            nearest = complex(points[abs(points).argmin()])
            push = self.wall_strength * math.exp((radius - abs(nearest)) / self.wall_reach)
            force -= push * nearest / (abs(nearest) + TINY)
            points = points[(points * nearest.conjugate()).real < 0]
        return force


def _unit(vectors: Points) -> Points:
    return np.asarray(vectors / (abs(vectors) + TINY))
