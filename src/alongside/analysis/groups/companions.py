"""For how long each two people walk together: near each other, at nearly one velocity, outside a stream."""

import numpy as np
from scipy.spatial import KDTree

from alongside.analysis.states import on_clock
from alongside.analysis.together import AROUND, WALKING, mark_together
from alongside.jit import kernel
from alongside.world.arrays import Floats, Ints, Mask
from alongside.world.scene import Scene

TICK = 0.4  # s
REACH = 2  # ticks on either side, over which velocity is taken
BATCH = 10_000  # states searched at once, which bounds the memory that a dense crowd takes


def time_together(
    scene: Scene, distance: float, speed_difference: float, crowd: int
) -> tuple[Ints, Floats, Floats]:
    """(pairs, 2) rows of `agents`; the seconds that each pair walked together; and that each agent walked."""
    packed, people = scene.packed, np.flatnonzero(scene.is_a("person"))
    first_rows = packed.bounds[people][np.diff(packed.bounds)[people] > 0]
    tick, origin = max(TICK, packed.usual_step), float(min(packed.time[first_rows], default=0))
    _, agents, ticks, place, velocity = on_clock(packed, people, step=tick, origin=origin, reach=REACH)
    states = np.column_stack([place.real, place.imag, velocity.real, velocity.imag])
    # Strangers stand side by side at any tram stop, so only walking counts.
    walking = np.flatnonzero(np.hypot(states[:, 2], states[:, 3]) >= WALKING)
    order = walking[ticks[walking].argsort(kind="stable")]
    ordered, radius = ticks[order], max(AROUND, distance)
    found = []
    for rows in np.split(order, np.unique(ordered.searchsorted(ordered[BATCH::BATCH]))):
        # Time is a third axis, on which two ticks lie too far apart to be neighbours.
        places = np.column_stack([states[rows, :2], ticks[rows] * (2.0 * radius)])
        near = KDTree(places, balanced_tree=False).query_pairs(radius, output_type="ndarray")
        together = near[_are_together(states[rows], near, float(distance), float(speed_difference), crowd)]
        found.append(np.sort(agents[rows[together]], axis=1) @ [len(scene.agents), 1])
    codes, counts = np.unique(np.concatenate(found), return_counts=True)
    pairs = np.column_stack(np.divmod(codes, len(scene.agents)))
    walked = np.bincount(agents[walking], minlength=len(scene.agents))
    return pairs, counts.astype(float) * tick, walked.astype(float) * tick


@kernel
def _are_together(states: Floats, near: Ints, distance: float, speed_difference: float, crowd: int) -> Mask:
    in_stream, together = np.zeros(len(states), np.int64), np.zeros(len(near), np.bool_)
    mark_together(states, near, distance, speed_difference, crowd, in_stream, together)
    return together
