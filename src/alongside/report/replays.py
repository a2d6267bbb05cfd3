"""Choosing the cases that a page replays, and packing them."""

from collections.abc import Iterable
from typing import TypedDict

from alongside.report.legend import LegendEntry, legend_of
from alongside.report.packing import pack
from alongside.report.playback import play_back
from alongside.runs import Run

REPLAY_BYTES = 20_000_000  # in one page, unless the user names the cases
OUTCOME_LABELS = {"timeout": "time-out"}


class Replay(TypedDict):
    id: str  # in the page's address
    label: str
    episodes: list[str]  # packed
    key: list[LegendEntry]


def cases_by_interest(run: Run) -> list[str]:
    """The cases: first those where the controllers' outcomes differ, then those that all fail."""

    def rank(case: str) -> tuple[bool, bool]:
        outcomes = {episode.outcome for episode in run.episodes_of(case)}
        return len(outcomes) == 1, outcomes == {"success"}

    return sorted(run.cases, key=rank)


def replay_of(run: Run, case: str, prefix: str = "") -> Replay:
    playbacks, episodes, name = play_back(run, case), run.episodes_of(case), prefix + case
    outcomes = ", ".join(
        f"{one.controller}: {OUTCOME_LABELS.get(one.outcome, one.outcome)}" for one in episodes
    )
    return Replay(
        id=name, label=f"{name} ({outcomes})", episodes=[*map(pack, playbacks)], key=legend_of(playbacks)
    )


def within_size_limit(replays: Iterable[Replay], fraction: float = 1) -> list[Replay]:
    """The first replays, up to and including the one that exceeds this fraction of REPLAY_BYTES."""
    kept, size = [], 0
    for replay in replays:
        kept.append(replay)
        if (size := size + sum(map(len, replay["episodes"]))) > fraction * REPLAY_BYTES:
            break
    return kept
