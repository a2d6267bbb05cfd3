"""A differential base whose wheels have a top speed:  |v| / max_speed + |omega| / max_turn_rate <= 1.

This file is the example of docs/extending.md. It belongs in src/alongside/world/motion/.
"""

from alongside.jit import inline
from alongside.world.geometry import ONE, Scalar, clip, lesser
from alongside.world.motion.differential import Differential
from alongside.world.motion.model import Limits, Pair


class WheelLimited(Differential):
    @staticmethod
    @inline
    def limit(a: Scalar, b: Scalar, top_speed: Scalar, limits: Limits) -> Pair:
        """Both are slowed by the same factor, which keeps the robot on its arc."""
        speed = clip(a, -lesser(limits.max_reverse_speed, top_speed), top_speed)
        load = abs(speed) / limits.max_speed + abs(b) / limits.max_turn_rate
        return (speed / load, b / load) if load > ONE else (speed, b)
