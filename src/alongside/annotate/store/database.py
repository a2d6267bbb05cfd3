"""SQLite or PostgreSQL, migrated to today's tables. A transaction that has ended is on the disk."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from pydantic_core import from_json
from sqlalchemy import URL, Connection, Executable, Result, Table, create_engine, event, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError

from alongside.annotate.store.schema import settings
from alongside.errors import AlongsideError
from alongside.files.database_file import check_database

Row = dict[str, Any]
OPTIONS = {"pool_timeout": 120, "hide_parameters": True, "json_deserializer": from_json}
# One for each of the server's threads, and the one whose cache is warm first.
READERS = {"pool_size": 24, "max_overflow": 24, "pool_use_lifo": True, "isolation_level": "AUTOCOMMIT"}
# Writers queue for it. With one each, SQLite's would poll for their turn, asleep for up to 100 ms.
WRITER = {"pool_size": 1, "max_overflow": 0}


class Database:
    def __init__(self, place: Path | str) -> None:
        """`place` is an SQLite file, or a URL of PostgreSQL."""
        self.is_file = isinstance(place, Path)
        if isinstance(place, Path):
            self.name = str(place)
            check_database(place, "alembic_version")
            url = URL.create("sqlite", database=self.name, query={"timeout": "60"})
        else:
            url = _postgresql_url(place)
            self.name = f"the PostgreSQL database {url.database} on {url.host or 'a socket'}"
        self._readers, self._writer = (create_engine(url, **OPTIONS, **pool) for pool in (READERS, WRITER))
        event.listen(self._writer, "connect", _set_up_sqlite if self.is_file else _set_up_postgresql)
        try:
            self._migrate()
        except (CommandError, DBAPIError) as error:
            self.close()
            if isinstance(error, DBAPIError):
                reason = str(error.orig).splitlines()[0]
                raise AlongsideError(f"Cannot open {self.name}: {reason}. Check or restore it.") from None
            raise AlongsideError(f"The format of {self.name} is not known. Upgrade alongside.") from error

    def close(self) -> None:
        self._readers.dispose()
        self._writer.dispose()

    def rows(self, query: Executable, values: Mapping[str, Any] | None = None) -> list[Row]:
        with self._readers.connect() as connection:
            return as_rows(connection.execute(query, values))

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._writer.begin() as connection:
            if self.is_file:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def insert_if_new(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        return (sqlite.insert(table) if self.is_file else postgresql.insert(table)).on_conflict_do_nothing()

    def setting(self, name: str) -> str | None:
        return next((row["value"] for row in self.rows(select(settings).filter_by(name=name))), None)

    def set(self, name: str, value: str) -> None:
        with self.writing() as connection:
            connection.execute(settings.delete().filter_by(name=name))
            connection.execute(settings.insert().values(name=name, value=value))

    def _migrate(self) -> None:
        with self.writing() as connection:
            if not self.is_file:  # two commands may start at once
                connection.exec_driver_sql("SELECT pg_advisory_xact_lock(1)")
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", f"{__package__}:migrations")
            command.upgrade(config, "head")


def as_rows(result: Result[Any]) -> list[Row]:
    names = list(map(str, result.keys()))
    return [dict(zip(names, row, strict=True)) for row in result.all()]


def _postgresql_url(text: str) -> URL:
    try:
        url = make_url(text)
        if url.get_backend_name() in ("postgresql", "postgres"):
            return url.set(drivername="postgresql+psycopg")
    except (ArgumentError, ValueError):
        pass  # its message would quote the password
    raise AlongsideError("The database must be given as postgresql://USER@HOST/NAME, or left out for SQLite.")


def _set_up_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # `writing` begins the transactions
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "fullfsync = ON", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _set_up_postgresql(connection: Any, _: object) -> None:
    connection.execute("SET synchronous_commit = on")
    connection.commit()
