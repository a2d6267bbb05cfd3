"""How near an agent came to others and to walls, from the points as they were recorded."""

from typing import NamedTuple

import numpy as np

from alongside.analysis.bodies import Body, body_of
from alongside.analysis.neighbours import neighbours
from alongside.analysis.thresholds import Thresholds
from alongside.analysis.travel import Travel, rows_per_interval
from alongside.world.arrays import Floats, Ints, Mask
from alongside.world.scene import Scene

SAME_CONTACT = 0.35  # s; noise makes a contact flicker, so one that resumes this soon is not a new one


class Nearness(NamedTuple):
    """The arrays have a value for each of the agent's points, which is infinite with nothing around."""

    distances: Floats  # m to the nearest person, between centres
    gaps: Floats  # m, between surfaces
    wall_gaps: Floats
    human_collisions: int
    agent_collisions: int
    wall_collisions: int
    time_to_collision: float  # s, the least


def nearness(scene: Scene, agent: str, travel: Travel, limits: Thresholds) -> Nearness:
    agents, times = {row["agent"]: row for row in scene.agents.iter_rows(named=True)}, travel.times
    body = body_of(scene, agents[agent], times, travel.recorded, limits)
    distances, gaps = np.full((2, len(times)), np.inf)
    piece_starts = np.array([rows.start for rows in travel.pieces])
    with_people, with_others, soonest = 0, 0, np.inf
    for name, rows, centres in neighbours(scene, times, without=agent):
        own, other = body.during(rows), body_of(scene, agents[name], times[rows], centres, limits)
        apart = own.gaps_to(other)
        if agents[name]["kind"] != "person":
            with_others += _contacts(times[rows], apart < 0)
            continue
        with_people += _contacts(times[rows], apart < 0)
        distances[rows] = np.minimum(distances[rows], np.hypot(*(centres - own.centres).T))
        gaps[rows] = np.minimum(gaps[rows], apart)
        pieces = piece_starts.searchsorted(np.arange(rows.start, rows.stop), side="right")
        soonest = min(
            soonest, _time_to_collision(times[rows], pieces, own, other) if apart.min() > 0 else 0.0
        )
    wall_gaps = body.wall_gaps(scene.workspace) if scene.workspace else np.full(len(times), np.inf)
    with_walls = _contacts(times, wall_gaps <= 0)
    return Nearness(distances, gaps, wall_gaps, with_people, with_others, with_walls, soonest)


def _contacts(times: Floats, touching: Mask) -> int:
    rows = np.flatnonzero(touching)
    return int(len(rows) > 0) + int(((np.diff(rows) > 1) & (np.diff(times[rows]) > SAME_CONTACT)).sum())


def _time_to_collision(times: Floats, pieces: Ints, own: Body, other: Body) -> float:
    """With the relative velocity of the last 0.4 s, as that of neighbouring points is mostly noise."""
    if len(times) < 2:
        return np.inf
    lag, offsets = min(rows_per_interval(times), len(times) - 1), other.centres - own.centres
    velocities = (offsets[lag:] - offsets[:-lag]) / (times[lag:] - times[:-lag])[:, None]
    radius = other.radius + float(np.hypot(*other.half_sides))
    ahead = own.during(slice(lag, None)).times_to_contact(other.centres[lag:], velocities, radius)
    return float(ahead.min(where=pieces[lag:] == pieces[:-lag], initial=np.inf))
