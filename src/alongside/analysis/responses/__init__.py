"""How people respond to a robot: avoidance, neutral or attraction."""

from alongside.analysis.responses.agreement import Agreement, response_agreement
from alongside.analysis.responses.cone import Cone
from alongside.analysis.responses.encounters import encounters
from alongside.analysis.responses.ghosts import GhostRate, ghost_rate
from alongside.analysis.responses.labelling import label_responses
from alongside.analysis.responses.streaming import Response, ResponseClassifier

__all__ = [
    "Agreement",
    "Cone",
    "GhostRate",
    "Response",
    "ResponseClassifier",
    "encounters",
    "ghost_rate",
    "label_responses",
    "response_agreement",
]
