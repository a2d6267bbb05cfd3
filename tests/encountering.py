"""Analytic encounters. Unless a case moves it, the robot stands at the origin."""

import numpy as np
import polars as pl

from alongside.world.scene import Scene


def route(*stops, speed=1.3):
    """(time, x, y) rows through `stops`, where a bare number is a pause of that many seconds."""
    rows = [(0.0, *stops[0])]
    for stop in stops[1:]:
        time, *place = rows[-1]
        walks = isinstance(stop, tuple)
        rows.append(
            (time + np.hypot(*np.subtract(stop, place)) / speed, *stop) if walks else (time + stop, *place)
        )
    return np.array(rows)


def curve(offset):
    return route(*((x, offset(x)) for x in np.linspace(-9, 6, 151)))


STANDS = route((0, 0), 60)
ONCOMING = route((6, 0), (-30, 0), speed=0.6)
CASES = {
    **{f"straight past at {y} m": ("neutral", route((-9, y), (6, y)), STANDS) for y in (0.5, 1, 2)},
    "slowly past": ("neutral", route((-9, 1), (6, 1), speed=0.7), STANDS),
    "past, first seen in the zone": ("neutral", route((-2.5, 1), (6, 1)), STANDS),
    "past, then round a corner": ("neutral", route((-9, 1), (1, 1), (1, 7)), STANDS),
    "corner far away": ("neutral", route((-12, 0), (-5, 0), (-5, 8)), STANDS),
    "corner far away, then past": ("neutral", route((-7, 8), (-7, 1), (6, 1)), STANDS),
    "there and back": ("neutral", route((-9, 1), (5, 1), (-9, 1)), STANDS),
    "early swerve": ("avoidance", route((-9, 0), (-2.8, 0), (0, 1.2), (3, 0), (6, 0)), STANDS),
    "late swerve": ("avoidance", route((-9, 0), (-1.2, 0), (0, 0.8), (1.2, 0), (6, 0)), STANDS),
    "swerve before the zone": ("avoidance", route((-9, 0), (-5, 0), (-3, 1), (6, 1)), STANDS),
    "smooth swerve": ("avoidance", curve(lambda x: 1.2 * np.exp(-(x**2) / 4)), STANDS),
    "swerve, first seen near": ("avoidance", route((-3.5, 0), (-1.5, 0), (0, 1), (4, 1)), STANDS),
    "turns back": ("avoidance", route((-9, 0), (-1.5, 0), (-9, 0.5)), STANDS),
    "turns back early": ("avoidance", route((-9, 0), (-2.5, 0), (-9, 0.2)), STANDS),
    "stands, then leaves": ("neutral", route((2, 0), 4, (9, 0)), STANDS),
    "pauses on the way past": ("neutral", route((-9, 1.2), (-2.5, 1.2), 2, (6, 1.2)), STANDS),
    "stops well short to look": ("attraction", route((-9, 0), (-2.2, 0), 3, (-2.2, 6)), STANDS),
    "visit": ("attraction", route((-9, 2.5), (-3, 2.5), (-0.7, 0.6), 3, (2, 2.5), (6, 2.5)), STANDS),
    "visit without a pause": ("attraction", route((-9, 3), (-3, 3), (-0.6, 0.6), (3, 3), (6, 3)), STANDS),
    "walks up and stops": ("attraction", route((-9, 0), (-0.9, 0), 3), STANDS),
    "walks up, stops, goes round": ("attraction", route((-9, 0), (-1, 0), 3, (0, 1), (6, 1)), STANDS),
    "stands beside a parked robot": ("neutral", route((1, 0), 20), STANDS),
    "stands as it drives past": ("neutral", route((0, 1), 20), ONCOMING),
    "stands as it drives up": ("neutral", route((0, 0), 20), route((6, 0), (0.7, 0), 20, speed=0.6)),
    "steps out of its way": ("avoidance", route((0, 0), 6, (0, 1.2), 8), ONCOMING),
    "swerves for an oncoming robot": ("avoidance", route((-9, 0), (-2, 0), (0, 1), (6, 1)), ONCOMING),
    "the robot swerves": (
        "neutral",
        route((-9, 0), (8, 0)),
        route((6, 0), (3.6, 0), (2.6, 1), (-9, 1), speed=0.6),
    ),
    "waits as it crosses": (
        "neutral",
        route((-7.5, 0), (-1, 0), 5, (6, 0)),
        route((0, -4.5), (0, 9), speed=0.6),
    ),
    "goes to a moving robot": (
        "attraction",
        route((-9, 3), (-3, 3), (0.2, 0.5), (3, 3), (6, 3)),
        route((-2.5, 0), (9, 0), speed=0.4),
    ),
    "overtakes it": ("neutral", route((-9, 1), (12, 1)), route((-4, 0), (30, 0), speed=0.5)),
    "follows it": ("attraction", route((-2, 0), (10, 0), speed=0.8), route((0, 0), (30, 0), speed=0.8)),
    "walks beside it": ("attraction", route((0, 1), (10, 1), speed=0.8), route((0, 0), (30, 0), speed=0.8)),
    "same way, far side": (
        "neutral",
        route((0, 2.5), (10, 2.5), speed=0.8),
        route((0, 0), (30, 0), speed=0.8),
    ),
}


def track(agent, rows, times, kind="person"):
    x, y = (np.interp(times, rows[:, 0], rows[:, axis]) for axis in (1, 2))
    return pl.DataFrame({"time": np.asarray(times, float), "x": x, "y": y}).with_columns(
        agent=pl.lit(agent), kind=pl.lit(kind)
    )


def staged(case, rate=15, noise=0.0, seed=0, agents=None):
    """Person "p" and robot "r", with Gaussian `noise` on each coordinate of both."""
    _, person, robot = CASES[case]
    times = np.arange(0, person[-1, 0], 1 / rate)
    tracks = pl.concat([track("p", person, times), track("r", robot, times, "robot")])
    dx, dy = np.random.default_rng(seed).normal(0, noise, (2, len(tracks)))
    return Scene(tracks.with_columns(x=pl.col("x") + dx, y=pl.col("y") + dy), agents)
