"""Ordinary social situations. `benchmarks/manners.py` measures them over varied geometry."""

import dataclasses

import numpy as np
import pytest
from driving import CONTACT, DIFFERENTIAL, HOLONOMIC, drive

from alongside import AlongsideError, Planner, Workspace, load_scenario
from alongside.plan import Settings
from alongside.plan.manners.passages import profile_of
from alongside.plan.obstacles.clearance import Clearance
from alongside.simulate import WithPlanner
from alongside.simulate.episode import play
from alongside.world.workspace import NO_EDGES

both_drives = pytest.mark.parametrize("robot", [DIFFERENTIAL, HOLONOMIC], ids=lambda robot: robot.drive)


def wall_with_doors(*doors):
    """Across a room at x = 4, with a door 1 m wide at each of these y."""
    ends = np.array([-6, *(y + side for y in doors for side in (-0.5, 0.5)), 6]).reshape(-1, 2)
    return Workspace.box(-2, -6, 10, 6, obstacles=[[(4, low), (4, high)] for low, high in ends])


def y_at(run, x):
    return run.poses[abs(run.poses[:, 0] - x).argmin(), 1]


@both_drives
def test_it_goes_round_a_row_of_people(robot):
    row = {index: (5, 0.8 * index) for index in range(-3, 4)}
    run = drive(Planner(robot, "cv"), (10, 0), lambda time: row)
    assert run.arrived
    assert abs(y_at(run, 5)) > 2.4 + CONTACT
    assert run.times[-1] < 1.3 * 2 * np.hypot(5, 2.4 + CONTACT)


@both_drives
def test_it_takes_another_door_if_someone_stands_in_one(robot):
    run = drive(Planner(robot, "cv", workspace=wall_with_doors(0, 3)), (8, 0), lambda time: {1: (4, 0)})
    assert run.arrived
    assert y_at(run, 4) == pytest.approx(3, abs=0.2)


@both_drives
def test_it_waits_aside_at_the_only_door_and_then_goes_on(robot):
    def people(time):
        return {1: (4 - max(time - 15, 0), 0)}  # they come out towards the robot

    run = drive(Planner(robot, "cv", workspace=wall_with_doors(0)), (8, 0), people, seconds=40)
    assert not run.commands[100:150].any()
    assert run.plans[140].reason == "someone stands in the only way to the goal"
    assert abs(run.poses[140, 1]) > CONTACT
    assert run.arrived
    assert run.nearest > CONTACT


@pytest.mark.parametrize("seed", [38, 45])
def test_it_settles_on_a_waiting_place_with_field_sensing(seed):
    (case,) = load_scenario("blocked-door", variant="only-door", seed=seed, episodes=1).cases
    case = dataclasses.replace(case, robot=dataclasses.replace(case.robot, drive="holonomic"))
    played = play(case, WithPlanner(threads=1).start(case))
    assert played.outcome == "success"
    assert np.ptp([moment.pose[:2] for moment in played.moments[110:160]], axis=0).max() < 0.1


@pytest.mark.parametrize("speed", [0, 0.8])
@pytest.mark.parametrize(("weight", "between"), [(4, False), (0, True)])
def test_it_does_not_split_a_pair(speed, weight, between):
    def pair(time):
        return {side: (7 + speed * (7 - time), 0.9 * side) for side in (-1, 1)}

    planner = Planner(DIFFERENTIAL, "cv", preset=Settings(caution=0.2).changed({"groups.weight": weight}))
    run = drive(planner, (13, 0), pair)
    meeting = abs(run.poses[:, 0] - [pair(time)[1][0] for time in run.times]).argmin()
    assert run.arrived
    assert (abs(run.poses[meeting, 1]) < 0.9) == between


@both_drives
def test_it_passes_slowly_where_it_has_to_pass_closely(robot):
    person = np.array([4, 0.25])
    planner = Planner(robot, "cv", workspace=Workspace.box(-2, -0.9, 10, 0.9))
    run = drive(planner, (8, 0), lambda time: {1: person})
    speeds = np.linalg.norm(np.diff(run.poses[:, :2], axis=0), axis=1) / 0.1
    gaps = np.linalg.norm(run.poses[:-1, :2] - person, axis=1) - CONTACT
    assert run.arrived
    assert 0.2 < speeds[(gaps < 0.25) & (run.poses[:-1, 0] < 4)].max() <= 0.5


@both_drives
def test_it_waits_at_the_mouth_of_a_passage_for_someone_in_it(robot):
    blocks = [[(4, 0.5 * side), (9, 0.5 * side), (9, 3 * side), (4, 3 * side)] for side in (-1, 1)]
    planner = Planner(robot, "cv", workspace=Workspace.box(-2, -3, 13, 3, obstacles=blocks))
    run = drive(planner, (11, 0), lambda time: {1: (9 - 0.9 * time, 0)}, seconds=40)
    assert "it gives way where two cannot pass" in {plan.reason for plan in run.plans}
    assert run.arrived
    assert run.nearest > CONTACT
    assert (np.maximum.accumulate(run.poses[:, 0]) - run.poses[:, 0]).max() < 0.5


