"""The forces of `neurosfm`: five small networks, each fused into a loop over a block.

A network sees only lengths, angles and speeds, and returns gains on directions that the encounter itself
defines. So its force turns and mirrors with the scene, and stays bounded whatever it is shown.
`training.forces.torch_forces` holds the same in PyTorch.
"""

import numpy as np

from alongside.forces.encounters import (
    GOAL,
    LANES,
    OBSTACLE,
    PEDESTRIAN,
    RANGES,
    ROBOT,
    VIEW,
    WIDTH,
    goal_fade,
    length,
)
from alongside.jit import Record, inline
from alongside.world.geometry import HALF, ONE, TWO, ZERO, Scalar, clip, greater, lesser

GOAL_SIZES, ENCOUNTER_SIZES = (6, WIDTH, WIDTH, 3), (14, WIDTH, WIDTH, 6)
SLOWEST_RATE, FASTEST_RATE = np.float32(0.3), np.float32(2.5)  # 1/s; the fastest settles in one 0.4 s step
TURNING = np.float32(1.5)  # 1/s for each m/s off course. Recordings hold too few sharp turns to teach this.
STRONGEST = np.float32(4)  # m/s², of each part of a force
LOOK_AHEAD = np.float32(4)  # s
FAR = np.float32(4)  # m at which a distance is half-way to its bound
# Softenings, in m or m/s, which keep lengths and directions smooth at 0.
SOFT_SPEED, SOFT_MISS, SOFT_CLOSING = np.float32(0.1), np.float32(0.2), np.float32(0.05)


@inline
def evaluate(model: Record, force: int, block: Record) -> None:
    if force == GOAL:
        _describe_walker(block)
    else:
        _describe_encounter(block)
    _layer(model, force, 0, block, ENCOUNTER_SIZES[0])  # the goal network's is padded to as many inputs
    for layer in range(1, 3):
        for unit in range(WIDTH):
            for k in range(LANES):
                block.inputs[unit, k] = greater(block.outputs[unit, k], ZERO)
        _layer(model, force, layer, block, WIDTH)
    if force == GOAL:
        _drive(block)
    else:
        _push(force, block)


@inline
def _layer(model: Record, force: int, layer: int, block: Record, inputs: int) -> None:
    """Three units at a time, which share their loads and do not wait for each other."""
    weights, biases = model.weights[force, layer], model.biases[force, layer]
    for unit in range(0, WIDTH if layer < 2 else ENCOUNTER_SIZES[3], 3):
        for k in range(LANES):
            a, b, c = biases[unit], biases[unit + 1], biases[unit + 2]
            for source in range(inputs):
                value = block.inputs[source, k]
                a += weights[unit, source] * value
                b += weights[unit + 1, source] * value
                c += weights[unit + 2, source] * value
            block.outputs[unit, k], block.outputs[unit + 1, k], block.outputs[unit + 2, k] = a, b, c


@inline
def _describe_walker(block: Record) -> None:
    for k in range(LANES):
        _, _, along, across_x, across_y = _towards_goal(block, k)
        speed, remaining = block.speed[k], block.remaining[k]
        block.inputs[0, k] = along - ONE
        block.inputs[1, k] = _soft_length(across_x, across_y, SOFT_SPEED)
        block.inputs[2, k] = speed - ONE
        block.inputs[3, k] = speed - along
        block.inputs[4, k] = TWO / (ONE + remaining) - ONE
        block.inputs[5, k] = (remaining - FAR) / (remaining + FAR)


@inline
def _drive(block: Record) -> None:
    """Relaxation to the desired velocity, at learned rates along the route, across it, and on arrival."""
    for k in range(LANES):
        x, y, along, across_x, across_y = _towards_goal(block, k)
        wanted = lesser(block.speed[k], block.remaining[k] * _rate(block.outputs[2, k], SLOWEST_RATE))
        forward = _rate(block.outputs[0, k], ONE) * (wanted - along)
        least = lesser(SLOWEST_RATE + TURNING * length(across_x, across_y), FASTEST_RATE)
        sideways = _rate(block.outputs[1, k], least)
        block.force_x[k] = forward * x - sideways * across_x
        block.force_y[k], block.weight[k] = forward * y - sideways * across_y, ZERO


