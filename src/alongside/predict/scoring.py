"""Scoring any predictor on any data, beside constant velocity."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import joblib

from alongside.checks import check_choice, check_number, check_workers
from alongside.errors import AlongsideError
from alongside.files.workers import in_processes
from alongside.predict import load_predictor
from alongside.predict.forecast import STEP, STEPS
from alongside.predict.scoring_protocol import (
    PROTOCOLS,
    PredictorOrName,
    ScoringProtocol,
    card_of,
    measure_scenes,
)
from alongside.predict.scoring_summary import SceneTotals, Score, pooled
from alongside.predict.splits import check_scenes, in_split
from alongside.world.scene import Scene

BASELINE, NOT_WATCHING = "cv", ", not watching"
WORTH_PROCESSES = 10_000  # points; on fewer, a model is done before a process has started


class Scores(NamedTuple):
    protocol: str
    split: str
    overall: dict[str, Score]  # by predictor
    scenes: dict[str, dict[str, Score]]  # by scene and predictor
    too_short: list[str]  # the scenes that give no window that counts
    online: bool = False
    from_minute: float = 0.0


def score_predictors(
    scenes: Mapping[str, Scene] | Scene,
    predictors: PredictorOrName | Sequence[PredictorOrName] | Mapping[str, PredictorOrName] = (),
    *,
    protocol: str = "standard",
    split: str | None = None,
    online: bool = False,
    from_minute: float = 0.0,
    workers: int | None = None,
    on_progress: Callable[[float], object] = float,
) -> Scores:
    """`on_progress` gets the fraction that is done. By default, only trained models get all cores.

    With `online`, a copy of each predictor that has `watch` is shown the scenes as they unfold, and the
    windows count `from_minute` on. It is also scored without, under its name and ", not watching".
    """
    check_choice("protocol", protocol, PROTOCOLS)
    check_choice("online", online, (True, False))
    check_number("from_minute", from_minute, 0)
    if from_minute and not online:
        raise AlongsideError("A minute to count from is for scoring online. Add --online (online=True).")
    check_workers(workers)
    rules = PROTOCOLS[protocol]._replace(online=online, from_minute=from_minute)
    named = beside_baseline(predictors)
    loaded = {name: load_predictor(one) for name, one in named.items()}
    scenes = {"scene": scenes} if isinstance(scenes, Scene) else scenes
    check_scenes(scenes=scenes)
    split = rules.split if split is None else split
    chosen = in_split(scenes, split)
    usable = with_windows(chosen, rules)

    columns = []  # the label, the predictor's name and the rules of each
    for name, predictor in loaded.items():
        if online and hasattr(predictor, "watch"):
            columns += [(name + NOT_WATCHING, name, rules), (name, name, rules._replace(watches=True))]
        else:
            columns.append((name, name, rules))
    if online and len(columns) == len(named):
        raise AlongsideError("Scoring online needs a predictor that learns by watching, such as stride.")

    totals: dict[str, dict[str, SceneTotals]] = {label: {} for label, *_ in columns}
    for label, name, own_rules in columns:
        given, predictor = named[name], loaded[name]
        is_slow = card_of(predictor) and sum(len(one.points) for one in usable.values()) > WORTH_PROCESSES
        wanted = workers or (joblib.cpu_count() if is_slow and given is not predictor else 1)
        count = 1 if name == BASELINE else min(wanted, len(rules.sequences(usable)))
        job = joblib.delayed(
            partial(measure_scenes, name, predictor if count == 1 else given, rules=own_rules)
        )
        for done in in_processes(count)(map(job, _batches(usable, rules, count))):
            totals[label] |= done
            on_progress(sum(map(len, totals.values())) / len(columns) / len(usable))
        if not (counted := dict.fromkeys(one for one in usable if len(totals[label][one].samples))):
            raise AlongsideError(f"No window begins after minute {from_minute:g}. Count from an earlier one.")
    return Scores(
        protocol,
        split,
        {name: pooled({scene: own[scene] for scene in usable}) for name, own in totals.items()},
        {scene: {name: pooled({scene: own[scene]}) for name, own in totals.items()} for scene in counted},
        [name for name in chosen if name not in counted],
        online,
        from_minute,
    )


def beside_baseline(
    predictors: PredictorOrName | Sequence[PredictorOrName] | Mapping[str, PredictorOrName],
) -> dict[str, PredictorOrName]:
    """The predictors by name, with constant velocity first."""
    if isinstance(predictors, Mapping):
        pairs = list(predictors.items())
    else:
        several = (
            [predictors]
            if isinstance(predictors, str) or not isinstance(predictors, Sequence)
            else predictors
        )
        pairs = [(str(one) if isinstance(one, str | Path) else type(one).__name__, one) for one in several]
    named: dict[str, PredictorOrName] = {BASELINE: BASELINE}
    for name, one in pairs:
        if named.setdefault(name, one) != one:
            raise AlongsideError(f"Two predictors are called {name}. Give a dict of other names to them.")
    return named


def with_windows(scenes: Mapping[str, Scene], rules: ScoringProtocol) -> dict[str, Scene]:
    if usable := {name: scene for name, scene in scenes.items() if next(rules.windows(scene), None)}:
        return usable
    raise AlongsideError(
        f"{', '.join(list(scenes)[:5]) or 'The data'}: nobody is in view for the "
        f"{(rules.observed + STEPS - 1) * STEP:g} s of a window, not counting filled points. "
        "Check the frame rate, or use longer tracks."
    )


def _batches(scenes: Mapping[str, Scene], rules: ScoringProtocol, processes: int) -> list[dict[str, Scene]]:
    """Batches of scenes, largest first, so that the processes end together. A sequence is never split."""
    groups = sorted(
        rules.sequences(scenes), key=lambda group: -sum(len(one.points) for one in group.values())
    )
    count = len(groups) if processes == 1 else min(4 * processes, len(groups))
    return [
        {name: one for group in groups[first::count] for name, one in group.items()} for first in range(count)
    ]
