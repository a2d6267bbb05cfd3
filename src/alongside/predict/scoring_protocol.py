"""The scoring protocols, and the loop that runs a predictor through a scene's windows."""

import copy
import time
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from alongside.errors import AlongsideError
from alongside.files.model_file import Card
from alongside.predict import Predictor, load_predictor
from alongside.predict.history import OBSERVED
from alongside.predict.provenance import overlap
from alongside.predict.scoring_measures import MEASURES, measure
from alongside.predict.scoring_summary import Call, SceneTotals
from alongside.predict.watching import in_sequence, watch_frame
from alongside.predict.windows import Window, frames, windows
from alongside.world.arrays import Floats
from alongside.world.scene import Scene

PAUSE = 2.0  # s that are put between the scenes of a sequence, so that no track goes on into the next

PredictorOrName = str | Path | Predictor


class ScoringProtocol(NamedTuple):
    observed: int = OBSERVED
    nearest: bool = False
    with_robots: bool = False
    split: str = "all"
    online: bool = False  # the scenes of a site follow one another, and the errors are also kept by minute
    watches: bool = False  # the predictor is shown each frame before it is asked about it
    from_minute: float = 0.0  # earlier windows appear only in the errors by minute

    def windows(self, scene: Scene) -> Iterator[Window]:
        return windows(scene, self.observed, nearest=self.nearest, with_robots=self.with_robots)

    def sequences(self, scenes: Mapping[str, Scene]) -> list[dict[str, Scene]]:
        return in_sequence(scenes) if self.online else [{name: one} for name, one in scenes.items()]


PROTOCOLS = {
    "standard": ScoringProtocol(),
    "bi3": ScoringProtocol(9, nearest=True, with_robots=True, split="test"),
}


def measure_scenes(
    name: str, given: PredictorOrName, scenes: Mapping[str, Scene], rules: ScoringProtocol
) -> dict[str, SceneTotals]:
    """The totals of each scene. Every scene must have a window."""
    loaded, totals = load_predictor(given), {}
    for sequence in rules.sequences(scenes):
        predictor, seconds = copy.deepcopy(loaded) if rules.watches else loaded, 0.0
        for place, scene in sequence.items():
            try:
                totals[place] = _measure_scene(predictor, scene, rules, seconds - scene.packed.time.min())
            except AlongsideError as error:
                raise AlongsideError(f"The predictor {name} cannot be scored on {place}. {error}") from error
            seconds += np.ptp(scene.packed.time) + PAUSE
    return totals


def card_of(predictor: Predictor) -> Card | None:
    card = getattr(predictor, "card", None)
    return card if isinstance(card, Card) else None


def _measure_scene(predictor: Predictor, scene: Scene, rules: ScoringProtocol, offset: float) -> SceneTotals:
    """`offset` turns the scene's times into the seconds since its sequence began."""
    sums: dict[Hashable, Floats] = {}
    calls, by_minute = [], defaultdict[int, Floats](lambda: np.zeros(2))
    for now, window in frames(scene, rules.observed, nearest=rules.nearest, with_robots=rules.with_robots):
        seconds, ids = float(now + offset), window.history.ids
        if rules.watches:
            watch_frame(predictor, seconds, window.history)
        if not len(window.scored):
            continue
        start = time.perf_counter()
        forecast = predictor.predict(window.history)
        taken = time.perf_counter() - start
        measures = measure(forecast, window)
        calls.append(Call(taken, len(ids), len(forecast.positions)))
        if rules.online:
            by_minute[int(seconds // 60)] += measures[:, MEASURES.index("ade")].sum(), len(measures)
        for row, own in (
            zip(window.scored, measures, strict=True) if seconds >= 60 * rules.from_minute else ()
        ):
            sums[ids[row]] = sums.get(ids[row], 0) + np.append(own, 1)
    table, card = np.array(list(sums.values())).reshape(-1, len(MEASURES) + 1), card_of(predictor)
    overlaps = (overlap(seen, scene) for seen in ((card.seen, *card.seen_earlier) if card else ()))
    trained_on = next(filter(None, overlaps), None)
    return SceneTotals(table[:, :-1], table[:, -1], calls, trained_on, dict(by_minute))
