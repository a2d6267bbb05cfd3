import math

import numpy as np
import pytest
from scripted import recording

from alongside.analysis.contacts import path_intrusion
from alongside.report import score_episodes
from alongside.simulate import WithController, busy_square, run_experiment
from alongside.simulate.episode import NOWHERE


def test_twenty_people_keep_crossing_at_their_own_speeds():
    case = busy_square(seed=0).cases[0]
    people = case.people()
    assert math.dist(case.start[:2], case.goal) >= 8
    assert people.goals[:20] == pytest.approx(-people.positions[:20])
    track = [people.positions]
    for _ in range(case.ticks):
        people.advance(NOWHERE, NOWHERE)
        track.append(people.positions)
    present = np.isfinite(track)[:, :, 0]
    assert set(present.sum(axis=1)) == {20}
    assert 30 < present.any(axis=0).sum() < 100
    speeds = np.linalg.norm(np.diff(track, axis=0), axis=2) / 0.25
    assert 0.6 < np.nanmean(speeds) < 1 < np.nanmax(speeds) < 1.5


def test_the_robot_sees_5_m_between_surfaces_and_collides_with_each_ones_own_radius(tmp_path):
    def beeline(time, pose, goal, people):
        return np.subtract(goal, pose[:2]) * 10

    run = run_experiment(busy_square(seed=0, episodes=4), {"a": WithController(beeline)}, tmp_path, workers=1)
    scores = score_episodes(run)
    assert (scores["min_gap"] < 0).to_list() == (scores["outcome"] == "collision").to_list()
    assert scores["path_intrusion"].max() > 0
    scene, cycle = run.scene(run.episodes[0]), run.cycles(run.episodes[0]).row(3, named=True)
    there = scene.tracks.filter(time=0.75, kind="person").join(scene.agents, on="agent")
    gaps = np.linalg.norm(there["x", "y"].to_numpy() - cycle["pose"][:2], axis=1) - there["radius"].to_numpy()
    assert set(cycle["sensed_ids"]) == set(there["agent"].filter(gaps <= 5.3)) != set()


def test_a_step_intrudes_if_someone_will_be_near_within_five_steps():
    """Steps are 0.4 s. The walker is within 0.6 m at steps 9 to 11, so 4 to 10 of the 20 intrude."""
    scene = recording(r=[(0, 0, 0), (8, 0, 0)], p=[(0, -4, 0), (10, 6, 0)])
    assert path_intrusion(scene, "r", 0.6, 5) == 7 / 20
