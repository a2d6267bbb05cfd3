import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scanning import ROOM, anywhere, box_points, error_of, estimates_of, kitchen, nudge, semi_dense_kitchen
from scipy.spatial import KDTree

from alongside.capture.aria.mps import read_points
from alongside.capture.scans import Cloud, PoorFitError, align, read_cloud, read_estimates, write_cloud
from alongside.capture.scans.estimates import starts_from
from alongside.capture.scans.surface import NEIGHBOURS, Surface
from alongside.world.transforms.matrices import inverse, moved, rigid, shift

HALF_TURN = rigid(np.diag([-1, -1, 1]), (5, 4, 0))  # about the kitchen's middle


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def within(found, truth, metres, degrees, at=(0, 0, 0)):
    assert np.less(error_of(found, truth, at), (metres, degrees)).all(), error_of(found, truth, at)


@pytest.mark.parametrize(("count", "shared"), [(20, False), (3, True)])
def test_the_sample_scans_from_estimates_of_which_many_are_wild(data, rng, count, shared):
    source, target = (
        read_cloud(data / f"small_gicp_pair/{name}.ply").points for name in ("source", "target")
    )
    away = anywhere(rng)
    truth = np.loadtxt(data / "small_gicp_pair/T_target_source.txt") @ inverse(away)
    found = align(moved(away, source), target, estimates_of(truth, rng, count, shared=shared))
    within(found.transform, truth, 0.03, 0.3)
    assert len(found.inliers) == count - round(0.4 * count)


def test_a_scan_and_a_semi_dense_cloud_that_overlap_in_part_far_from_the_origin(rng):
    scan, sparse, away = kitchen(rng), semi_dense_kitchen(rng), shift((4e5, 5e6, 300)) @ anywhere(rng)
    found = align(
        moved(away, scan[scan[:, 0] < 4.5]), sparse[sparse[:, 0] > 1], estimates_of(inverse(away), rng)
    )
    within(found.transform, inverse(away), 0.01, 0.2, at=(2, 2, 1))


def test_parts_of_a_real_semi_dense_cloud(data, rng):
    points = rng.permutation(read_points(data / "aria_mps_sample/global_points.csv.gz"))
    (one, other), (low, high) = np.array_split(points, 2), np.quantile(points[:, 0], (0.25, 0.75))
    found = align(one[one[:, 0] < high], other[other[:, 0] > low], nudge(rng, 0.3, 3))
    within(found.transform, np.eye(4), 0.01, 0.2)


def test_the_majority_is_averaged_though_the_wild_ones_agree_too(rng):
    estimates = np.array([HALF_TURN] * 8 + [nudge(rng, 0.3, 3) for _ in range(11)] + [shift((1.2, 0, 0))])
    first, second = starts_from(estimates, np.zeros(3), 2.0)
    within(first.transform, np.eye(4), 0.15, 1.5)
    assert np.flatnonzero(second.members).tolist() == list(range(8))


@pytest.mark.parametrize(
    ("make", "problem"),
    [
        (lambda rng: rng.normal(size=(2, 3000, 3)) * (2, 2, 0.005), "not fixed"),
        (lambda rng: (kitchen(rng, 40) * 1000, kitchen(rng, 40)), "one unit"),
        (lambda rng: (kitchen(rng, 40) / 1000, kitchen(rng, 40)), "one unit"),
        (lambda rng: (moved(HALF_TURN, kitchen(rng, 60)), kitchen(rng, 60)), "turned round"),
        (lambda rng: rng.random((2, 1000, 3)), "poor|not fixed"),
        (lambda rng: rng.random((2, 20_000, 3)), "not fixed"),
        (lambda rng: np.linspace((0, 1, 1), (9, 1, 1), 99) + np.zeros((2, 1, 1)), "poor|not fixed"),
    ],
    ids=["a lone plane", "millimetres", "kilometres", "a wrong minimum", "noise", "dense noise", "a line"],
)
def test_poor_fits_are_refused(rng, make, problem):
    with pytest.raises(PoorFitError, match=problem):
        align(*make(rng))


def test_one_small_box_tells_which_way_round_a_room_is(rng):
    source, target = (
        np.vstack([box_points(rng, *box, 200) for box in (ROOM, ((0.6, 0.7, 0), (1.1, 1.2, 0.5)))])
        for _ in range(2)
    )
    within(align(source, target).transform, np.eye(4), 0.01, 0.2)
    for estimates in (None, [HALF_TURN]):
        with pytest.raises(PoorFitError, match="turned round"):
            align(source if estimates else moved(HALF_TURN, source), target, estimates)
    found = align(source, target, [HALF_TURN, np.full((4, 4), np.nan), HALF_TURN, np.eye(4)])
    within(found.transform, np.eye(4), 0.01, 0.2)
    assert found.inliers == (3,)


