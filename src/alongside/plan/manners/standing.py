"""Remembering where people stand, so that the route can lead round them.

Without that, a robot that has turned to another door would lose sight of who blocks the first, and go back.
"""

import cmath
from dataclasses import dataclass

import numpy as np

from alongside.plan.global_path.obstacle_memory import AHEAD
from alongside.plan.mppi.block import Array
from alongside.plan.obstacles.clearance import Clearance
from alongside.world.robot import Pose

SAME_SPOT, JUST_LEFT = 0.4, 1.2  # m
SETTLES = 0.2  # the fraction of its distance to the person by which their spot moves at each update
IN_VIEW = 5.0  # m, within which a tracker is trusted to see someone
MISSED_FOR, HIDDEN_FOR = 0.5, 60.0  # s after which an empty spot is forgotten: in view, and out of it


@dataclass
class Spot:
    at: complex
    since: float  # s
    seen_at: float
    blocks_route: bool = False  # the robot has tried in vain to get past


class StandingPeople:
    def __init__(self, sees_all_round: bool) -> None:
        self._sees_all_round, self.spots = sees_all_round, list[Spot]()

    def update(self, time: float, pose: Pose, standing: Array, everyone: Array, walls: Clearance) -> None:
        """`standing` and `everyone` are positions, as complex numbers."""
        kept = []
        for spot in self.spots:
            distances = np.append(abs(everyone - spot.at), np.inf)
            if (distance := distances.min()) < SAME_SPOT:
                spot.at += SETTLES * (complex(everyone[distances.argmin()]) - spot.at)
                spot.seen_at = time
            elif not self._is_hidden(time, pose, spot, distance, walls):
                continue
            kept.append(spot)
        for at in standing.tolist():
            if all(abs(at - spot.at) >= SAME_SPOT for spot in kept):
                kept.append(Spot(at, time, time))
        self.spots = kept

    def _is_hidden(self, time: float, pose: Pose, spot: Spot, to_nearest: float, walls: Clearance) -> bool:
        """Whether someone may still be on a spot that looks empty. The tracker bridges short gaps itself."""
        here, unseen = complex(*pose[:2]), time - spot.seen_at
        if not len(walls.edges) or unseen > HIDDEN_FOR or (unseen < MISSED_FOR and to_nearest < JUST_LEFT):
            return False
        offset = (spot.at - here) * cmath.rect(1, -pose[2])
        is_behind = not self._sees_all_round and abs(cmath.phase(offset)) > AHEAD
        return is_behind or abs(offset) > IN_VIEW or walls.hides(here, spot.at)
