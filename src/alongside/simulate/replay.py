"""A robot takes one recorded person's place. The others walk as they were recorded, and do not react."""

import math
import zlib
from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
import polars as pl

from alongside.checks import check_count
from alongside.errors import AlongsideError
from alongside.simulate.scenario import Case, Scenario
from alongside.simulate.sensing import Sensing, SensingLike, as_sensing
from alongside.world.arrays import Floats
from alongside.world.resampling import Piece
from alongside.world.robot import Point, Robot
from alongside.world.scene import Scene
from alongside.world.timeline import EPSILON, Timeline

ROBOT = Robot("differential", radius=0.3, max_speed=1.0, max_turn_rate=2.0)
PERSON_RADIUS, GOAL_TOLERANCE, TICK = 0.2, 0.3, 0.1
SHORTEST_WALK, LONGEST_WALK, CLEAR_START = 6.0, 1000.0, 1.0  # m
GRACE = 1.0  # s for which someone must have been in view before a contact with them counts


def replay(
    scenes: Mapping[str, Scene], *, episodes: int | None = None, seed: int = 0, sensing: SensingLike = None
) -> Scenario:
    """A case for each person who walks 6 m or more from a clear start, or `episodes` spread over them."""
    check_count("seed", seed, 0, 2**32)
    senses = as_sensing(sensing)
    cases = [case for name, scene in scenes.items() for case in _cases(name, scene, seed, senses)]
    if not cases:
        raise AlongsideError(
            f"{', '.join(scenes)}: nobody ends {SHORTEST_WALK:g} m or more from where they start with no one "
            f"within {CLEAR_START:g} m, so the robot has no place to take. Check the unit, or use other data."
        )
    if episodes is not None:
        check_count("episodes", episodes, 1, 2**32)
        cases = [
            cases[index] for index in np.linspace(0, len(cases) - 1, min(episodes, len(cases)), dtype=int)
        ]
    data = {name: scene.meta.model_dump(mode="json") for name, scene in scenes.items()}
    description = (
        f"A differential robot takes one person's place in {', '.join(scenes)}. Nobody reacts to it."
    )
    protocol = {"data": data, "seed": seed, "tick": TICK, "sensing": senses.describe()}
    return Scenario("replay", description, protocol, cases)


def _cases(name: str, scene: Scene, seed: int, sensing: Sensing) -> Iterator[Case]:
    timeline, robot, lead = Timeline(scene), sensing.base_of(ROBOT), sensing.lead_ticks(TICK)
    people = set(scene.agents.filter(pl.col("kind") == "person")["agent"])
    pieces_of = dict[str, list[Piece]]()
    for piece in timeline.pieces:
        pieces_of.setdefault(piece.agent, []).append(piece)
    for agent, pieces in sorted(pieces_of.items(), key=lambda item: item[1][0].times[0]):
        time, (x, y), goal = (
            pieces[0].times[0],
            pieces[0].positions[0].tolist(),
            pieces[-1].positions[-1].tolist(),
        )
        distance = math.dist((x, y), goal)
        if agent not in people or distance < SHORTEST_WALK:
            continue
        if distance > LONGEST_WALK:
            raise AlongsideError(
                f"{name}: person {agent} walks {distance:.0f} m, over the limit of {LONGEST_WALK:g}."
            )
        neighbours = timeline.at(np.array([time]), without=agent).positions[0]
        if (np.linalg.norm(neighbours - (x, y), axis=1) < CLEAR_START).any():
            continue
        ticks = int((2 * distance / ROBOT.max_speed + 5) / TICK + EPSILON)
        during = timeline.between(time - lead * TICK, time + ticks * TICK)
        yield Case(
            name=f"{name}/{agent}",
            seed=zlib.crc32(f"{seed}/{agent}".encode()),
            robot=robot,
            start=(x, y, math.atan2(goal[1] - y, goal[0] - x)),
            goal=(goal[0], goal[1]),
            goal_tolerance=GOAL_TOLERANCE,
            person_radius=PERSON_RADIUS,
            tick=TICK,
            ticks=ticks,
            people=partial(RecordedPeople, during, agent, time, lead, ticks),
            sensing=sensing,
            workspace=scene.workspace,
            start_ns=scene.start_ns + round(time * 1e9),
        )


class RecordedPeople:
    def __init__(self, timeline: Timeline, replaced: str, start: float, lead: int, ticks: int) -> None:
        times = start + TICK * np.arange(-lead, ticks + 1)
        self.ids, self._positions, self._in_view_for = timeline.at(times, without=replaced)
        self._tick = lead
        self.positions, self.goals = self._positions[lead], np.full((len(self.ids), 2), np.nan)
        self.counts = np.zeros(len(self.ids), np.bool_)
        self.traits = dict[str, list[str]]()

    def earlier(self, ticks: int) -> Floats:
        return np.asarray(self._positions[self._tick - ticks])

    def advance(self, robot_from: Point, robot_to: Point) -> bool:
        self._tick += 1
        self.positions = self._positions[self._tick]
        self.counts = self._in_view_for[self._tick] >= GRACE - EPSILON
        touching = np.linalg.norm(self.positions - robot_to, axis=1) < ROBOT.radius + PERSON_RADIUS
        return bool((touching & self.counts).any())
