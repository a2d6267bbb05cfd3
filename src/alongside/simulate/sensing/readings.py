"""What the controller is told at each tick: its estimated pose, and the latest report that has arrived."""

import cmath
import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from alongside.laser import LaserTracker
from alongside.simulate.sensing.scanner import LaserScan, Scanner
from alongside.simulate.sensing.settings import EXACT, Sensing
from alongside.simulate.sensing.tracker import PeopleTracker
from alongside.world.arrays import Floats, as_pairs
from alongside.world.robot import Command, Point, Pose
from alongside.world.timeline import EPSILON
from alongside.world.workspace import NO_EDGES, Workspace


class Reading(NamedTuple):
    time: float  # s; negative while the robot watches before the episode
    pose: Pose  # the robot's estimate
    people: dict[str, list[float]]  # ids to (x, y)
    seen_at: float  # s, the time at which `people` was true
    velocity: Command | None  # in the form of a command, if the base reports it
    obstacles: Floats | None = None  # (points, 2): the scan's points that are not on `people`
    velocities: dict[str, Point] | None = None  # of `people`, by the laser tracker
    scan: LaserScan | None = None  # taken at `seen_at`


class _Report(NamedTuple):
    time: float
    people: dict[str, list[float]]
    obstacles: Floats | None = None
    velocities: dict[str, Point] | None = None
    scan: LaserScan | None = None


class Sensors:
    def __init__(
        self, sensing: Sensing, ids: Sequence[str], workspace: Workspace | None, tick: float, seed: int
    ) -> None:
        self._sensing, self._ids, self._tick, self._is_exact = sensing, ids, tick, sensing == EXACT
        walls = workspace.edges if workspace and sensing.walls_hide else NO_EDGES
        self._tracker = PeopleTracker(sensing, ids, walls, seed)
        if sensing.beam_spacing:
            self._scanner, self._laser = Scanner(sensing, len(ids), walls, seed), LaserTracker(workspace)
        self._period = max(1 / (sensing.report_rate or math.inf), tick)
        self._due = -sensing.lead_ticks(tick) * tick  # when the next report is made
        self._reports = deque[_Report]()  # the latest that has arrived, and those still on their way
        self._random = np.random.default_rng([seed, 4])
        self._drifts = bool(sensing.position_error or sensing.yaw_error or sensing.pose_jump_rate)
        self._drifts &= workspace is not None or not sensing.exact_pose_without_walls
        self._spread = np.array([sensing.position_error, sensing.position_error, sensing.yaw_error])
        self._error = self._spread * self._random.standard_normal(3)  # of x, y and yaw

    def read(self, time: float, pose: Pose, velocity: Command, people: Floats) -> Reading:
        """Call it at every tick with the truth. `people` has NaN for those who are absent."""
        if self._is_exact:
            pairs = zip(self._ids, people.tolist(), strict=True)
            return Reading(time, pose, {one: xy for one, xy in pairs if not math.isnan(xy[0])}, time, None)
        sensing, reports, estimate = self._sensing, self._reports, self._estimate(pose)
        if time >= self._due - EPSILON:
            self._due += self._period
            make_report = self._from_scan if sensing.beam_spacing else self._from_truth
            reports.append(make_report(time, pose, estimate, people))
        while len(reports) > 1 and reports[1].time + sensing.latency <= time + EPSILON:
            reports.popleft()
        report, reported = reports[0], velocity if sensing.reports_velocity else None
        return Reading(time, estimate, report.people, report.time, reported, *report[2:])

    def _from_truth(self, time: float, pose: Pose, estimate: Pose, people: Floats) -> _Report:
        ids, positions = self._tracker.report(time, self._period, pose, people)
        if self._drifts:  # people are measured from the robot, so they share the error of its pose
            turned = (positions - pose[:2]) @ (1, 1j) * cmath.rect(1, self._error[2])
            positions = as_pairs(turned) + estimate[:2]
        return _Report(time, dict(zip(ids, positions.tolist(), strict=True)))

    def _from_scan(self, time: float, pose: Pose, estimate: Pose, people: Floats) -> _Report:
        scan = self._scanner.scan(time, pose, people)
        found = {f"#{key}": list(at) for key, at in self._laser.update(time, *scan, estimate).items()}
        velocities = dict(zip(found, self._laser.velocities.values(), strict=True))
        return _Report(time, found, self._laser.obstacles, velocities, scan)

    def _estimate(self, pose: Pose) -> Pose:
        """The pose plus localisation error: an Ornstein-Uhlenbeck process, with jumps that decay alike."""
        if not self._drifts:
            return pose
        sensing, kept = self._sensing, math.exp(-self._tick / self._sensing.drift_time)
        self._error = kept * self._error + math.sqrt(1 - kept**2) * self._spread * self._random.normal(size=3)
        if self._random.random() < sensing.pose_jump_rate * self._tick:
            jump = cmath.rect(sensing.pose_jump, self._random.uniform(0, math.tau))
            self._error += (jump.real, jump.imag, 0)
        x, y, yaw = (pose + self._error).tolist()
        return x, y, math.remainder(yaw, math.tau)
