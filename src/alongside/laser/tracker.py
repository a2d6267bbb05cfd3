"""`LaserTracker`: check a scan, find the people in it, and follow them."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from alongside.checks import as_floats, check_number
from alongside.errors import AlongsideError
from alongside.jit import kernel
from alongside.laser.map_walls import MapWalls
from alongside.laser.network import LOG_ODDS, detect, forward, shipped_layers
from alongside.laser.scan import Beams, Points, Records, Scan, Transform
from alongside.laser.scan_history import LONGEST_PAUSE, ScanHistory
from alongside.laser.segments import FIRST, LAST, MAX_RANGE
from alongside.laser.tracks import TRACK, update_tracks
from alongside.world.arrays import Floats, Ints, Mask, as_array, as_pairs
from alongside.world.robot import Point, Pose
from alongside.world.workspace import Workspace, check_workspace

LATEST = 1e11  # s; Unix time in milliseconds is larger
MOST_SCANNERS = 32
REPORTED_UNSEEN = 0.25  # s for which someone is still reported without a detection
NOT_STATIC = 1.5  # log-odds above which a segment is left out of scan matching
MAP_PENALTY = 5.0  # log-odds, for a detection at a wall of the map


@dataclass
class _Scanner:
    beams: Beams
    history: ScanHistory = field(default_factory=ScanHistory)
    obstacles: Points = field(default_factory=lambda: np.empty(0, complex))  # in the tracks' frame


class LaserTracker:
    """Finds and follows people, and anything else that moves, in the scans of one or more 2D lidars.

    `workspace` is a map, which may be replaced later. Returns at its walls are hardly ever taken for people.
    """

    def __init__(self, workspace: Workspace | None = None) -> None:
        self.workspace, self._layers = workspace, shipped_layers()
        self.reset()

    @property
    def workspace(self) -> Workspace | None:
        return self._walls.workspace if self._walls else None

    @workspace.setter
    def workspace(self, workspace: Workspace | None) -> None:
        check_workspace("workspace", workspace)
        self._walls = MapWalls(workspace) if workspace else None

    @property
    def obstacles(self) -> Floats:
        """(points, 2): the returns that are not on a person, from each scanner's latest scan within 1 s."""
        recent = [one for one in self._scanners.values() if self._time - one.history.time <= LONGEST_PAUSE]
        return as_pairs(self._output.apply(np.concatenate([[], *(one.obstacles for one in recent)])))

    @property
    def pose(self) -> Pose:
        """The robot's latest pose: as given, or else by scan matching, from (0, 0, 0) at the first scan."""
        return self._robot.pose

    @property
    def velocities(self) -> dict[int, Point]:
        """The reported people's velocities over the ground, in the same frame as their positions."""
        return self._by_id(self._output.turn * self._reported["velocity"])

    @property
    def covariances(self) -> dict[int, Floats]:
        """The 4 by 4 covariance of each reported person's (x, y, vx, vy)."""
        rows = self._reported[["id", "pp", "pv", "vv"]].tolist()
        return {
            key: np.array([[pp, 0, pv, 0], [0, pp, 0, pv], [pv, 0, vv, 0], [0, pv, 0, vv]])
            for key, pp, pv, vv in rows
        }

    def reset(self) -> None:
        """Forget the people, the scans and the time."""
        self._scanners: dict[Hashable, _Scanner] = {}
        self._tracks: Records = np.zeros(0, TRACK)
        self._reported = self._tracks
        self._time, self._last_id, self._has_pose = -math.inf, 0, False
        self._robot = Transform()  # in the frame in which the tracks are kept
        self._output = Transform()  # from that frame to the caller's

    def update(
        self,
        time: float,
        ranges: ArrayLike,
        angles: ArrayLike,
        pose: ArrayLike | None = None,
        *,
        scanner: Hashable = None,
        mount: ArrayLike = (0.0, 0.0, 0.0),
        upside_down: bool = False,
        max_range: float = math.inf,
    ) -> dict[int, Point]:
        """Take one scan, and return everyone's id and (x, y): in the world given a `pose`, else on the robot.

        `pose` is the robot's (x, y, yaw) at `time`, and `mount` is the scanner's on the robot. A range that
        is NaN, infinite, 0, or `max_range` or more, is no return. `scanner` names one of several.
        """
        check_number("time, in seconds,", time, -LATEST, LATEST)
        if max_range != math.inf:
            check_number("max_range", max_range, 0.1)
        on_robot = Transform.of(*as_floats("mount", mount, ("x", "y", "yaw")))
        given = None if pose is None else Transform.of(*as_floats("pose", pose, ("x", "y", "yaw")))
        self._check_sequence(time := float(time), scanner, given is not None)
        own, scan = self._read(scanner, ranges, angles, upside_down, max_range)

        since_own, elapsed = time - own.history.time, max(time - self._time, 0.0)
        segments = own.history.segments(time, scan, given and given.then(on_robot))
        if given is None and 0 < since_own < math.inf:
            # Move the robot as this scanner has moved, but only for the time since any scanner's last scan.
            step = on_robot.then(own.history.step).then(on_robot.inverse())
            self._robot = self._robot.then(step.scaled(elapsed / since_own))
        self._time, self._has_pose, self._robot = max(time, self._time), bool(given), given or self._robot
        self._output = Transform() if given else self._robot.inverse()
        scanner_pose = self._robot.then(on_robot)

        outputs = forward(segments.features, self._layers)
        detections, owners = detect(outputs, segments.centroids, *scanner_pose)
        if self._walls and len(detections):
            detections["score"] -= MAP_PENALTY * self._walls.are_at_walls(detections["position"])
        self._tracks, ids, self._last_id = update_tracks(
            self._tracks, detections, self._time, elapsed, self._last_id
        )
        on_people = np.append(ids, 0)[owners] > 0
        may_move = on_people | (outputs[:, LOG_ODDS] > NOT_STATIC)
        own.history.store(scan, beams_outside(segments.beams, may_move, scan.ranges))
        is_obstacle = beams_outside(segments.beams, on_people, scan.ranges)
        own.obstacles = scanner_pose.apply(scan.points[is_obstacle])

        tracks = self._tracks
        self._reported = tracks[(tracks["id"] > 0) & (tracks["seen_at"] >= self._time - REPORTED_UNSEEN)]
        return self._by_id(self._output.apply(self._reported["position"]))

    def _check_sequence(self, time: float, scanner: Hashable, has_pose: bool) -> None:
        """Scans of different scanners may arrive a little out of order."""
        own = self._scanners.get(scanner)
        if time < (last := max(own.history.time if own else -math.inf, self._time - LONGEST_PAUSE)):
            raise AlongsideError(
                f"Time ran backwards, from {last} to {time} s. After a restart, call reset()."
            )
        if self._scanners and has_pose != self._has_pose:
            raise AlongsideError("Give a pose with every scan or with none. To change over, call reset().")
        if self._walls and not has_pose:
            raise AlongsideError("A tracker with a workspace needs the robot's pose in it. Give pose=.")
        if not own and len(self._scanners) == MOST_SCANNERS:
            raise AlongsideError(
                f"The limit is {MOST_SCANNERS} scanners. Give each the same name every time."
            )

    def _read(
        self, name: Hashable, ranges: ArrayLike, angles: ArrayLike, upside_down: bool, max_range: float
    ) -> tuple[_Scanner, Scan]:
        own, bearings = self._scanners.get(name), as_array("angles", angles, ("beams",))
        bearings = -bearings if upside_down else bearings
        beams = own.beams if own and np.array_equal(own.beams.angles, bearings) else Beams(bearings)
        scan = beams.scan(ranges, max_range)
        own = self._scanners[name] = own or _Scanner(beams)
        own.beams = beams
        return own, scan

    def _by_id(self, values: Points) -> dict[int, Point]:
        pairs = zip(self._reported["id"].tolist(), values.tolist(), strict=True)
        return {key: (value.real, value.imag) for key, value in pairs}


@kernel
def beams_outside(segments: Ints, chosen: Mask, ranges: Floats) -> Mask:
    """The beams with a return that are in none of the chosen segments."""
    outside = ranges < math.inf
    for index in range(len(segments)):
        for beam in range(segments[index, FIRST], segments[index, LAST] + 1 if chosen[index] else 0):
            outside[beam] &= ranges[beam] > MAX_RANGE
    return outside
