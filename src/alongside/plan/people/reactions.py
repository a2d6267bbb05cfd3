"""Who reacts in reactive rollouts, and whose reaction the robot counts on."""

from typing import NamedTuple

import numpy as np

from alongside.forces.responses import ATTRACTION, AVOIDANCE, NEUTRAL
from alongside.plan.costs.detour import MOST_REACTING, WALK
from alongside.plan.mppi.block import Array
from alongside.plan.people.forecasting import Modes
from alongside.predict import Forecast
from alongside.world.arrays import Floats, Ints
from alongside.world.robot import Point

SHOWN = 0.9  # the probability of giving way from which the robot starts to count on it


class Reactions(NamedTuple):
    walks: Array  # (steps, reacting people): their likeliest predicted paths
    people: Ints  # who they are. Those with any trust come first
    trust: Array  # (people,): the share of each one's forecast that moves with their reaction


NO_REACTIONS = Reactions(np.empty((0, 0), WALK), np.empty(0, np.intp), np.empty(0, np.float32))


def reactions_of(modes: Modes, responses: Floats, position: Point, times: Floats, stride: float) -> Reactions:
    """Of the nearest. `responses` are probabilities, and `times` those of the start and of each step."""
    everyone = np.arange(len(modes.origins))
    likeliest = modes.positions[None, modes.weights.argmax(axis=0), everyone]
    paths = Forecast.unchecked(likeliest, modes.weights[:1], modes.origins, None).at(times)[0] - position
    nearness = (np.hypot(*paths[:, :-1].T).T - stride / 2 * np.arange(len(times) - 1)).min(axis=1)
    chosen = nearness.argsort(kind="stable")[:MOST_REACTING]

    is_drawn = responses[:, ATTRACTION] > 0.5  # and then may as well come as not
    gives_way = np.maximum(responses[:, AVOIDANCE] + responses[:, NEUTRAL] - SHOWN, 0) / (1 - SHOWN)
    trust = np.zeros(len(everyone), np.float32)
    trust[chosen] = np.where(is_drawn, 0.5, gives_way)[chosen]
    chosen = chosen[(trust[chosen] == 0).argsort(kind="stable")]

    walks = np.empty((len(times) - 1, len(chosen)), WALK)
    walks["x"], walks["y"] = paths[chosen, :-1].T
    walks["vx"], walks["vy"] = np.diff(paths[chosen], axis=1).T / (times[1] - times[0])
    walks["avoidance"], walks["neutral"] = responses[chosen, AVOIDANCE], responses[chosen, NEUTRAL]
    walks["attraction"] = is_drawn[chosen]
    return Reactions(walks, chosen, trust)
