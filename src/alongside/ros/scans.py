"""People from the scans themselves, for a robot that has no tracker. The other returns stay obstacles."""

import math

import numpy as np

from alongside.errors import AlongsideError
from alongside.laser import LaserTracker
from alongside.laser.scan import LEVEL
from alongside.ros.config import Config
from alongside.ros.connection import Received
from alongside.ros.messages import StopError, header_of, scan_beams
from alongside.ros.people import PeopleReport
from alongside.ros.reading import MessageReader, Reading, planar_pose
from alongside.world.arrays import Floats
from alongside.world.workspace import Workspace


class ScanTracker:
    def __init__(self, config: Config, reader: MessageReader) -> None:
        self._config, self._reader, self._tracker = config, reader, LaserTracker()
        angles = np.linspace(-math.pi, math.pi, 360, endpoint=False)
        for step in range(3):  # compiles the kernels now, before the robot moves
            self._tracker.update(
                step / 10, np.where(abs(angles) < 0.05, 1.0, 2 + angles / 9), angles, (0, 0, 0)
            )
        self.forget()

    @property
    def obstacles(self) -> Floats:
        return self._tracker.obstacles

    def use_map(self, workspace: Workspace | None) -> None:
        if workspace is not self._tracker.workspace:
            self._tracker.workspace = workspace

    def forget(self) -> None:
        self._tracker.reset()
        self.report = PeopleReport({}, -math.inf)

    def read(self, received: Received, now: float) -> Reading:
        (frame, stamp), tracker = header_of(received.message), self._tracker
        ranges, angles = scan_beams(received.message)
        stamp = self._reader.measured_at(stamp, now, self._config.timeouts.scan)
        to_world = self._reader.frames.to_world(frame, stamp)
        if abs(up := float(to_world[2, 2])) < LEVEL:
            raise StopError(
                f"{frame} is tilted, and people are found only in level scans; check its transform"
            )
        try:
            people = tracker.update(
                stamp, ranges, angles, planar_pose(to_world), scanner=received.topic, upside_down=up < 0
            )
        except AlongsideError as error:
            self.forget()
            raise StopError(f"the tracker cannot use it: {error}") from None
        velocities, covariances = tracker.velocities, tracker.covariances
        estimates = {str(key): (np.array(velocities[key]), covariances[key]) for key in people}
        self.report = PeopleReport(
            {str(key): position for key, position in people.items()},
            max(self.report.stamp, min(stamp, now)),
            estimates if self._config.use_velocities else {},
        )
        return Reading(min(stamp, now))
