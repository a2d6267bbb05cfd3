"""From a tuning's file to its search space and cases. docs/tuning.md says what each key means."""

# ruff: noqa: RUF012 (Pydantic copies mutable defaults)

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, PlainValidator

from alongside.errors import AlongsideError, within
from alongside.files.toml_file import parse_toml, toml_text
from alongside.files.toml_table import TomlTable
from alongside.runs.sweeps.form import SweepInfo
from alongside.simulate.controllers import WithPlanner
from alongside.simulate.scenario import Seeded, checked_seeds
from alongside.simulate.sweeps import digests
from alongside.simulate.sweeps.grid import (
    MOST_EPISODES,
    Cell,
    Grid,
    cells_of,
    check_cells,
    check_grid_size,
    notes_on,
)
from alongside.simulate.sweeps.grid_controllers import grid_controllers
from alongside.simulate.sweeps.grid_scenarios import GridScenario, grid_scenarios
from alongside.simulate.sweeps.tables import SweepTable, parse_axes, parse_seeds
from alongside.simulate.tuning.objective import Penalties
from alongside.simulate.tuning.results import Cases, TuningInfo
from alongside.simulate.tuning.space import Tunable, space_of

# Never a scenario's own seeds: those of a published protocol are its test set.
TUNING_SEEDS, LEAST_TEST_SEEDS = range(40), 100


def _count_or_seeds(given: Any) -> int | Sequence[int]:
    seeds = parse_seeds(given)
    return given if type(given) is int else seeds


class SearchTable(TomlTable):
    trials: int = Field(default=60, ge=2, le=10_000)
    seed: int = Field(default=0, ge=0, lt=2**32)
    test_seeds: Annotated[int | Sequence[int] | None, PlainValidator(_count_or_seeds)] = None
    search: Annotated[dict[str, list[Any]], PlainValidator(parse_axes)] = {}
    penalties: Penalties = Penalties()


class TuningTable(SweepTable):
    tune: SearchTable = SearchTable()

    def check(self) -> None:
        if self.controllers and self.predictors:
            raise AlongsideError("A tuning is of the planner or of one controller. Leave one of them out.")
        lists = {key: getattr(self, key) for key in ("predictors", "controllers", "presets")}
        lists |= self.controller_settings
        for name in (name for name, values in lists.items() if values[1:]):
            remedy = "under [tune.search]" if name in self.settings else "in a sweep"
            raise AlongsideError(
                f"{name}: a tuning starts from one controller. Give one, or vary it {remedy}."
            )
        if all(entry.name.lower() == "replay" for entry in self.scenarios):
            self.tune.refuse(["test_seeds"], "replay, which holds out half of its cases")
        super().check()


@dataclass(frozen=True)
class Problem:
    info: TuningInfo  # with only the starting trial
    grid: Grid  # a cell for each scenario, with the starting settings
    start: Tunable


def load_problem(path: Path, on_note: Callable[[str], object]) -> Problem:
    text, folder = toml_text(path), path.parent
    with within(path):
        table = TuningTable.checked(parse_toml(text))
        check_grid_size(table, folder)
        (tuned,) = grid_controllers(table, folder)
        start = tuned.controller.settings if isinstance(tuned.controller, WithPlanner) else tuned.controller
        if not isinstance(start, Tunable):
            raise AlongsideError(f"{tuned.label} has no parameters to tune. Use the controller orca.")
        sources = _sources(table, folder)
        with within("tune.search"):
            space = space_of(table.tune.search, start, table.settings)
        tuning, test = _split(sources, table.tune.test_seeds)
        if (count := table.tune.trials * sum(map(len, tuning.values()))) > MOST_EPISODES:
            raise AlongsideError(f"It has {count:,} episodes, and the limit is {MOST_EPISODES:,}. Use fewer.")
        cells: list[Cell] = [cell for source in sources for cell in cells_of(source, [tuned])]
        check_cells(cells)
        for cell in (cell.info for cell in cells if cell.info.skipped):  # leaving it out would hide failures
            raise AlongsideError(f"{cell.name}: {cell.skipped}")
    for note in dict.fromkeys(note for cell in cells for note in notes_on(cell)):
        on_note(note)
    info = TuningInfo(
        name=path.stem,
        text=text,
        cells=[cell.info for cell in cells],
        tuning=tuning,
        test=test,
        space=space,
        start={name: start.flat()[name] for name in space},
        penalties=table.tune.penalties,
        seed=table.tune.seed,
        planned=table.tune.trials,
        trials=[{}],
    )
    modules = {name: digests.of_module(name) for name in tuned.modules}
    by_key = {cell.info.key: cell for cell in cells}
    grid = Grid(SweepInfo(name=info.name, text=text, cells=info.cells), by_key, folder.resolve(), modules)
    return Problem(info, grid, start)


def _sources(table: TuningTable, folder: Path) -> list[GridScenario]:
    sources = list[GridScenario]()
    for place, entry in enumerate(table.scenarios, 1):
        seeds = table.seeds or (None if entry.name.lower() == "replay" else TUNING_SEEDS)
        with within(f"scenarios: item {place}"):
            sources += grid_scenarios(entry, table.axes_of(entry), seeds, folder)
            for source in (one for one in sources if not one.scenario.steered):
                raise AlongsideError(f"{source.label} has no robot to steer. Leave it out.")
    return sources


def _split(
    sources: list[GridScenario], test_seeds: int | Sequence[int] | None
) -> tuple[dict[str, Cases], dict[str, Cases]]:
    """The tuning cases and the held-out test cases, each by scenario."""
    tuning, test = dict[str, Cases](), dict[str, Cases]()
    for source in sources:
        label, seeds, half = source.label, list(source.seeds), source.places // 2
        if not isinstance(source.scenario.cases, Seeded):  # another seed would replay the same people
            if not half:
                raise AlongsideError(f"{label} has one case, and half are held out. Give more data.")
            tuning[label] = Cases(seeds=seeds, places=list(range(half)))
            test[label] = Cases(seeds=seeds, places=list(range(half, source.places)))
            continue
        held_out = test_seeds or max(len(seeds), LEAST_TEST_SEEDS)
        held_out = checked_seeds(max(seeds) + 1, held_out) if isinstance(held_out, int) else held_out
        if shared := set(seeds).intersection(held_out):
            raise AlongsideError(f"tune.test_seeds: {label} is tuned on seed {min(shared)}. Choose others.")
        tuning[label], test[label] = Cases(seeds=seeds), Cases(seeds=list(held_out))
    return tuning, test
