"""Whether a person moved away from a robot by more than other causes explain.

Over the 6 s before and after the closest approach, the person's velocity is fitted by least squares with

    v(t) = a + b t + Σ c_i push_i(t) + β r(t)

The line a + b t is their own route, and the pushes are those of `Covariates`. Without its last term, the fit
is what they would have done without the robot. The robot's push is f(t) = n(t) exp(-distance / ROBOT_REACH),
where n points away from it, as in the social force model. Each of four shapes is tried as r in turn:

    r = f          a sidestep: the person changes lane, and keeps to the new one
    r = f(t + 2 s) an early sidestep, made before the robot is near
    r = df/dt      a detour: they go round the robot, and return to their lane
    r = ∫ f dt     a turn: they change direction, or turn back

Of the second and third, only the sideways part counts.
"""

import math

from alongside.analysis.motion import INTERVAL
from alongside.analysis.responses.covariates import CAUSES, FLOW, Covariates
from alongside.analysis.responses.person_state import length
from alongside.analysis.states import Points
from alongside.jit import inline
from alongside.world.arrays import Floats

ROBOT_REACH, CONTACT = 1.5, 1.2  # m. Nearer than CONTACT, the robot's push stops growing
ALONG = 0.25  # the weight of a change of speed, relative to one of direction
NOISE = 0.03  # m/s, the least error that a velocity is taken to have
RIDGE = 0.05  # keeps a push that hardly varies from explaining much
CROWDED = 0.2  # the crowding at which a tick counts half
AHEAD = 5  # ticks by which an early sidestep comes before the push
FADING = 0.6  # the fraction of crowding that lasts to the next tick
TOUCH = 0.8  # m between centres, within which a person steps round the robot's body

SIDESTEP, EARLY, DETOUR, TURN = range(SHAPES := 4)
# The first column of each part of the fit, after four for a and b (each along and across the route).
# REAL_ROBOT is used only when ROBOT is a placebo, so that a real response is not put down to the placebo.
PUSHES = 4
REAL_ROBOT = PUSHES + CAUSES
ROBOT = REAL_ROBOT + SHAPES
VELOCITY = ROBOT + SHAPES
COLUMNS = VELOCITY + 1


@inline
def fit_avoidance(
    states: Covariates, first: int, robot: Points, is_placebo: bool, row: Points, gram: Floats, scores: Floats
) -> float:
    """Set `scores` to β over its standard error for each shape, and return the sidestep's size in metres.

    `robot` has the robot's offset at each state from `first` on. `row` and `gram` are scratch space, for
    one row of the regression and for the sums of its products.
    """
    count, rotation = len(robot), direction(states, first, len(robot)).conjugate()  # into the route's frame
    for i in range(COLUMNS):
        row[i] = 0
        for j in range(COLUMNS):
            gram[i, j] = RIDGE if i == j and PUSHES <= i < ROBOT else 1e-9 if i == j else 0.0
    crowding = unit_shift = largest = off_chord = 0.0
    for k in range(count):
        at, time = first + k, (k - count / 2) / 10
        row[0], row[1], row[2], row[3] = 1, 1j, time, 1j * time
        for cause in range(FLOW):
            row[PUSHES + cause] = states.pushes[at, cause] * rotation
        row[PUSHES + FLOW] += states.pushes[at, FLOW] * rotation * INTERVAL
        if is_placebo:
            _set_shapes(row, REAL_ROBOT, states.robot[first : first + count], k, rotation)
        _set_shapes(row, ROBOT, robot, k, rotation)
        row[VELOCITY] = states.velocity[at] * rotation
        unit_shift += row[ROBOT + SIDESTEP].imag * INTERVAL
        largest = max(largest, abs(unit_shift))
        off_chord = max(off_chord, abs(((states.place[at] - states.place[first]) * rotation).imag))
        # No fit can follow a sudden step round a body, even the robot's, so such ticks count less.
        touching = 8 * math.exp(-((length(robot[k]) / TOUCH) ** 4))
        ahead = states.crowding[at + 1] if k + 1 < count else 0.0
        crowding = max(states.crowding[at] + ahead + touching, FADING * crowding)
        weight = 1 / (1 + (crowding / CROWDED) ** 2)
        for i in range(COLUMNS):
            if row[i] != 0:
                along, across = weight * ALONG * row[i].real, weight * row[i].imag
                for j in range(i, COLUMNS):
                    gram[i, j] += along * row[j].real + across * row[j].imag
    for pivot in range(ROBOT):  # Gaussian elimination leaves what the other terms cannot explain
        for i in range(pivot + 1, COLUMNS):
            factor = gram[pivot, i] / gram[pivot, pivot]
            for j in range(i, COLUMNS):
                gram[i, j] -= factor * gram[pivot, j]
    shift = 0.0
    for shape in range(SHAPES):
        column = ROBOT + shape
        information = max(gram[column, column], 1e-12)
        beta = gram[column, VELOCITY] / information
        residual = max(gram[VELOCITY, VELOCITY] - beta * gram[column, VELOCITY], 0.0) / max(2 * count - 8, 1)
        scores[shape] = beta * math.sqrt(information / (residual + NOISE**2))
        if shape == SIDESTEP:
            shift = beta * largest
    # Slowing down raises β too, so the path must show the shift: a sidestep is a third of it off the chord.
    return min(shift, 3 * off_chord)


@inline
def direction(states: Covariates, first: int, count: int) -> complex:
    """The unit vector from the first of these states to the last."""
    chord = states.place[first + count - 1] - states.place[first] + 1e-6
    return complex(chord * (1 / length(chord)))


@inline
def _set_shapes(row: Points, column: int, robot: Points, k: int, rotation: complex) -> None:
    """`row` still holds the tick before, from which the derivative and the integral follow."""
    push = _push(robot[k]) * rotation
    row[column + EARLY] = 1j * (_push(robot[min(k + AHEAD, len(robot) - 1)]) * rotation).imag
    row[column + DETOUR] = 1j * (push - row[column + SIDESTEP]).imag / INTERVAL if k else 0j
    row[column + TURN] += push * INTERVAL
    row[column + SIDESTEP] = push


@inline
def _push(offset: complex) -> complex:
    distance = length(offset)
    return offset * (-math.exp(-min(max(distance, CONTACT) / ROBOT_REACH, 50.0)) / (distance + 1e-9))
