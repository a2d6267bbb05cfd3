"""A sweep's controllers: the planner with each predictor, preset and combination of settings, and others."""

import itertools
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from alongside.errors import within
from alongside.files.model_names import is_model_path, model_in
from alongside.forces import load_forces
from alongside.plan import Settings
from alongside.plan.settings_file import load_settings
from alongside.predict import BUILT_IN, Predictor, load_predictor
from alongside.simulate.controllers import Contender, Controller, Orca, WithController, WithPlanner
from alongside.simulate.scenario import Case
from alongside.simulate.sweeps import digests
from alongside.simulate.sweeps.tables import SweepTable


@dataclass(frozen=True)
class Entrant:
    label: str
    values: dict[str, Any]  # its place in the grid
    contender: Contender
    identity: object  # what decides its commands, apart from code
    modules: list[str]  # the user's own that it runs


@dataclass(frozen=True)
class _WithForces(WithPlanner):
    """It carries the file that the setting `forces` names, which a worker may not see."""

    content: bytes = b""

    def start(self, case: Case) -> Controller:
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, Path(self.settings.forces).name)).write_bytes(self.content)
            return WithPlanner.start(replace(self, settings=replace(self.settings, forces=str(file))), case)


def predictors_of(table: SweepTable) -> list[str]:
    return table.predictors or ([] if table.controllers else [str(WithPlanner().predictor)])


def entrants_of(table: SweepTable, folder: Path) -> Iterator[Entrant]:
    with within("presets"):
        presets = dict(_preset(name, folder) for name in table.presets)
    of_costs = [digests.module_of(name, "alongside.costs") for name in table.costs]
    for name in predictors_of(table):
        with within("predictors"):
            predictor, identity, module = _predictor(name, folder)
        for preset, *chosen in itertools.product(presets, *table.settings.values()):
            changes = dict(zip(table.settings, chosen, strict=True))
            with within("settings"):
                located = {"forces": model_in(folder, changes["forces"])} if "forces" in changes else {}
                planner, forces = _planner(predictor, presets[preset].changed(changes | located), table.costs)
            varied = [f"{key}={_spell(value)}" for key, value in changes.items() if table.settings[key][1:]]
            flat = planner.settings.flat() | {"forces": forces}
            # So that 1 and 1.0 are the same cell.
            numbers = {key: float(one) if type(one) is int else one for key, one in flat.items()}
            yield Entrant(
                label=", ".join([name, *[preset] * (len(presets) > 1), *varied]),
                values={"predictor": name, "preset": preset} | changes,
                contender=planner,
                identity=[identity, numbers, table.costs],
                modules=list(filter(None, [module, *of_costs])),
            )
    for name in table.controllers:
        if name.lower() == "orca":
            yield Entrant("orca", {}, Orca(), "orca", [])
        else:
            module = digests.module_of(name, "alongside.controllers")
            yield Entrant(name, {}, WithController(name), name, [module] if module else [])


def _preset(name: str, folder: Path) -> tuple[str, Settings]:
    if name.lower().endswith(".toml"):
        return name, load_settings(folder / name)
    return name.lower(), load_settings(name.lower())


def _planner(predictor: str | Predictor, settings: Settings, costs: list[str]) -> tuple[WithPlanner, str]:
    """With what identifies its forces."""
    if not is_model_path(settings.forces):
        return WithPlanner(predictor, settings, costs, threads=1), settings.forces
    load_forces(settings.forces)
    content = Path(settings.forces).read_bytes()
    return _WithForces(predictor, settings, costs, threads=1, content=content), digests.of_bytes([content])


def _predictor(name: str, folder: Path) -> tuple[str | Predictor, str, str | None]:
    """What the planner is given, what identifies it, and its module. A model travels as an object."""
    path = folder / name
    if name in BUILT_IN:
        return name, name, None
    if is_model_path(name) or path.is_file():
        return load_predictor(path), digests.of_bytes([path.read_bytes()]), None
    load_predictor(name)
    return name, name, digests.module_of(name, "alongside.predictors")


def _spell(value: object) -> str:
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)
