"""A batch of rollouts on the CPU: their memory, allocated once, and the threads that fill it."""

import math
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from alongside.jit import side_by_side
from alongside.plan.mppi import update
from alongside.plan.mppi.block import PAIR, Array, aligned, by_sample
from alongside.plan.mppi.layout import BLOCK, RESULTS, BatchArrays, KernelInputs
from alongside.plan.mppi.rollout import roll_out
from alongside.world.arrays import Floats

CHUNK, THREADED_FROM = 8, 64  # blocks in a chunk, and in all, below which waking a thread gains nothing


class _Part(NamedTuple):
    """One thread's work."""

    first: int  # chunks
    last: int
    scratch: Array
    blocks: tuple[int, int]  # the first block of those chunks, and the one after their last


class CpuBatch:
    def __init__(self, recipes: Array, noise: Array, samples: int, paths: bool, threads: int = 1) -> None:
        blocks, steps = len(recipes), noise.shape[1]
        controls, positions = aligned((blocks, steps), PAIR), aligned((blocks if paths else 0, steps), PAIR)
        results = aligned((blocks,), RESULTS)
        results["custom"].flat[samples:] = np.inf  # lanes that only fill the last block
        self.samples, self.arrays = samples, BatchArrays(recipes, noise, controls, positions, results)
        # The chunks do not depend on the threads, and so neither does the result.
        self._size = CHUNK if blocks >= THREADED_FROM else blocks
        self._sums = update.new_sums(math.ceil(blocks / self._size), steps)
        count = min(threads, len(self._sums))
        cuts = [len(self._sums) * part // count for part in range(count + 1)]
        self._parts = [
            _Part(first, last, aligned((1,), BLOCK), (first * self._size, min(last * self._size, blocks)))
            for first, last in pairwise(cuts)
        ]
        self._plain_arrays = self.arrays[:]  # Numba takes in a plain tuple more quickly

    @property
    def costs(self) -> Array:
        """(blocks, terms, lanes)"""
        return self.arrays.results["costs"]

    def roll_out(self, inputs: KernelInputs, drawn: int, temperature: float | None = None) -> Floats:
        """With noise from the block `drawn` on. Given a `temperature`, it also sums up."""
        if len(self._parts) == 1:
            self._roll_out(self._parts[0], inputs[:], drawn, temperature)
        else:
            side_by_side([partial(self._roll_out, one, inputs[:], drawn, temperature) for one in self._parts])
        return self._sums

    def sum_up(self, temperature: float, all_collide: bool) -> Floats:
        if len(self._parts) == 1:
            self._sum_up(self._parts[0], temperature, all_collide)
        else:
            side_by_side([partial(self._sum_up, one, temperature, all_collide) for one in self._parts])
        return self._sums

    def read(self, name: str) -> Array:
        """The controls, positions or results, by sample."""
        return by_sample(getattr(self.arrays, name))[: self.samples]

    def add_custom(self, costs: Floats) -> None:
        self.arrays.results["custom"].flat[: self.samples] = costs

    def _roll_out(
        self, part: _Part, inputs: tuple[Array, ...], drawn: int, temperature: float | None
    ) -> None:
        first, last = part.blocks
        roll_out(inputs, self._plain_arrays, part.scratch, first, last, self._size, drawn)
        if temperature is not None:
            self._sum_up(part, temperature, False)

    def _sum_up(self, part: _Part, temperature: float, all_collide: bool) -> None:
        controls, results = self.arrays.controls, self.arrays.results
        update.sum_up(
            controls, results, self._sums, part.first, part.last, self._size, temperature, all_collide
        )
