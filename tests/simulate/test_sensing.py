import math

import numpy as np
import pytest
from scripted import WALKER, Straight, recording, standing

from alongside import AlongsideError, Workspace
from alongside.report import compare, score_episodes
from alongside.simulate import Sensing, WithController, load_scenario, replay, run_experiment
from alongside.simulate.episode import play
from alongside.simulate.sensing import EXACT, FIELD, Sensors, as_sensing

ROOM = Workspace.box(-20, -20, 20, 20, [[(-1, 2), (1, 2)]])
DRIVE = "robot = { start = [0, 0], goal = [6, 0] }\nepisodes = 1\ntime_limit = 8\n"


def readings(sensing, people, ticks=1, workspace=None, pose=lambda tick: (0, 0, 0)):
    """`people` maps ids to positions, or to functions of the tick."""
    sensors, found = Sensors(sensing, list(people), workspace, 0.1, 0), []
    for tick in range(-sensing.lead_ticks(0.1), ticks):
        now = np.array([at(tick) if callable(at) else at for at in people.values()], float).reshape(-1, 2)
        found.append(sensors.read(tick / 10, pose(tick), (0, 0), now))
    return found[-ticks:]


def test_range_field_of_view_walls_and_nearer_people_hide():
    sensing = Sensing(range=8, field_of_view=4, walls_hide=True, people_hide=0.2)
    people = {"near": (2, 0.19), "behind near": (5, 0), "beside": (5, 1.1), "far": (6, -5.4)}
    people |= {"behind the wall": (0, 3), "before the wall": (0.5, 1.9), "astern": (-3, 0)}
    (reading,) = readings(sensing, people, workspace=ROOM)
    assert reading.people == {name: list(people[name]) for name in ("near", "beside", "before the wall")}


def test_the_fields_misses_noise_and_false_people_have_their_stated_rates():
    found = readings(FIELD, {"p": (6, 0)}, 4000)
    seen = np.array([at for one in found for name, at in one.people.items() if name[0] == "p"])
    assert len(seen) / 4000 == pytest.approx(0.9, abs=0.015)
    assert seen.std(axis=0) == pytest.approx([0.1, 0.1], rel=0.05)
    false = [(name, at) for one in found for name, at in one.people.items() if name[0] == "#"]
    assert len(dict(false)) / 400 == pytest.approx(0.5, rel=0.2)
    assert len(false) / len(dict(false)) == pytest.approx(2.2, rel=0.1)  # reports in 0.05 to 0.3 s
    assert all(1.3 < math.hypot(*at) < 8.2 for _, at in false)
    assert {one.pose for one in found} == {(0, 0, 0)}  # there are no walls


@pytest.mark.parametrize(("missing", "last_id"), [(4, "p"), (5, "p#2")])
def test_someone_unseen_for_over_the_limit_gets_a_new_id(missing, last_id):
    person = {"p": lambda tick: (np.nan, np.nan) if 1 <= tick <= missing else (1, 0)}
    assert list(readings(Sensing(new_id_after=0.55), person, 8)[-1].people) == [last_id]


def test_reports_come_late_at_their_rate_with_the_time_at_which_they_were_true():
    found = readings(Sensing(latency=0.2, report_rate=5), {"p": lambda tick: (tick / 10, 1)}, 5)
    assert [one.seen_at for one in found] == pytest.approx([-0.2, -0.2, 0, 0, 0.2])
    assert [one.people["p"][0] for one in found] == [one.seen_at for one in found]


def test_the_pose_drifts_and_people_move_with_it():
    found = readings(Sensing(position_error=0.05, yaw_error=0.02), {"p": (3, 4)}, 6000, ROOM)
    x, y, yaw = np.array([one.pose for one in found]).T
    assert (x.std(), y.std(), yaw.std()) == pytest.approx((0.05, 0.05, 0.02), rel=0.15)
    assert np.corrcoef(x[20:], x[:-20])[0, 1] == pytest.approx(1 / math.e, abs=0.12)
    seen = np.array([complex(*one.people["p"]) for one in found])
    assert (seen - x - 1j * y) * np.exp(-1j * yaw) == pytest.approx(np.full(6000, 3 + 4j))


def test_a_persons_errors_do_not_depend_on_where_the_robot_drove():
    sensing, people = Sensing(range=4, noise=0.1, miss_chance=0.3), {"a": (-3, 0), "b": (2, 0)}
    stays, leaves = (readings(sensing, people, 30, pose=lambda tick, v=v: (v * tick, 0, 0)) for v in (0, 0.1))
    assert [one.people.get("b") for one in stays] == [one.people.get("b") for one in leaves]


def test_a_controller_watches_first_and_is_told_what_it_asks_for():
    calls = []

    def step(time, pose, goal, people, seen_at, velocity):
        calls.append((time, pose[0], goal[0], seen_at, velocity[0], people.get("p", [np.nan])[0]))
        return 1, 0

    scene = recording(w=[(5, 0, 0), (13, 8, 0)], p=[(0, 0, 3), (20, 20, 3)])
    case = replay({"s": scene}, sensing={"preset": "field", "noise": 0, "noise_per_metre": 0}).cases[1]
    play(case, WithController(step).start(case))
    time, x, goal, seen_at, speed, person = np.array(calls[:16]).T
    assert time == pytest.approx(np.arange(-10, 6) / 10)
    assert goal.tolist() == [0] * 10 + [8] * 6
    assert seen_at == pytest.approx(time - 0.2)
    assert np.nanmax(abs(person - 5 - seen_at)) < 1e-9
    assert speed == pytest.approx([0] * 12 + [0.1, 0.2, 0.3, 0.4])  # 1 m/s², 0.1 s late
    assert x == pytest.approx(speed.cumsum() / 10)


