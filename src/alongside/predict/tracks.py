"""One person's track: their recent observations, the filtered state, and the history for a predictor.

The planner and the offline scores both go through this file, so a predictor is scored on what it gets live.
"""

import math

import numpy as np

from alongside.jit import Record, routine
from alongside.predict import imm
from alongside.predict.forecast import STEP
from alongside.world.arrays import Floats
from alongside.world.geometry import greater, lesser

KEPT, SPACING = 64, 0.05  # observations per person, and the least time between two: 3.2 s in all
SHORTEST_BASELINE = 0.09  # s; over less, a velocity is mostly the tracker's noise
SLOWEST_REFRESH = 0.6  # s; a position that repeats for longer is of someone who stands
SPARSE = 0.35  # s between observations, from which noise cannot be told from turns, and is left in
# While a track has at most YOUNG observations, a new estimate of its noise reruns the filter from the start.
YOUNG, REFILTERED = 8, 16  # a rerun covers at most REFILTERED observations

FINEST, NOISY = 0.001, 0.01  # m: the least noise that is assumed; and that from which a history is smoothed
REMEMBERED, POOLED = 24, 100  # observations over which a track's noise is averaged, and everyone's
BORROWED = 4  # observations for which everyone's noise counts in a track's own estimate
SWERVE = 0.7  # m/s²; roughness up to this acceleration is the person's own, and not noise
ROUGHNESS_PER_SIGMA = 1.53  # √1.5 × √(π/2), for Gaussian noise in two dimensions
SMOOTHED_OVER = 0.35  # s to either side

# A point's roughness is its distance from the line between its neighbours.
ROUGHNESS = np.dtype([("mean", np.float64), ("count", np.int64)])
TRACK = np.dtype(
    [
        *((name, np.float64, KEPT) for name in ("time", "x", "y")),  # a ring; observation n is at n % KEPT
        ("count", np.int64),
        ("written", np.int64),  # the most that `count` has been
        ("born_at", np.float64),
        ("roughness", ROUGHNESS),
        ("noise", np.float64),  # m: the standard deviation of an observation on each axis
        ("changed_at", np.float64),  # when the position was last new, and the count then
        ("changed_count", np.int64),
        ("repeats", np.int64),  # of that position since
        ("refresh", np.float64),  # s between new positions if they come slower than the calls, else 0
        ("before", imm.ESTIMATE, imm.MODELS),  # the filter without the newest observation, and with it
        ("latest", imm.ESTIMATE, imm.MODELS),
        ("seen", imm.ESTIMATE),  # the estimate at the newest observation
        ("now", imm.ESTIMATE),  # and at the time of the last call of `estimate`
    ]
)


@routine
def observe(track: Record, everyone: Record, time: float, x: float, y: float, window: float) -> None:
    """Add an observation. `everyone` is the ROUGHNESS of all tracks, and `window` as `velocity_window`.

    A tracker that is slower than the calls repeats its last position, which is then no observation.
    """
    last, age, rewinds = newest(track), time - track.changed_at, False
    if not track.count:
        track.written, track.roughness.count, track.born_at = 0, 0, time
    if track.count and x == track.x[last] and y == track.y[last]:
        track.repeats += 1
        if age < 1.5 * track.refresh:
            return
        _append(track, everyone, time, x, y)
    else:
        track.refresh = age if track.count and track.repeats and age <= SLOWEST_REFRESH else 0.0
        if track.refresh:  # remove the repeats that were taken for standing still
            rewinds, track.count = track.time[last] != track.changed_at, track.changed_count
            track.time[newest(track)] = track.changed_at
        _append(track, everyone, time, x, y)
        track.changed_at, track.changed_count, track.repeats = time, track.count, 0
    _filter(track, everyone, rewinds, window)


@routine
def estimate(track: Record, time: float, history: Floats) -> None:
    """Set `track.now`, and fill `history` with positions 0.4 s apart, the last at `time`, or NaN."""
    now, seen, seen_at, newer = track.now, track.seen, track.time[newest(track)], track.count - 1
    now.x, now.y, now.vx, now.vy, now.pp, now.pv, now.vv = (
        seen.x,
        seen.y,
        seen.vx,
        seen.vy,
        seen.pp,
        seen.pv,
        seen.vv,
    )
    unseen, rate = time - seen_at, imm.diffusion(track.latest)
    imm.extrapolate(now, unseen)
    now.pp, now.vv = now.pp + rate * unseen * unseen * unseen / 3, now.vv + rate * unseen

    first_at = track.time[_oldest(track) % KEPT]
    has_velocity, is_noisy = seen_at - first_at >= SHORTEST_BASELINE, _variance(track, newer) > NOISY * NOISY
    for back in range(len(history)):
        when, x, y = time - back * STEP, np.nan, np.nan
        is_covered = when >= first_at - 1e-3 and newer > 0
        # Someone seen for under a step is continued backwards, so that they have a velocity already.
        if (
            back == 0
            or (when > seen_at and is_covered)
            or (back == 1 and has_velocity and (is_noisy or not is_covered))
        ):
            x, y = now.x - back * STEP * now.vx, now.y - back * STEP * now.vy
        elif is_covered:
            x, y, newer = _position_at(track, when, newer)
            if is_noisy:
                x, y = _smoothed(track, when, newer, x, y)
        history[len(history) - 1 - back, 0], history[len(history) - 1 - back, 1] = x, y


@routine
def newest(track: Record) -> int:
    """The index of the newest observation in the ring buffer."""
    return int((track.count - 1) % KEPT)


