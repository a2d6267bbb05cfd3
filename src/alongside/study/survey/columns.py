"""Matching an export's columns to questions and trials."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from alongside.errors import AlongsideError, suggestion
from alongside.files.columns import key
from alongside.study.design import Design
from alongside.study.names import PRACTICE, fold, plain
from alongside.study.schedule import Schedule
from alongside.study.study_file import Responses
from alongside.study.survey.privacy import identifies
from alongside.study.survey.questions import Question
from alongside.study.survey.sheets import Sheet

# Qualtrics writes a matrix's row as "Question - Row", and Google Forms as "Question [Row]".
PARTS = re.compile(r"\s[-–]\s|[\[\]():\n]")
WHOLE, PART, CUE, NO_MATCH = 3, 2, 1, 0

When = int | str | None  # a trial's number or its condition; None if the row says, or nothing does


class Slot(NamedTuple):
    place: int
    question: Question
    when: When


def asked_in(source: Responses, questions: Sequence[Question]) -> list[Question]:
    """With the columns, comments and demographics that the study file names."""
    known = [question.key for question in questions]
    for name in source.columns.keys() - known:
        raise AlongsideError(f"columns.{name} is no item. {suggestion(name, known)}")
    asked = [
        replace(one, names=tuple(source.columns[one.key]), exact=True) if one.key in source.columns else one
        for one in questions
    ]
    if source.comments is None:
        asked.append(Question("Comment", "comment", ("comment", "comments")))
    asked += [Question(name, "comment", (name,), exact=True) for name in source.comments or ()]
    return asked + [
        Question(k, "demographic", (name,), exact=True) for k, name in source.demographics.items()
    ]


def find_slots(
    sheet: Sheet, source: Responses, questions: Sequence[Question], schedule: Schedule, taken: Collection[int]
) -> list[Slot]:
    """A column asks the one question that fits it best, unless another column fits that question better."""
    found = defaultdict[tuple[Question, When], list[tuple[int, int]]](list)
    spellings = [{*map(key, question.names)} for question in questions]
    for place, header in enumerate(sheet.headers):
        when, names = _peel(header, source.wide, schedule)
        whole, parts = {*map(key, names)}, {key(part) for name in names for part in PARTS.split(name)}
        text = " ".join(map(fold, names))
        fits = [_fit(one, spelt, whole, parts, text) for one, spelt in zip(questions, spellings, strict=True)]
        if place not in taken and (best := max(fits, default=NO_MATCH)) and fits.count(best) == 1:
            found[questions[fits.index(best)], when].append((best, place))
    slots = list[Slot]()
    for (question, when), columns in found.items():
        best = max(columns)[0]
        places = [place for fit, place in columns if fit == best]
        if question.exact:  # a list of columns is in the user's order
            order = {place: rank for rank, name in enumerate(question.names) for place in sheet.named(name)}
            places.sort(key=lambda place: order.get(place, 0))
        slots += _repeats(places, question, when, source.wide, schedule.design)
    _check(slots, sheet, questions)
    return slots


def _check(slots: list[Slot], sheet: Sheet, questions: Sequence[Question]) -> None:
    for question in {one for one in questions if one.exact} - {slot.question for slot in slots}:
        raise AlongsideError(
            f"It has no column {question.names[0]!r}, or that has two uses. Fix the study file."
        )
    for place, question, _ in slots:
        if question.kind in ("comment", "demographic") and identifies(sheet.headers[place]):
            raise AlongsideError(
                f"{question.key!r} seems to ask for a name, an address or a location. Leave it out, or if it "
                "does not, reword its header."
            )
    rated = {(question.key, when) for _, question, when in slots if question.kind == "item" and when != 0}
    whens = {when for _, when in rated if when is not None}
    for item, when in sorted({(item, when) for item, _ in rated for when in whens} - rated, key=str):
        raise AlongsideError(
            f"No column is of {item} in trial {when}. Fix the header, or add an empty column."
        )


def _fit(question: Question, spellings: set[str], whole: set[str], parts: set[str], text: str) -> int:
    if spellings & whole:
        return WHOLE + question.exact
    if question.exact or question.kind == "comment":
        return NO_MATCH
    if spellings & parts:
        return PART
    return CUE if any(re.search(rf"\b{re.escape(fold(cue))}\b", text) for cue in question.cues) else NO_MATCH


def _peel(header: list[str], wide: str | None, schedule: Schedule) -> tuple[When, list[str]]:
    """The trial or condition in a column's name, and its names without that."""
    if wide is None or "{item}" not in wide:
        return None, header
    conditions = sorted(
        [*schedule.design.spellings(), *schedule.file.aliases, PRACTICE], key=len, reverse=True
    )
    marks = {
        "{item}": "(?P<item>.+?)",
        "{trial}": r"(?P<trial>\d{1,4})",
        "{condition}": f"(?P<condition>{'|'.join(map(re.escape, conditions))})",
    }
    pattern = "".join(marks.get(part, re.escape(part)) for part in re.split(r"(\{\w+\})", wide))
    for name in header:
        if match := re.fullmatch(pattern, name, re.IGNORECASE | re.DOTALL):
            said = match.groupdict()
            when: When = int(said["trial"]) if "trial" in said else schedule.design.name(said["condition"])
            when = 0 if plain(said.get("condition", "")) == PRACTICE else when
            return when, [said["item"], *header]
    return None, header


def _repeats(
    places: list[int], question: Question, when: When, wide: str | None, design: Design
) -> Iterator[Slot]:
    # Each group may have had a block of questions of its own.
    conditions = list(design.conditions if len(places) > design.trials else design.crossed(design.within))
    if len(places) == 1:
        yield Slot(places[0], question, when)
    elif len(places) == {"trial": design.trials, "condition": len(conditions)}.get(wide or ""):
        whens: Sequence[When] = conditions if wide == "condition" else range(1, len(places) + 1)
        yield from (Slot(place, question, one) for place, one in zip(places, whens, strict=True))
    else:
        listed = ", ".join(str(place + 1) for place in places[:12])
        raise AlongsideError(
            f"The columns {listed} all seem to ask {question.key}. Name the right one under columns, or, if "
            f'there is one for each of the {len(conditions)} conditions, set wide = "trial" or "condition".'
        )
