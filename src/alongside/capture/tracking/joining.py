"""Joining pieces of track, with what is known on both sides of each break: motion, colour and height.

The surest joins are made first. They lengthen the pieces, whose ends then say more in the next round.
"""

from typing import NamedTuple

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from alongside.capture.tracking import motion
from alongside.capture.tracking.colours import likeness
from alongside.capture.tracking.ground import Points
from alongside.capture.tracking.settings import Tracking
from alongside.world.arrays import Floats, Ints

ROUNDS = ((0.98, 2), (0.9, 2), (0.8, 3), (0.6, 5), (0.5, 20), (0.5, 20))  # least probability, and passes
END = 2.0  # s of a piece that give the state at its end
OVERLAP = 0.5  # s for which a person may have two boxes
TOP_SPEED = 4.0  # m/s
MANNERS = (
    (0.6, 0.3),
    (0.3, 0.8),
    (0.1, 2.5),
)  # while hidden, this share of people has this much of the agility
USUAL_GAP = 0.5  # s; half of all breaks are shorter
# At the rim of the walked area, and well inside it:
ARRIVALS = (0.05, 0.005)  # per m² and second
LEAVING = (0.85, 0.15)  # the share of tracks that end for good
AHEAD = 1.5  # s; an end is at the rim if going on for this long would lead out of the walked area
BATCH = 2000  # pieces


class Ends(NamedTuple):
    time: Floats
    state: Floats
    covariance: Floats
    at_rim: Floats  # from 0 to 1


class Looks(NamedTuple):
    colour: Floats
    colour_seen: Floats  # s
    size: Floats
    seen: Floats  # s
    real: Floats  # the probability that it is a person


