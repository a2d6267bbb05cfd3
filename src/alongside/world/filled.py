"""Points that were interpolated rather than measured.

Curation and the video tracker mark them in the Boolean column `filled`. Each was computed from a later
position, so a predictor that sees one is told part of the future.
"""

import numpy as np
import polars as pl

from alongside.world.meta import Step
from alongside.world.scene import Scene


def without_filled(scene: Scene) -> Scene:
    """Only the measured points."""
    if scene.points.schema.get("filled") != pl.Boolean or not scene.points["filled"].any():
        return scene
    is_measured = scene.points["filled"].ne_missing(True)
    counts = np.bincount(scene.owners()[is_measured.to_numpy()], minlength=len(scene.agents))
    step = Step(name="drop filled points")
    return scene.with_points(step, scene.points.filter(is_measured), scene.agents, counts)
