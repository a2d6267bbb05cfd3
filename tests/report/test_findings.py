"""The sentences that open a page."""

import numpy as np
import polars as pl
import pytest

from alongside import Robot
from alongside.report import compare
from alongside.report.findings import findings, over_scenarios, rank_by, rankings_of
from alongside.runs import RunInfo

INFO = RunInfo(
    scenario="hall",
    description="",
    protocol={},
    robot=Robot("holonomic", 0.3, 1.0),
    goal_tolerance=0.3,
    controllers=[],
)
CASES = 20


def scored(**controllers):
    """Each has its number of successes, and its mean time and distance."""
    rng, rows = np.random.default_rng(0), []
    for name, (successes, time, distance) in controllers.items():
        for case, noise in enumerate(rng.permutation(np.linspace(-0.05, 0.05, CASES))):
            outcome = "success" if case < successes else "timeout"
            rows.append((name, str(case), outcome, time + noise, distance + noise))
    scores = pl.DataFrame(
        rows, ["controller", "case", "outcome", "time_to_goal", "min_distance"], orient="row"
    )
    return scores, compare(scores), INFO


def said(scores, summaries, info):
    return findings(rankings_of(scores, summaries, info), summaries, info)


def test_a_quick_controller_that_mostly_fails_is_said_to():
    assert said(*scored(ours=(20, 12, 1.0), near=(19, 13, 0.99), blind=(5, 8, 0.5))) == [
        "ours succeeded most often (20 of 20 episodes): clearly ahead of blind, and within the noise of "
        "near.",
        "ours kept furthest from people (1.00 m on average): clearly ahead of blind, and within the noise of "
        "near.",
        "blind arrived soonest (8.0 s on average, but it failed in 15 of 20): clearly ahead of the others.",
    ]


@pytest.mark.parametrize(
    ("controllers", "sentence"),
    [
        ({"a": (20, 9, 1)}, "a succeeded in 20 of 20 episodes."),
        ({"a": (0, 9, 1), "b": (0, 9, 1)}, "Both succeeded in 0 of 20 episodes."),
        ({"a": (20, 9, 1), "b": (0, 9, 1)}, "Only a arrived after 9.0 s on average."),
    ],
)
def test_without_a_rival_nobody_is_called_best(controllers, sentence):
    assert sentence in said(*scored(**controllers))


def test_the_best_of_many_is_corrected_for_having_been_picked():
    """Eight more successes have p = 0.008, which is clear among three controllers and not among ten."""
    others = {f"c{number}": (12, 9, 1) for number in range(9)}
    assert rank_by(*scored(**others, best=(20, 9, 1)), "success").within_noise == list(others)
    assert rank_by(*scored(c0=others["c0"], c1=others["c1"], best=(20, 9, 1)), "success").behind == [
        "c0",
        "c1",
    ]


def test_scenarios_are_summed_up_by_measure():
    successes = {"hall": (20, 9), "door": (18, 19), "yard": (20, 20)}
    scenarios = {name: rankings_of(*scored(a=(a, 9, 1), b=(b, 8, 1))) for name, (a, b) in successes.items()}
    assert over_scenarios(scenarios) == [
        "Most often successful: a (clearly) in hall; b (within the noise) in door; no difference in yard.",
        "Furthest from people: no difference in hall, door and yard.",
        "Quickest, counting only successes: b (clearly) in hall, door and yard.",
    ]