@routine
def _oldest(track: Record) -> int:
    return int(greater(track.written - KEPT, 0))


@routine
def _append(track: Record, everyone: Record, time: float, x: float, y: float) -> None:
    """The newest observation is replaced until it lies SPACING after the one before."""
    last, before, earlier = newest(track), (track.count - 2) % KEPT, (track.count - 3) % KEPT
    repeated = track.count >= 1 and track.time[last] == time
    if not (repeated or (track.count >= 2 and track.time[last] - track.time[before] < SPACING - 1e-6)):
        for index in range(imm.MODELS):
            track.before[index] = track.latest[index]
        track.count += 1
        track.written = greater(track.written, track.count)
        last, before, earlier = newest(track), last, before
    track.time[last], track.x[last], track.y[last] = time, x, y
    span = time - track.time[earlier]
    if track.count >= 3 and not repeated and time - track.time[before] >= SPACING - 1e-6:
        line_x, line_y = _between(track, earlier, last, track.time[before])
        dx, dy, swerve = track.x[before] - line_x, track.y[before] - line_y, SWERVE * span * span / 8
        off = math.sqrt(greater(dx * dx + dy * dy - swerve * swerve, 0.0))
        _average(track.roughness, off, REMEMBERED)
        _average(everyone, off, POOLED)


@routine
def _average(roughness: Record, value: float, remembered: int) -> None:
    roughness.count = lesser(roughness.count + 1, remembered)
    roughness.mean += (value - roughness.mean) / roughness.count


@routine
def _filter(track: Record, everyone: Record, rewinds: bool, window: float) -> None:
    """Set `track.seen`. A new track's noise is taken to be everyone's, until it has shown its own."""
    own, last, seen, old_noise = track.roughness, track.count - 1, track.seen, track.noise
    track.noise = (
        (own.count * own.mean + BORROWED * everyone.mean) / (own.count + BORROWED) / ROUGHNESS_PER_SIGMA
    )
    again = rewinds or not last or (track.count <= YOUNG and track.noise != old_noise)
    first = greater(_oldest(track), last - REFILTERED) if again else last
    for index in range(first, last + 1):
        x, y, variance = track.x[index % KEPT], track.y[index % KEPT], _variance(track, index)
        if again and index == first:
            imm.start(track.latest, x, y, variance)
            continue
        for model in range(imm.MODELS if again else 0):
            track.before[model] = track.latest[model]
        seconds = track.time[index % KEPT] - track.time[(index - 1) % KEPT]
        imm.update(track.before, track.latest, seconds, x, y, variance)
    imm.mix(track.latest, -1, 0.0, seen)

    seen_at = track.time[last % KEPT]
    known_for = seen_at - track.time[_oldest(track) % KEPT]
    if known_for < SHORTEST_BASELINE:
        seen.vx = seen.vy = seen.pv = 0.0
    elif window or _is_sparse(track, last):
        span = lesser(window or seen_at - track.time[(last - 1) % KEPT], known_for)
        x, y, _ = _position_at(track, seen_at - span, last)
        seen.x, seen.y, seen.pp = track.x[last % KEPT], track.y[last % KEPT], track.noise * track.noise
        seen.vx, seen.vy, seen.pv, seen.vv = (
            (seen.x - x) / span,
            (seen.y - y) / span,
            seen.pp / span,
            2 * seen.pp / (span * span),
        )


@routine
def _is_sparse(track: Record, index: int) -> bool:
    """Whether observations have been that far apart on average, and not just across a dropout."""
    span = track.time[index % KEPT] - track.time[_oldest(track) % KEPT]
    return bool(span > 0 and span >= SPARSE * (index - _oldest(track)))


@routine
def _variance(track: Record, index: int) -> float:
    noise = FINEST if _is_sparse(track, index) else greater(track.noise, FINEST)
    return float(noise * noise)


@routine
def _position_at(track: Record, when: float, newer: int) -> tuple[float, float, int]:
    """Interpolate, searching back from observation `newer`. Also return where the next search can start."""
    while newer - 1 > _oldest(track) and track.time[(newer - 1) % KEPT] > when:
        newer -= 1
    x, y = _between(track, (newer - 1) % KEPT, newer % KEPT, when)
    return x, y, newer


@routine
def _between(track: Record, a: int, b: int, when: float) -> tuple[float, float]:
    fraction = (when - track.time[a]) / (track.time[b] - track.time[a])
    return track.x[a] + fraction * (track.x[b] - track.x[a]), track.y[a] + fraction * (
        track.y[b] - track.y[a]
    )


@routine
def _smoothed(track: Record, when: float, near: int, x: float, y: float) -> tuple[float, float]:
    """(x, y) moved onto the line that best fits the observations around it, if there are three."""
    n = t = tt = sum_x = sum_y = tx = ty = 0.0
    for index in range(greater(near - 8, _oldest(track)), lesser(near + 8, track.count)):
        dt, dx, dy = track.time[index % KEPT] - when, track.x[index % KEPT] - x, track.y[index % KEPT] - y
        if abs(dt) <= SMOOTHED_OVER:
            n, t, tt, sum_x, sum_y, tx, ty = (
                n + 1,
                t + dt,
                tt + dt * dt,
                sum_x + dx,
                sum_y + dy,
                tx + dt * dx,
                ty + dt * dy,
            )
    if n < 3:
        return x, y
    return x + (tt * sum_x - t * tx) / (n * tt - t * t), y + (tt * sum_y - t * ty) / (n * tt - t * t)
