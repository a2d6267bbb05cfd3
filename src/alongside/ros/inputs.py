"""The latest value of each input topic, or the reason why it cannot be used."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from alongside.formats.common.ros_fields import LayoutError
from alongside.plan import Accompany
from alongside.ros.accompanying import PersonChoice
from alongside.ros.config import GOAL_ROLES, Config
from alongside.ros.connection import GONE, Received
from alongside.ros.messages import StopError, hri_prefix
from alongside.ros.people import HriList, PeopleReader, PeopleReport
from alongside.ros.reading import Location, MessageReader, Reading
from alongside.ros.scans import ScanTracker
from alongside.simulate.scenario import Goal
from alongside.world.arrays import Floats

PATH_TOLERANCE = 0.5  # m between the end of a path and the goal that it belongs to


class Inputs:
    """Raises StopError where an input is missing, stale or wrong."""

    def __init__(self, config: Config) -> None:
        self._config, self._topics, self.reader = config, config.topics, MessageReader(config)
        self._people = PeopleReader(config, self.reader)
        self.scans = ScanTracker(config, self.reader) if config.tracks_people else None
        self._readers: dict[str, Any] = {
            role: getattr(self.reader, role, None) for role, _ in self._topics.inputs
        }
        self._readers |= {"people": self._people.read} | ({"scan": self.scans.read} if self.scans else {})
        self._latest: dict[tuple[str, str | None], Reading] = {}  # by role and topic
        self._problems: dict[tuple[str, str | None], str] = {}  # why the last message could not be read
        self._seen_at = -math.inf
        self._given_path: Floats | None = None  # by Nav2

    def receive(self, batch: Sequence[Received], now: float) -> None:
        """Read tf and the pose first, so that the other messages are transformed with the newest."""
        for role, topic in self._topics.inputs:
            for received in (one for one in batch if one.topic == topic):
                if received.type == GONE and role != "people":  # a map, for one, outlasts its publisher
                    continue
                key = ("goal", self._topics.goal) if role in (*GOAL_ROLES, "cancel") else (role, topic)
                self._drop(*key)
                if role == "cancel":
                    continue
                try:
                    if received.type == GONE:
                        raise StopError("its publisher has gone")
                    if (stated := self._config.types.get(topic, received.type)) != received.type:
                        raise StopError(f"its type is {received.type}, but [types] says {stated}")
                    self._latest[key] = self._readers[role](received, now)
                except (StopError, LayoutError) as error:
                    self._problems[key] = f"{topic}: {error}"
                except (AttributeError, TypeError, IndexError, ValueError):
                    self._problems[key] = f"{topic}: a {received.type} cannot serve as topics.{role}"

    def set_goal(self, goal: Goal | Accompany, path: Floats | None = None) -> None:
        self.drop_goal()
        self._latest["goal", self._topics.goal], self._given_path = Reading(0, goal), path

    def drop_goal(self) -> None:
        self._drop("goal", self._topics.goal)

    def forget_time(self) -> None:
        """After the clock has jumped back, only what is sent once still holds, such as the map."""
        for role, topic in self._topics.inputs:
            is_list = isinstance(self._latest.get((role, topic), Reading(0)).value, HriList)
            if role not in ("map", "tf_static", "speed_limit") and not is_list:
                self._drop(role, topic)
        self.reader.frames.forget_motion()
        self._people.forget()
        if self.scans:
            self.scans.forget()
        self._seen_at = -math.inf

    def check(self) -> None:
        """Raise StopError if the last message of any topic could not be read."""
        for problem in self._problems.values():
            raise StopError(problem)

    @property
    def goal(self) -> Goal | PersonChoice | Accompany | None:
        goal: Goal | PersonChoice | Accompany | None = self._last_value("goal")
        return goal

    @property
    def speed_limit(self) -> float | None:
        limit: float | None = self._last_value("speed_limit")
        return limit

    @property
    def map(self) -> Any:
        return self._last_value("map")

    def location(self, now: float) -> Location:
        if self._topics.pose is None:
            return self.reader.locate(now)
        location: Location = self._fresh_value("pose", self._topics.pose, now)
        return location

    def people(self, now: float) -> PeopleReport:
        """Merge all sources into one report, with the newest of their stamps."""
        if self.scans:
            for topic in self._topics.scan:
                self._fresh_value("scan", topic, now)
            return self.scans.report
        parts = list[PeopleReport]()
        for topic in self._topics.people:
            report = self._fresh_value("people", topic, now)
            parts += self._people.of_list(report, now) if isinstance(report, HriList) else [report]
        parts += [self._people.of_frame(frame, now) for frame in self._config.frames.people]
        # Never earlier than the last, since the planner would then ignore whoever is new in the report.
        self._seen_at = max(self._seen_at, max((part.stamp for part in parts), default=now))
        positions = {name: position for part in parts for name, position in part.positions.items()}
        estimates = {name: estimate for part in parts for name, estimate in part.estimates.items()}
        return PeopleReport(positions, self._seen_at, estimates)

    def obstacles(self, now: float) -> Floats | None:
        scans = [self._fresh_value("scan", topic, now) for topic in self._topics.scan]
        return self.scans.obstacles if self.scans else np.concatenate(scans) if scans else None

    def path(self, goal: Goal) -> Floats | None:
        path: Floats | None = self._last_value("path") if self._topics.path else self._given_path
        if self._topics.path and (
            path is None or not len(path) or math.dist(path[-1], goal[:2]) > PATH_TOLERANCE
        ):
            raise StopError(f"{self._topics.path}: no path ends within {PATH_TOLERANCE} m of the goal")
        return path

    def _drop(self, role: str, topic: str | None) -> None:
        self._latest.pop((role, topic), None)
        self._problems.pop((role, topic), None)

    def _last_value(self, role: str) -> Any:
        reading = self._latest.get((role, getattr(self._topics, role)))
        return reading.value if reading else None

    def _fresh_value(self, role: str, topic: str, now: float) -> Any:
        if (role, topic) not in self._latest:
            hint = "; ROS4HRI sends the first once it has seen someone" * (hri_prefix(topic) == "person_")
            raise StopError(self._problems.get((role, topic), f"{topic}: no message yet{hint}"))
        (stamp, value), timeout = self._latest[role, topic], getattr(self._config.timeouts, role)
        if now - stamp > timeout:
            raise StopError(f"{topic}: stale, as its last message is over {timeout:g} s old")
        return value
