"""A table's time column: seconds, Unix stamps in any unit, or dates and times of day."""

from pathlib import Path

import polars as pl

from alongside.errors import AlongsideError
from alongside.files.columns import EXACT, NUMBER, TEXT, number_in
from alongside.formats.common.rows import since_start

NS_PER = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
UNIX_SECONDS = (6e8, 4.2e9)  # from 1989 to 2103
LATEST_NS = 2**63 - 1  # in 2262
DAY_NS, HOUR_NS = 86_400 * 10**9, 3_600 * 10**9
YEAR = r"(^|[ ./-])(19|2[01])\d\d[ /T-]"  # of four digits: 26 would be read as the year 26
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
    """The type in which to read a time column, given a `sample` of its cells."""
    numbers = [abs(number) for number in map(number_in, sample) if number is not None]
    if 2 * len(numbers) < len(sample):
        return TEXT
    return EXACT if max(numbers, default=0) > UNIX_SECONDS[0] else NUMBER


def to_seconds(path: Path, rows: pl.DataFrame, unit: str | None, name: str) -> tuple[pl.DataFrame, int]:
    """Convert `time` to seconds, and return its zero in ns too. `name` is the column's name in the file.

    A `date` and a `nanosec` column are merged into the time, if they complete it.
    """
    if rows.schema["time"] == TEXT:
        rows, stamps = _with_dates(path, rows)
        time, start_ns = since_start(stamps, 1)
        return rows.with_columns(time), start_ns
    if "nanosec" in rows and unit in (None, "s") and _is_split(rows):
        fraction = rows["nanosec"].cast(rows.schema["time"]) / 10**9
        rows, unit = rows.with_columns(rows["time"] + fraction).drop("nanosec"), "s"
    stamps = rows["time"]
    if stamps.dtype == NUMBER:
        if "date" in rows and rows["date"].drop_nulls().n_unique() > 1:
            raise AlongsideError(
                f"{path} has several dates, and {name} is no time of day. Save each date in a file of its "
                "own or, if the time runs on through them, rename the column of dates."
            )
        return (rows if unit is None else rows.with_columns(stamps / (1e9 / NS_PER[unit]))), 0
    first, (low, high) = float(stamps[0]), UNIX_SECONDS
    unit = unit or next((one for one, ns in NS_PER.items() if low <= first * ns / 1e9 <= high), None)
    if unit is None or abs(first) * NS_PER[unit] > LATEST_NS:
        raise AlongsideError(
            f"{path}, line {rows['line'][0]}: {first:.0f} is no Unix time. State its unit, as in --columns "
            f"time_ns={name} or time_us={name}, or write dates as 2026-01-31 14:05:09."
        )
    time, start_ns = since_start(stamps, NS_PER[unit])
    return rows.with_columns(time), start_ns


def _is_split(rows: pl.DataFrame) -> bool:
    """Whether the time is split into whole seconds and nanoseconds, as in ROS."""
    seconds, rest = rows["time"].cast(NUMBER), rows["nanosec"]
    return (seconds % 1 == 0).all() and not rest.has_nulls() and (rest < 10**9).all()


def _with_dates(path: Path, rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
    """Parse times given as text, joined with any `date` column, to ns. Excel's day 0 is no date."""
    text = rows["time"].str.replace(r"^1899-12-3[01] ", "")
    if ":" not in text[0][:3]:
        return rows, _nanoseconds(path, rows, text)
    if "date" in rows:
        text = rows["date"].fill_null("").str.replace(r"[ T]00:00:00\S*$", "") + " " + text
        return rows.drop("date"), _nanoseconds(path, rows.with_columns(time=text), text)
    stamps = _nanoseconds(path, rows, "1970-01-01 " + text)
    if (stamps - stamps.min() > DAY_NS - HOUR_NS).any():
        raise AlongsideError(
            f"{path}, line {rows['line'][stamps.arg_min() or 0]}: its times of day seem to pass midnight. "
            "Add a column named date, or write them as 2026-01-31 23:59:59."
        )
    return rows, stamps


def _nanoseconds(path: Path, rows: pl.DataFrame, text: pl.Series) -> pl.Series:
    """Nanoseconds since 1970, in UTC where no zone is given."""
    text = text.str.replace(r"(:\d\d),", "${1}.").str.replace(r" ?(UTC|Z)$", "+00:00")
    text = pl.select(pl.when(text.str.contains(YEAR)).then(text)).to_series()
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
