"""Random places for a scanner to drive through: corridors, rooms with furniture, and the outdoors."""

import math
from typing import NamedTuple

import numpy as np

from alongside.laser.scan import Points
from alongside.world.arrays import Floats

CORNERS = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j]) / 2
CLEAR = 0.3  # m round the scanner's path


class Place(NamedTuple):
    edges: Points  # (edges, 2 ends)
    centres: Points  # of discs
    radii: Floats
    swaying: Floats  # m by which each disc moves from scan to scan, as grass and leaves do


def scatter(random: np.random.Generator, count: int, nearest: float = 0.5, farthest: float = 9.0) -> Points:
    return np.asarray(
        random.uniform(nearest, farthest, count) * np.exp(1j * random.uniform(0, math.tau, count))
    )


def outline(corners: Points) -> Points:
    return np.stack([corners, np.roll(corners, 1, axis=-1)], axis=-1)


def random_place(random: np.random.Generator, path: Points, kind: str | None = None) -> Place:
    kind = kind or random.choice(["empty", "outdoors", "corridor", "room"], p=[0.12, 0.25, 0.3, 0.33])
    edges = [np.empty((0, 2), complex)]
    discs: list[tuple[Points, Floats | float, float]] = [(np.empty(0, complex), 0.0, 0.0)]
    is_indoors, clutter = kind in ("corridor", "room"), (kind != "empty") * random.random()
    if is_indoors:
        size = (40, random.uniform(1.5, 5)) if kind == "corridor" else random.uniform(4, 18, 2)
        corners = CORNERS + complex(*random.uniform(-0.3, 0.3, 2))
        turn = np.exp(1j * random.normal(0, 0.1 if kind == "corridor" else 2))
        for a, b in outline(turn * (corners.real * size[0] + 1j * corners.imag * size[1])):
            edges.append(_wall(random, a, b))
    for at in scatter(random, random.poisson(2 * clutter), 2):
        edges.append(_wall(random, at, at + scatter(random, 1)[0]))
    for at in scatter(random, random.poisson((12 if is_indoors else 2) * clutter)):
        size = np.exp(random.uniform(math.log(0.15), math.log(1.6), 2))
        corners = at + scatter(random, 1, 1, 1) * (CORNERS.real * size[0] + 1j * CORNERS.imag * size[1])
        if size.min() < 0.3 or random.random() < 0.4:
            edges.append(outline(corners))
        else:  # a chair or a table
            discs.append((corners, random.uniform(0.008, 0.035), 0.0))
    if random.random() < 0.15:  # a railing
        bars = scatter(random, 1, 1, 4) * (1 + 1j * np.arange(-40, 40) * random.uniform(0.03, 0.08))
        discs.append((bars, random.uniform(0.005, 0.02), 0.0))
    for at in scatter(random, random.poisson(7 * clutter)):  # posts, trees, bins and pillars
        discs.append((np.array([at]), math.exp(random.uniform(math.log(0.02), math.log(0.45))), 0.0))
    # Bags, coats and soft chairs are mostly by the walls and the furniture.
    by_edges = [
        a + random.random() * (b - a) for a, b in np.concatenate(edges) if random.random() < clutter / 2
    ]
    for at in [
        *scatter(random, random.poisson(0.7 * clutter)),
        *(by_edges + scatter(random, len(by_edges), 0, 0.7)),
    ]:
        lumps = at + scatter(random, int(random.integers(3, 12)), 0, random.uniform(0.05, 0.4))
        discs.append(
            (lumps, random.uniform(0.01, random.uniform(0.03, 0.2), len(lumps)), random.uniform(0, 0.015))
        )
    for at in scatter(random, random.poisson((0.5 if is_indoors else 9) * clutter), 1):  # plants
        blades = at + scatter(random, int(random.integers(3, 90)), 0, random.uniform(0.15, 1.5))
        discs.append((blades, random.uniform(0.003, 0.02), random.uniform(0.002, 0.06)))

    lines = np.concatenate(edges)
    centres, radii, swaying = map(
        np.concatenate, zip(*(np.broadcast_arrays(*one) for one in discs), strict=True)
    )
    along = ((path[:, None] - lines[:, 0]) / (lines[:, 1] - lines[:, 0])).real.clip(0, 1)
    far = abs(lines[:, 0] + along * (lines[:, 1] - lines[:, 0]) - path[:, None]).min(axis=0) > CLEAR
    clear = abs(centres - path[:, None]).min(axis=0) > radii + CLEAR
    return Place(lines[far], centres[clear], radii[clear], swaying[clear])


def _wall(random: np.random.Generator, start: complex, end: complex) -> Points:
    """A wall's edges (edges, 2 ends): flat, or with recesses, projections and openings."""
    span = abs(end - start)
    cuts = np.sort([0, span, *random.uniform(0, span, random.poisson(span * random.choice([0, 0.3, 1])))])
    depths = random.normal(0, 0.15, len(cuts) - 1) * (random.random(len(cuts) - 1) < 0.5)
    corners = start + (end - start) / span * (cuts.repeat(2)[1:-1] + 1j * depths.repeat(2))
    edges = np.column_stack([corners[:-1], corners[1:]])
    return np.asarray(edges[(edges[:, 0] != edges[:, 1]) & (random.random(len(edges)) < 0.9)])
