import math

import numpy as np
import pytest
import shapely

from alongside import AlongsideError, Workspace

TABLE = [(4, 4), (6, 4), (6, 6), (4, 6)]


@pytest.mark.parametrize("origin", [(0, 0), (500_000, 5_000_000)])
def test_clearance_is_the_distance_to_the_nearest_wall(origin):
    room = Workspace(np.add([(0, 0), (10, 0), (10, 10), (0, 10)], origin), [np.add(TABLE, origin)])
    points = np.add([(1, 5), (3.5, 5), (7, 7), (5, 5), (-1, 5), (math.nan, 5)], origin)
    np.testing.assert_allclose(room.clearance(points), [1, 0.5, math.sqrt(2), 0, 0, math.nan], atol=1e-8)


def test_an_open_floor_has_no_walls():
    assert Workspace().clearance([(0, 0)]).tolist() == [math.inf]
    assert Workspace().edges.shape == (0, 5)


def test_lines_and_points_are_two_millimetres_thick():
    floor = Workspace(obstacles=[[(0, 0), (0, 2)], [(10, 0)]])
    np.testing.assert_allclose(floor.clearance([(1, 1), (0, 5), (8, 0)]), [0.999, 2.999, 1.999])


@pytest.mark.parametrize("direction", [1, -1])
def test_the_free_side_of_every_edge_is_its_left(direction):
    outline = shapely.Polygon([(0, 0), (10, 0), (10, 10), (0, 10)][::direction], [[(1, 1), (2, 1), (1, 2)]])
    room = Workspace(outline, [TABLE[::direction]])
    start, end = room.edges[:, :2], room.edges[:, 2:4]
    left = 0.01 * (end - start) @ [[0, 1], [-1, 0]]
    assert room.edges[:, 4].tolist() == [0] * 7 + [1] * 4
    assert (room.clearance((start + end) / 2 + left) > 0).all()
    assert (room.clearance((start + end) / 2 - left) == 0).all()


def test_a_thin_wall_in_a_nested_collection_keeps_its_edges():
    inner = shapely.GeometryCollection([shapely.Polygon(TABLE), shapely.LineString([(0, 0), (0, 2)])])
    edges = Workspace(obstacles=[shapely.GeometryCollection([inner])]).edges
    assert np.linalg.norm(edges[:, 2:4] - edges[:, :2], axis=1).sum() == pytest.approx(8 + 4.008)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"boundary": [(0, 0), (1, 1)]}, "three or more corners"),
        ({"boundary": [(0, 0), (1, 1), (1, 0), (0, 1)]}, "in order around it"),
        ({"obstacles": [TABLE, [(0, math.inf)]]}, "Obstacle 1 .* finite"),
        ({"obstacles": TABLE}, r"shape \(corners, 2\)"),
        ({"obstacles": shapely.Polygon(TABLE)}, "list of shapes"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(AlongsideError, match=message):
        Workspace(**arguments)
