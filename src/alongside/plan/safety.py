"""Safety rules outside the costs: margins from walls, blind corners, pulling over, and a braking check."""

import math
from collections.abc import Mapping

import numpy as np

from alongside.plan.costs.walls import Walls
from alongside.plan.global_path.reference import reference
from alongside.plan.global_path.region_graph import needs_region_graph
from alongside.plan.manners.pulling_over import PULLED_OVER, PullingOver
from alongside.plan.motion.braking import speed_to_meet
from alongside.plan.mppi.block import Array
from alongside.plan.mppi.optimizer import Situation
from alongside.plan.obstacles.distance_field import NO_POINTS, along_line
from alongside.plan.obstacles.occlusion import FARTHEST, nearest_hidden
from alongside.plan.obstacles.wall_room import WallRoom
from alongside.plan.people.forecasting import Modes
from alongside.plan.people.safe_speed import safe_speed
from alongside.plan.settings import Settings
from alongside.world.arrays import Floats
from alongside.world.robot import Command, Point, Robot
from alongside.world.workspace import NO_EDGES, Workspace

SLOWEST = 0.001  # m/s; a lower speed limit is a stop
CREEP = 0.7  # m/s, the lowest speed limit that a blind corner imposes
SHORTEST_HOLD = 0.1  # s for which a command is taken to last
REMEMBERED = 5.0  # s for which it stays wary of a place that is still hidden
LANE_PENALTY, LANE_LOOK_AHEAD = 4.0, 1.0  # m, as in `GuidanceLayout`
SWING_LOOK_AHEAD = 2.0  # m, for swinging wide before a corner


def without(modes: Modes, person: int) -> Modes:
    """Zero one person's mode weights, so that the cost terms ignore them. `stoppable` still does not."""
    return modes._replace(weights=modes.weights * (np.arange(len(modes.origins)) != person))


class Safety:
    def __init__(
        self, robot: Robot, person_radius: float, settings: Settings, workspace: Workspace | None
    ) -> None:
        self._robot, self._person_radius, self._settings = robot, person_radius, settings
        self._edges, term = NO_EDGES if workspace is None else workspace.edges, settings.stopping
        self._expects_hidden = bool(
            term.weight and term.hidden_speed and workspace and needs_region_graph(workspace)
        )
        pulls_over = term.weight and workspace
        self._passing = PullingOver(robot, person_radius, settings, self._edges) if pulls_over else None
        self._planned = NO_POINTS  # the last step's path
        self._hidden, self._hidden_for = (math.inf, math.inf), 0.0  # an occluded place, and its age in s
        self.speed_limit = math.inf  # at the last step
        self._wall_room = WallRoom(settings.workspace)
        # A lane beside the wall has to outweigh the walls' margin, or the robot stays in people's way.
        self._lane_penalty = LANE_PENALTY * max(settings.workspace.margin_share / Walls.margin_share, 1)
        if self._expects_hidden:  # compiles it
            self._look_for_hidden((0.0, 0.0))

    def apply(self, situation: Situation, narrowest: float, pose_error: float) -> Situation:
        """Return `situation` with a lower speed limit and wall margin, and a lane if it must pull over.

        `narrowest` is the least gap in metres from the robot to a wall, along the route and at the goal.
        """
        state, guidance, modes = situation.state, situation.guidance, situation.modes
        position, speed = (state.x, state.y), state.speed_limit
        if hidden := self._look_for_hidden(position) if self._expects_hidden else None:
            speed = min(speed, self._speed_at_corner(math.dist(position, hidden)))
        on_route, to_goal = guidance.layout, complex(state.goal_x - state.x, state.goal_y - state.y)
        aim = complex(on_route.aim_x, on_route.aim_y) if on_route.steepest else to_goal
        passing = None if guidance.reason or situation.formation else self._passing
        if passing and (lane := passing.lane(position, aim, modes, hidden, pose_error)):
            speed, narrowest = min(speed, lane.speed), min(narrowest, lane.wall_gap)
            look_ahead = SWING_LOOK_AHEAD if lane.person < 0 else LANE_LOOK_AHEAD
            guidance = reference(lane.points, position, abs(aim), look_ahead, self._lane_penalty)
            guidance = guidance._replace(reason=PULLED_OVER)
            situation = situation._replace(guidance=guidance, modes=without(modes, lane.person))
        room, self.speed_limit = self._wall_room.room(state.wall_room, narrowest, pose_error), speed
        if (speed, room) == (state.speed_limit, state.wall_room):
            return situation
        return Situation(state._replace(speed_limit=max(speed, SLOWEST), wall_room=room), *situation[1:])

    def stoppable(self, command: Command, situation: Situation, problem: Array, period: float) -> Command:
        """Return `command`, slowed down if the robot could not otherwise stop before someone."""
        state, modes = situation.state, situation.modes
        if not (len(modes.origins) and self._settings.stopping.weight):
            return command
        vx, vy, _ = self._robot.twist(command, state.yaw)
        hold = max(period, SHORTEST_HOLD)
        fastest = safe_speed(problem, *modes, (state.x, state.y), (vx, vy), hold)
        if math.hypot(vx, vy) <= fastest:
            return command
        return self._robot.model.limit(command[0], command[1], fastest + 1e-12, self._robot.limits)

    def remember(self, planned: Floats, reason: str, costs: Mapping[str, float], period: float) -> None:
        """Record the planned path for the next occlusion check, and update the wall margin."""
        if self._expects_hidden:
            self._planned, self._hidden_for = planned.copy(), self._hidden_for + period
        self._wall_room.update(reason, costs, period)

    def _look_for_hidden(self, position: Point) -> Point | None:
        """The nearest place near its planned path at which someone could be hidden."""
        found, known = nearest_hidden(self._edges, self._planned, *position), self._hidden
        is_still_hidden = (
            self._hidden_for < REMEMBERED
            and known[0] < math.inf
            and along_line(self._edges, NO_POINTS, *position, *known, 0.0)[1]
        )
        if not is_still_hidden or math.dist(position, found) < math.dist(position, known):
            self._hidden, self._hidden_for = found, 0.0
        return self._hidden if math.dist(position, self._hidden) < FARTHEST else None

    def _speed_at_corner(self, distance: float) -> float:
        """The speed from which the robot can stop before meeting someone hidden `distance` away."""
        term, robot = self._settings.stopping, self._robot
        gap = distance - robot.outer_radius - self._person_radius
        hold = (term.reaction_time or 0.0) + robot.delay
        return max(
            speed_to_meet(gap, term.hidden_speed or 0.0, hold, robot.limits.inverse_acceleration), CREEP
        )
