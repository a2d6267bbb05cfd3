"""The project's scenes, as tracks to label: the heuristic's view of each, and a clip to play."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from alongside.analysis.responses import encounters
from alongside.analysis.responses.cone import DEFAULT_CONE
from alongside.analysis.responses.heuristic import NAMES
from alongside.analysis.responses.labelling import response_codes
from alongside.annotate.clips import clip_of
from alongside.annotate.errors import AbsentError
from alongside.errors import AlongsideError
from alongside.files.annotation_export import COMIND_FOLDERS, EXPORT_MARKER
from alongside.files.source import Source
from alongside.formats import read_scene
from alongside.formats.registry import FORMATS
from alongside.world.scene import Scene
from alongside.world.timeline import Timeline

# A track is uncertain if its label changes with the heuristic's thresholds.
_THRESHOLDS = (("epsilon", "phi"), ("sidestep", "near"), ("hold", "pause", "company"), ("zone", "lead"))
OTHER_CONES = [
    replace(DEFAULT_CONE, **{name: factor * getattr(DEFAULT_CONE, name) for name in names})
    for names in _THRESHOLDS
    for factor in (2 / 3, 3 / 2)
]


class Track(NamedTuple):
    suggestion: str | None
    doubt: int  # how many of OTHER_CONES give another label
    closest: float  # m from the robot
    robot: str


class Tracks:
    def __init__(self, folder: Path) -> None:
        """Reads every scene under `folder`, except those of an earlier export."""
        self.scenes: dict[str, Scene] = {}
        self.problems: list[str] = []
        self._timelines: dict[str, Timeline] = {}
        found = []
        for path in _files(folder):
            try:
                source = Source(path)
                if format := next((name for name, one in FORMATS.items() if one.recognises(source)), None):
                    found += self._add(path.relative_to(folder), read_scene(path, format=format))
            except (AlongsideError, OSError) as error:
                self.problems.append(
                    f"{error} (`alongside data convert` writes scenes that need no options.)"
                )
        self.in_order = dict(sorted(found, key=lambda entry: (-entry[1].doubt, entry[1].closest)))

    def _add(self, path: Path, scene: Scene) -> list[tuple[tuple[str, str], Track]]:
        name = path.with_suffix("").as_posix().removeprefix("scenes/")
        if name in self.scenes or not name.isprintable():
            self.problems.append(f"{str(path)!r} has another scene's name, or an unprintable one. Rename it.")
            return []
        self.scenes[name] = scene
        if (met := encounters(scene)).is_empty():
            self.problems.append(
                f"Nobody meets a robot in {path}. `alongside data convert --robot` names one."
            )
            return []
        usual, *others = (response_codes(scene, cone)[1] for cone in (DEFAULT_CONE, *OTHER_CONES))
        suggestion = pl.Series([NAMES[code] for code in usual], dtype=pl.String)
        doubt = pl.Series(np.count_nonzero(np.array(others) != usual, axis=0))
        judged = scene.agents.select("agent", suggestion=suggestion, doubt=doubt)
        met = met.join(judged, on="agent", maintain_order="left")
        return [((name, agent), Track(*rest)) for agent, *rest in met.select("agent", *Track._fields).rows()]

    def track(self, scene: str, agent: str) -> Track:
        if (scene, agent) not in self.in_order:
            raise AbsentError(f"The project has no track {agent} in {scene}.")
        return self.in_order[scene, agent]

    def clip(self, name: str, agent: str) -> dict[str, Any]:
        track, scene = self.track(name, agent), self.scenes[name]
        if name not in self._timelines:
            self._timelines[name] = Timeline(scene)
        clip = clip_of(scene, self._timelines[name], agent, track.robot)
        return clip | {"title": f"Person {agent} in {name}", "closest": track.closest}


def _files(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        is_export = EXPORT_MARKER in files and Path(parent) != folder
        skipped = COMIND_FOLDERS if Path(parent) == folder else ()
        folders[:] = sorted(name for name in folders if not (is_export or name[0] == "." or name in skipped))
        paths = (Path(parent, name) for name in sorted(files) if not name.startswith((".", "labels.sqlite")))
        yield from (path for path in paths if path.is_file() and not is_export)
