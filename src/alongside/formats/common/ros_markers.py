"""The people that an array of RViz markers draws."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from alongside.formats.common.ros_fields import NOWHERE, LayoutError, Member, header_of, is_optical, pose_of
from alongside.world.arrays import Floats
from alongside.world.transforms.quaternions import rotation_matrices

# A Marker's types. Lists have a shape at each point, and signs are the arrow and text.
SOLIDS, LISTS, SIGNS, STRIPS, LINES, TRIANGLES = (1, 2, 3, 10), (6, 7, 8), (0, 9), (4, 12), 5, 11
DELETIONS = (2, 3)  # among a Marker's actions
MOST_POINTS = 100_000
ONE_BODY = 1.0  # m; a marker that is no wider shows one person, even if it is in pieces
FLAT = 0.5  # m; a figure that is no higher is drawn on the floor
WIDEST_FLAT, WIDEST_UPRIGHT = 1.2, 2.0  # m: a circle round a person, and a skeleton with its arms spread
TOUCHING, NEAR = 0.3, 1.0  # m


class LineFigure(NamedTuple):
    """Connected lines or triangles."""

    centre: Member
    fits_a_person: bool
    ends: list[Member]  # of an open line on the floor, such as a trail or a velocity


def marker_name(marker: Any) -> str:
    return f"{marker.ns}/{marker.id}"


def drawn_people(markers: Iterable[Any]) -> list[Member]:
    """Every shape, and every figure of a person's size. Arrows, text and trails mostly go with a shape."""
    shapes: list[Member] = []
    signs: list[Member] = []
    figures: list[LineFigure] = []
    for marker in (marker for marker in markers if marker.action not in DELETIONS):
        origin = Member(marker_name(marker), *header_of(marker), pose_of(marker))
        if marker.type in SOLIDS:
            shapes.append(origin)
        elif marker.type in LISTS:
            shapes += [_at(origin, point) for point in _points(marker, origin)]
        elif marker.type in SIGNS:
            signs.append(_at(origin, _points(marker, origin)[0]) if len(marker.points) else origin)
        elif marker.type in (*STRIPS, LINES, TRIANGLES):
            figures += _figures(marker, origin)
        else:
            raise LayoutError(f"the marker {origin.name} has the unknown type {marker.type}")
    outlined = []
    for centre, fits_a_person, ends in figures:
        reach = TOUCHING if fits_a_person else NEAR
        if _is_near(centre, shapes, TOUCHING) or any(_is_near(end, shapes or signs, reach) for end in ends):
            continue
        if not fits_a_person:
            raise LayoutError(
                f"the marker {centre.name} is wider than a person, so it does not show where anyone stands"
            )
        outlined.append(centre)
    return (shapes or [sign for sign in signs if not _is_near(sign, outlined, NEAR)]) + outlined


def _points(marker: Any, origin: Member) -> Floats:
    """(points, 3) in the marker's frame. As in RViz, an unset rotation is none."""
    if len(marker.points) > MOST_POINTS:
        raise LayoutError(f"the marker {origin.name} has over {MOST_POINTS} points")
    points = np.array([(point.x, point.y, point.z) for point in marker.points], float).reshape(-1, 3)
    if marker.type == TRIANGLES and hasattr(marker, "scale"):  # of lines, the scale is only their thickness
        points *= [size or 1.0 for size in pose_of(marker.scale)[:3]]
    if any(origin.pose[3:6]):
        points = points @ rotation_matrices(np.array([origin.pose[3:]]))[0].T
    return np.asarray(points + origin.pose[:3])


def _figures(marker: Any, origin: Member) -> Iterator[LineFigure]:
    points, floor = _points(marker, origin), _floor_axes(origin.frame)
    if not np.isfinite(points).all():
        raise LayoutError(f"the marker {origin.name} has a point that is not finite")
    if not len(points):
        return
    is_whole = marker.type in STRIPS or np.ptp(points[:, floor], axis=0).max() <= ONE_BODY
    for piece in [points] if is_whole else _pieces(points, 2 if marker.type == LINES else 3):
        low, high = piece.min(axis=0), piece.max(axis=0)
        width, is_flat = (high - low)[floor].max(), np.delete(high - low, floor)[0] <= FLAT
        is_open = is_flat and marker.type != TRIANGLES and math.dist(piece[0], piece[-1]) > width / 2
        # A strip that is too wide for a person is a trail, even if it has come back to its start.
        fits = bool(width <= (WIDEST_FLAT if is_flat else WIDEST_UPRIGHT))
        ends = piece[[0, -1]] if is_open or (marker.type in STRIPS and not fits) else piece[:0]
        yield LineFigure(_at(origin, (low + high) / 2), fits, [_at(origin, end) for end in ends])


def _pieces(points: Floats, corners: int) -> list[Floats]:
    """One marker may draw everyone. Lines or triangles that share a corner belong to the same person."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    points = points[: len(points) // corners * corners]
    vertex = np.unique(points.round(3) + 0.0, axis=0, return_inverse=True)[1].ravel()
    links = np.ones(len(vertex)), (vertex[::corners].repeat(corners), vertex)
    piece = connected_components(coo_array(links, shape=(len(vertex),) * 2), directed=False)[1][vertex]
    order = piece.argsort(kind="stable")
    return np.split(points[order], np.flatnonzero(np.diff(piece[order])) + 1) if len(points) else []


def _at(origin: Member, point: Floats) -> Member:
    return origin._replace(pose=(*point.tolist(), *NOWHERE[3:]))


def _floor_axes(frame: str) -> list[int]:
    return [0, 2] if is_optical(frame) else [0, 1]


def _is_near(one: Member, others: list[Member], reach: float) -> bool:
    a, b = _floor_axes(one.frame)
    return any(
        other.frame == one.frame
        and math.hypot(other.pose[a] - one.pose[a], other.pose[b] - one.pose[b]) <= reach
        for other in others
    )
