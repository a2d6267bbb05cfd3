"""Recorded trajectories as tensors, for training rollouts.

A simulated walker replaces one recorded person, and everyone else replays their track. An encounter is one
walker with one source of force: a wall, a person, a group or a robot.
"""

from collections.abc import Collection

import numpy as np
import shapely
import torch
from torch import Tensor

from alongside.forces.bodies import PERSON_RADIUS, positions_of, velocities_of
from alongside.forces.encounters import GROUP, OBSTACLE, PEDESTRIAN, RANGES, ROBOT, VIEW
from alongside.forces.responses import AVOIDANCE
from alongside.forces.walls import SHADOW, WALL_RANGE
from alongside.training.forces.torch_forces import Encounters, dot, length
from alongside.training.forces.trajectories import Trajectories
from alongside.world.arrays import Floats, Ints

EDGES = 24  # wall edges kept for each trajectory, nearest first. Its rollouts ignore all others
NOWHERE = 1e4  # m


class TrajectoryTensors:
    """Positions are measured from each scene's centre, so that float32 is enough. States are x, y, vx, vy."""

    def __init__(self, trajectories: Trajectories, device: str) -> None:
        def tensor(values: Floats | Ints) -> Tensor:
            array = np.array(values, np.float32 if values.dtype.kind == "f" else np.int64, order="C")
            return torch.from_numpy(array).to(device)

        bodies, frame = trajectories.bodies, trajectories.frame
        origins = _origins(trajectories)
        states = np.column_stack([positions_of(bodies) - origins, velocities_of(bodies)])
        self.states, self.group = tensor(states.T), tensor(bodies["group"])
        self.people = tensor(trajectories.people.rows)
        self.first_person = tensor(trajectories.people.starts[frame])
        self.crowd = tensor(np.diff(trajectories.people.starts)[frame])
        robot = _nearest_robot(trajectories, np.column_stack([states, bodies["radius"]]))
        self.robot, self.robot_radius = tensor(robot[:, :-1].T), tensor(robot[:, -1])
        centroids, sizes = _companions(trajectories, states)
        self.companions, self.company = tensor(centroids.T), tensor(sizes)
        self.edges = tensor(_edges(trajectories, origins).transpose(2, 0, 1))
        self.avoids = tensor(trajectories.table["response"]) == AVOIDANCE

    def encounters(
        self, trajectory: Tensor, row: Tensor, position: Tensor, heading: Tensor | None, on: Collection[int]
    ) -> dict[int, Encounters]:
        """The encounters of walkers at `position` (2, walkers), for each of the forces `on`.

        `row` is the recorded state that each walker replaces. With a `heading`, people behind are left out.
        """
        encounters: dict[int, list[Encounters]] = {force: [] for force in on}
        if OBSTACLE in on and len(self.edges[0, 0]):
            encounters[OBSTACLE].append(self._walls(trajectory, position))
        if PEDESTRIAN in on:
            encounters[PEDESTRIAN].append(self._people(row, position, heading, GROUP in on))
        if GROUP in on:
            centroid, size = self.companions.index_select(1, row), self.company[row]
            encounters[GROUP].append(_encounters_with(size > 0, position, centroid, PERSON_RADIUS, size))
        robot, radius = self.robot.index_select(1, row), self.robot_radius[row]
        distance, avoids = length(robot[:2] - position.detach()), self.avoids[trajectory] & (ROBOT in on)
        for force in {OBSTACLE, ROBOT}.intersection(on):
            who = (avoids == (force == ROBOT)) & (distance < float(RANGES[force]))
            if who.any():
                encounters[force].append(
                    _encounters_with(who, position, robot, radius, torch.zeros_like(distance))
                )
        return {
            force: _joined(parts) for force, parts in encounters.items() if any(len(p.walker) for p in parts)
        }

    def _people(self, row: Tensor, position: Tensor, heading: Tensor | None, grouped: bool) -> Encounters:
        with torch.no_grad():
            crowd = self.crowd[row]
            walker = torch.repeat_interleave(crowd)
            places = (self.first_person[row] - crowd.cumsum(0) + crowd)[walker]
            other = self.people[places + torch.arange(len(walker), device=row.device)]
            offset = self.states[:2].index_select(1, other) - position.index_select(1, walker)
            distance = length(offset)
            near = (distance < float(RANGES[PEDESTRIAN])) & (other != row[walker])
            if heading is not None:
                near &= dot(offset, heading.index_select(1, walker)) >= float(VIEW) * distance
            walker, other = walker[near], other[near]
            company = (self.group[other] == self.group[row][walker]) & (self.group[other] >= 0) & grouped
            state = self.states.index_select(1, other)
        radii = torch.full_like(state[0], 2 * PERSON_RADIUS)
        return Encounters(
            walker, state[:2] - position.index_select(1, walker), state[2:], radii, company.float()
        )

    def _walls(self, trajectory: Tensor, position: Tensor) -> Encounters:
        """The two nearest walls, as `forces.walls.next_wall` finds them."""
        edges = self.edges.index_select(1, trajectory)
        start, side = edges[:2] - position[..., None], edges[2:] - edges[:2]
        offsets = start + (-dot(start, side) / (dot(side, side) + 1e-12)).clamp(0, 1) * side
        with torch.no_grad():
            distances, everyone = length(offsets), torch.arange(len(trajectory), device=trajectory.device)
            least, first = distances.min(1, keepdim=True)
            behind = dot(offsets, offsets[:, everyone, first[:, 0], None]) > least * (
                least - SHADOW * distances
            )
            next_least, second = distances.masked_fill(behind, NOWHERE).min(1, keepdim=True)
            walker, which = (torch.cat([least, next_least], 1) < WALL_RANGE).nonzero().T
        offset = offsets.flatten(1).index_select(
            1, walker * EDGES + torch.cat([first, second], 1)[walker, which]
        )
        nothing = torch.zeros_like(offset)
        return Encounters(walker, offset, nothing, nothing[0] + PERSON_RADIUS, nothing[0])


