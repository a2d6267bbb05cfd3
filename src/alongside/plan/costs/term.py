"""What a built-in cost term consists of: its settings, and the pieces of the kernel that charge for it."""

from dataclasses import dataclass
from typing import Any, ClassVar

from alongside.files.settings import CheckedSettings, setting
from alongside.jit import Record
from alongside.plan.mppi.block import Box


def nonzero(default: float | None) -> Any:
    """A setting that the kernel divides by."""
    return setting(default, ge=1e-3)


def by_caution(caution: float, brisk: float, usual: float, careful: float) -> float:
    """The value for a caution of 0, 0.5 and 1, and geometrically between those."""
    start, end = (brisk, usual) if caution < 0.5 else (usual, careful)
    return float(start * (end / start) ** (2 * caution - (caution >= 0.5)))


@dataclass(frozen=True)
class BuiltInTerm(CheckedSettings):
    """The kernel reads the fields as `problem.<name>.<field>`. A weight of 0 switches the term off.

    A term overrides the methods that it needs, as `jit.inline` functions. They add to `block.costs[row]`,
    which starts at 0 and must never exceed the final cost, since pruning takes it as a lower bound.
    `block.sums[row]` starts at 0 too, for a running sum from which `finish` works out the cost.
    """

    name: ClassVar[str]
    usual_limits: ClassVar = {"ge": 0, "le": 1e9}
    is_collision_cost: ClassVar[bool] = False  # it still counts in full when every rollout collides
    person_fields: ClassVar[str] = ""  # names of what `prepare_person` leaves in `person.<name>`

    weight: float

    def name_of(self, field: str) -> str:
        return f"{self.name}.{field}"

    def defaults(self, dodging_time: float, caution: float) -> dict[str, float]:
        """The values of the fields whose default is None. `dodging_time` is the robot's, in seconds."""
        return {}

    def scale(self, caution: float) -> float:
        """The factor by which `caution` multiplies the weight."""
        return 1.0

    @staticmethod
    def add(block: Record, problem: Record, step: int, row: int) -> None:
        """Charge for the step that the block has just taken."""

    @staticmethod
    def prepare_person(problem: Record, person: Record) -> bool:
        """Once for all blocks, for a step that someone may take. Return whether it can cost anything."""
        return False

    @staticmethod
    def add_person(block: Record, problem: Record, person: Record, swept: Box, row: int) -> None:
        """Charge for that step. `swept` bounds the block's rollouts during it."""

    @staticmethod
    def bound(block: Record, problem: Record, step: int, row: int) -> None:
        """Raise the row to the least that `finish` can make of it. This only makes pruning sharper."""

    @staticmethod
    def finish(block: Record, problem: Record, row: int) -> None:
        """After the last step."""
