"""Which labels, by different people or sources, are of the same track or event."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from alongside.annotate.store.database import Row
from alongside.annotate.values import RESPONSE, Value

SAME_EVENT = 0.3  # the least IoU in time, for events that do not share their prediction frame


def time_iou(one: Value, other: Value) -> float:
    ends = _end(one), _end(other)
    either = max(ends) - min(one["start"], other["start"])
    both = min(ends) - max(one["start"], other["start"])
    return float(max(both, 0) / either) if either else 1.0


def maker_of(label: Row) -> object:
    return label["owner"], label["source"]


def matched(kind: str, labels: Sequence[Row], maker: Callable[[Row], object] = maker_of) -> list[list[Row]]:
    """The labels of one scene or recording in groups, which keep their order and have no maker twice."""
    keys = [label["agent"] for label in labels] if kind == RESPONSE else _event_numbers(labels, maker)
    groups = defaultdict(list)
    for key, label in zip(keys, labels, strict=True):
        groups[key].append(label)
    return list(groups.values())


def _event_numbers(labels: Sequence[Row], maker: Callable[[Row], object]) -> list[int]:
    """The pairs that overlap most are joined first."""
    values, makers = [label["value"] for label in labels], list(map(maker, labels))
    pairs, running = [], list[int]()
    for i in sorted(range(len(values)), key=lambda i: values[i]["start"]):
        running = [j for j in running if _end(values[j]) >= values[i]["start"]]
        for j in running:
            if makers[i] != makers[j]:
                overlap = time_iou(values[i], values[j])
                if overlap >= SAME_EVENT or values[i]["frame"] == values[j]["frame"]:
                    pairs.append((-overlap, i, j))
        running.append(i)
    numbers = list(range(len(values)))
    members = [{makers[i]: i} for i in numbers]
    for _, i, j in sorted(pairs):
        kept, joining = members[numbers[i]], members[numbers[j]]
        if kept.keys().isdisjoint(joining):
            kept.update(joining)
            for member in joining.values():
                numbers[member] = numbers[i]
    return numbers


def _end(event: Value) -> float:
    return float(event["time"] if event["end"] is None else event["end"])
