"""The kernel's inputs: what never changes, and at each control step what the rollouts can meet."""

import math
from dataclasses import astuple, replace

import numpy as np

from alongside.errors import AlongsideError
from alongside.forces import load_forces
from alongside.forces.analytic import PUBLISHED
from alongside.jit import Record, kernel, routine
from alongside.plan.costs import NAMES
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
    problem["fixed"] = settings.goal_tolerance if settings.stop_at_goal else 0, settings.noise is not None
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


@kernel
def prepare(
    problems: Array,
    values: tuple[float, ...],  # as `State`
    origins: Floats,  # these four are as in `Modes`
    positions: Floats,
    weights: Floats,
    uncertainty: Floats,
    reacting: Ints,  # and these two as in `Reactions`
    trust: Array,
    edges: Floats,  # of the workspace
    probes: int,
) -> tuple[Array, Array, Array]:
    """Fill in `problem.now`. Return `people`, `group_ends` and `edges` of `KernelInputs`."""
    problem, state, (modes, people, _, _) = problems[0], State(*values), positions.shape
    now = problem.now
    _set_now(problem, state)
    now.probes, now.people, now.reacting, now.groups = probes, people, len(reacting), 1
    for person in range(len(trust)):
        now.groups += trust[person] != 0
    steps, groups = int(now.steps), int(now.groups)
    paths, ends = np.empty((people, steps + 1, modes, 2), np.float32), np.empty((steps, groups), np.int32)
    listed, near = np.empty(steps * modes * (people + groups - 1), PERSON_STEP), np.empty(len(edges), EDGE)
    sample_paths(problem, origins, positions, state.x, state.y, paths)
    list_steps(problem, paths, weights, uncertainty, reacting, trust, np.empty(modes, CLUSTER), listed, ends)
    list_edges(problem, edges, state.x, state.y, near)
    return listed[: now.person_steps], ends, near[: now.edges]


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
    now.arrival, now.wall_room = EXACT_ARRIVAL if guidance.exact else problem.fixed.arrival, state.wall_room

    dx, dy = state.goal_x - state.x, state.goal_y - state.y
    distance = math.sqrt(dx * dx + dy * dy)
    now.to_goal = lesser(distance, FARTHEST_GOAL + robot.max_speed * now.dt * now.steps)
    share = now.to_goal / distance if distance > FARTHEST_GOAL else 1.0
    now.aim_x, now.aim_y = dx * share, dy * share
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
    now.braking = stopping_distance(now.max_speed, now.hold, robot.inverse_acceleration)
    swing = now.range_b * now.dt * (robot.radius + robot.overhang) if robot.overhang and robot.steers else 0.0
    now.parts = lesser(
        math.ceil((now.stride + swing) / clip(robot.radius, SHORTEST_PART, LONGEST_PART)), MOST_PARTS
    )
