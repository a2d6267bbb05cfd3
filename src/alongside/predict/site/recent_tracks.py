"""From a tracker's reports, at any rate, to windows: a history, and the future that followed it."""

import math
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from alongside.checks import as_floats, check_number
from alongside.errors import AlongsideError
from alongside.predict.forecast import STEP, STEPS
from alongside.predict.history import OBSERVED, History
from alongside.predict.learned.views import Points
from alongside.predict.site.features import LONGEST_STAY, STAYS_WITHIN, WHOLE_HISTORY
from alongside.world.arrays import Floats, as_pairs

LONGEST_GAP = 1.3  # s across which a track is interpolated
JITTER, TOP_SPEED = 0.5, 4.0  # m and m/s: a longer jump is someone else, or a jump of the map's frame
SHORTEST_PAST = 3  # points of a window's history
WINDOW, KEPT = OBSERVED + STEPS, round(LONGEST_STAY / STEP)
LATEST = 1e11  # s; Unix time in milliseconds is larger
UNSEEN = complex(math.nan, math.nan)
ROBOT = ...  # the robot's id: no person has it, and a deep copy keeps it the same object


class ObservedWindows(NamedTuple):
    """The windows that one report has completed."""

    points: Points  # (windows, 8 + 12), NaN before the track began
    stays: Floats  # (windows,): the seconds for which each person had stayed in one place by the 8th point


class ResampledTrack:
    """One person's positions at the ticks, which are 0.4 s apart."""

    def __init__(self, time: float, position: complex) -> None:
        self.time, self.position = time, position  # of the last observation; the time is in ticks
        self.points, self.stays = list[complex](), list[float]()
        self.last_tick = math.ceil(time) - 1

    def leads_to(self, time: float, position: complex) -> bool:
        seconds = (time - self.time) * STEP
        return seconds <= LONGEST_GAP and abs(position - self.position) <= JITTER + TOP_SPEED * seconds

    def append(self, time: float, position: complex) -> None:
        """Interpolate the point of the next tick, which lies before this observation."""
        self.last_tick += 1
        fraction = (self.last_tick - self.time) / (time - self.time) if time > self.time else 1.0
        point, earlier = self.position + fraction * (position - self.position), reversed(self.points)
        steps = next(
            (n for n, one in enumerate(earlier) if abs(one - point) > STAYS_WITHIN), len(self.points)
        )
        self.points.append(point)
        self.stays.append(steps * STEP)
        del self.points[:-KEPT], self.stays[:-KEPT]

    def until(self, tick: int, count: int) -> list[complex]:
        """The `count` points that end at a tick."""
        end = len(self.points) + tick - self.last_tick
        return [self.points[at] if 0 <= at < len(self.points) else UNSEEN for at in range(end - count, end)]


class RecentTracks:
    """The tracks of the last seconds."""

    def __init__(self) -> None:
        self._start = self._time = -math.inf
        self._tracks: dict[Hashable, ResampledTrack] = {}
        self.tick = -1

    def add(
        self, time: float, people: Mapping[Any, ArrayLike], robot: ArrayLike | None
    ) -> ObservedWindows | None:
        """Add a report. After a pause, or if time has run backwards, every track begins anew."""
        check_number("time, in seconds,", time, -LATEST, LATEST)
        positions = _checked(people, robot)
        if not 0 <= time - self._time <= LONGEST_GAP:
            self._start, self._tracks, self.tick = time, {}, -1
        now, self._time = round((time - self._start) / STEP, 4), time
        points, stays = [], []
        for key, position in positions.items():
            track = self._tracks.get(key)
            if track is None or not track.leads_to(now, position):
                track = self._tracks[key] = ResampledTrack(now, position)
            while track.last_tick + 1 <= now:
                track.append(now, position)
                if len(track.points) >= SHORTEST_PAST + STEPS and key is not ROBOT:
                    points.append(track.until(track.last_tick, WINDOW))
                    stays.append(track.stays[-1 - STEPS])
            track.time, track.position = now, position
        if now >= self.tick + 1:
            self.tick = math.floor(now)
            self._tracks = {
                key: track
                for key, track in self._tracks.items()
                if self.tick - track.time
                < (STEPS + 1 if track.points else 1)  # they were someone's neighbour
            }
        return ObservedWindows(np.array(points), np.array(stays)) if points else None

    def in_hindsight(self) -> tuple[History, ObservedWindows]:
        """Everyone who was in view 4.8 s ago: their history then, and their window."""
        then = self.tick - STEPS
        tracks = [
            one
            for key, one in self._tracks.items()
            if key is not ROBOT and 0 <= one.last_tick - then < len(one.points)
        ]
        points = np.array([one.until(self.tick, WINDOW) for one in tracks], complex).reshape(-1, WINDOW)
        stays = np.array([one.stays[then - one.last_tick - 1] for one in tracks])
        robot = (
            as_pairs(np.array(self._tracks[ROBOT].until(then, OBSERVED))) if ROBOT in self._tracks else None
        )
        return History(as_pairs(points[:, :OBSERVED]), robot=robot), ObservedWindows(points, stays)

    def standing(self) -> Floats:
        """Rows of x, y and seconds, of those who have stayed in one place for longer than a history shows."""
        rows = [
            (one.position.real, one.position.imag, one.stays[-1])
            for key, one in self._tracks.items()
            if key is not ROBOT and one.points and one.stays[-1] > WHOLE_HISTORY
        ]
        return np.array(rows, float).reshape(-1, 3)


def _checked(people: Mapping[Any, ArrayLike], robot: ArrayLike | None) -> dict[Hashable, complex]:
    if not isinstance(people, Mapping):
        raise AlongsideError(f"people must map ids to (x, y), not be a {type(people).__name__}.")
    positions: dict[Hashable, complex] = {
        key: complex(*as_floats(f"The position of person {key!r}", position, ("x", "y")))
        for key, position in people.items()
    }
    if robot is not None:
        positions[ROBOT] = complex(*as_floats("robot", robot, ("x", "y")))
    return positions
