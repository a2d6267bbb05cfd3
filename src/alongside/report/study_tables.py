"""A study's results as tables of text, for the terminal, the page and LaTeX alike."""

from collections.abc import Iterator
from typing import Any

from alongside.analysis.motion import INTERVAL
from alongside.report import study_tests
from alongside.report.tables import NONE, Table, number, span
from alongside.study import Analysis
from alongside.study.fitting import FittedWeights
from alongside.study.questionnaires import Instrument
from alongside.study.reading import METRICS

SYNTHETIC = " (synthetic)"


def study_tables(analysis: Analysis) -> dict[str, dict[str, Table]]:
    """By section, and then by a name for the table's file."""
    instruments = enumerate(analysis.study.instruments.values(), 1)
    tested = [*analysis.impressions, *METRICS]
    sections = {
        "Participants": {"demographics": _demographics(analysis)},
        "Impressions": {
            **{f"questionnaire-{index}": _questionnaire(analysis, one) for index, one in instruments},
            "reliability": _reliability(analysis),
            "items": _items(analysis),
        },
        "Motion": {"motion": _motion(analysis)},
        "Models": {"models": study_tests.models(analysis), "variances": study_tests.variances(analysis)},
        "Contrasts": {f"contrasts-{key}": study_tests.contrasts(analysis, key) for key in tested},
        "Rank tests": {"rank-tests": study_tests.rank_tests(analysis)},
        "Rank contrasts": {f"ranks-{key}": study_tests.rank_contrasts(analysis, key) for key in tested},
        "Motion and impressions": {
            "correlations": study_tests.correlations(analysis, adjusted=False),
            "correlations-adjusted": study_tests.correlations(analysis, adjusted=True),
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
    has_sites = len(file.sites) > 1
    for measure in measures:
        label = analysis.labels[measure]
        for site in file.sites:
            if any(cells := [found.get((measure, site, condition)) for condition in file.conditions]):
                rows.append([label, *[site] * has_sites, *map(_spread, cells)])
                sizes += [cell["n"] for cell in cells if cell]
                label = ""
    size = "–".join(map(str, sorted({min(sizes, default=0), max(sizes, default=0)})))
    header, title = [first, *["Site"] * has_sites, *file.conditions], title + " and site" * has_sites
    return Table(title, header, rows, f"Mean±sd, with n = {size} in a cell. {note}")


def _questionnaire(analysis: Analysis, one: Instrument) -> Table:
    note = f"Answers run from {one.answers[0]} to {one.answers[-1]}, and items are shown as answered."
    for key, item in one.items.items():
        if item.either_way:
            note += f" A high {item.label} means {one.ends(key)[1]}."
        if one.is_reversed(key):
            note += f" {item.label} is reversed in subscales."
    title = f"{one.form.title} by condition"
    return _by_condition(analysis, title, "Item", [*one.labels], note)


def _motion(analysis: Analysis) -> Table:
    note = (
        f"Each trial counts once. Distance is between centres, tracking noise is removed, acceleration is "
        f"over {INTERVAL:g} s steps, and efficiency is the straight line over the distance driven, as a "
        "mean of the legs between goals."
    )
    return _by_condition(analysis, "Robot motion by condition", "Metric", [*METRICS], note)


def _reliability(analysis: Analysis) -> Table:
    rows = [
        [
            analysis.labels[r["measure"]],
            str(r["items"]),
            str(r["n"]),
            number(r["alpha"]),
            span(r["lowest"], r["highest"]),
        ]
        for r in analysis.rows("reliability")
    ]
    header = ["Subscale", "Items", "Responses", "Cronbach's α", "Within a condition"]
    return Table("Reliability", header, rows, "Of the responses that answer every item of the subscale.")


def _items(analysis: Analysis) -> Table:
    rows = [
        [
            f"{analysis.labels[r['measure']]}: {analysis.labels[r['item']]}",
            number(r["item_total"]) + ", probably reversed" * r["probably_reversed"],
            number(r["alpha_without"]),
        ]
        for r in analysis.rows("items")
    ]
    note = "r is with the sum of the subscale's other items, after those marked as reversed are turned round."
    return Table("Items", ["Item", "Item-total r", "α without it"], rows, note)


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
    header = ["", *(site if site and len(sites) > 1 else "All" for site in sites)]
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
