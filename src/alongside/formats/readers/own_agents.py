"""Who the rows of a user's own table belong to, and what kind of agent each is."""

from pathlib import Path

import polars as pl

from alongside.errors import AlongsideError
from alongside.files.columns import TEXT
from alongside.formats.common.labels import agent_labels, label_runs
from alongside.formats.common.names import PEOPLE, THINGS
from alongside.formats.common.rows import robots_beside, without_lost

LABELS = ("kind", "response", "group", "robot_type", "response_origin", "group_origin")
ONLY_MENTIONS_A_ROBOT = r"(^|[^a-z])(no|non|not|with|without)[^a-z]*(a |the )?robot|robotics"


def with_agents(path: Path, rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame, dict[str, int]]:
    """The positions without what is the same for all of an agent's, the agents, and the count of the lost."""
    robot = rows.clear()
    if "robot_x" in rows and "robot_y" in rows:
        robot = robots_beside(rows, pl.lit("robot"))
        rows = rows.drop("robot_x", "robot_y", "robot_yaw", strict=False)
    rows, lost = without_lost(rows)
    rows = _with_ids(path, rows)
    labels = [name for name in LABELS if name in rows]
    agents = agent_labels(path, label_runs(rows, *labels))
    rows = rows.drop(labels)
    if len(robot):
        rows = pl.concat([rows, robot], how="diagonal")
        types = agents["robot_type"].drop_nulls().unique().to_list() if "robot_type" in agents else []
        added = pl.DataFrame({"agent": "robot", "robot_type": types[0] if len(types) == 1 else None})
        agents = pl.concat([agents, added], how="diagonal_relaxed")
    return rows, _with_kinds(agents), lost


def _with_ids(path: Path, rows: pl.DataFrame) -> pl.DataFrame:
    """Where 7.0 is 7. A table without ids is one agent's."""
    if "agent" not in rows:
        if 2 * rows["time"].is_duplicated().sum() > len(rows):
            raise AlongsideError(
                f"{path} has several rows per time. Say whose they are: --columns agent=NAME."
            )
        rows = rows.with_columns(agent=pl.lit(path.stem))
    ids = [
        name
        for name in ("agent", "group")
        if name in rows and rows[name][:100].str.contains(r"[.,]0+$").any()
    ]
    return rows.with_columns(pl.col(ids).str.replace(r"^(-?\d+)[.,]0+$", "${1}"))


def _with_kinds(agents: pl.DataFrame) -> pl.DataFrame:
    """Where the table calls nobody a person, classes other than robots and things are people's roles."""
    given = agents["kind"] if "kind" in agents else pl.repeat(None, len(agents), dtype=TEXT, eager=True)
    word = given.str.to_lowercase()
    called = word.fill_null(agents["agent"].str.to_lowercase())
    is_robot = called.str.contains("robot") & ~called.str.contains(ONLY_MENTIONS_A_ROBOT)
    is_other = word.is_in(THINGS) | (~word.is_in(PEOPLE) & word.is_in(PEOPLE).any())
    kind = (
        pl.when(is_robot)
        .then(pl.lit("robot"))
        .when(is_other)
        .then(pl.lit("other"))
        .otherwise(pl.lit("person"))
    )
    agents = agents.with_columns(kind=kind)
    return agents if (word == agents["kind"]).all() else agents.with_columns(given.alias("class"))
