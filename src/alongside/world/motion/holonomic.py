"""A base that moves in any direction: x' = vx, y' = vy, in the world frame, whichever way it faces."""

import math

from alongside.jit import inline
from alongside.world.geometry import ZERO, Scalar
from alongside.world.motion.model import Limits, MotionModel, Pair, Twist


class Holonomic(MotionModel):
    controls = ("vx", "vy")
    steers = False

    @staticmethod
    @inline
    def twist(a: Scalar, b: Scalar, cos: Scalar, sin: Scalar) -> Twist:
        return a, b, ZERO

    @staticmethod
    @inline
    def command(vx: Scalar, vy: Scalar, omega: Scalar, cos: Scalar, sin: Scalar) -> Pair:
        return vx, vy

    @staticmethod
    @inline
    def limit(a: Scalar, b: Scalar, top_speed: Scalar, limits: Limits) -> Pair:
        speed = math.sqrt(a * a + b * b)
        share = top_speed / (speed if speed > top_speed else top_speed)
        return a * share, b * share

    @staticmethod
    @inline
    def ramp_times(change_a: Scalar, change_b: Scalar, limits: Limits) -> Pair:
        seconds = math.sqrt(change_a * change_a + change_b * change_b) * limits.inverse_acceleration
        return seconds, seconds

    @staticmethod
    @inline
    def seek(x: Scalar, y: Scalar, cos: Scalar, sin: Scalar, top_speed: Scalar, gain: Scalar) -> Pair:
        return top_speed * x, top_speed * y
