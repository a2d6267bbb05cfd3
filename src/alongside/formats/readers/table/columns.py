"""What the columns of a user's own table mean, from their names or from what the user says."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from alongside.errors import AlongsideError
from alongside.files.columns import key
from alongside.files.table import Table
from alongside.formats.common.names import AGENT, FRAME, OTHER_AGENT, TIME, axis

Columns = str | Sequence[str] | Mapping[str, str]

NAMES = {
    "time": (*TIME, "headerstamp"),
    "date": ("date",),
    "nanosec": tuple(
        stamp + word
        for stamp in ("", "stamp", "headerstamp")
        for word in ("nanosec", "nanosecs", "nsec", "nsecs")
    ),
    "frame": FRAME,
    "agent": AGENT,
    "x": axis("x"),
    "y": axis("y"),
    "yaw": ("yaw", "theta", "heading"),
    "kind": ("kind", "agenttype", "type", "class"),
    "response": ("response", "robotinfluence"),
    "group": ("group", "groupid"),
    **{name: (key(name),) for name in ("robot_type", "response_origin", "group_origin")},
    **{f"robot_{name}": (f"robot{name}", f"{name}robot") for name in ("x", "y", "yaw")},
}
SECONDS = {"s": "s", "sec": "s", "secs": "s", "seconds": "s", "ms": "ms", "us": "us", "µs": "us", "ns": "ns"}
SECONDS |= {"milliseconds": "ms", "microseconds": "us", "nanoseconds": "ns", "μs": "us", "msec": "ms"}
LENGTHS = {
    "m": "m",
    "meters": "m",
    "metres": "m",
    "meter": "m",
    "metre": "m",
    "cm": "cm",
    "mm": "mm",
    "px": "px",
    "pixels": "px",
}
ANGLES = {"rad": "rad", "radians": "rad", "deg": "deg", "degrees": "deg", "degree": "deg", "°": "deg"}
UNITS_OF = {"time": SECONDS, "x": LENGTHS, "y": LENGTHS, "yaw": ANGLES}
UNITS_OF |= {f"robot_{name}": UNITS_OF[name] for name in ("x", "y", "yaw")}
NONE, SIGNS = "_", {"+": 1, "-": -1}
WORD = r"[^\W\d_]+|°"
# These are refused even where neither brackets nor a row of units mark them as units.
OTHER_UNITS = ("ft", "feet", "in", "inch", "inches", "yd", "km", "dm", "min", "minutes", "h", "hours", "days")


class FoundColumn(NamedTuple):
    position: int
    unit: str | None  # as the header has it, if it is none of ours
    sign: int = 0  # 1 or -1 if the user gave one, as in y=-z


# A name's key, with its meaning, its rank among the names for that, and the unit that it states.
KNOWN: dict[str, tuple[str, int, str | None]] = {
    alias + suffix: (meaning, rank, unit)
    for meaning, aliases in NAMES.items()
    for rank, alias in enumerate(aliases)
    for suffix, unit in (*UNITS_OF.get(meaning, {}).items(), ("", None))
    if suffix == key(suffix)
} | {"times": ("time", 0, "s"), "ts": ("time", len(TIME), None)}
KNOWN |= {word: ("time", len(TIME), unit) for word, unit in SECONDS.items() if len(word) > 2}
KNOWN["nanoseconds"] = ("nanosec", 0, None)
# As `rostopic echo -p` names them. The header's stamp comes before the time at which a message arrived.
KNOWN |= {f"field{name}": KNOWN[name] for name in (*axis("x"), *axis("y"), "theta")}
KNOWN["fieldheaderstamp"] = ("time", -1, "ns")


def find_columns(table: Table, columns: Columns | None) -> tuple[dict[str, FoundColumn], list[str]]:
    """The columns by meaning, and the header. `columns` overrides what the names say."""
    given = _parse(columns or {})
    header = table.header({*KNOWN, *(key(name) for name in given.values() if isinstance(name, str))})
    by_index = any(isinstance(column, int) for column in given.values())
    header = [] if by_index and not table.lines_up(header) else header
    keys = list(map(key, header))
    found: dict[str, FoundColumn] = {}
    for meaning_given, column in given.items():
        if key(meaning_given) not in KNOWN:
            raise AlongsideError(f"--columns: {meaning_given!r} is none of {', '.join(NAMES)}.")
        if column == NONE:
            continue
        if isinstance(column, str) and key(column) not in keys:
            raise AlongsideError(
                f"{table.path} has no column {column!r}. Its header is: {', '.join(header)}."
            )
        position = table.span.start + column if isinstance(column, int) else keys.index(key(column))
        if isinstance(column, int) and position >= max(table.span.stop, len(header)):
            raise AlongsideError(f"{table.path} has {len(table.span)} columns, and --columns lists more.")
        meaning, _, unit = KNOWN[key(meaning_given)]
        sign = SIGNS.get(str(column).strip()[:1], 0) if column not in header else 0
        if sign and meaning not in ("x", "y", "yaw"):
            raise AlongsideError(
                f"--columns: only x, y and yaw take a sign. Leave it out of {meaning_given}={column}."
            )
        found[meaning] = FoundColumn(position, unit or _stated_unit(table, header, position, meaning), sign)
    if not by_index:
        clocks = {"time", "frame"}  # the one that the user names counts
        decided = found.keys() | (clocks if clocks & found.keys() else set()) | excluded(columns)
        taken = {one.position for one in found.values()}
        named = [(*KNOWN[name], at) for at, name in enumerate(keys) if name in KNOWN and at not in taken]
        named += [
            ("agent", len(AGENT) + OTHER_AGENT.index(name), None, at)
            for at, name in enumerate(keys)
            if name in OTHER_AGENT and at not in taken
        ]
        for meaning in (name for name in NAMES if name not in decided):
            candidates = sorted((rank, at, unit) for means, rank, unit, at in named if means == meaning)
            if len(candidates) > 1 and (meaning in ("x", "y") or candidates[0][0] == candidates[1][0]):
                first, second = (header[at] for _, at, _ in candidates[:2])
                raise AlongsideError(
                    f"{table.path}: both {first} and {second} may be {meaning}. "
                    f"Choose, as in --columns {meaning}={first}."
                )
            for _, at, named_unit in candidates[:1]:
                found[meaning] = FoundColumn(at, named_unit or _stated_unit(table, header, at, meaning))
    if "nanosec" in found and not {"time", "frame"} & found.keys():
        found["time"] = FoundColumn(found.pop("nanosec").position, "ns")
    return found, header


def excluded(columns: Columns | None) -> set[str]:
    """The meanings that the user says no column has, as in agent=_."""
    return {
        KNOWN[key(meaning_given)][0]
        for meaning_given, column in _parse(columns or {}).items()
        if column == NONE
    }


def refuse_other_units(table: Table, found: Mapping[str, FoundColumn], header: list[str]) -> None:
    for meaning, (position, unit, _) in found.items():
        if unit and unit not in (known := UNITS_OF[meaning].values()):
            units = [one for one in dict.fromkeys(known) if one != "px"]
            raise AlongsideError(
                f"{table.path}: the column {header[position]} is in {unit!r}. Convert it to one of "
                f"{', '.join(units)} or, if that is no unit, give --columns {meaning}_{units[0]}=NAME."
            )


def _parse(columns: Columns) -> dict[str, str | int]:
    """From "x=east,y=north" to names, or from "time,id,_,x,y" to column indices."""
    if isinstance(columns, Mapping):
        return {str(meaning_given): str(column) for meaning_given, column in columns.items()}
    parts = [part.strip() for part in (columns.split(",") if isinstance(columns, str) else columns)]
    if all("=" in part for part in parts):
        return {meaning_given: column for meaning_given, _, column in (part.partition("=") for part in parts)}
    return {part: index for index, part in enumerate(parts) if key(part)}


def _stated_unit(table: Table, header: list[str], position: int, meaning: str) -> str | None:
    """The unit at the end of the column's name, or in a row of units below it."""
    if meaning not in UNITS_OF or position >= len(header):
        return None
    name, *below = (
        row[position].lower()
        for row in table.headers[table.headers.index(header) :]
        if row is header or (position < len(row) and table.lines_up(row))
    )
    words = [
        *re.findall(WORD, name)[1:][-1:],
        *(word for cell in below for word in re.findall(WORD, cell)[-1:]),
    ]
    marked = re.findall(rf"[(\[]({WORD})[)\]]$", name) + [
        cell for cell in (cell.strip("()[]") for cell in below) if re.fullmatch(WORD, cell)
    ]
    known = (UNITS_OF[meaning][word] for word in words if word in UNITS_OF[meaning])
    unknown = (word for word in words if word in OTHER_UNITS or (word in marked and word != "utc"))
    return next(known, None) or next(unknown, None)
