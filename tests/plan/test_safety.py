"""With what a real robot senses: dropouts, stale reports, pose error, corridors and blind corners."""

import dataclasses
import math

import numpy as np
import pytest
from driving import CONTACT, DIFFERENTIAL, HOLONOMIC, drive

from alongside import Planner, Workspace, load_scenario
from alongside.plan import PersonalSpace, Settings, Walls
from alongside.plan.manners.patience import Patience
from alongside.plan.motion.braking import speed_to_meet
from alongside.plan.motion.localisation import PoseMonitor
from alongside.plan.obstacles.wall_room import WallRoom
from alongside.plan.people.forecasting import Modes
from alongside.plan.settings_file import load_settings
from alongside.simulate import WithPlanner
from alongside.simulate.episode import play

BASE = dataclasses.replace(DIFFERENTIAL, max_acceleration=1.0, max_turn_acceleration=3.0, delay=0.1)
CORNER = Workspace([(-7, -1), (1, -1), (1, 7), (-1, 7), (-1, 1), (-7, 1)])


def noisy(seed):
    rng = np.random.default_rng(seed)
    return lambda people: {key: rng.normal(position, 0.06) for key, position in people.items()}


@pytest.mark.parametrize("lost", [1, 7, 15])
def test_a_waiting_robot_stays_put_through_lost_frames(lost):
    def people(time):
        return {} if 8.05 < time < 8.05 + lost / 10 else {"a": (3, 0)}

    planner = Planner(DIFFERENTIAL, "cv", workspace=Workspace.box(-1, -0.5, 7, 0.5))
    run = drive(planner, (6, 0), people, seconds=11)
    assert abs(run.commands[80:, 0]).max() < 0.1
    assert run.poses[:, 0].max() < 3 - CONTACT


def test_it_stops_when_the_report_of_people_is_stale():
    plan = Planner(DIFFERENTIAL, "cv").step(10, (0, 0, 0), (5, 0), {}, seen_at=7)
    assert (plan.command, plan.status, plan.reason) == (
        (0, 0),
        "blocked",
        "the report of people is over 2 s old",
    )


@pytest.mark.parametrize("robot", [BASE, dataclasses.replace(HOLONOMIC, max_acceleration=0.5)])
def test_no_cost_makes_it_drive_faster_than_it_can_stop_before_someone(robot):
    def straight_on(rollouts):
        return 1e4 * (rollouts.positions[:, :, 1] ** 2 - rollouts.positions[:, :, 0]).mean(axis=1)

    run = drive(
        Planner(robot, "cv", samples=256, costs=[straight_on]), (9, 0), lambda time: {1: (4, 0)}, seconds=7
    )
    assert CONTACT < run.nearest < CONTACT + 0.15


def test_the_speed_from_which_it_stands_before_they_meet():
    speed = speed_to_meet(3.0, 1.3, 0.4, 1 / 0.8)
    assert speed * 0.4 + speed**2 / 1.6 + 1.3 * (0.4 + speed / 0.8) == pytest.approx(3.0)
    assert speed_to_meet(0.5, 1.3, 0.4, 1.0) == 0


def test_caution_trades_time_against_room():
    runs = [
        drive(Planner(BASE, "cv", caution=caution), (8, 0), lambda time: {1: (9 - 1.2 * time, 0.05)})
        for caution in (0, 0.5, 1)
    ]
    assert runs[0].nearest + 0.1 < runs[1].nearest < runs[2].nearest - 0.1
    assert runs[0].times[-1] < runs[2].times[-1]


def test_it_keeps_further_from_someone_who_is_tracked_less_well():
    exact, unsure = (
        drive(
            Planner(BASE, "cv", costs=[PersonalSpace(weight=0)]),
            (8, 0),
            lambda time: {1: (9 - time, 0.05)},
            sense=sense,
        )
        for sense in (None, noisy(0))
    )
    assert unsure.nearest > exact.nearest + 0.1


@pytest.mark.parametrize("error", [0.0, 0.04, 0.08])
def test_the_error_of_the_pose_is_measured(error):
    rng, monitor, drift, found = np.random.default_rng(0), PoseMonitor(BASE), 0.0, []
    for tick in range(3000):
        drift = drift * math.exp(-0.05) + error * math.sqrt(1 - math.exp(-0.1)) * rng.normal()
        monitor.update(tick / 10, (tick / 10, drift, 0.0), (1.0, 0.0))
        found.append(monitor.error)
    assert np.mean(found[300:]) == pytest.approx(error, rel=0.2, abs=1e-9)


def test_it_keeps_from_a_wall_as_its_pose_error_requires():
    def least_gap(error):
        settings = Settings().changed({"workspace.pose_error": error, "find_way": False})
        wall = Workspace(obstacles=[[(3, 0), (3, 5)]])
        planner = Planner(BASE, "cv", workspace=wall, preset=settings)
        return wall.clearance(drive(planner, (6, -0.2)).poses[:, :2]).min() - BASE.radius

    assert least_gap(0) < 0.12 < 0.15 < least_gap(0.05) < 0.24 < least_gap(0.1)


