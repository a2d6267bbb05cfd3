"""Whether a fit is right. ICP always ends somewhere, and a floor alone makes a wrong end look half good."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from alongside.capture.scans.level import Level, Way
from alongside.capture.scans.steps import carrying, stepped
from alongside.capture.scans.surface import Pairs
from alongside.world.arrays import Floats, Mask

NEAR = 6  # voxels from the other cloud, within which a point is expected to lie on it
SLIDE = 3  # voxels by which a fit is moved to see whether it gets worse
PROBES, FEWEST_PAIRS = 1500, 30
LEAST_FITNESS, LEAST_AGREEMENT, LEAST_GRIP = 0.15, 0.5, 0.06
HELD_AGREEMENT = 0.25  # that is enough for a fit that lies just where the estimates say
CHANCE_GRIP = 0.15  # that even the hardest slide loses between clouds of noise
SURE_GRIP = 0.18  # above which a quarter of the probes tells enough
LOOSE = (
    "The fit is not fixed: the clouds can slide or turn on each other, as a lone wall or a bare corridor "
    "can. Use clouds that share surfaces facing three ways."
)


class Fit(NamedTuple):
    """Of one cloud's points on the other's planes, whichever way round is better."""

    fitness: float  # the share that lies on them
    agreement: float  # that share among those nearby, on the surfaces that face the worst way
    grip: float  # the part of that share among those nearby that is lost in the easiest slide or turn
    rmse: float  # m, of those that lie on them

    def fault(self, least_agreement: float = LEAST_AGREEMENT) -> str:
        if self.fitness < LEAST_FITNESS:
            return (
                f"The fit is poor: only {self.fitness:.0%} of the points meet, and {LEAST_FITNESS:.0%} must."
            )
        if self.agreement < least_agreement:
            return (
                f"The fit is poor: where the clouds overlap, only {self.agreement:.0%} of the points on "
                f"surfaces that face one way meet, and {least_agreement:.0%} must."
            )
        return LOOSE if self.grip < LEAST_GRIP else ""


class Meeting(NamedTuple):
    way: Way
    nearby: Pairs
    on: Mask  # which of those lie on their planes

    @classmethod
    def of(cls, way: Way) -> "Meeting":
        pairs = way.pairs(NEAR)
        return cls(way, pairs, (np.abs(pairs.heights) < 0.5) & (pairs.distances < 2))

    def fitness(self) -> float:
        return float(self.on.sum() / len(self.way.probes))

    def agreement(self) -> float:
        """The least, over directions u, of sum (n·u)² over the points on planes, by that over all nearby."""
        if self.on.sum() < FEWEST_PAIRS:
            return 0
        normals = self.nearby.normals
        facing, all_facing = (part @ normals.T + np.eye(3) / 2 for part in (normals * self.on, normals))
        return float(eigh(facing, all_facing, eigvals_only=True, check_finite=False)[0])

    def grip(self) -> float:
        if self.on.sum() < FEWEST_PAIRS:
            return 0
        points, way = self.nearby.points[:, self.on], self.way
        pivot = points.mean(1)
        scales = np.repeat([np.sqrt(points.var(1).sum()), 1], 3)  # so that a turn is in metres too
        slopes = carrying(np.eye(4), pivot) @ self.nearby.slopes[:, self.on] / scales[:, None]
        steps = (
            np.linalg.eigh(slopes @ slopes.T)[1].T * SLIDE * way.planes.voxel / scales
        )  # the easiest first

        def lost(step: Floats) -> float:
            slid = (way._replace(motion=stepped(way.motion, sign * step, pivot)) for sign in (1, -1))
            on = np.concatenate([Meeting.of(one).on for one in slid])
            return float(1 - on.sum() / max(len(on), 1) / self.on.mean())

        # Points that fill a volume meet by chance however they lie, and only their outline holds them.
        return min(map(lost, steps[:3])) if lost(steps[-1]) > CHANCE_GRIP else 0


def best_meeting(level: Level, motion: Floats, probes: int = PROBES) -> Meeting:
    return max(map(Meeting.of, level.ways(motion, probes)), key=Meeting.fitness)


def agreement(level: Level, motion: Floats) -> float:
    return best_meeting(level, motion).agreement()


def judge(level: Level, motion: Floats) -> Fit:
    meeting = best_meeting(level, motion)
    if not (agreed := meeting.agreement()):
        return Fit(meeting.fitness(), 0, 0, 0)
    rmse = float(level.voxel * np.sqrt(np.mean(meeting.nearby.heights[meeting.on] ** 2)))
    grip = Meeting.of(meeting.way._replace(probes=meeting.way.probes[::4].copy())).grip()
    return Fit(meeting.fitness(), agreed, grip if grip > SURE_GRIP else meeting.grip(), rmse)
