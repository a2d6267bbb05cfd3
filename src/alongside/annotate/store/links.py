"""Secret links, and the browser sessions that they open. Only digests of either are stored."""

import hashlib
import secrets
from typing import NamedTuple

from sqlalchemy import bindparam, select

from alongside.annotate.errors import ForbiddenError
from alongside.annotate.store.database import Database, Row
from alongside.annotate.store.schema import links, now, sessions
from alongside.checks import check_choice
from alongside.errors import AlongsideError

PROGRAM = "program"  # the role of a script: it may label, but never counts as a person
ROLES = ("labeller", "reviewer", PROGRAM)
_IS_VALID = links.c.revoked.is_(None)
_HOLDERS = (
    select(sessions.c.digest, *links.c["person", "role", "hide_suggestions"])
    .join_from(sessions, links)
    .where(sessions.c.digest.in_(bindparam("digests", expanding=True)), _IS_VALID)
)


class Person(NamedTuple):
    name: str
    role: str = "labeller"
    hide_suggestions: bool = False

    @property
    def reviews(self) -> bool:
        return self.role == "reviewer"

    def must_review(self) -> None:
        if not self.reviews:
            raise ForbiddenError("This needs a reviewer's link.")


def new_link(database: Database, person: Person) -> str:
    """Return a new link's secret. Labels are owned by name, so a person keeps theirs with a new link."""
    name, role, hide_suggestions = person
    check_choice("role", role, ROLES)
    if not (0 < len(name) <= 60 and name.isprintable() and name == name.strip()):
        raise AlongsideError(
            f"{name!r} cannot be a name. Give 1 to 60 characters, with no space at the ends."
        )
    for link in list_links(database):
        if link["person"] != name and link["person"].casefold() == name.casefold():
            raise AlongsideError(f"There is a {link['person']} already. Spell it so, or choose another name.")
        if link["person"] == name and (link["role"] == PROGRAM) != (role == PROGRAM):
            raise AlongsideError(f"{name} was a {link['role']}, and labels go by the name. Choose another.")
        if link["person"] == name and not link["revoked"]:
            raise AlongsideError(f"{name} has a link. For a new one, first revoke it with --revoke.")
    secret = secrets.token_urlsafe(32)
    row = {"person": name, "role": role, "hide_suggestions": hide_suggestions, "created": now()}
    with database.writing() as connection:
        connection.execute(links.insert().values(digest=_digest(secret), **row))
    return secret


def last_known(database: Database, name: str) -> Person:
    """The person with the role and options of their last link. Without any link, a labeller."""
    theirs = [link for link in list_links(database) if link["person"] == name]
    return Person(name, theirs[-1]["role"], theirs[-1]["hide_suggestions"]) if theirs else Person(name)


def revoke(database: Database, name: str) -> None:
    with database.writing() as connection:
        theirs = links.update().where(links.c.person == name, _IS_VALID)
        if not connection.execute(theirs.values(revoked=now())).rowcount:
            raise AlongsideError(f"{name} has no valid link. Leave out the name to list the links.")


def list_links(database: Database) -> list[Row]:
    shown = links.c["person", "role", "hide_suggestions", "created", "revoked"]
    return database.rows(select(*shown).order_by(links.c.created))


def owner_of(database: Database, secret: str) -> str | None:
    """None if the link is not valid."""
    found = database.rows(select(links.c.person).where(links.c.digest == _digest(secret), _IS_VALID))
    return next((row["person"] for row in found), None)


def open_session(database: Database, secret: str) -> str | None:
    """The session's token, or None if the link is not valid."""
    if owner_of(database, secret) is None:
        return None
    token = secrets.token_urlsafe(32)
    with database.writing() as connection:
        connection.execute(sessions.insert().values(digest=_digest(token), link=_digest(secret)))
    return token


def holders_of(database: Database, tokens: list[str]) -> list[Person | None]:
    """Each session token's person, or None. Not cached, so that revoking a link takes effect at once."""
    digests = list(map(_digest, tokens))
    rows = map(dict.values, database.rows(_HOLDERS, {"digests": digests}))
    people = {digest: Person(*person) for digest, *person in rows}
    return list(map(people.get, digests))


def _digest(secret: str) -> str:
    # 256 random bits cannot be guessed, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
