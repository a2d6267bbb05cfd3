import numpy as np
import pytest

from alongside.plan.obstacles.distance_field import distance_field
from alongside.world.workspace import NO_EDGES


@pytest.mark.parametrize("count", [1, 5, 40, 600])
def test_each_cell_finds_the_nearest_point_in_sight(count):
    cell, side, sight, rng = 0.05, 90, 0.43, np.random.default_rng(count)
    centres = (np.indices((side, side))[::-1].reshape(2, -1).T + 0.5) * cell
    points = rng.choice(centres, count, replace=False) + rng.uniform(-0.02, 0.02, (count, 2))
    field = distance_field(NO_EDGES, points + 7, (7.0, 7.0), cell, side, sight)
    found = np.linalg.norm(field.nearest[:2].reshape(2, -1).T - centres, axis=1)
    expected = np.linalg.norm(centres[:, None] - points, axis=2).min(axis=1)
    assert (found > expected - 1e-5).all()
    assert (found - expected)[expected < sight].max() < cell / 2  # a row's nearest is chosen by x alone
    assert field.box == pytest.approx((*points.min(axis=0), *points.max(axis=0)), abs=1e-5)
