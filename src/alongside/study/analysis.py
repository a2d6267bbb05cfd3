"""Everything that `alongside study analyze` finds, as plain tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from alongside.analysis.significance import holm
from alongside.analysis.summary.robot_profile import robot_profile
from alongside.errors import AlongsideError
from alongside.files.columns import number_in
from alongside.study.names import fold
from alongside.study.reading import METRICS, Study
from alongside.study.recordings import Recording, find_recordings, measure_each, slots_of
from alongside.study.scores import as_scored, cronbach_alpha
from alongside.study.statistics.correlation import correlate
from alongside.study.statistics.effects import condition_effects
from alongside.study.statistics.mixed import NoFitError
from alongside.world.scene import Scene

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Analysis:
    """A study's results, as Polars frames by name. `rows(table, ...)` picks from one of them."""

    study: Study
    labels: dict[str, str]  # of each item, subscale and motion metric
    impressions: list[str]  # those of them that people gave and that are tested
    tables: dict[str, pl.DataFrame]  # those that have rows
    notes: list[str]

    def rows(self, table: str, **having: object) -> Rows:
        rows = self.tables[table].to_dicts() if table in self.tables else []
        return [row for row in rows if all(row[name] == value for name, value in having.items())]


def analyze(study: Study) -> Analysis:
    """Describe the answers and the motion in each condition, and test whether the conditions differ."""
    measured, instruments = _motion(study), study.instruments.values()
    scores, motion = (_with_known_order(study, table) for table in (study.scores, measured))
    if scores.is_empty() and motion.is_empty() and study.comments.is_empty():
        raise AlongsideError(
            f"{study.schedule.path} has no usable answers or trials. Add [[responses]] or [[trials]]."
        )
    labels = {key: label for one in instruments for key, label in one.labels.items()}
    impressions = [
        key for one in instruments for key in (*(one.items if one.form.test_items else ()), *one.subscales)
    ]
    models, contrasts = _models(study, {"impressions": (scores, impressions), "motion": (motion, [*METRICS])})
    tables = {
        "descriptives": [*_descriptives(study, scores, [*labels]), *_descriptives(study, motion, [*METRICS])],
        "reliability": [*_reliability(study)],
        "models": models,
        "contrasts": contrasts,
        "correlations": _correlations(scores, motion, impressions),
        "demographics": [*_demographics(study)],
    }
    frames = {name: pl.DataFrame(rows, infer_schema_length=None) for name, rows in tables.items()}
    frames |= {"comments": _with_known_order(study, study.comments), "scores": scores, "motion": motion}
    kept = {name: frame for name, frame in frames.items() if len(frame)}
    return Analysis(study, labels | METRICS, impressions, kept, [*study.notes, *_coverage(study, measured)])


def _with_known_order(study: Study, table: pl.DataFrame) -> pl.DataFrame:
    """Without the trial numbers that only the schedule gives."""
    sessions = study.schedule.sessions
    known = (
        pl.col("session").is_in(list(study.ordered))
        if "session" in table
        else pl.col("participant").is_in(
            [one for name in study.ordered for one in sessions[name].participants]
        )
    )
    return table.with_columns(pl.when(known).then("trial"))


def _motion(study: Study) -> pl.DataFrame:
    recordings = find_recordings(study)
    rows = measure_each(study, recordings, _metrics)
    return slots_of(recordings).hstack(pl.DataFrame(rows, dict.fromkeys(METRICS, pl.Float64), orient="row"))


def _metrics(scene: Scene, _: Recording) -> list[float | None]:
    (motion,), _clearance = robot_profile([scene])
    return [getattr(motion, key).mean for key in METRICS]


def _descriptives(study: Study, table: pl.DataFrame, measures: list[str]) -> Iterator[dict[str, Any]]:
    """With several sites, a row without a site is of all together."""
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


def _reliability(study: Study) -> Iterator[dict[str, Any]]:
    """All trials together include the spread between conditions, so α is also taken within each."""
    parts = study.scores.partition_by("condition")
    for instrument in study.instruments.values() if parts else ():
        for key, subscale in ((k, one) for k, one in instrument.subscales.items() if not one.weighted):
            whole, *each = (
                cronbach_alpha(as_scored(t, instrument, subscale)) for t in (study.scores, *parts)
            )
            known = [alpha for alpha in each if alpha is not None]
            counts = {"items": len(subscale.items), "n": len(study.scores.drop_nulls(subscale.items))}
            extremes = {"lowest": min(known, default=None), "highest": max(known, default=None)}
            yield {"measure": key, **counts, "alpha": whole, **extremes}


def _models(study: Study, families: dict[str, tuple[pl.DataFrame, list[str]]]) -> tuple[Rows, Rows]:
    models, contrasts = Rows(), Rows()
    for family, (table, measures) in families.items():
        fitted = Rows()
        for measure in measures if len(table) else ():
            models.append(row := {"measure": measure, "family": family, "problem": None})
            try:
                effects = condition_effects(table, measure, study.schedule.file.conditions)._asdict()
            except NoFitError as error:
                row["problem"] = str(error)
                continue
            contrasts += [{"measure": measure, **one._asdict()} for one in effects.pop("differences")]
            variances = {f"variance_{name}": value for name, value in effects.pop("variances").items()}
            row.update(effects, **variances)
            fitted.append(row)
        _add_holm(fitted)
    return models, contrasts


def _correlations(scores: pl.DataFrame, motion: pl.DataFrame, impressions: list[str]) -> Rows:
    both, rows = (
        scores.join(motion, on=("site", "session", "condition"), maintain_order="left"),
        Rows(),
    )
    for adjusted in (False, True):
        family = [
            {"measure": impression, "metric": metric, "adjusted": adjusted, **found._asdict()}
            for impression in impressions
            for metric in METRICS
            if (found := correlate(both, metric, impression, adjusted=adjusted))
        ]
        rows += _add_holm(family)
    return rows


def _add_holm(family: Rows) -> Rows:
    for row, p in zip(family, holm([row["p"] for row in family]), strict=True):
        row["p_holm"] = p
    return family


def _demographics(study: Study) -> Iterator[dict[str, Any]]:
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


def _coverage(study: Study, motion: pl.DataFrame) -> Iterator[str]:
    scores, file = study.scores, study.schedule.file
    items = [key for one in study.instruments.values() for key in one.items]
    asked = scores["participant"].n_unique() * len(file.conditions) * len(items)
    if missing := asked - sum(scores[key].count() for key in items):
        yield f"Missing answers: {missing:,} of {asked:,}. The other answers of those participants are used."
    if unordered := {*scores["session"], *motion["session"]} - study.ordered:
        yield (
            f"Sessions whose order of trials is unknown, and so is not modelled: {len(unordered)}. "
            "If they ran as planned, set followed_schedule = true."
        )
    if file.trials and study.withheld:
        yield "Tracks are left out for every session in which someone opted out."
    shown = {
        one.name for one in study.schedule.sessions.values() if study.withheld.isdisjoint(one.participants)
    }
    rated = scores.filter(pl.col("session").is_in(list(shown))).unique(["session", "trial"])
    if file.trials and (untracked := len(rated.join(motion, on=("session", "trial"), how="anti"))):
        yield f"Rated trials without tracks: {untracked}."
