"""Descriptive statistics and demographics."""

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from alongside.files.columns import number_in
from alongside.study.design import Design
from alongside.study.names import fold
from alongside.study.reading import Study

UNEQUAL = 1.5  # times the size or the sd of another group


def descriptives(study: Study, table: pl.DataFrame, measures: list[str]) -> Iterator[dict[str, Any]]:
    """Means and deviations by condition and site. A row without a site pools all sites."""
    file = study.schedule.file
    groups = table.partition_by("site", "condition", as_dict=True)
    if table["site"].n_unique() > 1:
        groups |= {(None, *key): rows for key, rows in table.partition_by("condition", as_dict=True).items()}
    for measure in measures:
        for site, condition in (
            (s, c) for s in (*file.sites, None) for c in file.conditions if (s, c) in groups
        ):
            if len(values := groups[site, condition][measure].drop_nulls()):
                about = {"measure": measure, "site": site, "condition": condition}
                yield about | {"n": len(values), "mean": values.mean(), "sd": values.std()}


def demographics(study: Study) -> Iterator[dict[str, Any]]:
    """A question that most answer with a number has a mean, and any other answer is counted."""
    for (question,), answers in study.demographics.group_by("question", maintain_order=True):
        numbers = pl.Series([number_in(answer) for answer in answers["answer"]], dtype=pl.Float64)
        numeric = 2 * numbers.count() > len(numbers)
        spellings = {fold(answer): answer for answer in answers["answer"].sort(descending=True)}
        words = pl.Series([spellings[fold(answer)] for answer in answers["answer"]])
        answers = answers.with_columns(number=numbers if numeric else None, answer=words)
        sites = [site for site in study.schedule.file.sites if site in answers["site"]]
        for site in [*sites, None][: None if len(sites) > 1 else 1]:
            own, about = answers.filter(site=site) if site else answers, {"question": question, "site": site}
            if len(values := own["number"].drop_nulls()):
                yield about | {"answer": None, "n": len(values), "mean": values.mean(), "sd": values.std()}
            for answer, count in (
                own.filter(pl.col("number").is_null())["answer"].value_counts().sort("answer").rows()
            ):
                yield about | {"answer": answer, "n": count, "mean": None, "sd": None}


def coverage(study: Study, motion: pl.DataFrame) -> Iterator[str]:
    scores, file, schedule = study.scores, study.schedule.file, study.schedule
    if not file.is_planned and (
        unrated := {*schedule.session_of} - {*scores["participant"]} - study.withheld
    ):
        yield f"Ids in the responses that have no ratings: {len(unrated)}. One may be another's, mistyped."
    items = [key for one in study.instruments.values() for key in one.items]
    asked = scores["participant"].n_unique() * schedule.design.trials * len(items)
    if missing := asked - sum(scores[key].count() for key in items):
        yield f"Missing answers: {missing:,} of {asked:,}. The other answers of those participants are used."
    if unordered := {*scores["session"], *motion["session"]} - study.ordered:
        remedy = "If they ran as planned, set followed_schedule = true."
        remedy = remedy if file.is_planned else "If a column gives it, name that as trial or order."
        yield f"Sessions whose order of trials is unknown, and so is not modelled: {len(unordered)}. {remedy}"
    if file.trials and study.withheld:
        yield "Tracks are left out for every session in which someone opted out."
    shown = {
        one.name for one in study.schedule.sessions.values() if study.withheld.isdisjoint(one.participants)
    }
    rated = scores.filter(pl.col("session").is_in(list(shown))).unique(["session", "trial"])
    if file.trials and (untracked := len(rated.join(motion, on=("session", "trial"), how="anti"))):
        yield f"Rated trials without tracks: {untracked}."


def unequal_spread(design: Design, scores: pl.DataFrame, labels: Mapping[str, str]) -> Iterator[str]:
    """A pooled variance gives too many false positives if a small group varies more than a large one."""
    for measure, label in labels.items() if design.between and len(scores) else ():
        cells = scores.group_by("condition").agg(n=pl.col(measure).count(), sd=pl.col(measure).std())
        ordered = cells.drop_nulls().sort("n", "condition").rows()
        for (name, few, wide), (_, many, narrow) in zip(ordered[:1], ordered[-1:], strict=True):
            if many >= UNEQUAL * few and wide > UNEQUAL * narrow:
                yield f"{label}: {name} has the fewest participants and varies more, so p may be too small."
