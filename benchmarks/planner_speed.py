"""The time of a whole `Planner.step` beside jitted JAX and pytorch-mppi.

See docs/benchmarks/planner-speed.md.
"""

import argparse
import os
import time
from functools import partial

import numpy as np

from alongside import Robot, load_predictor
from alongside.bench import planning
from alongside.bench.planning import PERIOD, Ours, half_width, time_scene

BRISK = Robot("differential", radius=0.3, max_speed=1.0, max_turn_rate=2.0)
CROWDS, SCENES = (2, 20, 100), 30
DEFAULT = partial(Ours, predictor="stride")


def experienced(spread):
    """The default, after watching such walkers in this square until its memory is full."""
    predictor, rng = load_predictor("stride"), np.random.default_rng(0)
    while predictor.memory.walks.count == len(predictor.memory.walks):
        middles, velocities = rng.uniform(-spread, spread, (100, 2)), rng.normal(0, 0.7, (100, 2))
        for now in 0.4 * np.arange(-15, 25):
            predictor.watch(now, dict(enumerate((middles + now * velocities).tolist())))
    return Ours(spread, predictor=predictor)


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
    parser.add_argument("--headline", action="store_true", help="Of ours, time only the default and cv.")
    parser.add_argument("--scenes", type=int, default=SCENES)
    parser.add_argument("--busy", action="store_true", help="Count the process's CPU time, not the clock's.")
    options = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # before XLA sizes its thread pool
    from peers import Jax, Torch

    if options.busy:
        planning.perf_counter = time.process_time
    ours = {"default": DEFAULT, "cv": Ours}
    if not options.headline:
        ours |= {
            "default, full site memory": experienced,
            "default, 1 m/s robot": partial(DEFAULT, robot=BRISK),
            "cv, 1 m/s robot": partial(Ours, robot=BRISK),
            "bi3 preset": partial(Ours, preset="bi3"),
        }
    print(f"Milliseconds a step at {1 / PERIOD:g} Hz. A ratio is the peer's median over this row's mean.\n")
    print(
        "| People | Controller | Mean | Median | 99th percentile | Slowest | JAX / it | pytorch-mppi / it |"
    )
    print("|---" * 8 + "|")
    for people in options.people:
        peers = quickest("JAX", Jax, people) | quickest("pytorch-mppi", Torch, people)
        times = time_all(ours | peers, people, options.scenes)
        for name, values in times.items():
            figures = (f"{one:.3f}" for one in (values.mean(), *np.percentile(values, (50, 99, 100))))
            ratios = (f"{np.median(times[peer]) / values.mean():.1f}" for peer in peers)
            print(f"| {people} | {name} | {' | '.join([*figures, *ratios])} |", flush=True)


if __name__ == "__main__":
    main()
