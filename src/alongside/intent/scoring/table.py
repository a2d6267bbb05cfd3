"""Scores as a table of text. It is not in `report`, whose import takes longer than scoring does."""

from alongside.analysis.intervals import FEWEST_TO_RESAMPLE
from alongside.intent.scoring import Scores
from alongside.intent.scoring.intervals import Score

TITLES = {
    "iou50": "IoU@0.5",
    "iou50_left": "IoU@0.5, left",
    "iou50_right": "IoU@0.5, right",
    "cue": "Cue type",
    "verb": "Verb",
    "flow": "Delivery flow",
    "initiator": "Initiator",
    "tth": "Time to handover",
    "category": "Category",
    "category_2": "Category, level 2",
    "category_3": "Category, level 3",
}
GAZE = "The model used gaze, so it had more input than the paper's models."


def score_table(scores: Scores) -> tuple[str, list[str], list[list[str]], str]:
    """The fields of a `report.tables.Table`."""
    rows = [
        [TITLES[name], *_cells(strict), *_cells(scores.official[name])]
        for name, strict in scores.strict.items()
    ]
    notes = [
        f"{len(scores.judged):,} events: {_listed(scores.outcomes)}.",
        f"Left out: {_listed(scores.left_out)}." if scores.left_out else "",
        "Strict counts an event without an answer as wrong. Official leaves it out, and its IoU@0.5 is an "
        "average precision. The 95% intervals take each recording as one cluster. They need two recordings, "
        f"and {FEWEST_TO_RESAMPLE} for an average precision.",
        GAZE if scores.used_gaze else "",
    ]
    title = f"{scores.model} on {scores.task.name}" + (", with gaze" if scores.used_gaze else "")
    header = ["Metric", "Strict", "Interval", "Events", "Official", "Interval", "Events"]
    return title, header, rows, " ".join(filter(None, notes))


def _cells(score: Score) -> list[str]:
    interval = "–".join(f"{end:.3f}" for end in score.interval or ()) or "–"
    return ["–" if score.value is None else f"{score.value:.4f}", interval, f"{score.events:,}"]


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {what}" for what, count in counts.items())
