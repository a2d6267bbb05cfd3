"""What the exports of pose estimators share: body parts in pixels, each with a confidence, by frame."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from alongside.files.columns import Column
from alongside.formats.common.body_points import ChosenPoints, cell
from alongside.formats.common.pixels import FloorProjection
from alongside.formats.common.rows import to_scene, without_lost
from alongside.world.scene import Scene


def point_columns(choice: ChosenPoints) -> dict[str, Column]:
    """The columns of the chosen points, under the names that `mean_position` expects."""
    points = (point for own in choice.points.values() for point in own)
    return {cell(one, i): Column(at, optional=True) for one in points for i, at in enumerate(one.columns)}


def keypoint_scene(
    path: Path,
    rows: pl.DataFrame,
    camera: FloorProjection,
    arguments: dict[str, Any],
    left_out: Mapping[str, int],
    agents: pl.DataFrame | None = None,
) -> Scene:
    """`rows` have frame, agent, x, y and doubtful. `arguments` has the format, fps, point and confidence."""
    placed, lost = without_lost(rows)
    trusted = placed.filter(~pl.col("doubtful")).with_columns(time=pl.col("frame") / arguments["fps"])
    lost[f"confidence below {arguments['confidence']:g}"] = len(placed) - len(trusted)
    tracks, unseen = camera.project(trusted.drop("frame", "doubtful"))
    return to_scene(
        path, tracks, arguments | camera.arguments, agents, left_out={**left_out, **lost, **unseen}
    )
