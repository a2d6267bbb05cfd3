"""The velocities and covariances that some trackers send along with people's positions.

Publishers leave at zero what they do not know. Taking that for someone who stands would be unsafe, so such
values are left out, and the planner estimates them itself.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from alongside.formats.common.ros_types import TORSO
from alongside.ros.connection import Received
from alongside.world.arrays import Floats

UNSET = 99_999  # a variance from this up marks a value as unknown, by SPENCER's convention
LEVEL = 0.99  # the cosine of the tilt up to which a frame's x and y are taken to lie in the floor

Estimate = tuple[Floats | None, Floats | None]  # the velocity; the covariance, 2 × 2 or 4 × 4
Fields = tuple[Any, Any, Any]  # the velocity, and the 36 covariances of the pose and of the twist


def _people(message: Any) -> Iterator[tuple[Any, Fields]]:
    return ((one.name, (one.velocity, None, None)) for one in message.people)


def _tracks(message: Any) -> Iterator[tuple[Any, Fields]]:
    return ((one.track_id, _filtered(one)) for one in message.tracks)


def _torsos(agents: Any) -> Iterator[tuple[Any, Fields]]:
    torsos = ((one.track_id, part) for one in agents for part in one.segments if part.type == TORSO)
    return ((name, _filtered(part)) for name, part in torsos)


def _filtered(one: Any) -> Fields:
    return one.twist.twist.linear, one.pose.covariance, one.twist.covariance


READERS: dict[str, Callable[[Any], Iterator[tuple[Any, Fields]]]] = {
    "people_msgs/People": _people,
    "spencer_tracking_msgs/TrackedPersons": _tracks,
    "pedsim_msgs/TrackedPersons": _tracks,
    "cohan_msgs/TrackedAgents": lambda message: _torsos(message.agents),
    "hanp_msgs/TrackedHumans": lambda message: _torsos(message.humans),
    "human_msgs/TrackedHumans": lambda message: _torsos(message.humans),
}


def estimates_of(received: Received, to_world: Floats) -> dict[str, Estimate]:
    """By id, for one of the types in `READERS`. `to_world` transforms the message's frame."""
    if to_world[2, 2] < LEVEL:
        return {}
    found = READERS[received.type](received.message)
    return {str(name): _estimate(*fields, to_world[:2, :2]) for name, fields in found}


def _estimate(linear: Any, of_pose: Any, of_twist: Any, rotation: Floats) -> Estimate:
    velocity, of_position, of_velocity = np.array([linear.x, linear.y]), _planar(of_pose), _planar(of_twist)
    is_unset = of_twist is not None and max(of_twist[0], of_twist[7]) >= UNSET
    is_known = velocity.any() and np.isfinite(velocity).all() and not is_unset
    covariance = None if of_position is None else rotation @ of_position @ rotation.T
    if is_known and covariance is not None and of_velocity is not None:
        zeros = np.zeros((2, 2))
        covariance = np.block([[covariance, zeros], [zeros, rotation @ of_velocity @ rotation.T]])
    return rotation @ velocity if is_known else None, covariance


def _planar(covariance: Any) -> Floats | None:
    """The part for x and y of ROS's 6 × 6 matrix, if that is set and is a covariance."""
    if covariance is None:
        return None
    xx, xy, yy = (float(covariance[index]) for index in (0, 1, 7))
    return np.array([[xx, xy], [xy, yy]]) if 0 < xx < UNSET and 0 < yy < UNSET and xy * xy < xx * yy else None
