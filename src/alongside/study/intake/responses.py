"""The rows of one export as answers: whose each is, of which trial, and whether it can be right."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from alongside.errors import AlongsideError
from alongside.files.columns import key
from alongside.files.layout import EMPTY, NO_NUMBER
from alongside.study.intake.columns import Slot, When, asked_in, find_slots
from alongside.study.intake.questions import Question, questions_of, rating, tally, winner
from alongside.study.intake.sheets import Row, Sheet
from alongside.study.names import PRACTICE, fold, plain, trial_number
from alongside.study.questionnaires import Instrument
from alongside.study.schedule import Schedule
from alongside.study.study_file import Consent, Constant, Origin, Responses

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
        self._taken, self._instruments = set[int](), instruments
        self._participant = self._origin("participant", source.participant)
        self._condition, self._trial = (
            self._origin(
                role, getattr(source, role) or (role if sheet.named(role) and not source.wide else None)
            )
            for role in ("condition", "trial")
        )
        self._consents = [(one, self._origin("consent", one.column)) for one in source.consent]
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
        self.slots = find_slots(sheet, source, asked_in(source, list(owners)), schedule, self._taken)
        if not self.slots and not source.consent:
            raise AlongsideError('No column is of an item. Name each, as in columns.scary = "Q3_5".')

    def consents(self) -> Iterator[tuple[Consent, list[tuple[str | None, str]]]]:
        """Each question of consent, with every row's participant and answer. Ignored rows count too."""
        codes = [self._schedule.participant(self._participant(row)) for row in self.sheet.rows]
        for consent, said in self._consents:
            yield consent, list(zip(codes, (plain(said(row)) for row in self.sheet.rows), strict=True))

    def participants(self) -> set[str]:
        codes = (self._schedule.participant(self._participant(row)) for row in self.sheet.rows)
        return set(filter(None, codes))

    def answers(self, withheld: set[str], problems: list[str]) -> Iterator[Answer]:
        """Of those not `withheld`. What is wrong with a row is added to `problems`."""
        missing = {*map(fold, self.source.missing)}
        slots, ignored = {slot.place: slot for slot in self.slots}, set(self.source.ignore_rows)
        for row in self.sheet.rows:
            name = self._participant(row)
            code = self._schedule.participant(name)
            filled = [
                (slots[place], cell)
                for place, cell in row.cells.items()
                if place in slots and fold(cell) not in missing
                if cell not in (NO_NUMBER if slots[place].question.kind == "item" else EMPTY)
            ]
            says_something = filled or any(said(row) for _, said in self._consents)
            if code in withheld or row.number in ignored or not says_something:
                continue
            where = f"{self.label}, row {row.number}"
            if code is None:
                shown = f" {name!r}" if SURELY_A_CODE.fullmatch(plain(name)) else ""
                problems.append(
                    f"{where}: unknown participant{shown}. Use a code of the schedule, or list ids."
                )
                continue
            try:
                of_row = self._trial_of(row, code)
            except AlongsideError as error:
                problems.append(f"{where}: {error}")
                continue
            for slot, cell in filled:
                try:
                    if (trial := self._number(slot.when, code, of_row)) != 0:
                        value = self._value(slot, cell, trial)
                        is_numbered = isinstance(slot.when, int) or bool(self._trial(row))
                        yield Answer(code, trial, slot.question, value, self.label, row.number, is_numbered)
                except AlongsideError as error:
                    problems.append(f"{where}, {slot.question.key}: {error}")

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

    def _origin(self, role: str, origin: Origin) -> Callable[[Row], str]:
        if origin is None or isinstance(origin, Constant):
            return lambda row: origin.all if origin else ""
        if isinstance(origin, list):
            if len(origin) != len(self.sheet.rows):
                raise AlongsideError(
                    f"It has {len(self.sheet.rows)} responses, but {role} lists {len(origin)}."
                )
            by_row = {row.number: value for row, value in zip(self.sheet.rows, origin, strict=True)}
            return lambda row: by_row[row.number]
        if len(places := self.sheet.named(origin)) != 1:
            raise AlongsideError(f"It has {len(places)} columns called {origin!r}. Name the one for {role}.")
        self._taken.add(places[0])
        return lambda row: row.cells.get(places[0], "")

    def _trial_of(self, row: Row, code: str) -> int | None:
        order, condition, trial = (
            self._schedule.session_of[code].order,
            self._condition(row),
            self._trial(row),
        )
        number = trial_number(trial) if trial else None
        if number == 0 or key(condition) == PRACTICE:
            return 0
        if trial and number not in range(1, len(order) + 1):
            raise AlongsideError(f"the trial must be a number from 1 to {len(order)}.")
        if not condition:
            return number
        if (known := self._schedule.condition(condition)) is None:
            raise AlongsideError(f"the condition is none of {', '.join(sorted(order))}. Add it to aliases.")
        if number and order[number - 1] != known:
            raise AlongsideError(
                f"trial {number} is {order[number - 1]} in the schedule, not {known}. If the session ran in "
                "another order, list that under the site's orders."
            )
        return order.index(known) + 1

    def _number(self, when: When, code: str, of_row: int | None) -> int | None:
        order = self._schedule.session_of[code].order
        if isinstance(when, int) and when > len(order):
            raise AlongsideError(f"its column is of trial {when}, but there are only {len(order)}.")
        return of_row if when is None else when if isinstance(when, int) else order.index(when) + 1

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
