import numpy as np
import pytest
from numpy.testing import assert_allclose

from alongside.forces import ForceModel, load_forces
from alongside.report.force_fields import write_force_fields
from alongside.report.force_probes import ENCOUNTERS, encounter_force, goal_force, wall_force

PUBLISHED = ForceModel.published("srfm", moving_robot_strength=3)
BY_TITLE = {encounter.title: encounter for encounter in ENCOUNTERS}
PLACES = np.array([[-2 + 1j, 1.5j], [1 - 1j, -0.9 - 0.4j]])


@pytest.mark.parametrize(
    ("title", "strength", "reach", "touch", "behind"),
    [
        ("Oncoming pedestrian", 2, 0.89, 0.5, 0.4),
        ("Standing robot", 7.93, 0.99, 0.55, 1),
        ("Oncoming robot", 3, 0.99, 0.55, 1),
        ("Standing robot, neutral person", 2, 0.89, 0.55, 1),
    ],
)
def test_maps_of_the_published_model_are_its_formulas(title, strength, reach, touch, behind):
    away = PLACES / abs(PLACES)
    size = strength * np.exp((touch - abs(PLACES)) / reach) * (behind + (1 - behind) * (1 - away.real) / 2)
    assert_allclose(encounter_force(PUBLISHED, BY_TITLE[title], PLACES), size * away, rtol=1e-3)


def test_a_far_companion_pulls_with_moussaids_cohesion():
    assert_allclose(encounter_force(PUBLISHED, BY_TITLE["Companion"], np.array([-4 + 3j])), 2.4 - 1.8j, 1e-4)


@pytest.mark.parametrize("towards", [1, -1j])
def test_walls_push_straight_back(towards):
    distances = np.array([0.25, 1, 2.5])
    expected = -towards * 2 * np.exp((0.25 - distances) / 0.89)
    assert_allclose(wall_force(PUBLISHED, distances, towards).real, expected.real, atol=1e-2)
    assert_allclose(abs(wall_force(PUBLISHED, distances, towards)), abs(expected), rtol=1e-3)


def test_the_goal_force_relaxes_to_the_desired_speed():
    assert_allclose(goal_force(PUBLISHED, [0, 1.3, 1.9]), [1.3 / 0.6, 0, -1], atol=1e-5)
    assert_allclose(goal_force(PUBLISHED, goal_distance=[0.7, 3]), [-1, 0], atol=1e-5)


@pytest.mark.parametrize("encounter", ENCOUNTERS, ids=BY_TITLE)
def test_probes_do_not_feel_each_other(encounter):
    model = load_forces("neurosfm")
    singly = [encounter_force(model, encounter, np.array([place]))[0] for place in PLACES.flat]
    assert_allclose(encounter_force(model, encounter, PLACES).ravel(), singly, atol=1e-5)


def test_the_page_draws_what_acts_and_says_what_is_off(tmp_path, open_page):
    hostile = "<img src=x></script>"
    models = {"sfm": "sfm", hostile: PUBLISHED.without("robot", "obstacle", "group")}
    page = open_page(write_force_fields(models, tmp_path / "fields.html"), width=390)
    assert page.locator(".chart.js-plotly-plot").count() == 7 + 4 + 5
    assert hostile in page.locator(".gtitle").all_text_contents()
    for words in (
        "The robot force is off: this is the obstacle force.",
        "The group force is off: this is the pedestrian force.",
        f"{hostile}: the robot force is off.",
        f"The obstacle force is off in {hostile}.",
    ):
        assert words in page.inner_text("body")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
