"""The forces once more, in PyTorch, so that they can be fitted. A test holds them equal to the kernels'.

Vectors are (2, n), with x in the first row. `forces.analytic` and `forces.learned` explain each term.
"""

from collections.abc import Mapping
from typing import NamedTuple, SupportsFloat

import torch
from torch import Tensor

from alongside.forces import analytic, learned
from alongside.forces.encounters import FORCES, GROUP, KEEP_RIGHT, OBSTACLE, PEDESTRIAN, RANGES, ROBOT, VIEW
from alongside.forces.pace import network

Parameters = Mapping[str, Tensor]
STRONGEST, FAR = float(learned.STRONGEST), float(learned.FAR)
SLOWEST_RATE, FASTEST_RATE = float(learned.SLOWEST_RATE), float(learned.FASTEST_RATE)


class Walkers(NamedTuple):
    velocity: Tensor
    heading: Tensor
    remaining: Tensor
    speed: Tensor
    input_noise: Tensor  # (inputs, n), added to what the robot network sees


class Encounters(NamedTuple):
    walker: Tensor  # on whom each encounter acts
    offset: Tensor
    velocity: Tensor  # of the wall, person, robot or group
    radii: Tensor  # its and the walker's together
    company: Tensor


def dot(a: Tensor, b: Tensor) -> Tensor:
    return (a * b).sum(0)


def length(vector: Tensor, least: SupportsFloat = 1e-6) -> Tensor:
    return (dot(vector, vector) + float(least) ** 2).sqrt()


def drive(parameters: Parameters, walkers: Walkers) -> Tensor:
    velocity, heading, remaining, speed, _ = walkers
    direction = heading / length(heading)
    if "relaxation" in parameters:
        wanted = torch.minimum(speed, remaining / parameters["arrival"])
        return (wanted * direction - velocity) / parameters["relaxation"]
    along = dot(velocity, direction)
    across = velocity - along * direction
    inputs = [along - 1, length(across, learned.SOFT_SPEED), speed - 1, speed - along]
    inputs += [2 / (1 + remaining) - 1, (remaining - FAR) / (remaining + FAR)]
    forward, sideways, arrival = _squash(network(parameters, "goal", torch.stack(inputs))).unbind()
    least = (SLOWEST_RATE + float(learned.TURNING) * length(across)).clamp(max=FASTEST_RATE)
    forward, sideways = 1 + (FASTEST_RATE - 1) * forward, least + (FASTEST_RATE - least) * sideways
    arrival = SLOWEST_RATE + (FASTEST_RATE - SLOWEST_RATE) * arrival
    return forward * (torch.minimum(speed, remaining * arrival) - along) * direction - sideways * across


