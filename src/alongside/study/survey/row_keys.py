"""Finding a row's participant, trial and condition."""

import re
from collections.abc import Callable

from alongside.errors import AlongsideError
from alongside.files.columns import key
from alongside.files.records import Row
from alongside.study.design import CONDITION, Design, Levels
from alongside.study.names import PRACTICE, trial_number
from alongside.study.study_file import Constant, Origin, Responses, StudyFile
from alongside.study.survey.sheets import Sheet

Cell = Callable[[Row], str]
IN_ORDER = re.compile(r"\s*(?:[,;|→]|-?>)\s*")  # Qualtrics writes a display order as B|A|C


class RowKeys:
    def __init__(self, sheet: Sheet, source: Responses, file: StudyFile, design: Design) -> None:
        self._sheet, self._design, self.taken = sheet, design, set[int]()
        one_row_each = len(file.responses) == 1 and (source.wide is not None or design.trials == 1)
        is_unnamed = "participant" not in source.model_fields_set and not sheet.named("participant")
        self.participant: Cell = (
            (lambda row: f"row {row.number}")
            if is_unnamed and one_row_each and not file.is_planned
            else self.column("participant", source.participant)
        )
        self.session = self.column("session", source.session)
        self.site = self.column(
            "site", source.site or self._own("site", not file.is_planned and len(file.sites) > 1)
        )
        is_long = source.wide is None
        self._trial = self.column("trial", source.trial or self._own("trial", is_long and design.trials > 1))
        condition = source.condition or self._own(CONDITION, is_long or bool(design.between))
        self._condition = self.column(CONDITION, condition)
        self._factors = {
            name: self.column(name, source.factors.get(name) or self._own(name)) for name in file.factors
        }
        self._order = [self.column("order", name) for name in source.order]

    def column(self, role: str, origin: Origin) -> Cell:
        """A function from a row to its value for `role`. `origin` is a column name, list or constant."""
        rows = self._sheet.rows
        if origin is None or isinstance(origin, Constant):
            return lambda row: origin.all if origin else ""
        if isinstance(origin, list):
            if len(origin) != len(rows):
                raise AlongsideError(f"It has {len(rows)} responses, but {role} lists {len(origin)}.")
            by_row = {row.number: value for row, value in zip(rows, origin, strict=True)}
            return lambda row: by_row[row.number]
        if len(places := self._sheet.named(origin)) != 1:
            raise AlongsideError(f"It has {len(places)} columns called {origin!r}. Name the one for {role}.")
        self.taken.add(places[0])
        return lambda row: row.cells.get(places[0], "")

    def trial(self, row: Row) -> int | None:
        """Its number, if the row gives one. The practice is 0."""
        if key(self._condition(row)) == PRACTICE:
            return 0
        if not (cell := self._trial(row)):
            return None
        if (number := trial_number(cell)) is None or number > self._design.trials:
            raise AlongsideError(f"the trial must be a number from 1 to {self._design.trials}.")
        return number

    def levels(self, row: Row) -> Levels:
        if self.trial(row) == 0:
            return {}
        levels = dict(self._design.levels(cell)) if (cell := self._condition(row)) else {}
        for factor, column in self._factors.items():
            if cell := column(row):
                level = self._design.level(factor, cell)
                if levels.setdefault(factor, level) != level:
                    raise AlongsideError(f"{factor} is {level}, but {levels[factor]} in the condition.")
        return levels

    def has_order(self, row: Row) -> bool:
        return any(column(row) for column in self._order)

    def order(self, row: Row) -> list[Levels]:
        """The conditions of trials 1, 2 and so on, if the row lists them."""
        cells, design = [cell for column in self._order if (cell := column(row))], self._design
        if len(cells) == 1 and not design.name(text := cells[0]):
            splits = (IN_ORDER.split(text), re.split(r"[\s_-]+", text), list(text))
            cells = next((names for names in splits if all(map(design.name, names))), splits[0])
        elif cells:  # a column for each trial, of which an empty one ends the list
            cells = [column(row) for column in self._order]
            cells = cells[: [*cells, ""].index("")]
        order = [design.levels(cell) for cell in cells]
        if len(order) > design.trials or any(order.count(levels) > 1 for levels in order):
            raise AlongsideError("the order must list each condition once.")
        return order

    def _own(self, name: str, applies: bool = True) -> str | None:
        """`name` if the sheet has such a column. One that is named after its role needs no setting."""
        return name if applies and self._sheet.named(name) else None
