"""Scenarios, and running controllers through them."""

from alongside.simulate.controllers import Orca, WithPlanner
from alongside.simulate.crossing import crossing
from alongside.simulate.experiment import run_experiment
from alongside.simulate.replay import replay

__all__ = ["Orca", "WithPlanner", "crossing", "replay", "run_experiment"]
