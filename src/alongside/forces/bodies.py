"""The NumPy records of people and robots that the force kernels read and write."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from alongside.errors import AlongsideError
from alongside.world.arrays import Floats

Records = NDArray[Any]

PERSON_RADIUS, ROBOT_RADIUS = 0.25, 0.3  # m, unless stated
ALONE = -1  # the group of someone who has none

# Someone, or a robot, as others see them.
BODY = np.dtype(
    [
        *((name, np.float64) for name in ("x", "y", "vx", "vy", "radius")),
        *((name, np.float32) for name in ("heading_x", "heading_y")),
        *((name, np.float32) for name in ("push_x", "push_y")),  # see WALKER
        ("priority", np.float64),
        ("group", np.int32),
        ("walker", np.int32),  # their row among the walkers, or -1 if something else moves them
    ],
    align=True,
)
NOBODY: Records = np.zeros(0, BODY)

# Someone whom the forces move.
WALKER = np.dtype(
    [
        *((name, np.float64) for name in ("x", "y", "vx", "vy", "radius")),
        *((name, np.float64) for name in ("target_x", "target_y")),  # the goal, or a corner on the way to it
        ("beyond", np.float64),  # m from the target to the goal
        ("speed", np.float64),  # m/s, desired
        ("attracted", np.float64),  # s for which the robot has been the goal
        # For `right_of_way`:
        *((name, np.float64) for name in ("held_up_for", "queueing_for", "blocked_for", "clear_for")),  # s
        ("claim", np.float64),  # s since they claimed priority; 0 without a claim
        ("inherited", np.float64),  # the priority of someone to whom they give way in this step, or 0
        ("priority", np.float64),  # what others see: the inherited priority, or else their own claim
        *((name, np.float32) for name in ("push_x", "push_y")),  # the direction in which they need room
        ("random", np.uint64),  # the state of their own noise
        ("group", np.int32),  # a number from 0 up, or ALONE
        ("response", np.int8),  # an index into RESPONSES
        ("arrived", np.bool_),
        # Worked out afresh in each step:
        ("noticed", np.uint8),  # bits of `right_of_way`
        ("robot", np.int32),  # the row of the robot that they respond to, or -1
        *((name, np.float64) for name in ("heading_x", "heading_y")),  # shrinks to nothing at the goal
        ("remaining", np.float64),  # m to go
        ("nearest", np.float64),  # m to the nearest person, or a lower bound on that
        *((name, np.float64) for name in ("social_x", "social_y")),  # m/s², every force but the goal's
        *((name, np.float64) for name in ("group_x", "group_y")),  # m/s², the group's part of that
        *((name, np.float64) for name in ("drive_x", "drive_y")),  # m/s², the goal's
    ],
    align=True,
)


def new_walkers(positions: Floats, velocities: Floats, goals: Floats, speeds: Floats) -> Records:
    """People of the usual size who walk alone and avoid the robot."""
    walkers = _placed(WALKER, positions, velocities, PERSON_RADIUS)
    walkers["target_x"], walkers["target_y"], walkers["speed"] = goals[:, 0], goals[:, 1], speeds
    return walkers


def new_bodies(positions: Floats, velocities: Floats, radius: float | Floats) -> Records:
    bodies = _placed(BODY, positions, velocities, radius)
    bodies["walker"] = -1
    return bodies


def number_groups(names: Iterable[Hashable], known: dict[Hashable, int]) -> list[int]:
    """Map group names to numbers, adding new names to `known`. None and NaN give ALONE."""
    try:
        return [
            ALONE if name is None or name != name else known.setdefault(name, len(known)) for name in names
        ]
    except (TypeError, ValueError) as error:
        raise AlongsideError(f"groups needs a name or None for each person: {error}.") from None


def positions_of(records: Records) -> Floats:
    return np.stack([records["x"], records["y"]], axis=-1)


def velocities_of(records: Records) -> Floats:
    return np.stack([records["vx"], records["vy"]], axis=-1)


def _placed(dtype: np.dtype[Any], positions: Floats, velocities: Floats, radius: float | Floats) -> Records:
    records = np.zeros(len(positions), dtype)
    records["x"], records["y"] = positions.T
    records["vx"], records["vy"] = velocities.T
    records["radius"], records["group"] = radius, ALONE
    return records
