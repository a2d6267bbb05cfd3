import pytest

from alongside.forces import response_mix


@pytest.mark.parametrize(
    ("robot_type", "moving", "attraction", "avoidance"),
    [
        ("HSR", False, 4.39, 27.17),
        ("hsr", True, 4.39, 27.17),  # only the Go1 was seen moving
        ("MPO-700", False, 1.6, 33.95),
        ("Go1", False, 7.82, 26.39),
        ("go1", True, 7.96, 26.1),
        ("pr2", True, 5.4425, 28.4025),
        (None, False, 5.4425, 28.4025),
    ],
)
def test_the_mixes_are_those_of_table_iv(robot_type, moving, attraction, avoidance):
    percent = {response: 100 * share for response, share in response_mix(robot_type, moving).items()}
    neutral = 100 - attraction - avoidance
    assert percent == pytest.approx({"attraction": attraction, "avoidance": avoidance, "neutral": neutral})
