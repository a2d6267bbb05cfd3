"""The items that reviewers decide on: each track or event, with everybody's labels of it."""

import threading
from itertools import chain, combinations
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, Field

from alongside.annotate.consensus import consensus_of, items_in
from alongside.annotate.matching import box_iou
from alongside.annotate.store.database import Database, Row
from alongside.annotate.store.listing import PAGE, Offset, all_labels, changes_by_item, labels_by_id
from alongside.annotate.store.versions import Id
from alongside.annotate.values import RESPONSE, Kind, Name, choices

State = Literal["open", "accepted", "returned", "rejected"]
Answers = Literal["differ", "agree", "single"]
SAME_OBJECT = 0.3  # the least IoU of the boxes of two events that agree
_DECIDED: tuple[State, ...] = ("accepted", "returned", "rejected")


class Filter(BaseModel, extra="forbid"):
    kind: Kind | None = None
    state: State | None = None
    answers: Answers | None = None
    person: Name | None = None
    other: Name | None = None  # with `person`: the items that both have labelled, and only their answers
    after: Id | None = None  # only the items that follow this label's
    offset: Offset = 0
    limit: Annotated[int, Field(ge=1, le=PAGE)] = PAGE


class _Item(NamedTuple):
    """Without the values, so that a large project's all fit in memory."""

    kind: str
    state: State
    answers: Answers
    makers: tuple[str, ...]
    differing: tuple[set[str], ...]  # each two makers whose labels do
    versions: dict[str, int]  # by each label's id
    best: str | None  # the label that an export would write


class ReviewQueue:
    """Keeps the items of each scene and recording, and finds them again only where labels have changed."""

    def __init__(self, database: Database) -> None:
        self._database, self._lock = database, threading.Lock()
        self._places: dict[tuple[str, str], tuple[int, list[_Item]]] = {}

    def page(self, wanted: Filter) -> Row:
        """In the order of kinds, of scenes or recordings, and of tracks or times."""
        items = self._current()
        start = next((n + 1 for n, item in enumerate(items) if wanted.after in item.versions), 0)
        found = _filtered(items[start:], wanted)
        shown = found[wanted.offset : wanted.offset + wanted.limit]
        labels = labels_by_id(self._database, [label for item in shown for label in item.versions])
        rows = [
            {"state": item.state, "answers": item.answers, "best": item.best, "seen": item.versions}
            | {"labels": [labels[label] for label in item.versions]}
            for item in shown
        ]
        return {"count": len(found), "size": wanted.limit, "items": rows}

    def _current(self) -> list[_Item]:
        with self._lock:
            for (kind, name), changes in changes_by_item(self._database).items():
                counted, before = self._places.get((kind, name), (0, []))
                if counted != changes:
                    items = items_in(kind, all_labels(self._database, kind=kind, item=name))
                    known = {tuple(item.versions.items()): item for item in before}
                    after = [
                        known.get(_versions(item)) or _summary(item) for item in sorted(items, key=_position)
                    ]
                    self._places[kind, name] = changes, after
            return list(chain.from_iterable(self._places[place][1] for place in sorted(self._places)))


def item_of(database: Database, label: Row) -> Row:
    """An unfinished or deleted label is an item by itself."""
    track = {name: label[name] for name in ("kind", "item", "agent")}
    items = items_in(label["kind"], all_labels(database, **track))
    if not (item := next((some for some in items if label["id"] in (one["id"] for one in some)), None)):
        return {"labels": [label], "best": None}
    return {"labels": item, "best": _summary(item).best}


def _summary(item: list[Row]) -> _Item:
    kind, statuses = item[0]["kind"], {label["status"] for label in item}
    accepted = {choices(kind, label["value"]) for label in item if label["status"] == "accepted"}
    state: State = "open"  # also where the accepted label has gone, and those that it overruled are left
    if "submitted" not in statuses and len(accepted) < 2:
        state = next((one for one in _DECIDED if one in statuses), state)
    differing = tuple(
        {one["maker"], other["maker"]} for one, other in combinations(item, 2) if _differ(one, other)
    )
    answers: Answers = "single" if len(item) == 1 else "differ" if differing else "agree"
    makers, best = tuple(label["maker"] for label in item), consensus_of(kind, item)
    return _Item(kind, state, answers, makers, differing, dict(_versions(item)), best["id"] if best else None)


def _versions(item: list[Row]) -> tuple[tuple[str, int], ...]:
    return tuple((label["id"], label["version"]) for label in item)


def _differ(one: Row, other: Row) -> bool:
    kind, values = one["kind"], (one["value"], other["value"])
    overlap = None if kind == RESPONSE else box_iou(*values)
    return len({choices(kind, value) for value in values}) > 1 or (
        overlap is not None and overlap < SAME_OBJECT
    )


def _position(item: list[Row]) -> tuple[float, str]:
    """Shorter ids come first, so that numbers are in their order."""
    first = item[0]
    if first["kind"] == RESPONSE:
        return len(first["agent"]), first["agent"]
    return min(label["value"]["start"] for label in item), first["id"]


def _filtered(items: list[_Item], wanted: Filter) -> list[_Item]:
    kind, state, answers = wanted.kind, wanted.state, wanted.answers
    items = [item for item in items if kind in (None, item.kind) and state in (None, item.state)]
    people = {wanted.person, wanted.other} - {None}
    for name in people:
        items = [item for item in items if name in item.makers]
    if len(people) == 2 and answers in ("differ", "agree"):
        return [item for item in items if (people in item.differing) == (answers == "differ")]
    return [item for item in items if item.answers == answers] if answers else items
