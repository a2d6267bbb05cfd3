"""Summarising a data set, and comparing several."""

import json
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from itertools import combinations
from typing import Any

import numpy as np

from alongside.analysis.robot_positions import people_and_robots
from alongside.analysis.summary.crowd_profile import CrowdProfile, crowd_profile
from alongside.analysis.summary.influence import Influence, Responses, influence
from alongside.analysis.summary.rank_test import RankTest, rank_test
from alongside.analysis.summary.robot_profile import RobotClearance, RobotMotion, robot_profile
from alongside.errors import AlongsideError
from alongside.world.arrays import Floats
from alongside.world.resampling import cut
from alongside.world.scene import Scene

Dataset = Mapping[str, Scene] | Scene


@dataclass(frozen=True)
class Counts:
    """Agents without a point are not counted."""

    scenes: int
    people: int
    robots: int
    others: int
    points: int
    recorded_time: float  # s with anyone in view
    lowest_rate: float | None  # Hz, among the scenes' usual rates
    highest_rate: float | None
    gaps: int  # breaks within tracks
    left_out: dict[str, int]  # the sources' records that were not used, by reason


@dataclass(frozen=True)
class Summary:
    """What a data set holds, how its people and robots move, and how near they come to each other."""

    counts: Counts
    people: CrowdProfile
    influence: Influence
    responses: tuple[Responses, ...]
    robot_motion: tuple[RobotMotion, ...]
    robot_clearance: tuple[RobotClearance, ...]
    track_speeds: Floats = field(repr=False, compare=False)  # m/s, each person's mean

    def as_dict(self) -> dict[str, Any]:
        """Plain JSON values, without `track_speeds`."""
        values = asdict(self)
        del values["track_speeds"]
        return dict(json.loads(json.dumps(values)))


@dataclass(frozen=True)
class SpeedTest:
    """On one mean speed per track, since the points of a track are not independent."""

    first: str
    second: str
    test: RankTest


@dataclass(frozen=True)
class Comparison:
    """Data sets' summaries by name, with tests of whether their walking speeds differ."""

    summaries: dict[str, Summary]
    speed_tests: tuple[SpeedTest, ...]  # of each pair in which both have a speed

    def as_dict(self) -> dict[str, Any]:
        """Plain JSON values."""
        return {
            "datasets": {name: summary.as_dict() for name, summary in self.summaries.items()},
            "speed_tests": [
                {"first": t.first, "second": t.second} | asdict(t.test) for t in self.speed_tests
            ],
        }


def summarise(scenes: Dataset) -> Summary:
    """Measure a scene, or those that `read_scenes` gives. Responses to a robot are labelled if need be."""
    members = list(named_scenes(scenes).values())
    counts = _count(members)
    with ThreadPoolExecutor(1) as pool:
        crowd = pool.submit(crowd_profile, members)
        of_robots = *influence(members, counts.people), *robot_profile(members)
    people, track_speeds = crowd.result()
    track_speeds.flags.writeable = False
    return Summary(counts, people, *of_robots, track_speeds)


def compare_datasets(datasets: Mapping[str, Dataset]) -> Comparison:
    """Summarise one named data set or more, and test each pair's walking speeds."""
    if not isinstance(datasets, Mapping) or not datasets:
        raise AlongsideError("Give one data set or more by name, as in {'eth': read_scenes(path)}.")
    summaries = {name: summarise(scenes) for name, scenes in datasets.items()}
    tests = (
        SpeedTest(first, second, test)
        for first, second in combinations(summaries, 2)
        if (test := rank_test(summaries[first].track_speeds, summaries[second].track_speeds))
    )
    return Comparison(summaries, tuple(tests))


def named_scenes(scenes: Dataset) -> Mapping[str, Scene]:
    named = {"": scenes} if isinstance(scenes, Scene) else scenes
    if not (isinstance(named, Mapping) and named and all(isinstance(one, Scene) for one in named.values())):
        raise AlongsideError(
            "A data set must be a Scene, or one or more by name, as read_scenes(path) gives."
        )
    return named


def _count(scenes: list[Scene]) -> Counts:
    people = robots = agents = pieces = 0
    recorded_time, left_out = 0.0, Counter[str]()
    for scene in scenes:
        packed, (its_people, its_robots) = scene.packed, people_and_robots(scene)
        _, start, stop = cut(packed, np.arange(len(scene.agents)))
        people, robots, pieces = people + len(its_people), robots + len(its_robots), pieces + len(start)
        agents += int(np.count_nonzero(np.diff(packed.bounds)))
        recorded_time += _covered(packed.time[start], packed.time[stop - 1])
        left_out.update(scene.meta.left_out)
    rates = [1 / scene.packed.usual_step for scene in scenes if scene.packed.usual_step]
    return Counts(
        scenes=len(scenes),
        people=people,
        robots=robots,
        others=agents - people - robots,
        points=sum(len(scene.points) for scene in scenes),
        recorded_time=recorded_time,
        lowest_rate=min(rates, default=None),
        highest_rate=max(rates, default=None),
        gaps=pieces - agents,
        left_out=dict(left_out),
    )


def _covered(starts: Floats, ends: Floats) -> float:
    """The length of the union of spans. Pairing sorted starts with sorted ends leaves the union as it is."""
    starts, ends = np.sort(starts), np.sort(ends)
    return float((np.minimum(ends, np.append(starts[1:], np.inf)) - starts).sum())
