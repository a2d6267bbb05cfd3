"""Laser scans from a ray caster of their own, not from the one that made the training data."""

import math

import numpy as np

ALL_ROUND = np.radians(np.arange(-180, 180, 0.5))
POSTS = [(2 - 2.5j, 0.05), (4 + 3j, 0.15), (-3 + 1j, 0.02), (-2 - 2j, 0.3)]


def ranges_of(discs, pose=(0, 0, 0), angles=ALL_ROUND, room=True):
    """Of discs (centre, radius), in a room of 14 × 9 m with posts."""
    origin, beams = complex(*pose[:2]), np.exp(1j * (angles + pose[2] + 1e-9))
    to_x, to_y = (np.sign(beams.real) * 7 - origin.real), (np.sign(beams.imag) * 4.5 - origin.imag)
    ranges = np.minimum(to_x / beams.real, to_y / beams.imag) if room else np.full(len(beams), np.inf)
    for centre, radius in discs + POSTS * room:
        seen = (centre - origin) / beams
        hit = (abs(seen.imag) < radius) & (seen.real > 0)
        ranges[hit] = np.minimum(ranges[hit], seen.real[hit] - np.sqrt(radius**2 - seen.imag[hit] ** 2))
    return ranges + np.random.default_rng(int(1e3 * abs(origin + sum(at for at, _ in discs)))).normal(
        0, 0.01, len(beams)
    )


def legs(at, velocity, time):
    ahead = velocity / abs(velocity) if velocity else 1
    offset = ahead * (0.25 * bool(velocity) * math.sin(6 * time) + 0.1j)
    return [(at + offset, 0.06), (at - offset, 0.06)]