@pytest.mark.parametrize(
    "boxes",
    [[ROOM], [((0, 0, 0), (5, 4, 4)), ((2, 1.5, 0), (3, 2.5, 0.8))]],
    ids=["bare", "with a table, and walls as large as the floor"],
)
def test_only_estimates_decide_in_a_symmetric_room(rng, boxes):
    source, target = (np.vstack([box_points(rng, *box, 60) for box in boxes]) for _ in range(2))
    for part in (moved(HALF_TURN, source), source[source[:, 0] < 2]):
        with pytest.raises(PoorFitError, match="ambiguous: the source fits as well"):
            align(part, target)
    with pytest.raises(PoorFitError, match="ambiguous: as many estimates"):
        align(source, target, [np.eye(4), HALF_TURN])
    within(align(source, target, [HALF_TURN, np.eye(4), HALF_TURN]).transform, HALF_TURN, 0.01, 0.2)


def test_views_of_different_sides_of_the_furniture_keep_their_true_pose(rng):
    def view(sides):
        sheets = [(0, (2.4, 2, 0), 1900), (0, (2.4, 0, 2), 1900), (0, (0, 1, 1), 400)]
        sheets += [(x, (x, 0.7, 0.9), 250) for x in sides]
        points = np.vstack([rng.uniform((x, 0, 0), high, (count, 3)) for x, high, count in sheets])
        return points + rng.normal(0, 0.004, points.shape)

    source, target = view((0.4, 0.9, 1.3, 1.9)), view((0.6, 1.05, 1.55, 2.1))
    within(align(source, target, [nudge(rng, 0.02, 0.5)]).transform, np.eye(4), 0.01, 0.2)
    with pytest.raises(PoorFitError, match="slides along a wall"):  # at 0.65 m, two pairs of sides meet
        align(source, target, [shift((0.5, 0, 0))])


def test_the_kernels_agree_with_scipy_and_numpy(rng):
    points, probes, motion = kitchen(rng, 30, 0.02), kitchen(rng, 3), nudge(rng, 0.3, 3)
    surface = Surface(points, 0.2)
    owners = np.unique(np.floor(points / 0.2), axis=0, return_inverse=True)[1]
    means = np.column_stack([np.bincount(owners, axis) / np.bincount(owners) for axis in points.T])
    np.testing.assert_allclose(np.sort(surface.points, 0), np.sort(means, 0))
    pairs, (distances, rows) = surface.pairs(probes, motion, 1), KDTree(means).query(moved(motion, probes))
    np.testing.assert_allclose(0.2 * pairs.distances, distances[distances < 0.2])
    around = means[KDTree(means).query(means[rows[distances < 0.2]], NEIGHBOURS)[1]]
    variances, axes = np.linalg.eigh([np.cov(part.T, bias=True) for part in around])
    np.testing.assert_allclose(0.2**2 * pairs.roughness, variances[:, 0], rtol=1e-5)
    np.testing.assert_allclose(np.abs((pairs.normals.T * axes[..., 0]).sum(1)), 1)


@pytest.fixture
def scans(alongside, rng):
    truth = nudge(rng, 0.2, 2)
    missed = [[np.nan] * 3, [0] * 3]
    write_cloud(Cloud(np.vstack([moved(inverse(truth), kitchen(rng, 60)), missed])), "source.ply")
    write_cloud(Cloud(kitchen(rng, 60)), "target.ply")
    return truth


def test_the_bare_command_draws_a_picture_and_replaces_none(alongside, scans):
    Path("source_on_target.png").write_text("mine")
    result = json.loads(alongside("capture align source.ply target.ply --json")[1])
    within(np.array(result["transform"]), scans, 0.01, 0.2)
    assert result["fitness"] > 0.8
    assert len(Image.open(result["overlay"]).getcolors(1 << 16)) > 3
    assert (result["overlay"], Path("source_on_target.png").read_text()) == ("source_on_target_2.png", "mine")


def test_the_command_writes_what_is_asked_for(alongside, scans):
    np.savetxt("t0.txt", scans)
    line = (
        "capture align source.ply target.ply --estimates t0.txt --out t.json --aligned a.ply --overlay o.png"
    )
    assert "From 1 of 1 estimates" in alongside(line)[1]
    np.testing.assert_allclose(
        read_cloud("a.ply").points, moved(read_estimates("t.json")[0], read_cloud("source.ply").points)
    )
    assert "--force" in alongside(line)[2]


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("source.ply target.ply --aligned source.ply --force", "never replaced"),
        ("source.ply empty.ply", "empty.ply has no points"),
        ("few.xyz target.ply", "2 distinct points"),
        ("missing.ply target.ply", "missing.ply cannot be read"),
        ("source.ply target.ply --images .", "--glasses"),
        ("source.ply target.ply --estimates far.txt --out t.txt", "The fit is poor"),
    ],
)
def test_the_command_refuses(alongside, scans, line, problem):
    write_cloud(Cloud(np.empty((0, 3))), "empty.ply")
    Path("few.xyz").write_text("1 2 3\n4 5 6\n")
    np.savetxt("far.txt", shift((99, 0, 0)))
    status, output, message = alongside(f"capture align {line} --json")
    assert (status, output, problem in message) == (2, "", True), message
    assert not Path("t.txt").exists()
    assert Path("source_on_target_refused.png").exists() == ("poor" in problem)
