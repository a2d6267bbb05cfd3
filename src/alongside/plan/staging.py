"""Once for each control step: list what the rollouts can meet, in float32 and relative to the robot."""

import numpy as np

from alongside.jit import Record, inline, kernel
from alongside.plan.block import Array
from alongside.plan.casting import cast
from alongside.plan.modes import list_people
from alongside.plan.terms import collision, personal_space, walls
from alongside.world.geometry import HALF, ZERO, clip, greater, lesser

SPACE, SWEEP, EDGE = personal_space.SPACE, collision.SWEEP, walls.EDGE

# x, y, yaw, the velocity, the goal's x and y, the last command, and the control period or 0
State = tuple[float, float, float, float, float, float, float, float, float, float]

FARTHEST_GOAL = 100.0  # m beyond reach; a goal is brought this near, where float32 still resolves a step
SHORTEST_PART, LONGEST_PART, MOST_PARTS = 0.1, 0.3, 64  # m that any point of the robot moves; per step
MOST_URGENCY = 20  # that of 50 Hz; beyond it, an evasion would be put off


@kernel
def stage(
    problems: Array,
    state: State,
    present: Array,  # (people, 2), in the world
    futures: Array,  # (modes, people, steps, 2)
    weights: Array,  # (modes, people)
    chances: Array,  # (people, kinds of response), or no people if the rollouts are not reactive
    edges: Array,
    probes: int,
    on_field: bool,
) -> tuple[Array, Array, Array, Array, Array]:
    """Fill in `problem.now`. Return the spaces, the sweeps, where their runs end, the walks and the edges.

    Each step has a run for those who keep to their forecast, and one for each person who may stray from it.
    """
    problem, (modes, people, steps, _) = problems[0], futures.shape
    problem.now.probes, problem.now.on_field, problem.now.people = probes, on_field, people
    _set_now(problem, state, steps)
    paths = _relative_paths(present, futures, state[0], state[1])
    walks, reacting, trust = cast(problem.now, paths, weights, chances)
    runs = 1
    for share in trust:
        runs += share != 0
    problem.now.runs = runs
    room = steps * modes * (people + runs - 1)
    spaces, sweeps, ends = np.empty(room, SPACE), np.empty(room, SWEEP), np.empty((steps, runs, 2), np.int32)
    list_people(
        problem, paths, weights, reacting, trust, np.empty((modes, 5), np.float32), spaces, sweeps, ends
    )
    near = np.empty(len(edges), EDGE)
    _list_walls(problem, edges, state, steps, ends[-1, -1, 1] > 0, near)
    return spaces[: ends[-1, -1, 0]], sweeps[: ends[-1, -1, 1]], ends, walks, near[: problem.now.edges]


@inline
def _set_now(problem: Record, state: State, steps: int) -> None:
    now, robot = problem.now, problem.robot
    x, y, yaw, velocity_a, velocity_b, goal_x, goal_y, now.command_a, now.command_b, period = state
    distance = np.hypot(goal_x - x, goal_y - y)
    now.to_goal = min(distance, FARTHEST_GOAL + robot.max_speed * now.dt * steps)
    share = now.to_goal / distance if distance > FARTHEST_GOAL else 1.0
    now.aim_x, now.aim_y = (goal_x - x) * share, (goal_y - y) * share
    if now.on_field:
        now.aim_x, now.aim_y, now.to_goal = problem.way.aim_x, problem.way.aim_y, problem.way.to_goal
    now.cos, now.sin = np.cos(yaw), np.sin(yaw)
    fastest = np.inf if robot.holonomic else np.pi / now.dt  # the turn up to which `dynamics.arc` holds
    now.velocity_a, now.velocity_b = velocity_a, min(max(velocity_b, -fastest), fastest)
    now.hold, now.urgency = max(now.dt, period), clip(now.dt / period, 1, MOST_URGENCY) if period else 1
    now.stride = greater(robot.max_speed, np.hypot(now.velocity_a, now.velocity_b * robot.holonomic)) * now.dt
    swing = robot.max_turn_rate * now.dt * (robot.radius + robot.overhang)  # of a corner
    travel = now.stride + (swing if robot.overhang and not robot.holonomic else ZERO)
    now.parts = lesser(np.ceil(travel / clip(robot.radius, SHORTEST_PART, LONGEST_PART)), MOST_PARTS)
    now.braking = robot.max_speed * (now.hold + HALF * robot.max_speed * robot.inverse_acceleration)


@kernel
def _relative_paths(present: Array, futures: Array, x: float, y: float) -> Array:
    """(people, modes, 1 + steps, 2) from the robot. The subtraction is done in float64."""
    modes, people, steps, _ = futures.shape
    paths = np.empty((people, modes, steps + 1, 2), np.float32)
    for person in range(people):
        for mode in range(modes):
            paths[person, mode, 0, 0], paths[person, mode, 0, 1] = (
                present[person, 0] - x,
                present[person, 1] - y,
            )
            for step in range(steps):
                paths[person, mode, step + 1, 0] = futures[mode, person, step, 0] - x
                paths[person, mode, step + 1, 1] = futures[mode, person, step, 1] - y
    return paths


@inline
def _list_walls(
    problem: Record, edges: Array, state: State, steps: int, may_dodge: bool, near: Array
) -> None:
    now, term = problem.now, problem.workspace
    sight, surveyed = problem.robot.radius + term.margin, now.probes > 0 and problem.grid.has_edges > 0
    reach = np.float32(steps) * now.stride + sight
    now.edges, now.outside = walls.prepare(term, edges, state[0], state[1], reach, surveyed, near)
    now.sight = walls.FAR if now.outside > walls.ROUNDING else sight  # to find the way back in
    now.wall_share = term.margin_share
    if may_dodge and term.weight:
        now.wall_share = lesser(term.margin_share, walls.GIVES_WAY * problem.collision.weight / term.weight)
