"""A survey's export as its header and its responses, without the extra rows that Qualtrics adds."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from alongside.errors import AlongsideError
from alongside.files.columns import key
from alongside.files.records import Row, read_records

QUALTRICS = ("startdate", "enddate", "recordeddate")  # columns that have a digit in every response
NOT_REAL = {
    "status": ("1", "2", "8", "9", "17", "surveypreview", "surveytest", "spam"),
    "distributionchannel": ("preview", "test"),
}


class Sheet(NamedTuple):
    headers: list[list[str]]  # of each column: its name and, from Qualtrics, its question
    rows: list[Row]
    previews: list[Row]  # what Qualtrics marks as a preview, a test or spam

    def named(self, name: str) -> list[int]:
        return [place for place, names in enumerate(self.headers) if key(name) in map(key, names)]

    def spread(self, item: int, answer: int) -> "Sheet":
        """A table with one answer in each row, as if each of its items had a column."""
        places = dict[str, int]()
        headers, rows = [[] if at in (item, answer) else one for at, one in enumerate(self.headers)], []
        for number, cells in self.rows:
            if item in cells and places.setdefault(key(cells[item]), len(headers)) == len(headers):
                headers.append([cells[item]])
            moved = {places[key(cells[item])]: cells[answer]} if item in cells and answer in cells else {}
            rows.append(Row(number, cells | moved))
        return Sheet(headers, rows, self.previews)


def read_sheet(path: Path, sheet: str | None = None) -> Sheet:
    """Messages leave out the path, which the caller adds without the names in it."""
    header, *body = read_records(path, sheet)
    # Qualtrics's older export numbers its own columns V1, V2 and so on, and names them in the second row.
    second = body[0].cells if body else {}
    is_older = {"responseid", "responseset"} <= {*map(key, second.values())}
    names = header.cells | {at: name for at, name in second.items() if is_older and _is_numbered(header, at)}
    places = {key(name): place for place, name in names.items()}
    dates = [places[name] for name in QUALTRICS if name in places]

    def is_import_ids(row: Row) -> bool:
        return sum("ImportId" in cell for cell in row.cells.values()) > len(row.cells) / 2

    questions = dict[int, str]()
    undated = bool(body and dates and not any(map(str.isdigit, body[0].cells.get(dates[0], "0"))))
    if undated or is_older or (len(body) > 1 and is_import_ids(body[1])):
        questions = body.pop(0).cells
    above = (header.cells, questions)
    body = [row for row in body if row.cells not in above and not is_import_ids(row)]  # of joined files too
    for row in (row for row in body if max(row.cells) > max(header.cells)):
        raise AlongsideError(
            f"Row {row.number} has more cells than the header in row {header.number}. Name every column, and "
            "put quotes around text that contains the separator."
        )
    marks = {places[name]: words for name, words in NOT_REAL.items() if name in places and dates}
    texts = (header.cells, _spaced(header.cells, questions) if is_older else questions, questions)
    headers = [[*{one[at]: 0 for one in texts if at in one}] for at in range(max(header.cells) + 1)]
    real, previews = list[Row](), list[Row]()
    for row in body:
        is_preview = any(key(row.cells.get(at, "")) in words for at, words in marks.items())
        (previews if is_preview else real).append(row)
    return Sheet(headers, real, previews)


def _is_numbered(header: Row, place: int) -> bool:
    return bool(re.fullmatch(r"[Vv]\d+", header.cells.get(place, "")))


def _spaced(codes: dict[int, str], questions: dict[int, str]) -> dict[int, str]:
    """A matrix's "Question-Row" as "Question - Row". Rows may have dashes too, but share the question."""
    matrices = dict[str, list[int]]()
    for place in questions.keys() & codes.keys():
        matrices.setdefault(codes[place].rpartition("_")[0], []).append(place)
    spaced = dict(questions)
    for places in (places for matrix, places in matrices.items() if matrix):
        shared = os.path.commonprefix([questions[place] for place in places])  # noqa: RUF071 (no paths)
        if (cut := shared.rfind("-")) > 0:
            spaced |= {at: f"{questions[at][:cut]} - {questions[at][cut + 1 :]}" for at in places}
    return spaced
