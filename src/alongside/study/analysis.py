"""Everything that `alongside study analyze` finds, as plain tables."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from alongside.analysis.significance import holm
from alongside.analysis.summary.robot_profile import robot_profile
from alongside.errors import AlongsideError
from alongside.study.descriptives import coverage, demographics, descriptives, unequal_spread
from alongside.study.design import Design
from alongside.study.reading import METRICS, Study
from alongside.study.recordings import Recording, find_recordings, measure_each, slots_of
from alongside.study.reliability import item_rows, reversal_warnings, subscale_rows
from alongside.study.statistics.correlation import correlate
from alongside.study.statistics.effects import condition_effects, holm_by_term
from alongside.study.statistics.mixed import NoFitError
from alongside.study.statistics.ranks import RankTests
from alongside.world.scene import Scene

Rows = list[dict[str, Any]]
Families = dict[
    str, tuple[pl.DataFrame, list[str]]
]  # tables and their measures, whose tests are corrected together


@dataclass(frozen=True)
class Analysis:
    """A study's results, as Polars frames by name. `rows(table, ...)` picks from one of them."""

    study: Study
    labels: dict[str, str]  # of each item, subscale and motion metric
    impressions: list[str]  # those of them that people gave and that are tested
    tables: dict[str, pl.DataFrame]  # those that have rows
    notes: list[str]  # the warnings come first
    warnings: list[str]  # reasons to doubt a result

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
    impressions = [key for one in instruments for key in one.tested]
    design, tested = study.schedule.design, [_with_separable_order(table) for table in (scores, motion)]
    families = {"impressions": (tested[0], impressions), "motion": (tested[1], [*METRICS])}
    tables = {
        "descriptives": [*descriptives(study, scores, [*labels]), *descriptives(study, motion, [*METRICS])],
        "reliability": [*subscale_rows(study)],
        "items": [*item_rows(study)],
        **_models(design, families),
        **_rank_tests(design, families),
        "correlations": _correlations(tested[0], motion, impressions, design),
        "demographics": [*demographics(study)],
    }
    warnings = [
        *reversal_warnings(study),
        *unequal_spread(design, scores, {k: labels[k] for k in impressions}),
    ]
    if design.trials > 1 and any(a is not b for a, b in zip(tested, (scores, motion), strict=True)):
        warnings.append("Everyone had one order, so a difference between conditions may be one of practice.")
    if design.trials > 1 and len(scores) > 1 and scores["participant"].is_unique().all():
        warnings.append("Nobody rated two conditions. If each participant met only one, set between.")
    frames = {name: pl.DataFrame(rows, infer_schema_length=None) for name, rows in tables.items()}
    frames |= {"comments": _with_known_order(study, study.comments), "scores": scores, "motion": motion}
    kept = {name: frame for name, frame in frames.items() if len(frame)}
    return Analysis(
        study,
        labels | METRICS,
        impressions,
        kept,
        [*warnings, *study.notes, *coverage(study, measured)],
        warnings,
    )


def _with_known_order(study: Study, table: pl.DataFrame) -> pl.DataFrame:
    """Without the trial numbers that are only planned or arbitrary."""
    schedule = study.schedule
    sessions = (
        table["session"]
        if "session" in table
        else [schedule.session_of[c].name for c in table["participant"]]
    )
    slots = zip(sessions, table["trial"], strict=True)
    known = [slot[0] in study.ordered and slot not in schedule.unplaced for slot in slots]
    return table.with_columns(pl.when(pl.Series(known, dtype=pl.Boolean)).then("trial"))


def _with_separable_order(table: pl.DataFrame) -> pl.DataFrame:
    """If each condition always came at the same place, the order cannot be modelled beside it."""
    is_fixed = table["session"].n_unique() > 1 and table["trial"].n_unique() > 1
    is_fixed = is_fixed and table.n_unique(["condition", "trial"]) == table["condition"].n_unique()
    return table.with_columns(trial=pl.lit(None, pl.Int64)) if is_fixed else table


def _motion(study: Study) -> pl.DataFrame:
    recordings = find_recordings(study)
    rows = measure_each(study, recordings, _metrics)
    return slots_of(recordings).hstack(pl.DataFrame(rows, dict.fromkeys(METRICS, pl.Float64), orient="row"))


def _metrics(scene: Scene, _: Recording) -> list[float | None]:
    (motion,), _clearance = robot_profile([scene])
    return [getattr(motion, key).mean for key in METRICS]


def _models(design: Design, families: Families) -> dict[str, Rows]:
    models, contrasts = Rows(), Rows()
    for family, (table, measures) in families.items():
        fitted = Rows()
        for measure in measures if len(table) else ():
            about = {"measure": measure, "family": family, "problem": None}
            try:
                effects = condition_effects(table, measure, design)._asdict()
            except NoFitError as error:
                models.append(about | {"problem": str(error)})
                continue
            contrasts += [{"measure": measure, **one._asdict()} for one in effects.pop("differences")]
            variances = {f"variance_{name}": value for name, value in effects.pop("variances").items()}
            rows = [about | term._asdict() | effects | variances for term in effects.pop("terms")]
            models, fitted = models + rows, fitted + rows
        _add_holm_by_term(fitted)
    return {"models": models, "contrasts": contrasts}


def _rank_tests(design: Design, families: Families) -> dict[str, Rows]:
    tests, contrasts = Rows(), Rows()
    for family, (table, measures) in families.items():
        own = Rows()
        for measure in measures if len(table) else ():
            ranked = RankTests(table, measure, design)
            own += [{"measure": measure, "family": family, **row} for row in ranked.of_factors()]
            contrasts += [{"measure": measure, **row} for row in ranked.of_pairs()]
        tests += _add_holm_by_term(own)
    return {"rank_tests": tests, "rank_contrasts": contrasts}


def _correlations(scores: pl.DataFrame, motion: pl.DataFrame, impressions: list[str], design: Design) -> Rows:
    both, rows = (
        scores.join(motion, on=("site", "session", "condition"), maintain_order="left"),
        Rows(),
    )
    for adjusted in (False, True):
        family = [
            {"measure": impression, "metric": metric, "adjusted": adjusted, **found._asdict()}
            for impression in impressions
            for metric in METRICS
            if (found := correlate(both, metric, impression, adjusted=adjusted, repeated=design.trials > 1))
        ]
        corrected = holm([row["p"] for row in family])
        rows += [row | {"p_holm": p} for row, p in zip(family, corrected, strict=True)]
    return rows


def _add_holm_by_term(family: Rows) -> Rows:
    for row, p in zip(family, holm_by_term([(row["term"], row["p"]) for row in family]), strict=True):
        row["p_holm"] = p
    return family
