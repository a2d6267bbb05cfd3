"""Small scenes whose answers are known."""

import functools

import numpy as np
import polars as pl

from alongside import Scene, read_scenes
from alongside.world.meta import Meta


def track(agent, time, x, y, kind="person", **columns):
    time = np.asarray(time, float)
    numbers = {"time": time, "x": x, "y": y, **columns}
    numbers = {name: np.broadcast_to(values, time.shape).astype(float) for name, values in numbers.items()}
    return pl.DataFrame(numbers).with_columns(agent=pl.lit(agent), kind=pl.lit(kind))


def scene_of(*tracks, agents=None, workspace=None, **meta):
    table = None if agents is None else pl.DataFrame(agents)
    return Scene(pl.concat(tracks, how="diagonal"), table, meta=Meta(**meta), workspace=workspace)


def seconds(duration, rate=10, start=0.0):
    return start + np.arange(round(duration * rate) + 1) / rate


@functools.cache
def navwareset_encounters(data):
    """Read once, since the 541 files take seconds."""
    return read_scenes(data / "navwareset/selected_tracks")
