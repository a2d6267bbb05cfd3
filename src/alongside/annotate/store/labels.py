"""Saving edits. One that meets other people's changes is merged with them, or else refused."""

from collections.abc import Sequence

from pydantic import BaseModel, model_validator
from sqlalchemy import BindParameter, Connection, bindparam, select
from sqlalchemy.exc import IntegrityError
from typing_extensions import Self

from alongside.annotate.errors import NO_LABEL, AbsentError, ConflictError, RefusedError
from alongside.annotate.merging import WHOLE, merge
from alongside.annotate.store.database import Database, Row, as_rows
from alongside.annotate.store.links import PROGRAM, Person
from alongside.annotate.store.schema import labels, versions
from alongside.annotate.store.versions import Change, Id, advance, blank, conflict, id_of, status_of, write
from alongside.annotate.values import ENDORSED, RESPONSE, Kind, Name, Value, checked, plain

_IDS: BindParameter[str] = bindparam("ids", expanding=True)
_LOCKED = select(labels).where(labels.c.id.in_(_IDS)).order_by(labels.c.id).with_for_update()
_EDITS = select(*versions.c["label", "edit"]).where(
    versions.c.label.in_(_IDS), versions.c.edit.in_(bindparam("edits", expanding=True))
)


class Edit(BaseModel, extra="forbid"):
    id: Id  # the sender's choice, by which a resend is known
    label: Id
    base: Id | None  # the edit that made the value on which this one builds; None for a new label
    kind: Kind
    item: Name
    agent: Name = ""
    value: Value | None  # None deletes
    before: Value | None = (
        None  # the value that the sender changed. If left out, `base` must be the last edit
    )
    reopen: bool = False  # the sender knows that this sends an accepted label back to review
    in_review: bool = False  # the sender has other people's answers in view

    @model_validator(mode="after")
    def _checked(self) -> Self:
        self.value = None if self.value is None else checked(self.kind, self.value)
        if self.before is not None:  # assigning would count it as given
            self.before = plain(self.kind, self.before)
        return self


def save_all(database: Database, edits: Sequence[tuple[Person, Edit]]) -> list[Row | RefusedError]:
    """For each, why it is refused, or the label as it now is, once that is on the disk."""
    if len({edit.label for _, edit in edits}) < len(edits):  # then each must see the one before
        return [save_all(database, [one])[0] for one in edits]
    try:
        return _save_all(database, edits)
    except IntegrityError:  # another process made a label first, so there now is a row to lock
        return _save_all(database, edits)


def _save_all(database: Database, edits: Sequence[tuple[Person, Edit]]) -> list[Row | RefusedError]:
    results: list[Row | RefusedError] = []
    changes = []
    with database.writing() as connection:
        locked = connection.execute(_LOCKED, {"ids": [edit.label for _, edit in edits]})
        found = {row["id"]: row for row in as_rows(locked)}
        asked = {"ids": list(found), "edits": [edit.id for _, edit in edits]}
        resent = set(map(tuple, connection.execute(_EDITS, asked))) if found else set()
        for person, edit in edits:
            try:
                label = _label_of(person, edit, found)
                if (label["id"], edit.id) not in resent and (
                    change := _apply(connection, person, edit, label)
                ):
                    changes.append(change)
                    label = change[0]
                results.append(label)
            except RefusedError as refusal:
                results.append(refusal)
        write(connection, changes)
    return results


def _label_of(person: Person, edit: Edit, found: dict[str, Row]) -> Row:
    place = edit.kind, edit.item, edit.agent
    if label := found.get(edit.label):
        is_in_place = (label["kind"], label["item"], label["agent"]) == place
        if is_in_place and (person.reviews or label["owner"] == person.name):
            return label
    # A person has one label for a track, so that two tabs that both make it meet in a conflict.
    elif not edit.base and (edit.kind != RESPONSE or edit.label == id_of(person.name, edit.item, edit.agent)):
        return blank(person, edit.label, *place)
    raise AbsentError(NO_LABEL)


def _apply(connection: Connection, person: Person, edit: Edit, label: Row) -> Change | None:
    """None if the label has that change already."""
    if "before" in edit.model_fields_set:
        value, clashes = merge(edit.kind, edit.before, edit.value, label["value"])
        if not clashes and value == label["value"] and label["version"]:
            return None
    else:
        value, clashes = edit.value, [] if label["edit"] == edit.base else [WHOLE]
    if clashes:
        refusal = conflict(connection, label, edit=label["edit"])
        refusal.current["clashes"] = clashes
        raise refusal
    if label["status"] in ENDORSED and not edit.reopen and person.role != PROGRAM:
        raise ConflictError(label | {"clashes": []}, "A reviewer has accepted this label.")
    changes: Row = {"value": value, "status": status_of(label, value), "edit": edit.id, "decision": None}
    # The first review, or anybody else's edit, breaks this chain for good.
    if (label["owner"], label["own_version"]) == (person.name, label["version"]) and not edit.in_review:
        changes["own_version"] = label["version"] + 1
    return advance(label, changes, person, "edit")
