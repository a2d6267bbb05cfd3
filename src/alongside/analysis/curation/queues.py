"""Time spent waiting in a crowd, which is not lingering."""

import numpy as np
from scipy.spatial import KDTree

from alongside.analysis.motion import INTERVAL
from alongside.analysis.states import in_space_time, on_clock
from alongside.world.arrays import Floats, Ints
from alongside.world.scene import Packed

SLOW = 0.5  # m/s; anyone slower is waiting
AROUND, CROWD = 3.0, 3  # a crowd: at least CROWD others wait within AROUND m, even at a queue's end


def time_in_crowd(packed: Packed, people: Ints, suspects: Ints) -> Floats:
    """For each point of `packed`, the seconds that its agent has waited in a crowd of `people` so far.

    It is computed only for the `suspects`, the agents who may be lingering, and is 0 for all others.
    """
    states = on_clock(packed, people)
    slow = np.flatnonzero(np.abs(states.velocity) < SLOW)
    asked = slow[np.isin(states.agent[slow], suspects)]
    tree = KDTree(in_space_time(states, slow, AROUND), balanced_tree=False)
    # The nearest is the person themselves.
    distances, _ = tree.query(in_space_time(states, asked, AROUND), [CROWD + 1], distance_upper_bound=AROUND)
    crowded = asked[np.isfinite(distances).all(axis=1)]
    agents, times = states.agent[crowded], states.tick[crowded] * INTERVAL
    waited = np.zeros(len(packed.time))
    for agent, (first, last) in zip(suspects, agents.searchsorted(suspects[:, None] + [0, 1]), strict=True):
        rows = slice(packed.bounds[agent], packed.bounds[agent + 1])
        waited[rows] = INTERVAL * times[first:last].searchsorted(packed.time[rows])
    return waited
