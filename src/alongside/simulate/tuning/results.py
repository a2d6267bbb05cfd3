"""Reading a tuning's folder: its trials, the chosen one, and the held-out test.

tuning.json       the format version, the problem, and each trial's values
episodes.jsonl    a line for each finished episode, added as it comes back
preset.toml       the chosen settings, written at the end
report.html       made from the first two
"""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, TypeAdapter, ValidationError

from alongside.analysis.intervals import Estimate
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.files.sizes import LARGEST_TEXT, read_whole
from alongside.files.versioned import Versioned
from alongside.runs.sweeps.form import CellInfo
from alongside.simulate.tuning.objective import EpisodeScore, Penalties, paired_change, summarise
from alongside.simulate.tuning.space import Space

MARKER, EPISODES, PRESET = "tuning.json", "episodes.jsonl", "preset.toml"
VERSION = 1

Key = tuple[int, str, int, int]  # an episode's trial, scenario, seed and place
LINE = TypeAdapter(tuple[Key, EpisodeScore])


class Cases(BaseModel):
    seeds: list[int]
    places: list[int] = [0]  # indices among one seed's cases; only `replay` has more than one

    def __len__(self) -> int:
        return len(self.seeds) * len(self.places)


class TuningInfo(Versioned):
    version: int = VERSION
    name: str
    text: str  # of the file
    cells: list[CellInfo]  # each scenario with the starting settings
    tuning: dict[str, Cases]  # by scenario
    test: dict[str, Cases]
    space: Space
    start: dict[str, Any]  # the searched settings' values at the start
    penalties: Penalties
    seed: int  # the optimiser's
    planned: int  # trials
    trials: list[dict[str, Any]]  # what each changes. Trial 0 is the start, and changes nothing
    preset: str = ""  # a digest of preset.toml as it was written

    def keys(self, trial: int, *, test: bool = False) -> Iterator[Key]:
        for scenario, cases in (self.test if test else self.tuning).items():
            yield from itertools.product([trial], [scenario], cases.seeds, cases.places)


class Trial(NamedTuple):
    """One choice of settings, and how it did on the tuning cases."""

    number: int
    values: dict[str, Any]  # of the searched settings
    risk: float
    time_ratio: float | None  # None if it never arrived

    @property
    def cost(self) -> float:
        return self.risk + (self.time_ratio or 0)


class HeldOutTest(NamedTuple):
    """The starting and the chosen settings on the test cases."""

    episodes: int  # of each
    start: dict[str, Estimate]
    chosen: dict[str, Estimate]
    change: dict[str, Estimate]  # of risk and time, paired by case


@dataclass(frozen=True)
class Tuning:
    """A stored tuning. `chosen()` is its best trial, with the file `preset` and a `comparison()`."""

    path: Path
    info: TuningInfo
    episodes: dict[Key, EpisodeScore]

    @property
    def preset(self) -> Path:
        return self.path / PRESET

    def trial(self, number: int) -> Trial | None:
        """A trial's result, or None while some of its episodes are missing."""
        episodes = self._episodes(self.info.keys(number))
        if not episodes:
            return None
        times = [one.time_ratio for one in episodes if one.time_ratio is not None]
        risk = sum(one.risk(self.info.penalties) for one in episodes) / len(episodes)
        values = self.info.start | self.info.trials[number]
        return Trial(number, values, risk, sum(times) / len(times) if times else None)

    def trials(self) -> list[Trial]:
        """The finished trials."""
        return list(filter(None, map(self.trial, range(min(self.info.planned, len(self.info.trials))))))

    def chosen(self) -> Trial:
        """The trial of least cost on the tuning cases, among those that arrive at all if any does."""
        if not (trials := self.trials()):
            raise AlongsideError(f"{self.path} has no finished trial yet. Resume the tuning.")
        return min(trials, key=lambda one: (one.time_ratio is None, one.cost))

    def front(self) -> list[Trial]:
        """The Pareto front, quickest first: no other trial is both as quick and as safe as one of these."""
        arriving = (one for one in self.trials() if one.time_ratio is not None)
        front = list[Trial]()
        for trial in sorted(arriving, key=lambda one: (one.time_ratio, one.risk)):
            if not front or trial.risk < front[-1].risk:
                front.append(trial)
        return front

    def comparison(self, scenario: str | None = None) -> HeldOutTest | None:
        """The held-out test, in one scenario or in all. It is None until the test has run."""
        start, chosen = (
            self._episodes(key for key in self.info.keys(number, test=True) if scenario in (None, key[1]))
            for number in (0, self.chosen().number)
        )
        if not (start and chosen):
            return None
        penalties = self.info.penalties
        summaries = summarise(start, penalties), summarise(chosen, penalties)
        return HeldOutTest(len(start), *summaries, paired_change(start, chosen, penalties))

    def _episodes(self, keys: Iterator[Key]) -> list[EpisodeScore]:
        """The episodes of these keys, or an empty list if any is missing."""
        try:
            return [self.episodes[key] for key in keys]
        except KeyError:
            return []


def read_tuning(path: PathLike) -> Tuning:
    """Open a tuning's folder, even if it is unfinished."""
    path, episodes = Path(path), dict[Key, EpisodeScore]()
    if not (path / MARKER).is_file():
        raise AlongsideError(f"{path} holds no tuning. Give a folder that `alongside tune` made.")
    info = TuningInfo.parse(read_whole(path / MARKER, LARGEST_TEXT, "a tuning"), path / MARKER, VERSION)
    with suppress(FileNotFoundError), (path / EPISODES).open("rb") as lines:
        for line in lines:
            with suppress(ValidationError):  # a line that a crash has cut off; its episode runs again
                episodes.update([LINE.validate_json(line)])
    return Tuning(path, info, episodes)
