"""A few times a second: look at who stands, who is together and who is coming, and decide whether to wait."""

import cmath
import math

import numpy as np

from alongside.plan.global_path import router
from alongside.plan.global_path.car_planner import OCCUPIED
from alongside.plan.global_path.navigator import Navigator
from alongside.plan.inputs import Task
from alongside.plan.manners.giving_way import BARRED, MAKES_WAY, ONCOMING, GivingWay, Wait, Walker
from alongside.plan.manners.going_round import GoingRound
from alongside.plan.manners.passages import RouteProfile, Trail, profile_of
from alongside.plan.manners.patience import Patience
from alongside.plan.manners.standing import StandingPeople
from alongside.plan.obstacles.clearance import Clearance
from alongside.plan.people.groups import GroupFinder
from alongside.plan.people.track_filter import People
from alongside.plan.settings import Settings
from alongside.world.robot import Robot

PERIOD = 0.199  # s
SIGHT, BEYOND = 10.0, 8.0  # m: to people who are coming; and for which a route is taken to go straight on
TO_PASS = 0.3  # m that a passage must be wider than the robot and a person
GIVES_UP_AFTER, BLOCKING_GAP = 4.0, 1.0  # s without progress; m of gap to someone who stands
ON_GOAL, POLITE = 0.15, 0.8  # m of gap: to someone who stands too near the goal; and that it waits at

CONFINED = 0.9  # m of gap to a wall

GOAL_TAKEN = "someone stands on the goal"


