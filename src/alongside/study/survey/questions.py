"""The questions that a column can hold, and converting their answers to numbers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from alongside.errors import AlongsideError
from alongside.files.columns import key
from alongside.study.names import fold
from alongside.study.questionnaires import Instrument

NUMBER = r"([+\-−]?\d{1,9}(?:[.,]\d+)?(?:[eE][+-]?\d\d?)?)"
NUMBER_FIRST = re.compile(rf"{NUMBER}(\D*)")
NUMBER_LAST = re.compile(rf"(?!#DIV)(\D+?){NUMBER}\W*")  # a spreadsheet's #DIV/0! is no 0
MINUS = re.compile(
    r"^'?[-−–—] ?(?=\d)|(?<=[\s(\[=:])[-−–](?=\d)"
)  # as word processors and spreadsheets write it
JOINED = re.compile(r"(?<=\w)[-–](?=\d)")  # "Agree-5" has a dash, but "Disagree-2" may have a sign


@dataclass(frozen=True)
class Question:
    key: str
    kind: Literal["item", "weight", "comparison", "comment", "demographic"]
    names: tuple[str, ...]  # that its column may have
    cues: tuple[str, ...] = ()
    exact: bool = False  # the user named the column, so a part of a header will not do
    about: tuple[str, ...] = ()  # the items that it weighs or compares


def questions_of(instrument: Instrument) -> Iterator[Question]:
    names = {k: (k, item.label, f"{instrument.name} {k}") for k, item in instrument.items.items()}
    for k, item in instrument.items.items():
        yield Question(k, "item", names[k], tuple(item.cues))
    for items in (one.items for one in instrument.subscales.values() if one.weighted):
        for k in items:
            spellings = (spelt for name in names[k] for spelt in (f"{name} weight", f"weight {name}"))
            yield Question(f"{k}_weight", "weight", tuple(spellings), about=(k,))
        for a, b in combinations(items, 2):
            pairs = (pair for both in zip(names[a], names[b], strict=True) for pair in (both, both[::-1]))
            spellings = (word.join(pair) for pair in pairs for word in (" vs ", " or "))
            yield Question(f"{a}_vs_{b}", "comparison", tuple(spellings), about=(a, b))


def rating(cell: str, item: str, given: Instrument, wanted: Instrument) -> int:
    """An answer such as "1 (Very Low)" on the scale `given`, as a number on the scale `wanted`."""
    number, words = _number_and_words(cell, given)
    low, high, step = given.answers[0], given.answers[-1], given.scale.step
    if number not in given.answers:
        shown = f"{number:g}" if len(f"{number:g}") < 6 else "the answer"  # a longer one may be a location
        steps = f" in steps of {step}" if step > 1 else ""
        raise AlongsideError(
            f"{shown} is out of range: answers are whole numbers from {low} to {high}{steps}."
        )
    for end, there in zip(given.ends(item), (low, high), strict=False):
        if key(words) == key(end) and number != there:
            raise AlongsideError(
                f'"{end}" is {number:g} here, but {there} by the study file. Fix starts_at or high_end.'
            )
    place = given.answers.index(int(number))
    return wanted.answers[place if given.is_reversed(item) == wanted.is_reversed(item) else -1 - place]


def tally(cell: str, most: int) -> int:
    if not re.fullmatch(r"\d{1,4}([.,]0+)?", cell) or (count := int(re.split("[.,]", cell)[0])) > most:
        raise AlongsideError(f"a weight is a whole number from 0 to {most}.")
    return count


def winner(cell: str, items: Iterable[str], instrument: Instrument) -> str:
    labels = {item: instrument.items[item].label for item in items}
    chosen = [item for item, label in labels.items() if key(cell) == key(item) or fold(label) in fold(cell)]
    if len(chosen) != 1:
        raise AlongsideError(f"the answer must be {' or '.join(labels.values())}, in words.")
    return chosen[0]


def _number_and_words(cell: str, instrument: Instrument) -> tuple[float, str]:
    labels = instrument.scale.labels
    for label in [cell] if cell in labels else labels:  # signs such as "-" and "++" have no letters to go by
        if label == cell or (key(label) == key(cell) and any(map(str.isalpha, label))):
            return labels[label], cell
    if instrument.answers[0] < 0 and JOINED.search(cell):
        raise AlongsideError("the dash in the answer may or may not be a minus. List its words under labels.")
    cell = JOINED.sub(" ", MINUS.sub("−", cell))
    if first := NUMBER_FIRST.fullmatch(cell):
        number, words = first.groups()
    elif last := NUMBER_LAST.fullmatch(cell):
        words, number = last.groups()
    else:
        raise AlongsideError("the answer is not one number. List its words under labels or missing.")
    return float(number.replace(",", ".").replace("−", "-")), words
