"""The social forces of PeRoI's Eq. 1 and 3, and their integrator, for predictors and the simulator alike."""

from alongside.forces.encounters import FORCES
from alongside.forces.model import MODELS, ForceModel, load_forces
from alongside.forces.responses import response_mix

__all__ = ["FORCES", "MODELS", "ForceModel", "load_forces", "response_mix"]
