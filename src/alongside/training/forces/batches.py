"""Sampling the batches of trajectory segments on which a force model is trained."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from alongside.forces.bodies import positions_of
from alongside.forces.encounters import GOAL, GROUP, OBSTACLE, PEDESTRIAN, ROBOT
from alongside.forces.responses import ATTRACTION, AVOIDANCE, SOCIAL_ZONE
from alongside.training.forces.torch_rollouts import Batch
from alongside.training.forces.trajectories import LONGEST, SHORTEST, ByFrame, Trajectories
from alongside.world.arrays import Floats, Ints, Mask

CLOSE = 1.5  # m to a wall or a person
STRAIGHT = 0.97  # distance over path length
LEAD_IN = 6  # steps before the moment of interest
SHORT, LONG = 12, 40  # steps: of a segment when one force trains alone; the most of a partial one
WHOLE = 0.8  # the fraction of segments in joint training that start where their trajectory does


class BatchSampler:
    """Draws batches from `subsets` of trajectories: the data's own, any extra, and the synthetic ones.

    The methods' `fractions` give each subset's part of a batch.
    """

    def __init__(self, trajectories: Trajectories, subsets: Sequence[Ints]) -> None:
        self._table = table = trajectories.table
        # What attracted people do is a rule, not a fitted force.
        self._subsets = [subset[table["response"][subset] != ATTRACTION] for subset in subsets]
        trajectory = np.arange(len(table)).repeat(table["points"])
        rows = (
            table["first"][trajectory]
            + np.arange(len(trajectory))
            - (table["points"].cumsum() - table["points"])[trajectory]
        )
        self._moments = {
            force: [
                (trajectory[mask], rows[mask])
                for subset in self._subsets
                for mask in [has_force & np.isin(trajectory, subset)]
            ]
            for force, has_force in _rows_with_force(trajectories, trajectory, rows).items()
        }

    def of_one_force(self, force: int, fractions: Floats, count: int, random: np.random.Generator) -> Batch:
        """Short segments around moments in which this force is at work."""
        moments = self._moments[force]
        picks = _draw([len(trajectory) for trajectory, _ in moments], fractions, count, random)
        trajectory, row = (
            np.concatenate([subset[n][pick] for subset, pick in zip(moments, picks, strict=True)])
            for n in (0, 1)
        )
        return self._batch(trajectory, row - LEAD_IN, np.full(count, SHORT), random)

    def of_all_forces(self, fractions: Floats, count: int, random: np.random.Generator) -> Batch:
        picks = _draw([len(subset) for subset in self._subsets], fractions, count, random)
        trajectory = np.concatenate([subset[pick] for subset, pick in zip(self._subsets, picks, strict=True)])
        whole = random.random(count) < WHOLE
        start = self._table["first"][trajectory] + ~whole * random.integers(self._table["points"][trajectory])
        return self._batch(
            trajectory, start, np.where(whole, LONGEST, random.integers(SHORT, LONG, count)), random
        )

    def _batch(self, trajectory: Ints, start: Ints, most_steps: Ints, random: np.random.Generator) -> Batch:
        first = self._table["first"][trajectory]
        last = first + self._table["points"][trajectory] - 1
        start = np.clip(start, first + 1, np.maximum(last - 2 * SHORTEST, first + 1))
        goal = np.minimum(last, start + LONGEST - 2)
        steps = np.minimum(goal - start, most_steps)
        steps = steps.clip(max=np.quantile(steps, 0.8, method="higher"))  # the longest sets the time taken
        order = np.argsort(-steps, kind="stable")
        return Batch(
            trajectory[order],
            start[order],
            goal[order],
            steps[order],
            random.integers(2, size=len(trajectory)),
        )


def _draw(sizes: list[int], fractions: Floats, count: int, random: np.random.Generator) -> list[Ints]:
    """Random indices into each subset, `count` in all. An empty subset's part goes to the others."""
    chances = fractions * np.sign(sizes)
    counts = random.multinomial(count, chances / chances.sum())
    return [random.integers(max(size, 1), size=number) for size, number in zip(sizes, counts, strict=True)]


def _rows_with_force(trajectories: Trajectories, trajectory: Ints, rows: Ints) -> dict[int, Mask]:
    """For each force, a mask of the `rows` in which it acts (PeRoI, section IV-B)."""
    table, positions = trajectories.table, positions_of(trajectories.bodies)
    walked = np.linalg.norm(np.diff(positions, axis=0, prepend=positions[:1]), axis=1).cumsum()
    first, last = table["first"], table["first"] + table["points"] - 1
    straight = np.linalg.norm(positions[last] - positions[first], axis=1) >= STRAIGHT * (
        walked[last] - walked[first]
    )
    by_wall = np.zeros(len(positions), bool)
    for workspace, part in zip(
        trajectories.workspaces,
        np.split(np.arange(len(positions)), trajectories.scene_starts[1:]),
        strict=True,
    ):
        by_wall[part] = workspace is not None and workspace.clearance(positions[part]) < CLOSE

    # The frame number is a third coordinate, scaled so that points in other frames are never near.
    points = np.column_stack([positions, 2 * SOCIAL_ZONE * trajectories.frame])

    def is_near(others: ByFrame, nth: int, distance: float) -> Mask:
        found, _ = KDTree(points[others.rows]).query(points[rows], [nth], distance_upper_bound=distance)
        return np.ravel(found) < distance

    return {
        GOAL: straight[trajectory],
        OBSTACLE: by_wall[rows],
        PEDESTRIAN: is_near(trajectories.people, 2, CLOSE),
        ROBOT: is_near(trajectories.robots, 1, SOCIAL_ZONE) & (table["response"][trajectory] == AVOIDANCE),
        GROUP: trajectories.bodies["group"][rows] >= 0,
    }
