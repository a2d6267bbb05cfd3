"""Points that were interpolated or smoothed rather than measured.

Interpolated points are marked in the Boolean column `filled`. Smoothing keeps the measured positions in
`unsmoothed_x` and `unsmoothed_y`. Both use later positions, so they would leak the future to a predictor.
"""

import numpy as np
import polars as pl

from alongside.world.meta import Step
from alongside.world.scene import Scene

UNSMOOTHED = {"x": "unsmoothed_x", "y": "unsmoothed_y"}


def without_filled(scene: Scene, *, keep_smoothing: bool = False) -> Scene:
    """Drop the interpolated points and, unless `keep_smoothing`, restore the unsmoothed positions."""
    if not keep_smoothing and all(scene.points.schema.get(one) == pl.Float64 for one in UNSMOOTHED.values()):
        measured = {axis: pl.coalesce(kept, axis) for axis, kept in UNSMOOTHED.items()}
        scene = scene.with_columns(Step(name="undo smoothing"), points=measured)
    if scene.points.schema.get("filled") != pl.Boolean or not scene.points["filled"].any():
        return scene
    is_measured = scene.points["filled"].ne_missing(True)
    counts = np.bincount(scene.owners()[is_measured.to_numpy()], minlength=len(scene.agents))
    step = Step(name="drop filled points")
    return scene.with_points(step, scene.points.filter(is_measured), scene.agents, counts)
