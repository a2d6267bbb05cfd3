from collections import Counter
from itertools import pairwise

import pytest
from studying import write_study

from alongside import AlongsideError
from alongside.study import Schedule, latin_square

# Bi³'s rule for the next goal, by station.
NEXT = {0: {3, 4, 5}, 1: {3, 4, 5}, 2: {4, 5}, 3: {0, 1}, 4: {0, 1, 2}, 5: {0, 1, 2}}


@pytest.mark.parametrize("count", range(2, 10))
def test_each_condition_is_equally_often_at_each_place_and_after_each_other(count):
    orders, repeats = latin_square(range(count)), 1 + count % 2
    assert len(orders) == count * repeats
    assert all(type(order) is list and sorted(order) == list(range(count)) for order in orders)
    assert set(Counter(entry for order in orders for entry in enumerate(order)).values()) == {repeats}
    following = Counter(pair for order in orders for pair in pairwise(order))
    assert len(following) == count * (count - 1)
    assert set(following.values()) == {repeats}


@pytest.mark.parametrize("conditions", [[], "ABC", 3, ["A", "B", "A"]])
def test_what_is_no_list_of_conditions_is_refused(conditions):
    with pytest.raises(AlongsideError):
        latin_square(conditions)


def test_goals_follow_bi3s_rule_and_are_mirrored_in_every_other_trial(tmp_path):
    schedule = Schedule(write_study(tmp_path, top='goals = 40\nsites.lab.scenario = "towers"'))
    firsts = set()
    for session in schedule.sessions.values():
        practice, *trials = schedule.trials(session)
        assert (practice.number, practice.condition, practice.goals) == (0, "practice", [])
        first, second, third = ([int(name[-1]) for name in trial.goal_names] for trial in trials)
        assert len(first) == 40
        assert all(after in NEXT[before] for before, after in pairwise(first))
        assert (second, third) == ([5 - goal for goal in first], first)
        assert [trial.mirrored for trial in trials] == [False, True, False]
        firsts.add(tuple(first))
    assert len(firsts) == 4


def test_more_sessions_and_sites_change_no_earlier_session(tmp_path):
    top = 'sites.lab.scenario = "towers"\ngroup_size = 1\n'
    small = Schedule(write_study(tmp_path, top=top))
    large = Schedule(write_study(tmp_path, top=top + "sites.annex.sessions = 6", sessions=6))
    for name, session in small.sessions.items():
        assert len(session.participants) == 1
        assert (session, small.trials(session)) == (large.sessions[name], large.trials(session))
    assert "multiple of 6" in small.notes()[0]
    assert large.notes() == []


@pytest.mark.parametrize(
    ("top", "message"),
    [
        ('sites.lab.orders.2 = ["A", "B"]', "each condition once"),
        ('sites.lab.orders.9 = ["A", "B", "C"]', "is no session"),
        ('opted_out = ["Jo Quill"]', "Entry 1 of opted_out"),
        ('sites.lab.ids = ["Quill1", "quill 01"]', "lab-1a and lab-1b"),
        ("goals = 3", "needs a site with a scenario"),
        ("group_sise = 1", "Did you mean 'group_size'"),
        ("[", "not valid TOML"),
    ],
)
def test_mistakes_are_named_without_quoting_anyone(tmp_path, top, message):
    with pytest.raises(AlongsideError, match=message) as error:
        Schedule(write_study(tmp_path, top=top))
    assert "study.toml" in str(error.value)
    assert "quill" not in str(error.value).lower()


@pytest.mark.parametrize(
    ("top", "message"),
    [
        (
            'sites.lab.robot = { drive = "holonomic", radius = 0.3, max_speed = 1, min_turn_radius = 1 }',
            "sites.lab.robot: A holonomic robot turns on the spot",
        ),
        (
            'responses = [{ file = "a.csv", questionnaires = "tlx", scales.rosas.starts_at = 0 }]',
            "responses: item 1: scales.rosas does not apply",
        ),
        ("sites.other.sessions = 10_000", "over 10,000 sessions"),
    ],
)
def test_what_would_be_ignored_or_is_too_much_is_refused(tmp_path, top, message):
    with pytest.raises(AlongsideError, match=message):
        Schedule(write_study(tmp_path, top=top))
