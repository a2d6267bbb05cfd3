"""The kernel against MPPI written plainly in NumPy and Shapely, on the very same samples."""

import dataclasses
import functools

import numpy as np
import pytest
import shapely
from driving import DIFFERENTIAL, HOLONOMIC, dots, sample_costs, walls

from alongside import Planner, Workspace
from alongside.plan import PRESETS, Settings
from alongside.plan.costs import NAMES
from alongside.routes import Routes

WORKSPACE = Workspace.box(-1, -1.2, 4.5, 2.5, obstacles=[[(0.8, 0.6), (1.4, 0.6), (1.4, 1.1), (0.8, 1.1)]])
POSE, GOAL, VELOCITY, PERSON_RADIUS = (0.1, -0.1, 0.3), np.array([3.0, 0.5]), (0.2, 0.1), 0.25
STARTS = np.array([(2.5, -0.3), (0.5, 1.9), (1.6, -0.7), (40.0, 0.0)])
WALKS = np.array([(-0.5, 0.1), (0.5, -0.2), (0.0, 0.0), (1.4, 0.0)])  # m/s
AT_USUAL_CAUTION = {"collision": 1.7, "personal_space": 11}  # the factors of their weights
ROOM = 0.1  # m from walls, for the usual error of the pose


def roll_out(robot, controls, dt):
    """Positions (samples, 1 + steps, 2), and the yaws and velocities there."""
    velocity, yaw = np.tile(VELOCITY, (len(controls), 1)), np.full(len(controls), POSE[2])
    points, yaws, velocities = [np.tile(POSE[:2], (len(controls), 1))], [yaw], [velocity]
    rates = np.array([robot.max_acceleration or np.inf, robot.max_turn_acceleration or np.inf])
    for control in controls.transpose(1, 0, 2):
        change = control - velocity
        needed = (
            np.linalg.norm(change, axis=1, keepdims=True) / rates[0]
            if robot.holonomic
            else abs(change) / rates
        )
        done = np.minimum((np.arange(200) + 0.5)[:, None, None] / 200 * dt / (needed + 1e-12), 1)
        mean, velocity = (
            velocity + done.mean(axis=0) * change,
            velocity + np.minimum(dt / (needed + 1e-12), 1) * change,
        )
        if robot.holonomic:
            points.append(points[-1] + mean * dt)
        else:
            turn = mean[:, 1] * dt
            chord = mean[:, 0] * dt * np.sinc(turn / 2 / np.pi) * np.exp(1j * (yaw + turn / 2))
            points.append(points[-1] + np.column_stack([chord.real, chord.imag]))
            yaw = yaw + turn
        yaws.append(yaw)
        velocities.append(velocity)
    return [np.stack(states, axis=1) for states in (points, yaws, velocities)]


def kirby(points, people, term, dt):
    """A, as (samples, people, steps)."""
    velocity = np.diff(people, axis=1) @ (1, 1j) / dt
    standing = abs(velocity) < term.standing_speed
    to_left = 1j * term.offset * np.exp(1j * np.angle((GOAL - POSE[:2]) @ (1, 1j)))  # it passes on the right
    offset = ((points[:, None, 1:] - people[:, 1:]) @ (1, 1j) - to_left) * np.exp(-1j * np.angle(velocity))
    front = np.maximum(term.front, term.front_time * abs(velocity))
    along = np.where(standing, term.standing, np.where(offset.real > 0, front, front * term.rear_ratio))
    across = np.where(standing, term.standing, front * term.side_ratio)
    return np.exp(-(offset.real**2) / (2 * along**2) - offset.imag**2 / (2 * across**2))


