"""Who reacts in reactive rollouts, and whose reaction the robot counts on."""

import math
from typing import NamedTuple

import numpy as np

from alongside.forces.responses import ATTRACTION, AVOIDANCE, NEUTRAL
from alongside.jit import kernel, routine
from alongside.plan.costs.detour import MOST_REACTING, PATH_STEP
from alongside.plan.mppi.block import Array
from alongside.plan.people.forecasting import Modes
from alongside.predict.forecast import coordinate_at
from alongside.predict.learned.neighbours import insert_sorted
from alongside.world.arrays import Floats, Ints
from alongside.world.robot import Point

SHOWN = 0.9  # the probability of giving way from which the robot starts to count on it
ATTRACTED = 0.5  # the probability of attraction above which someone walks up to the robot in the rollouts


class Reactions(NamedTuple):
    reacting_paths: Array  # (steps, reacting people): their likeliest predicted paths
    people: Ints  # who they are. Those who may yield come first
    yielding: Array  # (people,): the fraction of each one's forecast that moves with their reaction


NO_REACTIONS = Reactions(np.empty((0, 0), PATH_STEP), np.empty(0, np.intp), np.empty(0, np.float32))


def reactions_of(modes: Modes, responses: Floats, position: Point, times: Floats, stride: float) -> Reactions:
    """Of the nearest. `responses` are probabilities, and `times` those of the start and of each step."""
    return Reactions(*_reactions(*modes[:3], responses, position, times, stride))


@kernel
def _reactions(
    origins: Floats,
    positions: Floats,
    weights: Floats,
    responses: Floats,
    robot: Point,
    times: Floats,
    stride: float,
) -> tuple[Array, Ints, Array]:
    paths, count = np.empty((len(origins), len(times), 2)), min(len(origins), MOST_REACTING)
    gaps, nearest = np.full(count, np.inf), np.zeros(count, np.intp)
    for person in range(len(origins)):
        likeliest, gap = positions[weights[:, person].argmax(), person], np.inf
        for step, time in enumerate(times):
            x = paths[person, step, 0] = coordinate_at(likeliest, origins[person], 0, time) - robot[0]
            y = paths[person, step, 1] = coordinate_at(likeliest, origins[person], 1, time) - robot[1]
            if step < len(times) - 1:
                gap = min(gap, math.sqrt(x * x + y * y) - stride / 2 * step)
        insert_sorted(gaps, nearest, gap, person)

    reacting_paths = np.empty((len(times) - 1, count), PATH_STEP)
    yielding = np.zeros(len(origins), np.float32)
    chosen, slot = np.empty(count, np.intp), 0
    for near in nearest:
        yielding[near] = _yielding(responses[near])
    for is_yielding in (True, False):
        for near in nearest:
            if (yielding[near] != 0) == is_yielding:
                _describe(paths[near], responses[near], times[1] - times[0], reacting_paths[:, slot])
                chosen[slot], slot = near, slot + 1
    return reacting_paths, chosen, yielding


@routine
def _yielding(response: Floats) -> float:
    if response[ATTRACTION] > ATTRACTED:  # and then may as well come as not
        return 0.5
    return float(max(response[AVOIDANCE] + response[NEUTRAL] - SHOWN, 0) / (1 - SHOWN))


@routine
def _describe(path: Floats, response: Floats, dt: float, reacting_paths: Array) -> None:
    for step in range(len(reacting_paths)):
        nominal = reacting_paths[step]
        nominal.x, nominal.y = path[step, 0], path[step, 1]
        nominal.vx, nominal.vy = (
            (path[step + 1, 0] - path[step, 0]) / dt,
            (path[step + 1, 1] - path[step, 1]) / dt,
        )
        nominal.avoidance, nominal.neutral = response[AVOIDANCE], response[NEUTRAL]
        nominal.attraction = response[ATTRACTION] > ATTRACTED
