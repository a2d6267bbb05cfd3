"""From the options of `alongside run` to the controllers that it compares."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from alongside.cli.output import note
from alongside.errors import AlongsideError

if TYPE_CHECKING:
    from alongside.simulate.controllers import ControllerFactory
    from alongside.simulate.scenario import Scenario

Names = list[str] | None


def choose_controllers(
    scenario: "Scenario",
    predictors: Names,
    controllers: Names,
    orca: bool,
    preset: str | None,
    changes: dict[str, Any],
    costs: Names,
) -> dict[str, "ControllerFactory"]:
    from alongside.plan.settings_file import load_settings
    from alongside.simulate import Orca, WithPlanner
    from alongside.simulate.controller_choice import checked, load_controller, split_parameters
    from alongside.simulate.experiment import impossible_settings

    controllers = controllers or []
    named = [load_controller(name) for name in controllers]
    parameters, changes = split_parameters(changes, named)
    of_planner = {"preset": preset, "set": changes, "cost": costs}
    if not scenario.steered:
        options = {"predictor": predictors, "controller": controllers, "orca": orca} | of_planner
        for name in filter(options.get, options):
            raise AlongsideError(f"--{name} does not apply, as there is no robot to steer. Leave it out.")
        return {}
    predictors = predictors or ([] if controllers else [str(WithPlanner().predictor)])
    if not predictors:
        for name in filter(of_planner.get, of_planner):
            raise AlongsideError(f"--{name} is for the planner. Leave it out, or add a --predictor.")
    if len({*predictors, *controllers}) < len(predictors) + len(controllers):
        raise AlongsideError("A --predictor or --controller is named twice. Name each once.")
    if orca and "orca" in controllers:
        raise AlongsideError(f"--orca is called orca too. In its place, write --controller {Orca.name}.")
    find_own_modules((*predictors, *(one.name for one in named), *(costs or ())))

    settings = load_settings(preset or "default").changed(changes)
    for problem, change in impossible_settings(scenario, settings) if predictors else ():
        note(f"{problem}. Add --set {change}")
    chosen: dict[str, ControllerFactory] = {
        name: WithPlanner(name, settings, costs or ()) for name in predictors
    }
    chosen |= dict(zip(controllers, map(checked, named, parameters), strict=True))
    return chosen | {"orca": Orca()} if orca else chosen


def find_own_modules(names: Iterable[str]) -> None:
    """Add the working directory to `sys.path` if any name is a module:Class, so that it can be imported."""
    if any(":" in name for name in names):
        sys.path.append(str(Path.cwd()))