def default_costs(robot, settings, controls, people, uncertainty=None):
    dt, steps = settings.dt, np.arange(settings.horizon)
    points, yaws, velocities = roll_out(robot, controls, dt)
    to_goal = (GOAL - points) @ (1, 1j)
    moving = velocities @ (1, 1j) if robot.holonomic else velocities[..., 0] * np.exp(1j * yaws)
    braking = moving * abs(moving) / (2 * (robot.max_acceleration or np.inf))
    beyond = np.maximum(abs(to_goal), abs(to_goal - braking)) - settings.goal_tolerance
    live = np.cumprod(beyond >= 0, axis=1)  # (samples, 1 + steps)

    straight = np.maximum(beyond[0, 0] - robot.max_speed * dt * (steps + 1), 0)
    goal = ((live * beyond)[:, 1:] - straight).mean(axis=1) / robot.max_speed
    if not robot.holonomic:
        error = np.angle(to_goal[:, -1]) - yaws[:, -1]
        goal += live[:, -1] * (1 - np.cos(error)) / (4 * robot.max_turn_rate)

    term, contact = settings.collision, robot.radius + PERSON_RADIUS
    offsets = people - points[:, None]
    sweeps = shapely.linestrings(np.stack([offsets[:, :, :-1], offsets[:, :, 1:]], axis=3))
    distance = shapely.distance(sweeps, shapely.Point(0, 0))
    position_sd, velocity_sd, _ = (np.zeros((len(people), 3)) if uncertainty is None else uncertainty).T[
        ..., None
    ]
    spread = np.minimum(position_sd + velocity_sd * steps * dt, 1)
    outer = (
        contact + term.margin + term.widening * np.minimum(steps * dt, 2) + term.sigmas * spread.clip(max=0.4)
    )
    sharp = 1 / (1 + (spread / 0.15) ** 2)
    near = np.clip((outer**2 - distance**2) / (outer**2 - contact**2), 0, 2 - sharp)
    stride = max(robot.max_speed, np.hypot(*VELOCITY)) * dt
    closing = (offsets[:, :, :-1] * np.diff(points, axis=1)[:, None]).sum(axis=3) / (stride * contact)
    touch = (distance < contact) * (2 - (distance / contact) ** 2 + np.maximum(closing, 0))
    risk = near**3 * (1.5 + term.driving * np.clip(2 * closing, 0, 1))
    collision = (sharp * (term.margin_share * near**3 + touch) + (1 - sharp) * risk).sum(axis=1)
    collision *= np.exp(-steps * dt / term.fade)

    term, to_people = settings.stopping, offsets[:, :, 1:] @ (1, 1j)
    gap, hold = np.maximum(abs(to_people) - contact - term.sigmas * spread, 0), term.reaction_time
    braking = robot.max_acceleration or 1e9
    safe = braking * (np.sqrt(hold**2 + 2 * gap / braking) - hold)
    towards = (moving[:, None, 1:] * to_people.conj()).real / abs(to_people)
    stopping = (np.maximum(towards - safe, 0) ** 2).sum(axis=1) * np.exp(-steps * dt / term.fade)

    term, moves = settings.close_passing, np.diff(points, axis=1)[:, None] @ (1, 1j)
    allowed = term.speed + term.rise * np.maximum(distance - contact - term.gap - spread.clip(max=0.1), 0)
    is_passed = (offsets[:, :, :-1] @ (1, 1j) * moves.conj()).real < -0.25 * abs(moves)
    too_fast = np.maximum(abs(moves) / dt - allowed, 0) * ~is_passed  # the scene is confined by its walls
    close_passing = (too_fast**2).sum(axis=1) * np.exp(-steps * dt / term.fade) * (steps * dt < 1.5)

    units = (robot.max_speed, robot.max_speed if robot.holonomic else robot.max_turn_rate)
    per_step = {
        "personal_space": dt * (kirby(points, people, settings.personal_space, dt) ** 2).sum(axis=1),
        "collision": dt * collision,
        "workspace": dt * wall_cost(points, robot.radius, settings.workspace),
        "stopping": dt * stopping * (steps * dt < 2 * settings.stopping.fade - 1e-6),
        "close_passing": dt * close_passing,
        "smoothness": (((controls - velocities[:, :-1]) / units) ** 2).sum(axis=2),
    }
    rolling = live | ((abs(velocities).sum(axis=2) > 1e-4) & (robot.max_acceleration is not None))
    until_rest = ("collision", "workspace", "stopping", "close_passing")
    counted = dict.fromkeys(per_step, live) | dict.fromkeys(until_rest, rolling)
    costs = {
        name: getattr(settings, name).weight
        * AT_USUAL_CAUTION.get(name, 1)
        * (counted[name][:, :-1] * cost).sum(axis=1)
        for name, cost in per_step.items()
    }
    return points, {"goal": settings.goal.weight * np.maximum(goal, 0), **costs}


