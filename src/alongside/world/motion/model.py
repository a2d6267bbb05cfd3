"""The interface of a drive's motion model."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

from alongside.world.geometry import Scalar

Pair = tuple[Scalar, Scalar]
Twist = tuple[Scalar, Scalar, Scalar]  # vx and vy in the world frame, and omega


class Limits(NamedTuple):
    max_speed: Scalar  # m/s
    max_reverse_speed: Scalar
    max_turn_rate: Scalar  # rad/s
    min_turn_radius: Scalar  # m; 0 if it turns on the spot
    inverse_acceleration: Scalar  # s²/m; 0 without a limit
    inverse_turn_acceleration: Scalar  # s²/rad


class MotionModel(ABC):
    """How the two controls (a, b) of a command move the robot. Its heading is given as (cos, sin).

    The methods are `jit.inline` functions of scalars. They run as float32 vector code in the kernel and as
    plain Python in `Robot`, so they use no `math` function but `sqrt`, and multiply by no literal.
    """

    controls: ClassVar[tuple[str, str]]  # their names
    steers: ClassVar[bool]  # it moves along its heading. If not, it is holonomic and b is a speed too
    turns_on_the_spot: ClassVar[bool] = True  # otherwise `Robot` needs a `min_turn_radius`

    @staticmethod
    @abstractmethod
    def twist(a: Scalar, b: Scalar, cos: Scalar, sin: Scalar) -> Twist:
        """The motion under a command."""

    @staticmethod
    @abstractmethod
    def command(vx: Scalar, vy: Scalar, omega: Scalar, cos: Scalar, sin: Scalar) -> Pair:
        """The inverse of `twist`, which turns a measured motion into a command."""

    @staticmethod
    @abstractmethod
    def limit(a: Scalar, b: Scalar, top_speed: Scalar, limits: Limits) -> Pair:
        """The nearest command that it can hold, at no more than `top_speed`."""

    @staticmethod
    @abstractmethod
    def ramp_times(change_a: Scalar, change_b: Scalar, limits: Limits) -> Pair:
        """The seconds that each control needs for such a change."""

    @staticmethod
    @abstractmethod
    def seek(x: Scalar, y: Scalar, cos: Scalar, sin: Scalar, top_speed: Scalar, gain: Scalar) -> Pair:
        """A command that heads in the unit direction (x, y). Only the kernel calls it.

        `gain` is how hard to steer: in 1/s, or in 1/m if it cannot turn on the spot.
        """
