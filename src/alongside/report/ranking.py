"""Controllers' figures as the cells of a page's table, with the best marked."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from alongside.report.comparison import ControllerSummary, Measure, format_estimate
from alongside.report.tables import NONE

ARROWS = {1: "\u00a0↑", -1: "\u00a0↓", 0: ""}
MARKS = "↑ and ↓ show which way is better, and the best is bold."


class TableCell(NamedTuple):
    value: str
    interval: str = ""
    best: bool = False


class MeasureRow(NamedTuple):
    name: str
    cells: list[TableCell]  # one for each controller
    better: int = 0

    @property
    def label(self) -> str:
        return self.name + ARROWS[self.better]

    @property
    def is_equal(self) -> bool:
        """Whether there are several controllers, and all show the same value."""
        return len(self.cells) > 1 and len({cell.value for cell in self.cells}) == 1


def measure_rows(summaries: Sequence[ControllerSummary], measures: Mapping[str, Measure]) -> list[MeasureRow]:
    """A row for each measure. Values that are equal after rounding count as tied."""
    found = []
    for key, measure in measures.items():
        texts = [
            format_estimate(one.estimates[key], measure.digits) if key in one.estimates else (NONE, "")
            for one in summaries
        ]
        signed_values = {value: measure.better * float(value) for value, _ in texts if value != NONE}
        best = (
            max(signed_values, key=signed_values.__getitem__)
            if len(set(signed_values.values())) > 1
            else None
        )
        cells = [TableCell(value, interval, value == best) for value, interval in texts]
        found.append(MeasureRow(measure.label, cells, measure.better))
    return found
