"""A trial of Bi³: a robot among two people, as a JSON array with one object for each control cycle."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import polars as pl
from pydantic import Field

from alongside.errors import AlongsideError
from alongside.files.json_file import read_json
from alongside.files.source import Source
from alongside.formats.common.rows import to_scene, without_lost
from alongside.formats.readers.bi3_study import CONDITIONS, PERSON_RADIUS, SITES
from alongside.world.arrays import Floats
from alongside.world.scene import Scene

LOST = 10.0  # m: both coordinates of someone whom the cameras have lost
UNSET = 9999.0  # m: a prediction that was never made is filled with 9999.9
STEPS = 12  # of a prediction, 0.4 s apart
WALL_CLOCK = 1e8  # s: anything later is a Unix time
MOST_STATES = 5_000_000  # each takes 200 bytes with its prediction
NOWHERE = (np.nan, np.nan, np.nan)


@dataclass
class LoggedCycle:
    time: Annotated[float, Field(ge=0, lt=9e9)]  # s; the limit keeps out milliseconds
    robot_state: tuple[float, float, float]
    agent_states: list[tuple[float, float, float]]
    robot_goal: tuple[float, float] | None = None
    turning: bool | None = None
    predictions: Any = None
    robot_prediction: Any = None


def recognises(source: Source) -> bool:
    is_array = re.match(rb"(\xef\xbb\xbf)?\s*\[\s*\{", source.start) is not None
    return is_array and b'"robot_state"' in source.start and b'"agent_states"' in source.start


def read(source: Source, predictions: bool = True) -> Scene:
    """The path, as in um/um3/cv.json, gives the site, the split and the condition."""
    logged = read_json(
        source.path, list[LoggedCycle], skip=() if predictions else ("predictions", "robot_prediction")
    )
    count = max((len(cycle.agent_states) for cycle in logged), default=0)
    if count * len(logged) > MOST_STATES:
        raise AlongsideError(
            f"{source.path} has {len(logged):,} cycles of up to {count:,} people, and the limit for their "
            f"product is {MOST_STATES:,}. Split the file."
        )
    numbers, stamps = _stamped(logged)
    cycles = [logged[number] for number in numbers]
    first = min(stamps, default=0.0)
    time = np.array(stamps) - first

    # People are identified by their order in the list, so in a shorter list nobody can be.
    states = [cycle.agent_states for cycle in cycles]
    unnamed = sum(len(some) for some in states if len(some) < count)
    named = chain.from_iterable(some if len(some) == count else [NOWHERE] * count for some in states)
    people = _floats(named, 3).reshape(len(states), count, 3)
    ahead = _predictions([cycle.predictions for cycle in cycles], count)
    tracks = [_track(str(index + 1), time, people[:, index], ahead[index]) for index in range(count)]
    line = pl.Series(numbers, dtype=pl.Int64) + 1
    numbered = (track.with_columns(line=line) for track in (*tracks, _robot(cycles, time)))
    rows, left_out = without_lost(pl.concat(numbered, how="diagonal"))
    left_out["no position"] -= unnamed
    left_out["unknown which person"] = unnamed
    left_out["no time"] = (len(logged) - len(cycles)) * (count + 1)

    site, number = _experiment(source.path)
    known = SITES.get(site or "")
    robot = {"agent": "robot", "kind": "robot"}
    agents: list[dict[str, Any]] = [
        robot | ({"robot_type": known.robot_type, "radius": known.robot_radius} if known else {}),
        *({"agent": str(index + 1), "kind": "person", "radius": PERSON_RADIUS} for index in range(count)),
    ]
    return to_scene(
        source.path,
        rows,
        {"format": "bi3", "experiment": number, "trial": source.path.stem},
        pl.DataFrame(agents).filter(pl.col("agent").is_in(rows["agent"].unique().to_list())),
        start_ns=int(Decimal(repr(first)) * 10**9),
        workspace=known.workspace if known else None,
        counted_in="cycles",
        site=site,
        condition=CONDITIONS.get(source.path.stem.lower()),
        split=known.split(number) if known and number else None,
        places=known.places if known else {},
        left_out=left_out,
    )


def _experiment(path: Path) -> tuple[str | None, int | None]:
    found = re.fullmatch(rf"({'|'.join(SITES)})(\d+)", path.parent.resolve().name.lower())
    return (found[1], int(found[2])) if found else (None, None)


def _stamped(cycles: list[LoggedCycle]) -> tuple[list[int], list[float]]:
    """The cycles that have a time, by number, and those times.

    The study's exporter starts its wall-clock times with an extra 0, so each lies one cycle late.
    """
    stamps = [cycle.time for cycle in cycles]
    if max(stamps, default=0) < WALL_CLOCK:
        return list(range(len(cycles))), stamps
    timed = {number: stamp for number, stamp in enumerate(stamps[stamps[0] == 0 :]) if stamp != 0}
    return list(timed), list(timed.values())


def _robot(cycles: list[LoggedCycle], time: Floats) -> pl.DataFrame:
    states = _floats((cycle.robot_state for cycle in cycles), 3)
    ahead = _predictions([cycle.robot_prediction for cycle in cycles], 1)
    goals = _floats((cycle.robot_goal or NOWHERE[:2] for cycle in cycles), 2)
    return _track("robot", time, states, ahead[0]).with_columns(
        goal_x=pl.Series(goals[:, 0], nan_to_null=True),
        goal_y=pl.Series(goals[:, 1], nan_to_null=True),
        turning=pl.Series([cycle.turning for cycle in cycles], dtype=pl.Boolean),
    )


def _floats(rows: Iterable[Sequence[float]], width: int) -> Floats:
    return np.fromiter(chain.from_iterable(rows), float).reshape(-1, width)


def _predictions(logged: Sequence[Any], agents: int) -> list[pl.Series | None]:
    """Each agent's predictions, (cycles, steps, 2). Other shapes are placeholders, or not 0.4 s apart."""
    if not any(logged):
        return [None] * agents
    ahead = np.full((agents, len(logged), STEPS, 2), np.nan)
    for cycle, nested in enumerate(logged):
        try:
            values = np.array(nested, float)
        except (ValueError, TypeError, OverflowError):  # ragged, or no numbers
            continue
        if values.shape == (1, 1, STEPS, agents, 2):
            ahead[:, cycle] = values[0, 0].swapaxes(0, 1)
    is_set = np.abs(ahead).max(axis=(2, 3)) < UNSET
    return [
        pl.select(pl.when(pl.Series(known)).then(pl.Series(own))).to_series()
        for known, own in zip(is_set, ahead, strict=True)
    ]


def _track(agent: str, time: Floats, states: Floats, ahead: pl.Series | None) -> pl.DataFrame:
    lost = (states[:, :2] == LOST).all(axis=1) | ~np.isfinite(states[:, :2]).all(axis=1)
    x, y, yaw = np.where(lost, np.nan, states.T)
    return pl.DataFrame({"time": time, "x": x, "y": y, "yaw": yaw}, nan_to_null=True).with_columns(
        agent=pl.lit(agent), prediction=pl.lit(ahead, pl.Array(pl.Float64, (STEPS, 2)))
    )
