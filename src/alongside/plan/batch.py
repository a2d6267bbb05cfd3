"""A set of rollouts on the CPU: their memory, allocated once, and the threads that fill it."""

import math
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from alongside.jit import side_by_side
from alongside.plan import update
from alongside.plan.block import BLOCK, COSTS, LANES, PAIR, Array, aligned, by_sample
from alongside.plan.rollout import roll_out
from alongside.world.arrays import Floats

# The arguments of `roll_out` that describe the moment.
Staged = tuple[Array, Array, Array, Array, Array, Array, Array, Array, Array, Array]
Part = tuple[tuple[int, int, int], Array]  # a thread's shares, as `update.sum_up` takes them, and its block

SHARE, SHARED_FROM = 8, 64  # blocks in a share, and in all, below which waking a thread gains nothing


class Batch:
    def __init__(self, recipes: Array, noise: Array, samples: int, paths: bool, threads: int = 1) -> None:
        blocks, steps = len(recipes), noise.shape[1]
        self.samples, self.noise, self._recipes = samples, noise, recipes
        self.controls = aligned((blocks, steps), PAIR)
        self.positions = aligned((blocks if paths else 0, steps), PAIR)
        self.costs = aligned((blocks,), COSTS)
        self.costs["custom"][-1, samples - (blocks - 1) * LANES :] = np.inf  # lanes that only fill the block
        # The shares do not depend on the threads, and so neither does the result.
        size = SHARE if blocks >= SHARED_FROM else blocks
        self._shares = update.new_shares(math.ceil(blocks / size), steps)
        count = min(threads, len(self._shares))
        cuts = [len(self._shares) * part // count for part in range(count + 1)]
        self._parts = [((first, last, size), aligned((1,), BLOCK)) for first, last in pairwise(cuts)]

    def roll_out(self, staged: Staged, drawn: int, coldness: float | None = None) -> Floats:
        """With noise from the block `drawn` on. Given a `coldness`, it also sums up."""
        self._in_parts(self._roll_out, staged, drawn, coldness)
        return self._shares

    def sum_up(self, coldness: float, all_collide: bool) -> Floats:
        self._in_parts(self._sum_up, coldness, all_collide)
        return self._shares

    def read(self, name: str) -> Array:
        """The controls, positions or costs, by sample."""
        return by_sample(getattr(self, name))[: self.samples]

    def add_custom(self, costs: Floats) -> None:
        self.costs["custom"].flat[: self.samples] = costs

    def _in_parts(self, job: Callable[..., None], *arguments: object) -> None:
        if len(self._parts) == 1:
            job(self._parts[0], *arguments)
        else:
            side_by_side([partial(job, part, *arguments) for part in self._parts])

    def _roll_out(self, part: Part, staged: Staged, drawn: int, coldness: float | None) -> None:
        (first, last, size), scratch = part
        indices = first * size, min(last * size, len(self.costs)), size, drawn
        roll_out(
            *staged, self._recipes, self.noise, self.controls, self.positions, self.costs, scratch, indices
        )
        if coldness is not None:
            self._sum_up(part, coldness, False)

    def _sum_up(self, part: Part, coldness: float, all_collide: bool) -> None:
        update.sum_up(self.controls, self.costs, self._shares, part[0], coldness, all_collide)
