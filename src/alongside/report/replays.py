"""The cases that a page can replay."""

from collections.abc import Iterable
from typing import TypedDict

from alongside.report.packing import pack
from alongside.report.playback import play_back
from alongside.report.scene_key import Entry, key_of
from alongside.runs import Run

REPLAY_BYTES = 20_000_000  # in one page, unless the user names the cases
ENDINGS = {"timeout": "time-out"}


class Replay(TypedDict):
    id: str  # in the page's address
    label: str
    episodes: list[str]  # packed
    key: list[Entry]


def most_telling(run: Run) -> list[str]:
    """The cases: first those where the controllers' outcomes differ, then those that all fail."""

    def rank(case: str) -> tuple[bool, bool]:
        outcomes = {episode.outcome for episode in run.episodes_of(case)}
        return len(outcomes) == 1, outcomes == {"success"}

    return sorted(run.cases, key=rank)


def replay_of(run: Run, case: str, prefix: str = "") -> Replay:
    playbacks, episodes, name = play_back(run, case), run.episodes_of(case), prefix + case
    outcomes = ", ".join(f"{one.controller}: {ENDINGS.get(one.outcome, one.outcome)}" for one in episodes)
    return Replay(
        id=name, label=f"{name} ({outcomes})", episodes=[*map(pack, playbacks)], key=key_of(playbacks)
    )


def as_many_as_fit(replays: Iterable[Replay], share: float = 1) -> list[Replay]:
    """At least one, in that share of a page's room."""
    kept, size = [], 0
    for replay in replays:
        kept.append(replay)
        if (size := size + sum(map(len, replay["episodes"]))) > share * REPLAY_BYTES:
            break
    return kept
