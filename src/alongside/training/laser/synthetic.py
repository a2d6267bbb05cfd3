"""Clips of a random scanner, with a real one's faults, that drives through a random place among people."""

import math

import numpy as np

from alongside.laser.scan import Beams, Points, Transform
from alongside.laser.scan_history import ScanHistory
from alongside.simulate.sensing.rays import cast
from alongside.training.laser.clips import STATIC, Clip
from alongside.training.laser.faults import add_faults
from alongside.training.laser.movers import Movers, free_spots, random_movers, walk, wander
from alongside.training.laser.places import random_place, scatter
from alongside.world.arrays import Floats, Ints


def synthetic_clip(random: np.random.Generator, scans: int = 30, following: bool = False) -> Clip:
    """With `following`, the robot follows one person outdoors."""
    times = np.arange(scans) / random.choice([5.5, 7.5, 7.5, 10, 10, 10, 15])
    spacing = math.radians(random.choice([0.25, 0.35, 0.35, 0.5, 0.7, 1.0]))
    view = math.radians(random.choice([180, 240, 270, 360]))
    angles = np.arange(-view / 2, view / 2 - 1e-6, spacing)
    is_moving = random.random() < 0.8 or following
    path, headings = walk(
        random, times, is_moving * random.uniform(0, 1.4), is_moving * random.uniform(0, 0.7)
    )
    yaws = headings + random.choice([0, 0, random.uniform(-3, 3)])
    yaws += is_moving * random.normal(0, random.choice([0, 0.003, 0.01]), scans)  # rough ground
    place, middle = random_place(random, path, "outdoors" if following else None), scans // 2
    beams = yaws[middle] + angles[0], spacing, len(angles)
    free, _ = cast(path[middle], *beams, place.edges.view(float), place.centres, place.radii)
    spots = free_spots(random, yaws[middle] + angles, free)
    movers = random_movers(random, times, path, headings, spots, following)

    # Glass, dark surfaces and what is just at the scanner's height come and go.
    statics = len(place.centres) + len(place.edges)
    unsteady = random.random(statics) < random.choice([0, 0.05, 0.2])
    shown = ~unsteady | (
        np.sin(times[:, None] * random.uniform(0, 9, statics) + 9 * random.random(statics)) > 0
    )
    # On rough ground the scanner pitches, and its beams strike the ground along a line.
    ground = (6 + wander(random, times, 3)).clip(1.5) + random.normal(0, 0.2, scans)  # m away
    ground += 99 * (random.random() > 0.08)  # mostly out of range
    across = scatter(random, 1, 1, 1) * (
        ground[:, None] + 1j * np.linspace(-6, 6, 41) + random.normal(0, 0.1, (scans, 41))
    )

    # Glass and mesh return only some of the beams.
    returned = np.where(random.random(16) < random.choice([0, 0, 0.3, 0.6]), random.uniform(0.03, 0.5, 16), 1)

    ranges, owners = np.empty((scans, len(angles))), np.empty((scans, len(angles)), int)
    radii = np.concatenate([movers.radii, place.radii])
    for row in range(scans):
        swayed = place.centres + place.swaying * (random.normal(size=(len(place.centres), 2)) @ (1, 1j))
        centres = np.concatenate([movers.centres[row], np.where(shown[row, : len(swayed)], swayed, np.nan)])
        strike = path[row] + np.column_stack([across[row, :-1], across[row, 1:]])
        edges = np.concatenate([movers.edges[row], place.edges[shown[row, len(swayed) :]], strike])
        ranges[row], hit = cast(
            path[row], yaws[row] + angles[0], spacing, len(angles), edges.view(float), centres, radii
        )
        owners[row] = _owners(movers, hit)
        runs = random.random(len(angles)).repeat(random.integers(1, 5))[: len(angles)]
        ranges[row, (hit < 0) & (owners[row] < 0) & (runs > returned[hit % len(returned)])] = np.inf
    add_faults(random, ranges, owners, spacing)
    return _as_clip(random, times, angles, ranges, owners, movers, path, yaws)


def with_movers(clip: Clip, random: np.random.Generator) -> Clip:
    """A real clip of an empty room, with simulated people in it. The scanner's path is from scan matching."""
    path, yaws = _matched_path(clip)
    middle, spacing = len(path) // 2, clip.angles[1] - clip.angles[0]
    spots = free_spots(random, yaws[middle] + clip.angles, clip.ranges[middle])
    movers, noise = random_movers(random, clip.times, path, yaws, spots), random.uniform(0.005, 0.025)
    ranges, owners = clip.ranges.copy(), clip.owners.copy()
    for row in range(len(path)):
        beams = yaws[row] + clip.angles[0], spacing, len(clip.angles)
        own, hit = cast(path[row], *beams, movers.edges[row].view(float), movers.centres[row], movers.radii)
        shown = own < ranges[row]
        ranges[row, shown], owners[row, shown] = random.normal(own[shown], noise), _owners(movers, hit[shown])
    return _as_clip(random, clip.times, clip.angles, ranges, owners, movers, path, yaws)


def _matched_path(clip: Clip) -> tuple[Points, Floats]:
    beams, history, poses = Beams(clip.angles), ScanHistory(), [Transform()]
    for time, ranges in zip(clip.times.tolist(), clip.ranges, strict=True):
        history.segments(time, scan := beams.scan(ranges, np.inf), None)
        history.store(scan, scan.ranges > 0)
        poses.append(poses[-1].then(history.step))
    path, turns = np.array(poses[1:]).T
    return path, np.unwrap(np.angle(turns))


def _owners(movers: Movers, hit: Ints) -> Ints:
    """The mover that each beam hit, or STATIC. The movers' discs and edges were given to `cast` first."""
    discs, edges = len(movers.radii), movers.edges.shape[1]
    index = np.where((-edges <= hit) & (hit < discs), np.where(hit < 0, discs - 1 - hit, hit), -1)
    return np.asarray(np.append(movers.owners, STATIC)[index])


def _as_clip(
    random: np.random.Generator,
    times: Floats,
    angles: Floats,
    ranges: Floats,
    owners: Ints,
    movers: Movers,
    path: Points,
    yaws: Floats,
) -> Clip:
    """Half of the clips have odometry, which may slip."""
    inward = np.exp(-1j * yaws)[:, None]
    slip = random.choice([0, 0.01, 0.03]) * (path[0] != path[-1])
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
