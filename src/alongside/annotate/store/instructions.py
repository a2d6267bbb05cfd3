"""What labellers are told for each kind. Reviewers edit it, and every version is kept."""

from sqlalchemy import select

from alongside.annotate.errors import ConflictError
from alongside.annotate.store.database import Database, Row
from alongside.annotate.store.links import Person
from alongside.annotate.store.schema import instructions, now

FIRST = {
    "response": """\
Watch the orange person, and say how they respond to the robot.

Avoidance: they leave their way to keep clear of it.
Neutral: they walk as they would without it.
Attraction: they turn towards it, stop at it, or follow it.

A turn for a wall or for another person is no response.""",
    "joint-attention": """\
Mark each stretch in which both people attend to the same object.

Begin an event on a frame that shows the object well, and then set its start and end. On that frame, draw a \
box round the object in each view that shows it.

Choose every cue that drew their attention: what one of them did, a look, words or a gesture.""",
    "anticipation": """\
Mark each action that the helper takes because of a cue from the leader.

Begin the event after the cue, and before the helper starts to act. On that frame, draw a box round the \
object. Then mark the frame of the action, at most 10 seconds later.

The cue is implicit if there were neither words nor a gesture.""",
    "handover": """\
Mark each time that one person hands an object to the other.

Begin the event before anybody reaches for the object. On that frame, draw a box round it in the giver's \
view. Then mark the frame in which it changes hands.

The initiator is whoever asked for it or offered it.""",
}


def read_instructions(database: Database, kind: str) -> Row:
    last = select(instructions).filter_by(kind=kind).order_by(instructions.c.version.desc()).limit(1)
    return next(iter(database.rows(last)), {"kind": kind, "version": 0, "text": FIRST[kind], "author": None})


def write_instructions(database: Database, person: Person, kind: str, text: str, base: int) -> Row:
    person.must_review()
    row = {"kind": kind, "version": base + 1, "text": text, "author": person.name, "time": now()}
    if read_instructions(database, kind)["version"] == base:
        with database.writing() as connection:
            if connection.execute(database.insert_if_new(instructions).returning(instructions), row).first():
                return row
    raise ConflictError(read_instructions(database, kind))
