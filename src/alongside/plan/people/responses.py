"""A Bayesian estimate of each person's response to the robot: avoidance, neutral, attraction or none.

Each response implies a change of velocity, by the same forces as in the rollouts. Every 0.4 s, Bayes' rule
weighs those against the change that was seen.
"""

import math

import numpy as np

from alongside.forces.responses import ATTRACTION, AVOIDANCE, NEUTRAL, response_mix
from alongside.jit import Record, kernel, routine
from alongside.plan.costs.detour import PATH_STEP, pull
from alongside.plan.mppi.block import Array
from alongside.world.arrays import Floats, Ints
from alongside.world.categories import RESPONSES
from alongside.world.geometry import greater, lesser
from alongside.world.robot import Point

KINDS = (*RESPONSES, "none")
UNRESPONSIVE = 0.5  # the fraction of people taken not to respond at all; the rest are as PeRoI found them
PRIOR = np.array([*((1 - UNRESPONSIVE) * fraction for fraction in response_mix().values()), UNRESPONSIVE])
WINDOW, MEMORY = 0.4, 60.0  # s between updates, and over which evidence fades
# The scale in m/s, and degrees of freedom, of Student's t for a change of velocity. Its heavy tails allow
# for people who turn of their own accord.
SPREAD, TAILS = 0.1, 4
MOST_EVIDENCE = 8.0  # nats, the cap on a log-likelihood ratio, so that the estimate can still change

BELIEF = np.dtype(
    [
        ("evidence", np.float64, len(KINDS)),  # the log likelihood of each kind
        # The velocity that each would have added, and its change since the window began.
        *((name, np.float64, (len(KINDS), 2)) for name in ("deviation", "expected")),
        *((name, np.float64) for name in ("observed_at", "window_start", "window_vx", "window_vy")),
    ]
)


class ResponseEstimator:
    def __init__(self) -> None:
        self._beliefs = np.zeros(0, BELIEF)  # one for each of the filter's tracks

    def update(
        self, problem: Array, tracks: Array, slots: Ints, time: float, robot: Point, speed: float
    ) -> Floats:
        """The probabilities (people, KINDS) for the tracks in `slots`."""
        if len(self._beliefs) < len(tracks):
            self._beliefs = np.concatenate(
                [self._beliefs, np.zeros(len(tracks) - len(self._beliefs), BELIEF)]
            )
        return _update(problem, tracks, self._beliefs, slots, time, *robot, speed)


@kernel
def _update(
    problems: Array, tracks: Array, beliefs: Array, slots: Ints, time: float, x: float, y: float, speed: float
) -> Floats:
    chances, walk = np.empty((len(slots), len(KINDS))), np.empty(1, PATH_STEP)
    for person in range(len(slots)):
        track, belief, total = tracks[slots[person]], beliefs[slots[person]], 0.0
        if track.count <= 2:  # no velocity to compare with yet
            for kind in range(len(KINDS)):
                belief.evidence[kind] = belief.deviation[kind, 0] = belief.deviation[kind, 1] = 0.0
            belief.observed_at = time
            _begin_window(belief, track, time)
        _expect(problems[0], belief, track.now, walk[0], time, x, y, speed)
        if time - belief.window_start >= WINDOW - 1e-6:
            _judge(belief, track, time - belief.window_start)
            _begin_window(belief, track, time)
        for kind in range(len(KINDS)):
            chances[person, kind] = PRIOR[kind] * math.exp(belief.evidence[kind])
            total += chances[person, kind]
        for kind in range(len(KINDS)):
            chances[person, kind] /= total
    return chances


@routine
def _expect(
    problem: Record,
    belief: Record,
    person: Record,
    walk: Record,
    time: float,
    x: float,
    y: float,
    speed: float,
) -> None:
    """Integrate the change of velocity that each response predicts, for a robot at (x, y)."""
    forces, to_x, to_y = problem.forces, np.float32(x - person.x), np.float32(y - person.y)
    seconds, belief.observed_at = lesser(time - belief.observed_at, forces.relaxation), time
    for kind in range(len(KINDS) - 1):
        walk.avoidance, walk.neutral, walk.attraction = kind == AVOIDANCE, kind == NEUTRAL, kind == ATTRACTION
        walk.vx, walk.vy = person.vx, person.vy
        push_x, push_y, draw_x, draw_y = pull(
            forces, walk, to_x, to_y, problem.robot.contact, np.float32(speed)
        )
        for axis in range(2):
            # The draw is towards a velocity, so it needs no relaxation of its own.
            relaxing = (kind != ATTRACTION) * belief.deviation[kind, axis] / forces.relaxation
            change = seconds * ((push_y + draw_y if axis else push_x + draw_x) - relaxing)
            belief.deviation[kind, axis] += change
            belief.expected[kind, axis] += change


@routine
def _begin_window(belief: Record, track: Record, time: float) -> None:
    belief.window_start, belief.window_vx, belief.window_vy = time, track.now.vx, track.now.vy
    for kind in range(len(KINDS)):
        belief.expected[kind, 0] = belief.expected[kind, 1] = 0.0


@routine
def _judge(belief: Record, track: Record, seconds: float) -> None:
    """Add each response's log likelihood of the change of velocity that was observed in this window."""
    variance, likeliest = (
        SPREAD * SPREAD + 9 * track.noise * track.noise,
        -np.inf,
    )  # a noisy track proves less
    for kind in range(len(KINDS)):
        miss_x = track.now.vx - belief.window_vx - belief.expected[kind, 0]
        miss_y = track.now.vy - belief.window_vy - belief.expected[kind, 1]
        belief.evidence[kind] *= math.exp(-seconds / MEMORY)
        belief.evidence[kind] -= (
            (TAILS + 2) / 2 * math.log1p((miss_x * miss_x + miss_y * miss_y) / (TAILS * variance))
        )
        likeliest = greater(likeliest, belief.evidence[kind])
    for kind in range(len(KINDS)):
        belief.evidence[kind] = greater(belief.evidence[kind] - likeliest, -MOST_EVIDENCE)
