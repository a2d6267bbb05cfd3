"""The TOML file that describes a study."""

# ruff: noqa: RUF012 (Pydantic copies defaults)

from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, Field, PlainValidator, ValidationInfo, field_validator

from alongside.errors import AlongsideError, within
from alongside.files.toml_file import read_toml
from alongside.files.toml_table import TomlTable
from alongside.simulate.scenarios.values import StatedRobot
from alongside.study.design import CONDITION, JOINT
from alongside.study.names import PRACTICE, plain

Checked = TypeVar("Checked", bound=TomlTable)

MOST_SESSIONS = 10_000  # at all sites together
MOST_CONDITIONS, LARGEST_GROUP = 24, 8
SLOT = ("site", "session", "participant", "trial", CONDITION)  # the columns that say what a row is of


def _coerced(change: Callable[[Any], Any], *kinds: type) -> BeforeValidator:
    return BeforeValidator(lambda given: change(given) if type(given) in kinds else given)


def _lowest_answer(given: Any) -> int:
    if type(given) is not int or abs(given) > 1000:
        raise AlongsideError("State the lowest answer, such as -2, 0 or 1, as in starts_at = 1.")
    return given


Text = Annotated[str, _coerced(str, int)]
Name = Annotated[Text, Field(pattern=r"\S", max_length=100)]
Texts = Annotated[list[Text], _coerced(lambda one: [one], str, int)]


class Site(TomlTable):
    sessions: int = Field(default=0, ge=1, le=MOST_SESSIONS)  # 0 where the responses say who took part
    scenario: str | None = None
    variant: Texts = []
    robot: StatedRobot | None = None
    ids: list[Name] = []  # the lab's own, in the order of the schedule
    orders: dict[str, list[Name]] = {}  # by session number, where the schedule was not followed


class Scale(TomlTable):
    """How a questionnaire's answers were numbered."""

    starts_at: Annotated[int, PlainValidator(_lowest_answer)] = Field(None, validate_default=True)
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
    factors: dict[str, Origin] = {}
    order: Texts = []  # a column that lists the conditions as they came, or one for each trial
    session: Origin = None
    site: Origin = None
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
        self.refuse(["trial"], "a wide table, whose columns say which trial they are of")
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
    factors: dict[Name, Annotated[list[Name], Field(min_length=2, max_length=12)]] = Field({}, max_length=3)
    conditions: list[Name] = Field([], validate_default=True)
    between: Texts = []  # the factors of which each participant meets one level
    test: Literal["model", "ranks"] = "model"  # which the summary and the charts go by
    aliases: dict[str, Name] = {}
    practice: bool = True
    followed_schedule: bool = False  # vouches for the order of trials where the answers do not give it
    goals: int | None = Field(None, ge=1, le=1000)
    sites: dict[Name, Site] = Field({"lab": Site()}, min_length=1, max_length=100)
    group_size: int = Field(None, ge=1, le=LARGEST_GROUP, validate_default=True)
    opted_out: list[Name] = []
    redact: Texts = []
    questionnaires: dict[str, Use] = {}
    responses: list[Responses] = []
    trials: list[Trials] = []

    @field_validator("conditions")
    @classmethod
    def _crossed(cls, listed: list[str], info: ValidationInfo) -> list[str]:
        if bool(factors := info.data.get("factors")) == bool(listed):
            raise AlongsideError(
                'Give either conditions = ["A", "B"], or factors.NAME = ["A", "B"] for each.'
            )
        names = [JOINT.join(cell) for cell in product(*factors.values())] if factors else listed
        if not 2 <= len(names) <= MOST_CONDITIONS:
            raise AlongsideError(f"A study has 2 to {MOST_CONDITIONS} conditions, not {len(names)}.")
        for name in (name for name in names if names.count(name) > 1):
            raise AlongsideError(f"The condition {name!r} is listed twice. List each once.")
        return names

    @field_validator("group_size", mode="before")
    @classmethod
    def _pairs_if_planned(cls, given: object, info: ValidationInfo) -> object:
        is_planned = any(site.sessions for site in info.data.get("sites", {}).values())
        return (2 if is_planned else 1) if given is None else given

    @property
    def is_planned(self) -> bool:
        """Whether a schedule says who takes part, and in which order. If not, the responses do."""
        return any(site.sessions for site in self.sites.values())

    def check(self) -> None:
        self._check_design()
        if sum(site.sessions for site in self.sites.values()) > MOST_SESSIONS:
            raise AlongsideError(
                f"The sites have over {MOST_SESSIONS:,} sessions, the limit. Lower sessions."
            )
        if PRACTICE in map(plain, self.conditions):
            raise AlongsideError("The practice trial is no condition. It is added unless practice = false.")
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

    def _check_design(self) -> None:
        factors = list(self.factors) or [CONDITION]
        for name in (name for name in self.factors if plain(name) in SLOT):
            raise AlongsideError(f"factors: the name {name!r} is taken. Rename that factor.")
        for name in set(self.between) - set(factors):
            raise AlongsideError(f"between: {name!r} is no factor. Choose from: {', '.join(factors)}.")
        for source in self.responses:
            for name in source.factors.keys() - self.factors.keys():
                raise AlongsideError(f"responses: {name!r} is not under factors. Add it there.")
            if source.wide is not None and not self.between:
                source.refuse([CONDITION], "a wide table, whose columns say which trial they are of")
            if self.is_planned:
                source.refuse(["session", "site"], "a study with a number of sessions, whose ids say that")
            elif self.group_size > 1 and not any(one.session for one in self.responses):
                raise AlongsideError(
                    'Name the column that says who took part together, as in session = "Pair".'
                )
            elif len(self.sites) == 1:
                source.refuse(["site"], "a study that lists no two sites, as in sites = { a = {}, b = {} }")
        for name, site in self.sites.items():
            if self.is_planned and not site.sessions:
                raise AlongsideError(f"sites.{name} lacks sessions. State them at every site, or at none.")
            if not self.is_planned:
                site.refuse(["ids", "orders"], f"sites.{name}, which has no number of sessions")
        if not self.is_planned:
            self.refuse(["followed_schedule", "goals"], "a study without sites.NAME.sessions")


def read_checked(path: Path, kind: type[Checked]) -> Checked:
    """The message quotes no value, which might be someone's name."""
    written = read_toml(path)
    with within(path):
        return kind.checked(written, quote=False)
