"""Which agents interact. The connected components of that graph are solved separately."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import cKDTree

from alongside.forces.bodies import Records
from alongside.jit import kernel
from alongside.predict.cohan.bands import NOW
from alongside.world.arrays import Ints

NEAREST = 6  # neighbours of an agent at each time, which bounds the work in a dense crowd


def components(bands: Records, reach: float) -> Iterator[tuple[Ints, Ints]]:
    """Each component's sorted members, and its pairs (pairs, 2) as indices into them, the lower first."""
    pairs = _pairs(bands, reach)
    roots, places = np.arange(len(bands)), np.empty(len(bands), np.int64)
    _union_find(pairs, roots)
    members, pairs = roots.argsort(kind="stable"), pairs[roots[pairs[:, 0]].argsort(kind="stable")]
    places[members] = np.arange(len(bands))
    start = first_pair = 0
    ends, pair_ends = (
        np.bincount(roots).cumsum(),
        np.bincount(roots[pairs[:, 0]], minlength=len(bands)).cumsum(),
    )
    for end, pair_end in zip(ends.tolist(), pair_ends.tolist(), strict=False):
        if end > start:
            yield members[start:end], places[pairs[first_pair:pair_end]] - start
        start, first_pair = end, pair_end


def _pairs(bands: Records, reach: float) -> Ints:
    """The pairs whose routes come within `reach` at the same time, unless both stand."""
    routes = bands["route"][:, NOW:]
    agents, times = routes.shape
    spots = np.empty((agents, times, 3))
    spots[..., 0], spots[..., 1], spots[..., 2] = routes.real, routes.imag, 2 * reach * np.arange(times)
    listed = spots.reshape(-1, 3)  # time is the third axis, with the steps out of each other's reach
    _, found = cKDTree(listed).query(listed, NEAREST + 1, distance_upper_bound=reach)
    others = np.reshape(found, (agents, -1)) // times  # `agents` where there is nobody
    one, column = np.nonzero((others < agents) & (others != np.arange(agents)[:, None]))
    other = others[one, column]
    low, high = np.divmod(np.unique(np.minimum(one, other) * agents + np.maximum(one, other)), agents)
    return np.column_stack([low, high]).compress(bands["moves"][low] | bands["moves"][high], axis=0)


@kernel
def _union_find(pairs: Ints, roots: Ints) -> None:
    """Set each agent's root to the first member of its component."""
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        while roots[a] != roots[b]:  # Rem's algorithm, which shortens the chains as it climbs
            if roots[a] < roots[b]:
                a, b = b, a
            above, roots[a] = roots[a], roots[b]
            a = above
    for agent in range(len(roots)):
        roots[agent] = roots[roots[agent]]
