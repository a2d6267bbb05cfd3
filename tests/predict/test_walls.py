import numpy as np
import pytest
import shapely

from alongside import Workspace
from alongside.predict import Forecast


@pytest.mark.parametrize(("modes", "people"), [(1, 0), (1, 30), (5, 30)])
def test_each_path_stops_before_the_first_step_that_meets_a_wall(modes, people):
    rng = np.random.default_rng(0)
    corners = rng.uniform(-15, 15, (60, 2))
    workspace = Workspace.box(-16, -16, 16, 16, shapely.box(*corners.T, *(corners + 0.6).T))
    origin = rng.uniform(-15, 15, (100, 2))
    origin = origin[workspace.clearance(origin) > 0][:people]
    walks = rng.normal(0, 0.4, (modes, people, 1, 2)) + rng.normal(0, 0.2, (modes, people, 12, 2))
    forecast = Forecast(origin[:, None] + walks.cumsum(axis=2), origin=origin)
    held, walls = forecast.held_within(workspace).positions, workspace.boundary.boundary | workspace.solid
    for mode, person in np.ndindex(modes, people):
        points = np.vstack([origin[person], forecast.positions[mode, person]])
        last = next((n for n in range(12) if shapely.LineString(points[n : n + 2]).intersects(walls)), 12)
        np.testing.assert_equal(held[mode, person], points[np.minimum(np.arange(1, 13), last)])
    assert not people or (held != forecast.positions).any()
