"""A study's schedule: each session's order of conditions, and the robot's goals."""

import zlib
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
import polars as pl

from alongside.errors import AlongsideError, within
from alongside.files.atomic import PathLike
from alongside.routes.routes import spell
from alongside.simulate.scenarios.reading import built_in_names, read_tables, scenario_text, tables_of
from alongside.simulate.scenarios.robots import draw_tour
from alongside.simulate.scenarios.tables import STEERING, RobotTable, ScenarioTable
from alongside.study.design import CONDITION, Design, Levels
from alongside.study.names import PRACTICE, by_plain_name, plain
from alongside.study.orders import latin_square
from alongside.study.study_file import Site, StudyFile, read_checked
from alongside.world.robot import Point, Robot

Spellings = Iterable[tuple[str, str]]  # each with the name that it stands for


class Session(NamedTuple):
    """One visit of a pair, or of one participant."""

    name: str  # such as um-3
    site: str
    participants: tuple[str, ...]  # codes, such as um-3a
    order: tuple[str, ...]  # the conditions of trials 1, 2 and so on


class Trial(NamedTuple):
    number: int  # 0 is the practice, in which the robot stands still
    condition: str
    mirrored: bool
    goals: list[Point]
    goal_names: list[str]


class Schedule:
    """Session n of each site takes the nth order, so that adding sessions or sites changes no earlier one.

    A study that states no number of sessions has none until `read_study` enrols those of its responses.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.file = file = read_checked(self.path, StudyFile)
        self.unplaced = set[tuple[str, int]]()  # sessions' trials whose numbers no response gives
        with within(self.path):
            self.design = Design(file.factors or {CONDITION: file.conditions}, file.between, file.aliases)
            squares = [latin_square(group) for group in self.design.groups]
            self.orders = [order for block in zip(*squares, strict=True) for order in block]
            self._scenarios = {name: self._scenario(name, site) for name, site in file.sites.items()}
            sessions = [one for site in file.sites for one in self._sessions(site)]
            self.enrol(sessions, self._spellings(sessions), ((one.name, one.name) for one in sessions))

    def enrol(self, sessions: list[Session], ids: Spellings, session_ids: Spellings) -> None:
        self.sessions = {one.name: one for one in sessions}
        self.session_of = {code: one for one in sessions for code in one.participants}
        self._session_names = by_plain_name("sessions", session_ids)
        self._codes = by_plain_name("participants", ids)
        listed = enumerate(self.file.opted_out if sessions else (), 1)
        self.opted_out = {code for entry in listed for code in self._named(*entry)}

    def participant(self, name: str) -> str | None:
        """The code of a participant, from that or from the lab's own id."""
        return self._codes.get(plain(name))

    def session(self, name: str) -> Session | None:
        return self.sessions.get(self._session_names.get(plain(name), ""))

    def trial(self, session: Session, number: int | None, levels: Levels) -> int | None:
        """The number of the trial that has these levels, checked against `number`. None if several have."""
        source, remedy = (
            ("the schedule", "If the session ran otherwise, list that under the site's orders.")
            if self.file.is_planned
            else ("an earlier row", "Each participant meets each of their conditions once.")
        )
        if not session.order:
            raise AlongsideError(f"nothing gives this participant's {' and '.join(self.design.between)}.")
        fitting = [n for n, name in enumerate(session.order, 1) if name in self.design.matching(levels)]
        if not fitting:
            group = " and ".join(self.design.conditions[session.order[0]][f] for f in self.design.between)
            raise AlongsideError(f"this participant's group is {group} in {source}. {remedy}")
        if number is None or ((session.name, number) in self.unplaced and len(fitting) == 1):
            return fitting[0] if len(fitting) == 1 else None
        if (session.name, number) in self.unplaced:
            raise AlongsideError(f"nothing gives the condition of trial {number}. Set condition or order.")
        if number > len(session.order):
            raise AlongsideError(f"it is of trial {number}, but there are only {len(session.order)}.")
        if number not in fitting:
            planned, said = session.order[number - 1], session.order[fitting[0] - 1]
            raise AlongsideError(f"trial {number} is {planned} in {source}, not {said}. {remedy}")
        return number

    def robot(self, site: str, of_run: Robot | None = None) -> Robot | None:
        """The one that the site states, or else that of the run, or else that of the site's scenario."""
        table, stated = self._steered(site), self.file.sites[site].robot
        if stated or of_run or table is None:
            return stated or of_run
        return Robot(**{key: getattr(table, key) for key in (*STEERING, "radius", "max_speed")})

    def trials(self, session: Session) -> list[Trial]:
        """As in Bi³, a session has one sequence of goals, which is flipped from each trial to the next."""
        trials = [Trial(0, PRACTICE, False, [], [])] if self.file.practice else []
        scenario, robot = self._scenarios[session.site], self._steered(session.site)
        names = {point: name for name, point in scenario.places.items()} if scenario else {}
        tour = (
            robot
            and robot.tour
            and robot.tour.model_copy(update={"legs": self.file.goals or robot.tour.legs})
        )
        seed = int(np.random.default_rng([self.file.seed, zlib.crc32(session.name.encode())]).integers(2**31))
        for number, condition in enumerate(session.order, 1):
            mirrored = bool(tour and tour.mirror and number % 2 == 0)
            goals = draw_tour(tour, 2 * seed + mirrored) if tour else robot.stops if robot else []
            trials.append(Trial(number, condition, mirrored, goals, [names.get(g, spell(g)) for g in goals]))
        return trials

    def attended(self) -> list[Session]:
        """The sessions without those whom the study file lists as opted out."""
        kept = (
            one._replace(participants=tuple(code for code in one.participants if code not in self.opted_out))
            for one in self.sessions.values()
        )
        return [one for one in kept if one.participants]

    def notes(self) -> list[str]:
        count = len(self.orders)
        return [
            f"{name} has {site.sessions} sessions. It is fully balanced at a multiple of {count}."
            for name, site in self.file.sites.items()
            if site.sessions % count
        ]

    def slots(self, without: Collection[str] = ()) -> pl.DataFrame:
        """A row for each participant and scored trial."""
        rows = [
            (one.site, one.name, code, number, condition)
            for code, one in self.session_of.items()
            if code not in without
            for number, condition in enumerate(one.order, 1)
        ]
        text = pl.String
        schema = {"site": text, "session": text, "participant": text, "trial": pl.Int64, "condition": text}
        return pl.DataFrame(rows, schema=schema, orient="row")

    def _steered(self, site: str) -> RobotTable | None:
        scenario = self._scenarios[site]
        return scenario.robot if scenario and scenario.robot and scenario.robot.steered else None

    def _scenario(self, name: str, site: Site) -> ScenarioTable | None:
        if site.scenario is None:
            return None
        source = site.scenario if site.scenario in built_in_names() else self.path.parent / site.scenario
        with within(f"sites.{name}"):
            tables = tables_of(read_tables(scenario_text(source), site.variant))
            if self.file.goals and not (tables.robot and tables.robot.tour):
                raise AlongsideError(
                    "goals does not apply, as the scenario has no [robot.tour]. Leave it out."
                )
        return tables

    def _sessions(self, name: str) -> Iterator[Session]:
        site = self.file.sites[name]
        for number in site.orders.keys() - map(str, range(1, site.sessions + 1)):
            raise AlongsideError(
                f"sites.{name}.orders.{number} is no session. Count from 1 to {site.sessions}."
            )
        groups = len(self.design.groups)
        for index in range(site.sessions):
            # Permuted blocks: each run of as many sessions as there are groups has one of each, at random.
            block, place = divmod(index, groups)
            draw = np.random.default_rng([self.file.seed, zlib.crc32(name.encode()), block])
            planned = self.orders[(block * groups + draw.permutation(groups)[place]) % len(self.orders)]
            order = tuple(self.design.name(one) or "" for one in site.orders.get(str(index + 1), planned))
            if sorted(order) not in map(sorted, self.design.groups):
                of = " of one group" * (groups > 1)
                raise AlongsideError(f"sites.{name}.orders.{index + 1} must list each condition{of} once.")
            session = f"{name}-{index + 1}"
            yield Session(
                session, name, tuple(session + c for c in ascii_lowercase[: self.file.group_size]), order
            )

    def _spellings(self, sessions: list[Session]) -> Iterator[tuple[str, str]]:
        for name, site in self.file.sites.items():
            codes = [code for one in sessions if one.site == name for code in one.participants]
            yield from zip(codes, codes, strict=True)
            yield from zip(site.ids, codes, strict=False)

    def _named(self, place: int, name: str) -> tuple[str, ...]:
        if code := self.participant(name):
            return (code,)
        if session := self.session(name):
            return session.participants
        raise AlongsideError(f"Entry {place} of opted_out is no participant or session. Fix its spelling.")
