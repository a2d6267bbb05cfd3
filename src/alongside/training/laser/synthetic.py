"""Clips of a random scanner, with a real one's faults, that drives through a random place among people."""

import math

import numpy as np

from alongside.simulate.sensing.rays import cast
from alongside.training.laser.clips import STATIC, Clip
from alongside.training.laser.movers import random_movers, walk, wander
from alongside.training.laser.places import random_place, scatter
from alongside.world.arrays import Floats, Ints, Mask


def synthetic_clip(random: np.random.Generator, scans: int = 30) -> Clip:
    times = np.arange(scans) / random.choice([5.5, 7.5, 7.5, 10, 10, 10, 15])
    spacing = math.radians(random.choice([0.25, 0.35, 0.35, 0.5, 0.7, 1.0]))
    view = math.radians(random.choice([180, 240, 270, 360]))
    angles = np.arange(-view / 2, view / 2 - 1e-6, spacing)
    is_moving = random.random() < 0.8
    path, headings = walk(
        random, times, is_moving * random.uniform(0, 1.4), is_moving * random.uniform(0, 0.7)
    )
    yaws = headings + random.choice([0, 0, random.uniform(-3, 3)])
    yaws += is_moving * random.normal(0, random.choice([0, 0.003, 0.01]), scans)  # rough ground
    place, movers = random_place(random, path), random_movers(random, times, path, headings)

    # Glass, dark surfaces and what is just at the scanner's height come and go.
    statics = len(place.centres) + len(place.edges)
    unsteady = random.random(statics) < random.choice([0, 0.05, 0.2])
    shown = ~unsteady | (
        np.sin(times[:, None] * random.uniform(0, 9, statics) + 9 * random.random(statics)) > 0
    )
    # On rough ground the scanner pitches, and its beams strike the ground along a line.
    ground = (
        (6 + wander(random, times, 3)).clip(1.5)
        + random.normal(0, 0.2, scans)
        + 99 * (random.random() > 0.08)
    )
    across = scatter(random, 1, 1, 1) * (
        ground[:, None] + 1j * np.linspace(-6, 6, 41) + random.normal(0, 0.1, (scans, 41))
    )

    ranges, owners = np.empty((scans, len(angles))), np.empty((scans, len(angles)), int)
    radii, discs = np.concatenate([movers.radii, place.radii]), len(movers.radii)
    for row in range(scans):
        swayed = place.centres + place.swaying * (random.normal(size=(len(place.centres), 2)) @ (1, 1j))
        centres = np.concatenate([movers.centres[row], np.where(shown[row, : len(swayed)], swayed, np.nan)])
        strike = path[row] + np.column_stack([across[row, :-1], across[row, 1:]])
        edges = np.concatenate([movers.edges[row], place.edges[shown[row, len(swayed) :]], strike])
        ranges[row], hit = cast(
            path[row], yaws[row] + angles[0], spacing, len(angles), edges.view(float), centres, radii
        )
        owner_of = np.full(len(centres) + len(edges), STATIC)  # edges count from the end
        owner_of[:discs], owner_of[::-1][: movers.edges.shape[1]] = (
            movers.owners[:discs],
            movers.owners[discs:],
        )
        owners[row] = owner_of[hit]
    add_faults(random, ranges, owners, spacing)

    inward = np.exp(-1j * yaws)[:, None]
    slip = random.choice([0, 0.01, 0.03]) * is_moving
    odometry = np.column_stack([part + wander(random, times, slip) for part in (path.real, path.imag, yaws)])
    return Clip(
        times,
        angles,
        ranges,
        np.where(ranges < np.inf, owners, STATIC),
        (movers.paths - path[:, None]) * inward,
        np.gradient(movers.paths, times, axis=0) * inward,
        odometry if random.random() < 0.5 else None,
    )


def add_faults(random: np.random.Generator, ranges: Floats, owners: Ints, spacing: float) -> None:
    def chance(*choices: float) -> Mask:
        return np.asarray(random.random(ranges.shape, np.float32) < random.choice(choices))

    # A scanner that is not level cuts things at other heights as it moves, so they seem to shift.
    bearings = spacing * np.arange(ranges.shape[1])
    ranges += random.choice([0, 0, 0.02, 0.05]) * np.sin(
        random.uniform(1, 8) * bearings + random.uniform(0, 7)
    )
    ranges[ranges > random.choice([5.6, 8, 12, 30])] = np.inf
    for side in (1, -1) if random.random() < 0.6 else ():  # a beam on an edge gives a range in between
        beside = np.roll(ranges, side, axis=1)
        mixed = (beside + 0.1 < ranges) & chance(0.2, 0.5)
        gaps = np.minimum(ranges[mixed] - beside[mixed], 1.0)
        ranges[mixed] = beside[mixed] + gaps * random.random(len(gaps)) ** 3
        owners[mixed] = np.where(
            ranges[mixed] - beside[mixed] < 0.15, np.roll(owners, side, axis=1)[mixed], STATIC
        )
    ranges[chance(0, 0, 0.01, 0.05, 0.15)] = np.inf
    sunlight = chance(0, 0, 0, 0, 0.001, 0.01)
    sunlight |= np.roll(sunlight, 1, axis=1) & chance(0, 0.5)
    ranges[sunlight], owners[sunlight] = random.uniform(0.1, 6, sunlight.sum()), STATIC
    for _ in range(random.poisson(0.5)):  # parts of the robot itself
        start, distance = random.integers(ranges.shape[1]), random.uniform(0.08, 0.4)
        beams = slice(start, start + round(random.uniform(0.02, 0.1) / distance / spacing))
        ranges[:, beams], owners[:, beams] = distance, STATIC
    ranges += random.choice([0.001, 0.005, 0.01, 0.01, 0.02, 0.03]) * random.standard_normal(ranges.shape)
