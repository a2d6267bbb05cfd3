"""Normalising ids and names, so that different spellings match."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from alongside.errors import AlongsideError

PRACTICE = "practice"  # the condition of trial 0


def fold(text: str) -> str:
    """The text without case and accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """Normalise case, accents, separators and leading zeros, so that "UM 03a" and "um-3a" are both "um3a"."""
    joined = re.sub(r"[\s_\-–]+", "", re.sub(r"(?<=\d)[\s_\-–]+(?=\d)", "/", fold(name)))
    return re.sub(r"(?<![\d.])0+(?=\d)|\.0+$", "", joined)


def by_plain_name(noun: str, pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Map each `plain` spelling to its meaning, from (spelling, meaning) pairs. Raises on a clash.

    The message quotes no spelling, since an id may be someone's name.
    """
    meanings = dict[str, str]()
    for spelling, meaning in pairs:
        if (earlier := meanings.setdefault(plain(spelling), meaning)) != meaning:
            raise AlongsideError(
                f"The {noun} {earlier} and {meaning} have names that differ only in case, spaces, dashes or "
                "leading zeros. Rename one."
            )
    return meanings


def trial_number(text: str) -> int | None:
    """The number in "2", "Trial 2" or "Set 2". It is 0 for the practice, and None if there is none."""
    found = re.fullmatch(r"\D*(\d{1,4})(?:[.,]0+)?\D*", text)
    return 0 if plain(text) == PRACTICE else int(found[1]) if found else None
