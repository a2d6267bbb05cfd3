"""`alongside run` and `alongside demo`."""

import itertools
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from alongside.cli.controller_options import choose_controllers
from alongside.cli.output import AsJson, Force, note, progress, show_comparison, working
from alongside.cli.reading import Reader, reads_scenes
from alongside.cli.settings import parse_changes
from alongside.errors import AlongsideError

if TYPE_CHECKING:
    from alongside.runs import Run
    from alongside.simulate.controllers import ControllerFactory
    from alongside.simulate.scenario import Scenario

# Listed from the folder, since importing the simulator would make --help slow.
BUILT_IN = ", ".join(
    sorted(one.stem for one in Path(__file__).parents[1].glob("simulate/scenarios/*/*.toml"))
)
DEMO_EPISODES = 20

Out = Annotated[
    Path | None, Option(metavar="DIR", help="Where to store the run.  [default: a new folder in runs/]")
]


def _names(help: str, *flags: str, metavar: str = "NAME") -> Any:
    return Option(*flags, metavar=metavar, help=f"{help} Repeatable.")


def _show(name: str | None) -> None:
    if name is not None:
        from alongside.simulate.scenarios import scenario_text

        sys.stdout.buffer.write(scenario_text(name).encode())  # TOML is UTF-8, whatever the terminal's is
        raise typer.Exit


def demo(out: Out = None, force: Force = False, as_json: AsJson = False) -> None:
    """Cross a busy lobby with the planner and three classic baselines, and compare them. Needs no data."""
    from alongside.simulate import WithController, WithPlanner, load_scenario
    from alongside.simulate.baselines import BASELINES

    scenario = load_scenario("lobby", episodes=DEMO_EPISODES)
    controllers: dict[str, ControllerFactory] = {"alongside": WithPlanner()}
    controllers |= {name: WithController(name) for name in BASELINES}
    _run(scenario, controllers, out or _default_folder("demo", scenario, controllers), None, force, as_json)


