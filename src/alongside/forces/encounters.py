"""A block of encounters, each between a walker and one thing that acts on them.

One float32 array per quantity, at fixed offsets in one record, so that the forces' loops over it are
vectorised. Offsets are taken in float64 first, so a far-away origin costs no precision.
"""

import numpy as np

from alongside.jit import Record, inline

LANES = 64
WIDTH = 24  # of a network's hidden layers, and the most inputs or outputs
FORCES = ("goal", "obstacle", "pedestrian", "robot", "group")
GOAL, OBSTACLE, PEDESTRIAN, ROBOT, GROUP = range(len(FORCES))
KEEP_RIGHT = 0.02  # m

_LANE = (np.float32, (LANES,))
BLOCK = np.dtype(
    [
        *((name, *_LANE) for name in ("x", "y", "vx", "vy")),  # the thing, relative to the walker
        ("gap", *_LANE),  # m between their surfaces
        *((name, *_LANE) for name in ("heading_x", "heading_y", "own_vx", "own_vy")),
        ("company", *_LANE),  # how many of the walker's companions the thing stands for
        *((name, *_LANE) for name in ("speed", "remaining")),  # for the goal alone
        *((name, *_LANE) for name in ("force_x", "force_y", "weight")),  # the answer
        *((name, np.float32, (WIDTH, LANES)) for name in ("even", "odd")),  # a network's layers, in turn
        ("walker", np.int32, (LANES,)),  # their place in the batch
        ("count", np.int64),
    ],
    align=True,
)


@inline
def add(
    block: Record,
    place: int,
    walker: Record,
    offset: tuple[float, float],
    velocity: tuple[float, float],
    radius: float,
    company: float,
) -> None:
    """Add a thing that lies at `offset` from the walker."""
    lane, (x, y) = block.count, offset
    block.gap[lane] = np.sqrt(np.float32(x * x + y * y)) - walker.radius - radius
    # What is dead ahead is taken to be a little to the left, or a head-on pair would never choose a side.
    ahead, left = x * walker.heading_x + y * walker.heading_y, y * walker.heading_x - x * walker.heading_y
    if abs(left) < KEEP_RIGHT and ahead > 0:
        x, y = x - (KEEP_RIGHT - left) * walker.heading_y, y + (KEEP_RIGHT - left) * walker.heading_x
    block.x[lane], block.y[lane] = x, y
    block.vx[lane], block.vy[lane] = velocity[0] - walker.vx, velocity[1] - walker.vy
    block.heading_x[lane], block.heading_y[lane] = walker.heading_x, walker.heading_y
    block.own_vx[lane], block.own_vy[lane] = walker.vx, walker.vy
    block.company[lane], block.walker[lane] = company, place
    block.count += 1
