"""How well each two labellers' first answers agree: Cohen's kappa for choices, IoU for times and boxes."""

import threading
from collections import Counter, defaultdict
from itertools import combinations
from operator import itemgetter
from typing import Any

from alongside.analysis.agreement import kappa
from alongside.annotate.matching import box_iou, matched, time_iou
from alongside.annotate.store.database import Database, Row
from alongside.annotate.store.listing import changes_by_item, first_answers
from alongside.annotate.values import CHOICES, RESPONSE, Value, choices

# For two people: sums under a name, and counts under (field, the one's choice, the other's).
Tally = dict[Any, float]
Tallies = dict[tuple[str, str], Tally]


class Agreement:
    """Keeps a tally for each scene and recording, and counts again only where labels have changed."""

    def __init__(self, database: Database) -> None:
        self._database, self._lock = database, threading.Lock()
        self._items: dict[tuple[str, str], tuple[int, Tallies]] = {}
        self._totals: dict[tuple[str, str, str], Tally] = defaultdict(lambda: defaultdict(float))

    def pairs(self) -> list[Row]:
        """A row for each kind and each two people who have labelled the same track or recording."""
        with self._lock:
            for (kind, item), changes in changes_by_item(self._database).items():
                counted, before = self._items.get((kind, item), (0, {}))
                if counted != changes:
                    after = _tallies(kind, first_answers(self._database, kind, item))
                    self._add(kind, before, -1)
                    self._add(kind, after, 1)
                    self._items[kind, item] = changes, after
            return [_summary(*key, tally) for key, tally in sorted(self._totals.items()) if tally["labels"]]

    def _add(self, kind: str, tallies: Tallies, sign: int) -> None:
        for people, tally in tallies.items():
            total = self._totals[(kind, *people)]
            for key, amount in tally.items():
                total[key] += sign * amount


def _tallies(kind: str, labels: list[Row]) -> Tallies:
    tallies: Tallies = defaultdict(lambda: defaultdict(float))
    maker = itemgetter("maker")
    labels.sort(key=maker)
    if kind != RESPONSE:
        for (one, some), (other, more) in combinations(Counter(map(maker, labels)).items(), 2):
            tallies[one, other]["labels"] = some + more
    for group in matched(kind, labels):
        chosen = [choices(kind, label["value"]) for label in group]
        for (one, first), (other, second) in combinations(zip(group, chosen, strict=True), 2):
            tally = tallies[one["maker"], other["maker"]]
            tally["shared"] += 1
            tally["same"] += first == second
            for key in zip(CHOICES[kind], first, second, strict=True):
                tally[key] += all(key)  # an import may lack a field
            if kind != RESPONSE:
                _add_overlaps(tally, one["value"], other["value"])
                continue
            tally["labels"] += 2
            if not (one["suggestion_shown"] or other["suggestion_shown"]):
                tally["unaided"] += 1
                tally[("unaided", *first, *second)] += 1
    return tallies


def _add_overlaps(tally: Tally, one: Value, other: Value) -> None:
    tally["time_iou"] += time_iou(one, other)
    if (overlap := box_iou(one, other)) is not None:
        tally["box_iou"] += overlap
        tally["boxed"] += 1


def _summary(kind: str, one: str, other: str, tally: Tally) -> Row:
    def mean(name: str, count: str) -> float | None:
        return tally[name] / tally[count] if tally[count] else None

    counts: dict[str, dict[tuple[str, str], float]] = defaultdict(dict)
    for key, count in tally.items():
        if isinstance(key, tuple):
            counts[key[0]][key[1:]] = count
    row: Row = {"kind": kind, "people": [one, other], "shared": int(tally["shared"])}
    row |= {"same": mean("same", "shared"), "kappa": {name: kappa(counts[name]) for name in CHOICES[kind]}}
    if kind == RESPONSE:
        return row | {"unaided": int(tally["unaided"]), "unaided_kappa": kappa(counts["unaided"])}
    found = 2 * tally["shared"] / tally["labels"]
    return row | {"found": found, "time_iou": mean("time_iou", "shared"), "box_iou": mean("box_iou", "boxed")}
