"""When a goal ends, and what the node says while it has none."""

from collections.abc import Mapping

from alongside.plan import Accompany, Plan
from alongside.plan.manners.companion import SEARCHES_FOR
from alongside.ros.accompanying import PersonChoice
from alongside.ros.config import Config
from alongside.ros.decision import Status
from alongside.ros.inputs import Inputs
from alongside.simulate.scenario import Goal
from alongside.world.robot import Point

LOST = "the person to accompany"  # in the reason of a plan that cannot find them


class Goals:
    def __init__(self, config: Config, inputs: Inputs, make_way: bool) -> None:
        self._table, self._inputs, self._make_way = config.accompany, inputs, make_way
        wanted = "a path from Nav2" if config.nav2 else f"a goal on {config.topics.goal}"
        self._waiting: tuple[Status, str] = "waiting", f"for {wanted}"
        self.idle: tuple[Status, str] = self._waiting  # the status and the reason while there is no goal
        self._reached: object = None  # a goal that is kept, to return to after making way
        self._lost_at: float | None = None

    @property
    def destination(self) -> Goal | None:
        """The place that the robot has yet to reach."""
        goal = self._inputs.goal
        return None if isinstance(goal, PersonChoice | Accompany) or goal is self._reached else goal

    def current(self, people: Mapping[str, Point], robot: Point) -> Goal | Accompany | None:
        if isinstance(goal := self._inputs.goal, PersonChoice):
            self._inputs.set_goal(goal := goal.resolve(people, robot, self._table))
            self._lost_at = None
        return goal

    def drop(self, idle: tuple[Status, str] | None = None) -> None:
        self._inputs.drop_goal()
        self.idle = idle or self._waiting

    def end_accompanying(self, reason: str) -> None:
        """A restarted planner would know the person only by an id, which may now be a stranger's."""
        if isinstance(self._inputs.goal, PersonChoice | Accompany):
            self.drop(("stopped", f"it accompanies nobody: {reason}; choose someone again"))

    def update(self, plan: Plan, now: float) -> None:
        """End the goal if the plan has arrived, or has lost the accompanied person for too long."""
        self.idle = self._waiting
        if plan.status == "blocked" and LOST in plan.reason:
            self._lost_at = now if self._lost_at is None else self._lost_at
            if now - self._lost_at > SEARCHES_FOR:
                self.end_accompanying(plan.reason)
            return
        self._lost_at = None
        if plan.status == "arrived" and not any(plan.command):
            self._reached = self._inputs.goal
            if not self._make_way:  # so it does not drive back if someone moves it
                self.drop(("arrived", plan.reason))
