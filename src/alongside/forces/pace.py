"""Estimating a person's desired speed, where it is not given. It runs on NumPy arrays and PyTorch tensors."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from typing_extensions import Self

from alongside.forces.encounters import WIDTH

Array = Any

SIZES = {"speed": (6, WIDTH, WIDTH, 1), "pace": (11, WIDTH, WIDTH, 2)}
FASTEST = 2.5  # m/s; nobody who is late hurries more


class StartState(NamedTuple):
    """What is known of each person when a rollout starts."""

    speed: Array  # m/s
    towards_goal: Array  # m/s, the part of their velocity
    distance: Array  # m to the goal
    pace: Array  # m/s, that distance over the time that they take; 0 if unknown
    pace_known: Array  # 1 or 0

    @classmethod
    def of(cls, velocity: Array, to_goal: Array, pace: Array, pace_known: Array) -> Self:
        """`velocity` and `to_goal` are (2, people). The rest are (people,)."""
        speed, distance = ((vector * vector).sum(0) ** 0.5 for vector in (velocity, to_goal))
        towards_goal = (velocity * to_goal).sum(0) / (distance + 0.5)
        return cls(speed, towards_goal, distance, pace_known * pace, pace_known + 0 * pace)


def desired_speed(
    xp: Any,
    parameters: Mapping[str, Array],
    start_state: StartState,
    now: tuple[Array, Array],
    elapsed: float,
) -> Array:
    """Each person's desired speed in m/s, by a linear formula or by networks, as `parameters` has it.

    `now` is the metres to go and the present speed, after `elapsed` seconds. `xp` is numpy or torch.
    """
    (speed, towards_goal, distance, pace, known), (remaining, speed_now) = start_state, now
    if "usual_speed" in parameters:
        usual, persistence, haste = (parameters[name] for name in ("usual_speed", "persistence", "haste"))
        return known * haste * pace + (1 - known) * (usual + persistence * (speed - usual))

    inputs = [speed.clip(max=FASTEST) - 1, towards_goal.clip(min=-FASTEST, max=FASTEST) - 1]
    inputs += [2 * (speed_now - speed).clip(min=-FASTEST, max=FASTEST)]
    inputs += [_bounded(value) for value in (distance, remaining, elapsed + 0 * speed)]
    free = (0.6 + speed / 2) * _factor(network(parameters, "speed", xp.stack(inputs))[0])

    # With the pace known, the speed that arrives on time takes over as far as the second network says.
    time_left = (distance / pace.clip(min=1e-6) - elapsed).clip(min=0, max=100)
    needed = ((remaining + 0.4 * pace) / (time_left + 0.4)).clip(max=FASTEST)
    inputs += [pace - 1, needed - 1, 2 * (needed - pace), _bounded(time_left), needed - free]
    factor, hurry = network(parameters, "pace", xp.stack(inputs))
    hurry = known * (0.5 + hurry / (1 + 4 * hurry * hurry) ** 0.5)
    return free + hurry * (_factor(factor) * (pace + needed) / 2 - free)


def network(parameters: Mapping[str, Array], name: str, values: Array) -> Array:
    """Two hidden ReLU layers, on (inputs, n)."""
    for layer in range(3):
        values = parameters[f"{name}.{layer}.weight"] @ values + parameters[f"{name}.{layer}.bias"][:, None]
        values = values.clip(min=0) if layer < 2 else values
    return values


def _factor(value: Array) -> Array:
    """Squash to between 1/3 and 3. Unbounded, a speed could grow in training until its gradient vanishes."""
    return 3 ** (value / (1 + value * value) ** 0.5)


def _bounded(value: Array) -> Array:
    """Squash a distance or a time to between -1 and 1. 0 gives -1, and 5 m or 5 s gives 0."""
    return (value - 5) / (value + 5)
