"""Small runs that reach every kernel of the planner, the predictors and the simulator, and so compile it."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from alongside.laser import LaserTracker
from alongside.plan import Planner, Settings
from alongside.predict import BUILT_IN
from alongside.runs.scores import score
from alongside.simulate.baselines import BASELINES
from alongside.simulate.controllers import ControllerFactory, WithController, WithPlanner
from alongside.simulate.experiment import run_experiment
from alongside.simulate.scenarios import load_scenario
from alongside.world.motion import DRIVES
from alongside.world.robot import Robot
from alongside.world.workspace import Workspace

COURSE = Workspace.box(-15, -15, 15, 15, [[(0, -2), (0, 2)]])  # large enough to need the region graph


def rehearse(planner: Planner) -> None:
    """A few steps on `COURSE`: round its wall, along a path, and to a pose nearby, past someone uncertain."""
    far, near, path = (9, 0), (-7, -1, 1), [(-9, 0), (0, 9), (9, 0)]
    for step, (goal, given) in enumerate([(far, None), (far, None), (far, path), (near, None)]):
        people = {"a": (-7, 2 - step / 4), "b": (-8 + step / 2, 1)}
        seen: dict[str, Any] = {
            "obstacles": [(-6, -1), (-6, 0)],
            "covariances": {"a": [(0.01, 0), (0, 0.01)]},
        }
        planner.step(step / 2, (-9, 0, 0), goal, people, path=given, **seen)


def compilations(*, simulator: bool) -> list[Callable[[], None]]:
    """To be called one after the other."""
    jobs = [partial(_plan, drive, "cv", reactive) for reactive in (False, True) for drive in DRIVES]
    jobs += [partial(_plan, next(iter(DRIVES)), predictor, False) for predictor in BUILT_IN]
    return [
        *jobs,
        _scan,
        *[partial(_simulate, *kind) for kind in (("srfm", "field"), ("neurosfm", "laser")) if simulator],
    ]


def _plan(drive: str, predictor: str, reactive: bool) -> None:
    robot = Robot(drive, 0.3, 1.0, min_turn_radius=None if DRIVES[drive].turns_on_the_spot else 0.5)
    for workspace in (COURSE, None):
        rehearse(Planner(robot, predictor, workspace=workspace, preset=Settings(reactive=reactive)))


def _scan() -> None:
    tracker, angles = LaserTracker(), np.linspace(-2, 2, 400)
    for time in (0.0, 0.1):
        tracker.update(time, 3 + np.cos(angles), angles)


def _simulate(model: str, sensing: str) -> None:
    """Until someone has set off round a corner, with a real robot's sensing. It is stored and scored."""
    scenario = load_scenario("blind-corner", model=model, episodes=1, sensing=sensing)
    scenario = replace(scenario, cases=[replace(scenario.cases[0], ticks=40)])
    controllers: dict[str, ControllerFactory] = {"cv": WithPlanner("cv")}
    controllers |= {name: WithController(name) for name in BASELINES}
    with tempfile.TemporaryDirectory() as folder:
        run = run_experiment(scenario, controllers, Path(folder, "run"), workers=1)
        score(run.info, run.episodes[0], run.scene(run.episodes[0]), [0])
