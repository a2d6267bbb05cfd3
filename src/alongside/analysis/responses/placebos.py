"""A placebo test: imaginary robots with the real one's velocities are put beside people at random.

People also turn for no reason, more so in a hall than on a pavement. The placebos' scores are this site's
null distribution, whose upper quantiles are the critical values.
"""

from typing import NamedTuple

import numpy as np

from alongside.analysis.motion import INTERVAL
from alongside.analysis.responses.covariates import Covariates
from alongside.analysis.responses.evidence import SPAN, measure_evidence
from alongside.analysis.responses.regression import SHAPES
from alongside.analysis.states import Points
from alongside.jit import Record, kernel
from alongside.world.arrays import Floats, Ints

# Significance levels: the fraction of people who may pass each test by chance.
SHAPE_LEVELS, INTEREST_LEVEL = (0.02, 0.01, 0.01, 0.01), 0.005  # for each shape of avoidance; for attraction
ENOUGH = 300  # ticks, or two minutes of walking, from which placebos say something about a site
FEWEST, MOST = 1000, 20_000  # placebos
APART = 2.0  # m, the least distance from a placebo to a real robot
FASTEST = 4.0  # m/s; a robot that seems faster has just come into view


class CriticalValues(NamedTuple):
    """For each encounter, the values that its `Evidence` must exceed to be significant."""

    scores: Floats
    interest: Floats
    keeping_pace: Floats


def critical_values(states: Covariates, rows: Ints, settings: Record) -> CriticalValues | None:
    """Run the placebo test for the encounters at `rows`. None if too few people walk for a test."""
    cone, random = settings[0], np.random.default_rng(0)
    walking = np.flatnonzero(abs(states.velocity) >= cone["min_speed"])
    if len(walking) < ENOUGH:
        return None
    # Each further encounter of a person is one more chance to pass by accident (Bonferroni's correction).
    tests = np.bincount(states.agent[rows])[states.agent[rows]]
    count = int(np.clip(4 * tests.max() / INTEREST_LEVEL, FEWEST, MOST))
    # Placebos also stand where people have just come to a stop.
    walked = np.unique(np.minimum(walking[:, None] + [0, SPAN // 2, SPAN], len(states.place) - 1))
    anchors, velocity = random.choice(walked, count), _robot_velocity(states, random.choice(rows, count))
    # At right angles to the relative velocity, so that the anchor is the closest approach.
    sideways = 1j * np.exp(1j * np.angle(states.velocity[anchors] - velocity))
    offset = sideways * random.uniform(-cone["zone"], cone["zone"], count)
    apart = abs(offset - states.robot[anchors]) >= APART
    if not apart.any():
        return None
    null = measure_evidence(states, anchors[apart], np.column_stack([offset, velocity])[apart], settings)
    order = anchors[apart].argsort()
    values = np.column_stack([null.scores, null.interest, null.keeping_pace])[order]
    levels = np.array([*SHAPE_LEVELS, INTEREST_LEVEL, INTEREST_LEVEL]) / tests[:, None]
    # A response must not raise its own critical value, so placebos that overlap it in time are left out.
    own = anchors[apart][order].searchsorted(rows[:, None] + [-2 * SPAN, 2 * SPAN])
    critical = _upper_quantiles(values, (-values).argsort(axis=0), levels, own)
    return CriticalValues(critical[:, :SHAPES], *critical[:, SHAPES:].T)


@kernel
def _upper_quantiles(values: Floats, descending: Ints, levels: Floats, left_out: Ints) -> Floats:
    """(tests, columns): the 1 − `levels` quantile of each column of `values`.

    Each test leaves out the rows in its range `left_out` (tests, 2). `descending` sorts each column.
    """
    found = np.full(levels.shape, np.inf)
    for test in range(len(levels)):
        low, high = left_out[test]
        for column in range(values.shape[1]):
            above = int(levels[test, column] * (len(values) - (high - low)))
            for row in descending[:, column]:
                if not low <= row < high:
                    found[test, column], above = values[row, column], above - 1
                    if above < 0:
                        break
    return found


def _robot_velocity(states: Covariates, rows: Ints) -> Points:
    other = np.where(np.isin(rows, states.edges), rows + 1, rows - 1)
    robot = states.place + states.robot
    velocity = (robot[rows] - robot[other]) / ((rows - other) * INTERVAL)
    return np.where(abs(velocity) < FASTEST, velocity, 0)
