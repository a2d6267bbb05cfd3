"""How often a study without an effect seems to have one. Argument: studies per row. See docs/studies.md."""

import sys
from collections import defaultdict

import numpy as np
import polars as pl

from alongside.study import latin_square
from alongside.study.design import Design
from alongside.study.statistics.correlation import correlate
from alongside.study.statistics.effects import condition_effects
from alongside.study.statistics.mixed import NoFitError
from alongside.study.statistics.ranks import RankTests

DESIGNS = {
    "6 pairs, 3 conditions": {"sessions": 6, "conditions": 3},
    "6 pairs, no pair or trial variance": {"sessions": 6, "conditions": 3, "pair": 0, "trial": 0},
    "6 pairs, 2 conditions, 15% missing": {"sessions": 6, "conditions": 2, "missing": 0.15},
    "10 pairs, partners agree closely": {"sessions": 10, "conditions": 5, "trial": 1.5},
    "12 people alone, 4 conditions": {"sessions": 12, "conditions": 4, "size": 1},
    "37 pairs, 5 conditions, 20% missing": {"sessions": 37, "conditions": 5, "missing": 0.2},
}
# Each factor's number of levels. Names in capitals vary between participants.
FACTORIAL = {
    "3 within, 8 people, one item": {"levels": {"a": 3}, "sessions": 8, "items": 1},
    "2 between, 16 people, one item": {"levels": {"A": 2}, "sessions": 16, "items": 1},
    "3 between, 15 pairs": {"levels": {"A": 3}, "sessions": 15, "size": 2},
    "2 × 2 between, 40 people, 20% missing": {"levels": {"A": 2, "B": 2}, "sessions": 40, "missing": 0.2},
    "2 × 3 within, 12 people": {"levels": {"a": 2, "b": 3}, "sessions": 12},
    "2 × 2 within, 12 pairs, 10% missing": {
        "levels": {"a": 2, "b": 2},
        "sessions": 12,
        "size": 2,
        "missing": 0.1,
    },
    "2 between × 3 within, 20 people, 10% missing": {
        "levels": {"A": 2, "b": 3},
        "sessions": 20,
        "missing": 0.1,
    },
}


def simulated(rng, sessions, conditions, size=2, pair=0.6, trial=0.6, missing=0.0, effect=0.0):
    """Means of six nine-point items, which drift with order. `effect` is added in the first condition.

    `metric` is of the trial. It has nothing to do with the scores, but differs between pairs as they do.
    """
    names = [f"c{number}" for number in range(conditions)]
    square = latin_square(names)
    session, member, order = np.indices((sessions, size, conditions)).reshape(3, -1)
    condition = np.array(square)[session % len(square), order]
    of_pair, of_trial = rng.normal(0, pair, sessions), rng.normal(0, trial, (sessions, conditions))
    felt = 4 + 0.15 * order + effect * (condition == names[0]) + of_pair[session] + of_trial[session, order]
    felt += rng.normal(0, 0.8, (sessions, size))[session, member] + rng.normal(0, 0.6, len(felt))
    score = np.clip(felt[:, None] + rng.normal(0, 1, (len(felt), 6)), 1, 9).round().mean(axis=1)
    table = {
        "site": np.where(session < sessions / 2, "a", "b"),
        "session": session,
        "participant": session * size + member,
        "trial": order + 1,
        "condition": condition,
        "score": np.where(rng.random(len(score)) < missing, np.nan, score),
        "metric": of_pair[session] + rng.normal(0, 0.3, (sessions, conditions))[session, order],
    }
    return pl.DataFrame(table, nan_to_null=True), Design({"condition": names})


def rates(studies, seed=0, **design):
    """The shares of F tests, Holm families and correlations with p < 0.05, of intervals that miss, and of
    models without a result.
    """
    rng, found, correlations = np.random.default_rng(seed), [], []
    for _ in range(studies):
        table, conditions = simulated(rng, **design)
        if correlation := correlate(table, "metric", "score"):
            correlations.append(correlation.p < 0.05)
        try:
            effects = condition_effects(table, "score", conditions)
        except NoFitError:
            continue
        first, family = effects.differences[0], min(one.p_holm for one in effects.differences)
        found.append((effects.terms[0].p < 0.05, family < 0.05, not first.low <= 0 <= first.high))
    f_test, holm, missed = np.mean(found, axis=0)
    return f_test, holm, np.mean(correlations), missed, 1 - len(found) / studies


def simulated_factorial(rng, levels, sessions, size=1, items=4, missing=0.0):
    """Means of items from -2 to 2, in random orders. People differ in how each within factor affects them."""
    factors = {name: [f"{name}{n}" for n in range(count)] for name, count in levels.items()}
    design = Design(factors, [name for name in levels if name.isupper()])
    orders = [rng.permutation(design.groups[n % len(design.groups)]) for n in range(sessions)]
    session, member, order = np.indices((sessions, size, design.trials)).reshape(3, -1)
    condition, person = np.array(orders)[session, order], session * size + member
    felt = 0.1 * order + rng.normal(0, 0.4, sessions)[session] + rng.normal(0, 0.5, sessions * size)[person]
    felt += rng.normal(0, 0.4, (sessions, design.trials))[session, order]
    for name in design.within:
        level = [factors[name].index(design.conditions[one][name]) for one in condition]
        felt += rng.normal(0, 0.4, (sessions * size, levels[name]))[person, level]
    score = np.clip(felt[:, None] + rng.normal(0, 0.7, (len(felt), items)), -2, 2).round().mean(axis=1)
    table = {
        "site": "a",
        "session": session,
        "participant": person,
        "trial": order + 1,
        "condition": condition,
    }
    score = np.where(rng.random(len(score)) < missing, np.nan, score)
    return pl.DataFrame(table | {"score": score}, nan_to_null=True), design


def factorial_rates(studies, seed=0, **shape):
    """The shares with p < 0.05, by term, of F tests, rank tests and the Holm families of each."""
    rng, found = np.random.default_rng(seed), [defaultdict(list) for _ in range(4)]
    for _ in range(studies):
        table, design = simulated_factorial(rng, **shape)
        ranked = RankTests(table, "score", design)
        try:
            effects = condition_effects(table, "score", design)
        except NoFitError:
            continue
        tests = (
            [(one.term, one.p) for one in effects.terms],
            [(one.term, one.p_holm) for one in effects.differences],
            [(one["term"], one["p"]) for one in ranked.of_factors()],
            [(one["term"], one["p_holm"]) for one in ranked.of_pairs()],
        )
        for hits, some in zip(found, tests, strict=True):
            for term in dict(some):
                hits[term].append(min(p for other, p in some if other == term) < 0.05)
    fitted = len(next(iter(found[0].values())))
    return *([np.mean(one) for one in hits.values()] for hits in found), [1 - fitted / studies]


def main(studies):
    print("| Design | F test | Any Holm contrast | Correlation | Interval misses | No result |")
    print("|---|---|---|---|---|---|")
    for name, design in DESIGNS.items():
        print(f"| {name} | {' | '.join(f'{rate:.1%}' for rate in rates(studies, **design))} |", flush=True)
    print("\n| Design | F tests | Any Holm contrast | Rank tests | Any rank contrast | No result |")
    print("|---|---|---|---|---|---|")
    for name, shape in FACTORIAL.items():
        cells = (
            ", ".join(f"{rate:.1%}" for rate in some) or "–" for some in factorial_rates(studies, **shape)
        )
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
