"""Labels of an agent, such as its response or group, that a table repeats on each of its rows."""

from collections import Counter
from pathlib import Path
from typing import Any

import polars as pl

from alongside.errors import AlongsideError
from alongside.formats.common.names import RESPONSE_WORDS
from alongside.world.categories import RESPONSES
from alongside.world.scene_tables import as_names


def count_labels(rows: pl.DataFrame, *labels: str) -> pl.DataFrame:
    """Each agent's distinct labels, with the first line of each and how many rows carry it."""
    return rows.group_by("agent", *labels).agg(pl.col("line").min(), rows=pl.len())


def agent_labels(path: Path, runs: pl.DataFrame) -> pl.DataFrame:
    """One row per agent, from `count_labels`. Of several labels, the one on most rows counts.

    Neutral only means that no response was seen, so any other response wins, even if it is brief.
    """
    labels = [name for name in runs.columns if name not in ("agent", "line", "rows")]
    owners = as_names(runs["agent"]).to_list()
    values = {label: runs[label].to_list() for label in labels}
    lines, counts = runs["line"].to_list(), runs["rows"].to_list()
    order = sorted(range(len(runs)), key=lines.__getitem__)
    if "response" in labels:
        for run in order:
            values["response"][run] = _response(path, lines[run], values["response"][run])
    names = list(dict.fromkeys(owners))
    agents = {"agent": pl.Series(names, dtype=pl.String)}
    for label in labels:
        votes = Counter[tuple[str, Any]]()
        for run in (run for run in order if values[label][run] is not None):
            is_neutral = label == "response" and values[label][run] == "neutral"
            votes[owners[run], values[label][run]] += 0 if is_neutral else counts[run]
        commonest = dict(reversed([pair for pair, _ in votes.most_common()]))  # the first line breaks a tie
        agents[label] = pl.Series([commonest.get(name) for name in names], dtype=runs[label].dtype)
    if "response" in labels:
        pairs = zip(agents["response"], agents.get("response_origin", [None] * len(names)), strict=True)
        agents["response_origin"] = pl.Series(
            [one and (origin or "data") for one, origin in pairs], dtype=pl.String
        )
    return pl.DataFrame(agents)


def _response(path: Path, line: int, word: str | None) -> str | None:
    if word is None or word.lower() == "none":
        return None
    if word.lower() not in RESPONSE_WORDS:
        raise AlongsideError(
            f"{path}, line {line}: {word!r} is no response. Write one of {', '.join(RESPONSES)}, or nothing."
        )
    return RESPONSE_WORDS[word.lower()]
