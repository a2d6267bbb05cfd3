"""Predictors' scores as tables."""

from collections.abc import Iterator, Mapping

from alongside.analysis.intervals import Estimate
from alongside.predict.scoring import Scores
from alongside.predict.scoring_summary import Score
from alongside.report.tables import Table

MOST_SCENES = 20  # in a table
SEEN = "*"
KINDS = {"": "Most likely prediction", "best_": "Best of 20, per person", "scene_": "Best of 20, per scene"}
INTERVALS = "± gives 95% intervals, with each person's windows as one cluster."


def score_tables(scores: Scores) -> Iterator[Table]:
    first = next(iter(scores.overall.values()))
    split = "" if scores.split == "all" else f", {scores.split} split"
    split += f", online from minute {scores.from_minute:g}" if scores.online else ""
    title = f"{first.samples:,} samples of {first.people:,} people ({scores.protocol} windows{split})"
    note = INTERVALS
    if scores.too_short:
        note += f" {'Too short or too early' if scores.from_minute else 'Too short'} for a window: "
        note += f"{_some(scores.too_short)}."
    if len(scores.scenes) > MOST_SCENES:
        note += f" --json gives each of the {len(scores.scenes):,} scenes."
    yield _summary(title, scores.overall, note)
    if 1 < len(scores.scenes) <= MOST_SCENES:
        header = ["Scene", "Predictor", "Samples", "ADE", "FDE", "Best of 20, per person", "Per scene"]
        rows = [
            [
                scene,
                _marked(name, one),
                f"{one.samples:,}",
                _cell(one["ade"]),
                _cell(one["fde"]),
                _pair(one, "best_"),
                _pair(one, "scene_"),
            ]
            for scene, own in scores.scenes.items()
            for name, one in own.items()
        ]
        yield Table("By scene, in metres", header, rows, "")


def benchmark_tables(rows: Mapping[str, Mapping[str, Score]], extra_split: str | None) -> Iterator[Table]:
    first = next(iter(rows.values()))
    for kind, title in KINDS.items():
        cells = [
            [name, *(_pair(one, kind) + SEEN * bool(one.trained_on) for one in own.values())]
            for name, own in rows.items()
        ]
        if not kind:
            cells.append(["samples", *(f"{one.samples:,}" for one in first.values())])
        yield Table(f"{title}: ADE/FDE in metres", ["", *first], cells, "")
    averages = {name: own["average"] for name, own in rows.items()}
    yield _summary("The plain average of the five scenes", averages, INTERVALS)
    if extra_split:
        on_extra = {name: own["extra"] for name, own in rows.items()}
        yield _summary(
            f"The extra data's test part ({extra_split})", on_extra, "Of folds, the five models' mean."
        )


def _summary(title: str, scores: Mapping[str, Score], note: str) -> Table:
    def row(label: str, measure: str, digits: int = 3, scale: int = 1) -> list[str]:
        return [label, *(_cell(score[measure], digits, scale) for score in scores.values())]

    rows = [
        *(
            row(f"{label}: {error.upper()}, m", kind + error)
            for kind, label in KINDS.items()
            for error in ("ade", "fde")
        ),
        ["Modes", *(str(score.modes) for score in scores.values())],
        row("Negative log-likelihood, nats a point", "nll", 2),
        row("In the 90% region at 4.8 s, %", "coverage", 1, 100),
        row("Colliding as predicted, %", "collisions", 1, 100),
        row("Colliding in truth, %", "true_collisions", 1, 100),
        ["Median time of a call, ms", *(f"{score.latency_ms:.3f}" for score in scores.values())],
        ["Mean people in a call", *(f"{score.people_per_call:.1f}" for score in scores.values())],
    ]
    for name, score in scores.items():
        if score.trained_on:
            seen = _some([f"{scene} ({what})" for scene, what in score.trained_on.items()])
            note += f"\n{SEEN} Not held out: {name} was trained on {seen}."
    return Table(title, ["", *(_marked(name, score) for name, score in scores.items())], rows, note)


def _marked(name: str, score: Score) -> str:
    return name + SEEN * bool(score.trained_on)


def _pair(score: Score, kind: str) -> str:
    return f"{score[kind + 'ade'].value:.3f}/{score[kind + 'fde'].value:.3f}"


def _cell(estimate: Estimate, digits: int = 3, scale: int = 1) -> str:
    value, low, high = estimate
    if value is None:
        return "–"
    half = "" if low is None or high is None else f" ± {scale * max(high - value, value - low):.{digits}f}"
    return f"{scale * value:.{digits}f}{half}"


def _some(names: list[str]) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8:,} more" if len(names) > 8 else "")
