"""Checking and ordering the two tables of a scene."""

import math

import numpy as np
import polars as pl

from alongside.errors import AlongsideError
from alongside.files.distinct import distinct, factorised
from alongside.world.arrays import Ints
from alongside.world.categories import KINDS, RESPONSES

AGENT_COLUMNS = pl.Schema(
    {
        "agent": pl.String(),
        "kind": pl.String(),
        "response": pl.String(),
        "group": pl.String(),
        "robot_type": pl.String(),
        "goal": pl.List(pl.Float64),  # x, y
        "radius": pl.Float64(),
    }
)
NO_AGENTS = pl.DataFrame(schema=AGENT_COLUMNS)
UNKNOWN_AGENT = NO_AGENTS.clear(1)  # one row of nulls


class RepeatedTimeError(AlongsideError):
    """`rows` lets a reader name the two places in its file."""

    def __init__(self, message: str, rows: tuple[int, int] = (0, 0)) -> None:
        super().__init__(message)
        self.rows = rows


def checked(tracks: pl.DataFrame, agents: pl.DataFrame | None) -> tuple[pl.DataFrame, pl.DataFrame, Ints]:
    """The points in order, without agent and kind; the agents in order; and how many points each has."""
    tracks = _checked_tracks(tracks)
    ids, codes = factorised(tracks["agent"])  # so that only the distinct ids become text
    names = as_names(ids).to_list()
    agents = _checked_agents(agents, names, _kinds_in_tracks(tracks, names, codes))
    _check_labels(agents)

    row_of = {name: row for row, name in enumerate(agents["agent"].to_list())}
    rows = np.array([row_of[name] for name in names], np.min_scalar_type(len(agents)))
    counts = np.zeros(len(agents), np.int64)
    counts[rows], codes = np.bincount(codes, minlength=len(ids)), rows[codes]
    points = pl.DataFrame([column for column in tracks if column.name not in ("agent", "kind")])
    return _in_order(points, codes, counts, agents["agent"]), agents, counts


def as_names(ids: pl.Series) -> pl.Series:
    """Ids as text, where 7.0 is "7"."""
    whole = ids.dtype.is_float() and ((ids % 1 == 0) & (ids.abs() < 2**53)).all()
    return (ids.cast(pl.Int64) if whole else ids).cast(pl.String)


def _checked_tracks(tracks: pl.DataFrame) -> pl.DataFrame:
    numbers = dict.fromkeys(("time", "x", "y", "yaw"), pl.Float64())
    tracks = _typed("tracks", tracks, ("agent", "time", "x", "y"), numbers | {"kind": pl.String()})
    if not (tracks["agent"].dtype.is_numeric() or tracks["agent"].dtype == pl.Categorical):
        tracks = _typed("tracks", tracks, (), {"agent": pl.String()})
    if tracks["agent"].has_nulls() or not all(_is_finite(tracks[name]) for name in ("time", "x", "y")):
        whole = pl.all_horizontal(pl.col("time", "x", "y").is_finite(), pl.col("agent").is_not_null())
        row = tracks.select(whole.ne_missing(True).arg_true())[0, 0]
        raise AlongsideError(f"Row {row} of tracks lacks an agent or a finite time, x and y.")
    # Null is the one way to say that a yaw is unknown.
    if "yaw" in tracks.columns and not math.isfinite(tracks["yaw"].sum()):
        tracks = tracks.with_columns(pl.when(pl.col("yaw").is_finite()).then("yaw"))
    return tracks


def _is_finite(values: pl.Series) -> bool:
    return not values.has_nulls() and (math.isfinite(values.sum()) or values.is_finite().all())


def _in_order(points: pl.DataFrame, codes: Ints, counts: Ints, names: pl.Series) -> pl.DataFrame:
    """Most files are in order of time within each agent, so one stable pass by agent is tried first."""
    order = pl.Series(codes.argsort(kind="stable").astype(np.uint32))
    if len(_rows_out_of_order(ordered := points[order], counts)):
        del ordered
        order = points.select(pl.arg_sort_by(pl.Series(codes), "time", maintain_order=True)).to_series()
        for place in _rows_out_of_order(ordered := points[order], counts)[:1].tolist():
            first, second = order[place - 1], order[place]
            raise RepeatedTimeError(
                f"Agent {names[int(codes[first])]!r} has two positions at {points['time'][first]} s. "
                "Remove one, or give it another id.",
                (first, second),
            )
    return ordered


