"""From a name or a file to checked tables."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from alongside.errors import AlongsideError, suggestion, within
from alongside.files.atomic import PathLike
from alongside.files.toml_file import parse_toml, toml_text
from alongside.files.toml_table import UnknownKeyError
from alongside.files.validation import as_typed, cause_of
from alongside.simulate.scenarios.tables import ScenarioTable
from alongside.simulate.scenarios.varying import drawn

BUILT_IN = Path(__file__).with_name("built_in")
IN_CODE = ("crossing", "busy-square", "replay")  # which follow published protocols to the letter


def built_in_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.toml"))


def plain_name(scenario: object) -> str:
    """The name in a built-in scenario's spelling. It is empty for a path."""
    return scenario.lower().replace("_", "-") if isinstance(scenario, str) else ""


def find(scenario: PathLike) -> Path:
    if isinstance(scenario, str):
        name = plain_name(scenario)
        if name in built_in_names():
            return BUILT_IN / f"{name}.toml"
        if name in IN_CODE:
            raise AlongsideError(f"{name} is a fixed protocol, and has no TOML file.")
    elif not isinstance(scenario, os.PathLike):
        raise AlongsideError(f"A scenario is given by its name or its file, not by {scenario!r:.80}.")
    if not Path(scenario).is_file():
        hint = suggestion(str(scenario), [*built_in_names(), *IN_CODE])
        raise AlongsideError(f"{scenario} is neither a built-in scenario nor a file. {hint}")
    return Path(scenario)


def scenario_text(scenario: PathLike) -> str:
    """The TOML of a built-in scenario or a file."""
    return toml_text(find(scenario))


def read_tables(text: str, variants: Sequence[str]) -> dict[str, Any]:
    """The file's tables, unchecked, with the variants applied in turn."""
    written = parse_toml(text)
    known = written.get("variants", {})
    if not isinstance(known, dict) or not all(isinstance(changes, dict) for changes in known.values()):
        raise AlongsideError("Write each variant as a table, headed [variants.NAME].")
    written.pop("variants", None)
    for table in (written, *known.values()):
        if "sensing" in table and not isinstance(table["sensing"], dict) and table["sensing"] is not False:
            table["sensing"] = {"preset": table["sensing"]}
    by_name = {name.lower(): changes for name, changes in known.items()}
    chosen = written
    for name in variants:
        if name.lower() not in by_name:
            raise AlongsideError(f"There is no variant {name!r}. {suggestion(name, known)}")
        chosen = _merged(chosen, by_name[name.lower()])
    robot = chosen.get("robot")
    if variants and not (isinstance(robot, dict) and robot.keys() & {"goal", "goals", "tour"}):
        # A variant that takes the robot or its goal away need not remove what the file says of them too.
        idle = ["sensing"] if robot else ["sensing", "ignore_robot"]
        chosen = {key: one for key, one in chosen.items() if key not in idle or one is not written.get(key)}
    tables_of(chosen)
    for name, changes in known.items():  # an unused variant may rely on another, but its keys must exist
        with within(f"variants.{name}"):
            _checked(_merged(written, changes, keep=True) | {"vary": {}}, only=UnknownKeyError)
    return chosen


def tables_of(written: dict[str, Any], seed: int | None = None) -> ScenarioTable:
    """The checked tables, with the numbers of `[vary]` drawn for this seed."""
    tables: ScenarioTable = _checked(drawn(written, seed))
    return tables


def entry_name(index: int, name: object) -> str:
    return f"people {index + 1}" + (f" ({name})" if isinstance(name, str) else "")


def _merged(table: dict[str, Any], changes: dict[str, Any], keep: bool = False) -> dict[str, Any]:
    """Tables are merged, other values are replaced, and false removes a key, unless `keep` is set."""
    merged = dict(table)
    for key, value in changes.items():
        if key == "sensing" and isinstance(value, dict):  # here false is a value, and a preset starts anew
            earlier = merged.get(key)
            merged[key] = earlier | value if isinstance(earlier, dict) and "preset" not in value else value
        elif isinstance(value, dict) and isinstance(merged.get(key), dict):
            merged[key] = _merged(merged[key], value, keep)
        elif value is False and not keep:
            merged.pop(key, None)
        else:
            merged[key] = value
    return merged


def _checked(written: dict[str, Any], only: type[Exception] | None = None) -> Any:
    places = written.get("places")
    try:
        return ScenarioTable.model_validate(
            written, context={"places": places if isinstance(places, dict) else {}}
        )
    except ValidationError as error:
        for fault in error.errors():
            if only is None or isinstance(cause_of(fault), only):
                raise AlongsideError(_explained(written, fault)) from None
    return None


def _explained(written: dict[str, Any], fault: ErrorDetails) -> str:
    """The error's message, which gives the name of an entry of people as well as its number."""
    match fault["loc"]:
        case ("people", int(index), *keys):
            entry = written["people"][index]
            name = entry_name(index, entry.get("name") if isinstance(entry, dict) else None)
            return f"{name}: {as_typed({**fault, 'loc': tuple(keys)})}"
    return as_typed(fault)
