"""The grid against a sum over all pairs, and threads against one."""

import numpy as np
import pytest
from force_cases import accelerations, fixed_model, turned

from alongside import Crowd, Workspace, jit
from alongside.forces import ForceModel

# So that someone at the edge of the range still counts for much.
MODEL = ForceModel.published(pedestrian_reach=20).without("goal")


def clusters(random, centres, count, spread):
    return np.concatenate([centre + random.uniform(-spread, spread, (count, 2)) for centre in centres])


LAYOUTS = {
    "two": lambda random: np.array([(-0.5, -0.5), (1, 2)]),
    "several batches": lambda random: random.uniform(-30, 30, (700, 2)),
    "several blocks each": lambda random: random.uniform(-2.5, 2.5, (300, 2)),
    "a long line": lambda random: random.uniform((-900, -1), (900, 1), (600, 2)),
    "a tall line": lambda random: random.uniform((-1, -900), (1, 900), (600, 2)),
    "far apart": lambda random: clusters(random, random.uniform(-1e6, 1e6, (12, 2)), 20, 5),
    "wrapped onto each other": lambda random: clusters(
        random, 4096 * np.mgrid[-1:2, -1:2].reshape(2, -1).T, 25, 6
    ),
    "on the cells' borders": lambda random: 2.0 * np.mgrid[-9:9, -9:9].reshape(2, -1).T * (1, 0.75),
    "UTM": lambda random: clusters(random, [(512_345, 5_412_345)], 300, 15),
    "negative": lambda random: clusters(random, [(-7e7, -333)], 300, 15),
}


def over_all_pairs(positions, headings):
    offsets = positions[None] - positions[:, None]
    distances = np.linalg.norm(offsets, axis=2)
    near = (distances > 0) & (distances < 4)
    lefts = turned(headings, np.pi / 2)[:, None]
    left, ahead = (offsets * lefts).sum(axis=2), (offsets * headings[:, None]).sum(axis=2)
    offsets += (((abs(left) < 0.02) & (ahead > 0)) * (0.02 - left))[..., None] * lefts  # people keep right
    directions = offsets / np.linalg.norm(offsets, axis=2, keepdims=True).clip(min=1e-9)
    cos = (directions * headings[:, None]).sum(axis=2)
    sizes = near * 2 * np.exp((0.5 - distances) / 20) * (0.4 + 0.3 * (1 + cos))
    return -(sizes[..., None] * directions).sum(axis=1)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("share_moved", [1, 0.5])
def test_everyone_in_range_is_felt_once(layout, share_moved):
    random = np.random.default_rng(1)
    positions = random.permutation(LAYOUTS[layout](random))
    angles = random.uniform(-np.pi, np.pi, len(positions))
    headings, moved = np.column_stack([np.cos(angles), np.sin(angles)]), int(share_moved * len(positions))
    own, others = positions[:moved], np.hstack([positions, headings])[moved:]
    found = accelerations(MODEL, own, headings[:moved], own + 9 * headings[:moved], others=others)
    expected = over_all_pairs(positions, headings)[:moved]
    assert abs(expected).max() > 0.5
    np.testing.assert_allclose(found, expected, rtol=2e-4, atol=5e-3)


@pytest.mark.parametrize(("name", "groups"), [("srfm", None), ("neurosfm", np.arange(900) // 2)])
def test_threads_do_not_change_the_result(name, groups, monkeypatch):
    def walk(cores):
        monkeypatch.setattr(jit.threads, "CORES", cores)
        random = np.random.default_rng(0)
        starts, goals = random.uniform(-20, 20, (2, 900, 2))
        floor = Workspace.box(-21, -21, 21, 21, [[(0, -5), (0, 5)]])
        crowd = Crowd(starts, goals, fixed_model(name), workspace=floor, groups=groups)
        for step in range(5):
            crowd.step(0.1, (3 + 0.05 * step, 0))
        return crowd.positions

    monkeypatch.setattr(jit.threads, "ITEMS_PER_THREAD", 100)
    np.testing.assert_array_equal(walk(3), walk(1))


def test_threads_do_not_change_moussaids_force(monkeypatch):
    def walk(cores):
        monkeypatch.setattr(jit.threads, "CORES", cores)
        starts, goals = np.random.default_rng(0).uniform(-20, 20, (2, 900, 2))
        crowd = Crowd(starts, goals, fixed_model("sfm"), groups=np.arange(900) // 2)
        crowd.step(0.5)
        return crowd.positions

    monkeypatch.setattr(jit.threads, "ITEMS_PER_THREAD", 100)
    np.testing.assert_array_equal(walk(3), walk(1))
