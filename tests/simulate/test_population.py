"""People of scenario files, by what holds for any force constants."""

import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import pdist
from scripted import recording, standing

from alongside import AlongsideError, write_scene
from alongside.forces import load_forces, response_mix
from alongside.simulate import WithController
from alongside.simulate.episode import as_scene, play, watch
from alongside.world.meta import Meta

MODELS = ["sfm", "srfm", "orca"]


def tracks(scenario):
    """(ticks, people, 2) of the first case."""
    return np.array([moment.positions for moment in watch(scenario.cases[0]).moments])


@pytest.mark.parametrize("model", MODELS)
def test_someone_enters_pauses_at_each_goal_and_leaves(written, model):
    text = """
        time_limit = 30
        [[people]]
        start = [0, 0]
        goals = [[4, 0], [4, 4]]
        speed = 1
        pause = 3
        start_time = 2
        leave = true
    """
    path = tracks(written(text, model=model))[:, 0]
    seen = np.flatnonzero(np.isfinite(path[:, 0]))
    first, second = (np.argmax(np.linalg.norm(path - goal, axis=1) < 0.4) for goal in ((4, 0), (4, 4)))
    assert seen[0] == 20
    assert first / 10 == pytest.approx(2 + 3.6, abs=1)
    assert np.linalg.norm(path[first : first + 31] - (4, 0), axis=1).max() < 0.5
    assert (second - first) / 10 == pytest.approx(3 + 3.6, abs=1)
    assert seen[-1] == second + 29


def test_a_loop_returns_to_the_first_goal(written):
    case = written("people = [{ start = [0, 0], goals = [[3, 0], [0, 0]], loop = true }]").cases[0]
    scene = as_scene(case, watch(case), Meta())
    assert scene.tracks["goal_x"].rle().struct.field("value").to_list()[:4] == [3, 0, 3, 0]


@pytest.mark.parametrize("model", MODELS)
def test_people_find_their_way_round_a_wall(written, model):
    scenario = written(
        "time_limit = 20\nworkspace.obstacles = [[[0, -3], [0, 3]]]\n"
        "people = [{ start = [-1, 0], goal = [1, 0], speed = 1.2 }]",
        model=model,
    )
    path = tracks(scenario)[:, 0]
    assert path[-1] == pytest.approx((1, 0), abs=0.4)
    assert abs(path[:, 1]).max() > 3
    assert scenario.cases[0].workspace.clearance(path).min() > 0.2


@pytest.mark.parametrize("models", [("orca", "orca"), ("sfm", "orca"), ("sfm", "srfm")])
def test_a_head_on_pair_of_any_models_passes_without_touching(written, models):
    entry = '[[people]]\nmodel = "{}"\nstart = [{}, 0]\ngoal = [{}, 0]\nspeed = 1\n'
    paths = tracks(
        written("time_limit = 20\n" + entry.format(models[0], -4, 4) + entry.format(models[1], 4, -4))
    )
    np.testing.assert_allclose(paths[-1], [(4, 0), (-4, 0)], atol=0.4)
    assert np.linalg.norm(paths[:, 0] - paths[:, 1], axis=1).min() > 0.45


@pytest.mark.parametrize("model", MODELS)
def test_replayed_people_keep_to_the_recording_and_are_walked_round(written, tmp_path, model):
    write_scene(recording(post=standing(0, 0), far=[(0, 0, 9), (30, 30, 9)]), tmp_path / "a.parquet")
    text = """
        time_limit = 15
        people = [
            { name = "r", model = "replay", data = "a.parquet", start_time = -5 },
            { start = [-4, 0], goal = [4, 0] },
        ]
    """
    scenario = written(text, model=model)
    paths = tracks(scenario)
    assert scenario.cases[0].people().ids == ["2", "r/far", "r/post"]
    np.testing.assert_allclose(paths[:, 1, 0], 5 + np.arange(151) / 10)
    assert paths[-1, 0] == pytest.approx((4, 0), abs=0.4)
    assert np.linalg.norm(paths[:, 0], axis=1).min() > 0.45
    with pytest.raises(AlongsideError, match=r"people 1 \(r\): Nobody is in view .* from 50 to 65 s"):
        written(text.replace("-5", "-50"))


def test_a_stream_has_its_rate_and_its_responses_are_the_robot_types(written):
    scenario = written("""
        time_limit = 100
        robot = { type = "MPO700", start = [0, 9] }
        people = [{ start = [0, 0], goal = [5, 0], rate = 20 }]
    """)
    responses = scenario.cases[0].people().traits["response"]
    assert len(responses) == pytest.approx(2000, abs=4 * 2000**0.5)
    shares = {name: responses.count(name) / len(responses) for name in set(responses)}
    assert shares == pytest.approx(response_mix("MPO700"), abs=0.04)


