"""A batch of rollouts on a GPU. Each thread runs the CPU's own functions, on a block of one lane."""

import math
import warnings
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from operator import gt
from typing import Any

import numpy as np

from alongside.errors import AlongsideError
from alongside.extras import needing
from alongside.jit.fingerprint import fingerprint
from alongside.plan.mppi import update
from alongside.plan.mppi.block import PAIR, Array, by_sample, with_lanes
from alongside.plan.mppi.layout import BLOCK, RESULTS, KernelInputs
from alongside.plan.mppi.rollout import roll_out
from alongside.world.arrays import Floats

with needing("cuda", "CUDA"):
    import numba_cuda  # noqa: F401 (without it, Numba has an older target under the same name)
    from numba import cuda

Arrays = tuple[Array, ...]

ONE_LANE = with_lanes(BLOCK, 1)
THREADS = 64  # in a CUDA block
ALIGNMENT = 64  # bytes


def _kernel(function: Callable[..., None], **options: bool) -> Any:
    function.__qualname__ += "_" + fingerprint(function)  # which names its file in the cache
    try:
        return cuda.jit(cache=True, **options)(function)
    except RuntimeError:  # where no folder can be written, each process compiles for itself
        return cuda.jit(**options)(function)


@partial(_kernel, fastmath=True)
def _roll_out(inputs: Arrays, own: Arrays, samples: int, drawn: int) -> None:
    sample, scratch = cuda.grid(1), cuda.local.array(1, ONE_LANE)
    if sample < samples:
        roll_out(inputs, own, scratch, sample, sample + 1, 1, drawn)


@_kernel
def _sum_up(
    controls: Array, results: Array, sums: Floats, size: int, temperature: float, all_collide: bool
) -> None:
    chunk = cuda.grid(1)
    if chunk < len(sums):
        update.sum_up(controls, results, sums, chunk, chunk + 1, size, temperature, all_collide)


class CudaBatch:
    """As `CpuBatch`."""

    def __init__(self, recipes: Array, noise: Array, samples: int, paths: bool) -> None:
        if not cuda.is_available():
            raise AlongsideError('Numba finds no CUDA device here. Check nvidia-smi, or use device="cpu".')
        self.samples, self._width, steps = samples, noise.dtype[0].shape[-1], noise.shape[1]
        # A thread sums up a chunk, and the CPU merges them. This size balanced the two on an H100.
        pair, self._size = with_lanes(PAIR, 1), math.ceil(math.sqrt(samples) / 10)
        self._arrays = {
            "recipes": cuda.to_device(_one_lane(recipes)),
            "noise": cuda.to_device(_one_lane(noise)),
            "controls": cuda.device_array((samples, steps), pair),
            "positions": cuda.device_array((samples if paths else 0, steps), pair),
            "results": cuda.to_device(np.zeros(samples, with_lanes(RESULTS, 1))),
        }
        sums = update.new_sums(math.ceil(samples / self._size), steps)
        self._sums, self._host_sums = cuda.to_device(sums), cuda.pinned_array(sums.shape)
        self._transfer = _Transfer()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*Grid size")  # that few samples leave most of a GPU idle
            self._launch_roll_out = _roll_out[math.ceil(samples / THREADS), THREADS]
            self._launch_sum_up = _sum_up[math.ceil(len(sums) / THREADS), THREADS]

    def roll_out(self, inputs: KernelInputs, drawn: int, temperature: float | None = None) -> Floats:
        sent = self._transfer.send(inputs[:])
        self._launch_roll_out(sent, tuple(self._arrays.values()), self.samples, drawn * self._width)
        return self._host_sums if temperature is None else self.sum_up(temperature, False)

    def sum_up(self, temperature: float, all_collide: bool) -> Floats:
        controls, results = self._arrays["controls"], self._arrays["results"]
        self._launch_sum_up(controls, results, self._sums, self._size, temperature, all_collide)
        self._sums.copy_to_host(self._host_sums)
        return np.asarray(self._host_sums)

    @property
    def costs(self) -> Array:
        return self._arrays["results"].copy_to_host()["costs"]

    def read(self, name: str) -> Array:
        return by_sample(self._arrays[name].copy_to_host())

    def add_custom(self, costs: Floats) -> None:
        on_host = self._arrays["results"].copy_to_host()
        on_host["custom"][:, 0] = costs
        self._arrays["results"].copy_to_device(on_host)


class _Transfer:
    """Sends arrays in one copy, since each copy takes as long as a kernel.

    On the device an array may be larger than it is here, so that its place seldom changes.
    """

    def __init__(self) -> None:
        self._buffers: list[Array] = []

    def send(self, arrays: Arrays) -> Arrays:
        if not self._buffers:
            self._allocate(arrays, [tuple(max(size, 1) for size in array.shape) for array in arrays])
        for array, buffer in zip(arrays, self._buffers, strict=True):
            if not array.size:
                continue
            if any(map(gt, array.shape, buffer.shape)):
                self._allocate(arrays, list(map(_grown, arrays, self._buffers)))
                return self.send(arrays)
            buffer[tuple(map(slice, array.shape))] = array
        self._device.copy_to_device(self._host)
        return self._views

    def _allocate(self, arrays: Arrays, shapes: list[tuple[int, ...]]) -> None:
        sizes = [math.prod(shape) * array.itemsize for array, shape in zip(arrays, shapes, strict=True)]
        starts = list(accumulate((size + -size % ALIGNMENT for size in sizes), initial=0))
        self._host, self._device = (
            cuda.pinned_array(starts[-1], np.uint8),
            cuda.device_array(starts[-1], np.uint8),
        )
        places = list(zip(arrays, shapes, starts, sizes, strict=False))
        self._buffers, views = (
            [
                memory[start : start + size].view(array.dtype).reshape(shape)
                for array, shape, start, size in places
            ]
            for memory in (np.asarray(self._host), self._device)
        )
        self._views = tuple(views)


def _grown(array: Array, buffer: Array) -> tuple[int, ...]:
    return tuple(
        2 * need if need > have else have for need, have in zip(array.shape, buffer.shape, strict=True)
    )


def _one_lane(blocks: Array) -> Array:
    return by_sample(blocks).view(with_lanes(blocks.dtype, 1))
