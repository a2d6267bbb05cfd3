"""Roll-outs in PyTorch, whose error is the loss."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from alongside.forces.encounters import OBSTACLE, PEDESTRIAN, ROBOT
from alongside.forces.pace import Outset, desired_speed
from alongside.forces.responses import AT_GOAL
from alongside.predict.forecast import STEP
from alongside.training.forces.differentiable import Parameters, Walkers, drive, length, social
from alongside.training.forces.surroundings import Surroundings
from alongside.world.arrays import Floats, Ints

ROOM = {OBSTACLE: 0.2, PEDESTRIAN: 0.3, ROBOT: 0.6}  # m between surfaces; nothing further off is intruded on
STEEPEST = 4.0  # m of a window's error for each m/s


class Windows(NamedTuple):
    """Stretches of walks, the longest first."""

    walk: Ints
    start: Ints  # the row from which it is rolled out
    goal: Ints  # the row of the goal
    steps: Ints  # how many are scored
    pace_known: Ints


class Rolled(NamedTuple):
    error: Tensor  # m, each window's mean
    intrusion: Tensor  # m nearer to things than the recorded person went, the mean of all steps


def roll(
    parameters: Parameters,
    around: Surroundings,
    windows: Windows,
    on: Collection[int],
    blur: Floats | None = None,
) -> Rolled:
    """`on` are the forces that act besides the goal's. `blur` is as in `Walkers`."""
    states = around.states
    walk, start, last, steps, known = (torch.from_numpy(part).to(states.device) for part in windows)
    position, velocity, goal = states[:2, start], states[2:, start], states[:2, last]
    pace = length(goal - position) / (STEP * (last - start))
    outset = Outset.of(velocity, goal - position, pace, known.float())
    blurs = states.new_zeros(1, len(walk)) if blur is None else states.new_tensor(blur)
    most_slope = STEEPEST / len(walk)
    errors, intrusion, learned = [], states.new_zeros(()), "relaxation" not in parameters

    for step in range(windows.steps[0]):
        count = np.count_nonzero(windows.steps > step)
        if count < len(walk):
            walk, start, goal = walk[:count], start[:count], goal[:, :count]
            position, velocity = position[:, :count], velocity[:, :count]
            outset = Outset(*(part[:count] for part in outset))
        remaining = length(goal - position)
        heading = (goal - position) / remaining.clamp(min=AT_GOAL)
        speed = desired_speed(torch, parameters, outset, (remaining, length(velocity)), step * STEP)
        walkers = Walkers(velocity, heading, remaining, speed, blurs)
        force = drive(parameters, walkers)
        if felt := around.felt(walk, start + step, position, heading if learned else None, on):
            force = force + social(parameters, walkers, felt)
        astray = position - states[:2, start + step]
        for kind in felt.keys() & ROOM.keys():
            things = felt[kind]
            with torch.no_grad():
                kept = length(things.offset + astray.index_select(1, things.walker))
                owed = torch.minimum(kept, things.radii + ROOM[kind]) * (things.company == 0)
            intrusion = intrusion + (owed - length(things.offset)).relu().sum()
        velocity = velocity + STEP * force
        if velocity.requires_grad:  # so that one chaotic roll-out cannot drown out the others
            velocity.register_hook(lambda slope: slope.clamp(-most_slope, most_slope))  # type: ignore[no-untyped-call]
        position = position + STEP * velocity
        errors.append(length(position - states[:2, start + step + 1], 1e-3))
    return Rolled(torch.nn.utils.rnn.pad_sequence(errors).sum(1) / steps, intrusion / steps.sum())
