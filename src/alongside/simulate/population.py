"""The people of a scenario file's episode: they enter, go from goal to goal, pause and leave."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from alongside.forces import ForceModel
from alongside.simulate.movers import ForceMover, Move, Mover, MoverSetup, OrcaMover
from alongside.simulate.replay import GRACE
from alongside.world.arrays import Floats
from alongside.world.robot import Point
from alongside.world.timeline import EPSILON, Snapshots

ARRIVAL = 0.4  # m from a goal
PARKED, BESIDE = 0.05, 0.1  # m/s of a robot that stands, and m of gap to someone who has come up to it
ENTRY_TIME_GAP = 1.0  # s of the robot's travel, within which nobody appears


@dataclass(frozen=True)
class PersonSpec:
    name: str
    model: ForceModel | None  # None for ORCA
    start_time: float  # s; below 0 for those who set out before the robot
    start: Floats
    goals: Floats  # (goals, 2)
    pauses: Point  # the least and most seconds at each goal
    loop: bool
    leave: bool  # after the last goal
    speed: float
    group: str | None
    response: str | None
    seed: int  # for the pauses
    ignores_robot: bool = False

    @property
    def mover(self) -> tuple[ForceModel | None, bool]:
        """People with the same key are moved by one `Mover`."""
        return self.model, self.ignores_robot


class Population:
    """Everyone in an episode. The rows of the simulated `specs` come first, then the recorded people's."""

    def __init__(
        self,
        specs: Sequence[PersonSpec],
        recorded: Sequence[Snapshots],
        setup: MoverSetup,
        robot_at: Point | None,
        lead: int = 0,
    ) -> None:
        """`recorded` begins `lead` ticks before the episode, and `earlier` reaches back as far."""
        self._lead, self._earlier = lead, dict[int, Floats]()
        self._specs, self._recorded, self._setup = specs, recorded, setup
        self.ids = [spec.name for spec in specs] + [agent for seen in recorded for agent in seen.agents]
        unknown = [None] * (len(self.ids) - len(specs))
        self.traits = {key: [getattr(spec, key) for spec in specs] + unknown for key in ("response", "group")}
        if any(spec.ignores_robot for spec in specs):
            self.traits["ignores_robot"] = [spec.ignores_robot for spec in specs] + unknown
        self._states = np.full((len(self.ids), 4), np.nan)  # x, y, vx, vy
        self._goals = np.full((len(self.ids), 2), np.nan)
        self.counts = np.ones(len(self.ids), np.bool_)  # whether touching them is a contact
        self._goals_reached = [0] * len(specs)
        self._moves_on = np.full(len(specs), np.nan)  # s; NaN while under way, infinite to stay for good
        self._movers = dict[tuple[ForceModel | None, bool], tuple[Mover, list[int]]]()
        for model, ignores in dict.fromkeys(spec.mover for spec in specs):
            own = setup._replace(seed=setup.seed + ignores * 2**32)
            self._movers[model, ignores] = ForceMover(model, own) if model else OrcaMover(own), []
        self._coming = deque(sorted(range(len(specs)), key=lambda row: specs[row].start_time))
        self._waiting = list[int]()
        self._ticks = min([0, *(math.ceil(spec.start_time / setup.tick - EPSILON) for spec in specs)])
        standing = robot_at and (robot_at, robot_at)
        self._settle(standing)
        while self._ticks < 0:
            if self._ticks >= -lead:
                self._earlier[-self._ticks] = self.positions
            self._step(standing)

    def earlier(self, ticks: int) -> Floats:
        """Everyone's positions `ticks` before the episode. Those who start at 0 s stand at their starts."""
        count, before = len(self._specs), self._earlier.get(ticks, np.full_like(self.positions, np.nan))
        waiting = np.array([abs(spec.start_time) < self._setup.tick for spec in self._specs], np.bool_)
        simulated = np.where(waiting[:, None], self.positions[:count], before[:count])
        return np.vstack([simulated, *(seen.positions[self._lead - ticks] for seen in self._recorded)])

    def advance(self, robot_from: Point, robot_to: Point) -> bool:
        """Advance by one tick, given the robot's move in it. Return whether the robot then touches anyone."""
        self._step(None if math.isnan(robot_to[0]) else (robot_from, robot_to))
        reach = self._setup.robot_radius + self._setup.person_radius
        return bool((self.counts & (np.linalg.norm(self.positions - robot_to, axis=1) < reach)).any())

    @property
    def _time(self) -> float:
        return self._ticks * self._setup.tick + EPSILON

    def _step(self, robot: Move | None) -> None:
        before = self._states.copy()
        for (_, ignores), (mover, rows) in self._movers.items():
            if rows:
                others = np.isfinite(before[:, 0])
                others[rows] = False
                heeded = None if ignores else robot
                self._states[rows] = mover.step(before[rows], self._goals[rows], before[others], heeded)
        self._ticks += 1
        self._settle(robot)

    def _settle(self, robot: Move | None) -> None:
        """Between two ticks: replay the recordings, advance people's goals, and let new people enter."""
        self._replay()
        self._move_on(robot)
        while self._coming and self._specs[self._coming[0]].start_time <= self._time:
            self._waiting.append(self._coming.popleft())
        self._waiting = [row for row in self._waiting if not self._enter(row, robot)]
        self.positions, self.goals = self._states[:, :2].copy(), self._goals.copy()

    def _replay(self) -> None:
        first, tick = len(self._specs), self._ticks + self._lead
        for agents, positions, in_view_for in self._recorded if self._ticks >= 0 else ():
            rows, first = slice(first, first + len(agents)), first + len(agents)
            stride = positions[min(tick + 1, len(positions) - 1)] - positions[tick]
            self._states[rows] = np.hstack([positions[tick], np.nan_to_num(stride) / self._setup.tick])
            self.counts[rows] = in_view_for[tick] >= GRACE - EPSILON

    def _at_goal(self, robot: Move | None) -> NDArray[np.bool_]:
        """Reaching a robot that stands on the goal counts too, or each might wait for the other forever."""
        setup, count = self._setup, len(self._specs)
        positions, goals = self._states[:count, :2], self._goals[:count]
        near: NDArray[np.bool_] = np.linalg.norm(positions - goals, axis=1) < ARRIVAL
        if robot and math.dist(*robot) < PARKED * setup.tick:
            reach = setup.robot_radius + setup.person_radius
            taken = np.linalg.norm(goals - robot[1], axis=1) < reach
            near |= taken & (np.linalg.norm(positions - robot[1], axis=1) < reach + BESIDE)
        return near

    def _move_on(self, robot: Move | None) -> None:
        for row in np.flatnonzero(self._at_goal(robot) & np.isnan(self._moves_on)).tolist():
            spec = self._specs[row]
            least, most = spec.pauses
            pause = (
                least
                if least == most
                else np.random.default_rng([spec.seed, self._goals_reached[row]]).uniform(least, most)
            )
            self._moves_on[row] = self._time + pause
        for row in np.flatnonzero(self._moves_on <= self._time + EPSILON).tolist():
            spec, self._moves_on[row] = self._specs[row], np.inf
            self._goals_reached[row] += 1
            if spec.loop or self._goals_reached[row] < len(spec.goals):
                self._goals[row], self._moves_on[row] = (
                    spec.goals[self._goals_reached[row] % len(spec.goals)],
                    np.nan,
                )
            elif spec.leave:
                mover, rows = self._movers[spec.mover]
                mover.remove(rows.index(row))
                rows.remove(row)
                self._states[row] = self._goals[row] = np.nan

    def _enter(self, row: int, robot: Move | None) -> bool:
        """Add a person unless their start is occupied or too near the robot. Return whether they entered."""
        spec, setup = self._specs[row], self._setup
        ahead = ENTRY_TIME_GAP * math.dist(*robot) / setup.tick if robot else 0
        keep_off = setup.robot_radius + setup.person_radius + ahead
        taken = np.linalg.norm(self._states[:, :2] - spec.start, axis=1) < 2 * setup.person_radius - EPSILON
        if taken.any() or (robot and math.dist(spec.start, robot[1]) < keep_off):
            return False
        mover, rows = self._movers[spec.mover]
        mover.add(spec.start, spec.goals[0], spec.speed, spec.group, spec.response)
        rows.append(row)
        self._states[row], self._goals[row] = (*spec.start, 0, 0), spec.goals[0]
        return True
