"""Random people, carts, dogs and round robots, as discs and edges at each moment of a clip."""

from typing import NamedTuple

import numpy as np

from alongside.laser.scan import Points
from alongside.simulate.sensing.rays import Gait
from alongside.training.laser.places import CORNERS, outline, scatter
from alongside.world.arrays import Floats, Ints

NEAREST, FARTHEST = 0.7, 9.5  # m from the scanner, halfway through the clip
ACROSS = np.linspace(-1, 1, 5)  # the discs that make up a torso or a dog


class Movers(NamedTuple):
    paths: Points  # (scans, movers)
    centres: Points  # (scans, discs)
    radii: Floats
    edges: Points  # (scans, edges, 2 ends)
    owners: Ints  # the mover of each disc, and then of each edge


def wander(random: np.random.Generator, times: Floats, spread: float) -> Floats:
    """A smooth random signal."""
    knots = np.arange(0, times[-1] + 2, random.uniform(0.5, 2))
    return np.interp(times, knots, random.normal(0, spread, len(knots)))


def walk(random: np.random.Generator, times: Floats, speed: float, turning: float) -> tuple[Points, Floats]:
    """Positions and headings, from the origin along +x."""
    speeds, headings = (
        np.maximum(speed * (1 + wander(random, times, 0.25)), 0),
        wander(random, times, turning),
    )
    headings = np.cumsum(headings) * times[1]
    return np.cumsum(speeds * np.exp(1j * headings)) * times[1], headings


def free_spots(random: np.random.Generator, bearings: Floats, ranges: Floats) -> Points:
    """Random offsets from the scanner, in the free space that one scan shows.

    Long beams, such as those down a corridor, get the most.
    """
    free = np.minimum(ranges, FARTHEST).clip(NEAREST)
    beams = random.choice(len(free), 30, p=free**2 / (free**2).sum())
    return np.asarray(random.uniform(NEAREST, free[beams]) * np.exp(1j * bearings[beams]))


def random_movers(
    random: np.random.Generator,
    times: Floats,
    scanner: Points,
    yaws: Floats,
    spots: Points,
    following: bool = False,
) -> Movers:
    """Movers around a scanner with this path. Halfway through the clip, many are at one of `spots`.

    With `following`, there is only one person, who leads the robot.
    """
    count, at_torsos = random.choice([1, 1, 2, 3, 5, 9, 14, 28]), random.random() < 0.35
    kinds = random.choice(["person", "round", "cart", "dog"], count, p=[0.86, 0.07, 0.04, 0.03])
    kinds, paths = np.array(["person"]) if following else kinds, list[Points]()
    for kind, free in zip(kinds, spots, strict=False):
        spot = free if random.random() < 0.6 else scatter(random, 1, NEAREST, FARTHEST)[0]
        directions = [1, -1, spot / abs(spot), -spot / abs(spot), *scatter(random, 3, 1, 1)]
        speed, behaviour = random.uniform(0.2, 2.0), random.random() if kind == "person" else 1.0
        behaviour = 0.4 if following else behaviour
        path = walk(random, times, speed, 0.4)[0] * random.choice(directions)
        if behaviour < 0.24:  # stands, and perhaps sways
            path = (wander(random, times, 0.02) + 1j * wander(random, times, 0.02)) * random.integers(2)
        elif behaviour < 0.32:  # stops or starts
            moment, limit = random.integers(len(times)), np.minimum if behaviour < 0.28 else np.maximum
            path = path[limit(np.arange(len(times)), moment)]
        path = path - path[len(times) // 2] + scanner[len(times) // 2] + spot
        if 0.32 < behaviour < 0.55 and paths:  # keeps someone company
            path = paths[-1] + scatter(random, 1, 0.5, 0.9) + wander(random, times, 0.06)
        elif 0.32 < behaviour < 0.55:  # leads the robot
            path = scanner + np.exp(1j * yaws[len(times) // 2]) * (
                random.uniform(0.6, 3) + wander(random, times, 0.15)
            )
        paths.append(path)
    # Drop whoever would walk through the robot or through someone else.
    kept: list[int] = []
    for index, path in enumerate(paths):
        if all(abs(path - other).min() > 0.4 for other in [scanner, *(paths[one] for one in kept)]):
            kept.append(index)
    return _bodies(random, np.array(paths).T[:, kept], kinds[kept], times[1], at_torsos)


def _bodies(
    random: np.random.Generator, paths: Points, kinds: Ints, period: float, at_torsos: bool
) -> Movers:
    """The shapes that the scanner sees: people's legs or, with `at_torsos`, their torsos and arms."""
    (scans, count), gait = paths.shape, Gait(paths.shape[1], random)
    swing, stance = random.uniform(0.05, 0.36, count), random.uniform(0.06, 0.17, count)
    gait.legs(2 * paths[0] - paths[1], period)
    steps = [(gait.legs(now, period, swing, stance), gait.headings.copy()) for now in paths]
    legs, headings = map(np.array, zip(*steps, strict=True))
    discs, radii, owners = [np.empty((scans, 0), complex)], [np.empty(0)], []
    edges, edge_owners = [np.empty((scans, 0, 2), complex)], []
    for index, kind in enumerate(kinds):
        at, ahead, size = paths[:, index, None], headings[:, index, None], random.uniform(0.8, 1.2)
        if kind == "cart":
            corners = CORNERS.real * random.uniform(0.4, 1.0) + 1j * CORNERS.imag * random.uniform(0.3, 0.7)
            edges.append(outline(at + ahead * corners))
            edge_owners += [index] * 4
            continue
        if kind == "round":  # also a long skirt
            centres, sizes = at, np.array([random.uniform(0.12, 0.42)])
        elif kind == "dog":
            centres, sizes = at + ahead * 0.22 * size * ACROSS, size * random.uniform(0.04, 0.1, 5)
        elif at_torsos:
            centres, sizes = (
                at + 1j * ahead * 0.13 * size * ACROSS,
                size * (random.uniform(0.11, 0.16) - random.uniform(0, 0.05) * ACROSS**2),
            )
            if random.random() < 0.6:
                arms = at + 0.5 * (legs[:, ::-1, index] - at) + 1j * ahead * size * np.array([0.28, -0.28])
                centres, sizes = np.hstack([centres, arms]), np.append(sizes, [0.04, 0.04])
        else:  # trousers flap, so each leg is two discs that shift
            flaps = random.normal(0, random.choice([0, 0.008, 0.015]), (scans, 4, 2)) @ (1, 1j)
            flaps *= abs(np.gradient(at, axis=0)) > 0.02
            centres = legs[:, :, index].repeat(2, axis=1) + flaps
            centres += ahead * random.choice([0, 0.02]) * np.array([1, -1, 1, -1])
            sizes = np.full(4, random.uniform(0.035, 0.085))
        discs.append(centres)
        radii.append(sizes)
        owners += [index] * len(sizes)
    return Movers(
        paths, np.hstack(discs), np.hstack(radii), np.hstack(edges), np.array(owners + edge_owners, int)
    )
