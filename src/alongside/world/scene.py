"""The one trajectory type: a dataset, a simulation and a robot's log are all a `Scene`."""

import json
from dataclasses import dataclass
from typing import Any

import polars as pl
from pydantic import BaseModel, ConfigDict, field_validator
from pydantic_core import to_jsonable_python

from alongside.checks import check_count
from alongside.errors import AlongsideError
from alongside.world.workspace import Workspace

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


class Step(BaseModel):
    """One thing that was done to make a scene."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    arguments: dict[str, Any] = {}

    @field_validator("arguments")
    @classmethod
    def _as_stored(cls, arguments: dict[str, Any]) -> Any:
        """Plain JSON values from the start, so that a step is equal to its stored copy."""

        def plain(value: Any) -> Any:
            return value.tolist() if hasattr(value, "tolist") else to_jsonable_python(value)

        return json.loads(json.dumps(arguments, default=plain))


class Meta(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    source: str | None = None
    site: str | None = None
    condition: str | None = None
    steps: tuple[Step, ...] = ()


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Scene:
    """Who was where, when. In metres, seconds and radians.

    `tracks` needs time, agent, x and y, and may have kind, yaw and columns of your own. It comes out sorted
    by agent and time. `agents` needs agent; it comes out with one row for each, and every usual column.
    """

    tracks: pl.DataFrame
    agents: pl.DataFrame
    start_ns: int  # the instant at which `time` is 0; Unix time where the source has a clock
    meta: Meta
    workspace: Workspace | None

    def __init__(
        self,
        tracks: pl.DataFrame,
        agents: pl.DataFrame | None = None,
        *,
        start_ns: int = 0,
        meta: Meta | None = None,
        workspace: Workspace | None = None,
    ) -> None:
        check_count("start_ns", start_ns, -(2**63), 2**63 - 1)
        for name, value, wanted in (("meta", meta, Meta), ("workspace", workspace, Workspace)):
            if value is not None and not isinstance(value, wanted):
                raise AlongsideError(f"{name} must be a {wanted.__name__}, not a {type(value).__name__}.")
        tracks = _checked_tracks(tracks)
        agents = _checked_agents(agents, tracks)
        tracks = tracks.drop("kind", strict=False).join(
            agents.select("agent", "kind"), on="agent", how="left", maintain_order="left"
        )
        first = ["time", "agent", "kind", "x", "y"]
        tracks = tracks.select(*first, *(name for name in tracks.columns if name not in first))
        self.__dict__.update(
            tracks=tracks, agents=agents, start_ns=int(start_ns), meta=meta or Meta(), workspace=workspace
        )

    def __repr__(self) -> str:
        return f"<Scene of {len(self.agents)} agents and {len(self.tracks)} points from {self.meta.source}>"


def _checked_tracks(tracks: pl.DataFrame) -> pl.DataFrame:
    numbers = {name: pl.Float64() for name in ("time", "x", "y")}
    optional = {"kind": pl.String(), "yaw": pl.Float64()}
    tracks = _typed("tracks", tracks, {"agent": pl.String(), **numbers}, optional)
    whole = pl.all_horizontal(pl.col(*numbers).is_finite().fill_null(False), pl.col("agent").is_not_null())
    broken = tracks.with_row_index("row number").filter(~whole)
    if len(broken):
        raise AlongsideError(
            f"Row {broken['row number'][0]} of tracks lacks an agent or a finite time, x and y."
        )
    if "yaw" in tracks.columns:  # null is the one way to say that it is unknown
        tracks = tracks.with_columns(pl.when(pl.col("yaw").is_finite()).then("yaw"))
    tracks = tracks.sort("agent", "time")
    repeated = tracks.filter((pl.col("agent") == pl.col("agent").shift()) & (pl.col("time").diff() == 0))
    if len(repeated):
        agent, time = repeated.select("agent", "time").row(0)
        raise AlongsideError(
            f"Agent {agent!r} has two positions at {time} s. Remove one, or give it another id."
        )
    return tracks


def _checked_agents(agents: pl.DataFrame | None, tracks: pl.DataFrame) -> pl.DataFrame:
    in_tracks = pl.col("kind") if "kind" in tracks.columns else pl.lit(None, pl.String)
    seen = tracks.select("agent", in_tracks.alias("kind in tracks")).unique()
    seen = seen.filter(pl.col("kind in tracks").is_not_null() | pl.col("agent").is_unique())
    given = pl.DataFrame(schema=AGENT_COLUMNS) if agents is None else agents
    given = _typed("agents", given, {"agent": pl.String()}, dict(AGENT_COLUMNS))
    merged = (
        pl.concat([pl.DataFrame(schema=AGENT_COLUMNS), given], how="diagonal")
        .join(seen, on="agent", how="full", coalesce=True)
        .with_columns(kind=pl.coalesce("kind", "kind in tracks", pl.lit("person")))
    )
    finite_parts = pl.col("goal").list.eval(pl.element().is_finite()).list.sum()
    problems = {
        "has no name": pl.col("agent").is_null(),
        "is listed twice, or has two kinds": pl.col("agent").is_duplicated()
        | (pl.col("kind") != pl.col("kind in tracks")),
        f"has a kind other than {', '.join(KINDS)}": ~pl.col("kind").is_in(KINDS),
        "has a goal that is not a finite (x, y); null means none": (pl.col("goal").list.len() != 2)
        | (finite_parts != 2),
        "has a radius that is negative or not finite; null means unknown": (pl.col("radius") < 0)
        | ~pl.col("radius").is_finite(),
    }
    for problem, condition in problems.items():
        if len(wrong := merged.filter(condition)):
            raise AlongsideError(f"Agent {wrong['agent'][0]!r} {problem}.")
    return merged.drop("kind in tracks").sort("agent")


def _typed(
    name: str, table: pl.DataFrame, required: dict[str, pl.DataType], optional: dict[str, pl.DataType]
) -> pl.DataFrame:
    if not isinstance(table, pl.DataFrame) or not set(required) <= set(table.columns):
        raise AlongsideError(f"{name} must be a Polars frame with the columns {', '.join(required)}.")
    types = {column: kind for column, kind in (required | optional).items() if column in table.columns}
    for column, kind in types.items():
        if table.schema[column].is_temporal():  # a cast would turn it into microseconds
            raise AlongsideError(f"{name}: {column} must be {kind}. Give times as seconds from start_ns.")
    for column in types.keys() & {"agent", "group"}:
        ids = table[column]
        if ids.dtype.is_float() and ((ids % 1 == 0) & (ids.abs() < 2**53)).all():  # 7.0 is agent "7"
            table = table.with_columns(ids.cast(pl.Int64))
    try:
        return table.with_columns(pl.col(column).cast(kind) for column, kind in types.items())
    except pl.exceptions.PolarsError as error:
        raise AlongsideError(f"{name} has a column of the wrong type: {error}") from error
