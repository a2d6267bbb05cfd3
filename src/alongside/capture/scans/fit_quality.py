"""Measuring whether a fit is right. ICP always converges, and a floor alone makes a wrong fit look fair."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from alongside.capture.scans.pyramid import Direction, Level
from alongside.capture.scans.surface import Correspondences
from alongside.capture.scans.twists import apply_twist, jacobian_transform
from alongside.world.arrays import Floats, Mask

NEAR = 6  # voxels from the other cloud, within which a point is expected to lie on it
SLIDE = 3  # voxels by which a fit is moved to see whether it gets worse
SAMPLES, FEWEST_PAIRS = 1500, 30
LEAST_FITNESS, LEAST_AGREEMENT, LEAST_GRIP = 0.15, 0.5, 0.06
HELD_AGREEMENT = 0.25  # that is enough for a fit that lies just where the estimates say
CHANCE_GRIP = 0.15  # that even the hardest slide loses between clouds of noise
SURE_GRIP = 0.18  # above which a quarter of the samples is enough
LOOSE = (
    "The fit is not fixed: the clouds can slide or turn on each other, as a lone wall or a bare corridor "
    "can. Use clouds that share surfaces facing three ways."
)


class FitQuality(NamedTuple):
    """How well one cloud's points lie on the other's planes, in whichever direction is better."""

    fitness: float  # the fraction of points that lie on them
    agreement: float  # that fraction within the overlap, for the worst direction of the normals
    grip: float  # how much of that fraction is lost in the least constrained slide or turn
    rmse: float  # m, of those that lie on them

    def fault(self, least_agreement: float = LEAST_AGREEMENT) -> str:
        """The reason to refuse this fit, or ""."""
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


class Overlap(NamedTuple):
    """The points of one cloud that are near the other, and which of them lie on its planes."""

    direction: Direction
    nearby: Correspondences
    on: Mask  # which of those lie on their planes

    @classmethod
    def of(cls, direction: Direction) -> "Overlap":
        pairs = direction.pairs(NEAR)
        return cls(direction, pairs, (np.abs(pairs.residuals) < 0.5) & (pairs.distances < 2))

    def fitness(self) -> float:
        return float(self.on.sum() / len(self.direction.samples))

    def agreement(self) -> float:
        """The least, over directions u, of sum (n·u)² over the points on planes, by that over all nearby."""
        if self.on.sum() < FEWEST_PAIRS:
            return 0
        normals = self.nearby.normals
        facing, all_facing = (part @ normals.T + np.eye(3) / 2 for part in (normals * self.on, normals))
        return float(eigh(facing, all_facing, eigvals_only=True, check_finite=False)[0])

    def grip(self) -> float:
        """The fraction of the points on planes that is lost in the least constrained small motion."""
        if self.on.sum() < FEWEST_PAIRS:
            return 0
        points, direction = self.nearby.points[:, self.on], self.direction
        pivot = points.mean(1)
        scales = np.repeat([np.sqrt(points.var(1).sum()), 1], 3)  # so that a turn is in metres too
        jacobians = jacobian_transform(np.eye(4), pivot) @ self.nearby.jacobians[:, self.on] / scales[:, None]
        steps = (
            np.linalg.eigh(jacobians @ jacobians.T)[1].T * SLIDE * direction.planes.voxel / scales
        )  # the easiest first

        def lost(step: Floats) -> float:
            slid = (
                direction._replace(motion=apply_twist(direction.motion, sign * step, pivot))
                for sign in (1, -1)
            )
            on = np.concatenate([Overlap.of(one).on for one in slid])
            return float(1 - on.sum() / max(len(on), 1) / self.on.mean())

        # Points that fill a volume meet by chance however they lie, and only their outline holds them.
        return min(map(lost, steps[:3])) if lost(steps[-1]) > CHANCE_GRIP else 0


def best_overlap(level: Level, motion: Floats, samples: int = SAMPLES) -> Overlap:
    return max(map(Overlap.of, level.directions(motion, samples)), key=Overlap.fitness)


def agreement(level: Level, motion: Floats) -> float:
    return best_overlap(level, motion).agreement()


def measure_fit(level: Level, motion: Floats) -> FitQuality:
    overlap = best_overlap(level, motion)
    if not (agreed := overlap.agreement()):
        return FitQuality(overlap.fitness(), 0, 0, 0)
    rmse = float(level.voxel * np.sqrt(np.mean(overlap.nearby.residuals[overlap.on] ** 2)))
    grip = Overlap.of(overlap.direction._replace(samples=overlap.direction.samples[::4].copy())).grip()
    return FitQuality(overlap.fitness(), agreed, grip if grip > SURE_GRIP else overlap.grip(), rmse)
