"""The kernel's inputs and memory, as records with named fields. Each cost term adds its own fields."""

from dataclasses import fields
from typing import NamedTuple

import numpy as np

from alongside.forces.analytic import PUBLISHED
from alongside.plan.costs import TERMS
from alongside.plan.costs.detour import MOST_REACTING
from alongside.plan.costs.formation import FORMATION
from alongside.plan.costs.groups import PAIRS
from alongside.plan.global_path.guidance import GuidanceLayout
from alongside.plan.mppi.block import LANES, Array, floats, record
from alongside.plan.obstacles.live_points import GridLayout
from alongside.world.motion.model import Limits


class State(NamedTuple):
    """Where a step's rollouts start and what they aim for, in the world frame."""

    x: float
    y: float
    yaw: float
    velocity_a: float  # the robot's velocity, in the form of a command
    velocity_b: float
    command_a: float  # the last command
    command_b: float
    goal_x: float
    goal_y: float
    period: float  # s since the last step, or 0 at the first
    speed_limit: float  # m/s
    wall_room: float  # m more to keep from walls, for the error of the pose
    arrival: float  # m from the goal at which a rollout ends, or 0 if it never does
    impatience: float = 0.0  # from 0 to 1: see `manners.patience`
    is_confined: float = 0.0  # 1 where a wall leaves little room to go round someone


class KernelInputs(NamedTuple):
    problem: Array  # one PROBLEM
    plan: Array  # (steps, 2): the controls to sample around
    people: Array  # PERSON_STEP, by step and then by group
    group_ends: Array  # (steps, groups): where each group's rows of `people` end. See `people.modes`
    reacting_paths: Array  # (steps, reacting people): see `costs.detour`
    edges: Array  # see `obstacles.edges`
    nearest: Array  # (3, cells), and (probes, 2): see `obstacles.lookup`
    probes: Array
    cost_to_go: Array  # (cells, 4), and a reference path's segments: see `global_path.following`
    segments: Array


class BatchArrays(NamedTuple):
    recipes: Array  # (blocks,): see `sampling`
    noise: Array  # (blocks of the bank, steps)
    controls: Array  # out: (blocks, steps)
    positions: Array  # out: (blocks, steps), or no blocks if they are not wanted
    results: Array  # out: (blocks,) of RESULTS


_ROBOT = record(
    floats(" ".join(Limits._fields)),
    floats(
        "radius contact "  # contact: the distance between centres at which robot and person touch
        "half_length half_width overhang "  # 0 for a disc. A rectangle's corners overhang its inner radius
        "delay steers"
    ),
    ("drive", np.int32),  # its place in `world.motion.DRIVES`
)
_NOW = record(
    floats(
        "dt hold "  # s: a step; and how long a command lasts, which is the control period if that is longer
        "urgency "  # a step over the control period
        "max_speed range_b "  # the ranges of the two controls, under the present speed limit
        "noise_a noise_b "  # the units of the noise
        "stride braking "  # m: a step at full speed, and the distance to stop from it
        "parts "  # into which a step is cut to sweep a rectangle, or to look up points
        "cos sin velocity_a velocity_b command_a command_b aim_x aim_y to_goal "  # at the start
        "arrival "  # m from the goal at which a rollout ends, or 0 if it never does
        "outside sight wall_room "  # see `obstacles.edges`
        "impatience is_confined "
        "slack"  # see `pruning`; 0 rolls out every sample to the end
    ),
    *(
        (name, np.int32)
        for name in ("steps", "people", "person_steps", "reacting", "groups", "edges", "probes")
    ),
    ("pairs", np.int32),
    ("accompanies", np.int32),
    ("aims_every", np.int32),  # so many steps, along a reference path
)
PROBLEM = record(
    ("robot", _ROBOT),
    ("now", _NOW),
    ("fixed", floats("plain_noise side")),  # from the settings. It passes on the left if side is 1
    ("pairs", PAIRS),
    ("companion", FORMATION),
    ("grid", floats(" ".join(GridLayout._fields))),
    ("guidance", floats(" ".join(GuidanceLayout._fields))),
    ("forces", floats(" ".join(PUBLISHED))),
    *((term.name, floats(" ".join(field.name for field in fields(term)))) for term in TERMS),
)

# One step that one person may take.
PERSON_STEP = record(
    floats(
        "x0 y0 x1 y1 "  # from and to
        "weight "  # its probability
        "spread "  # m: the standard deviation of their position on each axis, at its start
        "ahead "  # s from the start of the rollout to its start
        "reach"  # m from the start of the rollouts, beyond which none can be at its end
    ),
    *((term.name, floats(term.person_fields)) for term in TERMS if term.person_fields),
)

BLOCK = record(
    floats(
        "keep pull scale until then "  # how its controls are sampled
        "a b change_a change_b "  # the control, and how far it is from the velocity at the step's start
        "mean_a mean_b "  # the velocity, as a command, on average over the step
        "velocity_a velocity_b vx vy "  # at the step's end: as a command, and in the world frame
        "x y cos sin from_x from_y turn "  # the pose at the step's end; its start, and the angle turned
        "aim_x aim_y "  # the goal; or, following a route, a point as far away in the direction to go
        "to_goal top_speed "
        "pace "  # m/s at which it seeks its aim, if that is under top_speed
        "miss "  # to_goal, or the distance left after braking if that is more
        "penalties "  # m: the sum of its penalties for being off a given path
        "live "  # 1 until the rollout has arrived, then 0
        "exposed "  # 1 until it has also come to rest
        "near_wall "  # whether the next three are measured
        "wall_gap "  # from the robot's surface to the nearest wall or point
        "outside entered "  # the weight of the forbidden regions that it is in, and that it just entered
        "contacts "  # above 0 once it has touched someone or something
        "x0 y0 cos0 sin0 x1 y1 cos1 sin1 gap cell found found_x found_y "  # scratch, within one pass
        "own_x own_y own_from_x own_from_y "  # the positions, while they are moved for someone who reacts
        "pushed",  # the sum of the robot's forces on those who react
        LANES,
    ),
    floats("shift_x shift_y shift_vx shift_vy", MOST_REACTING, LANES),  # of people from their forecasts
    floats("costs sums", len(TERMS), LANES),  # the table: a row for each of TERMS
)
RESULTS = record(
    floats("contacts to_goal weight", LANES),
    floats("costs", len(TERMS), LANES),
    ("custom", np.float64, (LANES,)),  # the sum of the user's terms
    ("total", np.float64, (LANES,)),
)
