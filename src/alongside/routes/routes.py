"""The shortest routes of a disc through a workspace, and the check that a start and a goal have one."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from alongside.errors import AlongsideError
from alongside.jit import in_parts
from alongside.routes.following import follow
from alongside.routes.free_space import FAR, NOWHERE, as_complex
from alongside.routes.search import TRIP
from alongside.routes.visibility_graph import Records, visibility_graph
from alongside.world.arrays import Floats, Ints, Mask, as_pairs
from alongside.world.robot import Point
from alongside.world.workspace import Workspace

LEAST_RADIUS = 1e-3  # m, so that rounding leads no route through a wall
SIGHT = 5.0  # m ahead for which someone who follows a route checks that it is still clear


class Routes:
    """The shortest routes of a disc. The graph is cached for each workspace and radius.

    A point that is too near a wall joins its route at the nearest place in sight where the disc fits.
    """

    def __init__(self, workspace: Workspace | None, radius: float) -> None:
        if not 0 <= radius < math.inf:
            raise AlongsideError(f"The radius must be 0 m or more, and finite, not {radius}.")
        self.workspace, self.radius = workspace, radius
        self._graph = None if workspace is None else visibility_graph(workspace, max(radius, LEAST_RADIUS))
        self.direct = self._graph is None  # the floor is convex, so every route is a straight line

    def lengths(self, starts: Floats, goals: Floats) -> Floats:
        """(n,) the length of each shortest route; infinite where there is none."""
        lengths = self.plan(starts, goals)["length"]
        return np.where(lengths == NOWHERE, np.inf, lengths)

    def next_targets(self, positions: Floats, goals: Floats) -> tuple[Floats, Floats]:
        """(n, 2) the point to head for now, and (n,) the length of the route beyond it.

        That is the goal, and 0, if there is no route or the straight line leaves room at every corner.
        """
        trips = self.plan(positions, goals)
        return as_pairs(trips["target"]), trips["beyond"].copy()

    def plan(self, starts: Floats, goals: Floats) -> Records:
        """One `TRIP` for each start and goal, which `update` can keep current as people walk."""
        if starts.shape != goals.shape:
            raise AlongsideError(f"There are {len(starts)} starts but {len(goals)} goals. Give one for each.")
        trips = np.zeros(len(goals), TRIP)
        trips["goal"] = trips["target"] = as_complex(goals)
        trips["length"] = np.linalg.norm(goals - starts, axis=1) if self.direct else NOWHERE
        self.update(trips, np.arange(len(trips)), starts, sight=FAR)
        return trips

    def update(self, trips: Records, rows: Ints, positions: Floats, sight: float = SIGHT) -> None:
        """Set the targets of these `rows`, whose people are now at `positions`. It seldom searches."""
        if (graph := self._graph) is not None:
            points = as_complex(positions)
            in_parts(lambda part: follow(graph, trips, rows[part], points[part], sight), np.arange(len(rows)))

    def check(
        self, starts: ArrayLike, goals: ArrayLike, *, must_fit: bool, who: Callable[[int], str] = lambda _: ""
    ) -> Records:
        """As `plan`, but refuse a start or a goal in a wall, and a goal that cannot be reached.

        With `must_fit`, also refuse those where the disc would touch a wall. `who(row)` starts the message.
        """
        starts, goals = _as_points(starts), _as_points(goals)
        self.check_room("start", starts, must_fit=must_fit, who=who)
        self.check_room("goal", goals, must_fit=must_fit, who=who)
        trips = self.plan(starts, goals)
        for row in np.flatnonzero(trips["length"] == NOWHERE).tolist():
            raise AlongsideError(
                f"{who(row)}The goal {spell(goals[row])} cannot be reached from {spell(starts[row])} "
                f"by a body of radius {self.radius:g} m. Move it, or widen the way."
            )
        return trips

    def check_room(
        self, what: str, points: ArrayLike, *, must_fit: bool, who: Callable[[int], str] = lambda _: ""
    ) -> None:
        """The part of `check` that looks at single points. `what` names them in the message."""
        if self.workspace is None:
            return
        room = self.workspace.clearance(points := _as_points(points))
        for row in np.flatnonzero((room == 0) | (must_fit & (room < self.radius))).tolist():
            problem = "is inside a wall or outside the boundary"
            if room[row]:
                body = f"a body of radius {self.radius:g} m"
                problem = f"is {room[row]:.3g} m from a wall, and {body} does not fit there"
            raise AlongsideError(f"{who(row)}The {what} {spell(points[row])} {problem}. Move it.")

    def connected(self, points: Floats, other: Point) -> Mask:
        """Whether the disc fits at each point, and can get from there to `other`."""
        if self.workspace is None:
            return np.ones(len(points), np.bool_)
        lengths = self.lengths(points, np.tile(np.array(other, float), (len(points), 1)))
        return np.asarray((self.workspace.clearance(points) >= self.radius) & np.isfinite(lengths))


def spell(point: Point | Floats) -> str:
    """A point as a scenario file writes it, for messages."""
    return f"[{point[0]:g}, {point[1]:g}]"


def _as_points(points: ArrayLike) -> Floats:
    return np.reshape(np.asarray(points, float), (-1, 2))
