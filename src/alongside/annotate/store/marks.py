"""Flags for each person: which suggested labels they were shown, and which recordings they finished."""

from sqlalchemy import select

from alongside.annotate.store.database import Database, Row
from alongside.annotate.store.schema import marks

SHOWN, FINISHED = "suggestion shown", "finished"


def set_mark(
    database: Database, person: str, mark: str, kind: str, item: str, agent: str = "", *, on: bool = True
) -> None:
    row = {"person": person, "mark": mark, "kind": kind, "item": item, "agent": agent}
    with database.writing() as connection:
        change = database.insert_if_new(marks).values(row) if on else marks.delete().filter_by(**row)
        connection.execute(change)


def finished(database: Database, **where: str) -> list[Row]:
    return database.rows(select(*marks.c["person", "kind", "item"]).filter_by(mark=FINISHED, **where))
