"""`cohan`: the robot's and people's timed paths, optimised together (Bi³, section III-C)."""

from alongside.predict.cohan.bands import Weights
from alongside.predict.cohan.predictor import Cohan

__all__ = ["Cohan", "Weights"]
