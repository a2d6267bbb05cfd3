"""An agent's body along its track: a disc, or a rectangle that turns with its yaw."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import shapely

from alongside.analysis.thresholds import Thresholds
from alongside.checks import check_positive
from alongside.errors import AlongsideError
from alongside.world.arrays import Floats, Mask, as_pairs
from alongside.world.robot import Robot
from alongside.world.scene import Scene
from alongside.world.workspace import Workspace

FOOTPRINT = ("footprint_length", "footprint_width")  # columns of `Scene.agents`, in metres
CORNERS = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])


class Body(NamedTuple):
    """All points within `radius` of a rectangle. A disc's rectangle is a point; a footprint's radius is 0."""

    centres: Floats  # (points, 2)
    yaws: Floats  # (points,)
    radius: float
    half_sides: tuple[float, float] = (0.0, 0.0)

    @classmethod
    def of_robot(cls, robot: Robot, poses: Floats) -> "Body":
        if robot.footprint is None:
            return cls(poses[:, :2], poses[:, 2], robot.radius)
        return cls(poses[:, :2], poses[:, 2], 0.0, (robot.footprint[0] / 2, robot.footprint[1] / 2))

    def during(self, rows: Any) -> "Body":
        return self._replace(centres=self.centres[rows], yaws=self.yaws[rows])

    def corners(self) -> Floats:
        """(points, 4, 2), counter-clockwise."""
        turned = (CORNERS * self.half_sides) @ (1, 1j) * np.exp(1j * self.yaws)[:, None]
        return self.centres[:, None] + as_pairs(turned)

    def gaps_to_discs(self, centres: Floats, radius: float | Floats) -> Floats:
        """Distances between edges, negative in an overlap. A single body pose or disc is broadcast."""
        if not any(self.half_sides):
            return np.asarray(np.hypot(*(centres - self.centres).T) - self.radius - radius)
        beyond = np.abs(self._in_own_frame(centres - self.centres)) - self.half_sides
        return np.asarray(np.hypot(*np.maximum(beyond, 0).T) + np.minimum(beyond.max(axis=1), 0) - radius)

    def gaps_to(self, other: "Body") -> Floats:
        if not any(other.half_sides):
            return self.gaps_to_discs(other.centres, other.radius)
        if not any(self.half_sides):
            return other.gaps_to(self)
        apart = shapely.distance(shapely.polygons(self.corners()), shapely.polygons(other.corners()))
        return np.where(apart > 0, apart, -1e-9)  # the depth of two rectangles' overlap is not measured

    def wall_gaps(self, workspace: Workspace) -> Floats:
        """The distance from its edge to the nearest wall, and 0 in contact."""
        if not any(self.half_sides):
            return np.maximum(workspace.clearance(self.centres) - self.radius, 0)
        return workspace.clearance_of(np.asarray(shapely.polygons(self.corners())))

    def times_to_contact(self, centres: Floats, velocities: Floats, radius: float) -> Floats:
        """Seconds until discs that keep their relative `velocities` touch it; infinite if they never do.

        Each centre is cast as a ray at the body grown by `radius`: four corner discs and two boxes.
        """
        offsets, velocities = self._in_own_frame(centres - self.centres), self._in_own_frame(velocities)
        reach, a, found = self.radius + radius, (velocities**2).sum(axis=1), np.full(len(centres), np.inf)
        is_rectangle = any(self.half_sides)
        with np.errstate(divide="ignore", invalid="ignore"):
            for corner in CORNERS[: 4 if is_rectangle else 1] * self.half_sides:
                b, c = ((offsets - corner) * velocities).sum(axis=1), ((offsets - corner) ** 2).sum(axis=1)
                found = np.fmin(
                    found, np.where(b < 0, (-b - np.sqrt(b * b - a * (c - reach**2))) / a, np.inf)
                )
            for box in (self.half_sides + reach * np.eye(2)) if is_rectangle else ():
                near, far = np.sort([(-box - offsets) / velocities, (box - offsets) / velocities], axis=0)
                enters = near.max(axis=1)
                meets: Mask = (enters <= far.min(axis=1)) & (enters >= 0)
                found = np.fmin(found, np.where(meets, enters, np.inf))
        return np.where(self.gaps_to_discs(centres, radius) <= 0, 0.0, found)

    def _in_own_frame(self, vectors: Floats) -> Floats:
        return as_pairs(vectors @ (1, 1j) * np.exp(-1j * self.yaws)) if any(self.half_sides) else vectors


def body_of(
    scene: Scene, agent: Mapping[str, Any], times: Floats, centres: Floats, limits: Thresholds
) -> Body:
    """The body of a row of `scene.agents`, which is at `centres` at `times`."""
    is_robot, sides = agent["kind"] == "robot", [agent.get(name) for name in FOOTPRINT]
    if sides == [None, None]:
        if not (is_robot and limits.robot_footprint):
            usual = limits.robot_radius if is_robot else limits.person_radius
            return Body(centres, np.zeros(len(times)), usual if agent["radius"] is None else agent["radius"])
        sides = list(limits.robot_footprint)
    for name, side in zip(FOOTPRINT, sides, strict=True):
        check_positive(f"The {name} of {agent['agent']!r}", side)
    track = scene.tracks.filter(agent=agent["agent"])
    if "yaw" not in track.columns or not len(known := track.drop_nulls("yaw")):
        raise AlongsideError(f"{agent['agent']!r} has a footprint but no yaw. Add one, or give it a radius.")
    yaws = np.interp(times, known["time"], np.unwrap(known["yaw"]))
    return Body(centres, yaws, 0.0, (float(sides[0] or 0) / 2, float(sides[1] or 0) / 2))


def with_footprint(agents: pl.DataFrame, robot: Robot | None) -> pl.DataFrame:
    """`Scene.agents` with the footprint of its robot, if that has one."""
    if robot is None or robot.footprint is None:
        return agents
    sides = zip(FOOTPRINT, robot.footprint, strict=True)
    return agents.with_columns(pl.when(kind="robot").then(side).alias(name) for name, side in sides)
