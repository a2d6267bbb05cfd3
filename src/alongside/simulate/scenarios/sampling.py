"""From a scenario's people entries to the people of one episode.

Everything random is drawn here, before the episode, so that every controller meets the same people.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from alongside.errors import AlongsideError
from alongside.forces import ForceModel
from alongside.routes import Routes
from alongside.simulate.crowd_entry import draw_speeds
from alongside.simulate.population import PersonSpec
from alongside.simulate.scenarios.floor import jittered
from alongside.simulate.scenarios.tables import PeopleTable
from alongside.world.arrays import Floats
from alongside.world.robot import Point

ELBOW_ROOM = 0.2  # m between companions who set out abreast


@dataclass(frozen=True)
class Entry:
    place: str  # in the file, for messages
    name: str
    table: PeopleTable
    model: ForceModel | None  # None for ORCA
    responses: Mapping[str, float]  # probabilities; empty if there is no robot, or the model has no responses
    ignore_robot: float  # the chance for each person or group

    def check(self, routes: Routes) -> None:
        routes.check_room("start", self.table.origin, must_fit=True)
        if (self.table.spacing or math.inf) < 2 * routes.radius:
            raise AlongsideError(f"spacing is between centres, and must be {2 * routes.radius:g} m or more.")
        for goal in self.table.stops:
            routes.check(self.table.origin, goal, must_fit=True)
        if self.table.response and not (self.model and self.model.acts("robot")):
            raise AlongsideError(
                f"response does not apply to the model {self.model.name if self.model else 'orca'}, to which "
                "the robot is an obstacle. Leave it out, or use srfm or neurosfm."
            )

    def expected(self, until: float) -> float:
        """How many people it brings, on average."""
        rate, since = self.table.rate, self.table.start_time[0]
        return self.table.count * (rate * (until - since) if rate else 1)


class PeopleSampler:
    def __init__(self, routes: Routes, until: float, robot: tuple[Point, float] | None) -> None:
        """`robot` is the robot's start and radius."""
        self._routes, self._until = routes, until
        # x, y and the least distance of those who are there at the start
        self._taken: Floats = np.array([(*robot[0], robot[1] + routes.radius)] if robot else np.empty((0, 3)))

    def specs(self, entry: Entry, random: np.random.Generator) -> list[PersonSpec]:
        table, specs = entry.table, list[PersonSpec]()
        size = table.count if table.group else 1
        (heeding,) = random.spawn(1)  # its own stream, so that this chance changes nothing else about people
        numbered = table.count > 1 or table.rate
        for party, time in enumerate(self._times(table, random), 1):
            speed = draw_speeds(random, 1).item()
            speed = random.uniform(*table.speed) if table.speed else speed
            response = _draw(entry.responses, random.random())
            goals = [next(jittered(self._routes, goal, table.jitter, random)) for goal in table.stops]
            ignores = heeding.random() < entry.ignore_robot
            offsets = self._abreast(table, size)
            for offset, start in zip(offsets, self._starts(entry, offsets, time, random), strict=True):
                stops = [self._beside(goal, offset, table.origin) for goal in goals] or [start]
                spec = PersonSpec(
                    name=f"{entry.name}/{len(specs) + 1}" if numbered else entry.name,
                    model=entry.model,
                    start_time=time,
                    start=start,
                    goals=np.array(stops),
                    pauses=table.pause,
                    loop=table.loop,
                    leave=table.leave or bool(table.rate),
                    speed=speed,
                    group=f"{entry.name}/{party}" if table.group else None,
                    response=None if ignores else response,
                    seed=int(random.integers(2**63)),
                    ignores_robot=ignores,
                )
                specs.append(spec)
        return specs

    def _times(self, table: PeopleTable, random: np.random.Generator) -> Iterator[float]:
        """When each person or group enters. A stream's are a Poisson process."""
        parties = 1 if table.group else table.count
        if table.rate is None:
            yield from random.uniform(*table.start_time, parties).tolist()
            return
        time = random.uniform(*table.start_time)
        while (time := time + random.exponential(1 / table.rate)) < self._until:
            yield from [time] * parties

    def _abreast(self, table: PeopleTable, size: int) -> Floats:
        dx, dy = np.subtract(table.stops[0], table.origin) if table.stops else (1, 0)
        heading, apart = math.atan2(dy, dx), table.spacing or 2 * self._routes.radius + ELBOW_ROOM
        return np.outer(apart * (np.arange(size) - (size - 1) / 2), (-math.sin(heading), math.cos(heading)))

    def _starts(self, entry: Entry, offsets: Floats, time: float, random: np.random.Generator) -> Floats:
        """Starts that are clear of the others who are there at first, if the jitter leaves room."""
        table = entry.table
        together = time <= 0 and not table.rate
        for middle in jittered(self._routes, table.origin, table.jitter, random):
            starts = np.array([self._beside(middle, offset, table.origin) for offset in offsets])
            apart = np.linalg.norm(starts[:, None] - self._taken[:, :2], axis=2)
            if not together or (apart >= self._taken[:, 2]).all():
                break
        else:
            if not table.stops:  # those with a goal wait for their turn instead
                raise AlongsideError(
                    f"{entry.place}: There is no room for everyone to stand. Move start, or widen jitter."
                )
        if together:
            self._taken = np.vstack([self._taken, np.insert(starts, 2, 2 * self._routes.radius, axis=1)])
        return starts

    def _beside(self, middle: Floats, offset: Floats, origin: Point) -> Floats:
        return (
            middle + offset
            if offset.any() and self._routes.connected((middle + offset)[None], origin)[0]
            else middle
        )


def _draw(shares: Mapping[str, float], chance: float) -> str | None:
    ends = np.cumsum(list(shares.values()))
    return list(shares)[ends.searchsorted(chance * ends[-1], side="right")] if shares else None
