"""Whether two people walk together at one moment. Group detection and the planner both go by this rule."""

import math

from alongside.jit import routine
from alongside.world.arrays import Floats, Ints, Mask

WALKING = 0.3  # m/s
AROUND = 4.0  # m, within which those who go the same way are counted
SAME_WAY = 0.8  # the cosine between two headings
VELOCITY_DIFFERENCE = 0.5  # m/s at most, by default
MOST_COMPANY = 10  # people around who go the same way; among more, closeness says nothing
X, Y, VX, VY = range(4)  # the columns of a state


@routine
def mark_together(
    states: Floats,
    near: Ints,  # (pairs, 2): the rows of `states` that are within AROUND of each other
    distance: float,
    velocity_difference: float,
    most_in_stream: int,
    in_stream: Ints,  # out, given as zeros: for each state, the neighbours who go the same way
    together: Mask,  # out, one for each pair
) -> None:
    """Mark the pairs that are close and have similar velocities, unless either is in a stream of people.

    Someone is in a stream if more than `most_in_stream` of their neighbours go the same way.
    """
    for pair in range(len(near)):
        a, b = states[near[pair, 0]], states[near[pair, 1]]
        speeds = math.sqrt((a[VX] ** 2 + a[VY] ** 2) * (b[VX] ** 2 + b[VY] ** 2))
        if a[VX] * b[VX] + a[VY] * b[VY] >= SAME_WAY * speeds:
            in_stream[near[pair, 0]] += 1
            in_stream[near[pair, 1]] += 1
    for pair in range(len(near)):
        a, b = states[near[pair, 0]], states[near[pair, 1]]
        together[pair] = (
            in_stream[near[pair, 0]] <= most_in_stream
            and in_stream[near[pair, 1]] <= most_in_stream
            and math.hypot(a[X] - b[X], a[Y] - b[Y]) <= distance
            and math.hypot(a[VX] - b[VX], a[VY] - b[VY]) <= velocity_difference
        )
