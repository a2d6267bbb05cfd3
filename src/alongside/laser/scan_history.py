"""One scanner's recent scans and their poses, refined by scan matching, for features across time."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from alongside.laser.features import EARLIER_SCAN, LAGS, extract_features
from alongside.laser.scan import BINS, Points, Records, Scan, Singles, Transform
from alongside.laser.scan_matching import LANDMARK, find_landmarks, match
from alongside.laser.segments import find_segments
from alongside.world.arrays import Ints, Mask

STORE_PERIOD, STORED_SCANS = 0.085, 24  # the least s between stored scans, and their number
LONGEST_PAUSE = 1.0  # s without a scan, after which the earlier ones are of no use
MAX_SPEED, MAX_TURN_RATE = 5.0, 6.0  # m/s and rad/s; a faster change of pose is a jump of the localiser
ODOMETRY_ERROR, ODOMETRY_SLIP = 0.005, 0.05  # m or rad, and the fraction of the motion
ACCELERATION, TURN_ACCELERATION = 2.0, 4.0  # m/s² and rad/s², by which the motion may differ from the last
POOR_FIT, OTHER_YAWS = 0.4, (-0.13, 0.13)  # a poor match is tried again from these, in rad
KEYFRAME_DISTANCE = 0.06  # m plus rad of motion, after which a new keyframe is taken
MOTION_DECAY = 2.0  # s in which a motion that no scan confirms is forgotten


class Segments(NamedTuple):
    beams: Ints  # (segments, 4), as from `find_segments`
    centroids: Points
    features: Singles


class _StoredScan(NamedTuple):
    time: float
    pose: Transform  # in a frame of this history's own, which drifts slowly
    given: Transform | None  # as the caller had it
    row: int


class ScanHistory:
    """For each scan, call `segments` and then `store`."""

    def __init__(self) -> None:
        self._stored, self._by_bin = (
            deque[_StoredScan](maxlen=STORED_SCANS),
            np.zeros((STORED_SCANS, BINS), np.float32),
        )
        self._landmarks: Records = np.empty(0, LANDMARK)  # of the keyframe, to which new scans are matched
        self._keyframe, self._fit = Transform(), 0.0  # its pose, and how well the latest scan matched it
        self._now = _StoredScan(-math.inf, Transform(), None, 0)
        self._motion, self._duration = Transform(), 1.0  # since the last stored scan
        self.step = Transform()  # since the last scan

    @property
    def time(self) -> float:
        return self._now.time

    def segments(self, time: float, scan: Scan, given: Transform | None) -> Segments:
        """Match the scan to the keyframe, and return its segments with their features.

        `given` is the scanner's pose by odometry or a localiser, if there is one.
        """
        if time - self.time > LONGEST_PAUSE:
            self._stored.clear()
            self._motion = Transform()
        pose, fit, row = self._now.pose, 0.0, 0
        earlier = np.array([(-1, 0, 0, 1)] * len(LAGS), EARLIER_SCAN)
        if self._stored:
            last = self._stored[-1]
            pose, fit = self._match(time - last.time, scan, last, given)
            motion, row = last.pose.inverse().then(pose), (last.row + 1) % STORED_SCANS
            if time - last.time >= STORE_PERIOD:
                self._motion, self._duration = motion, time - last.time
            ages = time - np.array([one.time for one in self._stored])
            for lag, index in enumerate(abs(ages[:, None] - LAGS).argmin(axis=0).tolist()):
                then = self._stored[index]
                earlier[lag] = (then.row, ages[index] / LAGS[lag], *then.pose.inverse().then(pose))
        self.step, self._now = self._now.pose.inverse().then(pose), _StoredScan(time, pose, given, row)
        self._fit, found = fit, find_segments(scan.ranges, scan.points, scan.spacing)
        kept, centroids, features = extract_features(found, *scan, self._by_bin, earlier, fit)
        return Segments(found[kept], centroids, features)

    def store(self, scan: Scan, is_static: Mask) -> None:
        """Keep the scan that `segments` was given. Later scans are matched to its static points."""
        if not self._stored or self.time - self._stored[-1].time >= STORE_PERIOD:
            self._stored.append(self._now)
            self._by_bin[self._now.row] = scan.by_bin
            # A scanner that stands still keeps its keyframe. Otherwise the matches' errors would add up.
            moved = self._keyframe.inverse().then(self._now.pose)
            if abs(moved.origin) + abs(moved.yaw) > KEYFRAME_DISTANCE or self._fit < POOR_FIT:
                self._keyframe, has_pose = self._now.pose, self._now.given is not None
                self._landmarks = find_landmarks(scan.ranges, scan.points, is_static, has_pose)

    def _match(
        self, elapsed: float, scan: Scan, last: _StoredScan, given: Transform | None
    ) -> tuple[Transform, float]:
        """Return the scan's pose, and how well it fits the keyframe.

        Even odometry is corrected: one degree of error moves a post at 6 m by a leg's width.
        """
        prior = last.given.inverse().then(given) if last.given and given else None
        if prior and abs(prior.origin) < MAX_SPEED * elapsed and abs(prior.yaw) < MAX_TURN_RATE * elapsed:
            errors = [ODOMETRY_ERROR + ODOMETRY_SLIP * abs(part) for part in (prior.origin, prior.yaw)]
        else:
            prior = self._motion.scaled(elapsed / self._duration * math.exp(-elapsed / MOTION_DECAY))
            errors = [ODOMETRY_ERROR + rate * elapsed**2 for rate in (ACCELERATION, TURN_ACCELERATION)]
        if not len(self._landmarks):
            return last.pose.then(prior), 0.0
        prior = self._keyframe.inverse().then(last.pose).then(prior)
        now = find_landmarks(scan.ranges, scan.points, scan.ranges > 0, given is not None)
        origin, yaw, fit = match(now, self._landmarks, prior.origin, prior.yaw, *errors)
        for offset in OTHER_YAWS if fit < POOR_FIT and given is None else ():
            other = match(now, self._landmarks, prior.origin, prior.yaw + offset, *errors)
            if other[2] > fit + POOR_FIT / 2:
                origin, yaw, fit = other
        return self._keyframe.then(Transform.of(origin.real, origin.imag, yaw)), fit
