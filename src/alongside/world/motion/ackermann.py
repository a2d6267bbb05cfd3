"""A car: a unicycle with |omega| <= |v| / min_turn_radius. Its pose is the middle of the rear axle."""

from alongside.jit import inline
from alongside.world.geometry import ZERO, Scalar, clip, greater, lesser
from alongside.world.motion.differential import Differential
from alongside.world.motion.model import Limits, Pair


class Ackermann(Differential):
    turns_on_the_spot = False

    @staticmethod
    @inline
    def limit(a: Scalar, b: Scalar, top_speed: Scalar, limits: Limits) -> Pair:
        speed = clip(a, -lesser(limits.max_reverse_speed, top_speed), top_speed)
        turn = lesser(abs(speed) / limits.min_turn_radius, limits.max_turn_rate)
        return speed, clip(b, -turn, turn)

    @staticmethod
    @inline
    def ramp_times(change_a: Scalar, change_b: Scalar, limits: Limits) -> Pair:
        """Both change together, so that it keeps to its arc while it sets off or brakes."""
        seconds = greater(
            abs(change_a) * limits.inverse_acceleration, abs(change_b) * limits.inverse_turn_acceleration
        )
        return seconds, seconds

    @staticmethod
    @inline
    def seek(x: Scalar, y: Scalar, cos: Scalar, sin: Scalar, top_speed: Scalar, gain: Scalar) -> Pair:
        """Pure pursuit (Coulter): the arc through a point L away has the curvature 2 sin(bearing) / L."""
        ahead, left = x * cos + y * sin, y * cos - x * sin
        speed = top_speed if ahead >= ZERO else -top_speed
        return speed, speed * gain * left
