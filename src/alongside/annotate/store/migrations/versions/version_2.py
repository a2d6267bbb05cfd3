"""Decisions on whole items, and replies. Agreement counts each label as it was before any review."""

from alembic import op
from sqlalchemy import Column, Text

revision, down_revision = "2", "1"

_NOT_THE_OWNERS = """
    FROM versions
    WHERE versions.label = labels.id AND (versions.action = 'review' OR versions.author <> labels.owner)
"""


def upgrade() -> None:
    for table, column in (("labels", "decision"), ("labels", "reply"), ("versions", "decision")):
        op.add_column(table, Column(column, Text))
    op.execute(
        f"UPDATE labels SET own_version = (SELECT min(versions.version) - 1 {_NOT_THE_OWNERS}) "
        f"WHERE owner IS NOT NULL AND EXISTS (SELECT 1 {_NOT_THE_OWNERS})"
    )
