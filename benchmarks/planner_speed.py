"""The time of a whole `Planner.step` beside jitted JAX and pytorch-mppi.

See docs/benchmarks/planner-speed.md.
"""

import argparse
import os
from functools import partial

import numpy as np

from alongside import Robot
from alongside.bench.planning import Ours, half_width, time_scene

BRISK = Robot("differential", radius=0.3, max_speed=1.0, max_turn_rate=2.0)
CROWDS, SCENES = (2, 20, 100), 30


def time_all(makers, people, scenes=SCENES):
    """Milliseconds by controller. They take turns, so that a busy machine slows all alike."""
    controllers = {name: make(half_width(people)) for name, make in makers.items()}
    seconds = {name: [] for name in makers}
    for seed in range(scenes):
        for name, controller in controllers.items():
            seconds[name] += time_scene(controller, people, seed)
    return {name: 1e3 * np.array(values) for name, values in seconds.items()}


def quickest(name, peer, people):
    """The peer in its best layout, under a name that says which."""
    makers = {f"{name}, {layout}": partial(peer, layout=layout) for layout in peer.LAYOUTS}
    times = time_all(makers, people, scenes=2)
    best = min(times, key=lambda layout: np.median(times[layout]))
    return {best: makers[best]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("people", type=int, nargs="*", default=CROWDS)
    parser.add_argument("--headline", action="store_true", help="Of ours, time only the first.")
    options = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # before XLA sizes its thread pool
    from peers import Jax, Torch

    ours = {
        "alongside": Ours,
        "alongside, 1 m/s robot": partial(Ours, robot=BRISK),
        "alongside, bi3 preset": partial(Ours, preset="bi3"),
        "alongside, stride and reactive": partial(Ours, predictor="stride"),
        "alongside, stride and reactive, 1 m/s": partial(Ours, robot=BRISK, predictor="stride"),
    }
    ours = {"alongside": Ours} if options.headline else ours
    print("| People | Controller | Median, ms | 99th percentile / median | JAX / it | pytorch-mppi / it |")
    print("|---|---|---|---|---|---|")
    for people in options.people:
        peers = quickest("JAX", Jax, people) | quickest("pytorch-mppi", Torch, people)
        times = time_all(ours | peers, people)
        jax, torch = (np.median(times[name]) for name in peers)
        for name, values in times.items():
            median = np.median(values)
            print(
                f"| {people} | {name} | {median:.3f} | {np.percentile(values, 99) / median:.2f} "
                f"| {jax / median:.1f} | {torch / median:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
