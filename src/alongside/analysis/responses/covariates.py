"""What may turn a person at each tick, apart from the robot: people, companions, walls and the usual flow."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial import KDTree

from alongside.analysis.motion import INTERVAL
from alongside.analysis.responses.cone import Cone
from alongside.analysis.responses.flow import usual_acceleration
from alongside.analysis.responses.person_state import length
from alongside.analysis.robot_positions import NOBODY, cursors_for, nearest_robot, people_and_robots
from alongside.analysis.states import Points, States, joined, on_clock
from alongside.jit import kernel
from alongside.world.arrays import Floats, Ints
from alongside.world.scene import Packed, Scene
from alongside.world.workspace import Workspace

PEOPLE, COMPANIONS, WALLS, FLOW = range(CAUSES := 4)
FAR = 1e6  # m, the offset of a robot that is not in view
AROUND = 4.0  # m, within which others count
REACH = 0.6  # m, over which the push of a person or a wall falls by a factor e
ALIKE = 0.5  # m/s; two velocities that differ less go the same way at the same pace: they are in step
MOST_CONTROL = 20_000  # states of the control that are used: over two hours of walking


class Covariates(NamedTuple):
    """A row for each state of a scene's people, and then for each of its control's."""

    edges: Ints  # as in `States`
    agent: Ints
    place: Points
    velocity: Points
    robot: Points  # the nearest robot's offset from the person
    pushes: Points  # (rows, CAUSES): each cause's push, up to a factor. FLOW is an acceleration
    crowding: Floats  # about 1 for someone who brushes past, and 0 for companions or with nobody near
    in_step: Ints  # how many people nearby are in step
    clearance: Floats  # m to the nearest person who goes another way, or to a wall that lies ahead


def covariates_of(scene: Scene, cone: Cone, control: Sequence[Scene]) -> Covariates:
    parts = [_of_scene(scene)]
    for other in control:
        if sum(len(part[0].agent) for part in parts[1:]) < MOST_CONTROL:
            parts.append(_of_scene(other))
    each, *columns = zip(*parts, strict=True)
    states = joined(each)
    robot, pushes, crowding, in_step, clearance = [np.concatenate(column) for column in columns]
    if scene.workspace is not None and len(scene.workspace.edges):
        away, distance = _from_walls(scene.workspace, states.place)
        pushes[:, WALLS] = away * np.exp(-distance / REACH)
        is_ahead = -(away * states.velocity.conj()).real > abs(states.velocity) / 2  # within 60°
        clearance = np.where(is_ahead, np.minimum(clearance, distance), clearance)
    pushes[:, FLOW] = usual_acceleration(
        states, abs(states.velocity) >= cone.min_speed, abs(robot) > cone.zone
    )
    return Covariates(
        states.edges, states.agent, states.place, states.velocity, robot, pushes, crowding, in_step, clearance
    )


def _of_scene(scene: Scene) -> tuple[States, Points, Points, Floats, Ints, Floats]:
    """Agents of the kind `other`, such as a cart, are stepped round like people."""
    people, robots = people_and_robots(scene)
    states = on_clock(scene.packed, people)
    everyone = joined([states, on_clock(scene.packed, np.flatnonzero(scene.is_a("other")))])
    groups = scene.agents["group"].rank("dense").fill_null(0).to_numpy().astype(np.int64)[states.agent]
    order = np.lexsort((everyone.place.real, everyone.tick))
    return states, _robot_offsets(scene.packed, states, robots), *_neighbours(everyone, order, groups)


def _from_walls(workspace: Workspace, place: Points) -> tuple[Points, Floats]:
    """The direction away from the nearest wall, and its distance, which is infinite beyond AROUND."""
    walls = shapely.segmentize(shapely.linestrings(workspace.edges[:, :4].reshape(-1, 2, 2)), REACH / 4)
    tree = KDTree(corners := shapely.get_coordinates(walls))
    distance, nearest = tree.query(np.column_stack([place.real, place.imag]), distance_upper_bound=AROUND)
    away = place - corners.take(nearest, axis=0, mode="clip") @ [1, 1j]
    return away / (abs(away) + 1e-9), np.asarray(distance)


@kernel
def _robot_offsets(packed: Packed, states: States, robots: Ints) -> Points:
    offsets = np.full(len(states.agent), complex(FAR))
    for stretch in range(len(states.edges) - 1):
        cursors = cursors_for(packed, states.agent[states.edges[stretch]], robots)
        for row in range(states.edges[stretch], states.edges[stretch + 1]):
            robot, place = nearest_robot(
                packed, states.tick[row] * INTERVAL, states.place[row], cursors, True
            )
            if robot != NOBODY:
                offsets[row] = place - states.place[row]
    return offsets


@kernel
def _neighbours(states: States, order: Ints, groups: Ints) -> tuple[Points, Floats, Ints, Floats]:
    """The pushes of people and companions, crowding, the number in step, and clearance, for people's states.

    Those come first in `states`, and each has its group in `groups`. `order` sorts all by tick and then by x.
    """
    count, place, velocity = len(groups), states.place, states.velocity
    pushes, crowding, in_step = (
        np.zeros((count, CAUSES), np.complex128),
        np.zeros(count),
        np.zeros(count, np.int64),
    )
    clearance = np.full(count, FAR)
    for first in range(len(order)):
        for second in range(first + 1, len(order)):
            a, b = order[first], order[second]
            if states.tick[a] != states.tick[b] or place[b].real - place[a].real > AROUND:
                break
            distance, differing = length(place[a] - place[b]), length(velocity[a] - velocity[b])
            if distance > AROUND:
                continue
            are_companions = a < count and b < count and groups[a] > 0 and groups[a] == groups[b]
            away = (place[a] - place[b]) * (1 / (distance + 1e-9))
            push, pull = math.exp(-distance / REACH), max(distance - 1, 0.0) if are_companions else 0.0
            brushing = math.exp(-distance * distance) * min(differing, 1.0)
            for side in range(2):
                own, direction = (b, -away) if side else (a, away)
                if own < count:
                    pushes[own, PEOPLE] += direction * push
                    pushes[own, COMPANIONS] -= direction * pull
                    crowding[own] += brushing
                    if differing < ALIKE:
                        in_step[own] += 1
                    elif differing > length(velocity[own]) / 2:  # else they only swerve a little differently
                        clearance[own] = min(clearance[own], distance)
    return pushes, crowding, in_step, clearance
