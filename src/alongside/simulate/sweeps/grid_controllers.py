"""A sweep's controllers: the planner with each predictor, preset and combination of settings, and others."""

import itertools
import math
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from alongside import plugins
from alongside.errors import AlongsideError, within
from alongside.files.model_names import is_model_path, model_in
from alongside.forces import load_forces
from alongside.plan import Settings
from alongside.plan.settings_file import load_settings
from alongside.predict import BUILT_IN, Predictor, load_predictor
from alongside.simulate.controller_choice import checked, load_controller, split_parameters
from alongside.simulate.controllers import Controller, ControllerFactory, Orca, WithController, WithPlanner
from alongside.simulate.scenario import Case
from alongside.simulate.sweeps import digests
from alongside.simulate.sweeps.tables import SweepTable

Axes = dict[str, list[Any]]


@dataclass(frozen=True)
class GridController:
    label: str
    values: dict[str, Any]  # its value on each axis
    controller: ControllerFactory
    identity: object  # all that decides its commands, apart from code; it goes into the cell's digest
    modules: list[str]  # the user's own that it runs


@dataclass(frozen=True)
class _WithForces(WithPlanner):
    """A planner that carries the file of the setting `forces`, which a remote worker may not have."""

    content: bytes = b""

    def start(self, case: Case) -> Controller:
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, Path(self.settings.forces).name)).write_bytes(self.content)
            return WithPlanner.start(replace(self, settings=replace(self.settings, forces=str(file))), case)


def count_controllers(table: SweepTable, folder: Path) -> int:
    """How many controllers the file asks for, without creating them."""
    _, parameters, settings = _controllers(table, folder)
    sizes = [math.prod(map(len, axes.values())) for axes in (settings, *parameters)]
    return len(_predictors(table)) * len(table.presets) * sizes[0] + sum(sizes[1:])


def grid_controllers(table: SweepTable, folder: Path) -> Iterator[GridController]:
    controllers, parameters, settings = _controllers(table, folder)
    if any(":" in name for name in (*table.predictors, *table.costs, *(one.name for one in controllers))):
        add_to_import_path(folder.resolve())
    yield from _planners(table, settings, folder)
    for name, controller, axes in zip(table.controllers, controllers, parameters, strict=True):
        for changes, varied in _combinations(axes):
            with within("controllers"):
                controller = checked(controller, changes)
            module = digests.module_of(controller.name, "alongside.controllers")
            yield GridController(
                label=", ".join([name, *(one.removeprefix(f"{controller.name}.") for one in varied)]),
                values=changes,
                controller=controller,
                identity=_as_floats(controller.describe()),
                modules=[module] if module else [],
            )


def add_to_import_path(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _predictors(table: SweepTable) -> list[str]:
    return table.predictors or ([] if table.controllers else [str(WithPlanner().predictor)])


def _controllers(table: SweepTable, folder: Path) -> tuple[list[WithController | Orca], list[Axes], Axes]:
    """The controllers other than the planner, each one's parameter axes, and the planner's axes."""
    with within("controllers"):
        controllers = [load_controller(name, folder) for name in table.controllers]
    with within("settings"):
        parameters, settings = split_parameters(table.controller_settings, controllers)
        if settings and not _predictors(table):
            raise AlongsideError(
                f"{next(iter(settings))} is for the planner, and there are no predictors. Name a "
                f'controller\'s parameter as "{controllers[0].name}".NAME.'
            )
    return controllers, parameters, settings


def _combinations(axes: Axes) -> Iterator[tuple[dict[str, Any], list[str]]]:
    """Each combination of the axes' values, and "name=value" for the axes that have several."""
    for chosen in itertools.product(*axes.values()):
        changes = dict(zip(axes, chosen, strict=True))
        yield changes, [f"{key}={_format(value)}" for key, value in changes.items() if axes[key][1:]]


def _planners(table: SweepTable, axes: Axes, folder: Path) -> Iterator[GridController]:
    with within("presets"):
        presets = dict(_preset(name, folder) for name in table.presets)
    with within("costs"):
        for name in table.costs:
            plugins.find(name, noun="cost term", group="alongside.costs", built_in={})
    of_costs = [digests.module_of(name, "alongside.costs") for name in table.costs]
    for name in _predictors(table):
        with within("predictors"):
            predictor, identity, module = _predictor(name, folder)
        for preset, (changes, varied) in itertools.product(presets, _combinations(axes)):
            with within("settings"):
                located = {"forces": model_in(folder, changes["forces"])} if "forces" in changes else {}
                planner, forces = _planner(predictor, presets[preset].changed(changes | located), table.costs)
            yield GridController(
                label=", ".join([name, *[preset] * (len(presets) > 1), *varied]),
                values={"predictor": name, "preset": preset} | changes,
                controller=planner,
                identity=[identity, _as_floats(planner.settings.flat() | {"forces": forces}), table.costs],
                modules=list(filter(None, [module, *of_costs])),
            )


def _as_floats(values: dict[str, Any]) -> dict[str, Any]:
    """So that 1 and 1.0 are the same cell."""
    return {key: float(one) if type(one) is int else one for key, one in values.items()}


def _preset(name: str, folder: Path) -> tuple[str, Settings]:
    if name.lower().endswith(".toml"):
        return name, load_settings(folder / name)
    return name.lower(), load_settings(name.lower())


def _planner(predictor: str | Predictor, settings: Settings, costs: list[str]) -> tuple[WithPlanner, str]:
    """The planner, and the name or digest of its force model."""
    if not is_model_path(settings.forces):
        return WithPlanner(predictor, settings, costs, threads=1), settings.forces
    load_forces(settings.forces)
    content = Path(settings.forces).read_bytes()
    return _WithForces(predictor, settings, costs, threads=1, content=content), digests.of_bytes([content])


def _predictor(name: str, folder: Path) -> tuple[str | Predictor, str, str | None]:
    """The predictor, its name or digest, and its module. A model's file is loaded, for remote workers."""
    path = folder / name
    if name in BUILT_IN:
        return name, name, None
    if is_model_path(name) or path.is_file():
        return load_predictor(path), digests.of_bytes([path.read_bytes()]), None
    load_predictor(name)
    return name, name, digests.module_of(name, "alongside.predictors")


def _format(value: object) -> str:
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)
