"""Joining pieces of track, with what is known on both sides of each break: motion, colour and height.

The surest joins are made first. They lengthen the pieces, whose ends then say more in the next round.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from alongside.capture.tracking.ground import Points
from alongside.capture.tracking.links import link_odds
from alongside.capture.tracking.pieces import ends_of, looks_of, walked_area
from alongside.capture.tracking.settings import Tracking
from alongside.world.arrays import Floats, Ints

ROUNDS = ((0.98, 2), (0.9, 2), (0.8, 3), (0.6, 5), (0.5, 20), (0.5, 20))  # least probability, and passes
OVERLAP = 0.5  # s for which a person may have two boxes
BATCH = 2000  # pieces


def join(points: Points, colours: Floats, settings: Tracking, step: float) -> Ints:
    """The track of each point. `colours` has, for each piece, the sums of its colours and their count."""
    track: Ints = np.arange(len(colours))
    rim = walked_area(points, step)
    for least, passes in ROUNDS:
        owner = track[points["piece"]]
        order, counts = np.argsort(owner, kind="stable"), np.bincount(owner)
        stops = counts.cumsum()
        heads = ends_of(points, order, stops - counts, counts, -1, rim, settings, step)
        tails = ends_of(points, order, stops - 1, counts, 1, rim, settings, step)
        looks = looks_of(points, owner, track, colours, step)
        batches = np.array_split(np.arange(len(counts)), len(counts) // BATCH + 1)
        by_start, window = np.argsort(heads.time), [[-OVERLAP], [settings.max_hidden + 1.5 * step]]
        spans = heads.time[by_start].searchsorted(tails.time + window)
        links = [
            link_odds(*_pairs(batch, spans, by_start), tails, heads, looks, settings, step)
            for batch in batches
        ]
        before, after, odds = map(np.concatenate, zip(*links, strict=True))
        chosen = _probabilities(before, after, odds, passes) > least
        graph = coo_array((odds[chosen], (before[chosen], after[chosen])), shape=(len(counts), len(counts)))
        track = connected_components(graph, directed=False)[1][track]
    return np.take(track, points["piece"])


def _pairs(batch: Ints, spans: Ints, by_start: Ints) -> tuple[Ints, Ints]:
    """Each piece of `batch` with each of its span of `by_start`: those that start soon after its end."""
    low, high = spans[:, batch]
    a = batch.repeat(high - low)
    return a, by_start[np.arange(len(a)) - ((high - low).cumsum() - high).repeat(high - low)]


def _probabilities(before: Ints, after: Ints, odds: Floats, passes: int) -> Floats:
    """Of each link, given that a piece has one successor and one predecessor at most.

    This is belief propagation over matchings. It takes linear time, and many passes give the best matching.
    """
    free = np.ones(len(odds))
    for _ in range(passes):
        claim = odds / (1 + (np.bincount(before, odds * free)[before] - odds * free).clip(0))
        free = 1 / (1 + (np.bincount(after, claim)[after] - claim).clip(0))
    as_successor = odds * free / (1 + np.bincount(before, odds * free)[before])
    return np.asarray(np.minimum(as_successor, claim / (1 + np.bincount(after, claim)[after])))
