"""Checking and ordering the two tables of a scene."""

import numpy as np
import polars as pl

from alongside.errors import AlongsideError
from alongside.world.arrays import Ints

KINDS = ("person", "robot", "other")
RESPONSES = ("avoidance", "neutral", "attraction")  # to a robot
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


class RepeatedTimeError(AlongsideError):
    """`rows` lets a reader name the two places in its file."""

    def __init__(self, message: str, rows: tuple[int, int] = (0, 0)) -> None:
        super().__init__(message)
        self.rows = rows


def checked(tracks: pl.DataFrame, agents: pl.DataFrame | None) -> tuple[pl.DataFrame, pl.DataFrame, Ints]:
    """The points in order, without agent and kind; the agents in order; and how many points each has."""
    tracks = _checked_tracks(tracks)
    # Ids are looked up once per run of equal ones, and only the distinct ones become text.
    runs = tracks["agent"].rle().struct.unnest()
    ids = runs["value"].unique()
    seen = pl.DataFrame({"agent": as_names(ids)}).with_columns(
        pl.lit(None, pl.String).alias("kind in tracks")
    )
    if "kind" in tracks.columns:
        seen = tracks.select("agent", pl.col("kind").alias("kind in tracks")).unique()
        seen = seen.with_columns(as_names(seen["agent"]))
    agents = _checked_agents(agents, seen)

    places = agents["agent"].search_sorted(as_names(ids))
    codes = runs["value"].replace_strict(ids, places).to_numpy() if len(ids) else np.empty(0, np.intp)
    counts = np.bincount(codes, runs["len"].to_numpy(), len(agents)).astype(np.int64)
    codes = codes.astype(np.min_scalar_type(len(agents))).repeat(runs["len"].to_numpy())
    points = tracks.drop("agent", "kind", strict=False)
    return _in_order(points, codes, counts, agents["agent"]), agents, counts


def as_names(ids: pl.Series) -> pl.Series:
    """Ids as text, where 7.0 is "7"."""
    whole = ids.dtype.is_float() and ((ids % 1 == 0) & (ids.abs() < 2**53)).all()
    return (ids.cast(pl.Int64) if whole else ids).cast(pl.String)


def _checked_tracks(tracks: pl.DataFrame) -> pl.DataFrame:
    numbers = dict.fromkeys(("time", "x", "y", "yaw"), pl.Float64())
    tracks = _typed("tracks", tracks, ("agent", "time", "x", "y"), numbers | {"kind": pl.String()})
    if not (tracks.schema["agent"].is_numeric() or tracks.schema["agent"] == pl.Categorical):
        tracks = _typed("tracks", tracks, (), {"agent": pl.String()})
    whole = pl.all_horizontal(pl.col("time", "x", "y").is_finite(), pl.col("agent").is_not_null())
    if len(broken := tracks.select(whole.ne_missing(True).arg_true()).to_series()):
        raise AlongsideError(f"Row {broken[0]} of tracks lacks an agent or a finite time, x and y.")
    if "yaw" in tracks.columns:  # null is the one way to say that it is unknown
        tracks = tracks.with_columns(pl.when(pl.col("yaw").is_finite()).then("yaw"))
    return tracks


def _in_order(points: pl.DataFrame, codes: Ints, counts: Ints, names: pl.Series) -> pl.DataFrame:
    """Most files are in order of time within each agent, so one stable pass by agent is tried first."""
    ends = counts.cumsum()

    def stalls(order: pl.Series) -> Ints:
        times = points["time"].gather(order).to_numpy()
        return np.setdiff1d(np.flatnonzero(times[1:] <= times[:-1]) + 1, ends)

    order = pl.Series(codes.argsort(kind="stable")).cast(pl.get_index_type())
    if len(stalls(order)):
        order = points.select(pl.arg_sort_by(pl.Series(codes), "time", maintain_order=True)).to_series()
        for place in stalls(order)[:1].tolist():
            first, second = order[place - 1], order[place]
            raise RepeatedTimeError(
                f"Agent {names[int(codes[first])]!r} has two positions at {points['time'][first]} s. "
                "Remove one, or give it another id.",
                (first, second),
            )
    return points[order]


def _checked_agents(agents: pl.DataFrame | None, seen: pl.DataFrame) -> pl.DataFrame:
    seen = seen.filter(pl.col("kind in tracks").is_not_null() | pl.col("agent").is_unique())
    given = pl.DataFrame(schema=AGENT_COLUMNS) if agents is None else agents
    if isinstance(given, pl.DataFrame):
        floats = given.select(
            pl.selectors.by_name("agent", "group", require_all=False) & pl.selectors.float()
        )
        given = given.with_columns(map(as_names, floats))
    merged = (
        pl.concat(
            [pl.DataFrame(schema=AGENT_COLUMNS), _typed("agents", given, ("agent",), dict(AGENT_COLUMNS))],
            how="diagonal",
        )
        .join(seen, on="agent", how="full", coalesce=True)
        .with_columns(kind=pl.coalesce("kind", "kind in tracks", pl.lit("person")))
    )
    finite_parts = pl.col("goal").list.eval(pl.element().is_finite()).list.sum()
    problems = {
        "has no name": pl.col("agent").is_null(),
        "is listed twice, or has two kinds": pl.col("agent").is_duplicated()
        | (pl.col("kind") != pl.col("kind in tracks")),
        f"has a kind other than {', '.join(KINDS)}": ~pl.col("kind").is_in(KINDS),
        f"has a response other than {', '.join(RESPONSES)}": ~pl.col("response").is_in(RESPONSES),
        "has a goal that is not a finite (x, y); null means none": (pl.col("goal").list.len() != 2)
        | (finite_parts != 2),
        "has a radius that is negative or not finite; null means unknown": (pl.col("radius") < 0)
        | ~pl.col("radius").is_finite(),
    }
    for found in merged.select(**problems):
        if found.any():
            raise AlongsideError(f"Agent {merged['agent'].filter(found)[0]!r} {found.name}.")
    return merged.drop("kind in tracks").sort("agent")


def _typed(
    name: str, table: pl.DataFrame, required: tuple[str, ...], types: dict[str, pl.DataType]
) -> pl.DataFrame:
    if not isinstance(table, pl.DataFrame) or not set(required) <= set(table.columns):
        raise AlongsideError(f"{name} must be a Polars frame with the columns {', '.join(required)}.")
    changes = {column: kind for column, kind in types.items() if table.schema.get(column, kind) != kind}
    for column, kind in changes.items():
        if table.schema[column].is_temporal():  # a cast would turn it into microseconds
            raise AlongsideError(f"{name}: {column} must be {kind}. Give times as seconds from start_ns.")
    try:
        return table.with_columns(table[column].cast(kind) for column, kind in changes.items())
    except pl.exceptions.PolarsError as error:
        raise AlongsideError(f"{name} has a column of the wrong type: {error}") from error
