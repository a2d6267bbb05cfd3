"""How a block of rollouts takes one step, for any drive. The tests hold it against `Robot.move`."""

from collections.abc import Callable

import numpy as np

from alongside.jit import Record, inline
from alongside.plan.mppi.block import lanes, where
from alongside.plan.mppi.sampling import perturbed
from alongside.world.geometry import HALF, ONE, TINY, TWO, ZERO, Scalar, greater, lesser
from alongside.world.motion import DRIVES
from alongside.world.motion.model import Limits, MotionModel

# The block, the problem, this step's noise, the step, and the plan's two controls for it.
Advance = Callable[[Record, Record, Record, int, Scalar, Scalar], None]

# Taylor coefficients of sin(h)/h and cos(h) in h², good to 2e-4 for |h| <= pi/2.
S1, S2, S3 = np.float32(-1 / 6), np.float32(1 / 120), np.float32(-1 / 5040)
C2, C3, C4 = np.float32(1 / 24), np.float32(-1 / 720), np.float32(1 / 40320)
AT_REST = np.float32(1e-4)  # m/s and rad/s


@inline
def pose_during(block: Record, k: int, fraction: Scalar) -> tuple[Scalar, Scalar, Scalar, Scalar]:
    """x, y, cos and sin after a fraction of the last step, which was an arc."""
    half = HALF * block.turn[k]
    cos, sin, _ = _rotation((fraction - ONE) * half)
    scale = fraction * _rotation(fraction * half)[2] / _rotation(half)[2]
    dx, dy = _turned(scale * (block.x[k] - block.from_x[k]), scale * (block.y[k] - block.from_y[k]), cos, sin)
    ahead_x, ahead_y = _turned(block.cos[k], block.sin[k], cos * cos - sin * sin, TWO * cos * sin)
    return block.from_x[k] + dx, block.from_y[k] + dy, ahead_x, ahead_y


@inline
def _rotation(h: Scalar) -> tuple[Scalar, Scalar, Scalar]:
    """cos h, sin h and sin(h)/h."""
    h2 = h * h
    sinc = ONE + h2 * (S1 + h2 * (S2 + h2 * S3))
    return ONE + h2 * (-HALF + h2 * (C2 + h2 * (C3 + h2 * C4))), h * sinc, sinc


@inline
def _turned(x: Scalar, y: Scalar, cos: Scalar, sin: Scalar) -> tuple[Scalar, Scalar]:
    return x * cos - y * sin, y * cos + x * sin


@inline
def _ramp(steps_needed: Scalar) -> tuple[Scalar, Scalar]:
    """The fraction of a change in velocity that is made by the end of a step, and on average over it."""
    at_end = ONE / greater(steps_needed, ONE)
    return at_end, at_end * (ONE - HALF * lesser(steps_needed, ONE))


@inline
def _obey_at_once(block: Record) -> None:
    for k in lanes(block):
        a, b = block.a[k], block.b[k]
        block.change_a[k], block.change_b[k] = a - block.velocity_a[k], b - block.velocity_b[k]
        block.velocity_a[k], block.velocity_b[k] = block.mean_a[k], block.mean_b[k] = a, b
        block.exposed[k] = block.live[k]


@inline
def _limits(robot: Record) -> Limits:
    return Limits(
        robot.max_speed,
        robot.max_reverse_speed,
        robot.max_turn_rate,
        robot.min_turn_radius,
        robot.inverse_acceleration,
        robot.inverse_turn_acceleration,
    )


def _advance_by(model: type[MotionModel], drive: int, otherwise: Advance) -> Advance:
    """The pass of one drive. Numba cannot look a function up, so each pass hands on to the next."""
    seek, limit, ramp_times, twist = model.seek, model.limit, model.ramp_times, model.twist
    steers, turns_on_the_spot = model.steers, model.turns_on_the_spot

    @inline
    def accelerate(block: Record, limits: Limits, per_step: Scalar) -> None:
        for k in lanes(block):
            was_a, was_b = block.velocity_a[k], block.velocity_b[k]
            change_a, change_b = block.change_a[k], block.change_b[k] = block.a[k] - was_a, block.b[k] - was_b
            time_a, time_b = ramp_times(change_a, change_b, limits)
            (end_a, mean_a), (end_b, mean_b) = _ramp(time_a * per_step), _ramp(time_b * per_step)
            mean_a, mean_b = was_a + mean_a * change_a, was_b + mean_b * change_b
            if not turns_on_the_spot:  # not even between driving forwards and backwards
                mean_b = limit(mean_a, mean_b, abs(mean_a), limits)[1]
            block.mean_a[k], block.mean_b[k] = mean_a, mean_b
            block.velocity_a[k], block.velocity_b[k] = was_a + end_a * change_a, was_b + end_b * change_b
            block.exposed[k] = where(abs(change_a) + abs(change_b) > AT_REST, ONE, block.live[k])

    @inline
    def advance(
        block: Record, problem: Record, noise: Record, step: int, plan_a: Scalar, plan_b: Scalar
    ) -> None:
        if problem.robot.drive != drive:
            otherwise(block, problem, noise, step, plan_a, plan_b)
            return
        now, limits, time = problem.now, _limits(problem.robot), np.float32(step)
        dt, noise_a, noise_b = now.dt, now.noise_a, now.noise_b
        # It steers gently enough to stop turning in time.
        gain = ONE / (now.hold + HALF * limits.max_turn_rate * limits.inverse_turn_acceleration)
        gain = gain if turns_on_the_spot else TWO / problem.guidance.look_ahead
        for k in lanes(block):
            per_metre, top_speed = ONE / (block.to_goal[k] + TINY), block.top_speed[k]
            x, y = (block.aim_x[k] - block.x[k]) * per_metre, (block.aim_y[k] - block.y[k]) * per_metre
            a, b = seek(x, y, block.cos[k], block.sin[k], lesser(top_speed, block.pace[k]), gain)
            a = perturbed(block, k, time, a, plan_a, noise_a * noise.a[k])
            b = perturbed(block, k, time, b, plan_b, noise_b * noise.b[k])
            a, b = limit(a, b, top_speed, limits)
            block.a[k], block.b[k] = block.live[k] * a, block.live[k] * b

        if limits.inverse_acceleration + limits.inverse_turn_acceleration > ZERO:
            accelerate(block, limits, ONE / dt)
        else:
            _obey_at_once(block)
        for k in lanes(block):
            x, y, cos, sin = block.x[k], block.y[k], block.cos[k], block.sin[k]
            vx, vy, omega = twist(block.mean_a[k], block.mean_b[k], cos, sin)
            if steers:  # along the exact arc
                cos_h, sin_h, sinc = _rotation(HALF * omega * dt)
                vx, vy = _turned(vx * sinc, vy * sinc, cos_h, sin_h)
                cos, sin = _turned(cos, sin, cos_h * cos_h - sin_h * sin_h, TWO * cos_h * sin_h)
                block.cos[k], block.sin[k], block.turn[k] = cos, sin, omega * dt
            block.from_x[k], block.from_y[k], block.x[k], block.y[k] = x, y, x + vx * dt, y + vy * dt
            block.vx[k], block.vy[k], _ = twist(block.velocity_a[k], block.velocity_b[k], cos, sin)

    return advance


@inline
def _stand(block: Record, problem: Record, noise: Record, step: int, plan_a: Scalar, plan_b: Scalar) -> None:
    pass


advance: Advance = _stand  # it samples the controls for a step, limits them, and moves the block
for _drive, _model in enumerate(DRIVES.values()):
    advance = _advance_by(_model, _drive, advance)
