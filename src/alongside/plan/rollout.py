"""The kernel: sample controls, roll them out and add up the built-in costs, a block at a time."""

import numpy as np

from alongside.jit import Record, inline, lean_kernel
from alongside.plan import dynamics, pruning, sampling
from alongside.plan.block import Array, Box, bounds, lanes, union
from alongside.plan.terms import collision, detour, goal, personal_space, smoothness, surfaces, walls
from alongside.world.geometry import HALF, ONE, ZERO

EVERYWHERE = (-walls.FAR, -walls.FAR, walls.FAR, walls.FAR)


@lean_kernel
def roll_out(
    problems: Array,
    plan: Array,  # (steps, 2): the controls to sample around
    spaces: Array,  # these five are from `staging.stage`
    sweeps: Array,
    ends: Array,
    walks: Array,
    edges: Array,
    nearest: Array,  # (3, cells): see `terms.surfaces`
    probes: Array,
    field: Array,  # (cells, 4): see `goal.follow`
    recipes: Array,  # one per block
    noise: Array,  # (blocks of the bank, steps)
    controls: Array,  # out: (blocks, steps)
    positions: Array,  # out: (blocks, steps), or no blocks if they are not wanted
    costs: Array,  # out: one per block
    scratch: Array,  # one block
    indices: tuple[int, int, int, int],  # blocks: the first, the end, those in a share, the noise's first
) -> None:
    problem, block, steps, (first, last, share, drawn) = problems[0], scratch[0], len(plan), indices
    robot, now = problem.robot, problem.now
    is_busy = now.edges > 0 or ends[steps - 1, now.runs - 1, 0] + ends[steps - 1, now.runs - 1, 1] > 0
    limits = pruning.NO_LIMITS
    for index in range(first, last):
        limits = pruning.NO_LIMITS if index % share == 0 else limits
        _start(block, recipes[index], robot, now)
        box, space, sweep, walled = (ZERO, ZERO, ZERO, ZERO), 0, 0, now.probes > 0
        for step in range(steps):
            if now.arrival > 0 and now.to_goal - np.float32(step) * now.stride < now.braking:
                goal.slow_down_on_approach(block, robot, now)
            sampling.seek(block, robot, now)
            sampling.perturb(block, noise[drawn + index, step], step, plan[step, 0], plan[step, 1])
            dynamics.limit_controls(block, robot)
            smoothness.add(block, problem.smoothness, robot, now, step)
            dynamics.accelerate(block, robot, now.dt)
            dynamics.move(block, robot, now.dt)
            before, box = box, bounds(block) if is_busy else box
            swept = union(before, box)

            for slot in range(now.reacting):
                detour.add(block, problem, slot, walks[step, slot])
            for run in range(now.runs):
                if run:
                    detour.enter_frame(block, run - 1, now.dt)
                for row in range(space, ends[step, run, 0]):
                    personal_space.add(block, spaces[row], EVERYWHERE if run else box)
                for row in range(sweep, ends[step, run, 1]):
                    collision.add(
                        block, problem.collision, robot, now, sweeps[row], EVERYWHERE if run else swept
                    )
                space, sweep = ends[step, run, 0], ends[step, run, 1]
                if run:
                    detour.leave_frame(block)
            # Once one is in sight they stay on, since a rollout may have gone through it.
            walled = walled or walls.in_sight(edges[: now.edges], swept, now.sight + HALF * now.stride)
            if walled:
                _add_walls(block, problem, edges[: now.edges], nearest, probes[: now.probes], swept, step)
            if now.on_field:
                goal.follow(block, problem.way, field)
            goal.add(block, robot, now)
            _store(block.a, block.b, controls[index, step])
            if len(positions):
                _store(block.x, block.y, positions[index, step])
            if pruning.is_hopeless(block, problem, limits, step, steps):
                _give_up(block)
                break
        else:
            goal.finish(block, problem.goal, robot, now, steps)
            personal_space.finish(block, problem.personal_space, now.dt, steps, now.people)
            if now.slack and not now.on_field and index + 1 < last:
                limits = pruning.tightened(block, now.slack, limits)
        _store_costs(block, costs[index])


@inline
def _add_walls(
    block: Record, problem: Record, edges: Array, nearest: Array, probes: Array, swept: Box, step: int
) -> None:
    robot, now = problem.robot, problem.now
    walls.measure(block, edges, swept, now.sight)
    if step == 0 and not robot.holonomic and now.outside <= walls.ROUNDING:
        walls.measure_midway(block, edges, now.sight + HALF * now.stride, now.dt)
    if len(probes):
        surfaces.measure(block, robot, now, problem.grid, nearest, probes)
    walls.add(block, problem.workspace, now.wall_share, robot.radius, now.dt)


@inline
def _start(block: Record, recipe: Record, robot: Record, now: Record) -> None:
    cos, sin, velocity_a, velocity_b = now.cos, now.sin, now.velocity_a, now.velocity_b
    aim_x, aim_y, to_goal, max_speed, outside = (
        now.aim_x,
        now.aim_y,
        now.to_goal,
        robot.max_speed,
        now.outside,
    )
    for k in lanes(block):
        block.keep[k], block.pull[k] = recipe.keep[k], recipe.pull[k]
    for k in lanes(block):
        block.scale[k], block.until[k] = recipe.scale[k], recipe.until[k]
    for k in lanes(block):
        block.x[k], block.y[k], block.cos[k], block.sin[k] = ZERO, ZERO, cos, sin
        block.velocity_a[k], block.velocity_b[k] = velocity_a, velocity_b
        block.aim_x[k], block.aim_y[k], block.to_goal[k] = aim_x, aim_y, to_goal
        block.top_speed[k], block.live[k], block.outside[k] = max_speed, ONE, outside
        block.goal[k] = block.personal_space[k] = block.collision[k] = block.detour[k] = ZERO
        block.workspace[k] = block.smoothness[k] = block.contacts[k] = ZERO
    for slot in range(now.reacting):
        detour.start(block, slot)


@inline
def _give_up(block: Record) -> None:
    for k in lanes(block):
        block.goal[k] = block.collision[k] = pruning.ANY


@inline
def _store(a: Array, b: Array, pair: Record) -> None:
    for k in range(len(a)):
        pair.a[k], pair.b[k] = a[k], b[k]


@inline
def _store_costs(block: Record, costs: Record) -> None:
    for k in lanes(block):
        costs.goal[k], costs.personal_space[k] = block.goal[k], block.personal_space[k]
        costs.collision[k], costs.workspace[k] = block.collision[k], block.workspace[k]
        costs.smoothness[k], costs.detour[k] = block.smoothness[k], block.detour[k]
        costs.contacts[k], costs.to_goal[k] = block.contacts[k], block.to_goal[k]
