"""Measuring the response labeller's false positive rate with ghost robots.

A ghost is a real robot's track, inserted at a time or place where no robot was. Nobody can have reacted to
it, so anyone who is labelled as influenced by it is a false positive.
"""

from collections.abc import Sequence
from dataclasses import fields
from typing import NamedTuple

import numpy as np
import polars as pl

from alongside.analysis.intervals import Estimate, clustered_rate, rate
from alongside.analysis.responses.cone import Cone
from alongside.analysis.responses.control import excerpt, find_controls
from alongside.analysis.responses.encounters import encounters
from alongside.analysis.responses.heuristic import NEUTRAL
from alongside.analysis.responses.labelling import Scenes, listed, response_codes
from alongside.analysis.robot_positions import people_and_robots, places_at
from alongside.analysis.states import Points
from alongside.world.arrays import Floats
from alongside.world.scene import Scene

STEP = 0.2  # s between a ghost's points
FEWEST, MOST = 4, 40  # ghosts
ENOUGH_PEOPLE, ENOUGH_POINTS = 500, 300_000  # no more ghosts are added after so many were met, or labelled
TRIES = 8  # to find a place for a ghost away from the real robot
TRIALS = {
    "person": pl.String,
    "robot_type": pl.String,
    "moving": pl.Boolean,
    "influenced": pl.Boolean,
    "in_control": pl.Boolean,
}


class GhostRate(NamedTuple):
    """The share of the people who meet a ghost robot that is labelled as influenced by it."""

    rate: Estimate  # from 0 to 1, with its 95% interval
    encounters: int  # of a person with a ghost
    in_control: bool  # whether all ghosts were in recordings without a robot


def ghost_rate(scenes: Scenes, *, control: Scenes = ()) -> GhostRate | None:
    """The labeller's false positive rate, with the settings that labelled `scenes`. None if nobody is met.

    Without a `control`, those of `scenes` that have no robot serve as one.
    """
    members = listed(scenes)
    return rate_of(ghost_trials(members, find_controls(members, listed(control))))


def rate_of(trials: pl.DataFrame) -> GhostRate | None:
    """One person meets several ghosts, so the interval is clustered by person."""
    if trials.is_empty():
        return None
    people = trials.group_by("person", maintain_order=True).agg(pl.col("influenced").sum(), pl.len())
    estimate = clustered_rate(people["influenced"], people["len"])
    if estimate.value in (0, 1):  # nothing then shows how alike a person's trials are, so each counts once
        estimate = rate(int(estimate.value) * len(people), len(people))
    return GhostRate(estimate, len(trials), trials["in_control"].all())


def ghost_trials(scenes: Sequence[Scene], controls: Sequence[Sequence[Scene]]) -> pl.DataFrame:
    """A row of TRIALS for each person who came within the zone of a ghost, or seems influenced by it."""
    random, trials, points = np.random.default_rng(0), [pl.DataFrame(schema=TRIALS)], 0
    usable = [at for at, scene in enumerate(scenes) if all(map(len, people_and_robots(scene)))]
    for count, at in enumerate(np.resize(random.permutation(usable), MOST if usable else 0)):
        if count >= FEWEST and (sum(map(len, trials)) >= ENOUGH_PEOPLE or points >= ENOUGH_POINTS):
            break
        scene, control = scenes[at], list(controls[at])
        source = control.pop(count % len(control)) if control else scene  # it cannot be its own control too
        host, (cone, method) = excerpt(source, random.random()), _settings(scene)
        if (with_ghost := _with_ghost(host, scene, source is scene, cone.zone, random)) is None:
            continue
        codes = response_codes(with_ghost, cone, method, control if method == "site" else ())[1]
        labels = with_ghost.agents.select("agent", influenced=pl.Series(codes > NEUTRAL))
        met = encounters(with_ghost).join(labels, on="agent", maintain_order="left")
        met = met.filter(pl.col("influenced") | (pl.col("closest") <= cone.zone))
        person, in_control = f"{id(source)}/" + pl.col("agent"), pl.lit(source is not scene)
        trials.append(
            met.with_columns(person=person, moving="robot_moving", in_control=in_control)[list(TRIALS)]
        )
        points += len(host.points)
    return pl.concat(trials)


def _settings(scene: Scene) -> tuple[Cone, str]:
    """The settings of its last labelling. A labelling that recorded no method used the causal rules."""
    steps = [step.arguments for step in scene.meta.steps if step.name == "label_responses"]
    if not steps:
        return Cone(), "site"
    values = {field.name: steps[-1].get(field.name, field.default) for field in fields(Cone)}
    return Cone(**values), steps[-1].get("method", "causal")


def _with_ghost(
    host: Scene, scene: Scene, is_own: bool, zone: float, random: np.random.Generator
) -> Scene | None:
    """`host` with a ghost that follows the track of one of `scene`'s robots, forwards and backwards.

    `is_own` says that `host` is an excerpt of `scene` itself. The ghost is then shifted away from the real
    robot, which becomes an obstacle. None if no shift is found.
    """
    robot, time = int(random.choice(people_and_robots(scene)[1])), host.packed.time
    recorded = np.unique(np.floor(time / STEP))
    times = np.union1d(recorded, recorded + 1) * STEP
    first, last = scene.packed.time[[scene.packed.bounds[robot], scene.packed.bounds[robot + 1] - 1]]
    period = 2 * max(last - first, STEP)
    # In a control, the ghost starts about when the real robot did, to meet the same phase of a trial.
    delay = random.uniform(0, period) if is_own else random.uniform(-2, 2) + first - scene.packed.time.min()
    ghost = _places(scene, robot, first + abs((times - times[0] - delay + period / 2) % period - period / 2))
    if is_own:
        real, rows = _places(scene, robot, times), np.flatnonzero(host.is_a("person")[host.owners()])
        if not np.isfinite(ghost).any() or not len(rows):
            return None
        walked = random.choice(rows, TRIES)
        shifts = [0, *(host.packed.x[walked] + 1j * host.packed.y[walked] - np.nanmean(ghost))]
        apart = (shift for shift in shifts if np.mean(abs(ghost + shift - real) < zone) < 0.5)
        if (shift := next(apart, None)) is None:
            return None
        ghost = ghost + shift
    name = "+" * (host.agents["agent"].str.len_chars().to_numpy().max() + 1)  # which nobody else has
    track = pl.DataFrame({"time": times, "agent": name, "x": ghost.real, "y": ghost.imag}).drop_nans()
    about = pl.DataFrame({"agent": [name], "kind": "robot"}).hstack(scene.agents[robot, ["robot_type"]])
    agents = host.agents.select("agent", "group", pl.col("kind").replace("robot", "other"))
    tracks = pl.concat([host.tracks[track.columns], track])
    return Scene(tracks, pl.concat([agents, about], how="diagonal"), workspace=scene.workspace)


def _places(scene: Scene, robot: int, times: Floats) -> Points:
    """The robot's positions at `times`, which may be in any order."""
    ascending, order = np.unique(times, return_inverse=True)
    return places_at(scene.packed, robot, ascending, True)[order]
