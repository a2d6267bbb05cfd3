"""A study's factors, and the conditions that they make."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import NamedTuple

from alongside.errors import AlongsideError
from alongside.study.names import by_plain_name, plain

CONDITION = "condition"  # the only factor of a study that lists its conditions
JOINT = " / "

Levels = dict[str, str]  # by factor; those that are not known are absent


class Comparison(NamedTuple):
    """Two conditions that differ in `factor` alone, or two of its levels over all other factors."""

    term: str  # the family in which its p is corrected: the factor, or "condition"
    factor: str
    first: Levels
    second: Levels


class Design:
    """Each participant has one level of each `between` factor, and meets all levels of the others once."""

    def __init__(
        self,
        factors: Mapping[str, Sequence[str]],
        between: Sequence[str] = (),
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        self.factors, self._aliases = dict(factors), {plain(k): name for k, name in (aliases or {}).items()}
        self.between = [factor for factor in factors if factor in between]
        self.within = [factor for factor in factors if factor not in between]
        self.conditions = self.crossed(list(factors))
        self.trials = self.size(self.within)  # of one participant
        self.groups = [self.matching(levels) for levels in self.crossed(self.between).values()]
        # A column's header or a file's name may give only the within or only the between levels.
        parts = (self.crossed(some) for some in (self.between, self.within, list(factors)) if some)
        self._named = {name: levels for part in parts for name, levels in part.items()}
        self._spelt = {plain(name.replace(JOINT, " ")): name for name in self._named}
        self._spelt |= {plain(name): name for name in self._named}
        by_plain_name("conditions", [*((name, name) for name in self.conditions), *(aliases or {}).items()])
        for name in set(self._aliases.values()).difference(self._named, *factors.values()):
            raise AlongsideError(
                f"aliases: {name!r} is none of the conditions. Write OTHER_NAME = CONDITION."
            )

    def crossed(self, factors: Sequence[str]) -> dict[str, Levels]:
        """Every combination of these factors' levels, by name."""
        cells = product(*(self.factors[factor] for factor in factors))
        return {JOINT.join(cell): dict(zip(factors, cell, strict=True)) for cell in cells}

    def size(self, factors: Sequence[str]) -> int:
        return math.prod(len(self.factors[factor]) for factor in factors)

    def matching(self, levels: Levels) -> list[str]:
        return [name for name, own in self.conditions.items() if levels.items() <= own.items()]

    def spellings(self) -> list[str]:
        """What may stand for a condition in a header or a path, the longest first."""
        joined = (name.replace(JOINT, joint) for name in self._named for joint in (JOINT, *"_- ", ""))
        return sorted(set(joined), key=lambda name: (-len(name), name))

    def name(self, spelling: str) -> str | None:
        """The study's own name for a spelling of a condition, or of its within or between part."""
        name = self._aliases.get(plain(spelling)) or self._spelt.get(plain(spelling))
        return name if name in self._named else None

    def levels(self, spelling: str) -> Levels:
        if (name := self.name(spelling)) is None:
            known = ", ".join(sorted(self.conditions))
            raise AlongsideError(f"the condition is none of {known}. Add it to aliases.")
        return self._named[name]

    def level(self, factor: str, spelling: str) -> str:
        """An alias such as "robot 1" holds for one factor, where several are coded as 1 and 2."""
        alias = self._aliases.get(plain(f"{factor} {spelling}")) or self._aliases.get(plain(spelling))
        for level in self.factors[factor]:
            if level == alias or (alias not in self.factors[factor] and plain(level) == plain(spelling)):
                return level
        raise AlongsideError(f"{factor} is none of {', '.join(self.factors[factor])}. Add it to aliases.")

    def terms(self) -> list[tuple[str, ...]]:
        """The main effects, and then the interactions."""
        sizes = range(1, len(self.factors) + 1)
        return [term for size in sizes for term in combinations(self.factors, size)]

    def comparisons(self) -> Iterator[Comparison]:
        """Each factor's levels and, with several factors, the simple effects."""
        for factor, levels in self.factors.items():
            for a, b in combinations(levels, 2):
                yield Comparison(factor, factor, {factor: a}, {factor: b})
        for first, second in combinations(self.conditions.values(), 2) if len(self.factors) > 1 else ():
            if len(differing := [factor for factor in first if first[factor] != second[factor]]) == 1:
                yield Comparison(CONDITION, differing[0], first, second)


def name_of(levels: Levels) -> str:
    return JOINT.join(levels.values())


def term_name(term: Sequence[str]) -> str:
    return " × ".join(term)
