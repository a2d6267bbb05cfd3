"""Writing a label's next version. Every change is one, and none is ever overwritten."""

import hashlib
import json
from typing import Annotated

from pydantic import Field, StringConstraints
from sqlalchemy import Connection, bindparam, exists, select

from alongside.annotate.errors import ConflictError
from alongside.annotate.store.database import Row
from alongside.annotate.store.links import Person
from alongside.annotate.store.marks import SHOWN
from alongside.annotate.store.schema import labels, marks, now, versions
from alongside.annotate.values import Value, missing

Id = Annotated[str, StringConstraints(pattern="^[0-9a-f]{32}$")]
Version = Annotated[int, Field(ge=1, lt=2**31)]
Change = tuple[Row, Row]  # the label afterwards, and its new version as `_RECORD` takes it

# Built once, since building a statement takes longer than running it.
_INSERT, _UPDATE = labels.insert(), labels.update().where(labels.c.id == bindparam("label"))
_WAS_SHOWN = exists().where(*(column == bindparam(f"of_{column.name}") for column in marks.c))
_RECORD = versions.insert().values(suggestion_shown=_WAS_SHOWN)
_CHANGING = ("value", "status", "comment", "reply", "decision", "version", "own_version", "edit", "changed")


def id_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def blank(person: Person, label: str, kind: str, item: str, agent: str) -> Row:
    """A person's label before its first version."""
    place = {"id": label, "kind": kind, "item": item, "agent": agent, "owner": person.name, "source": None}
    return dict.fromkeys(_CHANGING) | place | {"version": 0, "own_version": 0}


def status_of(label: Row, value: Value | None) -> str:
    """The status before any review. An import is never a draft, as nobody would finish it."""
    if value is None:
        return "deleted"
    return "draft" if label["owner"] is not None and missing(label["kind"], value) else "submitted"


def advance(label: Row, changes: Row, person: Person, action: str, comment: str | None = None) -> Change:
    after = label | changes | {"version": label["version"] + 1, "changed": now()}
    version = {name: after[name] for name in ("version", "value", "status", "decision")}
    version |= {"edit": changes.get("edit"), "comment": comment}
    version |= {"label": label["id"], "author": person.name, "action": action, "time": after["changed"]}
    mark = {"of_person": person.name, "of_mark": SHOWN}
    return after, version | mark | {f"of_{name}": label[name] for name in ("kind", "item", "agent")}


def write(connection: Connection, changes: list[Change]) -> None:
    new = [label for label, _ in changes if label["version"] == 1]
    old = [label for label, _ in changes if label["version"] > 1]
    updates = [{"label": label["id"]} | {name: label[name] for name in _CHANGING} for label in old]
    for statement, rows in ((_INSERT, new), (_UPDATE, updates), (_RECORD, [row for _, row in changes])):
        if rows:
            connection.execute(statement, rows)


def conflict(connection: Connection, label: Row, **which: object) -> ConflictError:
    """An error that names the author of the version that `which` selects."""
    made = connection.execute(select(versions.c.author).filter_by(label=label["id"], **which))
    return ConflictError(label | {"author": made.scalar()})
