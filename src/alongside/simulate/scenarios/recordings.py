"""A scenario's replayed people."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from alongside.errors import AlongsideError, suggestion
from alongside.formats import read_scenes
from alongside.formats.registry import Options
from alongside.simulate.scenarios.tables import PeopleTable
from alongside.world.arrays import Floats
from alongside.world.scene import Scene
from alongside.world.timeline import Snapshots, Timeline

OPTIONS = [*Options.__annotations__, "format"]
NOT_TEXT = ("fps", "scale", "confidence", "predictions")
FILES = ("homography", "odometry", "workspace")  # the options that name one


def reading_options(
    written: Mapping[str, Any], folder: Path, known: Sequence[str] = OPTIONS
) -> dict[str, Any]:
    """The options for `read_scenes`, as given in a TOML file in `folder`."""
    for key, value in written.items():
        if key not in known:
            raise AlongsideError(f"There is no option {key!r}. {suggestion(key, known)}")
        if key not in NOT_TEXT and not isinstance(value, str | list | dict):
            raise AlongsideError(f'The option {key} takes text. Write it in quotes, as in "{value}".')
    return {key: folder / str(value) if key in FILES else value for key, value in written.items()}


class Recording:
    def __init__(self, name: str, table: PeopleTable, folder: Path, duration: float) -> None:
        self._name, self._start_time = name, table.start_time
        options = reading_options(table.options, folder, [key for key in OPTIONS if key != "workspace"])
        path = folder / str(table.data)
        self._timelines = [_people_of(scene) for scene in read_scenes(path, **options).values()]
        earliest, latest = -table.start_time[1], duration - table.start_time[0]
        if not any(timeline.between(earliest, latest).pieces for timeline in self._timelines):
            raise AlongsideError(
                f"Nobody is in view in {path} from {earliest + 0:g} to {latest:g} s. To begin N s into "
                "the recording, write start_time = -N."
            )

    def excerpt(self, seed: int, random: np.random.Generator, times: Floats) -> Snapshots:
        """The people of one episode. Successive seeds take a folder's scenes in turn."""
        timeline = self._timelines[seed % len(self._timelines)]
        seen = timeline.at(times - random.uniform(*self._start_time))
        return seen._replace(agents=[f"{self._name}/{agent}" for agent in seen.agents])


def _people_of(scene: Scene) -> Timeline:
    return Timeline(Scene(scene.tracks.filter(pl.col("kind") == "person").select("time", "agent", "x", "y")))
