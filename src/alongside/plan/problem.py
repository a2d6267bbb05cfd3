"""The robot, the settings and the present moment, as the one record that the kernel reads."""

import math
from dataclasses import astuple, fields

import numpy as np

from alongside.errors import AlongsideError
from alongside.forces import load_forces
from alongside.forces.analytic import PUBLISHED
from alongside.plan.block import Array, floats
from alongside.plan.settings import TERMS, Settings
from alongside.world.robot import Robot

ROBOT = floats(
    "holonomic radius contact "  # contact: the centre distance at which robot and person touch
    "half_length half_width overhang "  # 0 for a disc. A rectangle's corners overhang its inner radius
    "max_speed max_reverse_speed max_turn_rate "
    "inverse_acceleration inverse_turn_acceleration"  # 0 without a limit
)
_MEASURES = floats(
    "dt arrival "  # arrival: the distance at which a rollout ends, or 0 if it never does
    "hold urgency "  # how long a command lasts: a step, or the period if longer; and a step over the period
    "stride braking "  # m: a step at full speed, and the way to a stop from it
    "parts "  # into which a step is cut to sweep a rectangle, or to look up points
    "cos sin velocity_a velocity_b command_a command_b aim_x aim_y to_goal "
    "outside sight wall_share "  # as in `terms.walls`
    "slack"  # as in `pruning`, or 0 to roll out every sample to the end
)
_COUNTS = [(name, np.int32) for name in ("people", "reacting", "runs", "edges", "probes", "on_field")]
NOW = np.dtype(_MEASURES.descr + _COUNTS, align=True)
# The layouts of two square grids, from the robot.
GRID = floats("x_min y_min cell side has_edges")  # of `terms.surfaces`
WAY = floats(
    "x_min y_min cell side "  # of the field
    "aim_x aim_y to_goal "  # at the robot
    "end_x end_y home "  # the aim of a rollout whose distance is below `home`
    "steepest"  # the most that a rollout gains per metre
)
PROBLEM = np.dtype(
    [
        ("robot", ROBOT),
        ("now", NOW),
        ("grid", GRID),
        ("way", WAY),
        ("forces", floats(" ".join(PUBLISHED))),
        *((term.name, floats(" ".join(field.name for field in fields(term)))) for term in TERMS),
    ],
    align=True,
)


def describe(robot: Robot, person_radius: float, settings: Settings, reactive: bool) -> Array:
    """The parts that never change, in an array of one record. The kernel fills in the rest of `now`."""
    stoppable = (robot.max_acceleration or math.inf) * settings.horizon * settings.dt  # within the look-ahead
    max_speed = min(robot.max_speed, settings.speed_limit or math.inf, stoppable)
    problem = np.zeros(1, PROBLEM)
    problem["robot"] = (
        robot.holonomic,
        robot.inner_radius,
        robot.inner_radius + person_radius,
        *(size / 2 for size in robot.footprint or (0, 0)),
        robot.outer_radius - robot.inner_radius,
        max_speed,
        min(robot.max_reverse_speed, max_speed),
        min(robot.max_turn_rate, settings.turn_rate_limit or math.inf, math.pi / settings.dt),
        1 / (robot.max_acceleration or math.inf),
        1 / (robot.max_turn_acceleration or math.inf),
    )
    problem["now"]["dt"] = settings.dt
    problem["now"]["arrival"] = settings.goal_tolerance if settings.stop_at_goal else 0
    for term in TERMS:
        problem[term.name] = astuple(getattr(settings, term.name))
    if reactive:
        problem["forces"] = _constants(settings.forces)
    return problem


def _constants(name: str) -> tuple[float, ...]:
    model = load_forces(name)
    if model.name != "srfm" or model.off & {"obstacle", "robot"}:
        raise AlongsideError(
            f"forces must be srfm or the file of one that feels the robot, and {name} is not."
        )
    return tuple(float(model.parameters[key]) for key in PUBLISHED)
