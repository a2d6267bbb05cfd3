"""The forces of `sfm` and `srfm`, as formulas. Each fills in the forces of a block, in m/s²."""

import numpy as np

from alongside.forces.encounters import LANES, goal_fade, length
from alongside.jit import Record, inline
from alongside.world.geometry import HALF, ONE, ZERO, Scalar, clip, lesser

# Those of the SRFM authors' benchmark, from which calibration starts. It has one robot force.
PUBLISHED = {
    "relaxation": 0.6,  # s
    "arrival": 1.0,  # s; the desired speed is at most the distance left over this
    "obstacle_strength": 2.0,  # m/s² at touch
    "obstacle_reach": 0.89,  # m over which it falls by a factor e
    "pedestrian_strength": 2.0,
    "pedestrian_reach": 0.89,
    "behind": 0.4,  # how much someone behind counts
    "standing_robot_strength": 7.93,
    "standing_robot_reach": 0.99,
    "moving_robot_strength": 7.93,
    "moving_robot_reach": 0.99,
    "usual_speed": 1.25,  # m/s, desired
    "persistence": 0.0,  # how far the desired speed leans from that to the speed at the start
    "haste": 1.0,  # the desired speed over a known pace, which is a mean of detours and halts too
}
ROBOT_UNDER_WAY = np.float32(0.3)  # m/s, from which a robot counts as moving in full
# Moussaïd et al. (2010)
GAZE, COHESION, ELBOW, ELBOW_ROOM = np.float32(4), np.float32(3), np.float32(1), np.float32(0.8)
LEAST_POWER, MOST_POWER, SHRINK = np.float32(-30), np.float32(10), np.float32(1 / 256)


@inline
def goal(model: Record, block: Record) -> None:
    """(desired velocity - velocity) / relaxation."""
    relaxation, arrival = model.relaxation, model.arrival
    for k in range(LANES):
        wanted = lesser(block.speed[k], block.remaining[k] / arrival)
        wanted /= length(block.heading_x[k], block.heading_y[k])
        block.force_x[k] = (wanted * block.heading_x[k] - block.own_vx[k]) / relaxation
        block.force_y[k] = (wanted * block.heading_y[k] - block.own_vy[k]) / relaxation


@inline
def obstacle(model: Record, block: Record) -> None:
    """A exp(-gap / B). It fades at the goal, so that someone can stand by a wall."""
    for k in range(LANES):
        _repel(block, k, goal_fade(block, k) * obstacle_push(model, block.gap[k]))


@inline
def obstacle_push(model: Record, gap: Scalar) -> Scalar:
    return model.obstacle_strength * _exp(-gap / model.obstacle_reach)


@inline
def pedestrian(model: Record, block: Record) -> None:
    """A exp(-gap / B) (λ + (1 - λ)(1 + cos φ) / 2), and Moussaïd's push from a companion who is too near."""
    strength, reach, behind = model.pedestrian_strength, model.pedestrian_reach, model.behind
    for k in range(LANES):
        distance = length(block.x[k], block.y[k])
        ahead = (block.x[k] * block.heading_x[k] + block.y[k] * block.heading_y[k]) / distance
        size = strength * _exp(-block.gap[k] / reach) * (behind + (ONE - behind) * HALF * (ONE + ahead))
        size += ELBOW * block.company[k] if distance < ELBOW_ROOM else ZERO
        _repel(block, k, goal_fade(block, k) * size)


@inline
def robot(model: Record, block: Record) -> None:
    """PeRoI's Eq. 2 with an exponential potential, which is another for a moving robot."""
    for k in range(LANES):
        _repel(block, k, robot_push(model, block.gap[k], length(block.its_vx[k], block.its_vy[k])))


@inline
def robot_push(model: Record, gap: Scalar, speed: Scalar) -> Scalar:
    standing = model.standing_robot_strength * _exp(-gap / model.standing_robot_reach)
    moving = model.moving_robot_strength * _exp(-gap / model.moving_robot_reach)
    return standing + lesser(speed / ROBOT_UNDER_WAY, ONE) * (moving - standing)


@inline
def group(block: Record) -> None:
    """Moussaïd's gaze and cohesion. The source is the companions' centroid."""
    for k in range(LANES):
        x, y, company = block.x[k], block.y[k], block.company[k]
        distance, heading = length(x, y), length(block.heading_x[k], block.heading_y[k])
        ahead = (x * block.heading_x[k] + y * block.heading_y[k]) / (distance * heading)
        head_turn = np.arcsin(clip(-ahead, ZERO, ONE))  # that brings them within 90° of the heading
        is_far = distance * company / (company + ONE) > HALF * company  # from the whole group's centroid
        pull = COHESION / distance if is_far else ZERO
        block.force_x[k] = goal_fade(block, k) * (pull * x - GAZE * head_turn * block.own_vx[k])
        block.force_y[k] = goal_fade(block, k) * (pull * y - GAZE * head_turn * block.own_vy[k])


@inline
def _repel(block: Record, k: int, size: Scalar) -> None:
    scale = -size / length(block.x[k], block.y[k])
    block.force_x[k], block.force_y[k] = scale * block.x[k], scale * block.y[k]


@inline
def _exp(power: Scalar) -> Scalar:
    """To a relative 3e-5, without the call to libm that would stop vectorisation."""
    small = clip(power, LEAST_POWER, MOST_POWER) * SHRINK
    value = ONE + small * (ONE + small * HALF * (ONE + small * np.float32(1 / 3)))
    for _ in range(8):
        value *= value
    return value