def wall_cost(points, radius, term):
    free = WORKSPACE.boundary.difference(WORKSPACE.obstacles[0])
    moves = shapely.linestrings(np.stack([points[:, :-1], points[:, 1:]], axis=2))
    corners = shapely.multipoints(shapely.get_coordinates(free))
    clearance = np.minimum(
        shapely.distance(free.boundary, shapely.points(points[:, 1:])), shapely.distance(corners, moves)
    ).clip(max=radius + term.margin + ROOM)
    ends_out = ~shapely.covers(free, shapely.points(points))
    outside = ends_out[:, 1:] | (~ends_out[:, :-1] & ~shapely.covers(free, moves))
    depth = np.where(outside, radius + clearance, radius - clearance)
    near = np.clip(1 + depth / term.margin, 0, 1)
    in_room = 4 * ROOM * np.clip(1 + depth / (term.margin + ROOM), 0, 1) ** 2
    return term.margin_share * near**2 + 0.15 * near**16 + in_room + (depth > 0) * (1 + depth)


def bi3_costs(robot, settings, controls, people, uncertainty=None):
    """With the released constants written out."""
    points = roll_out(robot, controls, 0.4)[0]
    shape = {
        "front": 0.3,
        "front_time": 0,
        "side_ratio": 1,
        "rear_ratio": 2,
        "standing": 1.0,
        "standing_speed": 0.01,
    }
    space = kirby(points, people, dataclasses.replace(settings.personal_space, **shape), 0.4)
    spots, moves = (
        shapely.points(points),
        shapely.linestrings(np.stack([points[:, :-1], points[:, 1:]], axis=2)),
    )
    station = WORKSPACE.obstacles[0]
    within = shapely.contains(station, spots)
    in_station = within[:, 1:] | (~within[:, :-1] & shapely.intersects(station, moves))
    return points, {
        "goal": 5.76 * np.linalg.norm(points[:, 1:] - GOAL, axis=2).sum(axis=1) ** 2,
        "personal_space": 40_000 * space.mean(axis=(1, 2)) ** 2,
        "workspace": (1e4 * ~shapely.covers(WORKSPACE.boundary, spots[:, 1:]) + 1e6 * in_station).sum(axis=1),
    }


def one_step(robot, settings, workspace=WORKSPACE, goal=GOAL, **options):
    """The plan, what a cost term was shown, the kernel's cost of each sample, and people's paths."""
    seen = []

    def spy(rollouts):
        seen.append(rollouts)
        return np.zeros(len(rollouts.positions))

    planner = Planner(robot, "cv", PERSON_RADIUS, workspace=workspace, costs=[spy], preset=settings)
    for time in (-0.4, 0.0):
        planner._memory.actuation._command = VELOCITY
        plan = planner.step(
            time, POSE, goal, dict(enumerate(STARTS + time * WALKS)), velocity=VELOCITY, **options
        )
    costs = sample_costs(planner)
    return plan, *seen[-2:], costs, np.concatenate([STARTS[:, None], seen[-1].people], axis=1)


SLUGGISH = {"max_acceleration": 0.8, "max_turn_acceleration": 1.5}
CASES = {
    "differential": (DIFFERENTIAL, Settings(samples=300), default_costs),
    "holonomic": (HOLONOMIC, Settings(samples=300), default_costs),
    "sluggish differential": (
        dataclasses.replace(DIFFERENTIAL, **SLUGGISH),
        Settings(samples=300),
        default_costs,
    ),
    "sluggish holonomic": (dataclasses.replace(HOLONOMIC, **SLUGGISH), Settings(samples=300), default_costs),
    "other steps": (DIFFERENTIAL, Settings(samples=130, horizon=20, dt=0.15, temperature=0.3), default_costs),
    "Kirby's size": (
        DIFFERENTIAL,
        Settings(samples=300).changed({"personal_space.front_time": 2}),
        default_costs,
    ),
    "bi3": (DIFFERENTIAL, PRESETS["bi3"], bi3_costs),
    "in chunks": (HOLONOMIC, Settings(samples=8200, horizon=4, temperature=0.3), default_costs),
}


