"""Measure, predict and plan around people, for robots that share their space and their work."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from alongside.extras import from_home

if TYPE_CHECKING:
    from alongside.errors import AlongsideError as AlongsideError
    from alongside.formats import read_map as read_map
    from alongside.formats import read_scene as read_scene
    from alongside.formats import read_scenes as read_scenes
    from alongside.plan import Planner as Planner
    from alongside.predict import Forecast as Forecast
    from alongside.predict import History as History
    from alongside.predict import load_predictor as load_predictor
    from alongside.runs import read_run as read_run
    from alongside.simulate import load_scenario as load_scenario
    from alongside.simulate.crowd import Crowd as Crowd
    from alongside.world.robot import Robot as Robot
    from alongside.world.scene import Scene as Scene
    from alongside.world.stored import write_scene as write_scene
    from alongside.world.workspace import Workspace as Workspace

# Imported on first use, so that `--help` loads no kernel and a robot loads no table library.
_HOMES = {
    "AlongsideError": "errors",
    "Crowd": "simulate.crowd",
    "Forecast": "predict",
    "History": "predict",
    "Planner": "plan",
    "Robot": "world.robot",
    "Scene": "world.scene",
    "Workspace": "world.workspace",
    "load_predictor": "predict",
    "load_scenario": "simulate",
    "read_map": "formats",
    "read_run": "runs",
    "read_scene": "formats",
    "read_scenes": "formats",
    "write_scene": "world.stored",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    return from_home(__name__, _HOMES, name)


def __dir__() -> list[str]:
    return __all__
