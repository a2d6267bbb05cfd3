"""The state and rules of an episode, one tick at a time, for runs and the Gymnasium environment alike."""

import math
from collections import deque

import numpy as np

from alongside.analysis.bodies import Body
from alongside.runs import Outcome
from alongside.simulate.scenario import Case, Goal
from alongside.simulate.sensing import Reading, Sensors
from alongside.world.arrays import Floats
from alongside.world.delay import InFlight
from alongside.world.robot import Command, Point
from alongside.world.timeline import EPSILON
from alongside.world.workspace import Workspace


class Simulation:
    """`pose` and `people` are the truth. `reading` is what the controller is told of them."""

    def __init__(self, case: Case) -> None:
        self.case, self.people, self.pose = case, case.people(), case.start
        self.command: Command = (0.0, 0.0)  # the last that the robot accepted
        self.ticks = self.goals_reached = 0
        self.touching = False  # a person or a wall
        self.outcome: Outcome | None = None
        self._in_flight = InFlight(case.robot)
        self._goals, self._walls = case.goals, case.workspace
        if case.open_boundary and case.workspace:
            self._walls = Workspace(obstacles=case.workspace.obstacles)
        self.radii = np.array(self.people.traits.get("radius", case.person_radius))
        # The commands that are still on their way, after the one that the base last carried out.
        lag = math.ceil(case.robot.delay / case.tick - EPSILON)
        self._commands = deque[Command]([self.command] * (lag + 1), maxlen=lag + 1)
        self._sensors = Sensors(case.sensing, self.people.ids, self._walls, case.tick, case.seed)
        lead = range(case.sensing.lead_ticks(case.tick), 0, -1)
        before = [self._sense(-ticks * case.tick, self.people.earlier(ticks)) for ticks in lead]
        self.watched = [one for one in before if one.time >= -case.sensing.watch_time - EPSILON]
        self.reading = self._sense(0.0, self.people.positions)

    @property
    def time(self) -> float:
        return self.ticks * self.case.tick

    @property
    def goal(self) -> Point:
        return self._goals[min(self.goals_reached, len(self._goals) - 1)]

    @property
    def heading(self) -> float | None:
        """The yaw that the robot must have at `goal`, if any."""
        headings = self.case.headings
        return headings[min(self.goals_reached, len(headings) - 1)] if headings else None

    @property
    def target(self) -> Goal:
        """`goal` and `heading` together, as the planner takes them."""
        return self.goal if self.heading is None else (*self.goal, self.heading)

    def in_view(self) -> dict[str, list[float]]:
        """Everyone who is present, exactly."""
        pairs = zip(self.people.ids, self.people.positions.tolist(), strict=True)
        return {person: position for person, position in pairs if not math.isnan(position[0])}

    def step(self, command: object) -> None:
        """Send the command, as far as the robot's limits let it, and move on by one tick."""
        case, robot, before = self.case, self.case.robot, self.pose[:2]
        wanted = robot.as_command(f"At {self.time:g} s of case {case.name}, the command", command)
        self.command = robot.limit(wanted, self.command, case.tick)
        self._in_flight.send(self.time, self.command)
        self._commands.append(self.command)
        self.pose = self._in_flight.move(self.pose, self.time, case.tick)
        position = self.pose[:2]
        hit = self.people.advance(before, position)
        hit = bool((self.gaps()[self.people.counts] < 0).any()) if robot.footprint else hit
        self.touching = hit or not (case.workspace is None or case.workspace.fits(robot, self.pose))
        self.ticks += 1
        self.reading = self._sense(self.time, self.people.positions)

        if self.touching and (not case.allow_contact or self._in_a_wall()):
            self.outcome = "collision"
            return
        is_due = self.goals_reached + 1 < len(self._goals) or self.time >= case.stay_until
        is_there = math.dist(position, self.goal) < case.goal_tolerance and self._faces_goal()
        self.goals_reached += is_due and is_there
        if self.goals_reached == len(self._goals):
            self.outcome = "success"
        elif self.ticks == case.ticks:
            self.outcome = "timeout"

    def gaps(self) -> Floats:
        """From the robot's surface to each person's, and NaN for those who are absent."""
        body = Body.of_robot(self.case.robot, np.array([self.pose]))
        return body.gaps_to_discs(self.people.positions, self.radii)

    def _faces_goal(self) -> bool:
        error = 0.0 if self.heading is None else math.remainder(self.heading - self.pose[2], math.tau)
        return abs(error) < self.case.heading_tolerance

    def _sense(self, time: float, people: Floats) -> Reading:
        if self.case.sight is not None:
            people = np.where((self.gaps() <= self.case.sight)[:, None], people, np.nan)
        return self._sensors.read(time, self.pose, self._commands[0], people)

    def _in_a_wall(self) -> bool:
        near = self.case.robot.max_speed * self.case.tick / 2  # so that no step can jump a thin wall
        return self._walls is not None and bool(self._walls.clearance([self.pose[:2]])[0] <= near)
