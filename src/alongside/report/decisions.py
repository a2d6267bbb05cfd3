"""A controller's logged cycles, as arrays to draw: its goal, plan, predictions and sensed people."""

from typing import NamedTuple

import numpy as np
import polars as pl

from alongside.runs import RunInfo
from alongside.world.arrays import Floats

SMALLEST_FRACTION = 0.005  # of the cost; a term that never reaches it is not drawn


class Decision(NamedTuple):
    caption: str
    goal: Floats
    plan: Floats
    predictions: Floats
    sensed: Floats


def decisions_of(cycles: pl.DataFrame, info: RunInfo, corner: Floats) -> list[Decision]:
    """One for each cycle. Positions are relative to `corner`."""
    legs = cycles.select(pl.col("goal").rle_id() + 1, "status", "reason").iter_rows()
    captions = [
        f"goal {leg} of {info.goals}, " * (info.goals > 1) + (f"{status}: {why}" if why else status)
        for leg, status, why in legs
    ]
    plans, predictions = (_as_arrays(cycles[name], corner) for name in ("path", "prediction"))
    goals = cycles["goal"].to_numpy() - corner
    is_exact = info.protocol.get("sensing", {}).get("name", "exact") == "exact"
    sensed = [np.empty((0, 2))] * len(cycles) if is_exact else _as_arrays(cycles["sensed"], corner)
    return list(map(Decision, captions, goals, plans, predictions, sensed))


def cost_fractions(cycles: pl.DataFrame, ticks: int) -> dict[str, Floats]:
    """Each term's fraction of the plan's cost, at each tick. The last cycle's values are held to the end."""
    if "costs" not in cycles.columns:
        return {}
    terms = cycles["costs"].struct.unnest()
    costs = np.nan_to_num(np.abs(terms.to_numpy()).astype(float), posinf=1e30)
    fractions = (costs / costs.sum(axis=1, keepdims=True).clip(1e-30))[
        np.arange(ticks).clip(max=len(costs) - 1)
    ]
    return {
        name: one
        for name, one in zip(terms.columns, fractions.T, strict=True)
        if one.max() >= SMALLEST_FRACTION
    }


def _as_arrays(column: pl.Series, corner: Floats) -> list[Floats]:
    lengths = column.list.len().to_numpy()
    flat = column.filter(pl.Series(lengths > 0)).explode().to_numpy()
    return np.split(flat - corner, np.cumsum(lengths)[:-1])
