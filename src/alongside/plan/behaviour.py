"""Choosing the rollouts' goal at each step: the given one, a place by a companion, or a waiting place."""

import copy
import math

from alongside.errors import AlongsideError
from alongside.plan.arrival import Decision
from alongside.plan.global_path.guidance import STRAIGHT, Guidance
from alongside.plan.global_path.navigator import Navigator
from alongside.plan.global_path.region_graph import needs_region_graph
from alongside.plan.inputs import Accompany, Task
from alongside.plan.manners.accompanying import WAITS, Accompanying
from alongside.plan.manners.giving_way import Wait
from alongside.plan.manners.manners import GOAL_TAKEN, Manners
from alongside.plan.motion.actuation import STOP
from alongside.plan.motion.braking import stopping_speed
from alongside.plan.mppi.layout import State
from alongside.plan.mppi.optimizer import Situation
from alongside.plan.obstacles.clearance import Clearance
from alongside.plan.obstacles.distance_field import NO_POINTS
from alongside.plan.people.track_filter import People
from alongside.plan.safety import SHORTEST_HOLD, SLOWEST, without
from alongside.plan.settings import Settings
from alongside.world.robot import Robot
from alongside.world.workspace import Workspace

AT_PLACE, NEAR_PLACE = 0.12, 0.22  # m from the waiting place at which it stops: if moving, and if hardly
HARDLY_MOVES = 0.1  # m/s
GAIN, WITHIN = 0.1, 3.0  # m that it must move towards that place within these s, or it waits where it is
NEARLY_POLITE = 0.15  # m short of the polite distance from someone on the goal, within which the robot stops


