"""Scoring any predictor on any data, beside constant velocity."""

import time
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import joblib
import numpy as np

from alongside.checks import check_choice, check_workers
from alongside.errors import AlongsideError
from alongside.files.model_file import Card
from alongside.files.workers import in_processes
from alongside.predict import Predictor, load_predictor
from alongside.predict.forecast import STEP, STEPS
from alongside.predict.history import OBSERVED
from alongside.predict.provenance import overlap
from alongside.predict.scoring_measures import measure
from alongside.predict.scoring_tally import Score, Tally, pooled
from alongside.predict.splits import check_scenes, in_split
from alongside.predict.windows import Window, windows
from alongside.world.arrays import Floats
from alongside.world.scene import Scene

BASELINE = "cv"
WORTH_PROCESSES = 10_000  # points; on fewer, a model is done before a process has started

Named = str | Path | Predictor


class Protocol(NamedTuple):
    observed: int = OBSERVED
    nearest: bool = False
    with_robots: bool = False
    split: str = "all"

    def windows(self, scene: Scene) -> Iterator[Window]:
        return windows(scene, self.observed, nearest=self.nearest, with_robots=self.with_robots)


PROTOCOLS = {"standard": Protocol(), "bi3": Protocol(9, nearest=True, with_robots=True, split="test")}


class Scores(NamedTuple):
    protocol: str
    split: str
    overall: dict[str, Score]  # by predictor
    scenes: dict[str, dict[str, Score]]  # by scene and predictor
    too_short: list[str]  # the scenes that give no window


def score_predictors(
    scenes: Mapping[str, Scene] | Scene,
    predictors: Named | Sequence[Named] | Mapping[str, Named] = (),
    *,
    protocol: str = "standard",
    split: str | None = None,
    workers: int | None = None,
    on_progress: Callable[[float], object] = float,
) -> Scores:
    """`on_progress` gets the share that is done. By default, only trained models get all cores."""
    check_choice("protocol", protocol, PROTOCOLS)
    check_workers(workers)
    rules, named = PROTOCOLS[protocol], beside_baseline(predictors)
    loaded = {name: load_predictor(one) for name, one in named.items()}
    scenes = {"scene": scenes} if isinstance(scenes, Scene) else scenes
    check_scenes(scenes=scenes)
    split = rules.split if split is None else split
    chosen = in_split(scenes, split)
    usable = with_windows(chosen, rules)

    tallies: dict[str, dict[str, Tally]] = {name: {} for name in named}
    for name, predictor in loaded.items():
        given = named[name]
        is_slow = _card(predictor) and sum(len(one.points) for one in usable.values()) > WORTH_PROCESSES
        wanted = workers or (joblib.cpu_count() if is_slow and given is not predictor else 1)
        count = 1 if name == BASELINE else min(wanted, len(usable))
        batches = _batches(usable, len(usable) if count == 1 else 4 * count)
        job = joblib.delayed(partial(tally, name, predictor if count == 1 else given, rules=rules))
        for done in in_processes(count)(map(job, batches)):
            tallies[name] |= done
            on_progress(sum(map(len, tallies.values())) / len(named) / len(usable))
    return Scores(
        protocol,
        split,
        {name: pooled({scene: own[scene] for scene in usable}) for name, own in tallies.items()},
        {scene: {name: pooled({scene: own[scene]}) for name, own in tallies.items()} for scene in usable},
        [name for name in chosen if name not in usable],
    )


def beside_baseline(predictors: Named | Sequence[Named] | Mapping[str, Named]) -> dict[str, Named]:
    """By name, with constant velocity first."""
    if isinstance(predictors, Mapping):
        pairs = list(predictors.items())
    else:
        several = (
            [predictors]
            if isinstance(predictors, str) or not isinstance(predictors, Sequence)
            else predictors
        )
        pairs = [(str(one) if isinstance(one, str | Path) else type(one).__name__, one) for one in several]
    named: dict[str, Named] = {BASELINE: BASELINE}
    for name, one in pairs:
        if named.setdefault(name, one) != one:
            raise AlongsideError(f"Two predictors are called {name}. Give a dict of other names to them.")
    return named


def with_windows(scenes: Mapping[str, Scene], rules: Protocol) -> dict[str, Scene]:
    if usable := {name: scene for name, scene in scenes.items() if next(rules.windows(scene), None)}:
        return usable
    raise AlongsideError(
        f"{', '.join(list(scenes)[:5]) or 'The data'}: nobody is in view for the "
        f"{(rules.observed + STEPS - 1) * STEP:g} s of a window, not counting filled points. "
        "Check the frame rate, or use longer tracks."
    )


def tally(name: str, given: Named, scenes: Mapping[str, Scene], rules: Protocol) -> dict[str, Tally]:
    """Each of the scenes must give a window."""
    predictor, tallies = load_predictor(given), {}
    for place, scene in scenes.items():
        try:
            tallies[place] = _tally(predictor, scene, rules)
        except AlongsideError as error:
            raise AlongsideError(f"The predictor {name} cannot be scored on {place}. {error}") from error
    return tallies


def _tally(predictor: Predictor, scene: Scene, rules: Protocol) -> Tally:
    sums: dict[Hashable, Floats] = {}
    calls = []
    for window in rules.windows(scene):
        ids, start = window.history.ids, time.perf_counter()
        forecast = predictor.predict(window.history)
        seconds = time.perf_counter() - start
        for row, measures in zip(window.scored, measure(forecast, window), strict=True):
            sums[ids[row]] = sums.get(ids[row], 0) + np.append(measures, 1)
        calls.append((seconds, len(ids), len(forecast.positions)))
    table, card = np.array(list(sums.values())), _card(predictor)
    overlaps = (overlap(seen, scene) for seen in ((card.seen, *card.seen_earlier) if card else ()))
    return Tally(table[:, :-1], table[:, -1], np.array(calls), next(filter(None, overlaps), None))


def _card(predictor: Predictor) -> Card | None:
    card = getattr(predictor, "card", None)
    return card if isinstance(card, Card) else None


def _batches(scenes: Mapping[str, Scene], count: int) -> list[dict[str, Scene]]:
    """The largest first, so that the processes end together."""
    names = sorted(scenes, key=lambda name: -len(scenes[name].points))
    return [{name: scenes[name] for name in names[first::count]} for first in range(min(count, len(names)))]
