"""The episodes of a sweep in which the robot did not reach its goal, and replays of some."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from alongside.report.comparison import CONTACTS, RATES
from alongside.report.replays import Replay, replay_of, within_size_limit
from alongside.runs import Sweep

MOST_LISTED = 50  # cases of one scenario
MOST_REPLAYED = 24  # cases of a whole sweep, though each scenario has at least one
MOST_PANELS = 6


class FailedEpisodes(NamedTuple):
    total: int
    cases: dict[str, dict[str, list[str]]]  # the controllers that failed, by case and by what happened
    replays: list[Replay]


def failed_episodes(sweep: Sweep, scenario: str, scores: pl.DataFrame) -> FailedEpisodes:
    """Each controller's first failure, then each one's second and so on, so that a rare one is shown too."""
    failed = scores.filter(pl.col("outcome").is_in(["collision", "timeout"]))
    in_turn = failed.sort(pl.int_range(pl.len()).over("controller"), maintain_order=True)
    cases = {
        name: dict[str, list[str]]() for name in in_turn["case"].unique(maintain_order=True)[:MOST_LISTED]
    }
    rows = failed.filter(pl.col("case").is_in([*cases])).select("case", "controller", "outcome", "contact")
    for case, controller, outcome, contact in rows.iter_rows():
        what = (CONTACTS | RATES)[contact or outcome].label
        cases[case].setdefault(what, []).append(controller)
    replayed = [*cases][: max(MOST_REPLAYED // len(sweep.scenarios), 1)]
    replays = within_size_limit(_replays(sweep, scenario, replayed), 1 / len(sweep.scenarios))
    return FailedEpisodes(len(failed), cases, replays)


def _replays(sweep: Sweep, scenario: str, cases: list[str]) -> Iterator[Replay]:
    """For each case, the failed episodes and then successful ones, up to MOST_PANELS."""
    if not cases:
        return
    run = sweep.run(scenario, cases)
    for case in cases:
        episodes = run.episodes_of(case)
        shown = sorted(episodes, key=lambda episode: episode.outcome == "success")[:MOST_PANELS]
        yield replay_of(
            replace(run, episodes=[one for one in episodes if one in shown]), case, f"{scenario}: "
        )
