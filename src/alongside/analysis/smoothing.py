"""Tracks on an even clock with their jitter averaged out, so that a measure is the same at any rate."""

from alongside.jit import kernel
from alongside.world.arrays import Floats

INSTANT = 1e-4  # s; half the narrowest window, and the slack in comparing times


@kernel
def smooth(time: Floats, x: Floats, y: Floats, first: float, spacing: float, out: Floats) -> None:
    """Set out[k] to the mean position over the `spacing` seconds around first + k spacing.

    The mean is that of the line through the points, of which there are two or more. Near an end the
    window narrows from both sides, so a steady walk is neither shortened nor slowed.
    """
    row, last = 0, len(time) - 1
    for node in range(len(out)):
        centre = first + node * spacing
        half = max(min(spacing / 2, centre - time[0], time[last] - centre), INSTANT)
        now, end = centre - half, centre + half
        sum_x = sum_y = total = 0.0
        while True:
            goes_on = row + 1 < last and time[row + 1] < end
            until = max(time[row + 1], now) if goes_on else end
            along = ((now + until) / 2 - time[row]) / (time[row + 1] - time[row])
            sum_x += (until - now) * (x[row] + along * (x[row + 1] - x[row]))
            sum_y += (until - now) * (y[row] + along * (y[row + 1] - y[row]))
            total += until - now
            if not goes_on:
                break
            now, row = until, row + 1
        out[node, 0], out[node, 1] = sum_x / total, sum_y / total