@pytest.mark.parametrize(("error", "room"), [(0, 0.02), (0.05, 0.075), (0.15, 0.1)])
def test_one_narrow_place_on_the_route_leaves_the_room_that_the_poses_error_needs(error, room):
    assert WallRoom(Walls(margin=0.1)).room(0.1, narrowest=0.12, pose_error=error) == pytest.approx(room)


@pytest.mark.parametrize("seed", [1, 6])
def test_a_robot_that_can_stop_at_once_still_slows_for_a_close_pass(seed):
    (case,) = load_scenario("close-pass", seed=seed, episodes=1, sensing="exact").cases
    case = dataclasses.replace(case, robot=dataclasses.replace(case.robot, drive="holonomic"))
    played = play(case, WithPlanner(threads=1).start(case))
    offsets = np.array([moment.positions[0] - moment.pose[:2] for moment in played.moments[1:]])
    velocities = np.array([cycle.command for cycle in played.cycles])
    is_close_ahead = (np.hypot(*offsets.T) < CONTACT + 0.25) & ((offsets * velocities).sum(axis=1) > 0)
    assert played.outcome == "success"
    assert np.hypot(*velocities[is_close_ahead].T).max() <= 0.5


@pytest.mark.parametrize(("their_side", "own_side"), [(0.45, -1), (-0.45, 1)])
def test_it_pulls_over_in_a_narrow_corridor_and_does_not_flee(their_side, own_side):
    planner = Planner(BASE, "cv", workspace=Workspace.box(-3, -0.9, 13, 0.9))
    run = drive(planner, (11, 0), lambda time: {1: (10 - 1.2 * time, their_side)}, sense=noisy(1))
    meeting = abs(run.poses[:, 0] - (10 - 1.2 * run.times)).argmin()
    assert run.arrived
    assert run.nearest > CONTACT + 0.15
    assert own_side * run.poses[meeting, 1] > 0.25
    assert run.commands[meeting, 0] < 0.6
    assert np.diff(run.poses[:, 0]).min() > -1e-3


def test_it_slows_and_swings_wide_before_a_blind_corner():
    brisk, usual = (
        drive(Planner(BASE, "cv", workspace=CORNER, caution=caution), (0, 6), start=(-6, 0, 0))
        for caution in (0, 0.5)
    )
    near = abs(usual.poses[:, 0] + 1.8).argmin()
    assert usual.arrived
    assert usual.commands[near, 0] < 0.75 < 0.9 < brisk.commands[abs(brisk.poses[:, 0] + 1.8).argmin(), 0]
    assert usual.poses[near, 1] < -0.3
    assert usual.times[-1] < 1.4 * brisk.times[-1]


def test_a_car_does_not_shunt_between_its_path_and_swinging_wide():
    (case,) = load_scenario("hidden-corner", variant="empty", seed=13, episodes=1, sensing="exact").cases
    car = dataclasses.replace(case.robot, drive="ackermann", min_turn_radius=0.6, max_reverse_speed=0.5)
    case = dataclasses.replace(case, robot=car)
    played = play(case, WithPlanner(threads=1).start(case))
    assert played.outcome == "success"
    assert len(played.cycles) * case.tick < 14


def test_it_keeps_to_the_outer_wall_while_someone_rounds_the_corner():
    def walker(time):  # down the side passage, round a quarter circle, and then towards the robot
        walked = 1.3 * (time - 4.2)
        angle = min(max(walked, 0) / 0.8, math.pi / 2)
        x, y = -1.2 + 0.8 * math.cos(angle), 0.95 - 0.8 * math.sin(angle)
        return {1: (x - max(walked - 0.4 * math.pi, 0), y - min(walked, 0))} if walked > -0.6 else {}

    run = drive(Planner(BASE, workspace=CORNER), (0, 6), walker, start=(-6, 0, 0))
    meeting = (run.times > 4.2) & (run.times < 5.8)
    assert run.arrived
    assert run.poses[meeting, 1].max() < -0.42
    assert run.poses[meeting, 2].max() < 0.2
    assert run.nearest > CONTACT


def test_a_settings_file_of_version_1_keeps_its_boldness(tmp_path):
    (tmp_path / "old.toml").write_text("version = 1\nreactive = false\n")
    settings = load_settings(tmp_path / "old.toml")
    assert (settings.caution, settings.stopping.weight, settings.straight_on) == (0, 0, 0)


def test_only_a_long_delay_makes_it_count_less_of_the_uncertainty():
    def share_after(progress, seconds):
        for _ in range(10 * seconds):
            patience.update(progress, 0.1)
        return patience.apply(Modes(None, None, None, np.ones((1, 3)))).uncertainty[0].tolist()

    patience = Patience()
    assert share_after(1.0, 60) == share_after(0.0, 1) == [1, 1, 1]
    assert share_after(0.0, 10) == pytest.approx([0.35, 0.35, 1])
    assert share_after(1.0, 60) == [1, 1, 1]
