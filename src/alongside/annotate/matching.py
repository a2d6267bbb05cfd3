"""Which labels, by different people or sources, are of the same track or event. Together they are an item."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from alongside.annotate.store.database import Row
from alongside.annotate.values import RESPONSE, SET_ASIDE, Value
from alongside.intent.boxes import Box

SAME_EVENT = 0.3  # the least IoU in time, for events that do not share their prediction frame
SAME_VIEW = 0.5  # s; boxes on frames further apart are not compared, since a head turns


def time_iou(one: Value, other: Value) -> float:
    ends = _end(one), _end(other)
    either = max(ends) - min(one["start"], other["start"])
    both = min(ends) - max(one["start"], other["start"])
    return float(max(both, 0) / either) if either else 1.0


def box_iou(one: Value, other: Value) -> float | None:
    """The mean of each box's best overlap with one of the other's. None if they cannot be compared."""
    if not (one["boxes"] and other["boxes"] and abs(one["time"] - other["time"]) <= SAME_VIEW):
        return None
    overlaps = [[Box(*mine).iou(Box(*theirs)) for theirs in other["boxes"]] for mine in one["boxes"]]
    return fmean([*map(max, overlaps), *map(max, zip(*overlaps, strict=True))])


def matched(kind: str, labels: Sequence[Row]) -> list[list[Row]]:
    """Group the labels of one scene or recording into items, keeping the labels' order."""
    keys = [label["agent"] for label in labels] if kind == RESPONSE else _event_numbers(labels)
    groups = defaultdict(list)
    for key, label in zip(keys, labels, strict=True):
        groups[key].append(label)
    return list(groups.values())


def _event_numbers(labels: Sequence[Row]) -> list[int]:
    """Each label's group number, by greedy matching: the pairs with the highest IoU in time join first.

    Labels that share a reviewer's decision stay together. A group has at most one decision, and one label of
    each maker, not counting those that are set aside.
    """
    firsts: dict[object, int] = {}
    numbers = [firsts.setdefault(label.get("decision") or i, i) for i, label in enumerate(labels)]
    members, taken = defaultdict(list), defaultdict[int, set[str | None]](set)
    for i, label in enumerate(labels):
        members[numbers[i]].append(i)
        if label["status"] not in SET_ASIDE:
            taken[numbers[i]].add(label["maker"])
        if label.get("decision"):
            taken[numbers[i]].add(None)  # stands for the decision
    for _, i, j in sorted(_overlapping(labels)):
        kept, joining = numbers[i], numbers[j]
        if kept != joining and taken[kept].isdisjoint(taken[joining]):
            taken[kept] |= taken[joining]
            members[kept] += members[joining]
            for member in members[joining]:
                numbers[member] = kept
    return numbers


def _overlapping(labels: Sequence[Row]) -> list[tuple[float, int, int]]:
    """Minus the IoU, and the two indices, for each pair that may be the same event."""
    values, pairs, running = [label["value"] for label in labels], [], list[int]()
    for i in sorted(range(len(values)), key=lambda i: values[i]["start"]):
        running = [j for j in running if _end(values[j]) >= values[i]["start"]]
        for j in running:
            if labels[i]["maker"] != labels[j]["maker"]:
                overlap = time_iou(values[i], values[j])
                if overlap >= SAME_EVENT or values[i]["frame"] == values[j]["frame"]:
                    pairs.append((-overlap, i, j))
        running.append(i)
    return pairs


def _end(event: Value) -> float:
    return float(event["time"] if event["end"] is None else event["end"])
