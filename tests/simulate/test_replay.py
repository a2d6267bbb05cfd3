import math

import pytest
from scripted import WALKER, Straight, recording, standing

from alongside import AlongsideError, Workspace, read_scenes
from alongside.simulate import Orca, replay
from alongside.simulate.episode import play


def cases(**corners):
    return replay({"s": recording(**corners)}).cases


def ending(speed=1.0, **others):
    case = cases(w=WALKER, **others)[0]
    played = play(case, Straight(speed).start(case))
    return played.outcome, len(played.cycles) / 10


@pytest.mark.parametrize(
    ("name", "count"),
    [("biwi_hotel", 127), ("crowds_zara01", 76), ("crowds_zara02", 114), ("students003", 151)],
)
def test_episode_counts_of_public_recordings(data, name, count):
    assert len(replay(read_scenes(data / "eth_ucy" / f"{name}.txt")).cases) == count


def test_only_long_walks_from_a_clear_start_are_cases():
    found = cases(
        six=[(0, 0, 0), (6, 6, 0)],
        beside_six=standing(0, 1.01),
        short=[(0, 0, 10), (6, 5.99, 10)],
        loop=[(0, 0, 20), (8, 8, 20), (16, 1, 20)],
        crowded=[(0, 0, 30), (8, 8, 30)],
        beside_crowded=standing(0, 30.99),
    )
    assert [case.name for case in found] == ["s/six"]


def test_the_robot_starts_when_and_where_the_person_did_facing_their_last_point():
    (case,) = cases(w=[(20, 1, 2), (24, 5, 2), (30, 1, 10)], other=[(18, 5, 5), (22, 9, 5)])
    assert (*case.start, *case.goal) == pytest.approx((1, 2, math.pi / 2, 1, 10))
    assert case.start_ns == 20 * 10**9
    people = case.people()
    people.advance((1, 2), (1, 2))
    assert people.ids == ["other"]
    assert people.positions[0] == pytest.approx((7.1, 5))


def test_success_is_within_30_cm():
    assert ending() == ("success", 7.8)


def test_time_runs_out_after_twice_the_straight_line_plus_five_seconds():
    assert ending(speed=0) == ("timeout", 21.1)


def test_a_collision_is_a_centre_distance_under_half_a_metre():
    assert ending(p=standing(4, 0.49)) == ("collision", 4.0)
    assert ending(p=standing(4, 0.51)) == ("success", 7.8)


def test_someone_who_appears_on_the_robot_counts_after_a_second():
    assert ending(speed=0, p=standing(0.2, 0, since=3)) == ("collision", 4.0)
    assert ending(p=standing(3, 0, since=3)) == ("success", 7.8)


def test_the_second_of_grace_counts_from_the_tracks_start_and_not_the_episodes():
    assert ending(p=[(-2, 1.05, 0), (0, 1.05, 0), (1, 0.05, 0)]) == ("collision", 0.3)


def test_someone_who_has_left_is_not_hit():
    assert ending(p=standing(4, 0, until=2)) == ("success", 7.8)


def test_touching_a_wall_is_a_collision():
    assert ending(workspace=Workspace(obstacles=[[(3.05, -1), (3.05, 1)]])) == ("collision", 2.8)


def test_fewer_episodes_are_spread_over_the_recording():
    scenes = {"s": recording(**{f"p{n}": [(n, 0, 2 * n), (n + 7, 7, 2 * n)] for n in range(5)})}
    assert [case.name for case in replay(scenes, episodes=3).cases] == ["s/p0", "s/p2", "s/p4"]
    assert len(replay(scenes, episodes=99).cases) == 5


@pytest.mark.parametrize(("length", "message"), [(0.008, "Check the unit"), (8000, "walks 8000 m")])
def test_a_recording_in_the_wrong_unit_is_refused(length, message):
    with pytest.raises(AlongsideError, match=message):
        cases(w=[(0, 0, 0), (8, length, 0)])


def test_orca_refuses_the_differential_robot():
    with pytest.raises(AlongsideError, match="holonomic"):
        Orca().start(cases(w=WALKER)[0])
