"""Lists and counts of labels. A labeller gets their own, and a reviewer everybody's."""

from collections import Counter, defaultdict

from sqlalchemy import case, func, select

from alongside.annotate.refusals import NO_LABEL, AbsentError
from alongside.annotate.store.database import Database, Row
from alongside.annotate.store.links import PROGRAM, Person
from alongside.annotate.store.marks import finished
from alongside.annotate.store.schema import labels, links, versions
from alongside.annotate.values import RESPONSE, Value

PAGE = 100


def has_labels(database: Database) -> bool:
    return bool(database.rows(select(labels.c.id).limit(1)))


def with_history(database: Database, person: Person, label: str) -> Row:
    found = database.rows(select(labels).filter_by(id=label))
    if not found or not (person.reviews or found[0]["owner"] == person.name):
        raise AbsentError(NO_LABEL)
    history = select(versions).filter_by(label=label).order_by(versions.c.version)
    return found[0] | {"history": database.rows(history)}


def own_labels(database: Database, person: Person, **where: str) -> list[Row]:
    return database.rows(select(labels).filter_by(owner=person.name, **where))


def latest_events(database: Database, person: Person) -> list[Value]:
    own = labels.c.owner == person.name, labels.c.kind != RESPONSE, labels.c.status != "deleted"
    rows = database.rows(select(labels.c.value).where(*own).order_by(labels.c.changed.desc()).limit(2000))
    return [row["value"] for row in reversed(rows)]


def queue(database: Database, person: Person, **where: str) -> Row:
    """The longest unchanged first."""
    where |= {} if person.reviews else {"owner": person.name}
    count = database.rows(select(func.count().label("count")).select_from(labels).filter_by(**where))
    first = database.rows(select(labels).filter_by(**where).order_by(labels.c.changed).limit(PAGE))
    return count[0] | {"labels": first}


def labels_beside(database: Database, label: Row) -> list[Row]:
    """Everybody's of the same track or recording, with this one."""
    place = {name: label[name] for name in ("kind", "item", "agent")}
    return database.rows(select(labels).filter_by(**place).where(labels.c.status != "deleted"))


def own_counts(database: Database, person: Person) -> list[Row]:
    by = labels.c["kind", "status", "item"]
    return database.rows(select(*by, func.count().label("count")).filter_by(owner=person.name).group_by(*by))


def progress(database: Database, person: Person) -> list[Row]:
    """For each owner and kind: the labels of each status, and the recordings finished."""
    by = labels.c["owner", "kind", "status"]
    query = select(*by, func.count().label("count")).group_by(*by)
    counts: dict[tuple[str | None, str], Counter[str]] = defaultdict(Counter)
    for row in database.rows(query if person.reviews else query.filter_by(owner=person.name)):
        counts[row["owner"], row["kind"]][row["status"]] = row["count"]
    for row in finished(database) if person.reviews else finished(database, person=person.name):
        counts[row["person"], row["kind"]]["finished"] += 1
    return [{"owner": owner, "kind": kind, **statuses} for (owner, kind), statuses in counts.items()]


def tracks_labelled(database: Database) -> int:
    """By anybody."""
    wanted = labels.c.kind == RESPONSE, labels.c.status.in_(("submitted", "accepted"))
    tracks = select(*labels.c["item", "agent"]).where(*wanted).distinct().subquery()
    return int(database.rows(select(func.count().label("count")).select_from(tracks))[0]["count"])


def changes_by_item(database: Database) -> dict[tuple[str, str], int]:
    """For each kind and item, a number that rises with every change to its labels."""
    by = labels.c["kind", "item"]
    rows = database.rows(select(*by, func.sum(labels.c.version).label("changes")).group_by(*by))
    return {(row["kind"], row["item"]): row["changes"] for row in rows}


def as_their_makers_left_them(database: Database, kind: str, item: str) -> list[Row]:
    """Finished labels, without what reviewers have corrected or deleted."""
    own = (versions.c.label == labels.c.id) & (versions.c.version == labels.c.own_version)
    query = select(labels.c.agent, *versions.c["author", "value", "suggestion_shown"])
    wanted = labels.c.kind == kind, labels.c.item == item, versions.c.status == "submitted"
    return database.rows(query.join_from(labels, versions, own).where(*wanted))


def all_labels(database: Database) -> list[Row]:
    """With each value's `author`, its `origin` and whether a suggestion had been seen, oldest first."""
    made = (versions.c.label == labels.c.id) & (versions.c.edit == labels.c.edit)
    is_programs = versions.c.author.in_(select(links.c.person).filter_by(role=PROGRAM))
    origin = case((is_programs, PROGRAM), else_="person").label("origin")
    query = select(labels, origin, *versions.c["author", "suggestion_shown"]).join_from(
        labels, versions, made
    )
    return database.rows(query.where(labels.c.status != "deleted").order_by(versions.c.time, labels.c.id))
