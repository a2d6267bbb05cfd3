"""How well the heuristic's responses agree with those that came with the data."""

from collections import Counter
from typing import NamedTuple

import polars as pl

from alongside.analysis.agreement import kappa
from alongside.analysis.responses.labelling import Scenes, given_responses, label_responses, listed
from alongside.world.categories import RESPONSES


class Agreement(NamedTuple):
    """How far the heuristic's responses match those that came with the data."""

    tracks: int  # that have both labels
    share: float  # of them, on which the two agree
    kappa: float | None  # Cohen's; None if both give everyone the same one label
    confusion: pl.DataFrame  # a row for each label in `data`, and a column for each of the heuristic's


def response_agreement(scenes: Scenes) -> Agreement | None:
    """Pooled over `scenes`, or None if nobody has both labels. Unlabelled scenes get the default labels."""
    counts = Counter[tuple[str, str]]()
    for scene in listed(scenes):
        stored = scene.agents.get_column("heuristic_response", default=pl.Series())
        agents = (scene if stored.count() else label_responses(scene)).agents
        pairs = pl.DataFrame([given_responses(agents)[0], agents["heuristic_response"]]).drop_nulls()
        counts.update(pairs.iter_rows())
    if not (total := counts.total()):
        return None
    columns = {heuristic: [counts[data, heuristic] for data in RESPONSES] for heuristic in RESPONSES}
    same = sum(counts[label, label] for label in RESPONSES)
    return Agreement(total, same / total, kappa(counts), pl.DataFrame({"data": RESPONSES, **columns}))
