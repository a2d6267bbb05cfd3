"""The first tables."""

import secrets

from alembic import op
from sqlalchemy import JSON, Boolean, Column, ForeignKey, Integer, PrimaryKeyConstraint, Text

revision, down_revision = "1", None


def _texts(*names: str, nullable: bool = False) -> list[Column[str]]:
    return [Column(name, Text, nullable=nullable) for name in names]


def upgrade() -> None:
    settings = op.create_table("settings", *_texts("name", "value"), PrimaryKeyConstraint("name"))
    op.bulk_insert(settings, [{"name": "project", "value": secrets.token_hex(8)}])
    op.create_table(
        "links",
        *_texts("digest", "person", "role", "created"),
        Column("hide_suggestions", Boolean, nullable=False),
        Column("revoked", Text),
        PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "sessions",
        Column("digest", Text, primary_key=True),
        Column("link", Text, ForeignKey("links.digest"), nullable=False),
    )
    op.create_table(
        "labels",
        *_texts("id", "kind", "item", "agent", "status", "edit", "changed"),
        *_texts("owner", "source", "comment", nullable=True),
        Column("value", JSON),
        Column("version", Integer, nullable=False),
        Column("own_version", Integer, nullable=False),
        PrimaryKeyConstraint("id"),
    )
    op.create_index("labels_by_item", "labels", ["kind", "item", "agent", "status", "version"])
    op.create_index("labels_by_status", "labels", ["status", "changed"])
    op.create_index("labels_by_owner", "labels", ["owner", "kind", "status", "item"])
    op.create_table(
        "versions",
        Column("label", Text, ForeignKey("labels.id"), primary_key=True),
        Column("version", Integer, primary_key=True),
        *_texts("author", "action", "status", "time"),
        *_texts("edit", "comment", nullable=True),
        Column("value", JSON),
        Column("suggestion_shown", Boolean, nullable=False),
    )
    mark = ("person", "mark", "kind", "item", "agent")
    op.create_table("marks", *_texts(*mark), PrimaryKeyConstraint(*mark))
    op.create_table(
        "instructions",
        *_texts("kind", "text", "author", "time"),
        Column("version", Integer, nullable=False),
        PrimaryKeyConstraint("kind", "version"),
    )