def social(parameters: Parameters, walkers: Walkers, encounters: Mapping[int, Encounters]) -> Tensor:
    """The sum of the other forces. All kinds go through the arithmetic together, which saves calls."""
    sizes = {force: len(of_force.walker) for force, of_force in encounters.items()}
    walker, offset, its_velocity, radii, company = (
        torch.cat(parts, -1) for parts in zip(*encounters.values(), strict=True)
    )
    force = torch.cat([torch.full_like(of_force.walker, force) for force, of_force in encounters.items()])
    heading, own_velocity = walkers.heading.index_select(1, walker), walkers.velocity.index_select(1, walker)
    gap = length(offset) - radii
    to_left = torch.stack([-heading[1], heading[0]])
    left = dot(offset, to_left)
    dead_ahead = (left.abs() < float(KEEP_RIGHT)) & (dot(offset, heading) > 0)
    offset = offset + dead_ahead * (float(KEEP_RIGHT) - left) * to_left

    distance, under_way = length(offset), dot(heading, heading)
    direction = offset / distance
    ahead = dot(direction, heading)
    if "relaxation" in parameters:
        pushes = -direction * _repulsion(parameters, force, gap, ahead, under_way, length(its_velocity))
        return pushes.new_zeros(walkers.velocity.shape).index_add(1, walker, pushes)

    velocity = its_velocity - own_velocity
    soon = -dot(offset, velocity) / (dot(velocity, velocity) + float(learned.SOFT_CLOSING))
    soon = soon.clamp(0, float(learned.LOOK_AHEAD))
    miss = offset + soon * velocity
    miss_by = length(miss, learned.SOFT_MISS)
    its_speed = length(its_velocity, learned.SOFT_SPEED)
    its_way = its_velocity / its_speed
    inputs = [2 / (1 + gap.clamp(min=-0.5)) - 1, 2 * (distance - FAR) / (distance + FAR), ahead]
    inputs += [dot(direction, velocity), length(velocity, learned.SOFT_SPEED), dot(own_velocity, heading) - 1]
    inputs += [2 * dot(its_way, heading), its_speed - 1]
    inputs += [2 * dot(direction, to_left) * dot(its_way, to_left), soon / 2, 1 / (0.5 + miss_by)]
    remaining = walkers.remaining[walker]
    inputs += [company.clamp(max=2), 2 * (remaining - FAR) / (remaining + FAR)]
    seen = torch.stack([*inputs, 2 * dot(direction, to_left) * dot(own_velocity, to_left)])
    if ROBOT in encounters:
        seen = seen + (force == ROBOT) * walkers.input_noise.index_select(1, walker)
    parts = torch.split(seen, list(sizes.values()), 1)
    out = torch.cat(
        [network(parameters, FORCES[kind], part) for kind, part in zip(sizes, parts, strict=True)], 1
    )

    free = (force == ROBOT) | (force == GROUP)
    signed, gates = out[:5] * STRONGEST * (out[:5] ** 2 + STRONGEST**2).rsqrt(), _squash(out[:4] - 2)
    away, dodge = torch.where(free, signed[:2], STRONGEST * gates[:2])
    onward = torch.where(free, signed[3], -STRONGEST * gates[3])
    pushes = (FASTEST_RATE * (force != OBSTACLE) * gates[2]) * velocity + onward * heading
    pushes = pushes + ((force == ROBOT) * signed[4]) * its_way - away * direction - (dodge / miss_by) * miss
    weight = 2 * out[5] - 2
    weight = (weight + (1 + weight * weight).sqrt()) / 2
    weight = weight * (1 - (distance / distance.new_tensor(RANGES)[force]) ** 2).clamp(min=0)
    weight = weight * (1 - (force == PEDESTRIAN) * ahead / float(VIEW)).clamp(0, 1)
    weighted = torch.cat([pushes * (weight * torch.where(force == ROBOT, 1, under_way)), weight[None]])
    count = len(walkers.speed)
    sums = weighted.new_zeros(3, len(FORCES) * count).index_add(1, force * count + walker, weighted)
    return (sums[:2] / (1 + sums[2])).view(2, len(FORCES), count).sum(1)


def _repulsion(
    parameters: Parameters, force: Tensor, gap: Tensor, ahead: Tensor, under_way: Tensor, its_speed: Tensor
) -> Tensor:
    obstacle, pedestrian, standing, moving = (
        parameters[f"{name}_strength"] * (-gap / parameters[f"{name}_reach"]).clamp(max=10).exp()
        for name in ("obstacle", "pedestrian", "standing_robot", "moving_robot")
    )
    pedestrian = pedestrian * (parameters["behind"] + (1 - parameters["behind"]) * (1 + ahead) / 2)
    robot = standing + (its_speed / float(analytic.ROBOT_UNDER_WAY)).clamp(max=1) * (moving - standing)
    return torch.where(
        force == ROBOT, robot, under_way * torch.where(force == OBSTACLE, obstacle, pedestrian)
    )


def _squash(value: Tensor) -> Tensor:
    return 0.5 + 0.5 * value * (1 + value * value).rsqrt()
