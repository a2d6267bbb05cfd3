"""The verbs and the three levels of nouns (CoMind, S5)."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from alongside.intent.labels import LEVELS, Label

VERBS = (
    *("grab", "receive", "pass", "place", "open", "add", "turn on", "cut", "pour", "press", "move"),
    *("rotate", "turn off", "scoop", "mix", "dispose", "apply", "clean", "close", "roll", "stretch"),
)


def noun_hierarchy(labels: Iterable[Label]) -> dict[str, tuple[str, str]]:
    """Each noun's levels 2 and 3, as most of the labels have them."""
    parents: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for label in labels:
        for noun, *above in zip(*map(label.categories, LEVELS), strict=False):
            parents[noun][above[0], above[1]] += 1
    return {noun: counts.most_common(1)[0][0] for noun, counts in parents.items()}
