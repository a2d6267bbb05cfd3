"""Agreement between two sets of labels."""

from collections import defaultdict
from collections.abc import Mapping


def kappa(counts: Mapping[tuple[str, str], float]) -> float | None:
    """Cohen's kappa, from how often each pair (first label, second label) occurs.

    None if there are no pairs, or if both sides always give one and the same label.
    """
    total = sum(counts.values())
    first, second = defaultdict[str, float](float), defaultdict[str, float](float)
    for (one, other), count in counts.items():
        first[one] += count
        second[other] += count
    chance = sum(count * second[label] for label, count in first.items())
    same = sum(count for (one, other), count in counts.items() if one == other)
    return (same * total - chance) / (total**2 - chance) if chance < total**2 else None
