"""Each person's nearest neighbours, by a sweep along x. Building a k-d tree takes longer than the network."""

import numpy as np

from alongside.jit import kernel, routine
from alongside.world.arrays import Floats, Ints


@kernel
def nearest(points: Floats, by_x: Ints, people: Ints, count: int, within: float) -> Ints:
    """(people, 1 + count) rows of `points`: their own, then the nearest in order, then -1.

    `by_x` sorts the points by x. Those that are NaN are nobody's neighbour.
    """
    near, squares = np.full((len(people), 1 + count), -1), np.empty(1 + count)
    rank = np.empty(len(points), np.intp)
    for place, row in enumerate(by_x):
        rank[row] = place
    for person, own in enumerate(people):
        for slot in range(1 + count):
            squares[slot] = within * within
        near[person, 0], squares[0] = own, -1.0
        for direction in range(-1, 2, 2):
            place = rank[own] + direction
            while 0 <= place < len(points):
                other, place = by_x[place], place + direction
                dx, dy = points[other, 0] - points[own, 0], points[other, 1] - points[own, 1]
                if not dx * dx < squares[count]:
                    break
                insert_sorted(squares, near[person], dx * dx + dy * dy, other)
    return near


@routine
def insert_sorted(keys: Floats, rows: Ints, key: float, row: int) -> None:
    """Keep the rows with the smallest keys: insert this one into the ascending `keys` if it belongs."""
    slot = len(keys) - 1
    if key < keys[slot]:
        while slot > 0 and key < keys[slot - 1]:
            keys[slot], rows[slot] = keys[slot - 1], rows[slot - 1]
            slot -= 1
        keys[slot], rows[slot] = key, row
