"""How well the heuristic's responses agree with those that came with the data."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from alongside.analysis.responses.labelling import given_responses, label_responses
from alongside.world.robot import RESPONSES
from alongside.world.scene import Scene


class Agreement(NamedTuple):
    """How far the heuristic's responses match those that came with the data."""

    tracks: int  # that have both labels
    share: float  # of them, on which the two agree
    kappa: float | None  # Cohen's; None if both give everyone the same one label
    confusion: pl.DataFrame  # a row for each label in `data`, and a column for each of the heuristic's


def response_agreement(scenes: Scene | Iterable[Scene] | Mapping[str, Scene]) -> Agreement | None:
    """Pooled over `scenes`, or None if nobody has both labels. Unlabelled scenes get the default cone."""
    counts = np.zeros((len(RESPONSES), len(RESPONSES)), np.int64)
    several = scenes.values() if isinstance(scenes, Mapping) else scenes
    for scene in [several] if isinstance(several, Scene) else several:
        stored = scene.agents.get_column("heuristic_response", default=pl.Series())
        agents = (scene if stored.count() else label_responses(scene)).agents
        pairs = pl.DataFrame([given_responses(agents)[0], agents["heuristic_response"]]).drop_nulls()
        for data, heuristic, count in pairs.group_by(pl.all()).len().iter_rows():
            counts[RESPONSES.index(data), RESPONSES.index(heuristic)] += count
    if not (total := int(counts.sum())):
        return None
    share = int(counts.trace()) / total
    chance = int(counts.sum(axis=0) @ counts.sum(axis=1)) / total**2
    confusion = pl.DataFrame({"data": RESPONSES, **dict(zip(RESPONSES, counts.T, strict=True))})
    return Agreement(total, share, (share - chance) / (1 - chance) if chance < 1 else None, confusion)
