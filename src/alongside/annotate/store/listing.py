"""Lists and counts of labels. A labeller gets their own, and a reviewer everybody's."""

from collections import Counter, defaultdict
from typing import Annotated

from pydantic import Field
from sqlalchemy import case, func, select

from alongside.annotate.errors import NO_LABEL, AbsentError
from alongside.annotate.store.database import Database, Row
from alongside.annotate.store.imports import PREFIX
from alongside.annotate.store.links import PROGRAM, Person
from alongside.annotate.store.marks import finished
from alongside.annotate.store.schema import labels, links, versions
from alongside.annotate.values import ENDORSED, RESPONSE, Value

PAGE = 100
Offset = Annotated[int, Field(ge=0, lt=2**31)]
_MAKER = func.coalesce(labels.c.owner, labels.c.source).label("maker")


def has_labels(database: Database) -> bool:
    return bool(database.rows(select(labels.c.id).limit(1)))


def label_for(database: Database, person: Person, label: str) -> Row:
    found = labels_by_id(database, [label]).get(label)
    if not found or not (person.reviews or found["owner"] == person.name):
        raise AbsentError(NO_LABEL)
    return found


def labels_by_id(database: Database, ids: list[str]) -> dict[str, Row]:
    return {row["id"]: row for row in database.rows(select(labels).where(labels.c.id.in_(ids)))}


def with_history(database: Database, person: Person, label: str) -> Row:
    history = select(versions).filter_by(label=label).order_by(versions.c.version)
    return label_for(database, person, label) | {"history": database.rows(history)}


def own_labels(database: Database, person: Person, **where: str) -> list[Row]:
    return database.rows(select(labels).filter_by(owner=person.name, **where))


def latest_events(database: Database, person: Person) -> list[Value]:
    own = labels.c.owner == person.name, labels.c.kind != RESPONSE, labels.c.status != "deleted"
    rows = database.rows(select(labels.c.value).where(*own).order_by(labels.c.changed.desc()).limit(2000))
    return [row["value"] for row in reversed(rows)]


def label_page(database: Database, person: Person, offset: int, **where: str) -> Row:
    """The latest first. A deleted label has the value that it had before as `last_value`."""
    where |= {} if person.reviews else {"owner": person.name}
    if where.get("owner", "").startswith(PREFIX) and person.reviews:
        where["source"] = where.pop("owner")
    count = database.rows(select(func.count().label("count")).select_from(labels).filter_by(**where))
    latest = select(labels).filter_by(**where).order_by(labels.c.changed.desc(), labels.c.id)
    found = {row["id"]: row for row in database.rows(latest.offset(offset).limit(PAGE))}
    if deleted := [label for label, row in found.items() if row["value"] is None]:
        kept = select(*versions.c["label", "value"]).where(versions.c.label.in_(deleted))
        for row in database.rows(kept.where(versions.c.status != "deleted").order_by(versions.c.version)):
            found[row["label"]]["last_value"] = row["value"]
    return count[0] | {"size": PAGE, "labels": list(found.values())}


def makers(database: Database) -> list[str]:
    """The people who have, or had, a link, and the imported files."""
    sources = select(labels.c.source).where(labels.c.owner.is_(None))
    return sorted(row["person"] for row in database.rows(select(links.c.person).union(sources)))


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
    """Count the tracks that anybody has labelled."""
    wanted = labels.c.kind == RESPONSE, labels.c.status.in_(("submitted", *ENDORSED))
    tracks = select(*labels.c["item", "agent"]).where(*wanted).distinct().subquery()
    return int(database.rows(select(func.count().label("count")).select_from(tracks))[0]["count"])


def changes_by_item(database: Database) -> dict[tuple[str, str], int]:
    """For each kind and item, a number that rises with every change to its labels."""
    by = labels.c["kind", "item"]
    rows = database.rows(select(*by, func.sum(labels.c.version).label("changes")).group_by(*by))
    return {(row["kind"], row["item"]): row["changes"] for row in rows}


def first_answers(database: Database, kind: str, item: str) -> list[Row]:
    """Finished labels as their makers had them before any review, and before anybody else's edit."""
    own = (versions.c.label == labels.c.id) & (versions.c.version == labels.c.own_version)
    query = select(labels.c.agent, _MAKER, *versions.c["value", "status", "suggestion_shown"])
    wanted = labels.c.kind == kind, labels.c.item == item, versions.c.status == "submitted"
    return database.rows(query.join_from(labels, versions, own).where(*wanted))


def all_labels(database: Database, **where: str) -> list[Row]:
    """With each value's `author`, its `origin` and whether a suggestion had been seen, oldest first."""
    made = (versions.c.label == labels.c.id) & (versions.c.edit == labels.c.edit)
    is_programs = versions.c.author.in_(select(links.c.person).filter_by(role=PROGRAM))
    origin = case((is_programs, PROGRAM), else_="person").label("origin")
    query = select(labels, _MAKER, origin, *versions.c["author", "suggestion_shown"])
    wanted = labels.c.status != "deleted", *(labels.c[name] == value for name, value in where.items())
    query = query.join_from(labels, versions, made).where(*wanted)
    return database.rows(query.order_by(versions.c.time, labels.c.id))


def credits_of(database: Database) -> dict[str, Row]:
    """For the labels that have any: who else has edited each, and who has accepted it."""
    is_correction = (versions.c.action == "edit") & (versions.c.author != _MAKER)
    is_acceptance = (
        (labels.c.status == "accepted")
        & (versions.c.action == "review")
        & versions.c.decision.is_not_distinct_from(labels.c.decision)
    )
    query = select(*versions.c["label", "action", "author"]).join_from(labels, versions)
    correctors, found = defaultdict[str, set[str]](set), defaultdict[str, Row](dict)
    for row in database.rows(query.where(is_correction | is_acceptance).order_by(versions.c.version)):
        if row["action"] == "review":
            found[row["label"]]["reviewed_by"] = row["author"]
        else:
            correctors[row["label"]].add(row["author"])
    for label, names in correctors.items():
        found[label]["corrected_by"] = ", ".join(sorted(names))
    return found
