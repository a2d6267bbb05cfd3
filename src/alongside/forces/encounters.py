"""A block of encounters, each between a walker and one source of a force on them.

One float32 array per quantity, at fixed offsets in one record, so that the forces' loops over it are
vectorised. Offsets are taken in float64 first, so a far-away origin costs no precision.
"""

import math

import numpy as np

from alongside.forces.neighbours import PEOPLE_RANGE
from alongside.forces.responses import ROBOT_RANGE
from alongside.forces.walls import WALL_RANGE
from alongside.jit import Record, inline
from alongside.world.geometry import TINY, ZERO, Scalar

LANES = 64
WIDTH = 24  # of a network's hidden layers, and the most inputs or outputs
FORCES = ("goal", "obstacle", "pedestrian", "robot", "group")
GOAL, OBSTACLE, PEDESTRIAN, ROBOT, GROUP = range(len(FORCES))
RANGES = tuple(map(np.float32, (0, WALL_RANGE, PEOPLE_RANGE, ROBOT_RANGE, 1e6)))  # m, of each force
VIEW = np.float32(-0.5)  # cosine of the angle from the heading at which `neurosfm` loses sight of people
KEEP_RIGHT = np.float32(0.02)  # m

_LANE = (np.float32, (LANES,))
BLOCK = np.dtype(
    [
        *((name, *_LANE) for name in ("x", "y", "vx", "vy")),  # the source, relative to the walker
        ("gap", *_LANE),  # m between their surfaces
        *((name, *_LANE) for name in ("its_vx", "its_vy", "radius")),
        *((name, *_LANE) for name in ("own_vx", "own_vy", "own_radius", "heading_x", "heading_y")),
        ("company", *_LANE),  # how many of the walker's companions the source stands for
        ("remaining", *_LANE),  # m that the walker has to go
        ("speed", *_LANE),  # their desired speed, for the goal force only
        *((name, *_LANE) for name in ("force_x", "force_y", "weight")),  # the results
        *((name, np.float32, (WIDTH, LANES)) for name in ("inputs", "outputs")),  # of a layer
        ("walker", np.int32, (LANES,)),  # their place in the batch
        ("count", np.int64),
    ],
    align=True,
)


@inline
def put(
    block: Record, lane: int, x: float, y: float, velocity: tuple[float, float], radius: float, company: float
) -> None:
    """Write a source at the offset (x, y) from the walker. It counts once `assign` has named the walker."""
    k = np.uint64(lane)  # spares the test for a negative index
    block.x[k], block.y[k], block.its_vx[k], block.its_vy[k] = x, y, velocity[0], velocity[1]
    block.radius[k], block.company[k] = radius, company


@inline
def assign(block: Record, count: int, place: int, walker: Record) -> None:
    """Record that the next `count` sources act on this walker."""
    first, remaining = block.count, np.float32(walker.remaining)
    heading_x, heading_y = np.float32(walker.heading_x), np.float32(walker.heading_y)
    vx, vy, radius = np.float32(walker.vx), np.float32(walker.vy), np.float32(walker.radius)
    for lane in range(np.uint64(first), np.uint64(first + count)):
        block.heading_x[lane], block.heading_y[lane] = heading_x, heading_y
        block.own_vx[lane], block.own_vy[lane], block.remaining[lane] = vx, vy, remaining
        block.own_radius[lane], block.walker[lane] = radius, place
    block.count = first + count


@inline
def relate(block: Record) -> None:
    """Work out the gaps and the relative velocities."""
    for k in range(LANES):
        x, y, ex, ey = block.x[k], block.y[k], block.heading_x[k], block.heading_y[k]
        block.gap[k] = length(x, y) - block.own_radius[k] - block.radius[k]
        block.vx[k], block.vy[k] = block.its_vx[k] - block.own_vx[k], block.its_vy[k] - block.own_vy[k]
        # What is dead ahead is taken to be a little to the left, or a head-on pair would never pick a side.
        left = y * ex - x * ey
        shift = KEEP_RIGHT - left if (abs(left) < KEEP_RIGHT) & (x * ex + y * ey > ZERO) else ZERO
        block.x[k], block.y[k] = x - shift * ey, y + shift * ex


@inline
def goal_fade(block: Record, k: int) -> Scalar:
    """Falls from 1 to 0 at the goal, so that people who stand close do not push each other off."""
    return block.heading_x[k] * block.heading_x[k] + block.heading_y[k] * block.heading_y[k]


@inline
def length(x: Scalar, y: Scalar) -> Scalar:
    """The Euclidean norm, kept above 0 so that it can be divided by."""
    return math.sqrt(x * x + y * y + TINY)
