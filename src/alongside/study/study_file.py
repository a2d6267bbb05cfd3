"""The TOML file that describes a study."""

# ruff: noqa: RUF012 (Pydantic copies defaults)

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Field, PlainValidator

from alongside.errors import AlongsideError, within
from alongside.files.toml_file import read_toml
from alongside.files.toml_table import TomlTable
from alongside.simulate.scenarios.values import StatedRobot
from alongside.study.names import PRACTICE, plain

Checked = TypeVar("Checked", bound=TomlTable)

MOST_SESSIONS = 10_000  # at all sites together


def _coerced(change: Callable[[Any], Any], *kinds: type) -> BeforeValidator:
    return BeforeValidator(lambda given: change(given) if type(given) in kinds else given)


def _lowest_answer(given: Any) -> int:
    if type(given) is not int or given not in (0, 1):
        raise AlongsideError("State whether the lowest answer is 0 or 1, as in starts_at = 1.")
    return given


Text = Annotated[str, _coerced(str, int)]
Name = Annotated[Text, Field(pattern=r"\S", max_length=100)]
Texts = Annotated[list[Text], _coerced(lambda one: [one], str, int)]


class Site(TomlTable):
    sessions: int = Field(ge=1, le=MOST_SESSIONS)
    scenario: str | None = None
    variant: Texts = []
    robot: StatedRobot | None = None
    ids: list[Name] = []  # the lab's own, in the order of the schedule
    orders: dict[str, list[Name]] = {}  # by session number, where the schedule was not followed


class Scale(TomlTable):
    """How a questionnaire's answers were numbered."""

    starts_at: Annotated[int, PlainValidator(_lowest_answer)] = Field(-1, validate_default=True)
    step: int = Field(1, ge=1, le=100)
    high_end: dict[str, str] = {}  # by item: what the highest number means
    labels: dict[str, int] = {}  # the numbers of answers that are only words


class Use(Scale):
    file: str | None = None
    include: Texts = []  # optional subscales


class Consent(TomlTable):
    column: str
    agree: Texts = Field(min_length=1)
    sites: Texts | None = None  # where it was asked; by default at all


class Constant(TomlTable):
    all: Text


Origin = str | list[Text] | Constant | None  # a column, a value for each response, or one for all


class Responses(TomlTable):
    file: str
    sheet: str | None = None
    participant: Origin = "participant"
    condition: Origin = None
    trial: Origin = None
    wide: str | None = None
    item: str | None = None
    answer: str | None = None
    columns: dict[str, Texts] = {}
    comments: Texts | None = None
    demographics: Annotated[
        dict[str, str], _coerced(lambda names: {n: n for n in map(str, names)}, list)
    ] = {}
    consent: Annotated[list[Consent], _coerced(lambda one: [one], dict)] = []
    not_consent: Texts = []  # columns that only seem to be about it
    missing: Texts = []
    ignore_rows: list[int] = []
    questionnaires: Texts | None = None
    scales: dict[str, Scale] = {}

    def check(self) -> None:
        if (self.item is None) != (self.answer is None):
            raise AlongsideError("A table with one answer in each row needs both item and answer.")
        for name in self.scales.keys() - self.questionnaires if self.questionnaires is not None else ():
            raise AlongsideError(f"scales.{name} does not apply, as questionnaires lacks it. Leave it out.")
        if self.wide is None:
            return
        self.refuse(["condition", "trial"], "a wide table, whose columns say which trial they are of")
        marks = [self.wide.count(mark) for mark in ("{item}", "{trial}", "{condition}")]
        if self.wide not in ("trial", "condition") and marks not in ([1, 1, 0], [1, 0, 1]):
            raise AlongsideError(
                'wide must be "trial", "condition" or a pattern such as "{trial}_{item}" or '
                '"{item}_{condition}".'
            )


class Trials(TomlTable):
    path: str
    site: str | None = None
    session: Name | None = None
    condition: Name | None = None
    options: dict[str, Any] = {}


class StudyFile(TomlTable):
    title: str = "User study"
    synthetic: bool = False
    seed: int = Field(0, ge=0, lt=2**32)
    conditions: list[Name] = Field(min_length=2, max_length=24)
    aliases: dict[str, Name] = {}
    group_size: int = Field(2, ge=1, le=8)
    practice: bool = True
    followed_schedule: bool = False  # vouches for the order of trials where the answers do not give it
    goals: int | None = Field(None, ge=1, le=1000)
    sites: dict[Name, Site] = Field(min_length=1, max_length=100)
    opted_out: list[Name] = []
    redact: Texts = []
    questionnaires: dict[str, Use] = {}
    responses: list[Responses] = []
    trials: list[Trials] = []

    def check(self) -> None:
        if sum(site.sessions for site in self.sites.values()) > MOST_SESSIONS:
            raise AlongsideError(
                f"The sites have over {MOST_SESSIONS:,} sessions, the limit. Lower sessions."
            )
        if PRACTICE in map(plain, self.conditions):
            raise AlongsideError("The practice trial is no condition. It is added unless practice = false.")
        for name in set(self.aliases.values()) - set(self.conditions):
            raise AlongsideError(
                f"aliases: {name!r} is none of the conditions. Write OTHER_NAME = CONDITION."
            )
        if self.goals and not any(site.scenario for site in self.sites.values()):
            raise AlongsideError('goals needs a site with a scenario, such as scenario = "towers".')
        asked_at = (site for source in self.responses for one in source.consent for site in one.sites or ())
        for name in set(asked_at) - self.sites.keys():
            raise AlongsideError(f"consent.sites: {name!r} is none of {', '.join(self.sites)}.")
        for name, site in self.sites.items():
            if site.scenario is None and site.variant:
                raise AlongsideError(f"sites.{name}: variant needs a scenario. Add one, or leave it out.")
            if len(site.ids) > site.sessions * self.group_size:
                raise AlongsideError(f"sites.{name} has more ids than participants. Raise sessions.")


def read_checked(path: Path, kind: type[Checked]) -> Checked:
    """The message quotes no value, which might be someone's name."""
    written = read_toml(path)
    with within(path):
        return kind.checked(written, quote=False)
