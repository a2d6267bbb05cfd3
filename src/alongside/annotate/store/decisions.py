"""What a reviewer's decision does to an item: to everybody's labels of one track or event."""

import secrets
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from alongside.annotate.errors import RefusedError
from alongside.annotate.store.database import Row
from alongside.annotate.store.versions import Id, Version, status_of
from alongside.annotate.values import RESPONSE, Prose, Response, choices

Changes = dict[str, Row]  # for each label's id, the columns that change
_REST = "-rest"  # ends the decision's id in the labels from which one was separated


class Decision(BaseModel, extra="forbid"):
    action: Literal["accept", "return", "reject", "separate", "undo"]
    seen: Annotated[dict[Id, Version], Field(min_length=1, max_length=200)]  # the item's labels
    label: Id | None = None  # the one to accept, return or separate
    value: Response | None = None  # to accept instead: the reviewer's own answer for a track
    comment: Prose = ""  # with which to return it


def decided(decision: Decision, item: list[Row], own: Row) -> Changes:
    """The changes that a decision makes to the item's labels. Each gets its id, which groups them.

    `own` is a blank label of the reviewer's for this track, used if they accept an answer of their own.
    """
    made, action = secrets.token_hex(16), decision.action
    changes: Changes = {label["id"]: {"decision": made} for label in item}
    if action == "reject":
        return {label: change | {"status": "rejected"} for label, change in changes.items()}
    chosen = next((label for label in item if label["id"] == decision.label), None)
    if decision.value and (action, own["kind"]) == ("accept", RESPONSE):
        changes[own["id"]] = {"value": decision.value.model_dump(), "edit": made}
        chosen = own | changes[own["id"]]
    if not chosen:
        raise RefusedError("Choose a label that is not deleted.")
    if action == "return":
        if not (comment := decision.comment.strip()):
            raise RefusedError("Say what should change.")
        changes[chosen["id"]] |= {"status": "returned", "comment": comment, "reply": None}
        return changes
    if status_of(chosen, chosen["value"]) == "draft":
        raise RefusedError("This label is unfinished.")
    for label in item:
        changes[label["id"]] |= (
            _change_on_separate(chosen, label, made)
            if action == "separate"
            else _change_on_accept(chosen, label)
        )
    changes[chosen["id"]] |= {"status": "accepted", "decision": made}
    return changes


def _change_on_accept(accepted: Row, label: Row) -> Row:
    """The change to `label` when `accepted` is accepted in the same item."""
    if label["status"] == "returned" or status_of(label, label["value"]) == "draft":
        return {}  # it stays with its author
    agrees = choices(label["kind"], label["value"]) == choices(label["kind"], accepted["value"])
    return {"status": "agreed" if agrees else "overruled"}


def _change_on_separate(separated: Row, label: Row, made: str) -> Row:
    """The change to `label` when `separated` leaves its item. Any verdict that rested on it is reset."""
    if label["kind"] == RESPONSE:
        raise RefusedError("A track has one response, so its labels cannot be separated.")
    is_open = separated["status"] == "accepted" and label["status"] in ("agreed", "overruled")
    return {"decision": made + _REST} | ({"status": status_of(label, label["value"])} if is_open else {})


def decided_with(item: list[Row], others: list[Row]) -> list[Row]:
    """The labels among `others` that still carry the item's decision. Editing a label removes that."""
    made = {label["decision"].removesuffix(_REST) for label in item if label["decision"]}
    if not made:  # decisions in databases of version 1 have no id
        return [label for label in item if label["status"] in ("accepted", "returned")]
    return [label for label in others if (label["decision"] or "").removesuffix(_REST) in made]


def undone(label: Row, history: list[Row]) -> Row:
    """The change that gives the label back the state that it had before its decision."""
    if not label["decision"]:
        return {"status": status_of(label, label["value"]), "comment": None}
    earlier = history[: [version["decision"] for version in history].index(label["decision"])]
    last = earlier[-1] if earlier else {"value": None, "status": "deleted", "decision": None}
    change = {"status": last["status"], "decision": last["decision"], "comment": None, "reply": None}
    for version in earlier:
        if version["action"] == "reply":
            change["reply"] = version["comment"]
        elif version["comment"]:
            change |= {"comment": version["comment"], "reply": None}
    if last["value"] != label["value"]:  # the decision was the reviewer's own answer
        change |= {"value": last["value"], "edit": secrets.token_hex(16)}
    return change
