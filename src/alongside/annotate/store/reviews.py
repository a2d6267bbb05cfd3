"""Storing reviewers' decisions, and authors' replies. An item never gets two accepted labels."""

from collections import defaultdict
from collections.abc import Sequence

from pydantic import BaseModel
from sqlalchemy import Connection, select

from alongside.annotate.errors import NO_LABEL, AbsentError, RefusedError
from alongside.annotate.store.database import Database, Row, as_rows
from alongside.annotate.store.decisions import Decision, decided, decided_with, undone
from alongside.annotate.store.links import Person
from alongside.annotate.store.schema import labels, versions
from alongside.annotate.store.versions import Id, Version, advance, blank, conflict, id_of, status_of, write
from alongside.annotate.values import RESPONSE, Prose

Place = dict[str, Row]  # by id, all labels of one track, or of one recording and task


class Reply(BaseModel, extra="forbid"):
    label: Id
    version: Version
    comment: Prose = ""


def decide_all(
    database: Database, person: Person, decisions: Sequence[Decision]
) -> list[list[Row] | RefusedError]:
    """For each, why it is refused, or the labels that it has changed."""
    person.must_review()
    results: list[list[Row] | RefusedError] = []
    with database.writing() as connection:
        places = _locked_places(connection, [min(decision.seen) for decision in decisions])
        for decision in decisions:
            try:
                results.append(_decide(connection, person, decision, places.get(min(decision.seen), {})))
            except RefusedError as refusal:
                results.append(refusal)
    return results


def resubmit(database: Database, person: Person, reply: Reply) -> Row:
    """Send a returned label back to review as it is."""
    comment = reply.comment.strip() or None
    with database.writing() as connection:
        own = select(labels).filter_by(id=reply.label, owner=person.name).with_for_update()
        if not (label := next(iter(as_rows(connection.execute(own))), None)):
            raise AbsentError(NO_LABEL)
        if label["version"] != reply.version:
            raise conflict(connection, label, version=label["version"])
        if label["status"] not in ("returned", "submitted") or status_of(label, label["value"]) == "draft":
            raise RefusedError("This label is unfinished, or a reviewer has decided on it.")
        changes = {"status": "submitted", "reply": comment, "decision": None}
        change = advance(label, changes, person, "reply", comment)
        write(connection, [change])
    return change[0]


def _locked_places(connection: Connection, ids: list[str]) -> dict[str, Place]:
    """The place of each of these labels."""
    columns = labels.c["kind", "item", "agent"]
    named = connection.execute(select(*columns).where(labels.c.id.in_(ids))).all()
    wanted = [column.in_({row[index] for row in named}) for index, column in enumerate(columns)]
    locked = select(labels).where(*wanted).order_by(labels.c.id).with_for_update()
    places: dict[tuple[str, ...], Place] = defaultdict(dict)
    for label in as_rows(connection.execute(locked)):
        places[label["kind"], label["item"], label["agent"]][label["id"]] = label
    return {label: place for place in places.values() for label in place}


def _decide(connection: Connection, person: Person, decision: Decision, place: Place) -> list[Row]:
    item = _as_seen(connection, decision, place)
    if decision.action == "undo":
        history = select(versions).order_by(versions.c.version)
        made = []
        for label in decided_with(item, list(place.values())):
            earlier = as_rows(connection.execute(history.filter_by(label=label["id"])))
            made.append(advance(label, undone(label, earlier), person, "undo"))
    else:
        kind, *track = (item[0][name] for name in ("kind", "item", "agent"))
        own = blank(person, id_of(person.name, *track), kind, *track)
        changes = decided(decision, [label for label in item if label["value"]], own)
        made = [
            advance(place.get(label, own), change, person, "review", change.get("comment"))
            for label, change in changes.items()
        ]
    if not made:
        raise RefusedError("There is nothing to decide or undo here any more.")
    after = {label["id"]: label for label, _ in made}
    _check_frames(after, place)
    write(connection, made)
    place.update(after)
    return list(after.values())


def _as_seen(connection: Connection, decision: Decision, place: Place) -> list[Row]:
    """The item's labels, unless one has changed, or another has been accepted, since the reviewer looked."""
    if not decision.seen.keys() <= place.keys():
        raise AbsentError(NO_LABEL)
    item = [place[label] for label in decision.seen]
    together = {label["decision"] for label in item} - {None}
    for label in place.values():
        if label["id"] in decision.seen:
            is_stale = label["version"] != decision.seen[label["id"]]
        else:
            is_of_item = label["kind"] == RESPONSE or label["decision"] in together
            is_stale = is_of_item and label["status"] == "accepted"
        if is_stale:
            raise conflict(connection, label, version=label["version"])
    return item


def _check_frames(changed: Place, place: Place) -> None:
    """CoMind's files hold one event for each frame, so a second could never be exported."""
    accepted = [label for label in (place | changed).values() if label["status"] == "accepted"]
    frames = [label["value"].get("frame") for label in accepted]
    for label, frame in zip(accepted, frames, strict=True):
        if label["id"] in changed and frame is not None and frames.count(frame) > 1:
            raise RefusedError(
                f"Another accepted event has frame {frame}, and an export holds one. Move either by a frame."
            )
