"""The protocol of the whole-track rollouts."""

import numpy as np
import pytest
from dataset_scenes import navwareset_encounters, scene_of, track
from force_cases import busy_scene, fixed_model

from alongside import AlongsideError, read_scenes
from alongside.forces import MODELS, ForceModel
from alongside.training.forces.rollouts import errors, roll_out
from alongside.training.forces.table_vii import is_left_out, split_trajectories
from alongside.training.forces.trajectories import Trajectories

TIME = 0.4 * np.arange(12)


def test_walks_have_four_points_or_more_and_belong_to_people():
    short, robot = track("a", TIME[:3], 0, 0), track("r", TIME, 0, 1, "robot")
    walks = Trajectories(
        {"s": scene_of(short, robot, track("b", TIME[4:], 0, 2), track("c", TIME[:4], 0, 3))}
    )
    assert walks.table["points"].tolist() == [4, 8]
    with pytest.raises(AlongsideError, match="s: nobody is in view for 4 points"):
        Trajectories({"s": scene_of(short, robot)})


def test_the_straight_line_by_hand():
    """From x = 1 to 5 in three steps: at the first step's speed 2, 3, 4; at the pace 2⅓, 3⅔, 5."""
    walks = Trajectories({"s": scene_of(track("a", TIME[:5], [0, 1, 1, 2, 5], 0))})
    np.testing.assert_allclose(errors(None, walks, np.array([0])), [[1, 1]])
    walks = Trajectories({"s": scene_of(track("a", TIME[:5], [0, 3, 4, 4.5, 5], 0))})
    np.testing.assert_allclose(errors(None, walks, np.array([0])), [[1.5 / 3, 0.5 / 3]])


def test_a_walk_is_cut_at_sixty_points():
    time = 0.4 * np.arange(90)
    walks = Trajectories({"s": scene_of(track("a", time, 1.25 * time, time > 23.7))})
    path = roll_out(ForceModel.published(arrival=0.4, relaxation=0.4), walks, 0, 0)
    np.testing.assert_allclose(path, np.outer(time[2:60], (1.25, 0)), atol=1e-4)


@pytest.mark.parametrize("name", MODELS)
def test_a_roll_out_knows_only_the_start_the_goal_and_perhaps_the_pace(name):
    def rolled(x, y, pace_known):
        own = track("a", TIME[: len(x)], x, y)
        around = (
            track("b", TIME, TIME, 0.9),
            track("c", TIME, 5 - TIME, -0.5),
            track("r", TIME, 3, 2, "robot"),
        )
        agents = {"agent": ["a", "b", "c", "r"], "group": ["1", "1", None, None]}
        return roll_out(
            fixed_model(name), Trajectories({"s": scene_of(own, *around, agents=agents)}), 0, pace_known
        )

    sway, sooner = np.r_[0, 0, np.sin(TIME[2:-1]), 0], np.r_[TIME[:8], TIME[-1]]
    for pace_known in (0, 1):
        straight = rolled(TIME, 0, pace_known)
        np.testing.assert_allclose(rolled(TIME + sway, sway, pace_known), straight, atol=1e-6)
        assert np.allclose(rolled(sooner, 0, pace_known), straight[:7], atol=1e-6) != pace_known


def test_folds_are_disjoint_contiguous_in_time_and_cover_all():
    scenes = {"long": busy_scene(31), "longer": busy_scene(43), "a": busy_scene(4), "b": busy_scene(7)}
    walks = Trajectories(scenes)
    folds = split_trajectories(walks, scenes).folds
    fold_of = np.full(len(walks), -1)
    for number, (own, tested) in enumerate(folds):
        assert sorted([*own, *tested]) == list(range(85))
        assert (fold_of[tested] == -1).all()
        fold_of[tested] = number
    by_start = walks.frame[walks.table["first"]].argsort(kind="stable")
    for sequence in ([0], [1], [2, 3]):
        in_order = fold_of[by_start][np.isin(walks.table["scene"][by_start], sequence)]
        assert (np.diff(in_order) >= 0).all()
        assert np.ptp(np.bincount(in_order, minlength=5)) <= 1


def test_the_datas_own_split_is_kept():
    scenes = {split: busy_scene(3, split=split) for split in ("test", "val", "train")}
    [(own, tested)] = split_trajectories(Trajectories(scenes), scenes).folds
    assert (own.tolist(), tested.tolist()) == ([6, 7, 8], [0, 1, 2])


def test_the_reference_values_on_eth(data):
    scenes = read_scenes(data / "eth_original")
    walks = Trajectories(scenes)
    tested = np.concatenate([tested for _, tested in split_trajectories(walks, scenes).folds])
    assert sorted(tested) == list(range(719))
    np.testing.assert_allclose(errors(None, walks, tested).mean(axis=0), (0.672, 0.325), atol=1e-3)


def test_the_reference_values_on_navwareset(data):
    scenes = navwareset_encounters(data)
    scenes = {name: scene for name, scene in scenes.items() if not is_left_out(scene)}
    walks = Trajectories(scenes)
    [(own, tested)] = split_trajectories(walks, scenes).folds
    assert (len(own), len(tested)) == (221, 219)
    np.testing.assert_allclose(errors(None, walks, tested).mean(axis=0), (2.85, 0.917), rtol=2e-3)
