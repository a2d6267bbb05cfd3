"""The tables of a sweep's file. docs/sweeps.md says what each key means."""

# ruff: noqa: RUF012 (Pydantic copies mutable defaults)

from collections.abc import Sequence
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Field, PlainValidator

from alongside.checks import check_count
from alongside.errors import AlongsideError, within
from alongside.files.toml_file import dotted, or_none
from alongside.files.toml_table import TomlTable
from alongside.simulate.robot_changes import is_of_robot
from alongside.simulate.scenario import checked_seeds
from alongside.simulate.scenarios.changes import is_of_scenario
from alongside.simulate.scenarios.reading import plain_name

Item = TypeVar("Item")


def _several(given: Any) -> list[Any]:
    if given == []:
        raise AlongsideError("The list is empty. Give one value or more, or leave it out.")
    return given if isinstance(given, list) else [given]


def _is_of_scenario(name: str) -> bool:
    return is_of_scenario(name) or is_of_robot(name)


def parse_seeds(given: Any) -> Sequence[int]:
    if isinstance(given, list):
        for seed in _several(given):
            check_count("A seed", seed, 0, 2**32 - 1)
        if len(set(given)) < len(given):
            raise AlongsideError("A seed is listed twice. Give each once.")
        return sorted(given)
    span = given if isinstance(given, dict) else {"first": 0, "count": given}
    if span.keys() != {"first", "count"} or any(type(number) is not int for number in span.values()):
        raise AlongsideError("Write a count, a list, or {first = 1000, count = 500}.")
    return checked_seeds(span["first"], span["count"])


def parse_axes(given: Any) -> dict[str, list[Any]]:
    if not isinstance(given, dict):
        raise AlongsideError("Write a table, headed [settings].")
    axes = dict[str, list[Any]]()
    for name, values in dotted(given):
        with within(name):
            if name in axes:
                raise AlongsideError("It is set twice. Give its values in one list.")
            axes[name] = list(map(or_none, _several(values)))
    return axes


Several = Annotated[list[Item], BeforeValidator(_several)]
Seeds = Annotated[Sequence[int] | None, PlainValidator(parse_seeds)]


class EntryTable(TomlTable):
    """One entry of `scenarios`."""

    name: str
    label: str | None = Field(None, min_length=1)
    seeds: Seeds = None
    variant: Several[Several[str]] = []
    model: Several[str] = []
    people: Several[int] = []
    sensing: Several[str | dict[str, Any]] = []
    ignore_robot: Several[float] = []
    data: Several[str] = []
    options: dict[str, Any] = {}
    cases: int | None = Field(None, ge=1)

    def check(self) -> None:
        keys = {"crossing": {"people"}, "busy-square": {"people"}, "replay": {"data", "options", "cases"}}
        own = keys.get(plain_name(self.name), {"variant", "model", "ignore_robot"})
        self.refuse(self.model_fields_set - own - {"name", "label", "seeds", "sensing"}, self.name)
        if "data" in own and not self.data:
            raise AlongsideError('replay needs a recorded crowd. Write {name = "replay", data = "FILE"}.')


Entry = Annotated[
    EntryTable, BeforeValidator(lambda given: given if isinstance(given, dict) else {"name": given})
]


class SweepTable(TomlTable):
    scenarios: Several[Entry]
    seeds: Seeds = None
    sensing: Several[str | dict[str, Any]] = []
    predictors: Several[str] = []
    controllers: Several[str] = []
    presets: Several[str] = ["default"]
    costs: Several[str] = []
    settings: Annotated[dict[str, list[Any]], PlainValidator(parse_axes)] = {}

    @property
    def controller_settings(self) -> dict[str, list[Any]]:
        """The axes that are for the planner or another controller, and not for the scenario."""
        return {name: values for name, values in self.settings.items() if not _is_of_scenario(name)}

    def axes_of(self, entry: EntryTable) -> dict[str, list[Any]]:
        """An entry's lists of robots, sensing and people who ignore the robot. Its own replace the file's."""
        axes = {name: values for name, values in self.settings.items() if _is_of_scenario(name)}
        own: dict[str, list[Any]] = {
            "sensing": entry.sensing or self.sensing,
            "ignore_robot": entry.ignore_robot,
        }
        own = {name: values for name, values in own.items() if values}
        return own | axes | own  # the entry's own axes come first in the order, and override

    def check(self) -> None:
        if self.controllers and not self.predictors:
            self.refuse(["presets", "costs"], "controllers, and there are no predictors")
        if self.sensing and "sensing" in self.settings:
            raise AlongsideError("sensing is given twice. Leave out the one under [settings].")
        for key in ("seeds", "sensing"):
            if all(getattr(entry, key) for entry in self.scenarios):
                self.refuse([key], "scenarios that all have their own")
