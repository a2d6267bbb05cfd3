"""A study's results as tables of text, for the terminal, the page and LaTeX alike."""

from collections.abc import Iterator
from typing import Any

from alongside.analysis.motion import INTERVAL
from alongside.report.tables import NONE, Table, number
from alongside.study import Analysis
from alongside.study.fitting import FittedWeights
from alongside.study.questionnaires import Instrument
from alongside.study.reading import METRICS

SYNTHETIC = " (synthetic)"
ALPHA = 0.05


def study_tables(analysis: Analysis) -> dict[str, dict[str, Table]]:
    """By section, and then by a name for the table's file."""
    instruments = enumerate(analysis.study.instruments.values(), 1)
    sections = {
        "Participants": {"demographics": _demographics(analysis)},
        "Impressions": {
            **{f"questionnaire-{place}": _questionnaire(analysis, one) for place, one in instruments},
            "reliability": _reliability(analysis),
        },
        "Motion": {"motion": _motion(analysis)},
        "Models": {"models": _models(analysis), "variances": _variances(analysis)},
        "Contrasts": {
            f"contrasts-{key}": _contrasts(analysis, key) for key in (*analysis.impressions, *METRICS)
        },
        "Motion and impressions": {
            "correlations": _correlations(analysis, adjusted=False),
            "correlations-adjusted": _correlations(analysis, adjusted=True),
        },
        "Comments": {"comments": _comments(analysis)},
    }
    mark = SYNTHETIC * analysis.study.synthetic
    return {
        section: {name: one._replace(title=one.title + mark) for name, one in tables.items() if one.rows}
        for section, tables in sections.items()
    }


def weights_table(fit: FittedWeights) -> Table:
    rows = []
    for term, start, (value, low, high), written, remark in fit.weights:
        fitted = [
            NONE if value is None else f"{value:.3g}",
            NONE if low is None else f"{low:.3g} to {high:.3g}",
        ]
        rows.append([term, f"{start:g}", *fitted, f"{written:g}", remark])
    header = ["Term", "Start", "Fitted", "95% interval", "Written", ""]
    return Table("Cost weights" + SYNTHETIC * fit.synthetic, header, rows, "\n".join(fit.remarks()))


def _by_condition(analysis: Analysis, title: str, first: str, measures: list[str], note: str) -> Table:
    """As in Bi³'s Tables II and III: each measure has a row for each site."""
    file, rows, sizes = analysis.study.schedule.file, [], []
    found = {(row["measure"], row["site"], row["condition"]): row for row in analysis.rows("descriptives")}
    for measure in measures:
        label = analysis.labels[measure]
        for site in file.sites:
            if any(cells := [found.get((measure, site, condition)) for condition in file.conditions]):
                rows.append([label, site, *map(_spread, cells)])
                sizes += [cell["n"] for cell in cells if cell]
                label = ""
    size = "–".join(map(str, sorted({min(sizes, default=0), max(sizes, default=0)})))
    return Table(
        title, [first, "Site", *file.conditions], rows, f"Mean±sd, with n = {size} in a cell. {note}"
    )


def _questionnaire(analysis: Analysis, one: Instrument) -> Table:
    note = f"Answers run from {one.answers[0]} to {one.answers[-1]}, and items are shown as answered."
    for key, item in one.items.items():
        if item.either_way:
            note += f" A high {item.label} means {one.ends(key)[1]}."
        if one.is_reversed(key):
            note += f" {item.label} is reversed in subscales."
    title = f"{one.form.title} by condition and site"
    return _by_condition(analysis, title, "Item", [*one.labels], note)


def _motion(analysis: Analysis) -> Table:
    note = (
        f"Each trial counts once. Distance is between centres, tracking noise is removed, acceleration is "
        f"over {INTERVAL:g} s steps, and efficiency is the straight line over the distance driven, as a "
        "mean of the legs between goals."
    )
    return _by_condition(analysis, "Robot motion by condition and site", "Metric", [*METRICS], note)


def _reliability(analysis: Analysis) -> Table:
    rows = [
        [
            analysis.labels[r["measure"]],
            str(r["items"]),
            str(r["n"]),
            number(r["alpha"]),
            _span(r, "lowest", "highest"),
        ]
        for r in analysis.rows("reliability")
    ]
    header = ["Subscale", "Items", "Responses", "Cronbach's α", "Within a condition"]
    return Table("Reliability", header, rows, "Of the responses that answer every item of the subscale.")


