"""Sampling the batches of trajectory segments on which a force model is trained."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from alongside.forces.bodies import positions_of
from alongside.forces.encounters import GOAL, GROUP, OBSTACLE, PEDESTRIAN, ROBOT
from alongside.forces.responses import ATTRACTION, AVOIDANCE, SOCIAL_ZONE
from alongside.training.forces.torch_roll_outs import Batch
from alongside.training.forces.trajectories import LONGEST, SHORTEST, ByFrame, Trajectories
from alongside.world.arrays import Floats, Ints, Mask

CLOSE = 1.5  # m to a wall or a person
STRAIGHT = 0.97  # distance over path length
LEAD_IN = 6  # steps before the moment of interest
SHORT, LONG = 12, 40  # steps: of a segment when one force trains alone; the most of a partial one
WHOLE = 0.8  # the fraction of segments in joint training that start where their trajectory does


class BatchSampler:
    """`pools` are sets of walks: the data's own, any extra ones, and the synthetic ones."""

    def __init__(self, walks: Trajectories, pools: Sequence[Ints]) -> None:
        self._table = table = walks.table
        # What attracted people do is a rule, not a fitted force.
        self._pools = [pool[table["response"][pool] != ATTRACTION] for pool in pools]
        walk = np.arange(len(table)).repeat(table["points"])
        rows = (
            table["first"][walk] + np.arange(len(walk)) - (table["points"].cumsum() - table["points"])[walk]
        )
        self._moments = {
            force: [
                (walk[mask], rows[mask]) for pool in self._pools for mask in [showing & np.isin(walk, pool)]
            ]
            for force, showing in _rows_showing(walks, walk, rows).items()
        }

    def of_one_force(self, force: int, shares: Floats, count: int, random: np.random.Generator) -> Batch:
        """Short segments around moments in which this force is at work."""
        moments = self._moments[force]
        picks = _draw([len(walk) for walk, _ in moments], shares, count, random)
        walk, row = (
            np.concatenate([pool[n][pick] for pool, pick in zip(moments, picks, strict=True)]) for n in (0, 1)
        )
        return self._batch(walk, row - LEAD_IN, np.full(count, SHORT), random)

    def of_all_forces(self, shares: Floats, count: int, random: np.random.Generator) -> Batch:
        picks = _draw([len(pool) for pool in self._pools], shares, count, random)
        walk = np.concatenate([pool[pick] for pool, pick in zip(self._pools, picks, strict=True)])
        whole = random.random(count) < WHOLE
        start = self._table["first"][walk] + ~whole * random.integers(self._table["points"][walk])
        return self._batch(walk, start, np.where(whole, LONGEST, random.integers(SHORT, LONG, count)), random)

    def _batch(self, walk: Ints, start: Ints, most_steps: Ints, random: np.random.Generator) -> Batch:
        first = self._table["first"][walk]
        last = first + self._table["points"][walk] - 1
        start = np.clip(start, first + 1, np.maximum(last - 2 * SHORTEST, first + 1))
        goal = np.minimum(last, start + LONGEST - 2)
        steps = np.minimum(goal - start, most_steps)
        steps = steps.clip(max=np.quantile(steps, 0.8, method="higher"))  # the longest sets the time taken
        order = np.argsort(-steps, kind="stable")
        return Batch(walk[order], start[order], goal[order], steps[order], random.integers(2, size=len(walk)))


def _draw(sizes: list[int], shares: Floats, count: int, random: np.random.Generator) -> list[Ints]:
    """Random indices into each pool, `count` in all. An empty pool's share goes to the others."""
    chances = shares * np.sign(sizes)
    counts = random.multinomial(count, chances / chances.sum())
    return [random.integers(max(size, 1), size=number) for size, number in zip(sizes, counts, strict=True)]


def _rows_showing(walks: Trajectories, walk: Ints, rows: Ints) -> dict[int, Mask]:
    """For each force, which of these rows show it (PeRoI, section IV-B)."""
    table, positions = walks.table, positions_of(walks.bodies)
    walked = np.linalg.norm(np.diff(positions, axis=0, prepend=positions[:1]), axis=1).cumsum()
    first, last = table["first"], table["first"] + table["points"] - 1
    straight = np.linalg.norm(positions[last] - positions[first], axis=1) >= STRAIGHT * (
        walked[last] - walked[first]
    )
    by_wall = np.zeros(len(positions), bool)
    for floor, part in zip(
        walks.workspaces, np.split(np.arange(len(positions)), walks.scene_starts[1:]), strict=True
    ):
        by_wall[part] = floor is not None and floor.clearance(positions[part]) < CLOSE

    points = np.column_stack([positions, 2 * SOCIAL_ZONE * walks.frame])  # other frames are out of reach

    def is_near(others: ByFrame, nth: int, distance: float) -> Mask:
        found, _ = KDTree(points[others.rows]).query(points[rows], [nth], distance_upper_bound=distance)
        return np.ravel(found) < distance

    return {
        GOAL: straight[walk],
        OBSTACLE: by_wall[rows],
        PEDESTRIAN: is_near(walks.people, 2, CLOSE),
        ROBOT: is_near(walks.robots, 1, SOCIAL_ZONE) & (table["response"][walk] == AVOIDANCE),
        GROUP: walks.bodies["group"][rows] >= 0,
    }