@reads_scenes
def run(
    read: Reader,
    scenario: Annotated[
        str,
        typer.Argument(metavar="SCENARIO", help=f"A TOML file, {BUILT_IN}, crossing, busy-square or replay."),
    ],
    variant: Annotated[list[str] | None, _names("A variant of the scenario, such as pr2 for towers.")] = None,
    model: Annotated[
        str | None, Option(metavar="NAME", help="The people's: sfm, srfm, neurosfm, orca or a trained file.")
    ] = None,
    data: Annotated[list[Path] | None, _names("replay: a file or folder of tracks.", metavar="FILE")] = None,
    sensing: Annotated[
        str | None,
        Option(
            metavar="NAME", help="What the robot senses: exact, field or laser.  [default: the scenario's]"
        ),
    ] = None,
    predictor: Annotated[
        list[str] | None,
        _names("The planner's: stride (the default), cv, static, none, module:Class or more."),
    ] = None,
    controller: Annotated[
        list[str] | None,
        _names("A baseline (dwa, orca, social-force), your own as module:Class, or a tuned .toml file."),
    ] = None,
    episodes: Annotated[
        int | None,
        Option(metavar="N", help="Per controller.  [default: 20; crossing, busy-square 500; replay all]"),
    ] = None,
    seed: Annotated[
        int | None,
        Option(
            metavar="N",
            help="The first case's; replay: the planner's.  [default: 0; crossing, busy-square 1000]",
        ),
    ] = None,
    out: Out = None,
    people: Annotated[
        int | None, Option(metavar="N", help="crossing, busy-square: how many people.  [default: 5, 20]")
    ] = None,
    orca: Annotated[
        bool, Option("--orca", help="Also run ORCA with CrowdNav's settings, for a holonomic robot.")
    ] = False,
    preset: Annotated[
        str | None, Option(metavar="NAME", help="The planner's settings: default, bi3 or a .toml file.")
    ] = None,
    changes: Annotated[
        list[str] | None,
        _names(
            "Change a setting, as in caution=0.8, dwa.horizon=3, robot.max_speed=0.5 or sensing.latency=0.5.",
            "--set",
            metavar="NAME=VALUE",
        ),
    ] = None,
    cost: Annotated[list[str] | None, _names("Add a cost term of your own, as module:Class.")] = None,
    workers: Annotated[int | None, Option(metavar="N", help="Processes.  [default: all cores]")] = None,
    show: Annotated[
        str | None,
        Option(metavar="SCENARIO", callback=_show, is_eager=True, help="Only print its TOML, to copy."),
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Steer a robot among people, and compare predictors or controllers. The same command resumes it."""
    from alongside.simulate import load_scenario, replay
    from alongside.simulate.robot_changes import split_robot, with_robot
    from alongside.simulate.scenarios.changes import split_changes
    from alongside.simulate.scenarios.loading import PROTOCOLS
    from alongside.simulate.scenarios.reading import plain_name

    of_files, of_replay = (
        _given(variant=variant or None, model=model),
        _given(data=data or None) | read.options,
    )
    counts = _given(episodes=episodes, seed=seed)
    of_robot, others = split_robot(parse_changes(changes))
    of_scenario, of_planner = split_changes(others, sensing)
    if plain_name(scenario) in PROTOCOLS:
        _refuse(scenario, of_files | of_replay)
        chosen = load_scenario(scenario, people=people, **counts, **of_scenario)
    elif scenario.lower() == "replay":
        _refuse(scenario, of_files | _given(people=people, orca=orca or None))
        if "ignore_robot" in of_scenario:
            raise AlongsideError("ignore_robot does not apply to replay, where all do. Leave it out.")
        if not data:
            raise AlongsideError("replay needs a recorded crowd. Give a file or folder with --data.")
        chosen = replay(read(data), **counts, **of_scenario)
    else:
        _refuse(scenario, of_replay | _given(people=people))
        with working("Reading"):
            chosen = load_scenario(scenario, **of_files, **counts, **of_scenario)
    chosen = with_robot(chosen, of_robot, scenario, model)
    if episodes is not None and len(chosen.cases) < episodes:
        print(f"The data has only {len(chosen.cases)} episodes; running them all.", file=sys.stderr)
    controllers = choose_controllers(chosen, predictor, controller, orca, preset, of_planner, cost)
    out = out or _default_folder("-".join([chosen.name, *(variant or [])]), chosen, controllers)
    _run(chosen, controllers, out, workers, force, as_json)


def _run(
    scenario: "Scenario",
    controllers: Mapping[str, "ControllerFactory"],
    out: Path,
    workers: int | None,
    force: bool,
    as_json: bool,
) -> None:
    from alongside.report import score_episodes, write_report
    from alongside.runs.store import REPORT
    from alongside.runs.unfinished import UNFINISHED
    from alongside.simulate import run_experiment

    scores = []

    def add_report(run: "Run") -> None:
        scores.append(score_episodes(run))
        write_report(run, force=True, scores=scores[0])

    try:
        with progress("Running", len(scenario.cases)) as advance:
            stored = run_experiment(
                scenario,
                controllers,
                out,
                workers=workers,
                force=force,
                on_case=advance,
                on_note=note,
                on_finish=add_report,
            )
    except (KeyboardInterrupt, SystemExit):
        if (out / UNFINISHED).is_dir():
            note(f"The finished episodes are kept in {out}. The same command resumes the run.")
        raise
    show_comparison(stored, scores[0], {"run": stored.path, "report": stored.path / REPORT}, as_json)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _refuse(scenario: str, options: dict[str, Any]) -> None:
    for name in options:
        raise AlongsideError(f"--{name} does not apply to {scenario}. Leave it out.")


def _default_folder(name: str, scenario: "Scenario", controllers: Mapping[str, "ControllerFactory"]) -> Path:
    """The one in which this very run was interrupted, or else a new one."""
    from alongside.runs.unfinished import is_resumable
    from alongside.simulate.fingerprint import fingerprint

    this = fingerprint(scenario, controllers)
    folders = (Path("runs", name if count == 1 else f"{name}-{count}") for count in itertools.count(1))
    return next(folder for folder in folders if not folder.exists() or is_resumable(folder, this))