def _rows_out_of_order(points: pl.DataFrame, counts: Ints) -> Ints:
    """The rows that are no later than the agent's row before."""
    times = points["time"].to_numpy()
    is_wrong = np.ones(len(times) + 1, np.bool_)
    is_wrong[1:-1] = times[1:] <= times[:-1]
    is_wrong[counts.cumsum()] = is_wrong[0] = False
    return np.flatnonzero(is_wrong)


def _kinds_in_tracks(tracks: pl.DataFrame, names: list[str], codes: Ints) -> list[tuple[str, str]]:
    """Each agent's name, with every kind that its rows give it. `codes` has each row's index in `names`."""
    pairs = list[tuple[str, str]]()
    for kind in distinct(tracks["kind"]) if "kind" in tracks.columns else ():
        if kind is not None:
            is_of_kind = np.zeros(len(names), np.bool_)
            is_of_kind[codes[tracks["kind"].eq_missing(kind).to_numpy()]] = True
            pairs += [(names[code], kind) for code in np.flatnonzero(is_of_kind).tolist()]
            if kind not in KINDS:  # it is refused, so a column of any text need not be gone through
                break
    return pairs


def _checked_agents(
    agents: pl.DataFrame | None, names: list[str], kinds_in_tracks: list[tuple[str, str]]
) -> pl.DataFrame:
    """One row for each agent that is listed or has a track, by name, with every usual column."""
    given = NO_AGENTS if agents is None else _typed("agents", agents, ("agent",), dict(AGENT_COLUMNS))
    listed = given["agent"].to_list()
    row_of = {name: row for row, name in enumerate(listed)}
    if None in row_of:
        raise AlongsideError("Agent None has no name.")
    for name in (name for row, name in enumerate(listed) if row_of[name] != row):
        raise AlongsideError(f"Agent {name!r} is listed twice.")
    stated = zip(listed, given["kind"].to_list(), strict=True) if "kind" in given.columns else ()
    kinds = {name: kind for name, kind in stated if kind is not None}
    for name, kind in kinds_in_tracks:
        if kinds.setdefault(name, kind) != kind:
            raise AlongsideError(f"Agent {name!r} has two kinds.")

    everyone = sorted({*names, *listed})
    columns = UNKNOWN_AGENT[pl.Series(np.zeros(len(everyone), np.uint32))].to_dict()
    if agents is not None:
        rows = pl.Series([row_of.get(name) for name in everyone], dtype=pl.UInt32)
        columns |= (given if listed == everyone else given.select(pl.all().gather(rows))).to_dict()
    columns["agent"] = pl.Series(everyone, dtype=pl.String)
    columns["kind"] = pl.Series([kinds.get(name, "person") for name in everyone], dtype=pl.String)
    return pl.DataFrame(columns)


def _check_labels(agents: pl.DataFrame) -> None:
    def refuse(is_wrong: pl.Series, problem: str) -> None:
        if is_wrong.any():
            raise AlongsideError(f"Agent {agents['agent'].filter(is_wrong)[0]!r} has {problem}.")

    for name, known in (("kind", KINDS), ("response", RESPONSES)):
        for word in (word for word in distinct(agents[name]) if word not in (None, *known)):
            refuse(agents[name] == word, f"a {name} other than {', '.join(known)}")
    if (goal := agents["goal"]).null_count() < len(agents):
        is_wrong = (goal.list.len() != 2) | (goal.list.eval(pl.element().is_finite()).list.sum() != 2)
        refuse(is_wrong, "a goal that is not a finite (x, y); null means none")
    if (radius := agents["radius"]).null_count() < len(agents):
        refuse(
            (radius < 0) | ~radius.is_finite(), "a radius that is negative or not finite; null means unknown"
        )


def _typed(
    name: str, table: pl.DataFrame, required: tuple[str, ...], types: dict[str, pl.DataType]
) -> pl.DataFrame:
    if not isinstance(table, pl.DataFrame) or not set(required) <= set(table.columns):
        raise AlongsideError(f"{name} must be a Polars frame with the columns {', '.join(required)}.")
    schema = table.schema
    changes = {column: kind for column, kind in types.items() if schema.get(column, kind) != kind}
    for column, kind in changes.items():
        if schema[column].is_temporal():  # a cast would turn it into microseconds
            raise AlongsideError(f"{name}: {column} must be {kind}. Give times as seconds from start_ns.")
    try:
        cast = [
            as_names(table[column]) if column in ("agent", "group") else table[column].cast(kind)
            for column, kind in changes.items()
        ]
        return table.with_columns(cast) if cast else table
    except pl.exceptions.PolarsError as error:
        raise AlongsideError(f"{name} has a column of the wrong type: {error}") from error
