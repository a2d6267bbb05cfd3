"""Controllers' figures as the cells of a page's table, with the best marked."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from alongside.report.comparison import Measure, Summary, spell
from alongside.report.tables import NONE

ARROWS = {1: "\u00a0↑", -1: "\u00a0↓", 0: ""}
MARKS = "↑ and ↓ show which way is better, and the best is bold."


class Cell(NamedTuple):
    value: str
    interval: str = ""
    best: bool = False


class Ranked(NamedTuple):
    name: str
    cells: list[Cell]  # one for each controller
    better: int = 0

    @property
    def label(self) -> str:
        return self.name + ARROWS[self.better]

    @property
    def is_equal(self) -> bool:
        return len(self.cells) > 1 and len({cell.value for cell in self.cells}) == 1


def ranked(summaries: Sequence[Summary], measures: Mapping[str, Measure]) -> list[Ranked]:
    """Figures that print alike are tied."""
    found = []
    for key, measure in measures.items():
        texts = [
            spell(one.estimates[key], measure.digits) if key in one.estimates else (NONE, "")
            for one in summaries
        ]
        merits = {value: measure.better * float(value) for value, _ in texts if value != NONE}
        best = max(merits, key=merits.__getitem__) if len(set(merits.values())) > 1 else None
        cells = [Cell(value, interval, value == best) for value, interval in texts]
        found.append(Ranked(measure.label, cells, measure.better))
    return found
