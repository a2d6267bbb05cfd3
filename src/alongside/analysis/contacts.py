"""How near an agent came to others and to walls, from the points as they were recorded."""

import math
from typing import Literal, NamedTuple

import numpy as np

from alongside.analysis.bodies import Body, body_of
from alongside.analysis.thresholds import Thresholds
from alongside.analysis.travel import Travel, rows_per_interval
from alongside.world.arrays import Floats, Ints, Mask
from alongside.world.scene import Scene
from alongside.world.timeline import Timeline

SAME_CONTACT = 0.35  # s; noise makes a contact flicker, so one that resumes this soon is not a new one
DRIVING, MOMENT = 0.1, 0.095  # m/s towards someone, above which the robot drives into them; s to measure it

Contact = Literal["drove_into", "struck", "hit_wall"]


class Nearness(NamedTuple):
    """The arrays have a value for each of the agent's points, which is infinite with nothing around."""

    distances: Floats  # m to the nearest person, between centres
    gaps: Floats  # m, between surfaces
    wall_gaps: Floats
    human_collisions: int
    drove_into: int  # of those
    agent_collisions: int
    wall_collisions: int
    time_to_collision: float  # s, the least
    last_contact: Contact  # what ended the track, if a collision did


def nearness(scene: Scene, agent: str, travel: Travel, limits: Thresholds) -> Nearness:
    agents, times = {row["agent"]: row for row in scene.agents.iter_rows(named=True)}, travel.times
    body = body_of(scene, agents[agent], times, travel.recorded, limits)
    distances, gaps = np.full((2, len(times)), np.inf)
    piece_starts = np.array([rows.start for rows in travel.pieces])
    with_people, drove_into, with_others, soonest = 0, 0, 0, np.inf
    last_gap, drove_last = np.inf, False
    for name, rows, centres, _ in Timeline(scene).in_view(times, without=agent):
        own, other = body.during(rows), body_of(scene, agents[name], times[rows], centres, limits)
        apart = own.gaps_to(other)
        if agents[name]["kind"] != "person":
            with_others += len(_onsets(times[rows], apart < 0))
            continue
        onsets = _onsets(times[rows], apart < 0).tolist()
        with_people += len(onsets)
        drove_into += sum(_drives_into(times, body, rows.start + row, other.during([row])) for row in onsets)
        if rows.stop == len(times) and (gap := _least_gap_of_last_step(own, other)) < last_gap:
            row = -1 if apart[-1] < 0 or len(apart) < 2 else -2  # by the end, they may have passed each other
            last_gap, drove_last = gap, _drives_into(times, body, len(times) + row, other.during([row]))
        distances[rows] = np.minimum(distances[rows], np.hypot(*(centres - own.centres).T))
        gaps[rows] = np.minimum(gaps[rows], apart)
        pieces = piece_starts.searchsorted(np.arange(rows.start, rows.stop), side="right")
        soonest = min(
            soonest, _time_to_collision(times[rows], pieces, own, other) if apart.min() > 0 else 0.0
        )
    wall_gaps = body.wall_gaps(scene.workspace) if scene.workspace else np.full(len(times), np.inf)
    with_walls = len(_onsets(times, wall_gaps <= 0))
    is_wall = wall_gaps[-1] <= 0 <= gaps[-1] or math.isinf(last_gap)
    last: Contact = "hit_wall" if is_wall else "drove_into" if drove_last else "struck"
    return Nearness(
        distances, gaps, wall_gaps, with_people, drove_into, with_others, with_walls, soonest, last
    )


def path_intrusion(scene: Scene, agent: str, distance: float, ticks: int) -> float:
    """The fraction of an agent's steps that begin within `distance` of where someone is 1 to `ticks` later.

    This is CrowdNav++'s intrusion. The scene must have people's tracks for that long after the agent's.
    """
    track = scene.tracks.filter(agent=agent)
    centres, start, tick = (
        track["x", "y"].to_numpy()[:-1],
        track["time"][0],
        track["time"][1] - track["time"][0],
    )
    intrudes = np.zeros(len(centres), np.bool_)
    times = start + tick * np.arange(len(centres) + ticks)
    for _, rows, positions, _ in Timeline(scene).in_view(times, without=agent):
        for ahead in range(1, ticks + 1):
            steps = np.arange(rows.start, min(rows.stop - ahead, len(centres)))
            intrudes[steps] |= (
                np.hypot(*(positions[steps - rows.start + ahead] - centres[steps]).T) < distance
            )
    return float(intrudes.mean())


def _onsets(times: Floats, touching: Mask) -> Ints:
    """The first row of each contact."""
    rows = np.flatnonzero(touching)
    return rows[(np.diff(rows, prepend=-2) > 1) & (np.diff(times[rows], prepend=-np.inf) > SAME_CONTACT)]


def _drives_into(times: Floats, body: Body, row: int, other: Body) -> bool:
    """Whether the body's own motion up to `row` closes the gap to `other`. A turning corner does so too."""
    before = max(int(times.searchsorted(times[row] - MOMENT, side="right")) - 1, 0)
    now, then, fraction = body.during([row]), body.during([before]), 1e-3
    just_before = now._replace(
        centres=now.centres + fraction * (then.centres - now.centres),
        yaws=now.yaws + fraction * (then.yaws - now.yaws),
    )
    closed = (just_before.gaps_to(other) - now.gaps_to(other)).item()
    return bool(closed > DRIVING * fraction * (times[row] - times[before]))


def _least_gap_of_last_step(own: Body, other: Body) -> float:
    """Along the whole step, since a scenario may count a contact between two points."""
    offsets = (other.centres - own.centres)[-2:]
    centres = own.centres[-1] + np.linspace(offsets[0], offsets[-1], 6)[1:]
    return float(own.during([-1]).gaps_to_discs(centres, other.radius).min())


def _time_to_collision(times: Floats, pieces: Ints, own: Body, other: Body) -> float:
    """With the relative velocity of the last 0.4 s, as that of neighbouring points is mostly noise."""
    if len(times) < 2:
        return np.inf
    lag, offsets = min(rows_per_interval(times), len(times) - 1), other.centres - own.centres
    velocities = (offsets[lag:] - offsets[:-lag]) / (times[lag:] - times[:-lag])[:, None]
    radius = other.radius + float(np.hypot(*other.half_sides))
    ahead = own.during(slice(lag, None)).times_to_contact(other.centres[lag:], velocities, radius)
    return float(ahead.min(where=pieces[lag:] == pieces[:-lag], initial=np.inf))
