"""Walking with someone."""

import dataclasses

import numpy as np
import pytest
from driving import CONTACT, DIFFERENTIAL, HOLONOMIC, drive

from alongside import Accompany, AlongsideError, Planner, Workspace

QUICK = dataclasses.replace(DIFFERENTIAL, max_speed=1.8)
LOST = "it has lost the person to accompany, 7"


def walker(time):
    return {7: (time, 0.0)}


def offsets(run, person=walker):
    return run.poses[:, :2] - [person(time)[7] for time in run.times]


@pytest.mark.parametrize("robot", [QUICK, dataclasses.replace(HOLONOMIC, max_speed=1.8)])
@pytest.mark.parametrize(
    ("where", "place"), [("left", (0, 1.2)), ("right", (0, -1.2)), ("behind", (-1.2, 0))]
)
def test_it_keeps_its_place_at_their_pace(robot, where, place):
    run = drive(Planner(robot, "cv"), Accompany(7, where, 1.2), walker, start=(-1.5, 0.2, 0), seconds=15)
    assert abs(offsets(run)[80:] - place).max() < 0.15
    assert abs(run.commands[80:, 0] - 1).max() < 0.2
    assert run.nearest > CONTACT


def test_it_stops_when_they_stop_and_goes_on_with_them():
    def person(time):
        return {7: (min(time, 6) + max(time - 12, 0), 0.0)}

    run = drive(Planner(QUICK), Accompany(7), person, start=(0, 1, 0), seconds=18)
    assert not run.commands[90:120].any()
    assert run.plans[110].reason == "it waits with the person"
    assert abs(offsets(run, person)[[110, -1]] - (0, 1)).max() < 0.5


@pytest.mark.parametrize("free", [1, -1])
def test_beside_is_the_freer_side(free):
    wall = Workspace(obstacles=[[(-5, -0.8 * free), (30, -0.8 * free)]])
    run = drive(Planner(QUICK, "cv", workspace=wall), Accompany(7), walker, start=(-1.2, 0, 0), seconds=10)
    assert offsets(run)[-1] == pytest.approx((0, free), abs=0.2)


def test_it_falls_in_behind_for_a_door_and_comes_back():
    door = Workspace(obstacles=[[(9, 0.55), (9, 6)], [(9, -0.55), (9, -6)]])
    run = drive(Planner(QUICK, "cv", workspace=door), Accompany(7), walker, start=(0, 1, 0), seconds=18)
    in_door = abs(run.poses[:, 0] - 9).argmin()
    assert offsets(run)[in_door, 0] < -0.6
    assert abs(offsets(run)[[30, -1]]) == pytest.approx(np.array([(0, 1), (0, 1)]), abs=0.25)
    assert door.clearance(run.poses[:, :2]).min() > QUICK.radius
    assert run.nearest > CONTACT


def test_it_makes_room_for_someone_who_comes_the_other_way():
    def people(time):
        return walker(time) | {8: (16 - time, 0.9)}

    run = drive(Planner(QUICK, "cv"), Accompany(7, "left"), people, start=(0, 1, 0), seconds=16)
    assert run.nearest > CONTACT
    assert offsets(run)[-1] == pytest.approx((0, 1), abs=0.2)


def test_it_keeps_to_them_through_occlusion_and_a_new_id():
    def people(time):
        stranger = {9: (time - 0.5, 2.6 + max(time - 5, 0))}
        return stranger | ({} if 5 < time < 6.2 else {7 if time <= 5 else 8: (time, 0.0)})

    run = drive(Planner(QUICK, "cv"), Accompany(7), people, start=(0, 1, 0), seconds=14)
    assert offsets(run)[-1] == pytest.approx((0, 1), abs=0.2)


@pytest.mark.parametrize(
    "stranger",
    [
        lambda time: {9: (time, -0.8)},  # who walked with them all along
        lambda time: {9: (6.0, time - 6)} if time > 6 else {},  # who appears there, and walks another way
        lambda time: {7: (time, 9.0)} if time > 6 else {},  # who is given their id
    ],
)
def test_it_stops_when_it_has_lost_them_and_goes_with_nobody_else(stranger):
    def people(time):
        return (walker(time) if time < 5 else {}) | stranger(time)

    run = drive(Planner(QUICK, "cv"), Accompany(7), people, start=(0, 1, 0), seconds=14)
    assert {(plan.status, plan.reason) for plan in run.plans[90:]} == {("blocked", LOST)}
    assert not run.commands[90:].any()


def test_it_says_so_if_it_has_never_seen_them():
    plan = Planner(QUICK, "cv").step(0, (0, 0, 0), Accompany("7"), walker(2))
    assert (plan.command, plan.reason) == ((0, 0), "it has not seen the person to accompany, '7'")


@pytest.mark.parametrize(
    ("options", "step", "cause"),
    [
        ({"where": "ahead"}, {}, "where"),
        ({"distance": 0.5}, {}, "0.65 m or more"),
        ({}, {"path": [(0, 0), (1, 0)]}, "follows no path"),
    ],
)
def test_what_cannot_be_done_is_refused(options, step, cause):
    with pytest.raises(AlongsideError, match=cause):
        Planner(QUICK, "cv").step(0, (0, 0, 0), Accompany(7, **options), walker(2), **step)
