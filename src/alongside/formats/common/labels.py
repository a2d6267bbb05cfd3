"""Facts about an agent that a table repeats on each of their rows."""

from pathlib import Path

import polars as pl

from alongside.errors import AlongsideError
from alongside.formats.common.names import RESPONSE_WORDS
from alongside.world.robot import RESPONSES
from alongside.world.tables import as_names


def label_runs(rows: pl.DataFrame, *labels: str) -> pl.DataFrame:
    """Each agent's distinct labels, with the first line of each and how many rows carry it."""
    return rows.group_by("agent", *labels).agg(pl.col("line").min(), rows=pl.len())


def agent_labels(path: Path, runs: pl.DataFrame) -> pl.DataFrame:
    """One row per agent, from `label_runs`. Of several labels, the one on most rows counts.

    A neutral response is only the lack of another, so that one wins even if it is brief.
    """
    labels = [name for name in runs.columns if name not in ("agent", "line", "rows")]
    runs = runs.with_columns(as_names(runs["agent"]))
    if "response" in labels:
        word = pl.col("response").str.to_lowercase().replace("none", None)
        for line, found in (
            runs.filter(~word.is_in(list(RESPONSE_WORDS))).select("line", "response").sort("line")[:1].rows()
        ):
            raise AlongsideError(
                f"{path}, line {line}: {found!r} is no response. "
                f"Write one of {', '.join(RESPONSES)}, or nothing."
            )
        runs = runs.with_columns(word.replace(RESPONSE_WORDS))
    agents = runs.select("agent").unique()
    for label in labels:
        counts = runs.drop_nulls(label).group_by("agent", label).agg(pl.sum("rows"), pl.min("line"))
        is_neutral = pl.col(label).eq("neutral") & (label == "response")
        best = counts.sort(is_neutral, "rows", "line", descending=[False, True, False]).unique(
            "agent", keep="first"
        )
        agents = agents.join(best.select("agent", label), on="agent", how="left")
    if "response" in labels:
        origin = pl.col("response_origin") if "response_origin" in labels else pl.lit(None, pl.String)
        has_response = pl.col("response").is_not_null()
        agents = agents.with_columns(response_origin=pl.when(has_response).then(origin.fill_null("data")))
    return agents
