"""The drives. Each is a motion model in one file, which `Robot` and the planner's kernel both run."""

from alongside.world.motion.ackermann import Ackermann
from alongside.world.motion.differential import Differential
from alongside.world.motion.holonomic import Holonomic
from alongside.world.motion.model import MotionModel

DRIVES: dict[str, type[MotionModel]] = {
    "differential": Differential,
    "holonomic": Holonomic,
    "ackermann": Ackermann,
}