@inline
def _describe_encounter(block: Record) -> None:
    for k in range(LANES):
        distance, nx, ny, soon, miss_x, miss_y = _approach(block, k)
        ex, ey, vx, vy = block.heading_x[k], block.heading_y[k], block.vx[k], block.vy[k]
        its_speed = _soft_length(block.its_vx[k], block.its_vy[k], SOFT_SPEED)
        its_x, its_y = block.its_vx[k] / its_speed, block.its_vy[k] / its_speed
        block.inputs[0, k] = TWO / (ONE + greater(block.gap[k], -HALF)) - ONE
        block.inputs[1, k] = (distance - FAR) / (distance + FAR) * TWO
        block.inputs[2, k] = nx * ex + ny * ey
        block.inputs[3, k] = nx * vx + ny * vy
        block.inputs[4, k] = _soft_length(vx, vy, SOFT_SPEED)
        block.inputs[5, k] = block.own_vx[k] * ex + block.own_vy[k] * ey - ONE
        block.inputs[6, k] = TWO * (its_x * ex + its_y * ey)
        block.inputs[7, k] = its_speed - ONE
        block.inputs[8, k] = TWO * (nx * ey - ny * ex) * (its_x * ey - its_y * ex)  # below 0 if it cuts in
        block.inputs[9, k] = HALF * soon
        block.inputs[10, k] = ONE / (HALF + _soft_length(miss_x, miss_y, SOFT_MISS))
        block.inputs[11, k] = lesser(block.company[k], TWO)
        block.inputs[12, k] = TWO * (block.remaining[k] - FAR) / (block.remaining[k] + FAR)
        block.inputs[13, k] = TWO * (nx * ey - ny * ex) * (block.own_vx[k] * ey - block.own_vy[k] * ex)


@inline
def _push(force: int, block: Record) -> None:
    """The force of a wall, a person, the robot or the group, times a weight that fades with distance."""
    # Walls and strangers only repel and brake; the robot and companions may also attract. Only the robot may
    # be followed, since companions who each followed the other would wander off.
    free = ONE if force >= ROBOT else ZERO
    moves, unseen = ZERO if force == OBSTACLE else ONE, ONE if force == PEDESTRIAN else ZERO
    is_robot, reach = ONE if force == ROBOT else ZERO, RANGES[force]
    for k in range(LANES):
        distance, nx, ny, _, miss_x, miss_y = _approach(block, k)
        ex, ey, vx, vy = block.heading_x[k], block.heading_y[k], block.vx[k], block.vy[k]
        away, dodge = _strength(block.outputs[0, k], free), _strength(block.outputs[1, k], free)
        dodge /= _soft_length(miss_x, miss_y, SOFT_MISS)
        match = moves * FASTEST_RATE * _sigmoid(block.outputs[2, k] - TWO)
        onward = _strength(block.outputs[3, k], free) * (TWO * free - ONE)
        follow = is_robot * _strength(block.outputs[4, k], ONE)
        follow /= _soft_length(block.its_vx[k], block.its_vy[k], SOFT_SPEED)
        weight = TWO * block.outputs[5, k] - TWO
        weight = HALF * (weight + _soft_length(weight, ZERO, ONE))
        weight *= greater(ONE - (distance / reach) * (distance / reach), ZERO)
        weight *= clip(ONE - unseen * (nx * ex + ny * ey) / VIEW, ZERO, ONE)
        scale = weight * greater(goal_fade(block, k), is_robot)  # someone at their goal heeds only the robot
        x = match * vx + onward * ex + follow * block.its_vx[k] - away * nx - dodge * miss_x
        y = match * vy + onward * ey + follow * block.its_vy[k] - away * ny - dodge * miss_y
        block.force_x[k], block.force_y[k], block.weight[k] = scale * x, scale * y, weight


@inline
def _towards_goal(block: Record, k: int) -> tuple[Scalar, Scalar, Scalar, Scalar, Scalar]:
    """The direction to the target, the speed along it, and the rest of the velocity."""
    size = length(block.heading_x[k], block.heading_y[k])
    x, y = block.heading_x[k] / size, block.heading_y[k] / size
    along = block.own_vx[k] * x + block.own_vy[k] * y
    return x, y, along, block.own_vx[k] - along * x, block.own_vy[k] - along * y


@inline
def _approach(block: Record, k: int) -> tuple[Scalar, Scalar, Scalar, Scalar, Scalar, Scalar]:
    """The source's distance and direction, the time to the closest approach, and its offset then."""
    x, y, vx, vy = block.x[k], block.y[k], block.vx[k], block.vy[k]
    distance = length(x, y)
    soon = clip(-(x * vx + y * vy) / (vx * vx + vy * vy + SOFT_CLOSING), ZERO, LOOK_AHEAD)
    return distance, x / distance, y / distance, soon, x + soon * vx, y + soon * vy


@inline
def _sigmoid(value: Scalar) -> Scalar:
    """A sigmoid without `exp`."""
    return HALF + HALF * value / _soft_length(value, ZERO, ONE)


@inline
def _rate(value: Scalar, least: Scalar) -> Scalar:
    return least + (FASTEST_RATE - least) * _sigmoid(value)


@inline
def _strength(value: Scalar, signed: Scalar) -> Scalar:
    """Near 0 for an untrained network, and above 0 unless `signed`."""
    return (
        value * STRONGEST / _soft_length(value, ZERO, STRONGEST)
        if signed
        else STRONGEST * _sigmoid(value - TWO)
    )


@inline
def _soft_length(x: Scalar, y: Scalar, least: Scalar) -> Scalar:
    return np.sqrt(x * x + y * y + least * least)
