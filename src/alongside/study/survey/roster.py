"""Listing the sessions of a study without a schedule, from its responses."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from string import ascii_lowercase

from alongside.errors import AlongsideError
from alongside.files.records import Row
from alongside.study.design import Design, Levels
from alongside.study.names import plain
from alongside.study.schedule import Schedule, Session
from alongside.study.study_file import LARGEST_GROUP, MOST_SESSIONS
from alongside.study.survey.privacy import Redactor
from alongside.study.survey.responses import Export

RANDOM_ID = re.compile(r"R_\w{15}|row \d+")  # its letters are nobody's name


@dataclass
class _Person:
    where: str  # their first row
    place: dict[str, str] = field(default_factory=dict)  # their site and session, as far as rows say
    trials: list[tuple[int | None, Levels]] = field(default_factory=list)


def enrol(schedule: Schedule, exports: Sequence[Export], redact: Redactor) -> None:
    """Add the sessions and participants that the responses mention to `schedule`.

    Sessions are numbered as they first appear. Rows that contradict earlier ones are reported later.
    """
    people = dict[str, _Person]()
    for export in exports:
        for row in export.sheet.rows:
            if name := export.keys.participant(row):
                (redact.learn_code if RANDOM_ID.fullmatch(name) else redact.learn)(name)
                person = people.setdefault(plain(name), _Person(f"{export.label}, row {row.number}"))
                if row.number not in export.source.ignore_rows:
                    _read(person, export, row)
    sites, groups = {plain(name): name for name in schedule.file.sites}, dict[tuple[str, str], list[str]]()
    in_groups = any(export.source.session for export in exports)
    for name, person in people.items():
        site = sites.get(person.place.get("site", "")) if len(sites) > 1 else next(iter(sites.values()))
        if person.trials and site is None:
            raise AlongsideError(
                f"{person.where}: the site is none of {', '.join(sites.values())}. Set site."
            )
        if person.trials and in_groups and "session" not in person.place:
            raise AlongsideError(f"{person.where}: no row gives this participant's session. Fill it in.")
        own = person.place.get("session", f"/{name}" if in_groups else name)
        groups.setdefault((site or next(iter(sites.values())), own), []).append(name)
    if len(groups) > MOST_SESSIONS:
        raise AlongsideError(f"The responses are of over {MOST_SESSIONS:,} sessions, the limit.")

    counts, sessions, ids, session_ids = dict.fromkeys(sites.values(), 0), [], dict[str, str](), []
    for (site, own), members in groups.items():
        if len(members) > LARGEST_GROUP:
            raise AlongsideError(
                f"{people[members[0]].where}: its session has {len(members)} participants, and the limit is "
                f"{LARGEST_GROUP}. The column for session says who took part together."
            )
        counts[site] += 1
        name = f"{site}-{counts[site]}"
        codes = tuple(name + letter for letter in ascii_lowercase[: len(members)])
        order, unknown = _order(schedule.design, [one for member in members for one in people[member].trials])
        sessions.append(Session(name, site, codes, order))
        schedule.unplaced |= {(name, number) for number in unknown}
        ids |= dict(zip(members, codes, strict=True))
        session_ids.append((f"{site}-{own}", name))
    schedule.enrol(sessions, ids.items(), session_ids)


def _read(person: _Person, export: Export, row: Row) -> None:
    for role, column in {"site": export.keys.site, "session": export.keys.session}.items():
        if (cell := plain(column(row))) and person.place.setdefault(role, cell) != cell:
            raise AlongsideError(
                f"{export.label}, row {row.number}: this participant has another {role} in {person.where}. "
                "Give each participant an id of their own."
            )
    with suppress(AlongsideError):
        person.trials += export.trials_in(row)


def _order(design: Design, trials: list[tuple[int | None, Levels]]) -> tuple[tuple[str, ...], list[int]]:
    """A session's conditions in trial order, and the numbers of the trials whose condition is a guess.

    Both are empty if the session's level of a between-subjects factor is unknown.
    """
    group = {f: levels[f] for _, levels in reversed(trials) for f in design.between if f in levels}
    if len(group) < len(design.between):
        return (), []
    placed = dict[int, str]()
    for number, levels in trials:
        if (
            number
            and len(fitting := design.matching(levels | group)) == 1
            and fitting[0] not in placed.values()
        ):
            placed.setdefault(number, fitting[0])
    free = [number for number in range(1, design.trials + 1) if number not in placed]
    rest = [name for name in design.matching(group) if name not in placed.values()]
    placed |= dict(zip(free, rest, strict=True))
    return tuple(placed[number] for number in sorted(placed)), free if len(free) > 1 else []