class Behaviour:
    def __init__(
        self, robot: Robot, person_radius: float, settings: Settings, workspace: Workspace | None
    ) -> None:
        self._robot, self._person_radius, self._settings = robot, person_radius, settings
        self._has_passages = bool(workspace and needs_region_graph(workspace))
        self.navigator = Navigator(robot, person_radius, settings, workspace)
        self.reset()

    def reset(self) -> None:
        """Replace all mutable state, so that a shallow copy that is reset is independent."""
        self.navigator = self.navigator.fresh()
        self.manners = Manners(self._robot, self._person_radius, self._settings, self._has_passages)
        self.accompanying: Accompanying | None = None
        self.stop: Decision | None = None  # if the robot is to stand at this step
        self._aside: Navigator | None = None  # finds the route to the waiting place
        self._waits_at: complex | None = None  # the waiting place, once the robot stands there
        self._approach = math.inf, math.inf  # m from that place when it last moved, and the time

    def take_over(self, other: "Behaviour") -> None:
        self.accompanying = copy.deepcopy(other.accompanying)

    def direct(
        self, time: float, task: Task, situation: Situation, people: People | None, last_limit: float
    ) -> Situation:
        """Return `situation` with this step's goal and guidance. Set `stop` if the robot is to stand.

        `last_limit` is the speed that `Safety` allowed at the last step.
        """
        manners, self.stop = self.manners, None
        if task.accompany:
            situation = self._accompany(time, task.accompany, situation, people)
            task = task._replace(goal=(situation.state.goal_x, situation.state.goal_y))
        else:
            self.accompanying = None
        state = situation.state
        if people is None or time < manners.due_at:
            guidance = self._guide(self.navigator, time, task, situation)
        else:
            manners.observe(time, task, people, walls := _clearance(situation))
            guidance = self._guide(self.navigator, time, task, situation)
            manners.track_progress(
                time, task, people, guidance.reason, self._progress(state, guidance, last_limit)
            )
            manners.give_way(time, task, people, walls, self.navigator)
            manners.watch_while_waiting(task, people)
        if manners.must_dodge:  # it aims for where it is, so that only the costs of people move it
            self._waits_at, self._approach = None, (math.inf, math.inf)
            return situation._replace(state=state._replace(goal_x=state.x, goal_y=state.y, arrival=0.0))
        if manners.wait:
            return self._to_waiting_place(time, task, situation, manners.wait)
        self._aside = self._waits_at = None
        self._approach = math.inf, math.inf
        here = complex(state.x, state.y)
        if (left := manners.to_polite_distance(here)) < math.inf:
            fastest = stopping_speed(max(left, 0.0), SHORTEST_HOLD, self._robot.limits.inverse_acceleration)
            state = state._replace(speed_limit=max(min(state.speed_limit, fastest), SLOWEST))
            self.stop = Decision(STOP, "blocked", GOAL_TAKEN) if left < NEARLY_POLITE else None
        pairs = manners.going_round.pairs(time, here)
        if guidance is STRAIGHT and pairs is None and state is situation.state:
            return situation
        return situation._replace(state=state, guidance=guidance, pairs=pairs)

    def _accompany(
        self, time: float, request: Accompany, situation: Situation, people: People | None
    ) -> Situation:
        if people is None:
            raise AlongsideError("Only step takes Accompany as its goal. Give a position.")
        if not self.accompanying or self.accompanying.request.person != request.person:
            self.accompanying = Accompanying(request, self._robot, self._person_radius, self._settings.side)
        state, self.accompanying.request = situation.state, request
        here, walls = complex(state.x, state.y), _clearance(situation)
        goal, formation, row, stops = self.accompanying.place(time, here, people, situation.modes, walls)
        if stops:
            self.stop = Decision(STOP, "moving" if stops == WAITS else "blocked", stops)
        state = state._replace(goal_x=goal.real, goal_y=goal.imag, arrival=0.0)
        return situation._replace(state=state, modes=without(situation.modes, row), formation=formation)

    def _guide(self, navigator: Navigator, time: float, task: Task, situation: Situation) -> Guidance:
        state, standing = situation.state, self.manners.going_round.standing
        if situation.formation or self.stop:
            return STRAIGHT
        room = state.wall_room + self._settings.workspace.margin
        return navigator.guide(time, (state.x, state.y, state.yaw), task, situation.grid, standing, room)

    def _to_waiting_place(self, time: float, task: Task, situation: Situation, wait: Wait) -> Situation:
        state, place = situation.state, wait.place
        near_enough = AT_PLACE if abs(self._velocity(state)) > HARDLY_MOVES else NEAR_PLACE
        distance = abs(place - complex(state.x, state.y))
        if abs(distance - self._approach[0]) > GAIN:
            self._approach = distance, time
        if place == self._waits_at or distance < near_enough or time - self._approach[1] > WITHIN:
            self._waits_at, self.stop = place, Decision(STOP, "blocked", wait.reason)
            return situation
        self._aside = self._aside or self.navigator.fresh()
        task = task._replace(goal=(place.real, place.imag), heading=None, path=None)
        guidance = self._guide(self._aside, time, task, situation)._replace(reason=wait.reason)
        state = state._replace(goal_x=place.real, goal_y=place.imag, arrival=AT_PLACE / 2)
        return situation._replace(state=state, guidance=guidance)

    def _velocity(self, state: State) -> complex:
        return complex(*self._robot.twist((state.velocity_a, state.velocity_b), state.yaw)[:2])

    def _progress(self, state: State, guidance: Guidance, last_limit: float) -> float:
        """The robot's speed along the route, as a fraction of the allowed speed."""
        layout, to_goal = guidance.layout, complex(state.goal_x - state.x, state.goal_y - state.y)
        aim = complex(layout.aim_x, layout.aim_y) if layout.steepest else to_goal
        allowed = min(state.speed_limit, last_limit, self._settings.top_speed(self._robot))
        along = (self._velocity(state) * aim.conjugate()).real / (abs(aim) + 1e-9)
        return along / allowed if allowed > SLOWEST else 1.0


def _clearance(situation: Situation) -> Clearance:
    return Clearance(situation.edges, NO_POINTS if situation.points is None else situation.points)
