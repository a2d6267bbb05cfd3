"""A model's scores on one of CoMind's tasks, and frames with the true and predicted boxes."""

import base64
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, check_new_file, new_file
from alongside.intent.answers import FIELDS, FLOWS, Answer, true_answer
from alongside.intent.moment import Inputs, Sample
from alongside.intent.samples import Samples
from alongside.intent.scoring import ScoredEvent, Scores
from alongside.intent.scoring.table import TITLES, score_table
from alongside.intent.splits import ALL
from alongside.report.rendering import render
from alongside.report.tables import NONE, Table

SHOWN = 24  # events
WIDTH = 704  # pixels of a picture
_METRICS = {
    "cues": "cue",
    "seconds": "tth",
    "box": "iou50",
    "left_box": "iou50_left",
    "right_box": "iou50_right",
}


def write_intent_report(scores: Scores, path: PathLike, *, force: bool = False) -> Path:
    """Frames come from the recordings beside the annotations' folder, if they are there."""
    check_page_name(path := Path(path))
    check_new_file(path, force=force)
    samples = _samples(scores)
    with_video = [one for one in scores.judged if samples and not samples.missing_video(one.event)]
    among = with_video or scores.judged
    shown = [among[at] for at in np.linspace(0, len(among) - 1, min(SHOWN, len(among)), dtype=int)]
    found = samples.only(one.event for one in shown).read_each() if samples and with_video else ()
    seen = {one.event.key: _picture_and_speech(one) for one in found if isinstance(one, Sample)}
    cards = [_card(one, scores) | seen.get(one.event.key, {"picture": None, "speech": ()}) for one in shown]
    page = render(
        "intent.html",
        scores=Table(*score_table(scores)),
        summary=_summary(scores),
        size=scores.task.size,
        cards=cards,
        total=len(scores.judged),
    )
    with new_file(path, force=force) as scratch:
        scratch.write_text(page, "utf-8", errors="replace")
    return path


def _summary(scores: Scores) -> str:
    answered = sum(one.outcome == "answered" for one in scores.judged)
    text = f"{scores.model} answered {answered:,} of {len(scores.judged):,} events."
    strict = {TITLES[name]: one.value for name, one in scores.strict.items() if one.value is not None}
    if len(order := sorted(strict, key=strict.__getitem__)) < 2 or strict[order[0]] == strict[order[-1]]:
        return text + "".join(f" Each strict score is {strict[name]:.2f}." for name in order[:1])
    ends = (strict[order[0]], strict[order[-1]])
    worst, best = (
        f"{' and '.join(name for name in strict if strict[name] == end)} ({end:.2f})" for end in ends
    )
    return f"{text} By the strict scores it did best at {best}, and worst at {worst}."


def check_page_name(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise AlongsideError(f"{path} is no name for a report. End it in .html.")


def _samples(scores: Scores) -> Samples | None:
    data, task = scores.annotations.resolve().parent.parent, scores.task
    if not ((data / "recordings").is_dir() and (data / "annotations" / task.file_name).is_file()):
        return None
    return Samples(data, task, ALL, Inputs(context=not task.context_frames))


def _picture_and_speech(sample: Sample) -> dict[str, Any]:
    image, file = Image.fromarray(sample.moment.stills[-1].pixels), io.BytesIO()
    image.thumbnail((WIDTH, WIDTH))
    image.save(file, "JPEG", quality=80)
    speech = dict.fromkeys(one.text for one in sample.moment.speech or ())
    return {"picture": base64.b64encode(file.getvalue()).decode(), "speech": list(speech)}


def _card(judged: ScoredEvent, scores: Scores) -> dict[str, Any]:
    label, answer = judged.event.label, judged.answer or Answer()
    assert label is not None
    truth, metrics = (
        true_answer(label, scores.task),
        {name: _METRICS.get(name, name) for name in FIELDS[scores.task]},
    )
    rows = [
        (TITLES[metric], *_texts(name, truth, answer, judged), judged.marks[metric])
        for name, metric in metrics.items()
    ]
    boxes = [*(("true", box) for box in label.boxes), *(("said", box) for box in answer.boxes.values())]
    return {"event": judged.event, "outcome": judged.outcome, "rows": rows, "boxes": boxes}


def _texts(name: str, truth: Answer, answer: Answer, judged: ScoredEvent) -> Iterator[str]:
    """The true value and the predicted one."""
    if name.endswith("box"):
        box, boxes = getattr(answer, name), judged.event.label.boxes if judged.event.label else ()
        yield from ("", f"IoU {max(map(box.iou, boxes)):.2f}" if box and boxes else NONE)
        return
    for one in (truth, answer):
        texts = {
            "cues": ", ".join(sorted(one.cues)),
            "flow": one.flow and FLOWS[one.flow],
            "seconds": None if one.seconds is None else f"{one.seconds:.2f} s",
        }
        yield str(texts.get(name, getattr(one, name)) or NONE)[:80]
