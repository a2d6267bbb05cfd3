"""The kernel's inputs: what never changes, and at each control step what the rollouts can meet."""

import math
from dataclasses import astuple, replace
from typing import NamedTuple

import numpy as np

from alongside.errors import AlongsideError
from alongside.forces import load_forces
from alongside.forces.analytic import PUBLISHED
from alongside.jit import Record, lean_kernel, routine
from alongside.plan.costs import NAMES
from alongside.plan.costs.detour import MOST_REACTING
from alongside.plan.motion.braking import stopping_distance
from alongside.plan.mppi.block import Array
from alongside.plan.mppi.layout import PERSON_STEP, PROBLEM, State
from alongside.plan.obstacles.edges import EDGE, list_edges
from alongside.plan.people.modes import CLUSTER, list_steps, sample_paths
from alongside.plan.settings import Settings
from alongside.world.arrays import Floats, Ints
from alongside.world.geometry import clip, greater, lesser
from alongside.world.motion import DRIVES
from alongside.world.robot import Robot

FARTHEST_GOAL = 100.0  # m beyond reach; a goal is brought this near, where float32 still resolves a step
SHORTEST_PART, LONGEST_PART, MOST_PARTS = 0.1, 0.3, 64.0  # m that any point of the robot moves; per step
MOST_URGENCY = 20.0  # that of 50 Hz; beyond it, an evasion would be put off
AIMS_FOR = 0.201  # s for which a rollout keeps its aim along a path, if its steps are shorter
EXACT_ARRIVAL = 0.03  # m from the end of a path that has to be kept to


def new_problem(robot: Robot, person_radius: float, settings: Settings) -> Array:
    """An array of one PROBLEM, with the parts that never change."""
    problem, top_speed = np.zeros(1, PROBLEM), settings.top_speed(robot)
    problem["robot"] = (
        *robot.limits._replace(
            max_speed=top_speed,
            max_reverse_speed=min(robot.max_reverse_speed, top_speed),
            max_turn_rate=min(settings.top_turn_rate(robot), math.pi / settings.dt),  # see `dynamics`
        ),
        robot.inner_radius,
        robot.inner_radius + person_radius,
        *(size / 2 for size in robot.footprint or (0, 0)),
        robot.outer_radius - robot.inner_radius,
        robot.delay,
        robot.model.steers,
        list(DRIVES).index(robot.drive),
    )
    problem["now"]["dt"], problem["now"]["steps"] = settings.dt, settings.horizon
    problem["fixed"] = settings.noise is not None, settings.side
    for term in (getattr(settings, name) for name in NAMES):
        problem[term.name] = astuple(replace(term, weight=term.weight * term.scale(settings.caution)))
    if settings.is_reactive:
        problem["forces"] = _force_constants(settings.forces)
    return problem


def _force_constants(name: str) -> tuple[float, ...]:
    model = load_forces(name)
    if model.name != "srfm" or model.off & {"obstacle", "robot"}:
        raise AlongsideError(
            f"forces must be srfm or the file of one that feels the robot, and {name} is not."
        )
    return tuple(float(model.parameters[key]) for key in PUBLISHED)


class Lists(NamedTuple):
    """The memory that `prepare` fills, which is kept for as long as the numbers of things stay the same."""

    people: Array  # these three are as in `KernelInputs`, with room to spare
    group_ends: Array
    edges: Array
    paths: Array  # scratch: see `people.modes`
    clusters: Array


def new_lists(steps: int, modes: int, people: int, edges: int) -> Lists:
    return Lists(
        np.empty(steps * modes * (people + MOST_REACTING), PERSON_STEP),
        np.zeros((steps, 1 + MOST_REACTING), np.int32),
        np.empty(edges, EDGE),
        np.empty((people, steps + 1, modes, 2), np.float32),
        np.empty(modes, CLUSTER),
    )


@lean_kernel
def prepare(
    problems: Array,
    values: tuple[float, ...],  # as `State`
    memory: tuple[Array, ...],  # as `Lists`
    origins: Floats,  # these four are as in `Modes`
    positions: Floats,
    weights: Floats,
    uncertainty: Floats,
    reacting: Ints,  # and these two as in `Reactions`
    yielding: Array,
    edges: Floats,  # of the workspace
    probes: int,
) -> tuple[int, int]:
    """Fill in `problem.now` and the lists. Return the lengths of `people` and `edges`."""
    problem, state, (listed, ends, near, paths, clusters) = problems[0], State(*values), memory
    now = problem.now
    _set_now(problem, state)
    now.probes, now.people, now.reacting, now.groups = probes, len(origins), len(reacting), 1
    for person in range(len(yielding)):
        now.groups += yielding[person] != 0
    sample_paths(problem, origins, positions, state.x, state.y, paths)
    list_steps(problem, paths, weights, uncertainty, reacting, yielding, clusters, listed, ends)
    list_edges(problem, edges, state.x, state.y, near)
    return now.person_steps, now.edges


@routine
def _set_now(problem: Record, state: State) -> None:
    now, robot, guidance = problem.now, problem.robot, problem.guidance
    now.max_speed = lesser(robot.max_speed, state.speed_limit)
    now.range_b = robot.max_turn_rate if robot.steers else now.max_speed
    if robot.min_turn_radius:
        now.range_b = lesser(now.range_b, now.max_speed / robot.min_turn_radius)
    now.noise_a, now.noise_b = (
        (1.0, 1.0) if problem.fixed.plain_noise else (float(now.max_speed), float(now.range_b))
    )
    now.arrival, now.wall_room = EXACT_ARRIVAL if guidance.exact else state.arrival, state.wall_room
    now.impatience, now.is_confined = state.impatience, state.is_confined

    dx, dy = state.goal_x - state.x, state.goal_y - state.y
    distance = math.sqrt(dx * dx + dy * dy)
    now.to_goal = lesser(distance, FARTHEST_GOAL + robot.max_speed * now.dt * now.steps)
    fraction = now.to_goal / distance if distance > FARTHEST_GOAL else 1.0
    now.aim_x, now.aim_y = dx * fraction, dy * fraction
    if guidance.steepest:
        now.aim_x, now.aim_y, now.to_goal = guidance.aim_x, guidance.aim_y, guidance.to_goal

    fastest = math.pi / now.dt if robot.steers else math.inf  # the turn up to which the arcs hold
    now.cos, now.sin = math.cos(state.yaw), math.sin(state.yaw)
    now.velocity_a, now.velocity_b = state.velocity_a, clip(state.velocity_b, -fastest, fastest)
    now.command_a, now.command_b = state.command_a, state.command_b
    now.hold = greater(now.dt, state.period)
    now.urgency = clip(now.dt / state.period, 1.0, MOST_URGENCY) if state.period else 1.0
    sideways = 0.0 if robot.steers else state.velocity_b
    now.stride = now.dt * greater(
        now.max_speed, math.sqrt(state.velocity_a * state.velocity_a + sideways * sideways)
    )
    now.aims_every = 1 if guidance.exact else greater(int(AIMS_FOR / now.dt), 1)
    now.braking = stopping_distance(now.max_speed, now.hold, robot.inverse_acceleration)
    swing = now.range_b * now.dt * (robot.radius + robot.overhang) if robot.overhang and robot.steers else 0.0
    now.parts = lesser(
        math.ceil((now.stride + swing) / clip(robot.radius, SHORTEST_PART, LONGEST_PART)), MOST_PARTS
    )