def join(points: Points, colours: Floats, settings: Tracking, step: float) -> Ints:
    """The track of each point. `colours` has, for each piece, the sums of its colours and their count."""
    track, rim = np.arange(len(colours)), _rim(points, step)
    for least, passes in ROUNDS:
        owner = track[points["piece"]]
        order, counts = np.argsort(owner, kind="stable"), np.bincount(owner)
        stops = counts.cumsum()
        heads = _ends(points, order, stops - counts, counts, -1, rim, settings, step)
        tails = _ends(points, order, stops - 1, counts, 1, rim, settings, step)
        looks = _looks(points, owner, track, colours, step)
        batches = np.array_split(np.arange(len(counts)), len(counts) // BATCH + 1)
        links = [_links(batch, tails, heads, looks, settings, step) for batch in batches]
        before, after, odds = map(np.concatenate, zip(*links, strict=True))
        chosen = _probabilities(before, after, odds, passes) > least
        graph = coo_array((odds[chosen], (before[chosen], after[chosen])), shape=(len(counts), len(counts)))
        track = connected_components(graph, directed=False)[1][track]
    return track[points["piece"]]


def _rim(points: Points, step: float) -> shapely.Geometry:
    """The area in which people are seen."""
    is_long = np.bincount(points["piece"])[points["piece"]] * step > 1
    places = points["place"][is_long] if is_long.any() else points["place"]
    return shapely.multipoints(places[:: len(places) // 5000 + 1]).convex_hull


def _ends(
    points: Points,
    order: Ints,
    last: Ints,
    counts: Ints,
    way: int,
    rim: shapely.Geometry,
    settings: Tracking,
    step: float,
) -> Ends:
    """Filtered towards the rows `last` of `order`: forwards in time if `way` is 1, and backwards if -1."""
    stride = max(int(motion.MEMORY / step), 1)
    depth = np.minimum((counts - 1) // stride, max(round(END / (step * stride)), 4))
    first = points[order[last - way * stride * depth]]
    time, (state, covariance) = first["time"].copy(), motion.start(first["place"], first["noise"])
    for left in range(depth.max() - 1, -1, -1):
        own = np.flatnonzero(depth > left)
        point = points[order[last[own] - way * stride * left]]
        ahead = motion.predict(
            state[own], covariance[own], way * (point["time"] - time[own]), settings.agility
        )
        state[own], covariance[own] = motion.update(*ahead, point["place"], point["noise"])
        time[own] = point["time"]
    covariance[:, :2, :2] += (
        points["noise"][order[last]] / 2
    )  # what breaks a track also spoils its last boxes
    signs = np.array([1, 1, way, way])
    beyond = shapely.distance(shapely.points(state[:, :2] + AHEAD * state[:, 2:]), rim)
    return Ends(time, state * signs, covariance * np.outer(signs, signs), np.minimum(beyond / 0.7, 1))


def _looks(points: Points, owner: Ints, track: Ints, colours: Floats, step: float) -> Looks:
    sums = np.column_stack([np.bincount(track, column) for column in colours.T])
    colour = sums[:, :-1] / np.where(sums[:, -1:] > 0, sums[:, -1:], np.nan)
    counts, clear = np.bincount(owner), np.bincount(owner, points["trust"] ** 2) * min(step, 0.2)
    size = np.bincount(owner, points["size"]) / counts
    return Looks(colour, sums[:, -1] * step, size, counts * step, clear**2 / (clear**2 + 0.3**2))


def _links(
    batch: Ints, tails: Ends, heads: Ends, looks: Looks, settings: Tracking, step: float
) -> tuple[Ints, Ints, Floats]:
    """The pieces that might follow those of `batch`, and the odds against one leaving and another arriving."""
    by_start = np.argsort(heads.time, kind="stable")
    window = [[-OVERLAP], [settings.max_hidden + 1.5 * step]]
    low, high = np.searchsorted(heads.time, tails.time[batch] + window, sorter=by_start)
    a = batch.repeat(high - low)
    b = by_start[np.arange(len(a)) - ((high - low).cumsum() - high).repeat(high - low)]
    gap, apart = heads.time[b] - tails.time[a], heads.state[b, :2] - tails.state[a, :2]
    blur = np.sqrt(tails.covariance[a, 0, 0] + tails.covariance[a, 1, 1])
    possible = (heads.time[b] > heads.time[a]) & (tails.time[b] > tails.time[a])
    possible &= np.hypot(*apart.T) < TOP_SPEED * np.abs(gap) + 1 + 5 * blur
    a, b, gap = a[possible], b[possible], gap[possible]

    state, covariance = motion.predict(tails.state[a], tails.covariance[a], gap, 0)
    error, covariance, drift = heads.state[b] - state, covariance + heads.covariance[b], motion.drift(gap)
    density = sum(
        share * _density(error, covariance + (part * settings.agility) ** 2 * drift)
        for share, part in MANNERS
    )
    # A newcomer has some velocity too, and that of a short piece is mostly the filter's own prior.
    stranger = 1 / (2 * np.pi * (motion.SPEED**2 + heads.covariance[b, 2, 2] + 1))
    arrivals, leaving = (
        np.interp(-heads.at_rim[b], [-1, 0], ARRIVALS),
        np.interp(-tails.at_rim[a], [-1, 0], LEAVING),
    )
    hidden = np.abs(gap - step)
    odds = density / (stranger * arrivals) * (1 - leaving) / leaving * USUAL_GAP / (USUAL_GAP + hidden) ** 2
    odds *= np.where(gap > step / 2, 1, 0.1 * np.exp(-hidden / 0.2)) * looks.real[a] * looks.real[b]

    seen = np.minimum(looks.colour_seen[a], looks.colour_seen[b])
    odds *= np.exp(likeness(looks.colour[a], looks.colour[b]) * seen / (seen + 0.3))
    spread = 0.04**2 + 0.05**2 * (1 / looks.seen[a] + 1 / looks.seen[b])  # of one person's two mean sizes
    odds *= np.sqrt(1 + 0.08**2 / spread) / (1 + (looks.size[a] - looks.size[b]) ** 2 / (3 * spread))
    return a[odds > 0.1], b[odds > 0.1], odds[odds > 0.1]


def _density(error: Floats, covariance: Floats) -> Floats:
    """Student's t in four dimensions: that of the place, and of the velocity given the place."""
    gain = covariance[:, 2:, :2] @ motion.inverse(covariance[:, :2, :2])
    place = motion.mismatch(error[:, :2], covariance[:, :2, :2])
    velocity = motion.mismatch(
        error[:, 2:] - (gain @ error[:, :2, None])[..., 0],
        covariance[:, 2:, 2:] - gain @ covariance[:, :2, 2:],
    )
    tails = 2 * motion.TAILS
    height = (1 + 2 / tails) / (4 * np.pi**2 * np.sqrt(place[1] * velocity[1]))
    return np.asarray(height * (1 + (place[0] + velocity[0]) / tails) ** (-tails / 2 - 2))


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
