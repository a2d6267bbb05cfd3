"""Saying why the robot is not getting on."""

import math

from alongside.plan.mppi.optimizer import Optimizer, Solution
from alongside.plan.settings import Settings
from alongside.world.robot import Command

NOTHING_BETTER = "no rollout costs less than standing still"
STILL = 0.02  # a control under this fraction of its range is no motion
PROGRESS = 0.05  # nor is a plan that gains under this fraction of what it could


def danger(solution: Solution) -> str:
    """Why no rollout is safe, or nothing if one is."""
    if math.inf in solution.costs.values():
        return f"every rollout is forbidden by the {max(solution.costs, key=solution.costs.__getitem__)} cost"
    return "every rollout collides; taking the least harmful one" if solution.all_collide else ""


def hindrance(
    optimizer: Optimizer, solution: Solution, control: Command, trouble: str, settings: Settings
) -> str:
    """The reason, or nothing if it is getting on. `trouble` is what the route has to say."""
    speed, range_b, distance, distance_after = optimizer.progress()
    still = abs(control[0]) < STILL * speed and abs(control[1]) < STILL * range_b
    possible = min(distance - settings.goal_tolerance, speed * settings.dt * settings.horizon)
    if not (still or distance - distance_after < PROGRESS * possible):
        return ""
    term = optimizer.obstruction(solution)
    if trouble and term in (None, "goal", "workspace"):
        return trouble
    if term:
        return f"the {term} cost bars the way to the goal"
    return NOTHING_BETTER if still else ""
