"""Pairing a project folder with exactly one database, so that two projects' labels never mix."""

from contextlib import closing
from pathlib import Path

from alongside.annotate.store.database import Database
from alongside.annotate.store.links import list_links
from alongside.annotate.store.listing import has_labels
from alongside.errors import AlongsideError
from alongside.files.atomic import new_file

DATABASE = "labels.sqlite"
ELSEWHERE = ".labels-elsewhere"  # the id of a database in PostgreSQL, and then its name


def open_database(folder: Path, url: str | None) -> Database:
    file, note = folder / DATABASE, folder / ELSEWHERE
    noted, _, place = (
        note.read_text("utf-8", "replace").strip().partition(" ") if note.is_file() else [""] * 3
    )
    if not url:
        if noted:
            raise AlongsideError(f"The labels of {folder} are in {place}. Give --database, or delete {note}.")
        if note.is_file():
            raise AlongsideError(
                f"{note} is empty. It said that the labels are in PostgreSQL. Give --database, or delete it."
            )
        if not file.exists():
            _create(file)
        return Database(file)
    if file.exists() and not noted:
        with closing(Database(file)) as local:
            if has_labels(local):
                raise AlongsideError(
                    f"{file} has labels, which PostgreSQL would hide. "
                    "Leave out --database and ALONGSIDE_DATABASE, or move that file away."
                )
    database = Database(url)
    its_id = database.setting("project")
    if noted != its_id and (noted or list_links(database) or has_labels(database)):
        database.close()
        raise AlongsideError(
            f"The labels of {folder} are in another database: {place}. Give that, or delete {note}."
            if noted
            else f"Another project uses {database.name}. Give each a database of its own. "
            f"If this is that project's folder, write {its_id} into {note}."
        )
    if (noted, place) != (its_id, database.name):
        with new_file(note, force=True) as scratch:
            scratch.write_text(f"{its_id} {database.name}", encoding="utf-8")
    return database


def _create(file: Path) -> None:
    """It appears with its tables, so that a file without them is always a damaged one."""
    log = file.with_name(f"{file.name}-wal")
    if log.exists() and log.stat().st_size and not file.exists():
        raise AlongsideError(
            f"{file} is missing, but its log {log.name} is there. Restore it, or delete the log too."
        )
    try:
        with new_file(file) as scratch:
            Database(scratch).close()
            scratch.chmod(0o600)
    except AlongsideError:
        if not file.exists():  # or else another command was quicker
            raise
