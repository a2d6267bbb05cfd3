"""Timed elastic bands: an agent's points at fixed times, so that it can give way by timing or by route.

Points, velocities and gradients are complex numbers, x + iy.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from alongside.forces.bodies import Records
from alongside.forces.walls import WALLS_FELT, Walls, is_hidden, next_wall
from alongside.jit import Record, inline, kernel, routine
from alongside.predict.forecast import STEP, STEPS

Points = NDArray[np.complex128]

NOW = 1  # the present's place in a band. The point before it carries the present velocity; neither moves
NODES = NOW + 1 + STEPS
SUBSTEPS = 4

BAND = np.dtype(
    [
        *((name, np.complex128) for name in ("position", "velocity", "goal")),
        ("route", np.complex128, NODES),  # where it would be, were it alone
        ("heading", np.complex128, NODES),  # the route's direction; 0 for someone who stands
        *((name, np.float64) for name in ("radius", "pace", "max_speed", "max_acceleration")),
        ("clearance", np.float64),  # m that it keeps from centre to wall; 0 outside the free space
        ("is_robot", np.bool_),
        ("moves", np.bool_),
    ],
    align=True,
)


class Weights(NamedTuple):
    """Each multiplies the sum of its term's squared residuals. docs/cohan.md defines them."""

    robot_safety: float = 20.0
    people_safety: float = 20.0
    relative_speed: float = 5.0
    visibility: float = 5.0
    obstacles: float = 50.0
    person_time: float = 3.0
    robot_time: float = 1.0
    person_route: float = 0.5
    robot_route: float = 0.05
    pace: float = 2.0
    shortest_path: float = 1.0
    smoothness: float = 0.3
    speed_limit: float = 200.0
    acceleration_limit: float = 2.0


@inline
def dot(a: Any, b: Any) -> float:
    return float(a.real * b.real + a.imag * b.imag)


@inline
def length(vector: complex) -> float:
    """Never 0, so that it can be divided by."""
    return float(np.sqrt(dot(vector, vector) + 1e-24))


@inline
def unit(vector: complex) -> complex:
    return vector * (1 / length(vector))


@routine
def to_next_wall(walls: Walls, point: complex, felt: complex) -> complex:
    """`forces.walls.next_wall` for complex points. `felt` is the offset to the wall found before, or 0."""
    x, y = next_wall(walls, point.real, point.imag, felt.real, felt.imag)
    return complex(x, y)


@routine
def meets_wall(walls: Walls, point: complex, move: complex) -> bool:
    return is_hidden(walls, point.real, point.imag, move.real, move.imag)


@kernel
def lay_routes(bands: Records, walls: Walls) -> None:
    """Fill in each band's nominal `route`: straight to its goal at its own pace, sliding along walls."""
    seconds = STEP / SUBSTEPS
    for index in range(len(bands)):
        band = bands[index]
        point, speed, heading = band.position, length(band.velocity), unit(band.goal - band.position)
        band.route[NOW - 1], band.route[NOW] = point - STEP * band.velocity, point
        for node in range(NOW + 1, NODES):
            for _ in range(SUBSTEPS if band.moves else 0):
                left = length(band.goal - point)
                can_stop = min(np.sqrt(2 * band.max_acceleration * left), left / seconds)
                speed = min(speed + band.max_acceleration * seconds, min(band.pace, can_stop))
                point += _slide(band, walls, point, unit(band.goal - point) * (speed * seconds))
            if length(point - band.route[node - 1]) > 1e-3:
                heading = unit(point - band.route[node - 1])
            band.route[node], band.heading[node] = point, heading if band.moves else 0j


@routine
def _slide(band: Record, walls: Walls, point: complex, move: complex) -> complex:
    """What is left of a move without the part that would press the body into a wall."""
    if not band.clearance:
        return move
    to_wall = 0j
    for _ in range(WALLS_FELT):
        to_wall = to_next_wall(walls, point, to_wall)
        room = max(length(to_wall) - band.radius, 0.0)
        move -= unit(to_wall) * max(dot(move, unit(to_wall)) - room, 0.0)
    return 0j if meets_wall(walls, point, move) else move