UNSURE = dict.fromkeys(range(len(STARTS)), np.diag([0.01, 0.005, 0.02, 0.02]))


@pytest.mark.parametrize(
    ("robot", "settings", "reference", "covariances"),
    [*((*case, None) for case in CASES.values()), (*CASES["sluggish differential"], UNSURE)],
    ids=[*CASES, "uncertain people"],
)
def test_one_step_equals_plain_mppi(robot, settings, reference, covariances):
    settings = (
        dataclasses.replace(settings, find_way=False).changed({"stopping.hidden_speed": 0}).for_robot(robot)
    )
    plan, samples, finalists, costs, people = one_step(robot, settings, covariances=covariances)
    if covariances:
        reference = functools.partial(reference, uncertainty=np.tile([0.1, 0.02**0.5, 1], (len(STARTS), 1)))

    points, expected = reference(robot, settings, samples.controls, people)
    np.testing.assert_allclose(samples.positions, points[:, 1:], atol=2e-4)
    for name in NAMES:
        cut_off = 0.015 if name == "personal_space" else 0.005  # the kernel drops the Gaussian's tail
        agree = np.isclose(costs[name], expected.get(name, 0), rtol=1e-2, atol=cut_off)
        assert agree.mean() > 0.99, name  # a rollout that grazes a threshold may fall on its other side
        assert name not in expected or expected[name].max() > 0, f"the scene does not exercise {name}"

    def ranking(by_term):
        """If every rollout collides, little counts but the harm."""
        rest = 1 if (costs["contacts"] == 0).any() else 1e-3
        harms = ("collision", "workspace", "stopping")
        return sum(
            by_term[name].astype(float) * (1 if name in harms else rest) for name in NAMES if name in by_term
        )

    total = ranking(costs)
    weights = np.exp(-(total - total.min()) / settings.temperature)
    mean = np.average(samples.controls, axis=0, weights=weights)
    np.testing.assert_allclose(finalists.controls, [samples.controls[total.argmin()], mean], atol=5e-3)

    paths, final_costs = reference(robot, settings, finalists.controls, people)
    totals = ranking(final_costs)
    chosen = np.abs(paths - plan.path).max(axis=(1, 2)).argmin()
    np.testing.assert_allclose(plan.path, paths[chosen], atol=2e-4)
    assert totals[chosen] == pytest.approx(totals.min(), rel=1e-3)
    assert sum(plan.costs.values()) == pytest.approx(sum(final_costs.values())[chosen], rel=1e-2)
    if robot.max_acceleration is None:
        in_period = finalists.controls[chosen, : round(0.4 / settings.dt)]
        assert plan.command == pytest.approx(tuple(in_period.mean(axis=0)), abs=1e-6)


def bodies(robot, controls, parts=8):
    """The robot's outline, or a disc's centre, at (samples, steps, 1 + parts) moments."""
    fine = np.repeat(controls, parts, axis=1)
    points, yaws, _ = roll_out(robot, fine, 0.4 / parts)
    moments = parts * np.arange(controls.shape[1])[:, None] + np.arange(parts + 1)
    if not robot.footprint:
        return shapely.points(points)[:, moments]
    corners = np.array(robot.corners((0, 0, 0))) @ (1, 1j) * np.exp(1j * yaws[..., None])
    return shapely.polygons(points[:, :, None] + np.stack([corners.real, corners.imag], axis=-1))[:, moments]


FAR_GOAL, ROW = (40, 30), dots((0.6, 1.0), (2.0, 0.9), (2.6, 1.6))
RECTANGLES = [dataclasses.replace(robot, footprint=(0.8, 0.4)) for robot in (DIFFERENTIAL, HOLONOMIC)]
ROUND_ROOM = Workspace(shapely.Point(0.3, 0.1).buffer(1.5, quad_segs=40))  # too many edges to try each


