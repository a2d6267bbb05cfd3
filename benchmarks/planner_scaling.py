"""Many samples: on threads, or with the argument `cuda` beside pytorch-mppi on the GPU.

See docs/benchmarks/planner-speed.md.
"""

import sys
from functools import partial

import numpy as np
from planner_speed import quickest, time_all

from alongside.bench.planning import Ours


def threads():
    print("| People | Samples | One thread, ms | Two, ms | Times as fast |\n|---|---|---|---|---|")
    for people in (2, 20):
        for samples in (10_000, 50_000):
            makers = {count: partial(Ours, samples=samples, threads=count) for count in (1, 2)}
            one, two = map(np.median, time_all(makers, people).values())
            print(f"| {people} | {samples:,} | {one:.2f} | {two:.2f} | {one / two:.2f} |", flush=True)


def gpu():
    from peers import Torch

    print("| People | Samples | CUDA, ms | One core, ms | pytorch-mppi, ms | Times as fast |")
    print("|---" * 6 + "|")
    for samples in (2000, 100_000):
        peer = partial(Torch, samples=samples, device="cuda")
        peer.LAYOUTS = Torch.LAYOUTS
        for people in (2, 20, 100):
            makers = {
                name: partial(Ours, samples=samples, device=name, threads=1) for name in ("cuda", "cpu")
            }
            times = time_all(makers | quickest("pytorch-mppi", peer, people), people, scenes=5)
            ours, core, theirs = map(np.median, times.values())
            cells = f"{ours:.3f} | {core:.3f} | {theirs:.2f} | {theirs / ours:.1f}"
            print(f"| {people} | {samples:,} | {cells} |", flush=True)


if __name__ == "__main__":
    gpu() if sys.argv[1:] == ["cuda"] else threads()
