"""What holds for `neurosfm` whatever its weights."""

import numpy as np
import pytest
from force_cases import accelerations, fixed_model, turned

MODEL = fixed_model("neurosfm").without("goal")
WALKER = ((0, 0), (1.2, 0), (50, 0))


@pytest.mark.parametrize(("degrees", "seen"), [(30, True), (-110, True), (125, False), (180, False)])
def test_people_outside_the_field_of_view_are_not_felt(degrees, seen):
    found = accelerations(MODEL, *WALKER, others=[*turned((1, 0), np.radians(degrees)), 0, 0])
    assert found.any() == seen


def test_forces_fade_out_at_their_range():
    near, edge = (accelerations(MODEL, *WALKER, others=[x, 0.1, -1, 0]) for x in (1, 3.995))
    assert np.linalg.norm(edge) < 0.02 * np.linalg.norm(near)


def test_forces_mirror_with_the_scene():
    def felt(side):
        around = {"others": [1, 0.6 * side, -1, 0.3 * side], "robot": [2, -side, 0.2, 0.5 * side]}
        return accelerations(MODEL, (0, 0), (1, 0.2 * side), (50, 0), **around)

    np.testing.assert_allclose(felt(-1), felt(1) * (1, -1), atol=1e-5)


def test_a_crowd_pushes_no_harder_than_its_members():
    one, many = (accelerations(MODEL, *WALKER, others=[[1, 0.3, -1, 0]] * count) for count in (100, 900))
    np.testing.assert_allclose(many, one, rtol=0.2)


def test_someone_with_no_way_left_to_go_brakes():
    assert accelerations(fixed_model("neurosfm"), (0, 0), (1, 0), (0, 0))[0, 0] < -0.25
