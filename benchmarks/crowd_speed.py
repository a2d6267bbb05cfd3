"""The time of `Crowd.step` beside JuPedSim's social force model. See docs/benchmarks/crowds.md."""

import os
import resource
import time
import timeit
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import shapely

from alongside import Crowd, Workspace
from alongside.bench import walking
from alongside.bench.walking import BEYOND, DT, SETTLING, SPACING, SPEED, TIMED, grid
from alongside.forces import MODELS

ROUNDS, SIZES, LARGE = 7, (10, 100, 1000), (1000, 10_000, 100_000)


def ours(model, people, seed):
    """A function that steps, and one that gives the positions."""
    crowd = walking.on_a_grid(model, people, seed)
    return partial(crowd.step, DT), lambda: crowd.positions


def building(people, seed):
    """Starts, goals, and walls 2 m around the grid with pillars 8 m apart. Goals are along the far wall."""
    starts, goals = grid(people, seed, beyond=1.0)
    far = goals[:, 0].max() + 1
    spots = np.arange(1.0, far - 2, 4 * SPACING)
    pillars = [shapely.box(x - 0.3, y - 0.3, x + 0.3, y + 0.3) for x in spots for y in spots]
    goals[:, 1] = np.random.default_rng(seed).uniform(-1, far - 1, people)
    return starts, goals, Workspace.box(-2, -2, far, far, pillars)


def in_the_building(model, people, seed, walls=True):
    starts, goals, workspace = building(people, seed)
    crowd = Crowd(starts, goals, model, seed, speeds=SPEED, workspace=workspace if walls else None)
    return partial(crowd.step, DT), lambda: crowd.positions


def without_walls(model, people, seed):
    """The building's starts and goals. Their paths cross, which those of `ours` do not."""
    return in_the_building(model, people, seed, walls=False)


def jupedsim(people, seed):
    starts, goals = grid(people, seed)
    return jupedsim_on(shapely.box(*goals.min(axis=0) - BEYOND, *goals.max(axis=0) + BEYOND), starts, goals)


def jupedsim_in_the_building(people, seed):
    starts, goals, workspace = building(people, seed)
    return jupedsim_on(workspace.boundary - workspace.solid, starts, goals)


def jupedsim_on(floor, starts, goals):
    import jupedsim as jps

    simulation, routes = jps.Simulation(model=jps.SocialForceModel(), geometry=floor, dt=DT), {}
    for start, goal in zip(map(tuple, starts), map(tuple, goals), strict=True):
        if goal not in routes:
            stage = simulation.add_waypoint_stage(goal, 1)
            journey = simulation.add_journey(jps.JourneyDescription([stage]))
            routes[goal] = {"journey_id": journey, "stage_id": stage, "orientation": (np.sign(goal[0]), 0)}
        simulation.add_agent(
            jps.SocialForceModelAgentParameters(position=start, desired_speed=SPEED, **routes[goal])
        )
    return simulation.iterate, lambda: np.array([agent.position for agent in simulation.agents()])


def time_walk(step, positions, timed=TIMED):
    """Mean seconds per step: routes are found in some steps only, which a median would miss.

    On one thread these are CPU seconds, which other work on the machine changes little.
    """
    clock = time.thread_time if os.environ.get("NUMBA_NUM_THREADS") == "1" else time.perf_counter
    before = positions()
    _, seconds = (timeit.timeit(step, timer=clock, number=steps) for steps in (SETTLING, timed))
    walked = np.linalg.norm(positions() - before, axis=1).mean()
    assert walked > 0.3 * SPEED * DT * (SETTLING + timed), "the crowd hardly moved"
    return seconds / timed


def race(makers, people):
    """Seconds per step in each round, by name. They take turns, so that a busy machine slows all alike."""
    rounds = [[time_walk(*make(people, seed)) for make in makers.values()] for seed in range(ROUNDS)]
    return dict(zip(makers, np.transpose(rounds), strict=True))


def header(title, *columns):
    print(f"\n{title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|", flush=True)


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def beside_jupedsim():
    header("Open floor, one thread", "People", "Model", "Steps per second", "JuPedSim's time / its (range)")
    for people in SIZES:
        times = race({"JuPedSim": jupedsim} | {model: partial(ours, model) for model in MODELS}, people)
        for name, seconds in times.items():
            low, middle, high = np.percentile(times["JuPedSim"] / seconds, (0, 50, 100))
            row(people, name, f"{1 / np.median(seconds):,.0f}", f"{middle:.2f} ({low:.2f} to {high:.2f})")


def walled():
    columns = "Pillars", "Model", "Steps per second", "Time / open floor's", "Time / without walls"
    header("A building with pillars, one thread", "People", *columns, "JuPedSim's time / its")
    for people in SIZES[1:]:
        scenes = in_the_building, ours, without_walls
        makers = {(make, model): partial(make, model) for model in MODELS for make in scenes}
        times = race(makers | {"JuPedSim": jupedsim_in_the_building}, people)
        pillars = len(building(people, 0)[2].obstacles)
        row(people, pillars, "JuPedSim", f"{1 / np.median(times['JuPedSim']):,.0f}", "", "", "")
        for model in MODELS:
            own = times[in_the_building, model]
            ratios = own / times[ours, model], own / times[without_walls, model], times["JuPedSim"] / own
            row(
                people, pillars, model, f"{1 / np.median(own):,.0f}", *(f"{np.median(r):.1f}" for r in ratios)
            )


def set_up():
    """1,000 people who each cross a hall to a goal of their own. Every hall is new, so no graph is cached."""
    header("Setting up 1,000 people", "Pillars", "CPU seconds", "Then a step, ms")
    in_the_building("sfm", 100, 0)[0]()  # loads the kernels
    for side in (8, 18, 19, 40):
        spots, random = 4.0 * np.arange(side) + 2, np.random.default_rng(side)
        pillars = [shapely.box(x - 0.3, y - 0.3, x + 0.3, y + 0.3) for x in spots for y in spots]
        hall = Workspace.box(0, 0, 4 * side, 4 * side, pillars)
        points = random.uniform(0, 4 * side, (4000, 2))
        starts, goals = points[hall.clearance(points) > 0.3][:2000].reshape(2, -1, 2)
        began = time.process_time()
        crowd = Crowd(starts, goals, "sfm", speeds=SPEED, workspace=hall)
        seconds = time.process_time() - began
        step = time_walk(partial(crowd.step, DT), lambda crowd=crowd: crowd.positions)
        row(side**2, f"{seconds:.2f}", f"{1e3 * step:.2f}")


def growth(model, threads):
    """The crowds grow, so the process's peak is always the latest one's."""
    for people in LARGE:
        seconds = time_walk(*ours(model, people, 0), timed=max(10, 500_000 // people))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
        row(
            model,
            threads,
            f"{people:,}",
            f"{1e3 * seconds:.2f}",
            f"{1e9 * seconds / people:.0f}",
            f"{peak:.0f}",
        )


def alone(threads, function, *arguments):
    """In a new process, since the number of threads is read on import, and for its own peak of memory."""
    os.environ["NUMBA_NUM_THREADS"] = str(threads)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(function, *arguments).result()


def main():
    cores = int(os.environ.get("NUMBA_NUM_THREADS", len(os.sched_getaffinity(0))))
    for table in (beside_jupedsim, walled, set_up):
        alone(1, table)
    header("Growth", "Model", "Threads", "People", "Step, ms", "Per person, ns", "Process's peak, MB")
    for model in MODELS:
        for threads in sorted({1, cores}):
            alone(threads, growth, model, threads)


if __name__ == "__main__":
    main()