class Manners:
    def __init__(self, robot: Robot, person_radius: float, settings: Settings, has_passages: bool) -> None:
        self._robot, self._settings, self._has_passages = robot, settings, has_passages
        self._contact, self._is_polite = robot.inner_radius + person_radius, settings.stopping.weight > 0
        self._groups, self._standing, self._trail = GroupFinder(), StandingPeople(robot.holonomic), Trail()
        self._giving_way = GivingWay(robot, person_radius, settings.top_speed(robot), settings.side)
        self.going_round, self.patience = GoingRound(robot, person_radius, settings.side), Patience()
        self.keeps_off: complex | None = None  # someone who stands on the goal
        self.is_confined = False
        self.must_dodge = False  # it waits for someone who stands, and another person walks at it
        self.due_at, self._looked_at, self._is_barred = -math.inf, math.inf, False

    @property
    def wait(self) -> Wait | None:
        return self._giving_way.wait

    def to_polite_distance(self, here: complex) -> float:
        return math.inf if self.keeps_off is None else abs(here - self.keeps_off) - self._contact - POLITE

    def observe(self, time: float, task: Task, people: People, walls: Clearance) -> None:
        """Before the route is found: whom it has to go round."""
        settings, here, goal = self._settings, complex(*task.pose[:2]), complex(*task.goal)
        self.is_confined = bool(people.ids) and not walls.fits(here, here, self._robot.radius + CONFINED)
        groups = self._groups.find(people.histories, task.pose[:2]) if people.ids else None
        if self._standing.spots or (groups and len(groups.standing)):
            standing = groups.standing @ (1, 1j) if groups else np.empty(0)
            self._standing.update(time, task.pose, standing, people.histories[:, -1] @ (1, 1j), walls)
        spots, self.keeps_off, going_round = self._standing.spots, None, self.going_round
        for spot in spots if self._is_polite and not task.accompany else ():
            is_beside = abs(spot.at - here) < self._contact + BLOCKING_GAP
            spot.blocks_route |= is_beside and self.patience.stalled_for > GIVES_UP_AFTER
            if abs(spot.at - goal) < self._contact + (POLITE if spot.blocks_route else ON_GOAL):
                self.keeps_off = None if walls.hides(here, spot.at) else spot.at
        heeded = groups if settings.groups.weight and not task.accompany else None
        going_round.find_pairs(time, heeded, (here, goal), walls, self._is_barred)
        is_bound = bool(task.path) or not self._robot.model.turns_on_the_spot
        if (settings.find_way or task.path) and (spots or going_round.standing.detours):
            going_round.find_standing(time, spots, goal - here, walls, self._is_barred, is_bound)

    def track_progress(self, time: float, task: Task, people: People, reason: str, progress: float) -> None:
        """After the route is found: note how fast it advances. `progress` is as for `Patience`."""
        is_waiting = self.wait or self.to_polite_distance(complex(*task.pose[:2])) < POLITE
        is_content = is_waiting or task.accompany or self._is_at_goal(task) or not people.ids
        self.patience.update(1.0 if is_content else progress, min(max(time - self._looked_at, 0), 1))
        self.due_at, self._looked_at = time + PERIOD, time
        self._is_barred = reason in (router.BARRED, OCCUPIED) and self.keeps_off is None

    def watch_while_waiting(self, task: Task, people: People) -> None:
        here = complex(*task.pose[:2])
        is_waiting = self.wait.reason == BARRED if self.wait else self.to_polite_distance(here) < POLITE
        self.must_dodge = is_waiting and any(
            walker.reaches(here, self._contact) < math.inf for walker in _walkers(people, here)
        )

    def give_way(self, time: float, task: Task, people: People, walls: Clearance, route: Navigator) -> None:
        """Begin, renew or end a wait."""
        here, giving_way = complex(*task.pose[:2]), self._giving_way
        has_passages = self._is_polite and (self._has_passages or len(walls.points))
        if task.accompany or not (has_passages or self._settings.make_way or self._is_barred):
            giving_way.wait = None
            return
        self._trail.add(here)
        walkers = _walkers(people, here)
        giving_way.expire(time, walkers, here)
        if self._is_at_goal(task) or (self.wait and self.wait.reason == MAKES_WAY):
            if self._settings.make_way:
                giving_way.on_goal(time, task.pose, complex(*task.goal), walkers, walls)
        elif self._is_barred and self._is_polite and (barring := self._barring(route.reaches(here))):
            giving_way.for_standing(time, task.pose, self._profile(task, route, walls), barring[0], walls)
        elif has_passages and (coming := [one for one in walkers if one.approaches(here)]):
            giving_way.for_oncoming(time, task.pose, self._profile(task, route, walls), coming, walls)

    def _is_at_goal(self, task: Task) -> bool:
        return math.dist(task.pose[:2], task.goal) <= self._settings.goal_tolerance

    def _barring(self, end: complex) -> list[complex]:
        """Those who stand where the route ends, the nearest first."""
        reach = self._contact + 2 * BLOCKING_GAP
        near = (spot.at for spot in self._standing.spots if abs(spot.at - end) < reach)
        return sorted(near, key=lambda at: abs(at - end))

    def _profile(self, task: Task, navigator: Navigator, walls: Clearance) -> RouteProfile:
        here = complex(*task.pose[:2])
        ahead = navigator.route(task.pose[:2], task.goal, SIGHT)
        behind = [here, *(point for point in self._trail.points[::-1] if abs(point - here) > 0.2)]
        backwards = behind[-1] - behind[max(len(behind) - 4, 0)] if len(behind) > 2 else here - ahead[1]
        behind.append(behind[-1] + cmath.rect(BEYOND, cmath.phase(backwards)))
        return profile_of(np.array(behind), ahead, walls, 2 * self._contact + TO_PASS)


def _walkers(people: People, here: complex) -> list[Walker]:
    at, velocities = people.histories[:, -1] @ (1, 1j), people.velocities @ (1, 1j)
    is_walking = (
        ~np.isnan(people.histories[:, -2, 0]) & (abs(at - here) < SIGHT) & (abs(velocities) > ONCOMING)
    )
    return list(
        map(
            Walker,
            people.slots[is_walking].tolist(),
            at[is_walking].tolist(),
            velocities[is_walking].tolist(),
        )
    )
