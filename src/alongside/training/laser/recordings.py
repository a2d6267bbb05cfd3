"""Clips from the training bags of Leigh, Pineau, Olmedo and Zhang's leg_tracker (ICRA 2015; BSD licence)."""

from pathlib import Path

import numpy as np

from alongside.formats.readers.bags.messages import open_bag
from alongside.formats.readers.bags.scans import read_scans
from alongside.training.laser.clips import STATIC, UNKNOWN, Clip
from alongside.world.arrays import Floats, Ints

PERIOD = 2 / 15  # s between the scans whose stamps were lost
ON_A_MARK, IN_FRONT = 0.25, 0.4  # m from a marked leg, and m before the background
WIDEST_STEP, LEG_DEPTH = 0.7, 0.045  # m
STEADY = 4.6  # m, beyond which the background of the demonstration flickers
HELD_OUT = 0.2  # of each recording, at its end: the tracker's thresholds were chosen there
SCANS = 30  # in a clip


def read_recordings(folder: Path) -> tuple[list[Clip], list[Clip]]:
    """Return the recordings of moving scanners in empty rooms, and those of fixed scanners among people."""
    empty = [_labelled(*one) for one in _scans(folder / "training" / "negative_2.bag")]
    people = [_marked(path) for path in sorted((folder / "training").glob("positive_*_extracted.bag"))]
    ((times, angles, ranges),) = _scans(folder / "demo_stationary_simple_environment.bag")
    in_front = ranges < np.quantile(np.minimum(ranges, 100), 0.25, axis=0) - IN_FRONT
    owners = np.where(in_front, np.where(ranges < STEADY, 0, UNKNOWN), STATIC)
    return empty, [*people, _labelled(times, angles, ranges, owners)]


def part(clip: Clip, rows: slice) -> Clip:
    known = clip.owners[rows], clip.centres[rows], clip.velocities[rows]
    return Clip(clip.times[rows], clip.angles, clip.ranges[rows], *known)


def split(recordings: list[Clip]) -> tuple[list[Clip], list[Clip]]:
    """Return each recording's start, for training, and its end, which is held out."""
    cuts = [(one, round(len(one.times) * (1 - HELD_OUT))) for one in recordings]
    return [part(one, slice(cut)) for one, cut in cuts], [part(one, slice(cut, None)) for one, cut in cuts]


def vary(clip: Clip, random: np.random.Generator, scale: float) -> Clip:
    """A random stretch: mirrored, played backwards, larger or smaller, coarser, slower or faster, noisier."""
    start = random.integers(len(clip.times) - SCANS + 1)
    clip = part(clip, slice(start, start + SCANS))
    skip = random.choice([1, 1, 1, 2, 3])
    rows, columns = (
        slice(None, None, random.choice([-1, 1])),
        slice(None, None, random.choice([-1, 1]) * skip),
    )
    scale **= random.uniform(-1, 1)
    ranges, centres = clip.ranges[rows, columns] * scale, clip.centres[rows] * scale
    return clip._replace(
        times=(clip.times - clip.times[0]) * random.uniform(0.7, 1.2),
        angles=clip.angles[::skip],
        ranges=ranges + random.normal(0, random.choice([0, 0, 0.005, 0.015]), ranges.shape),
        owners=clip.owners[rows, columns],
        centres=centres if columns.step > 0 else centres.conjugate(),
    )


def frozen(clip: Clip, random: np.random.Generator) -> Clip:
    """One scan over and over, as if its people stood still."""
    rows = np.full(len(clip.times), random.integers(len(clip.times)))
    ranges = clip.ranges[rows] + random.normal(0, 0.005, clip.ranges.shape)
    return clip._replace(ranges=ranges, owners=clip.owners[rows], centres=clip.centres[rows])


def _scans(path: Path) -> list[tuple[Floats, Floats, Floats]]:
    """Times, angles and ranges, for each topic."""
    with open_bag(path) as bag:
        by_topic = [[*read_scans(bag, [name])] for name, one in bag.topics.items() if "LaserScan" in one.type]
    found = []
    for scans in by_topic:
        ranges = np.array([scan.ranges for scan in scans])
        times = np.array([scan.stamp - scans[0].stamp for scan in scans]) / 1e9
        found.append((times, scans[0].angles, np.where(ranges > 0, ranges, np.inf)))
    return found


def _marked(path: Path) -> Clip:
    """Legs were marked in one sector alone, so the rest may hold people too."""
    ((_, angles, ranges),) = _scans(path)
    with open_bag(path) as bag:
        marks = [one.poses for _, _, one in bag.messages(["leg_cluster_positions"])]
    owners, points = np.full(ranges.shape, UNKNOWN), np.minimum(ranges, 100) * np.exp(1j * angles)
    clip = _labelled(np.arange(len(ranges), dtype=float) * PERIOD, angles, ranges, owners)
    for row, poses in enumerate(marks):
        legs = np.array([complex(pose.position.x, pose.position.y) for pose in poses])
        clip.owners[row, abs(points[row] - legs[:, None]).min(axis=0) < ON_A_MARK] = 0
        if len(legs) == 2 and abs(legs[0] - legs[1]) < WIDEST_STEP:  # the marks are on the legs' near sides
            clip.centres[row] = legs.mean() * (1 + LEG_DEPTH / abs(legs.mean()))
    return clip


def _labelled(times: Floats, angles: Floats, ranges: Floats, owners: Ints | int = STATIC) -> Clip:
    unknown = np.full((len(times), 1), np.nan, complex)
    return Clip(
        times, angles, ranges, np.broadcast_to(owners, ranges.shape).astype(int), unknown, unknown.copy()
    )
