"""Rollouts in PyTorch, whose error is the loss."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from alongside.forces.encounters import OBSTACLE, PEDESTRIAN, ROBOT
from alongside.forces.pace import StartState, desired_speed
from alongside.forces.responses import AT_GOAL
from alongside.predict.forecast import STEP
from alongside.training.forces.tensors import TrajectoryTensors
from alongside.training.forces.torch_forces import Parameters, Walkers, drive, length, social
from alongside.world.arrays import Floats, Ints

CLEARANCE = {
    OBSTACLE: 0.2,
    PEDESTRIAN: 0.3,
    ROBOT: 0.6,
}  # m between surfaces; only nearer than this counts as intrusion
GRADIENT_CLIP = 4.0  # m of a segment's error for each m/s


class Batch(NamedTuple):
    """Segments of trajectories, the longest first."""

    trajectory: Ints
    start: Ints  # the row from which it is rolled out
    goal: Ints  # the row of the goal
    steps: Ints  # how many are scored
    pace_known: Ints


class Losses(NamedTuple):
    error: Tensor  # m, each segment's mean
    intrusion: Tensor  # m nearer to walls and others than the recorded person went, the mean of all steps


def roll(
    parameters: Parameters,
    tensors: TrajectoryTensors,
    batch: Batch,
    on: Collection[int],
    input_noise: Floats | None = None,
) -> Losses:
    """`on` are the forces that act besides the goal's. `input_noise` is as in `Walkers`."""
    states = tensors.states
    trajectory, start, last, steps, known = (torch.from_numpy(part).to(states.device) for part in batch)
    position, velocity, goal = states[:2, start], states[2:, start], states[:2, last]
    pace = length(goal - position) / (STEP * (last - start))
    start_state = StartState.of(velocity, goal - position, pace, known.float())
    noise = states.new_zeros(1, len(trajectory)) if input_noise is None else states.new_tensor(input_noise)
    clip = GRADIENT_CLIP / len(trajectory)
    errors, intrusion, learned = [], states.new_zeros(()), "relaxation" not in parameters

    for step in range(batch.steps[0]):
        count = np.count_nonzero(batch.steps > step)
        if count < len(trajectory):
            trajectory, start, goal = trajectory[:count], start[:count], goal[:, :count]
            position, velocity = position[:, :count], velocity[:, :count]
            start_state = StartState(*(part[:count] for part in start_state))
        remaining = length(goal - position)
        heading = (goal - position) / remaining.clamp(min=AT_GOAL)
        speed = desired_speed(torch, parameters, start_state, (remaining, length(velocity)), step * STEP)
        walkers = Walkers(velocity, heading, remaining, speed, noise)
        force = drive(parameters, walkers)
        if encounters := tensors.encounters(
            trajectory, start + step, position, heading if learned else None, on
        ):
            force = force + social(parameters, walkers, encounters)
        error = position - states[:2, start + step]
        for kind in encounters.keys() & CLEARANCE.keys():
            of_force = encounters[kind]
            with torch.no_grad():
                kept = length(of_force.offset + error.index_select(1, of_force.walker))
                required = torch.minimum(kept, of_force.radii + CLEARANCE[kind]) * (of_force.company == 0)
            intrusion = intrusion + (required - length(of_force.offset)).relu().sum()
        velocity = velocity + STEP * force
        if velocity.requires_grad:  # so that one chaotic rollout cannot dominate the others
            velocity.register_hook(lambda gradient: gradient.clamp(-clip, clip))  # type: ignore[no-untyped-call]
        position = position + STEP * velocity
        errors.append(length(position - states[:2, start + step + 1], 1e-3))
    return Losses(torch.nn.utils.rnn.pad_sequence(errors).sum(1) / steps, intrusion / steps.sum())
