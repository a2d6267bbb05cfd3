"""Converting an export's rows to checked answers, each with its participant and trial."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from alongside.errors import AlongsideError
from alongside.files.cells import EMPTY, NO_NUMBER
from alongside.files.records import Row
from alongside.study.design import Levels
from alongside.study.names import fold, plain
from alongside.study.questionnaires import Instrument
from alongside.study.schedule import Schedule
from alongside.study.study_file import Consent, Responses
from alongside.study.survey.columns import Slot, When, asked_in, find_slots
from alongside.study.survey.questions import Question, questions_of, rating, tally, winner
from alongside.study.survey.row_keys import RowKeys
from alongside.study.survey.sheets import Sheet

ABOUT_CONSENT = re.compile(
    r"consent|opt(ed|s|ing)?[\W_]*(out|in\b)|withdr[ae]w|agree to (take part|participate)"
    r"|\b(use|delete|remove|exclude|share|keep) (of )?(your|my) (data|answers|responses)"
    r"|\b(your|my) (data|answers|responses) ((can|may|to) )?(be )?(used|deleted|removed|excluded|shared)"
)
SURELY_A_CODE = re.compile(r"[a-z]{0,2}\d{1,4}[a-z]?")  # only such an id is quoted in a message


class Answer(NamedTuple):
    participant: str
    trial: int | None  # None if it is about the whole session
    question: Question
    value: int | str
    file: str
    row: int
    is_numbered: bool  # whether the file gives the trial's number, rather than only its condition


class Export:
    def __init__(
        self,
        label: str,
        sheet: Sheet,
        source: Responses,
        schedule: Schedule,
        instruments: Mapping[str, Instrument],
    ) -> None:
        self.label, self.sheet, self.source, self._schedule = label, sheet, source, schedule
        self.keys, self._instruments = RowKeys(sheet, source, schedule.file, schedule.design), instruments
        self._consents = [(one, self.keys.column("consent", one.column)) for one in source.consent]
        self._check_consent_is_named()
        used = instruments.keys() if source.questionnaires is None else source.questionnaires
        for name in {*used, *source.scales} - instruments.keys():
            raise AlongsideError(
                f"{name!r} is not under [questionnaires]. Add it there, or leave it out here."
            )
        for number in set(source.ignore_rows) - {row.number for row in sheet.rows}:
            raise AlongsideError(f"Row {number} of ignore_rows holds no response. Take it off the list.")
        self._given = {
            k: replace(one, scale=source.scales.get(k, one.scale)) for k, one in instruments.items()
        }
        owners = {question: name for name in used for question in questions_of(instruments[name])}
        self._owners = {question.key: name for question, name in owners.items()}
        self.slots = find_slots(sheet, source, asked_in(source, list(owners)), schedule, self.keys.taken)
        self._slots, self._missing = {slot.place: slot for slot in self.slots}, {*map(fold, source.missing)}
        self._words = {word for one in self._given.values() for word in one.scale.labels}
        if not (self.slots or source.consent or source.order or source.factors or source.session):
            raise AlongsideError('No column is of an item. Name each, as in columns.scary = "Q3_5".')

    def consents(self) -> Iterator[tuple[Consent, list[tuple[str | None, str]]]]:
        """Each question of consent, with every row's participant and answer. Ignored rows count too."""
        codes = [self._schedule.participant(self.keys.participant(row)) for row in self.sheet.rows]
        for consent, said in self._consents:
            yield consent, list(zip(codes, (plain(said(row)) for row in self.sheet.rows), strict=True))

    def participants(self, *, with_order: bool = False) -> set[str]:
        rows = (row for row in self.sheet.rows if not with_order or self.keys.has_order(row))
        codes = (self._schedule.participant(self.keys.participant(row)) for row in rows)
        return set(filter(None, codes))

    def trials_in(self, row: Row) -> list[tuple[int | None, Levels]]:
        """The numbers and levels, as far as it gives them, of the trials that a row rates or lists."""
        own = self.keys.levels(row)
        listed = [(number, own | levels) for number, levels in enumerate(self.keys.order(row), 1)]
        whens = dict.fromkeys(slot.when for slot, _ in self._filled(row))
        return [
            *listed,
            *(self._trial(row, when) for when in whens),
            *[(self.keys.trial(row), own)] * bool(own),
        ]

    def answers(self, withheld: set[str], problems: list[str]) -> Iterator[Answer]:
        """The answers of everyone who is not `withheld`. What is wrong with a row is added to `problems`."""
        schedule, ignored = self._schedule, set(self.source.ignore_rows)
        for row in self.sheet.rows:
            name, filled = self.keys.participant(row), self._filled(row)
            code = schedule.participant(name)
            says_something = filled or self.source.order or any(said(row) for _, said in self._consents)
            if code in withheld or row.number in ignored or not says_something:
                continue
            where = f"{self.label}, row {row.number}"
            if code is None:
                shown = f" {name!r}" if SURELY_A_CODE.fullmatch(plain(name)) else ""
                remedy = (
                    "Use a code of the schedule, or list ids" if schedule.file.is_planned else "Fill it in"
                )
                problems.append(f"{where}: unknown participant{shown}. {remedy}.")
                continue
            session = schedule.session_of[code]
            if not session.order and not any(slot.question.kind == "item" for slot, _ in filled):
                continue  # someone who left before they were put in a group
            try:
                for number, levels in enumerate(self.keys.order(row), 1):
                    schedule.trial(session, number, levels)
                said = {when: self._trial(row, when) for when in dict.fromkeys(s.when for s, _ in filled)}
                trials = {
                    when: 0 if n == 0 else schedule.trial(session, n, of) for when, (n, of) in said.items()
                }
            except AlongsideError as error:
                problems.append(f"{where}: {error}")
                continue
            for slot, cell in filled:
                try:
                    if (trial := trials[slot.when]) != 0:
                        value, is_numbered = self._value(slot, cell, trial), bool(said[slot.when][0])
                        yield Answer(code, trial, slot.question, value, self.label, row.number, is_numbered)
                except AlongsideError as error:
                    problems.append(f"{where}, {slot.question.key}: {error}")

    def _filled(self, row: Row) -> list[tuple[Slot, str]]:
        return [
            (slot, cell)
            for place, cell in row.cells.items()
            if (slot := self._slots.get(place)) and fold(cell) not in self._missing
            if cell in self._words or cell not in (NO_NUMBER if slot.question.kind == "item" else EMPTY)
        ]

    def _trial(self, row: Row, when: When) -> tuple[int | None, Levels]:
        """What the row and a column's header together say of the trial in that cell."""
        number, levels = self.keys.trial(row), self.keys.levels(row)
        if not isinstance(when, str):
            return number if when is None else when, levels
        return number, levels | self._schedule.design.levels(when)

    def _check_consent_is_named(self) -> None:
        named = {place for one in self.source.consent for place in self.sheet.named(one.column)}
        for name in self.source.not_consent:
            if not (places := self.sheet.named(name)):
                raise AlongsideError(f"It has no column {name!r}. Take that off not_consent.")
            named.update(places)
        for place, header in enumerate(self.sheet.headers):
            if place not in named and ABOUT_CONSENT.search(fold(" ".join(header))):
                raise AlongsideError(
                    f"Column {place + 1} is about consent or opting out. State which answers agree: "
                    'consent = [{ column = "…", agree = ["Yes"] }], where "" stands for an empty cell. If it '
                    "does not decide whose data may be used, list it under not_consent."
                )

    def _value(self, slot: Slot, cell: str, trial: int | None) -> int | str:
        question = slot.question
        if question.kind in ("comment", "demographic"):
            return cell
        given, wanted = (some[self._owners[question.key]] for some in (self._given, self._instruments))
        if question.kind == "weight":
            return tally(cell, len(given.items) - 1)
        if question.kind == "comparison":
            return winner(cell, question.about, given)
        if trial is None:
            raise AlongsideError(
                "nothing says which trial this is. Fill that in, or set trial, condition or wide."
            )
        return rating(cell, question.key, given, wanted)
