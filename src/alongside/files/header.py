"""Finding a table's header among its titles, comments and rows of units."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from alongside.errors import AlongsideError
from alongside.files.cells import split_line
from alongside.files.columns import key

Names = Mapping[str, Sequence[str]]  # each column's name, and the keys under which a header may list it

LONGEST_UNIT = len("[m/s]")
# In a header that is separated by spaces, these pairs of words name one column.
TWO_WORDS = re.compile(
    r"(?<!\S)(?:(?:track|pers|person|ped|pedestrian|agent|human|object|body|participant|subject|walker|user)"
    r" (?:id|no|nr|number)|frame (?:no|nr|number|index)|time (?:stamp|step|s|ms|us|ns|sec)"
    r"|(?:pos|position) [xyz]|[xyz] (?:pos|position|coord|coordinate))\.?(?!\S)",
    re.IGNORECASE,
)


def find_header(rows: Sequence[Collection[str]], keys: Collection[str] = ()) -> int:
    """The index of the first of `rows` that has the most of `keys`, as `columns.key` spells names.

    Without `keys`, it is the first row that is about as wide as the widest, since titles have fewer cells.
    """
    if keys:
        return max(range(len(rows)), key=lambda index: count_known(rows[index], keys))
    widest = max(map(len, rows))
    return next(index for index, row in enumerate(rows) if len(row) >= max(widest - 1, min(widest, 2)))


def count_known(row: Collection[str], keys: Collection[str]) -> int:
    return len({*map(key, row)}.intersection(keys))


def split_header(line: str, separator: str) -> list[str]:
    """Between spaces, a unit in brackets belongs to the name before it, except in a row of units."""
    line = line.lstrip("#%")
    if separator != " ":
        return split_line(line, separator)
    cells = split_line(line if '"' in line else TWO_WORDS.sub(r'"\g<0>"', line), separator)
    if 2 * sum(cell.startswith(("(", "[")) for cell in cells) > len(cells):
        return cells
    return re.sub(r"\n(?=[(\[])", " ", "\n".join(cells)).splitlines()


def column_order(path: Path, lines: Sequence[str], names: Names) -> list[str]:
    """The order of a format's fixed columns: as a header among `lines` gives it, or else as in `names`.

    A line that looks like a header, but does not name exactly these columns, is an error.
    """
    meanings = {alias: name for name, aliases in names.items() for alias in (key(name), *aliases)}

    def known(words: list[str]) -> list[str]:
        return list(dict.fromkeys(meanings[word] for word in map(key, words) if word in meanings))

    unclear = []
    for number, line in reversed(list(enumerate(lines, 1))):
        separator = next((one for one in "\t;|," if one in line.strip()), " ")  # not always that of the data
        cells = split_line(line.lstrip("#% "), separator)
        named = known(filled := list(filter(None, cells)))
        if len(filled) == len(named) == len(names):
            return named
        # Between spaces, one known name may be a word of a title. Short unknown cells are units.
        has_names = len(named) > 1 or (
            separator != " " and len(filled) == len(names) and (named or max(map(len, filled)) > LONGEST_UNIT)
        )
        mentioned = known(re.findall(r"\w+", line))
        is_reordered = len(mentioned) == len(names) and mentioned != list(names)
        if (has_names and len(names) in (len(cells), len(filled))) or is_reordered:
            unclear.append((number, line))
    for number, line in unclear[:1]:
        raise AlongsideError(
            f"{path}, line {number} has the header {line.strip()[:80]!r}. "
            f"Name the columns {', '.join(names)} in the order that they have, and nothing else."
        )
    return list(names)
