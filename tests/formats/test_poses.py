import numpy as np
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation, Slerp

from alongside.formats.common.poses import Poses, normalised, yaw_of


def random_poses(seed):
    random = np.random.default_rng(seed)
    return Poses(random.normal(size=(50, 3)), normalised(random.normal(size=(50, 4))))


def matrices(poses):
    matrix = np.tile(np.eye(4), (len(poses.position), 1, 1))
    matrix[:, :3, :3], matrix[:, :3, 3] = Rotation.from_quat(poses.rotation).as_matrix(), poses.position
    return matrix


def test_composing_and_inverting_agree_with_matrices():
    a, b = random_poses(0), random_poses(1)
    assert_allclose(matrices(a.inverse().then(b)), np.linalg.inv(matrices(a)) @ matrices(b), atol=1e-12)


def test_yaw_agrees_with_scipy():
    rotation = random_poses(2).rotation
    assert_allclose(yaw_of(rotation), Rotation.from_quat(rotation).as_euler("ZYX")[:, 0])


def test_interpolation_agrees_with_scipy():
    a, b, shares = random_poses(3), random_poses(4), np.linspace(0, 1, 50)
    b.rotation[7] = -a.rotation[7]  # the same rotation
    found = a.towards(b, shares)
    for first, last, share, ours in zip(a.rotation, b.rotation, shares, found.rotation, strict=True):
        expected = Slerp([0, 1], Rotation.from_quat([first, last]))(share)
        assert (expected.inv() * Rotation.from_quat(ours)).magnitude() < 1e-9


def test_an_unset_rotation_is_unknown():
    assert np.isnan(yaw_of(normalised(np.zeros((1, 4))))).all()
