"""Three-way merge of a label's value, field by field, so that two people's changes are both kept."""

import re
from typing import Any, NamedTuple

from alongside.annotate.values import Value, checked

WHOLE = "label"  # the name of a clash in which one side has made or deleted the label

# The rules of a value, such as start <= time <= end, each concern the fields of one of these.
_RELATED = (("frame", "time", "start", "end"), ("cues",), ("boxes",), ("note",))
_TOKEN = re.compile(r"\w+|\W")


class Merge(NamedTuple):
    value: Value | None
    clashes: list[str]  # the fields in which the two changes cannot both be kept. `value` has theirs


def merge(kind: str, before: Value | None, mine: Value | None, theirs: Value | None) -> Merge:
    """Apply my change, from `before` to `mine`, to the value as others have left it."""
    if theirs in (before, mine):
        return Merge(mine, [])
    if mine == before:
        return Merge(theirs, [])
    if before is None or mine is None or theirs is None:
        return Merge(theirs, [WHOLE])
    value, clashes = dict(theirs), []
    for name, wanted in mine.items():
        if wanted in (before[name], theirs[name]):
            continue
        if theirs[name] == before[name]:
            value[name] = wanted
        elif name in _BOTH and (both := _BOTH[name](before[name], wanted, theirs[name])) is not None:
            value[name] = both
        else:
            clashes.append(name)
    for names in _RELATED:
        if names[0] in value and not _is_valid(kind, theirs | {name: value[name] for name in names}):
            value |= {name: theirs[name] for name in names}
            clashes += [name for name in names if name not in clashes]
    return Merge(value, clashes)


def _is_valid(kind: str, value: Value) -> bool:
    try:
        checked(kind, value)
    except ValueError:
        return False
    return True


def _cues(before: list[str], mine: list[str], theirs: list[str]) -> list[str]:
    return sorted({*theirs} - ({*before} - {*mine}) | ({*mine} - {*before}))


def _boxes(before: list[Any], mine: list[Any], theirs: list[Any]) -> list[Any] | None:
    """A box that is moved counts as removed and added. None if both have changed the same box."""
    removed = [box for box in before if box not in mine]
    if any(box not in theirs for box in removed):
        return None
    added = (box for box in mine if box not in before and box not in theirs)
    in_place = [next(added, None) if box in removed else box for box in theirs]
    return [*filter(None, in_place), *added]


def _note(before: str, mine: str, theirs: str) -> str | None:
    """None if both have rewritten the same words. Of two additions at one place, mine comes first."""
    tokens = _TOKEN.findall(before)
    changes = sorted((_change(tokens, text) for text in (mine, theirs)), key=lambda change: change[:2])
    (start, end, first), (next_start, next_end, second) = changes
    if end > next_start:
        return None
    between = "".join(tokens[end:next_start])
    if not between and first[-1:].strip() and second[:1].strip():
        between = "\n"
    return "".join([*tokens[:start], first, between, second, *tokens[next_end:]])


def _change(tokens: list[str], text: str) -> tuple[int, int, str]:
    """The shortest slice of `tokens` that must be replaced to give `text`, and what replaces it."""
    new = _TOKEN.findall(text)
    start, end, new_end = 0, len(tokens), len(new)
    while start < min(end, new_end) and tokens[start] == new[start]:
        start += 1
    while start < min(end, new_end) and tokens[end - 1] == new[new_end - 1]:
        end, new_end = end - 1, new_end - 1
    return start, end, "".join(new[start:new_end])


_BOTH: dict[str, Any] = {"cues": _cues, "boxes": _boxes, "note": _note}
