"""A sweep's scenarios, with all their files loaded, so that a worker needs no files."""

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, cast

from alongside.errors import AlongsideError, suggestion
from alongside.files.toml_file import dotted, or_none
from alongside.formats import read_scenes
from alongside.simulate.replay import replay
from alongside.simulate.robot_changes import split_robot, with_robot
from alongside.simulate.scenario import Case, Scenario, Seeded, Unsteered
from alongside.simulate.scenarios import built_in_names, load_scenario
from alongside.simulate.scenarios.changes import split_changes
from alongside.simulate.scenarios.loading import PROTOCOLS
from alongside.simulate.scenarios.reading import IN_CODE, plain_name
from alongside.simulate.scenarios.recordings import reading_options
from alongside.simulate.sensing import SensingLike
from alongside.simulate.sweeps import digests
from alongside.simulate.sweeps.tables import EntryTable
from alongside.world.scene import Scene


@dataclass(frozen=True)
class GridScenario:
    label: str
    digest: str
    scenario: Scenario
    seeds: Sequence[int]
    places: int  # cases per seed; only `replay` has more than one
    case: Callable[[int, int], Case | Unsteered]  # from a seed, and an index among that seed's cases
    values: dict[str, Any] = field(default_factory=dict)  # its value on each axis

    def case_name(self, seed: int, place: int) -> str:
        if isinstance(self.scenario.cases, Seeded):
            return str(seed)
        return self.scenario.cases[place].name + (f"@{seed}" if seed else "")


def grid_scenarios(
    entry: EntryTable, axes: Mapping[str, list[Any]], seeds: Sequence[int] | None, folder: Path
) -> Iterator[GridScenario]:
    """One for each combination of the entry's lists and the `axes`, which are named as for `--set`."""
    for chosen in itertools.product(*axes.values()):
        changes = dict(zip(axes, chosen, strict=True))
        # The label shows an entry's own values, and those of the file's that vary.
        shown = {
            name: value for name, value in changes.items() if axes[name][1:] or name in entry.model_fields_set
        }
        parts = [f"{name}={value}".lower() for name, value in dotted(shown)]
        robot, others = split_robot(changes)
        for source in _sources(entry, split_changes(others)[0], robot, seeds, folder):
            settings = [source.scenario.protocol.get(key) for key in ("sensing", "ignore_robot", "robot")]
            label, digest = ", ".join([source.label, *parts]), digests.digest(source.digest, settings)
            yield replace(source, label=label, digest=digest, values=dict(dotted(changes)))


def _sources(
    entry: EntryTable,
    options: dict[str, Any],
    robot: dict[str, Any],
    seeds: Sequence[int] | None,
    folder: Path,
) -> Iterator[GridScenario]:
    seeds, name = entry.seeds or seeds, entry.label or entry.name
    if entry.name.lower() == "replay":
        if "ignore_robot" in options:
            raise AlongsideError("ignore_robot does not apply to replay, where all do. Leave it out.")
        yield _replay(entry, options.get("sensing"), robot, seeds or range(1), folder)
        return
    axes: list[Sequence[Any]] = [entry.people or (None,), entry.variant or ((),), entry.model or (None,)]
    for people, variant, model in itertools.product(*axes):
        variants = list(filter(or_none, variant))
        if plain_name(entry.name) in PROTOCOLS:
            scenario = with_robot(load_scenario(entry.name, people=people, **options), robot)
            digest = digests.digest(scenario.name, scenario.protocol["people"])
        else:
            scenario, digest = _from_file(entry.name, variants, or_none(model), options, robot, folder)
        parts = [name, *variants, model and f"model={model}", None if people is None else f"people={people}"]
        first, cases = scenario.protocol["seed"], cast(Seeded[Case | Unsteered], scenario.cases)
        chosen, case = seeds or range(first, first + len(cases)), functools.partial(_seeded, cases)
        yield GridScenario(", ".join(filter(None, parts)), digest, scenario, chosen, 1, case)


def _seeded(cases: Seeded[Case | Unsteered], seed: int, place: int) -> Case | Unsteered:
    return cases.of_seed(seed)


def _from_file(
    name: str,
    variants: list[str],
    model: str | None,
    options: dict[str, Any],
    robot: dict[str, Any],
    folder: Path,
) -> tuple[Scenario, str]:
    built_in = plain_name(name) in built_in_names()
    if not (built_in or (folder / name).is_file()):
        hint = suggestion(name, [*built_in_names(), *IN_CODE])
        raise AlongsideError(
            f"{name} is neither a built-in scenario nor a file in {folder.resolve()}. {hint}"
        )
    if model and ((folder / model).is_file() or Path(model).is_file()):  # never one in the current folder
        model = str(folder.resolve() / model)
    file = name if built_in else folder / name
    scenario = with_robot(load_scenario(file, variant=variants, model=model, **options), robot, file, model)

    own, written = (folder / name).parent, dict(scenario.protocol["file"])
    read = [digests.of_workspace(scenario.cases[0].workspace)]
    for people in written.get("people", []):
        if "data" in people:
            read += map(digests.of_scene, _read(people["data"], people.get("options", {}), own).values())
        else:
            forces = model or people.get("model") or written.get("model", "")
            is_file = (own / forces).is_file()
            read.append(digests.of_bytes([(own / forces).read_bytes()]) if is_file else forces.lower())
    for key in ("description", "episodes"):  # which change no episode
        written.pop(key, None)
    return scenario, digests.digest(written, read)


def _replay(
    entry: EntryTable, sensing: SensingLike, robot: dict[str, Any], seeds: Sequence[int], folder: Path
) -> GridScenario:
    found = [pair for data in entry.data for pair in _read(data, entry.options, folder).items()]
    if len(scenes := dict(found)) < len(found):
        raise AlongsideError("Two scenes of data have the same name. Give each once, or give their folder.")
    scenario = with_robot(replay(scenes, episodes=entry.cases, sensing=sensing), robot)
    digest = digests.digest([(name, digests.of_scene(one)) for name, one in found], len(scenario.cases))
    label = entry.label or f"replay {' + '.join(entry.data)}"
    return GridScenario(
        label, digest, scenario, seeds, len(scenario.cases), _Replays(scenes, scenario, entry.cases, sensing)
    )


class _Replays:
    """The cases of `replay` for any seed. Jobs come in order of seed, so the last seed's are cached."""

    def __init__(
        self, scenes: Mapping[str, Scene], of_seed_0: Scenario, count: int | None, sensing: SensingLike
    ) -> None:
        self._replay = functools.partial(replay, scenes, episodes=count, sensing=sensing)
        self._seed, self._cases, self._robot = 0, of_seed_0.cases, of_seed_0.protocol.get("robot", {})

    def __call__(self, seed: int, place: int) -> Case | Unsteered:
        if seed != self._seed:
            self._seed, self._cases = seed, with_robot(self._replay(seed=seed), self._robot).cases
        return self._cases[place]


def _read(data: str, options: Mapping[str, Any], folder: Path) -> dict[str, Scene]:
    return read_scenes(folder / data, **reading_options(options, folder))
