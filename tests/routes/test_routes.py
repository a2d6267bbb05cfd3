import pickle

import numpy as np
import pytest
import shapely
from scipy.sparse.csgraph import dijkstra

from alongside.errors import AlongsideError
from alongside.routes import Routes
from alongside.world.workspace import Workspace

RADIUS = 0.25
WALL = Workspace(obstacles=[[(0, -50), (0, 0)]])


def door(width):
    return Workspace.box(-5, -5, 5, 5, [[(0, -5), (0, -width / 2)], [(0, width / 2), (0, 5)]])


def points(*pairs):
    return np.array(pairs, dtype=float)


def cluttered(seed):
    """Thin walls and blocks at any angle, which overlap each other and the boundary."""
    rng = np.random.default_rng(seed)
    middles = rng.uniform(0, 10, (9, 1, 2))
    lines = shapely.linestrings(middles + rng.normal(0, 1.2, (9, 2, 2)))
    return Workspace.box(0, 0, 10, 10, [*lines[:5], *shapely.buffer(lines[5:], 0.4, cap_style="flat")])


def pixelated(seed):
    """Round pillars and a slanted wall, drawn in cells of 5 cm as a robot's map is."""
    pillars = shapely.buffer(shapely.points(np.random.default_rng(seed).uniform(1, 9, (6, 2))), 0.5)
    drawn = shapely.union_all([*pillars, shapely.LineString([(1, 2), (8, 6)]).buffer(0.1)])
    x, y = np.mgrid[:200, :200].reshape(2, -1)
    x, y = (cells[shapely.contains_xy(drawn, x / 20, y / 20)] for cells in (x, y))
    solid = shapely.union_all(shapely.box(x, y, x + 1, y + 1))
    return Workspace.box(0, 0, 10, 10, [shapely.transform(solid, lambda xy: xy / 20)])


def trips(workspace, clearance, count=100):
    spots = np.random.default_rng(0).uniform(0, 10, (20 * count, 2))
    return spots[workspace.clearance(spots) > clearance][: 2 * count].reshape(2, count, 2)


def brute_force(workspace, radius, starts, goals):
    """Every line between two vertices of the shrunk floor, tried by Shapely."""
    solid = shapely.union_all(shapely.buffer(workspace.obstacles, radius, quad_segs=4))
    floor = workspace.boundary.buffer(-radius) - solid
    nodes = np.concatenate([starts, goals, shapely.get_coordinates(floor)])
    i, j = np.triu_indices(len(nodes), 1)
    lines, roomy = shapely.linestrings(np.stack([nodes[i], nodes[j]], axis=1)), floor.buffer(1e-6)
    shapely.prepare(roomy)
    links = np.zeros((len(nodes), len(nodes)))
    links[i, j] = shapely.length(lines) * roomy.covers(lines)
    return dijkstra(links, directed=False, indices=range(len(starts))).diagonal(len(starts))


def walk(workspace, starts, goals, push=0.0, seconds=60):
    """(steps, n, 2) of people with inertia, who ask the way every 0.2 s and are stopped short by walls."""
    routes, rng = Routes(workspace, RADIUS), np.random.default_rng(0)
    walls = shapely.multilinestrings(workspace.edges[:, :4].reshape(-1, 2, 2))
    shapely.prepare(walls)
    track, velocity = [starts], np.zeros_like(starts)
    for step in range(10 * seconds):
        here = track[-1]
        if step % 2 == 0:
            targets, beyond = routes.next_targets(here, goals)
        distance = np.linalg.norm(targets - here, axis=1) + 1e-12
        wish = (targets - here) * (np.minimum(1.3, distance + beyond) / distance)[:, None]
        velocity += (wish - velocity) * 0.2 + rng.normal(0, push, here.shape)
        velocity[walls.intersects(shapely.linestrings(np.stack([here, here + 0.1 * velocity], axis=1)))] = 0
        track.append(here + 0.1 * velocity)
    return np.array(track)


@pytest.mark.parametrize(
    ("workspace", "direct"),
    [
        (Workspace(), True),
        (Workspace([(0, 0), (1, 1 / 3), (3, 1), (0, 4)]), True),
        (Workspace.box(0, 0, 4, 4, [shapely.box(3, -1, 5, 5), [(9, 9)]]), True),
        (Workspace.box(0, 0, 4, 4, [[(3, 3)]]), False),
        (Workspace(obstacles=[[(3, 3)]]), False),
        (Workspace([(0, 0), (4, 0), (4, 2), (2, 2), (2, 4), (0, 4)]), False),
    ],
)
def test_direct_only_in_convex_free_space(workspace, direct):
    routes, start, goal = Routes(workspace, RADIUS), points((0.5, 0.5)), points((0.8, 0.9))
    assert routes.direct == direct
    assert routes.lengths(start, goal) == pytest.approx([0.5])
    assert [part.tolist() for part in routes.next_targets(start, goal)] == [[[0.8, 0.9]], [0]]
    assert routes.lengths(start[:0], goal[:0]).shape == (0,)


