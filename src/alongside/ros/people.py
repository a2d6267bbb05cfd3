"""People in the world frame, from trackers' messages and from frames of tf."""

import math
from collections import defaultdict
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from alongside.formats.common.association import IdAssigner, are_distinct
from alongside.formats.common.ros_types import MARKERS, MOST_BODIES, SINGLES, have_ids, source_of
from alongside.ros.config import Config
from alongside.ros.connection import Received
from alongside.ros.lost_bodies import LostBodies
from alongside.ros.messages import HRI_LIST, Body, StopError, bodies_of, header_of, hri_prefix
from alongside.ros.reading import MessageReader, Reading
from alongside.ros.tracker_estimates import READERS, Estimate, estimates_of
from alongside.world.robot import Point


class HriList(NamedTuple):
    """ROS4HRI's list. It says who is there, and tf says where they are now."""

    frames: dict[str, str]  # by name


class PeopleReport(NamedTuple):
    """People in the world frame, by name."""

    positions: dict[str, Point]
    stamp: float  # when they were there
    estimates: Mapping[str, Estimate] = {}


class PeopleReader:
    def __init__(self, config: Config, reader: MessageReader) -> None:
        self._config, self._reader, self._timeout = config, reader, config.timeouts.people
        self._assigners = defaultdict[str, IdAssigner](IdAssigner)
        self._lost = defaultdict[str, LostBodies](lambda: LostBodies(self._timeout))  # by topic or frame

    def read(self, received: Received, now: float) -> Reading:
        topic, kind, message = received
        if kind == HRI_LIST:
            return self._listed(received, now)
        bodies = bodies_of(received, self._is_person, self._reader.capture_frame(topic))
        if len(bodies) > MOST_BODIES:
            raise StopError(f"it lists over {MOST_BODIES} people")
        stamp = header_of(message)[1] or max((body.stamp for body in bodies), default=0)
        stamp = self._reader.measured_at(stamp, now, self._timeout)
        if kind in SINGLES:
            bodies = [body._replace(name=topic) for body in bodies]
        for body in bodies:
            if not math.isfinite(sum(body.pose[:3])):
                raise StopError(f"the position of {body.name or 'someone'} is lost or not finite")
        if kind in SINGLES or source_of(kind) == "capture":
            self._lost[topic].check(bodies, stamp)
        positions, names = self._reader.positions_in_world(bodies, stamp), [body.name for body in bodies]
        if kind == MARKERS:  # their ids are often just counted anew
            positions = positions[are_distinct(positions)]
        estimates = {}
        if kind == MARKERS or not have_ids(names):
            names = self._assigners[topic].name(positions, stamp)
        elif bodies and kind in READERS and self._config.use_velocities:
            estimates = self._estimates(received, bodies, stamp)
        names = names if kind in SINGLES else [self._with_topic(topic, name) for name in names]
        named = dict(zip(names, map(tuple, positions.tolist()), strict=True))
        return Reading(min(stamp, now), PeopleReport(named, min(stamp, now), estimates))

    def of_list(self, hri_list: HriList, now: float) -> list[PeopleReport]:
        bodies = {name: self._in_tf(frame, now) for name, frame in hri_list.frames.items()}
        return [
            PeopleReport({name: (body.pose[0], body.pose[1])}, body.stamp) for name, body in bodies.items()
        ]

    def of_frame(self, frame: str, now: float) -> PeopleReport:
        body = self._in_tf(frame, now)
        self._lost[f"frame {frame}"].check([body], body.stamp)
        return PeopleReport({frame: (body.pose[0], body.pose[1])}, body.stamp)

    def forget(self) -> None:
        self._lost.clear()

    def _estimates(self, received: Received, bodies: list[Body], stamp: float) -> dict[str, Estimate]:
        """Return none for a frame on the robot, where a velocity may or may not include the robot's."""
        frames, frame = self._reader.frames, bodies[0].frame
        if not frames.is_fixed(frame):
            return {}
        found = estimates_of(received, frames.to_world(frame, stamp))
        names = (body.name for body in bodies if body.name in found)
        return {self._with_topic(received.topic, name): found[name] for name in names}

    def _listed(self, received: Received, now: float) -> Reading:
        """The list of persons is sent only when it changes, so its age says nothing.

        While a list names anyone, the age of their frames shows whether the tracker works. The lists of
        bodies and faces come with every image, so an empty one of those goes stale.
        """
        topic, _, message = received
        if not (prefix := hri_prefix(topic)):
            raise StopError("an IdsList must be ROS4HRI's list of persons, bodies or faces, under that name")
        if len(message.ids) > MOST_BODIES:
            raise StopError(f"it lists over {MOST_BODIES} people")
        frames = {
            self._with_topic(topic, name): prefix + name for name in message.ids if self._is_person(name)
        }
        if frames or prefix == "person_":
            return Reading(math.inf, HriList(frames))
        stamp = min(self._reader.measured_at(header_of(message)[1], now, self._timeout), now)
        return Reading(stamp, PeopleReport({}, stamp))

    def _in_tf(self, frame: str, now: float) -> Body:
        """Use the transforms from when the frame was last seen, since the camera may have moved on."""
        stamp = self._reader.last_seen(frame, now, self._timeout)
        position = self._reader.frames.to_world(frame, stamp)[:3, 3]
        return Body(frame, self._config.frames.world, stamp, tuple(position.tolist()))

    def _is_person(self, name: str) -> bool:
        bodies = self._config.bodies
        return name != bodies.robot and not any(fnmatchcase(name, pattern) for pattern in bodies.ignore)

    def _with_topic(self, topic: str, name: str) -> str:
        return f"{topic} {name}" if len(self._config.topics.people) > 1 else name
