"""Refusing a scene whose people move implausibly: a sign of a wrong unit, rate, homography or axis."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from alongside.errors import AlongsideError
from alongside.formats.common.rows import SPRINT, UNITS
from alongside.world.arrays import Floats
from alongside.world.scene import Scene

PLAIN_TABLES = ("table", "eth_ucy", "juelich")  # formats that any tracker's table of pixels may look like
SPEEDS = ("walking", "any")
STEP, STRETCH = 0.4, 4.0  # s. Speed is taken over a step, and progress over a stretch
WALKING = (0.3, 2.7)  # m/s: the lower limit of the highest speed, and the upper limit of the median
POSSIBLE = (0.02, SPRINT)  # m/s: the same, for data that is too brief to show how people walk
BRIEF = 2.0  # s, of all people's tracks together
STEADY = 0.7  # progress over distance moved. Someone who stands, sways or jitters stays far below it
CLIMB = 1.0  # m; more than a head rises when someone stands up
ROUNDING = 1e-9  # m/s; anything less is an error of arithmetic
MOST_ROWS = 100_000  # from which the vertical axis is judged


def refuse_implausible_speed(path: Path, scene: Scene) -> None:
    """Refuse people who are too fast, or who all move steadily but too slowly. Standing is accepted."""
    if not len(speeds := _speeds(scene, STEP)) or not (usual := usual_speed(scene)) > ROUNDING:
        return
    arguments = (
        scene.meta.steps[0].arguments if scene.meta.steps else {}
    )  # an installed reader may record nothing
    progress = _speeds(scene, max(STRETCH, 5 * scene.packed.usual_step))
    seconds = np.diff(scene.packed.bounds)[scene.is_a("person")].sum() * scene.packed.usual_step
    is_brief = seconds < BRIEF or len(speeds) < 5
    slowest, fastest = POSSIBLE if is_brief else WALKING
    unit = arguments.get("unit", "m")
    if is_brief and unit == "m":
        slowest = 0  # nothing was scaled, and so briefly, standing looks like creeping
    creeps = progress.max() < slowest and progress.sum() > STEADY * speeds.sum()
    if usual > fastest or creeps:
        raise AlongsideError(
            f"{path}: read in {unit}, its people walk at {float(f'{usual:.3g}'):g} m/s. "
            f"Give {_remedies(arguments)}, and check the times. Name any robot with --robot. "
            f'If people really {"creep" if creeps else "run"}, give --speeds any (speeds="any").'
        )


def _remedies(arguments: dict[str, Any]) -> str:
    remedies = {
        "unit": f"the unit with --unit (unit=), one of {', '.join(UNITS)}, with no thousands separator",
        "fps": f"the rate with --fps, if it is not {arguments.get('fps')}",
        "scale": "the right --scale",
        "homography": "the right --homography, which takes a pixel's (x, y) and not its (row, column)",
    }
    if arguments.get("format") in PLAIN_TABLES:
        remedies["unit"] += ", or --scale or --homography if it has pixels"
    return (
        ", or ".join(remedy for name, remedy in remedies.items() if name in arguments)
        or "positions in metres"
    )


def usual_speed(scene: Scene) -> float:
    """The median speed of people who move, or NaN. Steps of about 0.4 s keep jitter from adding much."""
    speeds = _speeds(scene, STEP)
    return float(np.median(speeds[speeds > 0])) if speeds.any() else np.nan


def _speeds(scene: Scene, span: float) -> Floats:
    """At a sample of people's points, the straight distance from `span` seconds earlier, per second."""
    bounds, time, x, y, step, _ = packed = scene.packed
    after = packed.sample_steps()
    owners = bounds.searchsorted(after, side="right") - 1
    before = np.maximum(after - min(max(round(span / (step or 1)), 1), len(time)), bounds[owners])
    speeds = np.hypot(x[after] - x[before], y[after] - y[before]) / (time[after] - time[before])
    return np.asarray(speeds[scene.is_a("person")[owners]])


def vertical_axis(rows: pl.DataFrame, unit: str) -> str | None:
    """Which of x and y seems to be vertical, or None if z does. `rows` have agent, x, y and z.

    That is so if agents move along z, or are further apart along it than people are tall, while x or y
    varies far less.
    """
    rows = rows.select("agent", "x", "y", "z").gather_every(len(rows) // MOST_ROWS + 1).drop_nulls()
    axes = pl.col("x", "y", "z")
    spread = (axes.quantile(0.98) - axes.quantile(0.02)) * UNITS[unit]
    moved, apart = rows.group_by("agent").agg(spread).select(axes.max()), rows.select(spread)
    for spreads, least in ((moved, CLIMB), (apart, 2.5 * CLIMB)) if len(rows) else ():
        x, y, z = spreads.row(0)
        if z > max(least, 3 * min(x, y)):
            return "y" if z > 3 * y else "x"
    return None
