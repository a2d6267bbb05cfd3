"""The detours that the robot forces on people, in reactive rollouts.

A forecast says where someone goes if the robot lets them. In each rollout they deviate from that by d, under
the force F that the force engine gives for their response to that rollout's robot (PeRoI, Eq. 3):

    u' = F - u / relaxation,    d' = u,    C = weight · Σ_t Σ_people dt · relaxation · |F_push|

u is the deviation from the forecast's velocity, and F_push the repulsive part of F.
"""

from dataclasses import dataclass

import numpy as np

from alongside.forces.analytic import obstacle_push, robot_push
from alongside.forces.encounters import length
from alongside.forces.responses import SOCIAL_ZONE, STAND_OFF
from alongside.jit import Record, inline
from alongside.plan.costs.term import BuiltInTerm
from alongside.plan.mppi.block import floats, lanes
from alongside.world.geometry import ONE, ZERO, Scalar, greater, lesser

MOST_REACTING = 12  # people
# One person at one step: where they are as it starts, their velocity, and the chance of each response.
PATH_STEP = floats("x y vx vy neutral avoidance attraction")
ZONE, GAP_KEPT, UNDER_WAY = np.float32(SOCIAL_ZONE), np.float32(STAND_OFF), np.float32(0.3)  # m, m, m/s


@dataclass(frozen=True)
class Detour(BuiltInTerm):
    """The metres by which people are expected to be pushed aside or held up. It needs reactive rollouts."""

    name = "detour"

    weight: float = 0.1

    @staticmethod
    @inline
    def finish(block: Record, problem: Record, row: int) -> None:
        rate = problem.detour.weight * problem.forces.relaxation * problem.now.dt
        for k in lanes(block):
            block.costs[row, k] = rate * block.pushed[k]


@inline
def pull(
    forces: Record, nominal: Record, x: Scalar, y: Scalar, contact: Scalar, robot_speed: Scalar
) -> tuple[Scalar, Scalar, Scalar, Scalar]:
    """The robot's force on a person, in m/s²: x and y of the repulsion, then of the attraction.

    (x, y) is the robot's offset from the person, and `nominal` their `PATH_STEP`.
    """
    distance, speed = length(x, y), length(nominal.vx, nominal.vy)
    gap = greater(distance - contact, ZERO)
    push = nominal.neutral * lesser(speed / UNDER_WAY, ONE) * obstacle_push(forces, gap)
    push = (push + nominal.avoidance * robot_push(forces, gap, robot_speed)) / distance
    wanted = lesser(speed, greater(gap - GAP_KEPT, ZERO) / forces.arrival) / distance
    drawn = nominal.attraction / forces.relaxation if distance < ZONE else ZERO
    return -push * x, -push * y, drawn * (wanted * x - nominal.vx), drawn * (wanted * y - nominal.vy)


@inline
def react(block: Record, problem: Record, slot: int, nominal: Record, step: int) -> None:
    """Advance one person's deviation by a step in every rollout, by semi-implicit Euler."""
    forces, dt, contact = problem.forces, problem.now.dt, problem.robot.contact
    acts_for = lesser(dt, forces.relaxation)
    kept = ONE - acts_for / forces.relaxation
    for k in range(0 if step else len(block.x)):
        block.shift_x[slot, k] = block.shift_y[slot, k] = block.shift_vx[slot, k] = block.shift_vy[
            slot, k
        ] = ZERO
    for k in lanes(block):
        x = block.from_x[k] - nominal.x - block.shift_x[slot, k]
        y = block.from_y[k] - nominal.y - block.shift_y[slot, k]
        speed = length(block.x[k] - block.from_x[k], block.y[k] - block.from_y[k]) / dt
        push_x, push_y, draw_x, draw_y = pull(forces, nominal, x, y, contact, speed)
        block.shift_vx[slot, k] = kept * block.shift_vx[slot, k] + acts_for * (push_x + draw_x)
        block.shift_vy[slot, k] = kept * block.shift_vy[slot, k] + acts_for * (push_y + draw_y)
        block.shift_x[slot, k] += dt * block.shift_vx[slot, k]
        block.shift_y[slot, k] += dt * block.shift_vy[slot, k]
        block.pushed[k] += block.live[k] * length(push_x, push_y)


@inline
def enter_frame(block: Record, slot: int, dt: Scalar) -> None:
    """Shift the rollouts by minus this person's deviation, so that other terms can use the plain forecast."""
    for k in lanes(block):
        block.own_x[k], block.own_y[k] = block.x[k], block.y[k]
        block.own_from_x[k], block.own_from_y[k] = block.from_x[k], block.from_y[k]
        block.x[k] -= block.shift_x[slot, k]
        block.y[k] -= block.shift_y[slot, k]
        block.from_x[k] -= block.shift_x[slot, k] - dt * block.shift_vx[slot, k]
        block.from_y[k] -= block.shift_y[slot, k] - dt * block.shift_vy[slot, k]


@inline
def leave_frame(block: Record) -> None:
    """Undo `enter_frame`."""
    for k in lanes(block):
        block.x[k], block.y[k] = block.own_x[k], block.own_y[k]
        block.from_x[k], block.from_y[k] = block.own_from_x[k], block.own_from_y[k]
