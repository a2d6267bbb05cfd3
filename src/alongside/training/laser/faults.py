"""A real scanner's faults, added to a clip's ranges."""

import numpy as np

from alongside.training.laser.clips import STATIC, Clip
from alongside.world.arrays import Floats, Ints, Mask


def add_faults(random: np.random.Generator, ranges: Floats, owners: Ints, spacing: float) -> None:
    """In place: tilt, a range limit, mixed returns, dropouts, sunlight, the robot's own body, and noise."""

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


def darken(clip: Clip, random: np.random.Generator) -> Clip:
    """Drop whole objects from single scans, as when dark cloth returns too little light from a leg."""
    jumps = abs(np.diff(np.minimum(clip.ranges, 99), axis=1, prepend=0)) > 0.08
    objects = jumps.cumsum().reshape(jumps.shape)
    chances = np.where(clip.owners >= 0, random.uniform(0.1, 0.6), random.uniform(0, 0.2))
    lost = random.random(objects.max() + 1)[objects] < chances
    lost |= (jumps | np.roll(jumps, -1, axis=1)) & (random.random(jumps.shape) < random.random())  # its rim
    ranges, owners = np.where(lost, np.inf, clip.ranges), np.where(lost, STATIC, clip.owners)
    return clip._replace(ranges=ranges, owners=owners)
