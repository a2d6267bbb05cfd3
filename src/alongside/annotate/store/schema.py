"""The tables as they are today. A change here needs a migration, and a test holds the two equal."""

from datetime import datetime, timezone

from sqlalchemy import JSON, Boolean, Column, ForeignKey, Index, Integer, MetaData, Table, Text

metadata = MetaData()

settings = Table(
    "settings",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)
links = Table(
    "links",
    metadata,
    Column("digest", Text, primary_key=True),  # of the secret, which is stored nowhere
    Column("person", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("hide_suggestions", Boolean, nullable=False),
    Column("created", Text, nullable=False),
    Column("revoked", Text),
)
sessions = Table(
    "sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("link", Text, ForeignKey("links.digest"), nullable=False),
)
labels = Table(
    "labels",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("item", Text, nullable=False),  # a scene or a recording
    Column("agent", Text, nullable=False),  # empty for an event
    Column("owner", Text),  # null if imported
    Column("source", Text),  # null unless imported
    Column("value", JSON(none_as_null=True)),  # null if deleted
    Column("status", Text, nullable=False),
    Column("comment", Text),  # with which it was last returned
    Column("reply", Text),  # its owner's, to that comment
    Column("decision", Text),  # an id shared by the labels that were reviewed together. An edit clears it
    Column("version", Integer, nullable=False),  # counts every change
    Column("own_version", Integer, nullable=False),  # the last before any review or anybody else's edit
    Column("edit", Text, nullable=False),  # the id of the edit that gave `value`
    Column("changed", Text, nullable=False),
    Index("labels_by_item", "kind", "item", "agent", "status", "version"),
    Index("labels_by_status", "status", "changed"),
    Index("labels_by_owner", "owner", "kind", "status", "item"),
)
versions = Table(
    "versions",
    metadata,
    Column("label", Text, ForeignKey("labels.id"), primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("edit", Text),  # null unless it changes the value
    Column("author", Text, nullable=False),
    Column("action", Text, nullable=False),  # edit, import, review, undo or reply
    Column("value", JSON(none_as_null=True)),
    Column("status", Text, nullable=False),
    Column("comment", Text),
    Column("decision", Text),
    Column("suggestion_shown", Boolean, nullable=False),
    Column("time", Text, nullable=False),
)
marks = Table(
    "marks",
    metadata,
    Column("person", Text, primary_key=True),
    Column("mark", Text, primary_key=True),  # "suggestion shown" or "finished"
    Column("kind", Text, primary_key=True),
    Column("item", Text, primary_key=True),
    Column("agent", Text, primary_key=True),
)
instructions = Table(
    "instructions",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("text", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("time", Text, nullable=False),
)


def now() -> str:
    """As text, which sorts by time and reads alike from both databases."""
    return datetime.now(timezone.utc).isoformat(timespec="microseconds")
