"""What users of other MPPI controllers report."""

import dataclasses
import math

import numpy as np
import pytest
from driving import CONTACT, DIFFERENTIAL, HOLONOMIC, drive, ring

from alongside import AlongsideError, Planner, Robot, Workspace
from alongside.plan import Goal, Smoothness, Walls

both_drives = pytest.mark.parametrize("robot", [DIFFERENTIAL, HOLONOMIC], ids=lambda robot: robot.drive)
RATES = {"2 Hz": (0.5,), "10 Hz": (0.1,), "200 Hz": (0.005,), "uneven": (0.005, 0.3, 0.02, 0.11, 0.5, 0.04)}
any_rate = pytest.mark.parametrize("periods", RATES.values(), ids=RATES)


def head_on(time):
    return {"a": (9 - 1.2 * time, 0.0)}


def side_changes(run):
    """How often the plan switches between passing on the left and on the right."""
    sides = [np.sign(max(plan.path[:, 1], key=abs)) for plan in run.plans if abs(plan.path[:, 1]).max() > 0.3]
    return np.count_nonzero(np.diff(sides))


@pytest.mark.parametrize(("speed", "turn_rate"), [(1.0, 2.0), (0.3, 1.0), (2.0, 0.2)])
@pytest.mark.parametrize("goal", [(-3, 0), (0, 3), (0, -0.4), (-0.4, 0)])
def test_reaches_a_goal_behind_or_beside(goal, speed, turn_rate):
    run = drive(Planner(Robot("differential", 0.3, speed, turn_rate)), goal, seconds=60)
    turn_then_drive = abs(math.atan2(goal[1], goal[0])) / turn_rate + math.hypot(*goal) / speed
    assert run.arrived
    assert run.times[-1] < 1.2 * turn_then_drive + 1


@both_drives
@any_rate
@pytest.mark.parametrize(("goal", "speed"), [((6, 0), 2.0), ((0.5, 1.5), 1.0)])
def test_stops_at_the_goal_under_acceleration_limits(robot, periods, goal, speed):
    robot = dataclasses.replace(robot, max_speed=speed, max_acceleration=0.3, max_turn_acceleration=0.6)
    run = drive(Planner(robot), goal, periods=periods)
    assert run.arrived
    assert run.length < 1.25 * math.hypot(*goal)
    there = [plan.status == "arrived" for plan in run.plans]
    assert all(there[there.index(True) :])
    rates = np.diff(run.commands, axis=0) / np.diff(run.times)[:, None]
    sizes = np.linalg.norm(rates, axis=1) / 0.3 if robot.holonomic else abs(rates) / (0.3, 0.6)
    assert sizes.max() <= 1 + 1e-6


@both_drives
@any_rate
@pytest.mark.parametrize("people", [lambda time: {"a": (3.0, 0.0)}, head_on], ids=["standing", "head-on"])
def test_picks_a_side_and_passes(robot, periods, people):
    run = drive(Planner(robot), (7, 0), people, periods=periods)
    assert run.arrived
    assert run.times[-1] < 8.5
    assert run.nearest > CONTACT + 0.05
    assert side_changes(run) <= 2


@both_drives
def test_drives_exactly_straight_on_an_empty_floor(robot):
    run = drive(Planner(robot), (20, 0))
    assert abs(run.poses[:, 1]).max() < 0.01
    assert abs(run.poses[run.poses[:, 0] < 18, 2]).max() < 0.002
    assert run.times[-1] < 20.1


@both_drives
def test_does_not_drift_when_all_costs_are_equal_and_says_why(robot):
    flat = [Goal(weight=0), Smoothness(weight=0), lambda rollouts: np.full(len(rollouts.positions), 7.0)]
    run = drive(Planner(robot, costs=flat), (5, 0), seconds=3)
    assert not run.commands.any()
    assert {(plan.status, plan.reason) for plan in run.plans} == {
        ("blocked", "no rollout costs less than standing still")
    }


@both_drives
def test_waits_inside_a_ring_of_people_and_says_why(robot):
    run = drive(Planner(robot), (5, 0), lambda time: ring(1.2), seconds=10)
    assert run.nearest > CONTACT
    assert not run.commands[-30:].any()
    assert {(plan.status, plan.reason) for plan in run.plans[-30:]} == {
        ("blocked", "someone stands in the only way to the goal")
    }


@both_drives
def test_says_so_when_the_goal_is_walled_off(robot):
    run = drive(Planner(robot, workspace=Workspace.box(-2, -2, 2, 2)), (5, 0), seconds=10)
    assert run.poses[:, 0].max() < 2 - robot.radius
    assert (run.plans[-1].status, run.plans[-1].reason) == (
        "blocked",
        "the workspace cost bars the way to the goal",
    )


@both_drives
def test_waits_for_someone_who_stands_on_the_goal(robot):
    run = drive(Planner(robot), (3, 0), lambda time: {1: (3, 1.2 * max(time - 12, 0))})
    assert run.nearest > CONTACT
    assert run.plans[110].status == "blocked"
    assert run.arrived