def _encounters_with(
    who: Tensor, position: Tensor, states: Tensor, radius: Tensor | float, company: Tensor
) -> Encounters:
    """One encounter for each walker in the mask `who`."""
    walker, radii = who.nonzero()[:, 0], torch.zeros_like(company) + radius + PERSON_RADIUS
    offset = (states[:2] - position).index_select(1, walker)
    return Encounters(walker, offset, states[2:4, walker], radii[walker], company[walker])


def _joined(parts: list[Encounters]) -> Encounters:
    return (
        parts[0] if len(parts) == 1 else Encounters(*(torch.cat(one, -1) for one in zip(*parts, strict=True)))
    )


def _origins(trajectories: Trajectories) -> Floats:
    positions = positions_of(trajectories.bodies)
    scenes = np.split(positions, trajectories.scene_starts[1:])
    return np.concatenate([np.broadcast_to(one.mean(0) if len(one) else 0, one.shape) for one in scenes])


def _nearest_robot(trajectories: Trajectories, states: Floats) -> Floats:
    """For each row, x, y, vx, vy and radius of the robot nearest to it."""
    nearest = np.full_like(states, NOWHERE)
    first, count = (
        trajectories.robots.starts[trajectories.frame],
        np.diff(trajectories.robots.starts)[trajectories.frame],
    )
    for number in range(count.max()):
        rows = np.flatnonzero(count > number)
        robot = states[trajectories.robots.rows[first[rows] + number]]
        new, old = (np.linalg.norm((one - states[rows])[:, :2], axis=1) for one in (robot, nearest[rows]))
        nearest[rows[new < old]] = robot[new < old]
    return nearest


def _companions(trajectories: Trajectories, states: Floats) -> tuple[Floats, Floats]:
    """For each row, the mean x, y, vx and vy of the rest of its group, and how many they are."""
    group = trajectories.bodies["group"].astype(np.int64)
    counts = np.zeros(len(group))
    counts[trajectories.people.rows] = group[trajectories.people.rows] >= 0
    own = np.column_stack([states, np.ones(len(states))]) * counts[:, None]
    cells = np.unique_inverse(trajectories.frame * (group.max() + 2) + group + 1).inverse_indices
    rest = np.column_stack([np.bincount(cells, column) for column in own.T])[cells] - own
    return rest[:, :-1] / np.maximum(rest[:, -1:], 1), rest[:, -1]


def _edges(trajectories: Trajectories, origins: Floats) -> Floats:
    """(trajectories, EDGES, 4): x0, y0, x1, y1 of the wall edges nearest to each recorded path."""
    walled = {
        index: workspace
        for index, workspace in enumerate(trajectories.workspaces)
        if workspace and len(workspace.edges)
    }
    near = np.full((len(trajectories), EDGES if walled else 0, 4), NOWHERE)
    for scene, workspace in walled.items():
        edges, tree = workspace.edges[:, :4], workspace.edge_index
        for trajectory in np.flatnonzero(trajectories.table["scene"] == scene):
            first, points = trajectories.table[["first", "points"]][trajectory].item()
            path = positions_of(trajectories.bodies[first : first + points])
            in_range = tree.query(shapely.linestrings(path), "dwithin", 2 * WALL_RANGE)
            distances = shapely.distance(tree.geometries[in_range], shapely.linestrings(path))
            chosen = in_range[distances.argsort(kind="stable")[:EDGES]]
            near[trajectory, : len(chosen)] = edges[chosen] - np.tile(origins[first], 2)
    return near
