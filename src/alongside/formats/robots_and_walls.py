"""Adding to scenes what their rows do not say: who is a robot, and where the walls are."""

import re
from pathlib import Path

import polars as pl

from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.files.source import Source
from alongside.formats.readers import ros_map
from alongside.world.meta import Step
from alongside.world.scene import Scene
from alongside.world.workspace import Workspace

STATED_ROBOTS = re.compile(r"""[\s#%/"']*robots?[ _-]?(?:ids?)?\s*[=:](.*)""", re.IGNORECASE)


def with_stated_robots(source: Source, scene: Scene) -> Scene:
    """A comment such as "# Robot id = 3" names the robots of its own file. PAMELA writes -1 for none."""
    stated = (found[1] for found in map(STATED_ROBOTS.match, source.lines) if found)
    names = {name for ids in stated for name in re.findall(r"[\w.-]+", ids.partition("(")[0])}
    robots = sorted(name for name in names if name in scene.agents["agent"])
    return _with_robots(scene, robots) if robots else scene


def with_robots_and_walls(
    path: Path, scenes: dict[Path, Scene], robots: list[str] | None, workspace: Workspace | PathLike | None
) -> dict[Path, Scene]:
    """Apply the options `robot` and `workspace` to all scenes."""
    if robots:
        known = pl.concat(scene.agents["agent"] for scene in scenes.values()).unique(maintain_order=True)
        for robot in set(robots) - set(known):
            raise AlongsideError(f"{path} has no agent {robot!r}. Its agents: {', '.join(known[:20])}.")
        scenes = {name: _with_robots(scene, robots) for name, scene in scenes.items()}
    if workspace is not None:
        floor = workspace if isinstance(workspace, Workspace) else ros_map.read_map(workspace)
        scenes = {name: scene.within(floor) for name, scene in scenes.items()}
    return scenes


def _with_robots(scene: Scene, robots: list[str]) -> Scene:
    kind = pl.when(pl.col("agent").is_in(robots)).then(pl.lit("robot")).otherwise("kind")
    return scene.with_columns(Step(name="name robots", arguments={"robot": robots}), agents={"kind": kind})
