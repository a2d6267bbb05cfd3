"""What the columns of a user's own table mean, from their names or from what the user says."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from alongside.errors import AlongsideError
from alongside.files.columns import key
from alongside.files.table import Table
from alongside.formats.common.names import AGENT, FRAME, TIME, axis

Columns = str | Sequence[str] | Mapping[str, str]

NAMES = {
    "time": TIME,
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
SECONDS |= {"milliseconds": "ms", "microseconds": "us", "nanoseconds": "ns"}
LENGTHS = {"m": "m", "meters": "m", "metres": "m", "cm": "cm", "mm": "mm", "px": "px", "pixels": "px"}
ANGLES = {"rad": "rad", "radians": "rad", "deg": "deg", "degrees": "deg"}
UNITS_OF = {"time": SECONDS, "x": LENGTHS, "y": LENGTHS, "yaw": ANGLES}
UNITS_OF |= {f"robot_{name}": UNITS_OF[name] for name in ("x", "y", "yaw")}


class Found(NamedTuple):
    position: int
    unit: str | None


# A name's key, with its meaning, its rank among the names for that, and the unit that it states.
KNOWN: dict[str, tuple[str, int, str | None]] = {
    alias + suffix: (meaning, rank, unit)
    for meaning, aliases in NAMES.items()
    for rank, alias in enumerate(aliases)
    for suffix, unit in (*UNITS_OF.get(meaning, {}).items(), ("", None))
} | {"times": ("time", 0, "s"), "ts": ("time", len(TIME), None)}
KNOWN |= {word: ("time", len(TIME), unit) for word, unit in SECONDS.items() if len(word) > 2}


def find_columns(table: Table, columns: Columns | None) -> tuple[dict[str, Found], list[str]]:
    """The columns by meaning, and the header. `columns` overrides what the names say."""
    told = _parse(columns or {})
    header = table.header({*KNOWN, *(key(name) for name in told.values() if isinstance(name, str))})
    keys = list(map(key, header))
    found: dict[str, Found] = {}
    for ours, theirs in told.items():
        if key(ours) not in KNOWN:
            raise AlongsideError(f"--columns: {ours!r} is none of {', '.join(NAMES)}.")
        if isinstance(theirs, str) and key(theirs) not in keys:
            raise AlongsideError(
                f"{table.path} has no column {theirs!r}. Its header is: {', '.join(header)}."
            )
        position = table.span.start + theirs if isinstance(theirs, int) else keys.index(key(theirs))
        if isinstance(theirs, int) and position >= max(table.span.stop, len(header)):
            raise AlongsideError(f"{table.path} has {len(table.span)} columns, and --columns lists more.")
        meaning, _, unit = KNOWN[key(ours)]
        found[meaning] = Found(position, unit or _stated_unit(table, header, position, meaning))
    if not any(isinstance(theirs, int) for theirs in told.values()):
        taken = {position for position, _ in found.values()}
        named = [(*KNOWN[name], at) for at, name in enumerate(keys) if name in KNOWN and at not in taken]
        for meaning in NAMES.keys() - found.keys():
            rivals = sorted((rank, at, unit) for means, rank, unit, at in named if means == meaning)
            if len(rivals) > 1 and (meaning in ("x", "y") or rivals[0][0] == rivals[1][0]):
                first, second = (header[at] for _, at, _ in rivals[:2])
                raise AlongsideError(
                    f"{table.path}: both {first} and {second} may be {meaning}. "
                    f"Choose, as in --columns {meaning}={first}."
                )
            for _, at, named_unit in rivals[:1]:
                found[meaning] = Found(at, named_unit or _stated_unit(table, header, at, meaning))
    return found, header


def _parse(columns: Columns) -> dict[str, str | int]:
    """From "x=east,y=north" to names, or from "time,id,_,x,y" to places."""
    if isinstance(columns, Mapping):
        return {str(ours): str(theirs) for ours, theirs in columns.items()}
    parts = [part.strip() for part in (columns.split(",") if isinstance(columns, str) else columns)]
    if all("=" in part for part in parts):
        return {ours: theirs for ours, _, theirs in (part.partition("=") for part in parts)}
    return {part: place for place, part in enumerate(parts) if key(part)}


def _stated_unit(table: Table, header: list[str], position: int, meaning: str) -> str | None:
    """At the end of the column's name, or in a row of units below it."""
    rows = table.headers[table.headers.index(header) :] if header else []
    for row in (row for row in rows if position < len(row)):
        for word in re.findall(r"[^\W_]+", row[position].lower())[row is rows[0] :][-1:]:
            if word in UNITS_OF.get(meaning, {}):
                return UNITS_OF[meaning][word]
    return None
