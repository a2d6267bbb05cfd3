"""The verbs and the three levels of nouns (CoMind, S5)."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path

from alongside.errors import AlongsideError
from alongside.files.toml_file import read_toml
from alongside.intent.labels import LEVELS, Label

VERBS = (
    *("grab", "receive", "pass", "place", "open", "add", "turn on", "cut", "pour", "press", "move"),
    *("rotate", "turn off", "scoop", "mix", "dispose", "apply", "clean", "close", "roll", "stretch"),
)
_ENDINGS = (  # stemming rules that give a singular and its plural the same stem
    (r"(?<=kni)ves$", "fe"),
    (r"(?:(?<=lea|loa|hal)|(?<=shel))ves$", "f"),
    (r"(?<=..)(ies|ie|y)$", "i"),
    (r"(?:(?<=ch|sh|ss)|(?<=[ox]))es?$", ""),
    (r"(?<=..[^s])s$", ""),
)


def noun_hierarchy(labels: Iterable[Label]) -> dict[str, tuple[str, str]]:
    """Each noun's levels 2 and 3, as most of the labels have them."""
    parents: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for label in labels:
        for noun, *above in zip(*map(label.categories, LEVELS), strict=False):
            parents[noun][above[0], above[1]] += 1
    return {noun: counts.most_common(1)[0][0] for noun, counts in parents.items()}


class Synonyms:
    """Which names mean the same. A user's file adds to the built-in `synonyms.toml`."""

    def __init__(self, path: Path | None = None) -> None:
        self._groups: dict[str, dict[str, str]] = {"verbs": {}, "nouns": {}}
        for file in filter(None, [Path(__file__).with_name("synonyms.toml"), path]):
            self._add(file)

    def verb(self, name: str) -> str:
        """The one of VERBS that `name` is a synonym of, or else `name` in lower case."""
        return self._groups["verbs"].get(words := _words(name), words)

    def noun(self, name: str) -> str:
        """A key that is the same for a noun, its plural and its synonyms."""
        return self._groups["nouns"].get(stem := _stem(name), stem)

    def _add(self, path: Path) -> None:
        for title, table in read_toml(path).items():
            kind = title.lower()
            if kind not in self._groups or not isinstance(table, dict):
                raise AlongsideError(f"{path} has {title!r}. Put all names under [nouns] or [verbs].")
            plain: Callable[[str], str] = _words if kind == "verbs" else _stem
            for name, listed in table.items():
                others = listed if isinstance(listed, list) else [listed]
                if not all(isinstance(one, str) and plain(one) for one in (name, *others)):
                    raise AlongsideError(
                        f'{path}, at {title}.{name}: give a list of names, as in ["a", "b"].'
                    )
                _merge(self._groups[kind], [plain(one) for one in (name, *others)])


def _merge(groups: dict[str, str], names: list[str]) -> None:
    heads = [groups.get(name, name) for name in names]
    members = [name for name, head in groups.items() if head in heads]
    groups.update(dict.fromkeys([*names, *members], heads[0]))


@lru_cache(4096)
def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


@lru_cache(4096)
def _stem(name: str) -> str:
    stem = _words(name)
    for ending, singular in _ENDINGS:
        stem = re.sub(ending, singular, stem)
    return stem