def _models(analysis: Analysis) -> Table:
    rows, problems = [], ""
    for r in analysis.rows("models"):
        label = analysis.labels[r["measure"]]
        if r["problem"]:
            rows.append([label, NONE, "no result", *[NONE] * 5])
            problems += f" No result for {label}: {r['problem']}."
            continue
        test = [
            number(r["f"]),
            f"{r['df_conditions']}, {r['df']:.1f}",
            _p(r["p"]),
            _p(r["p_holm"], star=True),
        ]
        order = [NONE, NONE] if r["order"] is None else [f"{r['order']:+.3f}", _p(r["order_p"])]
        rows.append([label, str(r["observations"]), *test, *order])
    return Table(
        "Effect of the condition",
        ["Measure", "n", "F", "df", "p", "p, Holm", "Order, per trial", "Order's p"],
        rows,
        "Mixed models by REML, with Satterthwaite's degrees of freedom. Condition, order and site are fixed; "
        "participant, pair and trial are random where the design has them. Holm's correction is over the "
        f"impressions, and apart from them over the motion metrics; * marks p < {ALPHA:g}.{problems}",
    )


def _variances(analysis: Analysis) -> Table:
    fitted = analysis.rows("models", problem=None)
    names = [
        n for n in ("participant", "pair", "trial", "residual") if fitted and f"variance_{n}" in fitted[0]
    ]
    rows = [
        [
            analysis.labels[r["measure"]],
            *(number(r[f"variance_{n}"] and r[f"variance_{n}"] ** 0.5, 3) for n in names),
        ]
        for r in fitted
    ]
    note = "Standard deviations. A 0 is a fit on the boundary: the data show no variation of that kind."
    return Table("Random effects", ["Measure", *map(str.capitalize, names)], rows, note)


def _contrasts(analysis: Analysis, measure: str) -> Table:
    digits = 3 if measure in METRICS else 2
    rows = [
        [
            f"{r['first']} − {r['second']}",
            *(f"{r['estimate']:+.{digits}f}", _span(r, "low", "high", digits)),
            *(f"{r['d']:+.2f}", _span(r, "d_low", "d_high")),
            *(f"{r['df']:.1f}", _p(r["p_holm"], star=True)),
        ]
        for r in analysis.rows("contrasts", measure=measure)
    ]
    return Table(
        f"{analysis.labels[measure]}: contrasts",
        ["Conditions", "Difference", "95% interval", "d", "95% interval", "df", "p, Holm"],
        rows,
        "d is the difference over the standard deviation of all random effects together. Holm's correction "
        f"is over this table's p, and not in the intervals; * marks p < {ALPHA:g}.",
    )


def _correlations(analysis: Analysis, adjusted: bool) -> Table:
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
    return Table(
        title,
        ["Impression", *(label.split(",")[0] for label in METRICS.values())],
        rows,
        "Repeated-measures r with its 95% interval, between the trials of one pair, each counted once. "
        f"{scope} * marks p < {ALPHA:g} after Holm's correction over the table.",
    )


def _demographics(analysis: Analysis) -> Table:
    scores, found = analysis.study.scores, analysis.rows("demographics")
    present = {*scores["site"], *(row["site"] for row in found)}
    sites: list[str | None] = [site for site in analysis.study.schedule.file.sites if site in present]
    sites += [None] * (len(sites) > 1)
    counts = ((scores.filter(site=site) if site else scores)["participant"].n_unique() for site in sites)
    rows = [["Participants with ratings", *map(str, counts)]] * bool(sites)
    for question in dict.fromkeys(row["question"] for row in found):
        own = {(row["answer"], row["site"]): row for row in found if row["question"] == question}
        own |= {(answer, None): row for (answer, _), row in own.items() if (answer, None) not in own}
        for answer in sorted({answer for answer, _ in own}, key=lambda answer: answer or ""):
            cells = (own.get((answer, site)) for site in sites)
            shown = (_spread(c, 1) if answer is None else str(c["n"] if c else 0) for c in cells)
            rows.append([question if answer is None else f"{question}: {answer}", *shown])
    header = ["", *(site or "All" for site in sites)]
    return Table("Participants", header, rows, "Counts, or mean±sd." if found else "")


def _comments(analysis: Analysis) -> Table:
    rows = [
        [condition, r["participant"], r["comment"]]
        for condition, some in comments_by_condition(analysis)
        for r in some
    ]
    note = "Names, addresses and locations that were recognised are removed. Read these before sharing them."
    return Table("Comments by condition", ["Condition", "Participant", "Comment"], rows, note)


def comments_by_condition(analysis: Analysis) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    for condition in (*analysis.study.schedule.file.conditions, None):
        if rows := analysis.rows("comments", condition=condition):
            yield condition or "The whole session", rows


def _spread(row: dict[str, Any] | None, digits: int = 2) -> str:
    if row is None:
        return NONE
    return number(row["mean"], digits) + ("" if row["sd"] is None else f"±{row['sd']:.{digits}f}")


def _span(row: dict[str, Any], low: str, high: str, digits: int = 2) -> str:
    return NONE if row[low] is None else f"{row[low]:.{digits}f} to {row[high]:.{digits}f}"


def _p(p: float, star: bool = False) -> str:
    return ("<0.001" if p < 0.001 else f"{p:.3f}") + "*" * (star and p < ALPHA)
