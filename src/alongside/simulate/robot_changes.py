"""Changing a scenario's robot, as asked for by `robot.max_speed=0.5` in `--set` or in a sweep."""

from collections.abc import Mapping
from dataclasses import fields, replace
from functools import partial
from typing import Any, cast

from pydantic import ValidationError

from alongside.errors import AlongsideError, within
from alongside.files.atomic import PathLike
from alongside.files.toml_file import dotted, or_none
from alongside.files.toml_table import UnknownKeyError
from alongside.files.validation import as_typed
from alongside.simulate.scenario import Case, Scenario, Seeded
from alongside.simulate.scenarios.loading import CaseBuilder
from alongside.simulate.scenarios.reading import find
from alongside.simulate.scenarios.tables import ScenarioTable
from alongside.world.robot import Robot

KEYS = [field.name for field in fields(Robot)]


def is_of_robot(name: str) -> bool:
    return name.partition(".")[0] == "robot"


def split_robot(changes: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The robot's new values, from names such as "robot.radius" or a table "robot"; and the other changes."""
    own = dotted({name: value for name, value in changes.items() if is_of_robot(name)})
    robot = {name.removeprefix("robot."): or_none(value) for name, value in own}
    with within("robot"):
        for key in robot.keys() - KEYS:
            raise UnknownKeyError(key, KEYS)
    return robot, {name: value for name, value in changes.items() if not is_of_robot(name)}


def with_robot(
    scenario: Scenario, robot: Mapping[str, Any], file: PathLike = "", model: PathLike | None = None
) -> Scenario:
    """`file` and `model` are those that `load_scenario` was given, if the scenario is from a file."""
    if not robot:
        return scenario
    if not scenario.steered:
        raise AlongsideError(f"robot.{next(iter(robot))} does not apply, as there is no robot to steer.")
    protocol: dict[str, Any] = scenario.protocol | {"robot": dict(robot)}
    cases = scenario.cases
    seeds = range(protocol["seed"], protocol["seed"] + len(cases))
    if "file" in protocol:  # people react to the robot's size, and its route depends on it
        protocol["file"] = written = protocol["file"] | {"robot": protocol["file"]["robot"] | robot}
        try:
            tables = ScenarioTable.model_validate(written, context={"places": written.get("places", {})})
        except ValidationError as error:
            raise AlongsideError(as_typed(error.errors()[0])) from None
        options = cast(Case, cases[0]).sensing, protocol.get("ignore_robot")
        of_seed = CaseBuilder(str(file), tables, find(file).parent, model, *options).case
        cases = Seeded(of_seed, seeds)
    elif robot.keys() & {"radius", "footprint"}:
        raise AlongsideError(
            f"The protocol of {scenario.name} fixes the robot's size. Change only its motion."
        )
    else:
        with within("robot"):
            changed = replace(cast(Case, cases[0]).robot, **robot)
        if isinstance(cases, Seeded):
            cases = Seeded(partial(_of_seed, cases, changed), seeds)
        else:
            cases = [replace(cast(Case, case), robot=changed) for case in cases]
    values = ", ".join(f"{key} = {value}" for key, value in robot.items())
    return Scenario(scenario.name, f"{scenario.description} Here the robot has {values}.", protocol, cases)


def _of_seed(cases: Seeded[Case], robot: Robot, seed: int) -> Case:
    return replace(cases.of_seed(seed), robot=robot)
