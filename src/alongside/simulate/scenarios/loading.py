"""`load_scenario`, and the cases of a scenario file."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from alongside.checks import check_number
from alongside.errors import AlongsideError, suggestion, within
from alongside.files.atomic import PathLike
from alongside.forces import MODELS, ForceModel, load_forces, response_mix
from alongside.routes import Routes
from alongside.routes.routes import spell
from alongside.simulate.busy_square import busy_square
from alongside.simulate.crossing import crossing
from alongside.simulate.movers import MoverSetup
from alongside.simulate.orca import require_orca
from alongside.simulate.population import Population
from alongside.simulate.scenario import Case, Scenario, Seeded, Unsteered, checked_seeds
from alongside.simulate.scenarios.floor import build_workspace
from alongside.simulate.scenarios.reading import (
    entry_name,
    find,
    plain_name,
    read_tables,
    scenario_text,
    tables_of,
)
from alongside.simulate.scenarios.recordings import Recording
from alongside.simulate.scenarios.robots import RobotSetup
from alongside.simulate.scenarios.sampling import Entry, PeopleSampler
from alongside.simulate.scenarios.tables import MOST_PEOPLE, PeopleTable, ScenarioTable
from alongside.simulate.sensing import SensingLike, as_sensing
from alongside.world.robot import Point

MOST_POINTS = 10_000_000  # ticks times people, in one episode
PROTOCOLS: dict[str, Callable[..., Scenario]] = {"crossing": crossing, "busy-square": busy_square}


def load_scenario(
    scenario: PathLike,
    *,
    variant: str | Sequence[str] | None = None,
    model: PathLike | None = None,
    people: int | None = None,
    episodes: int | None = None,
    seed: int | None = None,
    sensing: SensingLike = None,
    ignore_robot: float | None = None,
) -> Scenario:
    """A built-in scenario's name, or a TOML file. Its cases have the seeds `seed`, `seed` + 1 and so on.

    `variant` names one or more of the file's variants. `model` replaces that of everyone who is not replayed.
    `people` is how many there are in `crossing` or `busy-square`. `sensing` replaces the scenario's, or as a
    mapping changes it. `ignore_robot` replaces the share of people who ignore the robot.
    """
    variants = [variant] if isinstance(variant, str) else list(variant or ())
    if (name := plain_name(scenario)) in PROTOCOLS:
        if variants or model is not None or ignore_robot is not None:
            raise AlongsideError(
                f"{name} has no variants, and its people are ORCA's, who ignore the robot. Leave those out."
            )
        given = {"people": people, "episodes": episodes, "seed": seed, "sensing": sensing}
        return PROTOCOLS[name](**{key: value for key, value in given.items() if value is not None})
    if people is not None:
        raise AlongsideError(f"people does not apply to {scenario}. Set each count in the scenario's file.")
    if scenario == "replay":
        raise AlongsideError("replay needs a recording. Call replay(read_scenes(path)) instead.")
    path, text = find(scenario), scenario_text(scenario)
    label = ", variant ".join([str(scenario), *variants])
    with within(label):
        tables = tables_of(written := read_tables(text, variants))
        builder = CaseBuilder(label, tables, *(options := (path.parent, model, sensing, ignore_robot)))
    seeds = checked_seeds(0 if seed is None else seed, tables.episodes if episodes is None else episodes)
    models = ", ".join(dict.fromkeys(_model_name(table, tables, model) for table in tables.people))
    protocol = {"variants": variants, "model": models, "seed": seeds[0], "file": written}
    protocol |= {"sensing": builder.sensing.describe()} if tables.robot and tables.robot.steered else {}
    protocol |= {} if ignore_robot is None else {"ignore_robot": float(ignore_robot)}
    description = tables.description or f"The scenario {path.name}."
    case = partial(_varied_case, label, written, options) if written.get("vary") else builder.case
    return Scenario(path.stem, description, protocol, Seeded(case, seeds))


def _varied_case(label: str, written: dict[str, Any], options: Any, seed: int) -> Case | Unsteered:
    with within(f"{label}, seed {seed}"):
        return CaseBuilder(label, tables_of(written, seed), *options).case(seed)


def _model_name(table: PeopleTable, tables: ScenarioTable, override: PathLike | None) -> str:
    return (table.model or tables.model) if override is None or table.replayed else str(override)


class CaseBuilder:
    """Checks a scenario's tables against its workspace, reads the files that they name, and builds cases."""

    def __init__(
        self,
        label: str,
        tables: ScenarioTable,
        folder: Path,
        model: PathLike | None,
        sensing: SensingLike,
        ignore_robot: float | None,
    ) -> None:
        self._tables, self._folder, self._models = tables, folder, dict[str, ForceModel | None]()
        self.sensing, self._ignore_robot = as_sensing(sensing, as_sensing(tables.sensing)), ignore_robot
        if sensing is not None and not (tables.robot and tables.robot.steered):
            raise AlongsideError("sensing does not apply, as there is no robot to steer. Leave it out.")
        if ignore_robot is not None:
            check_number("ignore_robot", ignore_robot, 0, 1)
        with within("workspace"):
            self._workspace = build_workspace(tables.workspace, folder) if tables.workspace else None
            self._routes = Routes(self._workspace, tables.person_radius)
        with within("robot"):
            self._robot = tables.robot and RobotSetup(
                tables.robot, self._workspace, tables.tick, tables.ticks, self.sensing
            )
        self._entries, self._recordings, self._names = list[Entry](), list[Recording](), set[str]()
        for index, table in enumerate(tables.people):
            with within(entry := entry_name(index, table.name)):
                self._add(f"{label}: {entry}", table.name or str(index + 1), table, model)
        if (model is not None or "model" in tables.model_fields_set) and not self._entries:
            raise AlongsideError("It has no simulated people, so a model does not apply. Leave it out.")
        if "model" in tables.model_fields_set and all(table.model for table in tables.people):
            raise AlongsideError("model does not apply, as each entry of people has its own. Leave it out.")
        if (ignore_robot is not None or tables.ignore_robot) and not (self._entries and tables.robot):
            raise AlongsideError("ignore_robot needs a robot and simulated people. Leave it out.")
        if (request := tables.robot and tables.robot.accompany) and not any(
            entry.name == request.person and entry.table.count == 1 and not entry.table.rate
            for entry in self._entries
        ):
            raise AlongsideError(
                f"robot: To accompany {request.person!r}, one simulated person must have that name."
            )
        self._check_size()

    def case(self, seed: int) -> Case | Unsteered:
        tables, own = self._tables, self._robot.fields(seed) if self._robot else {}
        pose = own.get("start") or next(iter(own.get("poses", ())), None)
        shared: dict[str, Any] = {
            "name": str(seed),
            "seed": seed,
            "people": partial(self._people, seed, pose and pose[:2]),
            "workspace": self._workspace,
            **{key: getattr(tables, key) for key in ("person_radius", "tick", "ticks", "places")},
        }
        return (
            Case(
                **shared,
                **own,
                allow_contact=tables.allow_contact,
                open_boundary=tables.open_boundary,
                sensing=self.sensing,
            )
            if "goal" in own
            else Unsteered(**shared, **own)
        )

    def _people(self, seed: int, robot_at: Point | None) -> Population:
        tables, radius = self._tables, self._robot.robot.radius if self._robot else 0.0
        sampler = PeopleSampler(self._routes, tables.time_limit, robot_at and (robot_at, radius))
        # One stream for each entry, so that a change to one leaves the others as they were.
        streams = iter(np.random.default_rng([seed, 2]).spawn(len(tables.people)))
        specs = [spec for entry in self._entries for spec in sampler.specs(entry, next(streams))]
        lead = self.sensing.lead_ticks(tables.tick)
        times = tables.tick * np.arange(-lead, tables.ticks + 1, dtype=float)
        recorded = [recording.excerpt(seed, next(streams), times) for recording in self._recordings]
        setup = MoverSetup(self._workspace, tables.tick, tables.person_radius, radius, seed)
        return Population(specs, recorded, setup, robot_at, lead)

    def _add(self, place: str, name: str, table: PeopleTable, model: PathLike | None) -> None:
        tables, robot = self._tables, self._tables.robot
        if name in self._names:
            raise AlongsideError("An earlier entry has this name. Give each its own.")
        self._names.add(name)
        if table.start_time[1] >= tables.time_limit:
            raise AlongsideError(f"start_time must come before the time_limit of {tables.time_limit:g} s.")
        if table.replayed:
            self._recordings.append(Recording(name, table, self._folder, tables.time_limit))
            return
        forces = self._model(_model_name(table, tables, model), self._folder if model is None else Path())
        responses: Mapping[Any, float] = {}
        if robot and forces and forces.acts("robot"):
            responses = table.response or response_mix(robot.type, moving=robot.steered or bool(robot.path))
        shares = self._ignore_robot, table.ignore_robot, tables.ignore_robot
        ignoring = next(share for share in shares if share is not None)
        self._entries.append(Entry(place, name, table, forces, responses, ignoring))
        self._entries[-1].check(self._routes)
        stands = robot and not (robot.steered or robot.path)
        meets = (stands or table.start_time[0] <= 0) and not any(table.jitter)
        if robot and meets and math.dist(table.origin, robot.origin) < robot.radius + tables.person_radius:
            raise AlongsideError(f"The start {spell(table.origin)} overlaps the robot's. Move it.")

    def _model(self, name: str, folder: Path) -> ForceModel | None:
        if name.lower() == "orca":
            require_orca()
            return None
        if name.lower() not in MODELS and not (folder / name).is_file():
            hint = suggestion(name, [*MODELS, "orca"])
            raise AlongsideError(
                f"The model {name!r} is neither a known one nor a trained model's file. {hint}"
            )
        if name not in self._models:
            self._models[name] = load_forces(name.lower() if name.lower() in MODELS else folder / name)
        return self._models[name]

    def _check_size(self) -> None:
        tables = self._tables
        people = round(sum(entry.expected(tables.time_limit) for entry in self._entries))
        earliest = min([0, *(entry.table.start_time[0] for entry in self._entries)])
        ticks = tables.ticks + round(-earliest / tables.tick)
        if people > MOST_PEOPLE or ticks * max(people, 10) > MOST_POINTS:
            raise AlongsideError(
                f"An episode would have {people:,} people and {ticks:,} ticks. The limits are "
                f"{MOST_PEOPLE:,} people, {MOST_POINTS // 10:,} ticks, and {MOST_POINTS:,} for their "
                "product. Shorten it, or use Crowd."
            )