@pytest.mark.parametrize("radius", [0, 0.25, 0.6])
def test_way_round_a_wall_is_two_tangents_and_an_arc(radius):
    arc = radius * (np.pi / 2 + 2 * np.arcsin(radius / np.sqrt(8)))
    length = Routes(WALL, radius).lengths(points((-2, -2)), points((2, -2)))
    assert length == pytest.approx([2 * np.sqrt(8 - radius**2) + arc], abs=0.005 + 0.1 * radius)


def test_corners_are_given_room():
    start, goal = points((-2, -2)), points((2, -2))
    target, beyond = Routes(WALL, RADIUS).next_targets(start, goal)
    assert np.linalg.norm(target) == pytest.approx(RADIUS + 0.2, abs=0.02)
    assert np.linalg.norm(target - start) + beyond == pytest.approx([6.07], abs=0.25)
    track = walk(WALL, points((-5, -1)), points((5, -1)), seconds=15)
    assert WALL.clearance(track[:, 0]).min() > RADIUS + 0.08


def test_a_door_is_passable_only_if_wider_than_the_body():
    start, goal = points((-3, 2)), points((3, 2))
    shut = Routes(door(2 * RADIUS - 0.01), RADIUS)
    assert shut.lengths(start, goal) == np.inf
    assert [part.tolist() for part in shut.next_targets(start, goal)] == [[[3, 2]], [0]]
    track = walk(door(2 * RADIUS + 0.01), start, goal, seconds=15)[:, 0]
    assert track[-1] == pytest.approx(goal[0], abs=0.01)
    target, _ = Routes(door(2 * RADIUS + 0.1), RADIUS).next_targets(points((-0.1, 0)), goal)
    assert door(2 * RADIUS + 0.1).clearance(target) > RADIUS + 0.04


def test_a_goal_seen_through_a_slit_is_reached_by_the_door():
    room = Workspace.box(-5, -5, 5, 5, [[(0, -5), (0, -0.2)], [(0, 0.2), (0, 3)]])
    x, y = walk(room, points((-0.1, 0)), points((3, 0)), seconds=15)[:, 0].T
    assert y[np.argmax(x > 0)] > 3 + RADIUS


def test_points_against_a_wall_keep_to_their_side():
    lengths = Routes(WALL, RADIUS).lengths(points(*[(-0.001, -3)] * 2), points((0.01, -3), (-0.01, -4)))
    assert lengths == pytest.approx([6 + np.pi * RADIUS, 1], abs=0.05)


def test_a_way_leads_out_of_and_into_a_niche():
    room = Workspace(shapely.box(0, 0, 6, 4) | shapely.box(1, -2, 1.3, 0))
    ends = points((1.15, -1.8), (5, 0.5))
    assert walk(room, ends, ends[::-1], seconds=20)[-1] == pytest.approx(ends[::-1], abs=0.05)


def test_someone_in_the_goals_niche_is_not_sent_out_again():
    room = Workspace(shapely.box(0, 0, 6, 4) | shapely.box(1, -2, 1.3, 0))
    routes, start, goal = Routes(room, RADIUS), points((1.02, -1)), points((1.28, -1.8))
    assert (routes.next_targets(start, goal)[0] == goal).all()
    room, goal = cluttered(24), points((6.98802493, 5.01767683))  # deep in a narrow gap
    here, routes = points((9.00123296, 3.82257454)), Routes(room, RADIUS)
    for _ in range(100):
        step = routes.next_targets(here, goal)[0] - here
        here += 0.1 * step / max(np.linalg.norm(step), 0.1)
    assert here == pytest.approx(goal)


def test_a_crowd_does_not_jam_on_a_corner():
    routes, here = Routes(WALL, RADIUS), 0.7 * np.mgrid[-9:-1, -9:-1].reshape(2, -1).T
    goals, velocity = here * (-1, 1) + (3, 0), np.zeros_like(here)
    for step in range(800):
        if step % 4 == 0:
            targets, _ = routes.next_targets(here, goals)
        wall = np.column_stack([np.zeros(len(here)), np.minimum(here[:, 1], 0)])
        wish, apart, off = targets - here, here[:, None] - here, here - wall
        far, gap, room = (np.linalg.norm(v, axis=-1, keepdims=True) + 1e-9 for v in (wish, apart, off))
        pushes = (apart / gap * np.exp((2 * RADIUS - gap) / 0.1)).sum(axis=1)
        pushes += off / room * np.exp((RADIUS - room) / 0.05)
        velocity += 0.05 * (2 * (1.3 * wish / far - velocity) + 3 * pushes)
        here = here + 0.05 * velocity
    assert (here[:, 0] > 2).all()


