"""How a data set's robots move: Bi³'s Fig. 7 and NavWareSet's table. A run is one robot in one scene."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from alongside.analysis.robot_positions import NOBODY, cursors_for, nearest_robot, people_and_robots
from alongside.analysis.spread import Spread
from alongside.analysis.travel import Travel
from alongside.jit import kernel
from alongside.world.arrays import Floats, Ints
from alongside.world.resampling import Pieces, cut
from alongside.world.scene import Packed, Scene

BODIES = 0.4  # m, which NavWareSet takes off a distance between centres to get the clearance
PERSONAL_SPACE = 0.5  # m of clearance


@dataclass(frozen=True)
class RobotMotion:
    """Bi³'s Fig. 7: over the runs of one site and condition."""

    site: str | None
    condition: str | None
    runs: int
    min_distance: Spread  # m, between centres
    acceleration: Spread  # m/s², each run's mean
    velocity: Spread  # m/s, each run's mean
    path_efficiency: Spread  # over legs: the stretches between changes of goal, or gaps


@dataclass(frozen=True)
class RobotClearance:
    """NavWareSet's columns, from the points as recorded: over the runs of one site, condition and type."""

    site: str | None
    condition: str | None
    robot_type: str | None
    runs: int
    v_avg: float | None  # m/s: all the path over all the time
    pl_avg: float  # m
    psc: float  # %, the mean share of a run's points with someone in personal space, so lower is better
    dh_min: float | None  # m, the mean of each run's least clearance


class _Run(NamedTuple):
    robot_type: str | None
    min_distance: float  # not finite where unknown, like the next two
    acceleration: float
    velocity: float
    efficiencies: Floats
    length: float
    duration: float
    intrusion: float


def robot_profile(scenes: Iterable[Scene]) -> tuple[tuple[RobotMotion, ...], tuple[RobotClearance, ...]]:
    settings: dict[tuple[str | None, str | None], list[_Run]] = defaultdict(list)
    types: dict[tuple[str | None, str | None, str | None], list[_Run]] = defaultdict(list)
    for scene in scenes:
        for run in _runs(scene):
            settings[scene.meta.site, scene.meta.condition].append(run)
            types[scene.meta.site, scene.meta.condition, run.robot_type].append(run)
    return (
        tuple(_motion(*key, settings[key]) for key in sorted(settings, key=str)),
        tuple(_clearance(*key, types[key]) for key in sorted(types, key=str)),
    )


def _motion(site: str | None, condition: str | None, runs: list[_Run]) -> RobotMotion:
    return RobotMotion(
        site,
        condition,
        len(runs),
        min_distance=Spread.of([run.min_distance for run in runs]),
        acceleration=Spread.of([run.acceleration for run in runs]),
        velocity=Spread.of([run.velocity for run in runs]),
        path_efficiency=Spread.of(np.concatenate([run.efficiencies for run in runs])),
    )


def _clearance(site: str | None, condition: str | None, kind: str | None, runs: list[_Run]) -> RobotClearance:
    length, duration = sum(run.length for run in runs), sum(run.duration for run in runs)
    return RobotClearance(
        site,
        condition,
        kind,
        len(runs),
        v_avg=length / duration if duration else None,
        pl_avg=length / len(runs),
        psc=100 * sum(run.intrusion for run in runs) / len(runs),
        dh_min=Spread.of([max(run.min_distance - BODIES, 0) for run in runs]).mean,
    )


def _runs(scene: Scene) -> Iterator[_Run]:
    packed, (people, robots) = scene.packed, people_and_robots(scene)
    for robot in robots.tolist():
        pieces = cut(packed, np.array([robot]))
        travel, distances = (
            Travel(scene, scene.agents["agent"][robot]),
            _nearest_people(packed, robot, people),
        )
        (accelerations, weights), duration = travel.derivative(2), float(travel.durations.sum())
        yield _Run(
            robot_type=scene.agents["robot_type"][robot],
            min_distance=float(distances.min()),
            acceleration=float(np.average(accelerations, weights=weights)) if len(weights) else math.nan,
            velocity=travel.length / duration if duration else math.nan,
            efficiencies=np.array(travel.efficiencies()),
            length=_recorded_length(packed, pieces),
            duration=duration,
            intrusion=int(np.count_nonzero(distances - BODIES < PERSONAL_SPACE)) / len(distances),
        )


@kernel
def _recorded_length(packed: Packed, pieces: Pieces) -> float:
    x, y, length = packed.x, packed.y, 0.0
    for piece in range(len(pieces.start)):
        for row in range(pieces.start[piece] + 1, pieces.stop[piece]):
            length += math.sqrt((x[row] - x[row - 1]) ** 2 + (y[row] - y[row - 1]) ** 2)
    return length


@kernel
def _nearest_people(packed: Packed, robot: int, people: Ints) -> Floats:
    """The distance to the nearest person at each of the robot's points; infinite with nobody in view."""
    first, stop = packed.bounds[robot], packed.bounds[robot + 1]
    squared, time = np.full(stop - first, np.inf), packed.time[first:stop]
    for i, person in enumerate(people):
        enters, leaves = packed.time[packed.bounds[person]], packed.time[packed.bounds[person + 1] - 1]
        if enters <= time[-1] and leaves >= time[0]:
            cursor = cursors_for(packed, robot, people[i : i + 1])  # the search works either way round
            for row in range(np.searchsorted(time, enters), np.searchsorted(time, leaves, side="right")):
                seen, place = nearest_robot(packed, packed.time[first + row], 0j, cursor, False)
                if seen != NOBODY:
                    apart = (place.real - packed.x[first + row]) ** 2 + (
                        place.imag - packed.y[first + row]
                    ) ** 2
                    squared[row] = min(squared[row], apart)
    return np.sqrt(squared)
