"""Saying why the robot makes no progress."""

import math

from alongside.plan.mppi.optimizer import Optimizer, Solution
from alongside.plan.settings import Settings
from alongside.world.robot import Command

NOTHING_BETTER = "no rollout costs less than standing still"
STILL = 0.02  # a control under this fraction of its range is no motion
PROGRESS = 0.05  # nor is a plan that gains under this fraction of what it could


def why_unsafe(solution: Solution) -> str:
    """Why no rollout is safe, or nothing if one is."""
    if math.inf in solution.costs.values():
        return f"every rollout is forbidden by the {max(solution.costs, key=solution.costs.__getitem__)} cost"
    return "every rollout collides; taking the least harmful one" if solution.all_collide else ""


def why_no_progress(
    optimizer: Optimizer, solution: Solution, control: Command, route_reason: str, settings: Settings
) -> str:
    """Empty if it makes progress. `route_reason` is why the route does not reach the goal, if so."""
    speed, range_b, distance, distance_after = optimizer.progress()
    still = abs(control[0]) < STILL * speed and abs(control[1]) < STILL * range_b
    possible = min(distance - settings.goal_tolerance, speed * settings.dt * settings.horizon)
    if not (still or distance - distance_after < PROGRESS * possible):
        return ""
    term = optimizer.obstruction(solution)
    if route_reason and term in (None, "goal", "workspace"):
        return route_reason
    if term:
        return f"the {term} cost bars the way to the goal"
    return NOTHING_BETTER if still else ""
