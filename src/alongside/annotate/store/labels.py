"""Saving and reviewing labels. Each change is a new version, and none is ever lost or overwritten."""

import hashlib
import json
from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, StringConstraints, model_validator
from sqlalchemy import Connection, bindparam, exists, select
from sqlalchemy.exc import IntegrityError

from alongside.annotate.refusals import AbsentError, ConflictError, RefusedError
from alongside.annotate.store.database import Database, Row
from alongside.annotate.store.links import Person
from alongside.annotate.store.marks import SHOWN
from alongside.annotate.store.schema import labels, marks, now, versions
from alongside.annotate.values import RESPONSE, Kind, Name, Prose, Value, checked, missing

Id = Annotated[str, StringConstraints(pattern="^[0-9a-f]{32}$")]
NO_LABEL = "There is no such label."

# Built once, since building a statement takes longer than running it.
_LOCKED = select(labels).where(labels.c.id == bindparam("id")).with_for_update()
_VERSIONS = select(versions).where(versions.c.label == bindparam("id"))
_EARLIER = _VERSIONS.where(versions.c.edit == bindparam("edit"))
_INSERT, _UPDATE = labels.insert(), labels.update().where(labels.c.id == bindparam("label"))
_WAS_SHOWN = exists().where(*(column == bindparam(f"of_{column.name}") for column in marks.c))
_RECORD = versions.insert().values(suggestion_shown=_WAS_SHOWN)


class Edit(BaseModel, extra="forbid"):
    id: Id  # the sender's choice, by which a resend is known
    label: Id
    base: Id | None  # the edit that made the value on which this one builds; None for a new label
    kind: Kind
    item: Name
    agent: Name = ""
    value: Value | None  # None deletes

    @model_validator(mode="after")
    def _checked(self) -> Self:
        self.value = None if self.value is None else checked(self.kind, self.value)
        return self


class Review(BaseModel, extra="forbid"):
    label: Id
    version: Annotated[int, Field(ge=1, lt=2**31)]  # that the reviewer saw
    status: Literal["accepted", "returned"]
    comment: Prose = ""


def id_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def save(database: Database, person: Person, edit: Edit) -> Row:
    """Returns the label as it now is, once that is on the disk."""
    try:
        return _save(database, person, edit)
    except IntegrityError:  # another request made the label first, so there now is a row to lock
        return _save(database, person, edit)


def _save(database: Database, person: Person, edit: Edit) -> Row:
    with database.writing() as connection:
        label = _locked(connection, edit.label) or _blank(person, edit)
        is_own = label["owner"] == person.name
        place = label["kind"], label["item"], label["agent"]
        if not (is_own or person.reviews) or place != (edit.kind, edit.item, edit.agent):
            raise AbsentError(NO_LABEL)
        if label["version"] and connection.execute(_EARLIER, {"id": edit.label, "edit": edit.id}).first():
            return label
        if label["edit"] != edit.base:
            raise _conflict(connection, label, edit=label["edit"])
        changes: Row = {"value": edit.value, "status": _status_of(label, edit.value), "edit": edit.id}
        if is_own:
            changes["own_version"] = label["version"] + 1
        return _advance(connection, label, changes, person, "edit")


def review(database: Database, person: Person, verdict: Review) -> Row:
    person.must_review()
    comment = verdict.comment.strip() or None
    if verdict.status == "returned" and not comment:
        raise RefusedError("Say what should change.")
    with database.writing() as connection:
        if not (label := _locked(connection, verdict.label)):
            raise AbsentError(NO_LABEL)
        if label["version"] != verdict.version:
            raise _conflict(connection, label, version=label["version"])
        status = _status_of(label, label["value"])
        if status == "deleted" or (status, verdict.status) == ("draft", "accepted"):
            raise RefusedError("This label is deleted or unfinished.")
        return _advance(connection, label, {"status": verdict.status, "comment": comment}, person, "review")


def add_imported(database: Database, imported: Sequence[Row]) -> int:
    """Each has id, kind, item, source and value. Returns how many were not there yet."""
    if not imported:
        return 0
    time = now()
    first = {"status": "submitted", "version": 1}
    rows = [
        one | first | {"agent": "", "own_version": 1, "edit": one["id"], "changed": time} for one in imported
    ]
    first |= {"action": "import", "suggestion_shown": False, "time": time}
    history = [
        first | {"label": one["id"], "edit": one["id"], "author": one["source"], "value": one["value"]}
        for one in imported
    ]
    with database.writing() as connection:
        new = connection.execute(database.insert_if_new(labels).returning(labels.c.id), rows).all()
        connection.execute(database.insert_if_new(versions), history)
    return len(new)


def with_history(database: Database, person: Person, label: str) -> Row:
    found = database.rows(select(labels).filter_by(id=label))
    if not found or not (person.reviews or found[0]["owner"] == person.name):
        raise AbsentError(NO_LABEL)
    return found[0] | {"history": database.rows(_VERSIONS.order_by(versions.c.version), {"id": label})}


def _status_of(label: Row, value: Value | None) -> str:
    """Before any review. An import is never a draft, since it has no owner who would finish it."""
    if value is None:
        return "deleted"
    return "draft" if label["owner"] is not None and missing(label["kind"], value) else "submitted"


def _locked(connection: Connection, label: str) -> Row | None:
    row = connection.execute(_LOCKED, {"id": label}).mappings().first()
    return dict(row) if row else None


def _blank(person: Person, edit: Edit) -> Row:
    # A person has one label for a track, and two tabs that both make it must meet in a conflict.
    is_misnamed = edit.kind == RESPONSE and edit.label != id_of(person.name, edit.item, edit.agent)
    if edit.base or is_misnamed:
        raise AbsentError(NO_LABEL)
    place = {"id": edit.label, "kind": edit.kind, "item": edit.item, "agent": edit.agent}
    return place | {"owner": person.name, "source": None, "comment": None, "version": 0, "edit": None}


def _advance(connection: Connection, label: Row, changes: Row, person: Person, action: str) -> Row:
    changes = changes | {"version": label["version"] + 1, "changed": now()}
    after = label | changes
    if label["version"]:
        connection.execute(_UPDATE, changes | {"label": label["id"]})
    else:
        connection.execute(_INSERT, after)
    version = {name: after[name] for name in ("version", "value", "status")}
    version |= {name: changes.get(name) for name in ("edit", "comment")}
    version |= {"label": label["id"], "author": person.name, "action": action, "time": after["changed"]}
    mark = {"of_person": person.name, "of_mark": SHOWN}
    mark |= {f"of_{name}": label[name] for name in ("kind", "item", "agent")}
    connection.execute(_RECORD, version | mark)
    return after


def _conflict(connection: Connection, label: Row, **which: object) -> ConflictError:
    made = connection.execute(select(versions.c.author).filter_by(label=label["id"], **which))
    return ConflictError(label | {"author": made.scalar()})