def test_a_controller_without_the_keywords_may_divide_by_the_distance_to_its_goal(written):
    def step(time, pose, goal, people, velocity=1.0):
        return velocity * (goal[0] - pose[0]) / math.dist(goal, pose[:2]), 0

    case = written(DRIVE, sensing="field").cases[0]
    assert play(case, WithController(step).start(case)).outcome == "success"


def test_files_variants_and_arguments_choose_the_sensing_and_stated_limits_win(written):
    assert written(DRIVE).cases[0].sensing == EXACT
    text = 'sensing = "Field"\nrobot = { start = [0, 0], goal = [6, 0], delay = 0, max_acceleration = 2 }\n'
    text += "variants.clear.sensing = { walls_hide = false, range = 'none' }"
    case = written(text, variant="clear", sensing={"latency": 0.5}).cases[0]
    assert case.sensing == FIELD.changed({"walls_hide": False, "range": None, "latency": 0.5})
    assert (case.robot.delay, case.robot.max_acceleration, case.robot.max_turn_acceleration) == (0, 2, 3)
    assert readings(FIELD.changed({"position_error": 0.1}), {})[0].pose != (0, 0, 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DRIVE + 'sensing = "feild"', "Did you mean 'field'"),
        (DRIVE + "sensing.latncy = 1", "Did you mean 'latency'"),
        (DRIVE + "sensing.field_of_view = 90", "field_of_view must be"),
        (DRIVE + "ignore_robot = 0.5", "needs a robot and simulated people"),
        ('sensing = "field"\npeople = [{ start = [0, 0] }]', "sensing does not apply"),
    ],
)
def test_mistakes_are_named(written, text, message):
    with pytest.raises(AlongsideError, match=message):
        written(text)


def test_driving_into_someone_being_struck_and_a_wall_are_told_apart(tmp_path):
    scenes = {
        "drove_into": recording(w=WALKER, p=standing(3, 0.3)),
        "struck": recording(w=WALKER, p=[(0, -3, 0), (2.5, 2, 0)]),
        "hit_wall": recording(Workspace(obstacles=[[(3, -1), (3, 1)]]), w=WALKER, p=standing(3, 0.6)),
    }
    scores = score_episodes(run_experiment(replay(scenes), {"a": Straight(0.5)}, tmp_path, workers=1))
    assert scores["contact"].to_list() == list(scenes)
    assert scores["contacts_driving", "contacts_struck"].rows() == [(1, 0), (0, 1), (0, 0)]
    assert [compare(scores)["a"].estimates[kind].value for kind in scenes] == [1 / 3] * 3


@pytest.mark.parametrize("model", ["sfm", "orca"])
def test_people_who_ignore_the_robot_walk_into_it(written, model):
    text = DRIVE + f'people = [{{ start = [4, 0.1], goal = [-4, 0.1], model = "{model}" }}]'
    for share, outcome in ((0, "timeout"), (1, "collision")):
        case = written(text, ignore_robot=share).cases[0]
        assert play(case, Straight(0).start(case)).outcome == outcome


def test_a_third_of_the_built_in_people_ignore_it_and_are_otherwise_the_same():
    some, none = (load_scenario("plaza", ignore_robot=share).cases[0].people() for share in (None, 0))
    assert some.ids == none.ids
    assert 0.15 < np.mean(some.traits["ignores_robot"]) < 0.55


def test_the_scanner_sees_walls_and_two_legs():
    sensing = as_sensing({"preset": "laser", "noise": 0, "noise_per_metre": 0, "miss_chance": 0})
    ranges, angles = readings(sensing, {"p": (3, 0)}, workspace=ROOM)[0].scan
    points = ranges[ranges < np.inf] * np.exp(1j * angles[ranges < np.inf])
    on_wall, on_legs = points[points.imag > 1], points[points.imag < 1]
    assert len(angles) == 720
    assert on_wall.imag == pytest.approx(2, abs=0.002)
    assert len(on_wall) == pytest.approx(2 * math.degrees(math.atan(0.5)) / 0.5, abs=1)
    assert 4 <= len(on_legs) <= 10  # two legs of 0.12 m at 3 m, unless one hides the other
    assert abs(on_legs - 3).max() <= 0.16 + 1e-9


def test_from_scans_a_walker_is_a_person_and_the_wall_is_obstacles():
    sensing = as_sensing({"preset": "laser", "position_error": 0, "yaw_error": 0, "pose_jump_rate": 0})
    last = readings(sensing, {"p": lambda tick: (3, -tick / 10)}, 15, ROOM)[-1]
    (position,), (velocity,) = last.people.values(), last.velocities.values()
    assert position == pytest.approx([3, -last.seen_at], abs=0.15)
    assert velocity == pytest.approx([0, -1], abs=0.3)
    assert last.obstacles[:, 1] == pytest.approx(2, abs=0.06)
    with pytest.raises(AlongsideError, match="does not apply to a scanner"):
        FIELD.changed({"beam_spacing": 0.01})
