"""Alembic's scripts. A database's format version is its revision."""
