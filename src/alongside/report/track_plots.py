"""A seeded sample of a data set's tracks, coloured by response."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np
import polars as pl

from alongside.analysis.responses import encounters
from alongside.analysis.responses.control import find_controls
from alongside.analysis.robot_positions import people_and_robots
from alongside.analysis.summary.influence import ZONE, labelled
from alongside.report import maps
from alongside.report.excerpts import SPACING, WORLD, Points, seen_from, times_to_show, track_of
from alongside.report.plotting import Figure
from alongside.report.tables import joined
from alongside.web.colours import COLOURS
from alongside.world.scene import Scene

MOST_SCENES, MOST_TRACKS = 5, 120  # drawn of a data set, and in a plot
REACH = 2 * ZONE  # m shown around the robot
BORDER = 2.0  # m shown around the tracks
MOST_FULL_TRACKS = 20  # tracks round the robot; more would be a tangle
MOST_PASSES, TAIL = 300, 0.25  # closest approaches drawn then, and the seconds of track that lead to each


class Plot(NamedTuple):
    figure: Figure
    caption: str


def track_plots(scenes: Mapping[str, Scene], seed: int) -> list[Plot]:
    """One plot in the robot's frame, and one for each of a few scenes, which need not share a frame."""
    rng = np.random.default_rng(seed)
    chosen = _across_sites(scenes, rng)[:MOST_TRACKS]
    controls = dict(zip(scenes, find_controls(list(scenes.values())), strict=True))
    sample = {name: labelled(scenes[name], controls[name]) for name in chosen}
    encounters_of = {name: encounters(scene) for name, scene in sample.items()}
    worlds = [_world(name, sample[name], encounters_of[name], rng) for name in sorted(chosen[:MOST_SCENES])]
    return [*_around_robot(sample, encounters_of, rng), *worlds]


def _across_sites(scenes: Mapping[str, Scene], rng: np.random.Generator) -> list[str]:
    """The scenes with anyone to draw, in random order, taking the sites in turn."""
    names = [name for name, scene in scenes.items() if any(map(len, people_and_robots(scene)))]
    sites = defaultdict(list)
    for index in rng.permutation(len(names)):
        sites[scenes[names[index]].meta.site].append(names[index])
    return [name for name in chain(*zip_longest(*sites.values())) if name is not None]


def _world(name: str, scene: Scene, encounters_of: pl.DataFrame, rng: np.random.Generator) -> Plot:
    people, robots = people_and_robots(scene)
    robot_of = dict(encounters_of["agent", "robot"].iter_rows())
    # Where most people never met a robot, a plain sample would show hardly a response.
    shuffled = scene.agents["agent", "response"][rng.permutation(people)].iter_rows()
    shown = sorted(shuffled, key=lambda person: person[0] not in robot_of)[:MOST_TRACKS]
    tracks, robot_paths = defaultdict(list), []
    for agent, response in shown:
        track, robot = track_of(scene, agent), track_of(scene, robot_of[agent]) if agent in robot_of else None
        times = times_to_show(track, robot)
        tracks[response].append(track.at(times))
        if robot is not None:
            robot_paths.append(robot.at(times))
    if not robot_paths:
        alone = (track_of(scene, agent) for agent in scene.agents["agent"].gather(robots[:MOST_TRACKS]))
        robot_paths = [robot.at(times_to_show(robot, None)) for robot in alone]

    low, high = _corners(np.concatenate([*chain(*tracks.values()), *robot_paths]))
    traces = [
        *maps.walls(scene.workspace, (low + high) / 2),
        *maps.by_response(tracks),
        *maps.paths("robot", robot_paths, COLOURS["text"]),
        *maps.places(scene.meta.places),
    ]
    caption = f"People's tracks: {len(shown):,} of {len(people):,}"
    caption += ", first those with a robot in view." if robot_of and len(shown) < len(people) else "."
    if scene.workspace and len(scene.workspace.edges) > maps.MOST_WALLS:
        caption += f" Only the {maps.MOST_WALLS:,} nearest wall segments are drawn."
    title = joined(scene.meta.site, scene.meta.condition, otherwise=name or "In the world's frame")
    if name and title != name:
        caption += f" From {name}."
    return Plot(maps.floor(title, traces, low, high, ("x, m", "y, m")), caption)


def _corners(points: Points) -> tuple[complex, complex]:
    known = points[np.isfinite(points)]
    low, high = complex(known.real.min(), known.imag.min()), complex(known.real.max(), known.imag.max())
    return low - BORDER * (1 + 1j), high + BORDER * (1 + 1j)


def _around_robot(
    scenes: Mapping[str, Scene], encounters_of: Mapping[str, pl.DataFrame], rng: np.random.Generator
) -> list[Plot]:
    near = [
        (scenes[name], person, robot)
        for name, rows in encounters_of.items()
        for person, robot, closest in rows["agent", "robot", "closest"].iter_rows()
        if closest < REACH
    ]
    if not near:
        return []
    tracks, sources = defaultdict(list), Counter[str]()
    is_crowd, reach = len(near) > MOST_FULL_TRACKS, ZONE
    for index in rng.permutation(len(near))[:MOST_PASSES]:
        scene, person, robot = near[index]
        points, source = seen_from(scene, track_of(scene, robot), track_of(scene, person))
        if is_crowd:
            closest = int(np.nan_to_num(abs(points), nan=np.inf).argmin())
            points = points[max(closest - round(TAIL / SPACING), 0) : closest + 1]
            reach = max(reach, abs(points[-1]))
        tracks[scene.agents["response"][scene.agents["agent"].search_sorted(person)]].append(points)
        sources[source] += 1
    traces, corner = (
        [*maps.by_response(tracks), *maps.robot_with_zone(ZONE)],
        (1.05 * reach if is_crowd else REACH) * (1 + 1j),
    )
    labels = (
        ("x from the robot, m", "y from the robot, m") if set(sources) == {WORLD} else ("Ahead, m", "Left, m")
    )
    headings = ", ".join(f"{source} ({count})" for source, count in sources.most_common())
    caption = f"Tracks that came within {REACH:g} m: {sources.total()} shown. The frame follows {headings}."
    caption += f" A dot is someone's closest approach, and its tail the {TAIL:g} s before." * is_crowd
    return [Plot(maps.floor("In the robot's frame", traces, -corner, corner, labels), caption)]
