"""The kernel: sample controls, roll them out and add up the built-in costs, a block at a time."""

import numpy as np

from alongside.jit import Record, inline, lean_kernel
from alongside.plan.costs import detour, formation, table
from alongside.plan.global_path import following
from alongside.plan.motion.dynamics import advance
from alongside.plan.mppi import pruning
from alongside.plan.mppi.block import FAR, Array, Box, bounds, lanes, union
from alongside.plan.mppi.layout import BatchArrays, KernelInputs
from alongside.plan.obstacles import edges, lookup
from alongside.world.geometry import ONE, ZERO, greater

EVERYWHERE = (-FAR, -FAR, FAR, FAR)


@lean_kernel
def roll_out(
    given: tuple[Array, ...],  # as `KernelInputs`. Numba takes in a plain tuple more quickly
    own: tuple[Array, ...],  # as `BatchArrays`
    scratch: Array,  # one block
    first: int,  # the blocks to roll out
    last: int,
    chunk: int,  # the blocks whose costs are compared for pruning
    drawn: int,  # where in the bank the noise begins
) -> None:
    inputs, batch = KernelInputs(*given), BatchArrays(*own)
    problem, block, limits = inputs.problem[0], scratch[0], pruning.NO_LIMITS
    now, guidance = problem.now, problem.guidance
    for index in range(first, last):
        limits = pruning.NO_LIMITS if index % chunk == 0 else limits
        _start(block, batch.recipes[index], now)
        box, aimed = (ZERO, ZERO, ZERO, ZERO), -1  # the last step at which it aimed along a path
        if now.accompanies:
            formation.aim_at_place(block, problem, 0)
        for step in range(now.steps):
            gained = np.float32(step + 1) * now.stride * greater(guidance.steepest, ONE)  # at most
            is_near_goal = now.arrival > 0 and now.to_goal - gained < now.braking + now.stride + now.arrival
            if is_near_goal:
                following.approach(block, problem)
            advance(
                block,
                problem,
                batch.noise[drawn + index, step],
                step,
                inputs.plan[step, 0],
                inputs.plan[step, 1],
            )
            _store(block.a, block.b, batch.controls[index, step])
            if len(batch.positions):
                _store(block.x, block.y, batch.positions[index, step])

            if now.edges + now.probes + now.person_steps + now.reacting:
                before, box = box, bounds(block)
                _meet_people(
                    block,
                    problem,
                    inputs.people,
                    inputs.group_ends,
                    inputs.reacting_paths,
                    union(before, box),
                    step,
                )
                _measure_walls(
                    block, problem, inputs.edges, inputs.nearest, inputs.probes, union(before, box), step
                )
            if guidance.side:
                following.follow_field(block, guidance, inputs.cost_to_go)
            elif guidance.segments and (is_near_goal or (now.steps - 1 - step) % now.aims_every == 0):
                reach = gained + guidance.look_ahead
                following.follow_path(block, guidance, inputs.segments, reach, step - aimed)
                aimed = step
            if now.accompanies:
                formation.aim_at_place(block, problem, step + 1)
            else:
                following.measure_goal(block, problem, is_near_goal)
            table.add(block, problem, step)
            if is_near_goal:
                following.arrive(block, now.arrival)
            if pruning.gives_up(block, problem, limits, step):
                break
        else:
            table.finish(block, problem)
            if now.slack and guidance.steepest <= ONE and index + 1 < last:
                limits = pruning.tightened(block, now.slack, limits)
        _store_results(block, batch.results[index])


@inline
def _start(block: Record, recipe: Record, now: Record) -> None:
    for k in lanes(block):
        block.keep[k], block.pull[k] = recipe.keep[k], recipe.pull[k]
        block.scale[k], block.until[k], block.then[k] = recipe.scale[k], recipe.until[k], recipe.then[k]
    cos, sin, a, b, outside = now.cos, now.sin, now.velocity_a, now.velocity_b, now.outside
    aim_x, aim_y, to_goal, max_speed = now.aim_x, now.aim_y, now.to_goal, now.max_speed
    for k in lanes(block):
        block.cos[k], block.sin[k], block.velocity_a[k], block.velocity_b[k] = cos, sin, a, b
        block.aim_x[k], block.aim_y[k], block.to_goal[k] = aim_x, aim_y, to_goal
        block.top_speed[k] = block.pace[k] = max_speed
        block.live[k], block.outside[k] = ONE, outside
        block.x[k] = block.y[k] = block.turn[k] = block.near_wall[k] = ZERO
        block.contacts[k] = block.penalties[k] = block.pushed[k] = ZERO
    for row in range(len(block.costs)):
        for k in lanes(block):
            block.costs[row, k] = block.sums[row, k] = ZERO


@inline
def _meet_people(
    block: Record, problem: Record, people: Array, ends: Array, reacting_paths: Array, swept: Box, step: int
) -> None:
    now = problem.now
    for slot in range(now.reacting):
        detour.react(block, problem, slot, reacting_paths[step, slot], step)
    first = ends[step - 1, now.groups - 1] if step else np.int32(0)
    for group in range(now.groups):
        if group:
            detour.enter_frame(block, group - 1, now.dt)
        for index in range(first, ends[step, group]):
            table.add_person(block, problem, people[index], EVERYWHERE if group else swept)
        first = ends[step, group]
        if group:
            detour.leave_frame(block)


@inline
def _measure_walls(
    block: Record, problem: Record, near: Array, nearest: Array, probes: Array, swept: Box, step: int
) -> None:
    on_grid = lookup.any_in_sight(problem, swept)
    # Once an edge is in sight they stay on, since a rollout may have gone through it.
    has_met_edge = problem.now.edges > 0 and block.near_wall[0] > 0
    block.near_wall[0] = on_grid or has_met_edge or edges.any_in_sight(problem.now, near, swept)
    if block.near_wall[0]:
        for k in lanes(block):
            block.gap[k] = FAR
        if on_grid:
            lookup.measure(block, problem, nearest, probes)
        edges.measure(block, problem, near, swept, step)


@inline
def _store(a: Array, b: Array, pair: Record) -> None:
    for k in range(len(a)):
        pair.a[k], pair.b[k] = a[k], b[k]


@inline
def _store_results(block: Record, results: Record) -> None:
    for k in lanes(block):
        results.contacts[k], results.to_goal[k] = block.contacts[k], block.to_goal[k]
    for row in range(len(block.costs)):
        for k in lanes(block):
            results.costs[row, k] = block.costs[row, k]
