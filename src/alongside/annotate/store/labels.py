"""Saving and reviewing labels. Each change is a new version, and none is ever lost or overwritten."""

import hashlib
import json
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints, model_validator
from sqlalchemy import BindParameter, Connection, bindparam, exists, select
from sqlalchemy.exc import IntegrityError
from typing_extensions import Self

from alongside.annotate.refusals import NO_LABEL, AbsentError, ConflictError, RefusedError
from alongside.annotate.store.database import Database, Row, as_rows
from alongside.annotate.store.links import Person
from alongside.annotate.store.marks import SHOWN
from alongside.annotate.store.schema import labels, marks, now, versions
from alongside.annotate.values import RESPONSE, Kind, Name, Prose, Value, checked, missing

Id = Annotated[str, StringConstraints(pattern="^[0-9a-f]{32}$")]

# Built once, since building a statement takes longer than running it.
_IDS: BindParameter[str] = bindparam("ids", expanding=True)
_LOCKED = select(labels).where(labels.c.id.in_(_IDS)).order_by(labels.c.id).with_for_update()
_EDITS = select(*versions.c["label", "edit"]).where(
    versions.c.label.in_(_IDS), versions.c.edit.in_(bindparam("edits", expanding=True))
)
_INSERT, _UPDATE = labels.insert(), labels.update().where(labels.c.id == bindparam("label"))
_WAS_SHOWN = exists().where(*(column == bindparam(f"of_{column.name}") for column in marks.c))
_RECORD = versions.insert().values(suggestion_shown=_WAS_SHOWN)
_CHANGING = ("value", "status", "comment", "version", "own_version", "edit", "changed")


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
    changed = []
    with database.writing() as connection:
        found = _locked(connection, [edit.label for _, edit in edits])
        asked = {"ids": list(found), "edits": [edit.id for _, edit in edits]}
        resent = set(map(tuple, connection.execute(_EDITS, asked))) if found else set()
        for person, edit in edits:
            label = found.get(edit.label) or _blank(person, edit)
            if not (label and _may_make(person, edit, label)):
                results.append(AbsentError(NO_LABEL))
            elif (edit.label, edit.id) in resent:
                results.append(label)
            elif label["edit"] != edit.base:
                results.append(_conflict(connection, label, edit=label["edit"]))
            else:
                changes: Row = {"value": edit.value, "status": _status_of(label, edit.value), "edit": edit.id}
                if label["owner"] == person.name:
                    changes["own_version"] = label["version"] + 1
                changed.append(_advance(label, changes, person, "edit"))
                results.append(changed[-1][0])
        _write(connection, changed)
    return results


def review(database: Database, person: Person, verdict: Review) -> Row:
    person.must_review()
    comment = verdict.comment.strip() or None
    if verdict.status == "returned" and not comment:
        raise RefusedError("Say what should change.")
    with database.writing() as connection:
        if not (label := _locked(connection, [verdict.label]).get(verdict.label)):
            raise AbsentError(NO_LABEL)
        if label["version"] != verdict.version:
            raise _conflict(connection, label, version=label["version"])
        status = _status_of(label, label["value"])
        if status == "deleted" or (status, verdict.status) == ("draft", "accepted"):
            raise RefusedError("This label is deleted or unfinished.")
        after, version = _advance(label, {"status": verdict.status, "comment": comment}, person, "review")
        _write(connection, [(after, version)])
    return after


def _status_of(label: Row, value: Value | None) -> str:
    """Before any review. An import is never a draft, since it has no owner who would finish it."""
    if value is None:
        return "deleted"
    return "draft" if label["owner"] is not None and missing(label["kind"], value) else "submitted"


def _locked(connection: Connection, ids: list[str]) -> dict[str, Row]:
    return {row["id"]: row for row in as_rows(connection.execute(_LOCKED, {"ids": ids}))}


def _blank(person: Person, edit: Edit) -> Row | None:
    # A person has one label for a track, and two tabs that both make it must meet in a conflict.
    if edit.base or (edit.kind == RESPONSE and edit.label != id_of(person.name, edit.item, edit.agent)):
        return None
    place = {"id": edit.label, "kind": edit.kind, "item": edit.item, "agent": edit.agent}
    return place | {"owner": person.name, "source": None, "comment": None, "version": 0, "edit": None}


def _may_make(person: Person, edit: Edit, label: Row) -> bool:
    is_in_place = (label["kind"], label["item"], label["agent"]) == (edit.kind, edit.item, edit.agent)
    return is_in_place and (person.reviews or label["owner"] == person.name)


def _advance(label: Row, changes: Row, person: Person, action: str) -> tuple[Row, Row]:
    """The label afterwards, and its new version as `_RECORD` takes it."""
    after = label | changes | {"version": label["version"] + 1, "changed": now()}
    version = {name: after[name] for name in ("version", "value", "status")}
    version |= {name: changes.get(name) for name in ("edit", "comment")}
    version |= {"label": label["id"], "author": person.name, "action": action, "time": after["changed"]}
    mark = {"of_person": person.name, "of_mark": SHOWN}
    return after, version | mark | {f"of_{name}": label[name] for name in ("kind", "item", "agent")}


def _write(connection: Connection, changed: list[tuple[Row, Row]]) -> None:
    new = [label for label, _ in changed if label["version"] == 1]
    old = [label for label, _ in changed if label["version"] > 1]
    updates = [{"label": label["id"]} | {name: label[name] for name in _CHANGING} for label in old]
    for statement, rows in ((_INSERT, new), (_UPDATE, updates), (_RECORD, [row for _, row in changed])):
        if rows:
            connection.execute(statement, rows)


def _conflict(connection: Connection, label: Row, **which: object) -> ConflictError:
    made = connection.execute(select(versions.c.author).filter_by(label=label["id"], **which))
    return ConflictError(label | {"author": made.scalar()})