@pytest.mark.parametrize("robot", [DIFFERENTIAL, HOLONOMIC, *RECTANGLES])
@pytest.mark.parametrize(("workspace", "points"), [(None, ROW), (ROUND_ROOM, None)], ids=["points", "walls"])
def test_the_grid_finds_the_gaps_that_shapely_does(robot, workspace, points):
    settings = Settings(samples=200, horizon=5, find_way=False).changed({"workspace.pose_error": 0})
    _, samples, _, costs, _ = one_step(robot, settings, workspace, FAR_GOAL, obstacles=points)
    shape = walls(workspace) if workspace else shapely.linestrings(points)
    gaps = shapely.distance(bodies(robot, samples.controls), shape).min(axis=2)
    gaps, cost = gaps - (0 if robot.footprint else robot.radius), costs["workspace"] / (100 * 0.4)

    def margin_cost(gaps):
        near = np.clip(1 - gaps / 0.1, 0, 1)
        return (0.03 * near**2 + 0.15 * near**16).sum(axis=1)

    touches, clear = gaps.min(axis=1) <= (0 if robot.footprint else -0.005), gaps.min(axis=1) > 0.04
    assert min(touches.sum(), clear.sum()) > 5
    assert (cost[touches] >= 1).all()
    assert (margin_cost(gaps + 0.01) - 1e-6 <= cost)[clear].all()
    assert (cost <= margin_cost(gaps - 0.04) + 1e-6)[clear].all()


@pytest.mark.parametrize("robot", RECTANGLES)
def test_a_rectangle_pays_for_its_own_gap_to_people(robot):
    settings = Settings(samples=200, horizon=8).for_robot(robot)
    _, samples, _, costs, people = one_step(robot, settings, None, FAR_GOAL)
    term, steps, shares = settings.collision, 0.4 * np.arange(8), np.linspace(0, 1, 9)[:, None]
    walked = shapely.points(people[:, :-1, None] + shares * np.diff(people, axis=1)[:, :, None])
    distance = 0.2 + shapely.distance(bodies(robot, samples.controls)[:, None], walked).min(axis=3)
    contact = 0.2 + PERSON_RADIUS
    outer = contact + term.margin + term.widening * np.minimum(steps, 2)
    near = np.clip((outer**2 - distance**2) / (outer**2 - contact**2), 0, 1)
    expected = (
        1.7 * term.weight * 0.4 * (term.margin_share * near**3 * np.exp(-steps / term.fade)).sum(axis=(1, 2))
    )
    least = distance.min(axis=(1, 2))
    touches, clear = least < contact - 0.01, least > contact + 0.01
    assert min(touches.sum(), (expected[clear] > 0).sum()) > 5
    np.testing.assert_allclose(costs["collision"][clear], expected[clear], rtol=0.05, atol=0.01)
    assert (costs["collision"][touches] > expected[touches] + 0.3).all()


def test_the_goal_cost_follows_the_visibility_graphs_distances():
    workspace, goal = Workspace(obstacles=[[(-1, 2), (2, 2)], [(2, 2), (2, -2)]]), np.array([4.0, 1.0])
    settings = Settings(samples=300, horizon=3).changed({"stopping.hidden_speed": 0})
    _, samples, _, costs, _ = one_step(HOLONOMIC, settings, workspace, goal)
    spots = np.vstack([POSE[:2], samples.positions.reshape(-1, 2)])
    lengths = Routes(workspace, HOLONOMIC.radius).lengths(spots, np.tile(goal, (len(spots), 1)))
    expected = (lengths[1:].reshape(-1, 3) - lengths[0] + [0.4, 0.8, 1.2]).mean(axis=1)
    assert np.ptp(expected) > 0.8
    errors = abs(costs["goal"] - expected)  # not 0, as the field gives corners a wider berth
    assert errors.mean() < 0.04
    assert errors.max() < 0.16


def test_plain_sampling_is_gaussian_around_the_plan():
    seen = []
    settings = Settings(noise=0.1, stop_at_goal=False)
    planner = Planner(
        HOLONOMIC, preset=settings, costs=[lambda r: seen.append(r) or np.zeros(len(r.controls))]
    )
    planner.step(0, (0, 0, 0), (9, 0), {})
    controls = seen[0].controls
    assert not controls[0].any()
    assert controls.std(axis=0) == pytest.approx(np.full((12, 2), 0.1), rel=0.08)
    assert abs(np.corrcoef(controls.reshape(2000, 24).T) - np.eye(24)).max() < 0.1
