"""Asking how much room walls and live points leave. Positions are complex numbers, x + iy."""

from typing import NamedTuple

import numpy as np

from alongside.jit import lean_kernel, routine
from alongside.plan.mppi.block import Array
from alongside.plan.obstacles.distance_field import along_line
from alongside.world.arrays import Floats, as_pairs
from alongside.world.geometry import clip

SIGHT = 2.0  # m, beyond which `beside` finds nothing


class Clearance(NamedTuple):
    edges: Floats
    points: Floats

    def fits(self, start: complex, end: complex, radius: float) -> bool:
        """Whether a disc can move along the line."""
        line = start.real, start.imag, end.real, end.imag
        return along_line(self.edges, self.points, *line, radius)[0] >= radius

    def hides(self, start: complex, end: complex) -> bool:
        """Whether a wall is on the line."""
        return along_line(self.edges, self.points[:0], start.real, start.imag, end.real, end.imag, 0.0)[1] > 0

    def beside(self, places: Array, directions: Array) -> tuple[Array, Array]:
        """The offsets from each place to what is nearest on its left, and on its right."""
        normals = as_pairs(1j * directions)
        offsets = SIGHT * np.stack([normals, -normals], axis=1)
        _nearest_beside(self.edges, self.points, as_pairs(places), normals, offsets)
        left, right = (offsets @ (1, 1j)).T
        return left, right


@lean_kernel
def _nearest_beside(edges: Floats, points: Floats, places: Floats, normals: Floats, offsets: Floats) -> None:
    for index in range(len(places)):
        x, y = places[index, 0], places[index, 1]
        for edge in range(len(edges)):
            x0, y0 = edges[edge, 0] - x, edges[edge, 1] - y
            dx, dy = edges[edge, 2] - edges[edge, 0], edges[edge, 3] - edges[edge, 1]
            along = clip(-(x0 * dx + y0 * dy) / (dx * dx + dy * dy + 1e-12), 0.0, 1.0)
            _keep_nearer(offsets, normals, index, x0 + along * dx, y0 + along * dy)
        for point in range(len(points)):
            _keep_nearer(offsets, normals, index, points[point, 0] - x, points[point, 1] - y)


@routine
def _keep_nearer(offsets: Floats, normals: Floats, index: int, x: float, y: float) -> None:
    side = 0 if x * normals[index, 0] + y * normals[index, 1] > 0 else 1
    if x * x + y * y < offsets[index, side, 0] ** 2 + offsets[index, side, 1] ** 2:
        offsets[index, side, 0], offsets[index, side, 1] = x, y
