"""The robot's track, from a marker on it or from its own log."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from alongside.capture.calibration import Calibration
from alongside.capture.opencv import cv2
from alongside.capture.video import Frame
from alongside.checks import as_floats, check_choice, check_count, check_number
from alongside.errors import AlongsideError
from alongside.world.arrays import Floats
from alongside.world.scene import Scene

FAMILIES = {name.removeprefix("DICT_").lower(): name for name in dir(cv2.aruco) if name.startswith("DICT_")}
UNIX_TIME = 10**17  # ns; a clock that reads more did not start with the video
TOP_SPEED, SLACK = 5.0, 0.3  # m/s and m; a detection that no robot could reach is of something else


@dataclass(frozen=True)
class Marker:
    """An ArUco marker or AprilTag that lies flat on the robot's middle, with its top edge to the front."""

    id: int
    height: float  # m above the floor
    family: str = "4x4_50"

    def __post_init__(self) -> None:
        check_choice("The marker's family", self.family, FAMILIES)
        check_count("The marker's id", self.id, 0, len(self._finder.getDictionary().bytesList) - 1)
        check_number("The marker's height", self.height, 0, 5)

    @cached_property
    def _finder(self) -> Any:
        parameters = cv2.aruco.DetectorParameters()
        parameters.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
        family = cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, FAMILIES[self.family]))
        return cv2.aruco.ArucoDetector(family, parameters)

    def find(self, frame: Frame) -> Floats:
        """(1, 8) with its corners' pixels, clockwise from the front left; (0, 8) unless it is seen once."""
        corners, ids, _ = self._finder.detectMarkers(frame.pixels(grey=True))
        own = [one for one, number in zip(corners, np.ravel(ids), strict=False) if number == self.id]
        return np.array(own if len(own) == 1 else [], np.float64).reshape(-1, 8)

    def lowered(self, points: Floats, calibration: Calibration) -> Floats:
        """Remove parallax: a raised marker is seen against the floor behind it, but is nearer the camera."""
        if not self.height:
            return points
        *below, altitude = calibration.viewpoint()
        if altitude <= self.height:
            raise AlongsideError(f"The marker must be below the camera, which is {altitude:.2f} m high.")
        return np.asarray(below + (points - below) * (1 - self.height / altitude))

    def track(self, marks: Floats, calibration: Calibration) -> pl.DataFrame:
        floor = self.lowered(calibration.to_floor(marks[:, 1:].reshape(-1, 2)), calibration)
        time, corners = marks[:, 0], (floor @ [1, 1j]).reshape(-1, 4)
        place = corners.mean(axis=1)
        is_step = np.abs(np.diff(place)) < TOP_SPEED * np.diff(time) + SLACK
        kept = (np.r_[False, is_step] | np.r_[is_step, False])[: len(time)]
        yaw = np.angle(corners @ [1, 1, -1, -1])
        return pl.DataFrame({"time": time, "x": place.real, "y": place.imag, "yaw": yaw}).filter(kept)


@dataclass(frozen=True)
class RobotLog:
    """The robot's own record of its poses: the robot of a scene, or its only agent."""

    scene: Scene
    offset: float | None = None  # s; the time in the video at which the robot's track begins
    origin: tuple[float, ...] = (0, 0, 0)  # x, y and yaw of the log's frame on the calibration's floor

    def __post_init__(self) -> None:
        as_floats("The robot's origin", self.origin, ("x", "y", "yaw"))
        if self.offset is not None:
            check_number("The robot's offset", self.offset, -1e9, 1e9)

    def track(self) -> pl.DataFrame:
        agents, source = self.scene.agents, self.scene.meta.source or "The robot's log"
        robots = agents.filter((pl.col("kind") == "robot") | (len(agents) == 1))["agent"]
        if len(robots) != 1:
            raise AlongsideError(
                f"{source} has {len(robots)} robots among {len(agents)} agents. Save a scene that has "
                "one, with data convert --robot."
            )
        track = self.scene.tracks.filter(pl.col("agent") == robots[0])
        if self.offset is not None:
            shift = self.offset - track["time"][0]
        elif self.scene.start_ns > UNIX_TIME:
            raise AlongsideError(
                f"{source} has a clock, and the video has none. Give the time in the video at which the log "
                "begins, with --robot-offset (offset=)."
            )
        else:
            shift = self.scene.start_ns / 1e9
        x, y, turn = self.origin
        place = complex(x, y) + np.exp(1j * turn) * (track.select("x", "y").to_numpy() @ [1, 1j])
        yaw = {"yaw": (pl.col("yaw") + turn + np.pi) % (2 * np.pi) - np.pi} if "yaw" in track else {}
        return track.select(pl.col("time") + shift, x=place.real, y=place.imag, **yaw)
