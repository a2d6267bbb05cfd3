"""`alongside run` and `alongside demo`."""

import itertools
import math
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from alongside.checks import check_choice
from alongside.cli.output import AsJson, Force, progress, show_comparison
from alongside.cli.reading import Reader, reads_scenes
from alongside.cli.settings import parse_changes
from alongside.errors import AlongsideError

if TYPE_CHECKING:
    from alongside.plan import Settings
    from alongside.simulate.controllers import Contender
    from alongside.simulate.scenario import Scenario


class ScenarioName(StrEnum):
    crossing = "crossing"
    replay = "replay"


Out = Annotated[
    Path | None, Option(metavar="DIR", help="Where to store the run.  [default: a new folder in runs/]")
]


def demo(out: Out = None, force: Force = False, as_json: AsJson = False) -> None:
    """Compare three predictors in a simulated crowd. Needs no data."""
    predictors, out = ["none", "static", "cv"], out or _unused_folder("demo")
    run(
        scenario=ScenarioName.crossing,
        predictor=predictors,
        episodes=50,
        out=out,
        force=force,
        as_json=as_json,
    )


@reads_scenes
def run(
    read: Reader,
    scenario: Annotated[
        ScenarioName,
        typer.Argument(metavar="SCENARIO", help="crossing (simulated people) or replay (a recorded crowd)."),
    ],
    data: Annotated[
        list[Path] | None, Option(metavar="FILE", help="replay: a file or folder of tracks. Repeatable.")
    ] = None,
    predictor: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="none, static, cv, or your own as module:Class. Repeatable.  [default: cv]"
        ),
    ] = None,
    episodes: Annotated[
        int | None, Option(metavar="N", help="Episodes per predictor.  [default: crossing 500, replay all]")
    ] = None,
    seed: Annotated[
        int | None,
        Option(metavar="N", help="crossing: the first case's seed (1000). replay: the planner's seed (0)."),
    ] = None,
    out: Out = None,
    people: Annotated[
        int | None, Option(metavar="N", help="crossing: how many people.  [default: 5]")
    ] = None,
    orca: Annotated[bool, Option("--orca", help="crossing: also run the ORCA baseline.")] = False,
    preset: Annotated[
        str, Option(metavar="NAME", help="The planner's settings: default or bi3.")
    ] = "default",
    changes: Annotated[
        list[str] | None,
        Option(
            "--set", metavar="NAME=VALUE", help="Change a setting, as in collision.margin=0.3. Repeatable."
        ),
    ] = None,
    cost: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Add a cost term of your own, as module:Class. Repeatable."),
    ] = None,
    workers: Annotated[int | None, Option(metavar="N", help="Processes.  [default: all cores]")] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Steer a robot through a crowd, and compare predictors."""
    from alongside.report import score_episodes, write_report
    from alongside.simulate import crossing, replay, run_experiment

    chosen: Scenario
    if scenario is ScenarioName.crossing:
        _refuse(scenario, _given(data=data or None) | read.options)
        chosen = crossing(**_given(people=people, episodes=episodes, seed=seed))
    else:
        _refuse(scenario, _given(people=people, orca=orca or None))
        if not data:
            raise AlongsideError("replay needs a recorded crowd. Give a file or folder with --data.")
        chosen = replay(read(data), **_given(episodes=episodes, seed=seed))
    if episodes is not None and len(chosen.cases) < episodes:
        print(f"The data has only {len(chosen.cases)} episodes; running them all.", file=sys.stderr)

    settings = _settings(preset, changes or [])
    contenders = _contenders(predictor or ["cv"], settings, cost or [], orca)
    _note_if_hopeless(chosen, settings)
    out = out or _unused_folder(scenario)
    with progress("Running", len(chosen.cases)) as advance:
        stored = run_experiment(chosen, contenders, out, workers=workers, force=force, on_case=advance)
    scores = score_episodes(stored)
    page = write_report(stored, force=force, scores=scores)
    show_comparison(stored, scores, {"run": stored.path, "report": page}, as_json)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _refuse(scenario: str, options: dict[str, Any]) -> None:
    for name in options:
        raise AlongsideError(f"--{name} does not apply to {scenario}. Leave it out.")


def _settings(preset: str, changes: list[str]) -> "Settings":
    from alongside.plan import PRESETS

    check_choice("--preset", preset, PRESETS)
    return PRESETS[preset].changed(parse_changes(changes))


def _note_if_hopeless(scenario: "Scenario", settings: "Settings") -> None:
    """A preset made for another robot, as bi3 is, would else fail every episode without a word."""
    first, limit = scenario.cases[0], settings.speed_limit
    needed = min(
        (math.dist(case.start[:2], case.goal) - case.goal_tolerance) / (case.ticks * case.tick)
        for case in scenario.cases
    )
    if settings.goal_tolerance > first.goal_tolerance:
        print(
            f"Note: the planner stops {settings.goal_tolerance:g} m from the goal, and success needs "
            f"{first.goal_tolerance:g} m. Add --set goal_tolerance={first.goal_tolerance:g}",
            file=sys.stderr,
        )
    if limit is not None and limit < needed:
        print(
            f"Note: at {limit:g} m/s no goal is reached in time. Add --set speed_limit=none", file=sys.stderr
        )


def _contenders(
    predictors: list[str], settings: "Settings", costs: list[str], orca: bool
) -> dict[str, "Contender"]:
    from alongside.simulate import Orca, WithPlanner

    if len(set(predictors)) < len(predictors):
        raise AlongsideError("A --predictor is named twice. Name each once.")
    if any(":" in name for name in (*predictors, *costs)):
        sys.path.append(str(Path.cwd()))  # as `python -m` would, so that a module beside the user is found
    contenders: dict[str, Contender] = {name: WithPlanner(name, settings, costs) for name in predictors}
    return contenders | {"orca": Orca()} if orca else contenders


def _unused_folder(name: str) -> Path:
    folders = (Path("runs", name if count == 1 else f"{name}-{count}") for count in itertools.count(1))
    return next(folder for folder in folders if not folder.exists())
