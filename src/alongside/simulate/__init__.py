"""Scenarios, and running controllers through them."""

from alongside.simulate.busy_square import busy_square
from alongside.simulate.controllers import Orca, WithController, WithPlanner
from alongside.simulate.crossing import crossing
from alongside.simulate.crowd import Crowd
from alongside.simulate.experiment import run_experiment
from alongside.simulate.policy import PolicyController
from alongside.simulate.replay import replay
from alongside.simulate.scenarios import load_scenario
from alongside.simulate.sensing import Sensing

__all__ = [
    "Crowd",
    "Orca",
    "PolicyController",
    "Sensing",
    "WithController",
    "WithPlanner",
    "busy_square",
    "crossing",
    "load_scenario",
    "replay",
    "run_experiment",
]
