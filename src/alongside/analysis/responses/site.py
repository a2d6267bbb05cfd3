"""Labelling each track against what the person would have done at this site without the robot."""

from collections.abc import Sequence

import numpy as np

from alongside.analysis.motion import INTERVAL
from alongside.analysis.responses.cone import Cone
from alongside.analysis.responses.covariates import covariates_of
from alongside.analysis.responses.evidence import closest_approaches, measure_evidence
from alongside.analysis.responses.heuristic import ATTRACTION, AVOIDANCE, NEUTRAL
from alongside.analysis.responses.placebos import critical_values
from alongside.analysis.responses.regression import DETOUR, EARLY, SIDESTEP, TOUCH, TURN
from alongside.jit import Record
from alongside.world.arrays import Ints
from alongside.world.scene import Scene

WIDER = 5 / 3  # times the zone, within which an encounter is judged: a swerve may keep someone out of it
LEAST_SCORE = 2.0  # that ever counts
CLEAR_SCORE = 3.0  # that counts without a placebo test
STRICTER = 1.5  # times the critical value, where other evidence is weak
IN_STREAM = 0.25  # from this `Evidence.in_stream` on, keeping pace with the robot is just going with the flow
CROWD = 4  # among so many others in step, a turn at some distance from the robot is the crowd's
NEARER = 0.4  # m, by which something else must be nearer than the robot to explain a swerve


def label_by_site(scene: Scene, cone: Cone, settings: Record, causal: Ints, control: Sequence[Scene]) -> Ints:
    """Each agent's label. `causal` has those of the causal rules, and `settings` is `cone` for kernels."""
    states = covariates_of(scene, cone, control)
    rows = closest_approaches(states, WIDER * cone.zone)
    if not len(rows):
        return causal
    found = measure_evidence(states, rows, np.empty((0, 2), complex), settings)
    people, distance = states.agent[rows], abs(states.robot[rows])
    swerved, came_near = causal[people] == AVOIDANCE, distance <= cone.near
    followed = (causal[people] == ATTRACTION) & (found.in_stream < IN_STREAM)

    if critical := critical_values(states, rows, settings):
        labels = np.minimum(causal, NEUTRAL)
        excess = found.scores / np.maximum(critical.scores, LEAST_SCORE)  # significant above 1
        excess[distance < TOUCH] /= STRICTER  # anyone steps round an obstacle that they would brush
        stepped_aside = (excess[:, SIDESTEP] > 1) & (found.shift > 0.8 * cone.sidestep)
        is_significant = (excess[:, SIDESTEP] > STRICTER) | (excess[:, [EARLY, DETOUR, TURN]] > 1).any(axis=1)
        avoids = (stepped_aside | (swerved & is_significant)) & (came_near | (states.in_step[rows] < CROWD))
        visited = (found.interest > 2 * cone.pause - INTERVAL / 4) & came_near
        attracted = (visited | followed) & (found.interest > critical.interest)
        attracted |= followed & (found.keeping_pace > np.maximum(critical.keeping_pace, cone.company))
    else:  # with too few people to compare, the causal label stands unless something nearby explains it
        labels, score = causal.copy(), found.scores[:, SIDESTEP]
        is_explained = (found.clearance < distance - NEARER) & (score < LEAST_SCORE)
        stepped_aside = (score > CLEAR_SCORE) & (found.shift > cone.sidestep) & (distance <= cone.zone)
        avoids = stepped_aside | (swerved & ~is_explained)
        attracted = followed | ((found.interest > cone.company) & came_near & ~swerved)
    labels[people] = NEUTRAL
    labels[people[avoids]] = AVOIDANCE
    labels[people[attracted]] = ATTRACTION
    return labels