def test_a_stream_that_began_earlier_is_under_way_at_the_start(written):
    text = "people = [{{ start = [0, 0], goal = [30, 0], jitter = [0, 3], rate = 1, start_time = {} }}]"
    early, on_time = (written(text.format(time)).cases[0].people().positions for time in (-15, 0))
    assert np.nanmax(early[:, 0]) > 8
    assert np.isnan(on_time).all()


def test_jitter_is_seeded_and_keeps_people_apart_and_on_their_side_of_a_wall(written):
    text = """
        workspace = { boundary = [[-9, -9], [9, -9], [9, 9], [-9, 9]], obstacles = [[[1, -9], [1, 9]]] }
        people = [{ start = [0, 0], count = 30, jitter = [3, 4] }]
    """
    first, second = (case.people().positions for case in written(text, episodes=2).cases)
    np.testing.assert_array_equal(second, written(text, seed=1).cases[0].people().positions)
    assert not np.isclose(first, second).any()
    assert pdist(first).min() >= 0.5
    assert ((first >= (-3, -4)) & (first <= (0.75, 4))).all()


def test_people_from_one_spot_enter_one_after_another(written):
    paths = tracks(written("time_limit = 5\npeople = [{ start = [0, 0], goal = [20, 0], count = 3 }]"))
    assert np.isfinite(paths[[0, -1], :, 0]).sum(axis=1).tolist() == [1, 3]
    assert min(np.nanmin(pdist(now), initial=9) for now in paths) > 0.4


def test_the_scene_says_who_was_simulated_how(written):
    case = written("""
        time_limit = 2
        robot = { type = "HSR", start = [0, 9] }
        [[people]]
        name = "pair"
        start = [0, 0]
        goal = [9, 0]
        count = 2
        group = true
        response = "attraction"
        [[people]]
        model = "sfm"
        start = [0, 5]
    """).cases[0]
    scene = as_scene(case, watch(case), Meta())
    assert scene.agents.select("agent", "kind", "response", "group", "robot_type", "goal").rows() == [
        ("2", "person", None, None, None, [0, 5]),
        ("pair/1", "person", "attraction", "pair/1", None, [9, -0.35]),
        ("pair/2", "person", "attraction", "pair/1", None, [9, 0.35]),
        ("robot", "robot", None, None, "HSR", None),
    ]


def test_a_robot_keeps_to_its_fixed_path_and_pace(written):
    text = "time_limit = 10\nrobot = {{ start = [0, 0], path = [[1, 0], [1, 1]], max_speed = 0.5{} }}"
    once, looping = (watch(written(text.format(more)).cases[0]).moments for more in ("", ", loop = true"))
    np.testing.assert_allclose(
        [once[tick].pose for tick in (10, 30, 100)], [(0.5, 0, 0), (1, 0.5, np.pi / 2), (1, 1, np.pi / 2)]
    )
    assert looping[80].pose == pytest.approx((2 - 2**0.5, 0, 0))  # 4 m along a round of 2 + √2 m


def test_a_robot_on_a_fixed_path_waits_for_someone_in_its_way(written, tmp_path):
    write_scene(recording(post=standing(2, 0, until=6)), tmp_path / "a.parquet")
    case = written("""
        robot = { start = [0, 0], path = [[4, 0]] }
        people = [{ model = "replay", data = "a.parquet" }]
    """).cases[0]
    robot = as_scene(case, watch(case), Meta()).tracks.filter(pl.col("kind") == "robot")
    assert robot["x"][[55, -1]].to_list() == pytest.approx([1.3, 4])


@pytest.mark.parametrize("model", MODELS)
def test_people_walk_round_a_robot_that_stands_in_their_way(written, model):
    case = written(
        "time_limit = 25\nrobot = { start = [0, 0], goal = [0, 5] }\n"
        "people = [{ start = [-4, 0], goal = [4, 0] }]",
        model=model,
    ).cases[0]
    played = play(case, WithController(lambda *_: (0, 0)).start(case))
    assert played.outcome == "timeout"
    assert played.people.positions[0] == pytest.approx((4, 0), abs=0.5)


@pytest.mark.parametrize("model", MODELS)
def test_a_robot_that_stands_on_a_goal_holds_nobody_for_good(written, model):
    text = """
        time_limit = 30
        robot = { start = [4, 0], radius = 0.5 }
        people = [{ start = [0, 0], goals = [[4, 0], [0, 0]] }]
    """
    path = tracks(written(text, model=model))[:, 0]
    assert np.linalg.norm(path - (4, 0), axis=1).min() < 0.85
    assert np.linalg.norm(path[-1]) < 0.4


def test_companions_walk_together_by_a_model_without_the_group_force(written, tmp_path):
    load_forces("srfm").without("group").save(tmp_path / "alone.safetensors")
    text = """
        time_limit = 5
        model = "alone.safetensors"
        people = [{ start = [0, 0], goal = [20, 0], count = 2, group = true, speed = 1 }]
    """
    np.testing.assert_allclose(tracks(written(text))[-1, :, 0], 4.5, atol=0.4)
