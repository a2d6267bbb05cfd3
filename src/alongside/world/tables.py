"""Checking and ordering the two tables of a scene."""

import math

import numpy as np
import polars as pl

from alongside.errors import AlongsideError
from alongside.world.arrays import Ints
from alongside.world.robot import RESPONSES

KINDS = ("person", "robot", "other")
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
ONLY_A_PERSON = {
    name: pl.lit("person" if name == "kind" else None, kind) for name, kind in list(AGENT_COLUMNS.items())[1:]
}
NO_AGENTS = pl.DataFrame(schema=AGENT_COLUMNS)
_goal, _radius = pl.col("goal"), pl.col("radius")
PROBLEMS = {
    "has no name": pl.col("agent").is_null(),
    "is listed twice, or has two kinds": pl.col("agent").is_duplicated()
    | (pl.col("kind") != pl.col("seen as")),
    f"has a kind other than {', '.join(KINDS)}": ~pl.col("kind").is_in(KINDS),
    f"has a response other than {', '.join(RESPONSES)}": ~pl.col("response").is_in(RESPONSES),
    "has a goal that is not a finite (x, y); null means none": (_goal.list.len() != 2)
    | (_goal.list.eval(pl.element().is_finite()).list.sum() != 2),
    "has a radius that is negative or not finite; null means unknown": (_radius < 0) | ~_radius.is_finite(),
}


class RepeatedTimeError(AlongsideError):
    """`rows` lets a reader name the two places in its file."""

    def __init__(self, message: str, rows: tuple[int, int] = (0, 0)) -> None:
        super().__init__(message)
        self.rows = rows


def checked(tracks: pl.DataFrame, agents: pl.DataFrame | None) -> tuple[pl.DataFrame, pl.DataFrame, Ints]:
    """The points in order, without agent and kind; the agents in order; and how many points each has."""
    tracks = _checked_tracks(tracks)
    ids, codes = factorised(tracks["agent"])  # so that only the distinct ids become text
    names = as_names(ids).rename("agent")
    if agents is None and "kind" not in tracks.columns:
        agents = names.sort().to_frame().with_columns(**ONLY_A_PERSON)
    else:
        agents = _checked_agents(agents, _kinds_seen(tracks, names))

    places = agents["agent"].search_sorted(names).to_numpy().astype(np.min_scalar_type(len(agents)))
    counts = np.zeros(len(agents), np.int64)
    counts[places], codes = np.bincount(codes, minlength=len(ids)), places[codes]
    points = pl.DataFrame([column for column in tracks if column.name not in ("agent", "kind")])
    return _in_order(points, codes, counts, agents["agent"]), agents, counts


def factorised(ids: pl.Series) -> tuple[pl.Series, Ints]:
    """The distinct ids, and each one's place among them."""
    if len(ids) and ids.to_physical().dtype.is_integer():
        numbers = ids.to_physical().to_numpy()
        lowest, span = numbers.min(), int(numbers.max()) - int(numbers.min()) + 1
        if span <= 4 * len(ids):  # near enough together to index an array, which beats hashing
            offsets, rows = np.subtract(numbers, lowest, dtype=np.intp), np.full(span, -1)
            rows[offsets] = np.arange(len(ids), dtype=np.int32)
            return ids.gather(rows[rows >= 0]), (np.cumsum(rows >= 0, dtype=np.int32) - 1)[offsets]
    lengths, values = ids.rle().struct.unnest()
    distinct = values.unique()
    places = values.replace_strict(distinct, np.arange(len(distinct)), return_dtype=pl.Int32)
    return distinct, places.cast(pl.Int32).to_numpy().repeat(lengths.to_numpy())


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
    if len(_stalls(ordered := points[order], counts)):
        del ordered
        order = points.select(pl.arg_sort_by(pl.Series(codes), "time", maintain_order=True)).to_series()
        for place in _stalls(ordered := points[order], counts)[:1].tolist():
            first, second = order[place - 1], order[place]
            raise RepeatedTimeError(
                f"Agent {names[int(codes[first])]!r} has two positions at {points['time'][first]} s. "
                "Remove one, or give it another id.",
                (first, second),
            )
    return ordered


def _stalls(points: pl.DataFrame, counts: Ints) -> Ints:
    """The rows that are no later than the agent's row before."""
    times = points["time"].to_numpy()
    stalls = np.ones(len(times) + 1, np.bool_)
    stalls[1:-1] = times[1:] <= times[:-1]
    stalls[counts.cumsum()] = stalls[0] = False
    return np.flatnonzero(stalls)


def _kinds_seen(tracks: pl.DataFrame, names: pl.Series) -> pl.DataFrame:
    """Each agent of the tracks, once for every kind that they give it."""
    if "kind" not in tracks.columns:
        return pl.DataFrame([names, names.clear(len(names)).rename("seen as")])
    seen = tracks.select("agent", pl.col("kind").alias("seen as")).unique()
    seen = seen.filter(pl.col("seen as").is_not_null() | pl.col("agent").is_unique())
    return seen.with_columns(as_names(seen["agent"]))


def _checked_agents(agents: pl.DataFrame | None, seen: pl.DataFrame) -> pl.DataFrame:
    given = _typed("agents", NO_AGENTS if agents is None else agents, ("agent",), dict(AGENT_COLUMNS))
    merged = (
        pl.concat([NO_AGENTS.lazy(), given.lazy()], how="diagonal")
        .join(seen.lazy(), on="agent", how="full", coalesce=True)
        .with_columns(kind=pl.coalesce("kind", "seen as", pl.lit("person")))
        .with_columns(**PROBLEMS)
        .sort("agent")
        .collect(engine="in-memory", optimizations=pl.QueryOptFlags.none())
    )
    for problem in PROBLEMS:
        if merged[problem].any():
            raise AlongsideError(f"Agent {merged.filter(pl.col(problem))['agent'][0]!r} {problem}.")
    return merged[:, : -len(PROBLEMS) - 1]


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
