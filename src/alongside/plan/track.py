"""One person's recent sightings, and the velocity and history that follow from them."""

import numpy as np

from alongside.jit import Record, kernel
from alongside.predict.forecast import STEP
from alongside.world.arrays import Floats
from alongside.world.robot import RESPONSES

KEPT, SPACING = 64, 0.05  # sightings per person, and the least time between two: 3.2 s in all
SHORTEST_BASELINE = 0.09  # s; over less, a velocity is mostly the tracker's noise
SLOWEST_REFRESH = 0.6  # s; a position that repeats for longer is of someone who stands

SHORTEST_WINDOW, LONGEST_WINDOW = 0.1, 1.2  # s over which a velocity is fitted
VELOCITY_NOISE = 0.05  # m/s, the σ that the window is chosen for
TRUSTED_AFTER, REMEMBERED = 3, 16  # sightings from which a track's noise is judged
SWERVE = 0.7  # m/s²; so much of a track's roughness is the person's own
ROUGHNESS_PER_SIGMA = 1.53  # √1.5 × √(π/2), for Gaussian noise in two dimensions

KINDS = (*RESPONSES, "none")  # of response to the robot
TRACK = np.dtype(
    [
        *((name, np.float64, KEPT) for name in ("time", "x", "y")),  # a ring; sighting n is at n % KEPT
        ("count", np.int64),
        ("written", np.int64),  # the most that `count` has been
        ("roughness", np.float64),  # m: a sighting's mean distance from the line between its neighbours
        ("changed_at", np.float64),  # when the position was last new, and the count then
        ("changed_count", np.int64),
        ("repeats", np.int64),  # of that position since
        ("refresh", np.float64),  # s between new positions if they come slower than the calls, else 0
        ("velocity_x", np.float64),
        ("velocity_y", np.float64),
        # For `responses`, by kind: the log likelihood; the velocity that it would have added, and its
        # change since the window began.
        ("evidence", np.float64, len(KINDS)),
        *((name, np.float64, (len(KINDS), 2)) for name in ("strays", "expected")),
        *((name, np.float64) for name in ("observed_at", "window_start", "window_vx", "window_vy")),
    ]
)


@kernel
def record(track: Record, time: float, x: float, y: float) -> None:
    """A tracker that is slower than the calls repeats its last position, which is then no sighting."""
    last, age = (track.count - 1) % KEPT, time - track.changed_at
    if track.count and x == track.x[last] and y == track.y[last]:
        track.repeats += 1
        if age >= 1.5 * track.refresh:
            _append(track, time, x, y)
        return
    track.refresh = age if track.count and track.repeats and age <= SLOWEST_REFRESH else 0.0
    if track.refresh:  # take back the repeats that passed for standing
        track.count = track.changed_count
        track.time[(track.count - 1) % KEPT] = track.changed_at
    _append(track, time, x, y)
    track.changed_at, track.changed_count, track.repeats = time, track.count, 0


@kernel
def estimate(track: Record, time: float, fixed_window: float, history: Floats) -> None:
    """Set the track's velocity, and fill `history` with positions 0.4 s apart, the last at `time`."""
    newer = track.count - 1
    seen, x, y = track.time[newer % KEPT], track.x[newer % KEPT], track.y[newer % KEPT]
    known_for = seen - track.time[_oldest(track) % KEPT]
    track.velocity_x = track.velocity_y = 0.0
    if known_for >= SHORTEST_BASELINE:
        if fixed_window:
            window = min(fixed_window, known_for)
            from_x, from_y, _ = _position_at(track, seen - window, newer)
            track.velocity_x, track.velocity_y = (x - from_x) / window, (y - from_y) / window
        else:
            x, y = _fit(track, known_for)
        # Someone seen for under a step is continued backwards, so that they have a velocity already.
        history[-2, 0], history[-2, 1] = _continued(track, x, y, time - seen - STEP)
    history[-1, 0], history[-1, 1] = _continued(track, x, y, time - seen)
    covered = int((time - seen + known_for + 1e-3) / STEP) if newer > 0 else 0  # steps back
    for back in range(1, min(covered + 1, len(history))):
        history[-1 - back, 0], history[-1 - back, 1], newer = _position_at(track, time - back * STEP, newer)


