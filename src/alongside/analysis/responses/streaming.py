"""Labelling responses as they happen, on a live robot."""

import math
from collections import OrderedDict
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from alongside.analysis.responses.cone import DEFAULT_CONE, Cone, for_kernels
from alongside.analysis.responses.heuristic import NAMES, observe, track_label
from alongside.analysis.responses.person_state import PERSON_STATE
from alongside.analysis.robot_positions import NOBODY
from alongside.checks import as_floats, check_number, check_positive
from alongside.errors import AlongsideError
from alongside.jit import Record, kernel
from alongside.world.arrays import Floats, Ints
from alongside.world.scene import LONGEST_STEP

Id = TypeVar("Id", bound=Hashable)


class Response(NamedTuple):
    """A person's response to the robot at this instant, and over their track so far."""

    step: str | None  # None while the robot's position is unknown
    track: str | None  # what the method "causal" would give if the track ended now


class ResponseClassifier:
    """The causal rules of `label_responses`, one instant at a time, at any steady or uneven rate.

    An encounter goes on while the person or the robot is unseen for up to `longest_step` seconds. Someone
    unseen for more than `forget_after` seconds is forgotten, and is a new person if their id comes back.
    """

    def __init__(
        self, cone: Cone = DEFAULT_CONE, *, longest_step: float = LONGEST_STEP, forget_after: float = 60.0
    ) -> None:
        check_positive("longest_step", longest_step)
        check_number("forget_after", forget_after, longest_step)
        self._settings = for_kernels(cone, longest_step)
        self._forget_after = forget_after
        self.reset()

    def reset(self) -> None:
        """Forget everyone, and the time."""
        self._time = -math.inf
        self._states: OrderedDict[Hashable, tuple[float, bytes]] = OrderedDict()  # the longest unseen first

    def update(
        self, time: float, robot_xy: Sequence[float] | None, people: Mapping[Id, Sequence[float]]
    ) -> dict[Id, Response]:
        """Label `people`, given in one fixed frame with the robot. A refused call changes nothing."""
        check_number("time", time, -math.inf)
        if time <= self._time:
            raise AlongsideError(
                f"time must increase, but {time} s follows {self._time} s. After a clock jump, call reset()."
            )
        if not isinstance(people, Mapping):
            raise AlongsideError(f"people must map each id to (x, y), not be a {type(people).__name__}.")
        robot = 0j if robot_xy is None else complex(*as_floats("robot_xy", robot_xy, ("x", "y")))
        points = [as_floats(f"Person {name!r}", point, ("x", "y")) for name, point in people.items()]

        self._time = time = float(time)
        while self._states and time - next(iter(self._states.values()))[0] > self._forget_after:
            self._states.popitem(last=False)
        unseen = (time, bytes(PERSON_STATE.itemsize))
        states = np.frombuffer(
            bytearray().join(self._states.pop(name, unseen)[1] for name in people), PERSON_STATE
        )
        robot_id = NOBODY if robot_xy is None else 0
        labels = _update(states, self._settings, time, np.reshape(points, (-1, 2)), robot_id, robot)
        for name, state in zip(people, states, strict=True):
            self._states[name] = time, state.tobytes()
        return {
            name: Response(NAMES[step], NAMES[track])
            for name, (step, track) in zip(people, labels.tolist(), strict=True)
        }


@kernel
def _update(
    states: Record, settings: Record, time: float, points: Floats, robot_id: int, robot: complex
) -> Ints:
    labels = np.empty((len(states), 2), np.uint8)
    for i in range(len(states)):
        labels[i, 0] = observe(
            states[i], settings[0], time, complex(points[i, 0], points[i, 1]), robot_id, robot
        )
        labels[i, 1] = track_label(states[i], settings[0])
    return labels
