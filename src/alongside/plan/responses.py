"""How each person responds to the robot, judged by what they have done near it.

Each response implies a change of velocity, by the same forces as in the rollouts. Every 0.4 s, Bayes' rule
weighs those against the change that was seen.
"""

import numpy as np

from alongside.forces.responses import ATTRACTION, AVOIDANCE, NEUTRAL, response_mix
from alongside.jit import Record, kernel
from alongside.plan.block import Array
from alongside.plan.terms.detour import WALK, pull
from alongside.plan.track import KINDS
from alongside.world.arrays import Floats

UNHEEDING = 0.5  # the share of people who are taken not to respond at all; the rest are as PeRoI found them
PRIOR = np.array([*((1 - UNHEEDING) * share for share in response_mix().values()), UNHEEDING])
WINDOW, MEMORY = 0.4, 60.0  # s between judgements, and over which evidence fades
SPREAD, TAILS = (
    0.1,
    4,
)  # of Student's t for a change of velocity, in m/s: people also turn of their own accord
MOST_EVIDENCE = 8.0  # nats, so that a mind can be changed


@kernel
def observe(problems: Array, tracks: Array, slots: Array, time: float, past: Floats) -> Floats:
    """The chances (people, KINDS). The last of the `slots` and of the histories is the robot's."""
    forces, contact, robot = problems[0].forces, problems[0].robot.contact, tracks[slots[-1]]
    robot_speed = np.float32(np.hypot(robot.velocity_x, robot.velocity_y))
    chances, walks = np.empty((len(slots) - 1, len(KINDS))), np.zeros(1, WALK)
    for person in range(len(chances)):
        track, walk = tracks[slots[person]], walks[0]
        if track.count <= 2:  # no velocity to compare with yet
            track.evidence[:] = 0
            track.strays[:] = 0
            track.observed_at = time
            _begin_window(track, time)
        x, y = (
            np.float32(past[-1, -1, 0] - past[person, -1, 0]),
            np.float32(past[-1, -1, 1] - past[person, -1, 1]),
        )
        seconds, track.observed_at = min(time - track.observed_at, forces.relaxation), time
        for kind in range(len(KINDS) - 1):
            walk.avoidance, walk.neutral, walk.attraction = (
                kind == AVOIDANCE,
                kind == NEUTRAL,
                kind == ATTRACTION,
            )
            walk.vx, walk.vy = track.velocity_x, track.velocity_y
            push_x, push_y, draw_x, draw_y = pull(forces, walk, x, y, contact, robot_speed)
            for axis, force in enumerate((push_x + draw_x, push_y + draw_y)):
                # The draw is towards a velocity, so it needs no relaxation of its own.
                change = seconds * (
                    force - (kind != ATTRACTION) * track.strays[kind, axis] / forces.relaxation
                )
                track.strays[kind, axis] += change
                track.expected[kind, axis] += change
        if time - track.window_start >= WINDOW - 1e-6:
            _judge(track, time - track.window_start)
            _begin_window(track, time)
        total = 0.0
        for kind in range(len(KINDS)):
            chances[person, kind] = PRIOR[kind] * np.exp(track.evidence[kind])
            total += chances[person, kind]
        for kind in range(len(KINDS)):
            chances[person, kind] /= total
    return chances


@kernel
def _begin_window(track: Record, time: float) -> None:
    track.window_start, track.window_vx, track.window_vy = time, track.velocity_x, track.velocity_y
    track.expected[:] = 0


@kernel
def _judge(track: Record, seconds: float) -> None:
    seen_x, seen_y = track.velocity_x - track.window_vx, track.velocity_y - track.window_vy
    variance = SPREAD**2 + (2 * track.roughness) ** 2  # a noisy track proves less
    for kind in range(len(KINDS)):
        miss = (seen_x - track.expected[kind, 0]) ** 2 + (seen_y - track.expected[kind, 1]) ** 2
        track.evidence[kind] *= np.exp(-seconds / MEMORY)
        track.evidence[kind] -= (TAILS + 2) / 2 * np.log1p(miss / (TAILS * variance))
    likeliest = track.evidence.max()
    for kind in range(len(KINDS)):
        track.evidence[kind] = max(track.evidence[kind] - likeliest, -MOST_EVIDENCE)
