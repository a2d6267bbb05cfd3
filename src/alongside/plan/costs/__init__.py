"""The built-in cost terms, one to a file. docs/extending.md says how to add one.

By default a cost of 1 is worth one second of delay, whatever the robot's speed, the step and the horizon.
"""

from dataclasses import dataclass, fields

from alongside.plan.costs.close_passing import ClosePassing
from alongside.plan.costs.collision import Collision
from alongside.plan.costs.detour import Detour
from alongside.plan.costs.formation import Formation
from alongside.plan.costs.goal import Goal
from alongside.plan.costs.groups import Groups
from alongside.plan.costs.personal_space import PersonalSpace
from alongside.plan.costs.smoothness import Smoothness
from alongside.plan.costs.stopping import Stopping
from alongside.plan.costs.term import BuiltInTerm
from alongside.plan.costs.walls import Walls


@dataclass(frozen=True, kw_only=True)
class Terms:
    """The one list of them. The settings, the kernel's table of costs and `Plan.costs` all follow from it."""

    goal: Goal = Goal()
    personal_space: PersonalSpace = PersonalSpace()
    collision: Collision = Collision()
    workspace: Walls = Walls()
    smoothness: Smoothness = Smoothness()
    detour: Detour = Detour()
    stopping: Stopping = Stopping()
    close_passing: ClosePassing = ClosePassing()
    groups: Groups = Groups()
    formation: Formation = Formation()


TERMS: tuple[type[BuiltInTerm], ...] = tuple(type(getattr(Terms, field.name)) for field in fields(Terms))
NAMES = tuple(term.name for term in TERMS)
