"""The classic local planners that a new one is compared with. docs/baselines.md describes them."""

from alongside.simulate.baselines.base import Baseline
from alongside.simulate.baselines.controller import BaselineController
from alongside.simulate.baselines.dwa import DynamicWindow
from alongside.simulate.baselines.orca import VelocityObstacles
from alongside.simulate.baselines.social_force import SocialForce

__all__ = ["BASELINES", "Baseline", "BaselineController"]

BASELINES: dict[str, type[Baseline]] = {
    "dwa": DynamicWindow,
    "orca": VelocityObstacles,
    "social-force": SocialForce,
}
