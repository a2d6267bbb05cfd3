"""A study's tests and effect sizes as tables of text."""

import math
from typing import Any

from alongside.analysis.significance import ALPHA
from alongside.report.tables import NONE, Table, number, p_value, span
from alongside.study import Analysis
from alongside.study.reading import METRICS
from alongside.study.statistics.ranks import MOST_EXACT

STAR = f"* marks p < {ALPHA:g}."
OVER_MEASURES = "Holm's correction is over the impressions, and apart from them over the motion metrics."


def models(analysis: Analysis) -> Table:
    rows, problems = [], ""
    for r in analysis.rows("models"):
        if r["problem"]:
            rows.append([analysis.labels[r["measure"]], NONE, "no result", *[NONE] * 7])
            problems += f" No result for {analysis.labels[r['measure']]}: {r['problem']}."
            continue
        test = [number(r["f"]), f"{r['df_conditions']}, {r['df']:.1f}", p_value(r["p"]), _starred(r)]
        size = [number(r["eta2"]), span(r["eta2_low"], r["eta2_high"])]
        order = [NONE, NONE] if r["order"] is None else [f"{r['order']:+.3f}", p_value(r["order_p"])]
        rows.append([_label(analysis, r), str(r["observations"]), *test, *size, *order])
    header = [
        "Measure",
        "n",
        "F",
        "df",
        "p",
        "p, Holm",
        "Partial eta²",
        "90% interval",
        "Order, per trial",
        "Order's p",
    ]
    shown = None if any(row[-1] != NONE for row in rows) else -2
    return Table(
        "Effect of the condition",
        header[:shown],
        [row[:shown] for row in rows],
        "Mixed models by REML, with type III tests and Satterthwaite's degrees of freedom. "
        "Condition, order and site are fixed, and participant, pair and trial are random, where the design "
        f"has them. {OVER_MEASURES} {STAR}{problems}",
    )


def variances(analysis: Analysis) -> Table:
    fitted = {r["measure"]: r for r in analysis.rows("models", problem=None)}
    keys = [key for key in next(iter(fitted.values()), {}) if key.startswith("variance_")]
    keys.sort(key=lambda key: key == "variance_residual")
    rows = [
        [
            analysis.labels[measure],
            *(number(r[key] and math.copysign(abs(r[key]) ** 0.5, r[key]), 3) for key in keys),
        ]
        for measure, r in fitted.items()
    ]
    note = "Standard deviations. A 0 is a fit on the boundary: the data show no variation of that kind."
    note += " An interaction's is negative if the data vary less than chance would have them." * (
        "×" in str(keys)
    )
    header = ["Measure", *(key.removeprefix("variance_") for key in keys)]
    return Table("Random effects", header, rows if len(keys) > 1 else [], note)


def contrasts(analysis: Analysis, measure: str) -> Table:
    digits = 3 if measure in METRICS else 2
    rows = [
        [
            f"{r['first']} − {r['second']}",
            *(f"{r['estimate']:+.{digits}f}", span(r["low"], r["high"], digits)),
            *(f"{r['d']:+.2f}", span(r["d_low"], r["d_high"])),
            *(f"{r['df']:.1f}", _starred(r)),
        ]
        for r in analysis.rows("contrasts", measure=measure)
    ]
    return Table(
        f"{analysis.labels[measure]}: contrasts",
        ["Conditions", "Difference", "95% interval", "d", "95% interval", "df", "p, Holm"],
        rows,
        "d is the difference over the standard deviation of all random effects together. "
        f"{_over_contrasts(analysis)} The intervals are not corrected. {STAR}",
    )


def rank_tests(analysis: Analysis) -> Table:
    rows = [
        [
            *(_label(analysis, r), r["test"], str(r["sessions"]), number(r["statistic"])),
            *(number(r["df"], 0), p_value(r["p"]), _starred(r), f"{r['effect']} = {r['size']:.2f}"),
        ]
        for r in analysis.rows("rank_tests")
    ]
    header = ["Measure", "Test", "n", "Statistic", "df", "p", "p, Holm", "Effect size"]
    note = f"A session counts once, and the order and the site are not taken out. {OVER_MEASURES} {STAR}"
    return Table("Rank tests of the condition", header, rows, note)


def rank_contrasts(analysis: Analysis, measure: str) -> Table:
    rows = [
        [
            *(f"{r['first']} − {r['second']}", r["test"], str(r["sessions"])),
            *(number(r["statistic"], 1), f"{r['size']:+.2f}", _starred(r)),
        ]
        for r in analysis.rows("rank_contrasts", measure=measure)
    ]
    return Table(
        f"{analysis.labels[measure]}: rank contrasts",
        ["Conditions", "Test", "n", "V or U", "Rank-biserial r", "p, Holm"],
        rows,
        f"Up to n = {MOST_EXACT}, p is exact, with ties. {_over_contrasts(analysis)} {STAR}",
    )


def correlations(analysis: Analysis, adjusted: bool) -> Table:
    rows = []
    for impression in analysis.impressions:
        found = {
            r["metric"]: f"{r['r']:+.2f}{'*' * (r['p_holm'] < ALPHA)} [{r['low']:.2f}, {r['high']:.2f}]"
            for r in analysis.rows("correlations", measure=impression, adjusted=adjusted)
        }
        rows += [[analysis.labels[impression], *(found.get(key, NONE) for key in METRICS)]] * bool(found)
    title, scope = (
        ("Correlations within a condition", "Condition and order are taken out of both sides.")
        if adjusted
        else ("Correlations", "Differences between conditions are part of it.")
    )
    kind = (
        "Repeated-measures r with its 95% interval, between the trials of one pair, each counted once."
        if analysis.study.schedule.design.trials > 1
        else "Pearson's r with its 95% interval, between the sessions of one site."
    )
    return Table(
        title,
        ["Impression", *(label.split(",")[0] for label in METRICS.values())],
        rows,
        f"{kind} {scope} * marks p < {ALPHA:g} after Holm's correction over the table.",
    )


def _label(analysis: Analysis, row: dict[str, Any]) -> str:
    has_terms = bool(analysis.study.schedule.file.factors)
    return analysis.labels[row["measure"]] + f": {row['term']}" * has_terms


def _over_contrasts(analysis: Analysis) -> str:
    if len(analysis.study.schedule.design.factors) == 1:
        return "Holm's correction is over one measure's contrasts."
    return "Holm's correction is over the levels of each factor, and over the pairs of single conditions."


def _starred(row: dict[str, Any]) -> str:
    return p_value(row["p_holm"]) + ("*" if row["p_holm"] < ALPHA else "")