def test_when_every_rollout_collides_it_takes_the_least_harmful():
    plan = Planner(HOLONOMIC).step(0, (0, 0, 0), (5, 0), {1: (0.4, 0)})
    assert (plan.status, plan.reason) == ("blocked", "every rollout collides; taking the least harmful one")
    assert plan.command[0] < -0.5  # away from the person, and from the goal

    plan = Planner(DIFFERENTIAL).step(0, (0, 0, 0), (5, 0), {1: (0.4, 0)})
    assert plan.status == "blocked"
    assert plan.command[0] < 0.02  # it cannot reverse, but does not push on


@both_drives
@pytest.mark.parametrize("periods", [(0.02,), (0.1,), RATES["uneven"]], ids=["50 Hz", "10 Hz", "uneven"])
def test_copes_with_noise_dropouts_and_new_ids(robot, periods):
    rng = np.random.default_rng(0)

    def people(time):
        return head_on(time) | {"b": (5.0, 4.5 - time), "c": (2.0, 0.3)}

    def sense(true):
        return {
            rng.integers(1 << 30): p + rng.normal(0, 0.05, 2) for p in true.values() if rng.random() > 0.1
        }

    run = drive(Planner(robot), (8, 0), people, periods=periods, sense=sense)
    assert run.arrived
    assert run.times[-1] < 12
    assert run.nearest > CONTACT


@both_drives
def test_utm_coordinates_and_unix_times_change_nothing(robot):
    def run_at(x, y, epoch):
        def people(time):
            return {1: (x + 9 - 1.2 * time, y + 0.1), 2: (x + 4, y + 4 - time)}

        planner = Planner(robot, workspace=Workspace.box(x - 1, y - 2, x + 10, y + 5))
        run = drive(planner, (x + 8, y), people, start=(x, y, 0), epoch=epoch, periods=(0.125,))
        assert run.arrived
        return run.poses - (x, y, 0)

    np.testing.assert_allclose(run_at(691_000, 5_334_000, 1.8e9), run_at(0, 0, 0), atol=0.02)


@both_drives
def test_heads_for_a_very_distant_goal(robot):
    run = drive(Planner(robot), (3e6, 0), lambda time: {1: (3, 0)}, seconds=6)
    assert run.poses[-1, 0] > 5
    assert run.nearest > CONTACT


@both_drives
@pytest.mark.parametrize(
    "obstacles",
    [
        [[(3, -1), (3, 1)]],
        [[(2.5, -0.5), (3.5, -0.5), (3.5, 0.5), (2.5, 0.5)]],
        [[(3, -3), (3, 0.2)], [(3, 1.0), (3, 3)]],
    ],
    ids=["thin wall", "box", "narrow door"],
)
def test_goes_round_obstacles(robot, obstacles):
    workspace = Workspace.box(-1, -3, 7, 3, obstacles)
    run = drive(Planner(robot, workspace=workspace), (6, 0))
    assert run.arrived
    assert workspace.clearance(run.poses[:, :2]).min() > robot.radius


def test_a_fast_small_robot_does_not_jump_a_thin_wall():
    workspace = Workspace.box(-5, -2, 9, 2, [[(3, -2), (3, 2)]])
    run = drive(Planner(Robot("holonomic", 0.05, 4.0), workspace=workspace), (6, 0), seconds=5)
    assert run.poses[:, 0].max() < 2.95


@both_drives
def test_finds_its_way_back_into_the_workspace(robot):
    run = drive(Planner(robot, workspace=Workspace.box(0, 0, 9, 4)), (8, 1), start=(0, -1.5, 0))
    assert run.plans[0].status == "blocked"
    assert run.arrived
    assert run.poses[run.poses[:, 0] > 2.5, 1].min() > 0.3


def test_reverses_only_if_allowed():
    assert drive(Planner(DIFFERENTIAL), (-0.6, 0)).commands[:, 0].min() >= 0
    run = drive(Planner(dataclasses.replace(DIFFERENTIAL, max_reverse_speed=0.5)), (-0.6, 0))
    assert run.commands[:, 0].min() == pytest.approx(-0.5)


def test_bi3_preset_keeps_its_speed_and_turns_on_the_spot_for_the_next_goal():
    planner = Planner(DIFFERENTIAL, preset="bi3")
    first = drive(planner, (2, 0), lambda time: {1: (1, 4 - time)})
    assert first.arrived
    assert 0.45 < math.dist(first.poses[-1, :2], (2, 0)) <= 0.5
    assert abs(first.commands).max(axis=0) == pytest.approx((0.3, 1.0))

    second = drive(planner, (0, 2), start=tuple(first.poses[-1]), epoch=100)
    turning = np.array([plan.reason.startswith("turning") for plan in second.plans])
    assert set(map(tuple, abs(second.commands[turning]))) == {(0, 1.5), (0, 0.2)}
    x, y, yaw = second.poses[turning.argmin()]
    assert abs(math.atan2(2 - y, -x) - yaw) <= math.pi / 64
    assert second.arrived


