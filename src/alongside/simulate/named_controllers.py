"""From a controller's name or file, and its parameters, to the object that steers."""

import copy
import inspect
import json
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from alongside import plugins
from alongside.errors import AlongsideError, suggestion, within
from alongside.files.atomic import new_file
from alongside.files.toml_file import NONE, or_none, read_toml
from alongside.simulate.baselines import BASELINES, BaselineController

STEP_ARGUMENTS = ("time", "pose", "goal", "people", "seen_at", "velocity", "goal_yaw")  # not parameters
PLAIN_TYPES = (bool, int, float, str, type(None))
VERSION = 1  # of a controller's file


def create_controller(controller: Any, parameters: Mapping[str, Any]) -> Any:
    """A new controller. Parameters are a class's or function's keywords, or an object's attributes."""
    found, known = _find(controller), default_parameters(controller) if parameters else {}
    for name in parameters.keys() - known:
        remedy = suggestion(name, known) if known else "Make it a keyword argument, with a default."
        raise AlongsideError(f"The controller has no parameter {name!r}. {remedy}")
    if isinstance(controller, str) and controller in BASELINES:
        return BaselineController(found.checked(dict(parameters)))
    if isinstance(controller, str) and plugins.is_factory(found, controller, "controller"):
        return copy.deepcopy(found(**parameters))
    if inspect.isroutine(found) and parameters:
        return partial(copy.deepcopy(found), **parameters)
    own = copy.deepcopy(found)
    for name, value in parameters.items():
        setattr(own, name, value)
    return own


def default_parameters(controller: Any) -> dict[str, Any]:
    found = _find(controller)
    if isinstance(controller, str) and controller in BASELINES:
        return dict(found())
    if isinstance(found, type) or inspect.isroutine(found):
        try:
            taken = inspect.signature(found).parameters.values()
        except ValueError:  # compiled code may have no signature
            return {}
        step_arguments = () if isinstance(found, type) else STEP_ARGUMENTS
        return {
            one.name: one.default
            for one in taken
            if one.default is not one.empty and one.name not in step_arguments
        }
    values = {**vars(type(found)), **getattr(found, "__dict__", {})}
    return {
        name: one for name, one in values.items() if isinstance(one, PLAIN_TYPES) and not name.startswith("_")
    }


def read_controller(path: Path) -> tuple[str, dict[str, Any]]:
    """The name and the parameters in a file that `write_controller` wrote."""
    written = read_toml(path)
    version, name = written.pop("version", VERSION), written.pop("controller", None)
    with within(path):
        if not isinstance(name, str):
            raise AlongsideError('It names no controller. Add controller = "dwa", or give it as a preset.')
        if version != VERSION:
            raise AlongsideError(
                f"It has format version {version}, and {VERSION} is known. Upgrade alongside."
            )
    return name, {key: or_none(value) for key, value in written.items()}


def write_controller(name: str, parameters: Mapping[str, Any], path: Path, remarks: Iterable[str]) -> None:
    lines = ["# " + "".join(c if c.isprintable() else " " for c in remark) for remark in remarks]
    for key, value in {"version": VERSION, "controller": name, **parameters}.items():
        lines.append(f"{key} = {json.dumps(NONE if value is None else value, ensure_ascii=False)}")
    with new_file(path, force=True) as scratch:
        scratch.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _find(controller: Any) -> Any:
    if not isinstance(controller, str):
        return controller
    return plugins.find(controller, noun="controller", group="alongside.controllers", built_in=BASELINES)
