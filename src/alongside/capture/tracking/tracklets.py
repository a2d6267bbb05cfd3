"""What a tracklet says about its person: the state at each end, and the appearance."""

from typing import NamedTuple

import numpy as np
import shapely

from alongside.capture.tracking import kalman
from alongside.capture.tracking.ground_plane import Points
from alongside.capture.tracking.settings import Tracking
from alongside.world.arrays import Floats, Ints

END = 2.0  # s of a tracklet that give the state at its end
AHEAD = 1.5  # s; an end is at the border if going on for this long would lead out of the walked area


class Ends(NamedTuple):
    time: Floats
    state: Floats
    covariance: Floats
    at_border: Floats  # from 0 to 1


class Appearance(NamedTuple):
    colour: Floats
    colour_seen: Floats  # s
    size: Floats
    seen: Floats  # s
    real: Floats  # the probability that it is a person


def walked_area(points: Points, step: float) -> shapely.Geometry:
    """The area in which people are seen."""
    is_long = np.bincount(points["tracklet"])[points["tracklet"]] * step > 1
    places = points["place"][is_long] if is_long.any() else points["place"]
    return shapely.MultiPoint(places[:: len(places) // 5000 + 1]).convex_hull


def ends_of(
    points: Points,
    order: Ints,
    last: Ints,
    counts: Ints,
    way: int,
    border: shapely.Geometry,
    settings: Tracking,
    step: float,
) -> Ends:
    """Estimate each tracklet's state at one end with a Kalman filter: its tail if `way` is 1, else its head.

    `order` sorts the points by tracklet, and `last` is the place of each end in that order.
    """
    stride = max(int(kalman.CORRELATION_TIME / step), 1)
    depth = np.minimum((counts - 1) // stride, max(round(END / (step * stride)), 4))
    first = points[order[last - way * stride * depth]]
    time, (state, covariance) = first["time"].copy(), kalman.start(first["place"], first["noise"])
    for left in range(depth.max() - 1, -1, -1):
        own = np.flatnonzero(depth > left)
        point = points[order[last[own] - way * stride * left]]
        ahead = kalman.predict(
            state[own], covariance[own], way * (point["time"] - time[own]), settings.agility
        )
        state[own], covariance[own] = kalman.update(*ahead, point["place"], point["noise"])
        time[own] = point["time"]
    # Whatever breaks a track also spoils its last boxes.
    covariance[:, :2, :2] += points["noise"][order[last]] / 2
    signs = np.array([1, 1, way, way])
    beyond = shapely.distance(shapely.points(state[:, :2] + AHEAD * state[:, 2:]), border)
    return Ends(time, state * signs, covariance * np.outer(signs, signs), np.minimum(beyond / 0.7, 1))


def appearance_of(points: Points, owner: Ints, track: Ints, colours: Floats, step: float) -> Appearance:
    sums = np.column_stack([np.bincount(track, column) for column in colours.T])
    colour = sums[:, :-1] / np.where(sums[:, -1:] > 0, sums[:, -1:], np.nan)
    counts, clear = np.bincount(owner), np.bincount(owner, points["confidence"] ** 2) * min(step, 0.2)
    size = np.bincount(owner, points["size"]) / counts
    seen = step * np.array([sums[:, -1], counts], np.float64)
    return Appearance(colour, seen[0], size, seen[1], clear**2 / (clear**2 + 0.3**2))
