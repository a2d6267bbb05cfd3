"""The text files of the Jülich archive, PeTrack and JuPedSim: id, frame, x, y and z under comments."""

import re
from itertools import pairwise
from pathlib import Path
from statistics import median

import polars as pl

from alongside.checks import check_positive
from alongside.errors import AlongsideError
from alongside.files.columns import NUMBER, WHOLE, Column, key, number_in
from alongside.files.source import Source
from alongside.files.table import Table
from alongside.formats.common.names import AGENT, FRAME
from alongside.formats.common.plausibility import vertical_axis
from alongside.formats.common.rows import UNITS, missing_fps, to_scene, without_lost
from alongside.world.scene import Scene

ORDER = ("agent", "frame", "x", "y", "z")
MEANINGS = (
    dict.fromkeys(AGENT, "agent") | dict.fromkeys((*FRAME, "fr"), "frame") | {name: name for name in "xyz"}
)
HEIGHTS = (0.8, 2.3)  # m, of children and adults
SPELT = {"m": "m", "cm": "cm", "mm": "mm", "met": "m", "centimet": "cm", "millimet": "mm"}

RATE = re.compile(
    r"\W*(?:frame[ _-]?rate|fps)\b(?:\W*fps)?\W*?(-?\d+(?:[.,]\d+)?(?:e[+-]?\d+)?)", re.IGNORECASE
)
UNIT = r"(?:(met|centimet|millimet)(?:er|re)s?|(m|cm|mm))\b(?!/)"
STATED_UNIT = re.compile(
    rf"(?:\b[xy]\s*[/\[(]\s*(?:in\W+)?|\b(?:coordinates\W+in|units?)\W+){UNIT}", re.IGNORECASE
)
NOT_NAMES = re.compile(r"^[^:]*:|/\w+|\[[^][]*\]|\([^()]*\)")  # a label before a header, and its units
TWO_WORDS = re.compile(r"\b(pers|person|ped|pedestrian|agent|track) (id)\b", re.IGNORECASE)


def recognises(source: Source) -> bool:
    """By its comments or, for the oldest files, by one person's frames in a row beside a body height."""
    if (table := source.table) is None or len(table.span) < 4:
        return False
    is_marked = any(RATE.match(line) or "petrack" in line.lower() for line in table.above)
    if _header(table):
        return is_marked or any(re.search(r"\bx/c?m\b", line) for line in table.above)
    if len(table.span) != len(ORDER) or _has_other_header(table):
        return False
    ids, frames = ([number_in(cell) or 0 for cell in table.sampled(index)] for index in table.span[:2])
    steps = [(b[0] - a[0], abs(b[1] - a[1])) for a, b in pairwise(zip(ids, frames, strict=False))]
    is_whole = all(number % 1 == 0 for number in ids + frames)
    return is_whole and (is_marked or (2 * steps.count((0, 1)) > len(steps) and bool(_unit_by_height(table))))


def read(source: Source, *, fps: float | None = None, unit: str | None = None) -> Scene:
    table, path = source.required_table(), source.path
    indices = _indices(table)
    if len(table.span) < 4 or (not _header(table) and _has_other_header(table)):
        raise AlongsideError(f"{path} does not have the columns id, frame, x and y. Give --columns instead.")
    if not (unit := _stated_unit(path, table, unit) or unit or _unit_by_height(table)):
        raise AlongsideError(
            f"{path} does not state its unit. Give --unit (unit=), one of {', '.join(UNITS)}. "
            "Older files of the Jülich archive are in cm."
        )
    fps = fps or _stated_rate(path, table)
    columns = {name: Column(indices[name], WHOLE) for name in ("agent", "frame")}
    columns |= {name: Column(indices[name], NUMBER, optional=True) for name in "xyz" if name in indices}
    rows, lost = without_lost(table.read(columns))
    if "z" in rows and (up := vertical_axis(rows, unit)):
        raise AlongsideError(
            f"{path}: its people spread along z and hardly along {up}, so {up} seems to be the vertical "
            "axis. Name the floor's columns, as in --columns id,frame,x,_,y, and give --fps and --unit."
        )
    rows = rows.select("line", "agent", "x", "y", time=pl.col("frame") / fps)
    return to_scene(path, rows, {"format": "juelich", "fps": fps, "unit": unit}, left_out=lost)


def _words(line: str) -> list[str]:
    words = re.findall(r"\w+", NOT_NAMES.sub("", TWO_WORDS.sub(r"\1\2", line)))
    return [MEANINGS.get(key(word), word) for word in words]


def _header(table: Table) -> list[str]:
    """What the columns mean, if a line says so. PeTrack sometimes breaks it after the fifth."""
    rows = (words for words in map(_words, reversed(table.above)) if len(words) <= len(table.span))
    return next((words for words in rows if {*ORDER[:4]} <= {*words}), [])


def _has_other_header(table: Table) -> bool:
    """Whether a line names the columns otherwise, or in a sentence lists them in another order."""
    for line in table.above:
        words = _words(line)
        named = tuple(dict.fromkeys(word for word in words if word in ORDER[:4]))
        is_header = len(words) == len(table.span) and ("x" in named or not line.startswith("#"))
        if is_header or (len(named) == 4 and named != ORDER[:4]):
            return True
    return False


def _indices(table: Table) -> dict[str, int]:
    """Of two columns with one meaning, the first counts."""
    return dict(reversed(list(zip(_header(table) or ORDER, table.span, strict=False))))


def _stated_rate(path: Path, table: Table) -> float:
    for number, line in enumerate(table.above, 1):
        if found := RATE.match(line):
            rate = float(found[1].replace(",", "."))
            check_positive(f"{path}, line {number}: the frame rate", rate)
            return rate
    raise missing_fps(path)


def _stated_unit(path: Path, table: Table, given: str | None) -> str | None:
    words = ("".join(word).lower() for line in table.above for word in STATED_UNIT.findall(line))
    stated = {SPELT[word] for word in words}
    if len(units := stated | ({given} if given else set())) > 1:
        raise AlongsideError(
            f"{path}: its header{' and --unit give' if given else ' gives'} {' and '.join(sorted(units))}. "
            "Keep to one unit."
        )
    return next(iter(stated), None)


def _unit_by_height(table: Table) -> str | None:
    """The z column is the height of the head, where it is not 0."""
    index = _indices(table).get("z")
    heights = [] if index is None else [number_in(cell) or 0 for cell in table.sampled(index)]
    height = median(heights or [0])
    return next((unit for unit, size in UNITS.items() if HEIGHTS[0] <= height * size <= HEIGHTS[1]), None)
