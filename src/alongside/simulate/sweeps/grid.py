"""From a sweep's file to its cells, each one controller in one scenario. All is checked before any runs."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from alongside.errors import AlongsideError, within
from alongside.files.toml_file import parse_toml, toml_text
from alongside.runs.sweeps.form import CellInfo, Job, SweepInfo
from alongside.simulate.controllers import ControllerFactory, WithPlanner
from alongside.simulate.experiment import describe_run, impossible_settings
from alongside.simulate.scenario import Unsteered
from alongside.simulate.sweeps import digests
from alongside.simulate.sweeps.grid_controllers import GridController, count_controllers, grid_controllers
from alongside.simulate.sweeps.grid_scenarios import GridScenario, grid_scenarios
from alongside.simulate.sweeps.tables import SweepTable

MOST_CELLS, MOST_EPISODES = 5000, 10_000_000
CONTROLLER_KEYS = ("predictors", "controllers", "presets", "costs", "settings")


@dataclass(frozen=True)
class Cell:
    info: CellInfo
    source: GridScenario
    controller: ControllerFactory | None  # None where no robot is steered

    def jobs(self) -> Iterator[Job]:
        return (
            Job(self.info.key, seed, place)
            for seed in self.source.seeds
            for place in range(self.source.places)
        )


@dataclass(frozen=True)
class Grid:
    info: SweepInfo
    cells: dict[str, Cell]  # by key
    folder: Path  # of the sweep's file; the user's modules may be there
    modules: dict[str, str]  # the digest of each of the user's modules

    def jobs(self) -> Iterator[Job]:
        """A scenario's cells are interleaved, so that an unfinished sweep can already compare them."""
        for _, cells in itertools.groupby(self.cells.values(), lambda cell: cell.info.scenario):
            for turn in zip(*(cell.jobs() for cell in cells if not cell.info.skipped), strict=True):
                yield from turn


def load_grid(path: Path, on_note: Callable[[str], object]) -> Grid:
    text = toml_text(path)
    with within(path):
        table = SweepTable.checked(parse_toml(text))
        check_grid_size(table, path.parent)
        sources = list[GridScenario]()
        for place, entry in enumerate(table.scenarios, 1):
            with within(f"scenarios: item {place}"):
                sources += grid_scenarios(entry, table.axes_of(entry), table.seeds, path.parent)
        if not any(source.scenario.steered for source in sources):
            table.refuse(
                CONTROLLER_KEYS[: None if table.controller_settings else -1],
                "scenarios without a steered robot",
            )
        controllers = list(grid_controllers(table, path.parent))
        cells = [cell for source in sources for cell in cells_of(source, controllers)]
        check_cells(cells)
    for note in dict.fromkeys(note for cell in cells for note in notes_on(cell)):
        on_note(note)
    info = SweepInfo(name=path.stem, text=text, cells=[cell.info for cell in cells])
    modules = {name: digests.of_module(name) for controller in controllers for name in controller.modules}
    return Grid(info, {cell.info.key: cell for cell in cells}, path.parent.resolve(), modules)


def cells_of(source: GridScenario, controllers: list[GridController]) -> Iterator[Cell]:
    with within(source.label):
        case = source.case(source.seeds[0], 0)
    if isinstance(case, Unsteered):
        yield _cell(source, case.condition, {}, None, None)
        return
    for entry in controllers:
        identity = [entry.identity, list(map(digests.of_module, entry.modules))]
        cell = _cell(source, entry.label, entry.values, entry.controller, identity)
        try:
            entry.controller.start(case)  # which also compiles the planner once, before the workers need it
        except Exception as error:  # your own `prepare` may raise anything
            cell.info.planned, cell.info.skipped = 0, message_of(error)
        yield cell


def message_of(error: BaseException) -> str:
    return str(error) if isinstance(error, AlongsideError) else f"{type(error).__name__}: {error}"


def _cell(
    source: GridScenario,
    label: str,
    values: dict[str, Any],
    controller: ControllerFactory | None,
    identity: object,
) -> Cell:
    parts = {"scenario": source.digest, "controller": digests.digest(identity), "code": digests.of_code()}
    run = describe_run(source.scenario, {label: controller} if controller else {})
    run.protocol.pop("seed", None)  # the sweep has its own
    if "predictor" in values:
        run.controllers[0].settings["predictor"] = values["predictor"]  # a model's file, and not its class
    info = CellInfo(
        key=digests.digest(parts),
        digests=parts,
        scenario=source.label,
        controller=label,
        values={
            key: str(one) if isinstance(one, list) else one for key, one in (values | source.values).items()
        },
        planned=len(source.seeds) * source.places,
        run=run,
    )
    return Cell(info, source, controller)


def notes_on(cell: Cell) -> Iterator[str]:
    if cell.info.skipped:
        yield f"{cell.info.controller} is left out of {cell.info.scenario}. {cell.info.skipped}"
    elif isinstance(cell.controller, WithPlanner):
        for problem, change in impossible_settings(cell.source.scenario, cell.controller.settings):
            setting = change.replace("=none", '="none"').replace("=", " = ")
            yield f"In {cell.info.scenario}, {problem}. Under [settings], write {setting}"


def check_grid_size(table: SweepTable, folder: Path) -> None:
    scenarios = 0
    for one in table.scenarios:
        axes: list[list[Any]] = [one.people, one.variant, one.model, *table.axes_of(one).values()]
        scenarios += math.prod(len(values) or 1 for values in axes)
    if (count := scenarios * count_controllers(table, folder)) > MOST_CELLS:
        raise AlongsideError(f"It has {count:,} cells, and the limit is {MOST_CELLS:,}. Shorten its lists.")


def check_cells(cells: list[Cell]) -> None:
    by_key, by_label = dict[str, CellInfo](), dict[str, GridScenario]()
    for cell in cells:
        info = cell.info
        if (first := by_key.setdefault(info.key, info)) is not info:
            raise AlongsideError(f"The cells {first.name!r} and {info.name!r} are the same. Give each once.")
        if by_label.setdefault(info.scenario, cell.source) is not cell.source:
            raise AlongsideError(f"Two scenarios are called {info.scenario!r}. Give one a label.")
    running = {cell.info.controller for cell in cells if not cell.info.skipped}
    for cell in (cell for cell in cells if cell.info.controller not in running):
        # A planner that fits no scenario has a mistake in its settings.
        if isinstance(cell.controller, WithPlanner) or not running:
            raise AlongsideError(f"{cell.info.name}: {cell.info.skipped}")
    if (count := sum(cell.info.planned for cell in cells)) > MOST_EPISODES:
        raise AlongsideError(
            f"It has {count:,} episodes, and the limit is {MOST_EPISODES:,}. Use fewer seeds."
        )
