"""A clip is a few seconds of labelled laser scans. Each segment of a scan gives one training example."""

from typing import NamedTuple

import numpy as np

from alongside.laser.network import OFFSET_UNIT, VELOCITY_UNIT
from alongside.laser.scan import Beams, Points, Singles, Transform
from alongside.laser.scan_history import ScanHistory
from alongside.laser.segments import FIRST, LAST
from alongside.world.arrays import Floats, Ints

STATIC, UNKNOWN = -1, -2  # labels for a beam, besides the index of the person whom it hits


class Clip(NamedTuple):
    times: Floats  # (scans,)
    angles: Floats  # (beams,) evenly spaced
    ranges: Floats  # (scans, beams); infinite without a return
    owners: Ints  # (scans, beams)
    centres: Points  # (scans, people) in the scanner's frame; NaN where unknown
    velocities: Points  # likewise, over the ground
    poses: Floats | None = None  # (scans, 3) by odometry

    def behind(self, front: "Clip", turn: float) -> "Clip":
        """Paste in the one person of `front`, turned by `turn` radians. They move along with the scanner."""
        beams = np.round((self.angles - turn - front.angles[0]) / (front.angles[1] - front.angles[0]))
        inside, count = (beams >= 0) & (beams < len(front.angles)), min(len(self.times), len(front.times))
        beams = np.where(inside, beams, 0).astype(int)
        ranges, owners = front.ranges[:count, beams], front.owners[:count, beams]
        shown = inside & (owners >= 0) & (ranges < self.ranges[:count])
        unknown = np.full((count, 1), np.nan)
        return Clip(
            self.times[:count],
            self.angles,
            np.where(shown, ranges, self.ranges[:count]),
            np.where(shown, self.centres.shape[1], self.owners[:count]),
            np.hstack([self.centres[:count], front.centres[:count] * np.exp(1j * turn)]),
            np.hstack([self.velocities[:count], unknown]),
            self.poses,
        )


def examples(clip: Clip, random: np.random.Generator, static_kept: float) -> tuple[Singles, Singles]:
    """The segments' features and the network's targets, with NaN where a target is unknown.

    The targets are: is a person, the offset to their centre (2), and their velocity (2), with x along the
    beam. Only the fraction `static_kept` of static segments is kept.
    """
    beams, history, rows = Beams(clip.angles), ScanHistory(), []
    known = np.stack([clip.centres, clip.velocities], axis=-1)
    known = np.pad(known, ((0, 0), (0, 2), (0, 0)), constant_values=np.nan)  # for STATIC and UNKNOWN
    for index, time in enumerate(clip.times.tolist()):
        scan, owners = beams.scan(clip.ranges[index], np.inf), clip.owners[index, beams.order]
        pose = None if clip.poses is None else Transform.of(*clip.poses[index])
        segments = history.segments(time, scan, pose)
        history.store(scan, owners < 0)
        first, last = segments.beams[:, FIRST], segments.beams[:, LAST]
        owner = np.sort(owners[[first, (first + last) // 2, last]], axis=0)[1]
        rows.append((segments.features, segments.centroids, owner, known[index, owner]))
    features, centroids, owner, truth = map(np.concatenate, zip(*rows, strict=True))
    inward = np.exp(-1j * np.angle(centroids))
    offset, velocity = (truth[:, 0] - centroids) * inward / OFFSET_UNIT, truth[:, 1] * inward / VELOCITY_UNIT
    targets = np.column_stack([owner >= 0, offset.real, offset.imag, velocity.real, velocity.imag])
    kept = (owner >= 0) | ((owner == STATIC) & (random.random(len(owner)) < static_kept))
    return features[kept], targets[kept].astype(np.float32)
