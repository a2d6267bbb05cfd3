"""The plaza's people, with how far each one's response changed their path."""

from dataclasses import replace
from unittest import mock

import polars as pl
import shapely

from alongside import Scene
from alongside.simulate import load_scenario
from alongside.simulate.episode import as_scene, watch
from alongside.simulate.scenarios.sampling import PeopleSampler
from alongside.world.meta import Meta


def episodes(variant: str, model: str, count: int, seed: int) -> list[Scene]:
    """Agents get a `change`: the farthest that their path lies from the one they take if they are neutral.

    For that, the episode is run again for each party that responds, with nothing else changed.
    """
    scenes = []
    for case in load_scenario("plaza", variant=variant, model=model, episodes=count, seed=seed).cases:
        scene, changes = as_scene(case, watch(case), Meta()), {}
        responders = scene.agents.filter(pl.col("response") != "neutral")
        for _, party in responders.group_by(pl.coalesce("group", "agent")):
            twin = _with_neutral(case, names := party["agent"].to_list())
            changes |= {name: _change(scene, twin, name) for name in names}
        change = pl.col("agent").replace_strict(changes, default=0.0, return_dtype=pl.Float64)
        scenes.append(Scene(scene.tracks, scene.agents.with_columns(change=change)))
    return scenes


def _with_neutral(case, names: list[str]) -> Scene:
    sample = PeopleSampler.specs

    def specs(*arguments):
        return [replace(one, response="neutral") if one.name in names else one for one in sample(*arguments)]

    with mock.patch.object(PeopleSampler, "specs", specs):
        return as_scene(case, watch(case), Meta())


def _change(scene: Scene, twin: Scene, name: str) -> float:
    """A delay alone is no change of path, so the twin's path is extended to the goal."""
    own, other = (one.tracks.filter(agent=name)["x", "y"].to_numpy() for one in (scene, twin))
    if not len(own) or not len(other):
        return 0.0
    path = shapely.LineString([*other, scene.agents.filter(agent=name)["goal"][0].to_list()])
    return float(shapely.distance(shapely.points(own), path).max())
