"""What route-finding remembers of earlier scans.

Without it, a robot that turns away from a closed door would lose sight of it, and turn back.
"""

import math

import numpy as np

from alongside.plan.global_path.local_map import LocalMap
from alongside.plan.global_path.region_graph import RegionGraph
from alongside.world.arrays import Floats, Ints, Mask
from alongside.world.robot import Pose, Robot

SECTORS = 180
AHEAD = math.radians(60)  # to either side, within which a robot that turns is taken to see
DEPTH = 0.15  # m behind a return, up to which it replaces what was there
GRAIN, MOST_POINTS = 0.05, 10_000  # m between the points kept, and their number
BESIDE_LINK = 1.5  # m from a link's end
LASTS = 200.0  # m that the robot could have driven


class ObstacleMemory:
    def __init__(self, robot: Robot, graph: RegionGraph | None) -> None:
        self._graph, self._lasts = graph, LASTS / robot.max_speed
        bearings = (np.arange(SECTORS) + 0.5) * math.tau / SECTORS - math.pi
        self._in_view = (abs(bearings) < AHEAD) | robot.holonomic
        self._closed_at = np.full(len(graph.ends) if graph else 0, -np.inf)
        self._is_taken = np.zeros(len(self._closed_at), np.bool_)  # links that someone stands in
        self.seen_at = -math.inf
        self._range = 0.0  # of the farthest return so far
        self.points: Floats = np.empty((0, 2))
        self._times = np.empty(0)

    def see(self, time: float, pose: Pose, scan: Floats) -> None:
        """Keep the scan, and of the older points those that it could not have seen."""
        sectors, ranges = _polar(scan, pose)
        self.seen_at, self._range = time, ranges.max(initial=self._range)
        depths = np.full(SECTORS, np.inf)
        np.minimum.at(depths, sectors, ranges + DEPTH)
        depths = np.where(np.isfinite(depths), depths, self._in_view * self._range)
        sectors, ranges = _polar(self.points, pose)
        hidden = (ranges > depths[sectors]) & (self._times > time - self._lasts)
        points = np.concatenate([scan, self.points[hidden]])
        times = np.append(np.full(len(scan), time), self._times[hidden])
        grains = np.floor(points / GRAIN).astype(np.int64) @ (1, 1 << 32)
        kept = np.sort(np.unique(grains, return_index=True)[1])[:MOST_POINTS]
        self.points, self._times = points[kept], times[kept]

    def closed_links(self, time: float, local_map: LocalMap, standing: Floats) -> Mask:
        """The region graph's links that led out of the robot's reach when they were last on the local map."""
        assert self._graph
        places, first = self._graph.places, self._graph.first_link
        near = np.flatnonzero(abs(places[:, 0] - local_map.middle[0]) < local_map.half)
        near = near[local_map.holds(places[near])]
        state = np.zeros(len(places), np.int8)  # 0 off the local map, 1 out of reach, 2 within it
        state[near] = 1 + local_map.reaches(places[near])
        counts = first[near + 1] - first[near]
        links = np.arange(counts.sum()) + np.repeat(first[near + 1] - counts.cumsum(), counts)
        starts, ends = np.repeat(near, counts), self._graph.ends[links]
        both = state[starts] * state[ends]
        self._closed_at[links[both == 2]] = time
        # Both ends of a closed door may be within reach by way of another, so the link itself must be free.
        # A link may bend round a wall, so that is asked only if it was closed, or someone stands by it.
        is_by_someone = _is_beside(places[ends], standing)
        again = (both == 4) & ((self._closed_at[links] > -np.inf) | is_by_someone)
        a, b = places[starts[again]], places[ends[again]]
        is_free = np.all([local_map.reaches(a + part * (b - a)) for part in (0.25, 0.5, 0.75)], axis=0)
        self._closed_at[links[again][is_free]] = -np.inf
        self._is_taken[links[again]] = ~is_free
        taken = np.flatnonzero(self._is_taken)
        self._is_taken[taken] = _is_beside(places[self._graph.ends[taken]], standing)
        return (self._closed_at > time - self._lasts) | self._is_taken


def _is_beside(places: Floats, people: Floats) -> Mask:
    return np.asarray((abs((places @ (1, 1j))[:, None] - people @ (1, 1j)) < BESIDE_LINK).any(axis=1))


def _polar(points: Floats, pose: Pose) -> tuple[Ints, Floats]:
    offsets = ((points - pose[:2]) @ (1, 1j)) * np.exp(-1j * pose[2])
    return ((np.angle(offsets) / math.tau + 0.5) * SECTORS).astype(np.intp) % SECTORS, abs(offsets)
