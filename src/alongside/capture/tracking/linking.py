"""Linking tracklets into tracks, by the motion, colour and height on both sides of each break.

The surest links are made first. They lengthen the tracklets, whose ends then say more in the next round.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from alongside.capture.tracking.ground_plane import Points
from alongside.capture.tracking.link_odds import link_odds
from alongside.capture.tracking.settings import Tracking
from alongside.capture.tracking.tracklets import appearance_of, ends_of, walked_area
from alongside.world.arrays import Floats, Ints

ROUNDS = ((0.98, 2), (0.9, 2), (0.8, 3), (0.6, 5), (0.5, 20), (0.5, 20))  # least probability, and passes
OVERLAP = 0.5  # s for which a person may have two boxes
BATCH = 2000  # tracklets


def join(points: Points, colours: Floats, settings: Tracking, step: float) -> Ints:
    """The track of each point. `colours` has, for each tracklet, the sums of its colours and their count."""
    track: Ints = np.arange(len(colours))
    border = walked_area(points, step)
    for least, passes in ROUNDS:
        owner = track[points["tracklet"]]
        order, counts = np.argsort(owner, kind="stable"), np.bincount(owner)
        stops = counts.cumsum()
        heads = ends_of(points, order, stops - counts, counts, -1, border, settings, step)
        tails = ends_of(points, order, stops - 1, counts, 1, border, settings, step)
        appearance = appearance_of(points, owner, track, colours, step)
        batches = np.array_split(np.arange(len(counts)), len(counts) // BATCH + 1)
        by_start, window = np.argsort(heads.time), [[-OVERLAP], [settings.max_hidden + 1.5 * step]]
        spans = heads.time[by_start].searchsorted(tails.time + window)
        links = [
            link_odds(*_pairs(batch, spans, by_start), tails, heads, appearance, settings, step)
            for batch in batches
        ]
        before, after, odds = map(np.concatenate, zip(*links, strict=True))
        chosen = link_probabilities(before, after, odds, passes) > least
        graph = coo_array((odds[chosen], (before[chosen], after[chosen])), shape=(len(counts), len(counts)))
        track = connected_components(graph, directed=False)[1][track]
    return np.take(track, points["tracklet"])


def _pairs(batch: Ints, spans: Ints, by_start: Ints) -> tuple[Ints, Ints]:
    """Pair each tracklet of `batch` with those that start soon after its end: its span of `by_start`."""
    low, high = spans[:, batch]
    a = batch.repeat(high - low)
    return a, by_start[np.arange(len(a)) - ((high - low).cumsum() - high).repeat(high - low)]


def link_probabilities(before: Ints, after: Ints, odds: Floats, passes: int) -> Floats:
    """The probability of each link, given that a tracklet has one successor and one predecessor at most.

    This is belief propagation over matchings. It takes linear time, and many passes give the best matching.
    """
    free = np.ones(len(odds))
    for _ in range(passes):
        claim = odds / (1 + (np.bincount(before, odds * free)[before] - odds * free).clip(0))
        free = 1 / (1 + (np.bincount(after, claim)[after] - claim).clip(0))
    as_successor = odds * free / (1 + np.bincount(before, odds * free)[before])
    return np.asarray(np.minimum(as_successor, claim / (1 + np.bincount(after, claim)[after])))
