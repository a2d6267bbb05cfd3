"""A unicycle: x' = v cos(yaw), y' = v sin(yaw), yaw' = omega."""

from alongside.jit import inline
from alongside.world.geometry import TWO, ZERO, Scalar, clip, greater, lesser
from alongside.world.motion.model import Limits, MotionModel, Pair, Twist


class Differential(MotionModel):
    controls = ("v", "omega")
    steers = True

    @staticmethod
    @inline
    def twist(a: Scalar, b: Scalar, cos: Scalar, sin: Scalar) -> Twist:
        return a * cos, a * sin, b

    @staticmethod
    @inline
    def command(vx: Scalar, vy: Scalar, omega: Scalar, cos: Scalar, sin: Scalar) -> Pair:
        return vx * cos + vy * sin, omega

    @staticmethod
    @inline
    def limit(a: Scalar, b: Scalar, top_speed: Scalar, limits: Limits) -> Pair:
        reverse, turn = lesser(limits.max_reverse_speed, top_speed), limits.max_turn_rate
        return clip(a, -reverse, top_speed), clip(b, -turn, turn)

    @staticmethod
    @inline
    def ramp_times(change_a: Scalar, change_b: Scalar, limits: Limits) -> Pair:
        return abs(change_a) * limits.inverse_acceleration, abs(change_b) * limits.inverse_turn_acceleration

    @staticmethod
    @inline
    def seek(x: Scalar, y: Scalar, cos: Scalar, sin: Scalar, top_speed: Scalar, gain: Scalar) -> Pair:
        """Turn first, and drive once facing that way."""
        ahead, left = x * cos + y * sin, y * cos - x * sin
        angle = left if ahead > ZERO else (TWO if left >= ZERO else -TWO) - left  # rises with the true angle
        forward = greater(ahead, ZERO)
        return top_speed * forward * forward, gain * angle