@pytest.mark.parametrize("rate", [25, 200])
def test_brakes_in_time_although_the_measured_velocity_lags(rate):
    robot = dataclasses.replace(DIFFERENTIAL, max_acceleration=1.0, max_turn_acceleration=3.0)
    planner, pose, velocity = Planner(robot), (0, 0, 0), np.zeros(2)
    for tick in range(8 * rate):
        plan = planner.step(tick / rate, pose, (4, 0), {}, velocity=velocity)
        velocity += (plan.command - velocity) / (0.1 * rate)  # a motor with a lag of 0.1 s
        pose = robot.move(pose, velocity, 1 / rate)
        assert pose[0] < 4.25
    assert plan.status == "arrived"


@pytest.mark.parametrize(
    ("speed", "acceleration", "options"),
    [(1.5, 0.5, {}), (2.0, 0.3, {}), (1.5, 0.5, {"dt": 0.1, "horizon": 12})],
)
@pytest.mark.parametrize("goal", [(11.65, 0), (20, 0)], ids=["at the wall", "beyond it"])
def test_never_drives_faster_than_it_can_stop_before_a_wall(speed, acceleration, options, goal):
    robot = Robot("holonomic", 0.3, speed, max_acceleration=acceleration)
    run = drive(Planner(robot, workspace=Workspace.box(-1, -2, 12, 2), **options), goal)
    assert 11 < run.poses[:, 0].max() < 12 - robot.radius + 0.01


@both_drives
def test_passes_a_noisy_head_on_walker_in_a_corridor(robot):
    robot, rng = dataclasses.replace(robot, max_acceleration=0.5), np.random.default_rng(0)

    def sense(true):
        return {key: position + rng.normal(0, 0.05, 2) for key, position in true.items()}

    for seed in range(5):
        planner = Planner(robot, seed=seed, workspace=Workspace.box(-2, -1.1, 12, 1.1))
        assert drive(planner, (7, 0), head_on, periods=(0.05,), sense=sense).nearest > CONTACT


@both_drives
@pytest.mark.parametrize("share", [0, 1])
def test_no_share_of_the_wall_margin_makes_dodging_unsafe(robot, share):
    corridor, robot = Workspace.box(-2, -0.95, 12, 0.95), dataclasses.replace(robot, max_acceleration=0.5)
    for seed in range(3):
        planner = Planner(robot, seed=seed, workspace=corridor, costs=[Walls(margin_share=share)])
        run = drive(planner, (7, 0), head_on)
        assert run.nearest > CONTACT
        assert abs(run.poses[:, 1]).max() < 0.95 - robot.radius


@both_drives
def test_it_does_not_circle_someone_who_stands_on_the_goal(robot):
    run = drive(Planner(robot), (3, 0), lambda time: {1: (3, 0)}, seconds=30)
    assert np.linalg.norm(np.diff(run.poses[200:, :2], axis=0), axis=1).sum() < 0.5


def test_a_base_that_reports_no_motion_still_arrives():
    planner, pose = Planner(DIFFERENTIAL, "cv"), (0, 0, 0)
    for tick in range(120):
        plan = planner.step(0.05 * tick, pose, (3, 0), {1: (3, 1.5 + 0.05 * tick)}, velocity=(0, 0))
        pose = DIFFERENTIAL.move(pose, plan.command, 0.05)
    assert plan.status == "arrived"


def test_a_planner_for_a_new_map_goes_on_where_the_old_one_was():
    robot = dataclasses.replace(DIFFERENTIAL, max_acceleration=0.5)
    old, new = Planner(robot, "cv"), Planner(robot, "cv", workspace=Workspace.box(-9, -9, 19, 9))
    last = drive(old, (7, 0), head_on, seconds=1)
    new.take_over(old)
    time = last.times[-1] + 0.1
    plan = new.step(time, last.poses[-1], (7, 0), head_on(time))
    assert plan.command[0] == pytest.approx(last.commands[-1, 0] + 0.05)
    assert plan.forecast.positions[0, 0, -1] == pytest.approx(head_on(time + 4.8)["a"])
    with pytest.raises(AlongsideError, match="same robot"):
        Planner(HOLONOMIC, "cv").take_over(old)


@pytest.mark.parametrize("gap", [0.01, 0.03, 0.05])
@pytest.mark.parametrize("period", [0.05, 0.1])
def test_it_does_not_set_off_into_someone_who_stands_just_ahead(gap, period):
    run = drive(
        Planner(DIFFERENTIAL), (6, 0), lambda time: {1: (CONTACT + gap, 0)}, seconds=3, periods=(period,)
    )
    assert run.nearest > CONTACT