@both_drives
def test_it_waits_still_for_someone_on_the_goal(robot):
    run = drive(Planner(robot, "cv"), (5, 0), lambda time: {1: (5, 0.1)}, seconds=15)
    assert not run.commands[80:].any()
    assert (run.plans[-1].status, run.plans[-1].reason) == ("blocked", "someone stands on the goal")
    assert 0.5 < run.nearest - CONTACT < 1.2


@pytest.mark.parametrize(("side", "sign"), [("right", -1), ("left", 1)])
@pytest.mark.parametrize("workspace", [None, Workspace.box(-2, -1.2, 12, 1.2)], ids=["open", "corridor"])
def test_it_passes_on_the_side_that_it_is_told(side, sign, workspace):
    for seed in range(3):
        planner = Planner(DIFFERENTIAL, "cv", seed=seed, workspace=workspace, preset=Settings(pass_on=side))
        assert sign * y_at(drive(planner, (9, 0), lambda time: {1: (9 - time, 0)}), 4.3) > 0.5


def test_an_unknown_side_is_refused():
    with pytest.raises(AlongsideError, match="pass_on"):
        Settings(pass_on="port")


@pytest.mark.parametrize(
    ("make_way", "speed_limit", "moves"), [(True, None, True), (False, None, False), (True, 0, False)]
)
def test_at_its_goal_it_makes_way_only_where_that_is_allowed(make_way, speed_limit, moves):
    planner, pose, gaps = Planner(HOLONOMIC, "cv", preset=Settings(make_way=make_way)), (0, 0, 0), []
    for time in np.arange(0, 16, 0.1):
        plan = planner.step(time, pose, (0, 0), {1: (6 - time, 0.1)}, speed_limit=speed_limit)
        pose = HOLONOMIC.move(pose, plan.command, 0.1)
        gaps.append(np.hypot(6 - time - pose[0], 0.1 - pose[1]))
    assert (min(gaps) > CONTACT) if moves else (pose == (0, 0, 0))
    assert plan.status == "arrived"


def test_a_term_of_the_users_own_can_limit_the_speed_near_people():
    def slow_near_people(rollouts):
        distances = np.linalg.norm(rollouts.positions[:, None] - rollouts.people, axis=3).min(axis=1)
        return 1000 * ((distances < 2) & (rollouts.controls[..., 0] > 0.3)).sum(axis=1)

    robot = dataclasses.replace(DIFFERENTIAL, max_acceleration=2.0)
    planner = Planner(robot, "cv", workspace=Workspace.box(-2, -1, 10, 1.6), costs=[slow_near_people])
    run = drive(planner, (8, 0), lambda time: {1: (4, 1.1)}, seconds=40)
    near = np.linalg.norm(run.poses[:, :2] - (4, 1.1), axis=1) < 1.6
    assert run.arrived
    assert 0.15 < run.commands[near, 0].mean() <= run.commands[near, 0].max() < 0.31


@both_drives
def test_while_it_waits_for_the_goal_it_dodges_someone_else(robot):
    waiting = drive(Planner(robot, "cv"), (4, 0), lambda time: {1: (4, 0)}, seconds=8)
    x, y, _ = waiting.poses[-1]
    assert waiting.plans[-1].reason == "someone stands on the goal"

    def people(time):
        return {1: (4, 0)} | ({2: (x, y + time - 14)} if time > 8 else {})

    run = drive(Planner(robot, "cv"), (4, 0), people, seconds=25)
    assert run.nearest > CONTACT
    assert run.plans[-1].reason == "someone stands on the goal"
    assert not run.commands[-20:].any()


def test_it_does_not_go_round_a_pair_into_other_people():
    def people(time):  # the outer two walk faster, and so are not with the pair
        speeds = {-2.6: 1.5, -0.95: 0.8, 0.95: 0.8, 2.6: 1.5}
        return {y: (7 + speed * (7 - time), y) for y, speed in speeds.items()}

    run = drive(Planner(DIFFERENTIAL, "cv", caution=0.2), (14, 0), people)
    assert run.arrived
    assert abs(run.poses[:, 1]).max() < 0.5


def test_with_an_uncertain_pose_it_stops_well_within_the_tolerance():
    def final_distance(error):
        planner, pose = Planner(DIFFERENTIAL, "cv"), (0.0, 0.0, 0.0)
        for time in np.arange(0, 15, 0.1):
            told = pose[0], pose[1] + error * np.sin(2 * time) * (pose[0] < 6), pose[2]
            pose = DIFFERENTIAL.move(pose, planner.step(time, told, (8, 0), {}).command, 0.1)
        return np.hypot(pose[0] - 8, pose[1])

    assert final_distance(0.07) < 0.12 < final_distance(0) <= 0.2


def test_a_far_jump_of_the_pose_does_not_lengthen_the_route_that_it_looks_at():
    walls = Clearance(NO_EDGES, np.empty((0, 2)))
    assert len(profile_of(np.array([0, 1e6 + 0j]), np.array([0, 5j]), walls, 1.4).points) < 200


def test_it_keeps_to_another_door_that_is_far_off():
    walls = [[(0, low), (0, high)] for low, high in ((-4, -0.27), (0.78, 6.23), (7.28, 10))]
    planner = Planner(DIFFERENTIAL, "cv", workspace=Workspace.box(-6, -4, 6, 10, obstacles=walls))
    run = drive(planner, (4, -1.1), lambda time: {1: (0, 0.35)}, start=(-5, 1.2, 0))
    assert run.arrived
