"""What a study found, in two or three sentences."""

from typing import Any

from alongside.analysis.significance import ALPHA
from alongside.report.tables import listed
from alongside.study import Analysis
from alongside.study.reading import METRICS

MOST_NAMED = 3  # measures whose differences are described


def summary(analysis: Analysis) -> list[str]:
    """The opening sentences. They use the study file's test, with Holm's correction over the measures."""
    study, by_ranks = analysis.study, analysis.study.schedule.file.test == "ranks"
    tests = analysis.rows("rank_tests") if by_ranks else analysis.rows("models", problem=None)
    subscales = [key for one in study.instruments.values() for key in one.subscales]
    tested = [key for key in (*subscales, *METRICS) if any(row["measure"] == key for row in tests)]
    significant = {
        key: [r["term"] for r in tests if r["measure"] == key and r["p_holm"] < ALPHA] for key in tested
    }
    differing, alike = (
        [key for key in tested if bool(significant[key]) == wanted] for wanted in (True, False)
    )
    findings = [_finding(analysis, key, significant[key]) for key in differing[:MOST_NAMED]]
    findings += [f"{_names(analysis, differing[MOST_NAMED:])} differed too"] if differing[MOST_NAMED:] else []
    is_repeated = study.scores["session"].is_duplicated().any() or study.schedule.design.trials > 1
    method = "rank tests" if by_ranks else "mixed models" if is_repeated else "analysis of variance"
    sentences = [f"{_design(analysis)}, compared by {method}." if tested else f"{_design(analysis)}."]
    sentences += ["; ".join(findings) + "."] if findings else []
    sentences += [f"Differences in {_names(analysis, alike)} are within the noise."] if alike else []
    reasons = [row["problem"] for row in analysis.rows("models") if row["problem"] and not by_ranks]
    return sentences + [f"There is no test: {[*reasons, 'the data are too few'][0]}."] * (not tested)


def significant_contrasts(analysis: Analysis, measure: str) -> list[dict[str, Any]]:
    """`above` says whether the first condition has the higher scores."""
    by_ranks = analysis.study.schedule.file.test == "ranks"
    table, size = ("rank_contrasts", "size") if by_ranks else ("contrasts", "estimate")
    rows = analysis.rows(table, measure=measure)
    return [row | {"above": row[size] > 0} for row in rows if row["p_holm"] < ALPHA]


def _design(analysis: Analysis) -> str:
    design, people = analysis.study.schedule.design, analysis.study.scores["participant"].n_unique()
    kind = (
        "mixed"
        if design.between and design.within
        else "between-subject"
        if design.between
        else "within-subject"
    )
    shape = " × ".join(str(len(levels)) for levels in design.factors.values())
    who = f"{people} participant{'s' * (people != 1)}" if people else f"{len(analysis.rows('motion'))} trials"
    return f"{who} in {shape} conditions of a {kind} design"


def _finding(analysis: Analysis, measure: str, terms: list[str]) -> str:
    """For each factor that matters, the level that is clearly better than the most others."""
    subscales = {
        key: one for form in analysis.study.instruments.values() for key, one in form.subscales.items()
    }
    wants_high = subscales[measure].better == "high" if measure in subscales else measure != "acceleration"
    parts = []
    for term in terms:
        beaten = dict[str, list[str]]()
        for row in (row for row in significant_contrasts(analysis, measure) if row["term"] == term):
            better, worse = (row["first"], row["second"])[:: 1 if row["above"] == wants_high else -1]
            beaten.setdefault(better, []).append(worse)
        if beaten:
            most = max(beaten.values(), key=len)
            best = listed(name for name, others in beaten.items() if others == most)
            parts.append(f"was {'higher' if wants_high else 'lower'} with {best} than with {listed(most)}")
        else:
            parts.append(f"shows an interaction of {term}" if " × " in term else f"differed by {term}")
    return f"{_names(analysis, [measure])} {', and '.join(parts)}"


def _names(analysis: Analysis, measures: list[str]) -> str:
    return listed(analysis.labels[key].split(",")[0] for key in measures)
