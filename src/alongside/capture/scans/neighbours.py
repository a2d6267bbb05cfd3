"""Compiled voxel downsampling, and a k-d tree for nearest neighbours.

Unlike SciPy's tree, this one can be searched from another kernel. No kernel allocates, so they compile
quickly.
"""

import numpy as np

from alongside.jit import lean_kernel, routine
from alongside.world.arrays import Floats, Ints

LEAF = 12  # points at most
FIRST, END, CHILD, AXIS = range(4)  # of a node. Its second child follows the first, and a leaf has 0
CELLS = 1 << 20  # voxels from the origin, beyond which they merge


def voxel_means(points: Floats, voxel: float) -> Floats:
    slots, sums = np.zeros(1 << (2 * len(points)).bit_length(), np.int32), np.zeros((len(points) + 1, 4))
    count = _sum_voxels(
        np.ascontiguousarray(points), float(voxel), slots, np.empty(len(sums), np.int64), sums
    )
    return sums[1 : count + 1, :3] / sums[1 : count + 1, 3:]


def build_tree(points: Floats) -> tuple[Floats, Ints, Floats]:
    """The points in a k-d tree's order, its nodes, and where each is split."""
    nodes, splits = np.zeros((2 * len(points), 4), np.int64), np.empty(2 * len(points))
    count = _split(ordered := points.copy(), nodes, splits)
    return ordered, nodes[:count].copy(), splits[:count].copy()


@lean_kernel
def _sum_voxels(points: Floats, voxel: float, slots: Ints, keys: Ints, sums: Floats) -> int:
    """Sum the points of each voxel. `slots` is a hash table of rows of `keys` and `sums`, from 1."""
    count, mask = 0, len(slots) - 1
    for row in range(len(points)):
        key = 0
        for axis in range(3):
            cell = points[row, axis] / voxel + CELLS
            key = key * 2 * CELLS + int(0.0 if cell < 0 else cell if cell < 2 * CELLS else 2.0 * CELLS - 1)
        slot = (key ^ key >> 31) * 0x2545F4914F6CDD1D >> 36 & mask
        while slots[slot] and keys[slots[slot]] != key:
            slot = slot + 1 & mask
        if not slots[slot]:
            count += 1
            slots[slot], keys[count] = count, key
        for axis in range(3):
            sums[slots[slot], axis] += points[row, axis]
        sums[slots[slot], 3] += 1
    return count


@lean_kernel
def _split(points: Floats, nodes: Ints, splits: Floats) -> int:
    """Build the tree by splitting each node in the middle of its longest side. Return the node count."""
    nodes[0, END], count = len(points), 1
    for node in range(len(nodes)):
        if node == count:
            break
        first, end = nodes[node, FIRST], nodes[node, END]
        if end - first <= LEAF:
            continue
        longest = 0.0
        for axis in range(3):
            low = high = points[first, axis]
            for row in range(first, end):
                value = points[row, axis]
                low, high = value if value < low else low, value if value > high else high
            if high - low > longest:
                longest, nodes[node, AXIS], splits[node] = high - low, axis, (low + high) / 2
        middle = first
        for row in range(first, end):
            below = points[row, nodes[node, AXIS]] < splits[node]
            for axis in range(3):
                points[row, axis], points[middle, axis] = points[middle, axis], points[row, axis]
            middle += below
        if first < middle < end:
            nodes[node, CHILD], nodes[count, FIRST], nodes[count, END] = count, first, middle
            nodes[count + 1, FIRST], nodes[count + 1, END] = middle, end
            count += 2
    return count


@routine
def find_nearest(
    points: Floats,
    nodes: Ints,
    splits: Floats,
    place: tuple[float, float, float],
    count: int,
    reach: float,
    rows: Ints,
    squares: Floats,
) -> None:
    """Writes the `count` nearest within `reach` to the start of `rows`, and their squared distances to that
    of `squares`. A row is -1 where there is none. The rest of both is a stack, as long as `nodes`.
    """
    for spare in range(count):
        rows[spare], squares[spare] = -1, reach * reach
    rows[count], squares[count], worst, top = 0, 0.0, reach * reach, count
    while top >= count:
        node, gap = rows[top], squares[top]
        top -= 1
        if gap >= worst:
            continue
        while nodes[node, CHILD]:
            beyond = place[nodes[node, AXIS]] - splits[node]
            rows[top + 1], squares[top + 1] = nodes[node, CHILD] + (beyond < 0), beyond * beyond
            node = nodes[node, CHILD] + (beyond >= 0)
            top += beyond * beyond < worst
        for row in range(nodes[node, FIRST], nodes[node, END]):
            x, y, z = points[row, 0] - place[0], points[row, 1] - place[1], points[row, 2] - place[2]
            square = x * x + y * y + z * z
            if square < worst:
                rank = count - 1
                while rank > 0 and squares[rank - 1] > square:
                    rows[rank], squares[rank] = rows[rank - 1], squares[rank - 1]
                    rank -= 1
                rows[rank], squares[rank] = row, square
                worst = squares[count - 1]