@kernel
def _continued(track: Record, x: float, y: float, seconds: float) -> tuple[float, float]:
    return x + track.velocity_x * seconds, y + track.velocity_y * seconds


@kernel
def _append(track: Record, time: float, x: float, y: float) -> None:
    """The newest sighting is replaced until it lies SPACING after the one before."""
    last, before = (track.count - 1) % KEPT, (track.count - 2) % KEPT
    repeated = track.count >= 1 and track.time[last] == time
    if not (repeated or (track.count >= 2 and track.time[last] - track.time[before] < SPACING)):
        if track.count >= 3:
            line_x, line_y = _between(track, (track.count - 3) % KEPT, last, track.time[before])
            off = np.hypot(track.x[before] - line_x, track.y[before] - line_y)
            track.roughness += (off - track.roughness) / min(track.count - 2, REMEMBERED)
        track.count += 1
        track.written = max(track.written, track.count)
    last = (track.count - 1) % KEPT
    track.time[last], track.x[last], track.y[last] = time, x, y


@kernel
def _fit(track: Record, known_for: float) -> tuple[float, float]:
    """Set the velocity by least squares, and return the line's end.

    A turn shows sooner in a short window T, so it is as short as the noise σ allows. With sightings Δ apart,
    the velocity's variance is 12 Δ σ² / T³.
    """
    newest = track.count - 1
    end, end_x, end_y = track.time[newest % KEPT], track.x[newest % KEPT], track.y[newest % KEPT]
    spacing, window, sigma2 = known_for / (newest - _oldest(track)), STEP, 0.0
    if track.count >= 3 + TRUSTED_AFTER:
        sigma2 = max(track.roughness**2 - (SWERVE * spacing**2 / 2) ** 2, 0) / ROUGHNESS_PER_SIGMA**2
        window = min(max(np.cbrt(12 * spacing * sigma2 / VELOCITY_NOISE**2), SHORTEST_WINDOW), LONGEST_WINDOW)
    n, t, tt, x, y, tx, ty = 1, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0  # sums, measured from the newest sighting
    for index in range(newest - 1, _oldest(track) - 1, -1):
        dt, dx, dy = (
            track.time[index % KEPT] - end,
            track.x[index % KEPT] - end_x,
            track.y[index % KEPT] - end_y,
        )
        n, t, tt, x, y, tx, ty = n + 1, t + dt, tt + dt * dt, x + dx, y + dy, tx + dt * dx, ty + dt * dy
        if -dt >= window - spacing / 2:
            break
    spread = tt - t * t / n
    vx, vy = (tx - t * x / n) / spread, (ty - t * y / n) / spread
    if vx * vx + vy * vy < 9 * sigma2 / spread:  # within three σ of standing
        vx = vy = 0.0
    track.velocity_x, track.velocity_y = vx, vy
    return end_x + (x - vx * t) / n, end_y + (y - vy * t) / n


@kernel
def _oldest(track: Record) -> int:
    return int(max(track.written - KEPT, 0))


@kernel
def _position_at(track: Record, when: float, newer: int) -> tuple[float, float, int]:
    """Searching back from the sighting `newer`. Also returns the one from which to search on."""
    while newer - 1 > _oldest(track) and track.time[(newer - 1) % KEPT] > when:
        newer -= 1
    x, y = _between(track, (newer - 1) % KEPT, newer % KEPT, when)
    return x, y, newer


@kernel
def _between(track: Record, a: int, b: int, when: float) -> tuple[float, float]:
    share = (when - track.time[a]) / (track.time[b] - track.time[a])
    return track.x[a] + share * (track.x[b] - track.x[a]), track.y[a] + share * (track.y[b] - track.y[a])
