"""PeRoI's filters (section III-C), stated in metres and seconds so that they hold at any frame rate."""

import math
from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from alongside.analysis.curation.averaging import WINDOWS, smooth_tracks
from alongside.analysis.curation.dropouts import JITTER, filled_points, longest_jump, own_step, time_seen
from alongside.analysis.curation.queues import time_in_crowd
from alongside.analysis.curation.track_shape import Limits, measure_walk
from alongside.analysis.smoothing import INSTANT
from alongside.errors import AlongsideError
from alongside.files.settings import CheckedSettings, setting
from alongside.jit import in_parts, kernel
from alongside.world.arrays import Floats, Ints
from alongside.world.meta import Step
from alongside.world.resampling import Pieces, cut
from alongside.world.scene import LONGEST_STEP, Packed, Scene


class Rule(NamedTuple):
    setting: str  # of `Filters`
    unit: str


# In the order in which they are tried.
RULES = {
    "duration": Rule("min_duration", "s"),
    "jump": Rule("max_jump", "m"),
    "length": Rule("min_length", "m"),
    "speed": Rule("max_speed", "m/s"),
    "loop": Rule("max_loop", "m"),
    "lingering": Rule("max_pause", "s"),
}
WALKING_SPEED = 2.7  # m/s
CLOCK_SLACK = 0.95  # ten frames 65 ms apart pass for 0.6 s; nine 68 ms apart do not
LONGEST_FILL = 60.0  # s


@dataclass(frozen=True)
class Filters(CheckedSettings):
    """What a person's track must meet to be kept. None switches a rule off."""

    min_duration: float | None = setting(0.6, ge=0)  # s in view; 10 frames at 15 Hz
    max_jump: float | None = setting(JITTER, gt=0)  # m by which one step may outrun a walker
    # Dropouts up to this are filled, longer ones stay gaps.
    max_gap: float | None = setting(LONGEST_STEP, ge=0, le=LONGEST_FILL)  # s
    min_length: float | None = setting(3.5, ge=0)  # m
    max_speed: float | None = setting(WALKING_SPEED, gt=0)  # m/s
    max_loop: float | None = setting(5.0, gt=0)  # m walked only to come back
    max_pause: float | None = setting(10.0, gt=0)  # s within a metre of one spot, unless in a waiting crowd
    # The seconds of a moving average over the tracks that are kept.
    smooth: float | None = setting(None, ge=WINDOWS[0], le=WINDOWS[1])


class Curated(NamedTuple):
    """The scene that is left, with who was removed and why."""

    scene: Scene
    removed: pl.DataFrame  # agent, the first rule that its track broke, and the value that broke it
    filled: int  # points added


def curate(scene: Scene, filters: Filters = Filters()) -> Curated:
    """Remove the people whose tracks are no plausible walk, and fill the others' short dropouts."""
    if scene.points.schema.get("filled", pl.Boolean) != pl.Boolean:
        raise AlongsideError(
            "tracks has a column named filled, which curation needs for its marks. Rename it."
        )
    max_gap, speed = float(filters.max_gap or 0), max(float(filters.max_speed or 0), WALKING_SPEED)
    shortest = np.array([filters.min_duration or 0, filters.min_length or 0], float)
    jump, top, loop, pause = (
        float(limit or math.inf)
        for limit in (filters.max_jump, filters.max_speed, filters.max_loop, filters.max_pause)
    )
    people = np.flatnonzero(scene.is_a("person"))
    packed = scene.packed._replace(longest_step=max(scene.packed.longest_step, max_gap) + INSTANT)
    steps, limits = np.full(len(scene.agents), math.inf), Limits(speed, top, loop, pause)

    def measure(who: Ints, waited: Floats) -> Floats:
        return np.vstack(
            in_parts(lambda some: _measure(packed, some, cut(packed, some), limits, waited, steps), who)
        )

    values = measure(people, np.empty(0))
    if (pauses := values[:, -1] > 0).any():  # few do, so only then is the crowd looked at
        values[pauses] = measure(people[pauses], time_in_crowd(packed, people, people[pauses]))

    low = np.array([shortest[0] * CLOCK_SLACK, 0, shortest[1], 0, 0, 0])
    high = np.array([math.inf, jump, math.inf, top, loop, pause])
    broken = (values < low - INSTANT) | (values > high + INSTANT)
    rows = np.flatnonzero(broken.any(axis=1))
    rules = broken[rows].argmax(axis=1)
    removed = pl.DataFrame(
        {
            "agent": scene.agents["agent"].gather(people[rows]),
            "rule": pl.Series(list(RULES)).gather(rules),
            "value": values[rows, rules],
        }
    )

    kept = np.delete(np.arange(len(scene.agents)), people[rows])
    points, counts, filled = filled_points(scene, kept, steps, max_gap, speed)
    tally = dict(zip(RULES, np.bincount(rules, minlength=len(RULES)), strict=True))
    step = Step(name="curate", arguments=asdict(filters) | {"removed": tally, "filled": filled})
    scene = scene.with_points(step, points, scene.agents[kept], counts)
    return Curated(scene if filters.smooth is None else smooth_tracks(scene, filters.smooth), removed, filled)


@kernel
def _measure(
    packed: Packed, people: Ints, pieces: Pieces, limits: Limits, waited: Floats, steps: Floats
) -> Floats:
    """(people, rules): what the rules judge. Each person's own step goes into `steps`, by agent."""
    bounds, time, x, y, _, longest_step = packed
    values = np.zeros((len(people), 6))
    last = 0
    for row, agent in enumerate(people):
        start, stop, first = bounds[agent], bounds[agent + 1], last
        while last < len(pieces.owner) and pieces.owner[last] == row:
            last += 1
        if stop - start > 1:
            t, u, v = time[start:stop], x[start:stop], y[start:stop]
            steps[agent] = own_step(t, longest_step)
            seen, jump = time_seen(t, steps[agent]), longest_jump(t, u, v, limits.feasible)
            starts, stops = pieces.start[first:last], pieces.stop[first:last]
            length, top, loop, pause = measure_walk(packed, starts, stops, limits, waited)
            for rule, value in enumerate((seen, jump, length, top, loop, pause)):
                values[row, rule] = value
    return values
