import numpy as np
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation, Slerp

from alongside.world.transforms.matrices import inverse, yaw_of
from alongside.world.transforms.quaternions import Poses, normalised, rotation_matrices
from alongside.world.transforms.single import as_matrix, interpolate


def random_poses(seed):
    random = np.random.default_rng(seed)
    return Poses(random.normal(size=(50, 3)), normalised(random.normal(size=(50, 4))))


def test_inverting_agrees_with_numpy():
    matrices = random_poses(0).matrices()
    assert_allclose(inverse(matrices), np.linalg.inv(matrices), atol=1e-12)


def test_single_poses_agree_with_many():
    a, b, fractions = random_poses(0), random_poses(1), np.linspace(0, 1, 50)
    first, last = np.hstack([a.position, 3 * a.rotation]), np.hstack(b)
    found = [
        as_matrix(interpolate(tuple(p), tuple(q), f)) for p, q, f in zip(first, last, fractions, strict=True)
    ]
    assert_allclose(found, a.towards(b, fractions).matrices(), atol=1e-12)


def test_yaw_agrees_with_scipy():
    rotation = random_poses(2).rotation
    assert_allclose(yaw_of(rotation_matrices(rotation)), Rotation.from_quat(rotation).as_euler("ZYX")[:, 0])


def test_interpolation_agrees_with_scipy():
    a, b, fractions = random_poses(3), random_poses(4), np.linspace(0, 1, 50)
    b.rotation[7] = -a.rotation[7]  # the same rotation
    found = a.towards(b, fractions)
    for first, last, fraction, ours in zip(a.rotation, b.rotation, fractions, found.rotation, strict=True):
        expected = Slerp([0, 1], Rotation.from_quat([first, last]))(fraction)
        assert (expected.inv() * Rotation.from_quat(ours)).magnitude() < 1e-9


def test_an_unset_rotation_is_unknown():
    assert np.isnan(yaw_of(rotation_matrices(np.zeros((1, 4))))).all()