def test_no_way_outside_the_free_space_or_between_islands():
    islands = Workspace(shapely.box(0, 0, 4, 4) | shapely.box(5, 0, 9, 4), [shapely.box(2, 2, 3, 3)])
    starts, goals = points(*[(1, 1)] * 3), points((6, 1), (2.5, 2.1), (-0.1, 1))
    for radius in (RADIUS, 10):
        assert np.isinf(Routes(islands, radius).lengths(starts, goals)).all()
    covered = Workspace.box(0, 0, 4, 4, [shapely.box(-1, -1, 5, 5)])
    assert np.isinf(Routes(covered, RADIUS).lengths(starts, goals)).all()


@pytest.mark.parametrize("seed", range(4))
def test_lengths_lie_between_those_of_a_thinner_and_a_stouter_disc(seed):
    room = cluttered(seed)
    starts, goals = trips(room, 1.1 * RADIUS, count=40)
    lengths = Routes(room, RADIUS).lengths(starts, goals)
    assert (lengths >= brute_force(room, 0.88 * RADIUS, starts, goals) - 1e-3).all()
    assert (lengths <= brute_force(room, 1.1 * RADIUS, starts, goals) + 1e-3).all()


@pytest.mark.parametrize("room", [cluttered(0), cluttered(1), cluttered(2), pixelated(0)])
@pytest.mark.parametrize("push", [0, 0.15])
def test_people_with_inertia_arrive_without_detours(room, push):
    starts, goals = trips(room, 0)
    lengths = Routes(room, RADIUS).lengths(starts, goals)
    possible = np.isfinite(lengths)
    assert possible.mean() > 0.5
    there = np.linalg.norm(walk(room, starts, goals, push, seconds=30) - goals, axis=2) < 0.3
    assert there.any(axis=0)[possible].all()
    assert (0.1 * there.argmax(axis=0) < lengths + 4).all()  # s: a pace of 1 m/s, and time to start and stop


def test_someone_on_a_target_is_sent_on():
    room = cluttered(0)
    routes, (here, goals) = Routes(room, RADIUS), trips(room, 0)
    for _ in range(40):
        here, _ = routes.next_targets(here, goals)
    assert (here == goals).all()


@pytest.mark.parametrize("room", [cluttered(0), pixelated(0), Workspace(None, cluttered(1).obstacles)])
def test_the_frame_does_not_matter(room):
    def move(xy):
        return xy @ [[np.cos(0.7), np.sin(0.7)], [-np.sin(0.7), np.cos(0.7)]] + (5e5, 5e6)

    moved = Workspace(shapely.transform(room.boundary, move), shapely.transform(room.obstacles, move))
    starts, goals = trips(room, 0)
    targets, beyond = Routes(room, RADIUS).next_targets(starts, goals)
    moved_targets, moved_beyond = Routes(moved, RADIUS).next_targets(move(starts), move(goals))
    assert moved_targets == pytest.approx(move(targets), abs=1e-3, rel=0)
    assert moved_beyond == pytest.approx(beyond, abs=1e-3)


def test_a_pickled_copy_and_a_large_batch_give_the_same_ways():
    routes, (starts, goals) = Routes(cluttered(0), RADIUS), trips(cluttered(0), 0)
    many = pickle.loads(pickle.dumps(routes)).lengths(np.tile(starts, (50, 1)), np.tile(goals, (50, 1)))
    assert (many.reshape(50, -1) == routes.lengths(starts, goals)).all()


def test_refusals():
    def forest(side):
        return Workspace(obstacles=[shapely.multipoints(2.0 * np.mgrid[:side, :side].reshape(2, -1).T)])

    with pytest.raises(AlongsideError, match=r"2,601 free-standing obstacles.*at most 2,500"):
        Routes(forest(51), RADIUS)
    with pytest.raises(AlongsideError, match=r"bends round obstacles.*at most 32,000"):
        Routes(Workspace(obstacles=[forest(50).obstacles[0].buffer(0.7, quad_segs=4)]), 0.05)
    with pytest.raises(AlongsideError, match=r"wall edges.*at most 50,000"):
        Routes(Workspace(shapely.Point(0, 0).buffer(9, quad_segs=13_000)), RADIUS)
    with pytest.raises(AlongsideError, match="radius"):
        Routes(WALL, np.nan)
    with pytest.raises(AlongsideError, match="2 starts but 1 goals"):
        Routes(WALL, RADIUS).lengths(np.ones((2, 2)), np.ones((1, 2)))
