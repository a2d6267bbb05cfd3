"""Which route to take, and when to work out the cost-to-go along it again."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from alongside.plan.global_path.cost_to_go import CostToGo, Ending
from alongside.plan.global_path.fast_marching import CELLS
from alongside.plan.global_path.given_path import GivenPath
from alongside.plan.global_path.guidance import STRAIGHT, Guidance
from alongside.plan.global_path.local_map import LocalMap, cell_size, least_room
from alongside.plan.global_path.obstacle_memory import ObstacleMemory
from alongside.plan.global_path.region_graph import CLOSED_LINK_COST, needs_region_graph, region_graph_of
from alongside.plan.obstacles.distance_field import NO_POINTS, along_line
from alongside.plan.settings import Settings
from alongside.world.arrays import Floats
from alongside.world.robot import Point, Pose, Robot
from alongside.world.workspace import NO_EDGES, Workspace

MOVED, GOAL_MOVED, PERIOD = 0.5, 0.1, 0.199  # m, m and s after which the field is worked out again
SOON = 0.075  # s between steps, under which they share that work
PACE, FEWEST = 800_000, 5000  # cells that they then march per second, and per step at least
PULL = 0.08  # being off a given path is as bad as trailing by this fraction of the look-ahead
CLOSED_BY = 2.5  # m from someone who stands, within which a closed link is taken to be closed by them
PATH_DONE = 1.0  # m of a given path that may be left on arriving

NO_ROUTE = "there is no way to the goal"
IN_A_WALL = "the goal is in a wall, or too near one"
BARRED = "something bars the only way to the goal"


class Standing(NamedTuple):
    """People whom the route is to go round."""

    outlines: Floats  # (points, 2)
    centres: Floats  # (people, 2)
    detours: list[float]  # m of detour that each is worth


NOBODY_STANDS = Standing(NO_POINTS, NO_POINTS, [])


class Request(NamedTuple):
    time: float
    pose: Pose
    goal: Point
    path: GivenPath | None
    standing: Standing

    def is_like(self, other: "Request") -> bool:
        return (
            math.dist(self.pose[:2], other.pose[:2]) <= MOVED
            and math.dist(self.goal, other.goal) <= GOAL_MOVED
        )


class Router:
    def __init__(self, robot: Robot, settings: Settings, workspace: Workspace | None) -> None:
        self._robot, self._tolerance = robot, settings.goal_tolerance
        self._stride = settings.top_speed(robot) * settings.dt
        self._reach = self._stride * settings.horizon
        self.penalty = PULL * self._reach
        self.edges = NO_EDGES if workspace is None else workspace.edges
        # The gap that a straight line needs.
        self._room = robot.outer_radius + settings.workspace.margin + settings.workspace.room(0.0)
        self._finds_way, self.graph = settings.find_way and settings.workspace.weight > 0, None
        if workspace and self._finds_way and needs_region_graph(workspace):
            self.graph = region_graph_of(workspace, cell_size(robot), least_room(robot))
        self.memory = ObstacleMemory(robot, self.graph)
        self.forget_field()

    def forget_field(self) -> None:
        self.field: CostToGo | None = None
        self._draft: LocalMap | CostToGo | None = None  # the next field, as far as it has been worked out
        self._made_for: Request | None = None  # of the latest local map
        self._last: Request | None = None
        self._narrowest, self.reason = math.inf, ""

    def observe(self, time: float, pose: Pose, scan: Floats | None) -> None:
        if scan is None and self.memory.seen_at > -math.inf:
            self.memory = ObstacleMemory(self._robot, self.graph)
        elif scan is not None and self._finds_way and time - self.memory.seen_at > PERIOD:
            self.memory.see(time, pose, scan)
        else:
            return
        self._made_for = None

    def is_clear(self, start: Point, end: Point, standing: Standing) -> bool:
        room, line = self._room, (*start, *end)
        return along_line(self.edges, self.memory.points, *line, room)[0] >= room and (
            not standing.detours or along_line(NO_EDGES, standing.outlines, *line, room)[0] >= room
        )

    def guidance(self, request: Request) -> Guidance:
        """Steps that come close together share the work on the next field, and meanwhile follow the last."""
        cells, self._last = self._cells_to_march(request), request
        if self._draft and cells == CELLS:
            self._draft = self._made_for = None
        if self._draft:
            self._work_on_draft(request, cells)
        elif self._is_stale(request):
            self._made_for, self._draft = request, self._local_map(request, self.edges)
            if cells == CELLS:
                self._work_on_draft(request, cells)
        guidance = (
            self.field.seen_from(request.pose[:2], request.goal, self._stride) if self.field else STRAIGHT
        )
        if self.field and guidance is STRAIGHT and not self._draft:  # the robot is off its field
            self._made_for = None
        return guidance._replace(room=self._narrowest, reason=self.reason)

    def field_now(self, request: Request) -> CostToGo | None:
        """For a car. Without `find_way`, its path ignores walls."""
        self._draft = self._local_map(request, self.edges if self._finds_way else NO_EDGES)
        self._work_on_draft(request, CELLS)
        return self.field

    def _local_map(self, request: Request, edges: Floats) -> LocalMap:
        points = np.vstack([self.memory.points, request.standing.outlines])
        origin = self.graph.origin if self.graph else np.zeros(2)
        return LocalMap(self._robot, request.pose, edges, points, origin)

    def _cells_to_march(self, request: Request) -> int:
        """All, unless this step is so like the last that the same field will do."""
        last = self._last
        if last is None or not request.is_like(last) or request.time - last.time > SOON:
            return CELLS
        return max(round(PACE * (request.time - last.time)), FEWEST)

    def _is_stale(self, request: Request) -> bool:
        made_for = self._made_for
        if made_for is None or made_for.path is not request.path or not request.is_like(made_for):
            return True
        may_have_changed = request.path is not None or request.standing is not made_for.standing
        return may_have_changed and request.time - made_for.time > PERIOD

    def _work_on_draft(self, request: Request, cells: int) -> None:
        draft = self._draft
        if isinstance(draft, LocalMap):
            self.reason = ""
            draft = self._draft = self._along_path(request, draft) or self._find(request, draft, request.goal)
            if draft and draft.barred:
                self.reason = BARRED
        if draft is None or draft.march.advance(cells):
            self.field, self._draft = draft, None
            self._narrowest = draft.narrowest(request.pose[:2], self._reach + MOVED) if draft else math.inf

    def _along_path(self, request: Request, local_map: LocalMap) -> CostToGo | None:
        if not (path := request.path):
            return None
        stretch, doubles_back = path.stretch(request.pose[:2])
        if left := path.left_after(stretch):
            field = CostToGo.of(local_map, stretch, "stop" if doubles_back else "onward", left, self.penalty)
        else:
            field = CostToGo.of(local_map, np.vstack([stretch, request.goal]), "goal", pull=self.penalty)
        return field or self._find(request, local_map, tuple(stretch[0]), "onward")

    def _find(
        self, request: Request, local_map: LocalMap, goal: Point, ending: Ending = "goal"
    ) -> CostToGo | None:
        position = request.pose[:2]
        if not (graph := self.graph):
            return CostToGo.of(local_map, _line(position, goal), ending)
        start, _ = graph.locate(position)
        end, nearest_free = graph.locate(goal, start)
        if not start:  # deep in a wall, from which the wall cost leads out
            return None
        if not (end and graph.joins(start, end)):
            self.reason = NO_ROUTE
            return None
        if math.dist(nearest_free, goal) > self._tolerance / 2:
            self.reason = IN_A_WALL
        is_closed = self.memory.closed_links(request.time, local_map, request.standing.centres)
        penalties = np.where(is_closed, CLOSED_LINK_COST, 0.0)
        closed = np.flatnonzero(penalties)
        for centre, detour in zip(request.standing.centres, request.standing.detours, strict=True):
            is_near = np.linalg.norm(graph.places[graph.ends[closed]] - centre, axis=1) < CLOSED_BY
            penalties[closed[is_near]] = min(detour, CLOSED_LINK_COST)
        places = graph.route(start, end, penalties)
        route = np.vstack([places[:-1], _line(places[-1], nearest_free), goal])
        return CostToGo.of(local_map, self._straighten(route, local_map, request), ending)

    def _straighten(self, route: Floats, local_map: LocalMap, request: Request) -> Floats:
        """The graph's route zigzags, so go straight to a point of it that is in sight beyond the map."""
        held, position = local_map.holds(route), request.pose[:2]
        seen = None if held[0] else 0  # a robot may be beyond the graph
        for index in sorted({min(int(held.argmin()) + 2**power - 1, len(route) - 1) for power in range(8)}):
            if held[index] or not self.is_clear(position, tuple(route[index]), request.standing):
                break
            seen = index
        return route if seen is None else np.vstack([_line(position, route[seen]), route[seen + 1 :]])


def _line(start: ArrayLike, end: ArrayLike) -> Floats:
    """Points along a line for as far as a local map could hold it, and its end."""
    offset = np.subtract(end, start)
    length = max(math.hypot(*offset), 1e-9)
    return np.vstack([start + np.arange(0, min(length, 60), 0.1)[:, None] * offset / length, end])
