"""One person's glasses, and results that combine their streams. Times are those of the shared timeline."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from alongside.capture.aria.camera import GLASSES_FROM_EYES, USUAL_FRAME, Camera
from alongside.capture.aria.clocks import TimelineClock
from alongside.capture.aria.mps import Gaze, Hands, read_points
from alongside.capture.aria.trajectory import Trajectory
from alongside.errors import AlongsideError
from alongside.world.arrays import Floats
from alongside.world.transforms.matrices import inverse, moved

if TYPE_CHECKING:
    from alongside.capture.aria.vrs import Vrs

USUAL_DEPTH = 1.0  # m, where the eyes give none
Part = TypeVar("Part")


class Rays(NamedTuple):
    """Gaze in the world."""

    time: Floats
    origins: Floats  # (n, 3), between the eyes
    directions: Floats  # (n, 3), of length 1
    depths: Floats  # m, NaN where unknown


@dataclass(frozen=True, eq=False)
class Wearer:
    name: str
    clock: TimelineClock
    trajectory: Trajectory | None = None
    gaze: Gaze | None = None
    hands: Hands | None = None
    camera: Camera | None = None
    vrs: "Vrs | None" = None
    files: Mapping[str, Path] = field(default_factory=dict)  # those that are used, by kind

    @property
    def glasses_from_eyes(self) -> Floats:
        return self.vrs.glasses_from_eyes if self.vrs else GLASSES_FROM_EYES[USUAL_FRAME]

    def span(self) -> tuple[float, float]:
        """The first and last time of any stream, by the glasses' own clock."""
        times = [part.time for part in (self.trajectory, self.gaze, self.hands) if part]
        times += [self.vrs.frame_times] if self.vrs else []
        return min(one[0] for one in times), max(one[-1] for one in times)

    def poses(self, times: Floats) -> Floats:
        """(n, 4, 4): world from glasses, NaN where they were not tracked."""
        return self.needs(self.trajectory, "trajectory").at(self.clock.to_own(times))

    def camera_poses(self, times: Floats) -> Floats:
        return self.poses(times) @ self.needs(self.camera, "calibration").glasses_from_camera

    def gaze_in_picture(self) -> Floats:
        """(n, 3): time, and x and y as fractions of the upright picture. Gaze outside it is left out."""
        gaze, camera = self.needs(self.gaze, "gaze"), self.needs(self.camera, "calibration")
        points = gaze.directions * np.nan_to_num(gaze.depths, nan=USUAL_DEPTH)[:, None]
        fractions = camera.project(
            moved(inverse(camera.glasses_from_camera) @ self.glasses_from_eyes, points)
        )
        return np.column_stack([self.clock.to_timeline(gaze.time), fractions])[np.isfinite(fractions[:, 0])]

    def gaze_rays(self) -> Rays:
        """The gaze in the world frame, at those samples at which the glasses were tracked."""
        gaze = self.needs(self.gaze, "gaze")
        eyes = self.needs(self.trajectory, "trajectory").at(gaze.time) @ self.glasses_from_eyes
        directions = np.einsum("nij,nj->ni", eyes[:, :3, :3], gaze.directions)
        parts = self.clock.to_timeline(gaze.time), eyes[:, :3, 3], directions, gaze.depths
        return Rays(*(part[np.isfinite(eyes[:, 0, 0])] for part in parts))

    def hands_in_world(self) -> Hands:
        hands = self.needs(self.hands, "hands")
        poses = self.needs(self.trajectory, "trajectory").at(hands.time)
        landmarks = moved(poses[:, None, None], hands.landmarks)
        return Hands(self.clock.to_timeline(hands.time), landmarks, hands.confidence)

    def points(self) -> Floats:
        """The confident points of the world that the trajectory is in."""
        return self._points

    @cached_property
    def _points(self) -> Floats:
        graph = self.needs(self.trajectory, "trajectory").graphs[0]
        return read_points(self.needs(self.files.get("points"), "point cloud"), graph=graph)

    def needs(self, part: Part | None, name: str) -> Part:
        """Return `part`, or raise an error that says that it is missing."""
        if part is None:
            raise AlongsideError(
                f"No {name} was found for {self.name}. Give the whole MPS folder, and the VRS file beside it."
            )
        return part
