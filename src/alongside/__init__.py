"""Measure, predict and plan around people, for robots that share their space and their work."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from alongside.lazy import exports

if TYPE_CHECKING:
    from alongside.errors import AlongsideError as AlongsideError
    from alongside.formats import read_map as read_map
    from alongside.formats import read_scene as read_scene
    from alongside.formats import read_scenes as read_scenes
    from alongside.laser import LaserTracker as LaserTracker
    from alongside.plan import Accompany as Accompany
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
_MODULES = {
    "errors": "AlongsideError",
    "formats": "read_map read_scene read_scenes",
    "laser": "LaserTracker",
    "plan": "Accompany Planner",
    "predict": "Forecast History load_predictor",
    "runs": "read_run",
    "simulate": "load_scenario",
    "simulate.crowd": "Crowd",
    "world.robot": "Robot",
    "world.scene": "Scene",
    "world.stored": "write_scene",
    "world.workspace": "Workspace",
}
__all__, _find, __dir__ = exports(__name__, _MODULES)


def __getattr__(name: str) -> Any:
    return import_module("importlib.metadata").version(__name__) if name == "__version__" else _find(name)
