"""Labels that come from a file, and belong to nobody."""

from collections.abc import Sequence

from sqlalchemy import select

from alongside.annotate.store.database import Database, Row
from alongside.annotate.store.schema import labels, now, versions


def add_imported(database: Database, source: str, imported: Sequence[Row]) -> tuple[int, int]:
    """Each has id, kind, item and value. Returns how many are new, and how many were imported otherwise."""
    time, first = now(), {"status": "submitted", "version": 1}
    label = first | {"source": source, "agent": "", "own_version": 1, "changed": time}
    version = first | {"author": source, "action": "import", "suggestion_shown": False, "time": time}
    earlier = select(*versions.c["label", "value"]).filter_by(author=source, action="import")
    with database.writing() as connection:
        known = {row.label: row.value for row in connection.execute(earlier)}
        if new := [
            one | {"label": one["id"], "edit": one["id"]} for one in imported if one["id"] not in known
        ]:
            connection.execute(database.insert_if_new(labels), [label | one for one in new])
            connection.execute(database.insert_if_new(versions), [version | one for one in new])
    return len(new), sum(known.get(one["id"], one["value"]) != one["value"] for one in imported)
