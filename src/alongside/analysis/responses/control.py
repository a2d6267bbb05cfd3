"""Choosing control recordings: those without a robot, which show how people walk at a site anyway."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import shapely

from alongside.analysis.robot_positions import people_and_robots
from alongside.errors import AlongsideError
from alongside.world.meta import Step
from alongside.world.scene import Scene

OVERLAP = 0.3  # of the two areas in which people walk, as intersection over union
MOST_POINTS = 100_000  # of one control, or of one scene with a ghost


def find_controls(scenes: Sequence[Scene], given: Sequence[Scene] = ()) -> list[list[Scene]]:
    """Each scene's controls: those `given`, or else the robot-free `scenes` of the same site and area."""
    if given:
        check_control(given)
        return [list(map(excerpt, given))] * len(scenes)
    members = [tuple(map(len, people_and_robots(scene))) for scene in scenes]
    plain = [
        excerpt(scene)
        for scene, (people, robots) in zip(scenes, members, strict=True)
        if people and not robots
    ]
    areas, found = np.array(list(map(_area, plain))), []
    for scene, (people, robots) in zip(scenes, members, strict=True):
        overlaps = _overlap(_area(scene), areas) if plain and people and robots else [0.0] * len(plain)
        pairs = zip(plain, overlaps, strict=True)
        found.append(
            [one for one, overlap in pairs if overlap >= OVERLAP and one.meta.site == scene.meta.site]
        )
    return found


def check_control(scenes: Sequence[Scene]) -> None:
    for scene in scenes:
        people, robots = people_and_robots(scene)
        if len(robots) or not len(people):
            fault = "a robot" if len(robots) else "nobody"
            raise AlongsideError(
                f"The control {scene.meta.source or 'scene'} has {fault}. It must have only people."
            )


def excerpt(scene: Scene, start: float = 0.5) -> Scene:
    """A stretch of time with at most MOST_POINTS: the earliest if `start` is 0, the latest if it is 1."""
    time = scene.packed.time
    if len(time) <= MOST_POINTS:
        return scene
    first = int(start * (len(time) - MOST_POINTS))
    low, high = np.partition(time, [first, first + MOST_POINTS - 1])[[first, first + MOST_POINTS - 1]]
    is_kept = (time >= low) & (time <= high)
    counts = np.bincount(scene.owners()[is_kept], minlength=len(scene.agents))
    points, agents = scene.points.filter(is_kept), scene.agents.filter(pl.Series(counts > 0))
    return scene.with_points(Step(name="excerpt"), points, agents, counts[counts > 0])


def _area(scene: Scene) -> shapely.Polygon:
    """The box round its people, with a metre to spare so that a straight walk has an area too."""
    is_person = scene.is_a("person")[scene.owners()]
    x, y = scene.packed.x[is_person], scene.packed.y[is_person]
    return shapely.box(float(x.min() - 1), float(y.min() - 1), float(x.max() + 1), float(y.max() + 1))


def _overlap(area: shapely.Polygon, others: np.ndarray) -> list[float]:
    return list(shapely.area(shapely.intersection(area, others)) / shapely.area(shapely.union(area, others)))
