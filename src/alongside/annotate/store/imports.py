"""Labels that come from a file, and belong to nobody. One person's files, however named, are one source."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select

from alongside.annotate.store.database import Database
from alongside.annotate.store.schema import labels, now, settings, versions
from alongside.annotate.store.versions import id_of
from alongside.annotate.values import Value
from alongside.errors import AlongsideError

PREFIX = "VIA: "  # of a source's name
Sources = dict[str, dict[str, Value]]  # each one's labels by id, as they were imported


class Imported(NamedTuple):
    kind: str
    item: str
    key: str  # of its entry in the file. VIA draws it at random, and a copy of the file keeps it
    value: Value

    def id_in(self, source: str) -> str:
        return id_of(source, self.kind, self.item, self.key)


def add_imported(
    database: Database, path: Path, events: Sequence[Imported], name: str | None
) -> tuple[str, int, int]:
    """Returns the source, how many events are new, and how many were imported with another value."""
    if name is not None and not (0 < len(name) <= 300 and name.isprintable()):
        raise AlongsideError(f"{name!r} cannot be a source. Give 1 to 300 printable characters.")
    with database.writing() as connection:
        sources: Sources = defaultdict(dict)
        for row in connection.execute(
            select(*versions.c["author", "label", "value"]).filter_by(action="import")
        ):
            sources[row.author][row.label] = row.value
        paths = {row.name: row.value for row in connection.execute(select(settings))}
        source = PREFIX + name.removeprefix(PREFIX) if name else _source_of(path, events, sources, paths)
        known, time, first = sources[source], now(), {"status": "submitted", "version": 1}
        label = first | {"source": source, "agent": "", "own_version": 1, "changed": time}
        version = first | {"author": source, "action": "import", "suggestion_shown": False, "time": time}
        by_id = {event.id_in(source): event for event in events}
        if new := [
            event._asdict() | dict.fromkeys(("id", "label", "edit"), id_)
            for id_, event in by_id.items()
            if id_ not in known
        ]:
            connection.execute(database.insert_if_new(labels), [label | one for one in new])
            connection.execute(database.insert_if_new(versions), [version | one for one in new])
            connection.execute(database.insert_if_new(settings).values(name=source, value=_digest(path)))
    return source, len(new), sum(known.get(id_, event.value) != event.value for id_, event in by_id.items())


def _source_of(path: Path, events: Sequence[Imported], sources: Sources, paths: dict[str, str]) -> str:
    """An earlier source of which the file is a copy or a later state, or else a new name."""
    name, doubtful = PREFIX + path.name.encode(errors="replace").decode(), []
    for source, known in sources.items():
        alike = [known[id_] == event.value for event in events if (id_ := event.id_in(source)) in known]
        # Databases of version 1 have no paths, and went by the file's name.
        is_same_file = paths[source] == _digest(path) if source in paths else source == name
        if alike and (is_same_file or all(alike)):
            return source
        if any(alike):
            doubtful.append(source.removeprefix(PREFIX))
    if doubtful:
        raise AlongsideError(
            f"{path} shares some events with {doubtful[0]}, and has others changed. "
            f"If it is a later state of that, give --source {doubtful[0]!r}. "
            "If it is another person's work, give --source with their name."
        )
    return next(one for n in count(1) if (one := name if n == 1 else f"{name} ({n})") not in sources)


def _digest(path: Path) -> str:
    return id_of(str(path.resolve()))
