"""Who the rows of a user's own table belong to, and what kind of agent each is."""

import re
from pathlib import Path

import polars as pl

from alongside.errors import AlongsideError
from alongside.files.cells import NO_NUMBER
from alongside.files.columns import NUMBER, TEXT
from alongside.files.distinct import distinct
from alongside.formats.common.kinds import kinds_of, names_a_robot
from alongside.formats.common.labels import agent_labels, count_labels
from alongside.formats.common.rows import JITTER, NO_ID, is_discontinuity, robot_rows, without_lost

LABELS = ("kind", "response", "group", "robot_type", "response_origin", "group_origin")
ZIGZAG_ROWS = 2000


def with_agents(
    path: Path, rows: pl.DataFrame, usual_kind: str | None = None
) -> tuple[pl.DataFrame, pl.DataFrame, dict[str, int]]:
    """Split `rows` into the tracks and the table of agents. Also returns the counts of rows left out."""
    robot = rows.clear()
    if "robot_x" in rows and "robot_y" in rows:
        robot = robot_rows(rows, pl.lit("robot"))
        rows, usual_kind = rows.drop("robot_x", "robot_y", "robot_yaw", strict=False), None
    placed, left_out = without_lost(rows)
    rows = _with_ids(path, placed)
    left_out[NO_ID] = len(placed) - len(rows)
    if labels := [name for name in LABELS if name in rows]:
        rows, agents = rows.drop(labels), agent_labels(path, count_labels(rows, *labels))
    else:
        agents = pl.Series("agent", distinct(rows["agent"]), TEXT).to_frame()
    if len(robot):
        rows = pl.concat([rows, robot], how="diagonal")
        types = agents["robot_type"].drop_nulls().unique().to_list() if "robot_type" in agents else []
        added = pl.DataFrame({"agent": "robot", "robot_type": types[0] if len(types) == 1 else None})
        agents = pl.concat([agents, added], how="diagonal_relaxed")
    return rows, _with_kinds(agents, usual_kind or "person"), left_out


def refuse_hidden_ids(path: Path, rows: pl.DataFrame, others: list[str]) -> None:
    """A table without ids is one agent's, unless it jumps just where one of `others` changes."""
    rows = rows.sort("time", maintain_order=True)
    breaks = rows.select(is_discontinuity(speed=3.0)).to_series()[1:]
    if not breaks.any():  # then only a zigzag can tell, and the first rows show it
        rows, breaks = rows[: ZIGZAG_ROWS + 1], breaks[:ZIGZAG_ROWS]
    for name in (name for name in others if not rows[name].dtype.is_nested()):
        changes = rows[name].ne_missing(rows[name].shift())[1:]
        is_label = 1 < rows[name].n_unique() <= len(rows) / 2 and not rows[name].has_nulls()
        is_id = not rows[name].dtype.is_float() or (rows[name] % 1 == 0).all()
        breaks_there = _mostly(breaks.filter(changes)) and not _mostly(breaks.filter(~changes))
        if is_label and is_id and (breaks_there or _zigzags(rows, name)):
            raise AlongsideError(
                f"{path} has no column of ids, but the track breaks where {name} changes. If that column "
                f"says who is who, give --columns agent={name}. If it is all one agent, --columns agent=_."
            )


def _zigzags(rows: pl.DataFrame, name: str) -> bool:
    """Whether the track goes to and fro between people side by side, whom the column `name` tells apart.

    Splitting by that column then makes the steps far shorter. Splitting one true track makes them longer.
    """
    step = (pl.col("x").diff() ** 2 + pl.col("y").diff() ** 2).sqrt()
    together, apart = rows.select(a=step.mean(), b=step.over(name).mean()).row(0)
    return bool(together > max(1.5 * apart, JITTER) and rows[name].n_unique() <= len(rows) / 10)


def _mostly(values: pl.Series) -> bool:
    return 2 * values.sum() > len(values)


def _with_ids(path: Path, rows: pl.DataFrame) -> pl.DataFrame:
    """Make the id 7.0 into 7. Among numbers, NA means no id; among names, it is someone's initials."""
    if "agent" not in rows:
        if 2 * rows["time"].is_duplicated().sum() > len(rows):
            raise AlongsideError(
                f"{path} has several rows per time. Say whose they are: --columns agent=NAME."
            )
        rows = rows.with_columns(agent=pl.lit(path.stem))
    for name in (name for name in ("agent", "group") if name in rows):
        if any(re.search(r"[.,]0+$", one or "") for one in distinct(rows[name][:100])):
            rows = rows.with_columns(pl.col(name).str.replace(r"^(-?\d+)[.,]0+$", "${1}"))
    names = distinct(rows["agent"])
    given = [name for name in names if name not in NO_NUMBER]
    if 0 < len(given) < len(names) and not pl.Series(given).cast(NUMBER, strict=False).has_nulls():
        return rows.filter(~pl.col("agent").is_in(NO_NUMBER))
    return rows


def _with_kinds(agents: pl.DataFrame, usual_kind: str) -> pl.DataFrame:
    """Set each agent's kind from its class or, without one, from its name."""
    classes = agents["kind"] if "kind" in agents else pl.Series([None] * len(agents), dtype=TEXT)
    kinds = [
        kind or ("robot" if "robot" in name.lower() and names_a_robot(name) else usual_kind)
        for name, kind in zip(agents["agent"], kinds_of(classes, may_be_roles=True), strict=True)
    ]
    columns = agents.to_dict() | {"kind": pl.Series(kinds, dtype=TEXT)}
    is_plain = all(word is None or word.lower() == kind for word, kind in zip(classes, kinds, strict=True))
    return pl.DataFrame(columns if is_plain else columns | {"class": classes})
