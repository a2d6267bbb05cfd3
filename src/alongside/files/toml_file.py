"""Reading a TOML file that a user wrote."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import tomli

from alongside.errors import AlongsideError
from alongside.files.sizes import MB, read_whole
from alongside.files.text import decoded

LARGEST, DEEPEST = 10 * MB, 20
# The parser's time grows with the square of a dotted key's length, so the longest are looked for first.
ENDLESS_KEY = re.compile(r"""(?:\.[ \t]*(?:[\w-]+|"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\n]*')[ \t]*){200}""")
NONE = "none"  # TOML has no such value


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(toml_text(path), str(path))


def toml_text(path: Path) -> str:
    try:
        return decoded(read_whole(path, LARGEST, "a TOML file"), "strict")
    except UnicodeDecodeError:
        raise AlongsideError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def parse_toml(text: str, subject: str = "This") -> dict[str, Any]:
    if ENDLESS_KEY.search(text):
        raise _too_deep(subject)
    try:
        table = tomli.loads(text)
    except RecursionError:
        raise _too_deep(subject) from None
    except ValueError as error:
        remedy = "Check its brackets and quotes."
        if place := re.search(r"\(at line (\d+), column (\d+)", str(error)):
            # repr shows invisible characters. The rest of the line is not quoted, as it may hold a name.
            character = (text.split("\n")[int(place[1]) - 1] + "\n")[int(place[2]) - 1]
            remedy = f"Fix that place, at {character!r}."
        raise AlongsideError(f"{subject} is not valid TOML: {error}. {remedy}") from None
    if not table:  # as a crash or a full disk leaves it; the defaults must not stand in for what was lost
        raise AlongsideError(f"{subject} is empty, or holds only comments. Restore it, or write its values.")
    _check_values(table, subject)
    return table


def _check_values(table: dict[str, Any], subject: str) -> None:
    """Refuse what tomli accepts but later code cannot take: huge integers, NUL in text, deep nesting."""
    values: list[Any] = [table]
    for _ in range(DEEPEST + 1):
        values = [inner for value in values for inner in _members(value)]
        if any(type(value) is int and not -(2**63) <= value < 2**63 for value in values):
            raise AlongsideError(f"{subject} has a whole number beyond TOML's 64 bits. Fix it.")
        if any(isinstance(value, str) and "\0" in value for value in values):
            raise AlongsideError(f"{subject} has text with the character \\u0000. Remove that.")
    if values:
        raise _too_deep(subject)


def _too_deep(subject: str) -> AlongsideError:
    return AlongsideError(f"{subject} is nested over {DEEPEST} deep, the limit. Check its keys and brackets.")


def _members(value: Any) -> Iterable[Any]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def dotted(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value of nested tables, under a name such as "collision.margin"."""
    for key, value in table.items():
        yield from dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def or_none(value: Any) -> Any:
    return None if isinstance(value, str) and value.lower() == NONE else value
