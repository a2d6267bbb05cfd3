"""A table's time column: seconds, Unix stamps in any unit, or dates and times of day."""

from pathlib import Path

import polars as pl

from alongside.errors import AlongsideError
from alongside.files.columns import EXACT, NUMBER, TEXT, number_in
from alongside.formats.common.rows import since_start

NS_PER = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
UNIX_SECONDS = (6e8, 4.2e9)  # from 1989 to 2103
DATES = (
    "%Y-%m-%dT",
    "%Y-%m-%d ",
    "%Y/%m/%d ",
    "%d.%m.%Y ",
    "%d/%m/%Y ",
    "%m/%d/%Y ",
    "%d-%m-%Y ",
    "%d-%b-%Y ",
    "%d %b %Y ",
    "%b %d, %Y ",
)
TIMES = ("%H:%M:%S%.f", "%H:%M:%S%.f%#z", "%I:%M:%S%.f %p")


def cell_type(sample: list[str]) -> pl.DataType:
    """How to read the column that holds `sample`."""
    numbers = [abs(number) for number in map(number_in, sample) if number is not None]
    if 2 * len(numbers) < len(sample):
        return TEXT
    return EXACT if max(numbers, default=0) > UNIX_SECONDS[0] else NUMBER


def to_seconds(path: Path, rows: pl.DataFrame, unit: str | None) -> tuple[pl.Series, int, str | None]:
    """The time in seconds, the instant of 0 s, and the unit if the header or the values settle it."""
    stamps = rows["time"]
    if stamps.dtype == TEXT:
        return *since_start(_nanoseconds(path, rows), 1), "date"
    if stamps.dtype == NUMBER:
        return stamps / (1e9 / NS_PER[unit or "s"]), 0, unit
    first, (low, high) = float(stamps[0]), UNIX_SECONDS
    unit = unit or next((name for name, ns in NS_PER.items() if low <= first * ns / 1e9 <= high), None)
    return *since_start(stamps, NS_PER[unit or "s"]), unit


def _nanoseconds(path: Path, rows: pl.DataFrame) -> pl.Series:
    """Since 1970, in UTC where no zone is given."""
    text = rows["time"].str.replace(r"(:\d\d),", "${1}.").str.replace(r" ?(UTC|Z)$", "+00:00")
    if ":" in text[0][:3]:
        text = "1970-01-01 " + text
    readings = []
    for spelling in (date + time for date in DATES for time in TIMES):
        if not _parse(text[:1], spelling).has_nulls():
            readings.append(_parse(text, spelling))
    readings.sort(key=pl.Series.null_count)
    if not readings or readings[0].has_nulls():
        line, cell = rows.select("line", "time").row(readings[0].is_null().arg_true()[0] if readings else 0)
        raise AlongsideError(
            f"{path}, line {line}: {cell[:40]!r} is no time. "
            "Write seconds, or dates such as 2026-01-31 14:05:09.25, throughout."
        )
    if any(not other.has_nulls() and not other.equals(readings[0]) for other in readings[1:]):
        raise AlongsideError(
            f"{path}, line {rows['line'][0]}: {rows['time'][0]!r} may have the day or the month first. "
            "Write dates as 2026-01-31."
        )
    return readings[0]


def _parse(text: pl.Series, spelling: str) -> pl.Series:
    return text.str.to_datetime(spelling, time_unit="ns", strict=False).dt.epoch("ns")
