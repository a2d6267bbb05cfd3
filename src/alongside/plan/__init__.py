"""Steering a robot among people with model predictive path integral control (MPPI)."""

from alongside.plan.costs.close_passing import ClosePassing
from alongside.plan.costs.collision import Collision
from alongside.plan.costs.custom import CostTerm, Rollouts
from alongside.plan.costs.detour import Detour
from alongside.plan.costs.formation import Formation
from alongside.plan.costs.goal import Goal
from alongside.plan.costs.groups import Groups
from alongside.plan.costs.personal_space import PersonalSpace
from alongside.plan.costs.smoothness import Smoothness
from alongside.plan.costs.stopping import Stopping
from alongside.plan.costs.walls import Walls
from alongside.plan.inputs import Accompany
from alongside.plan.planner import Planner
from alongside.plan.result import Plan
from alongside.plan.settings import PRESETS, Settings

__all__ = [
    "PRESETS",
    "Accompany",
    "ClosePassing",
    "Collision",
    "CostTerm",
    "Detour",
    "Formation",
    "Goal",
    "Groups",
    "PersonalSpace",
    "Plan",
    "Planner",
    "Rollouts",
    "Settings",
    "Smoothness",
    "Stopping",
    "Walls",
]
