import os

import pytest
from ros_trial import EXAMPLE, Trial

collect_ignore = ["test_ros2.py", "test_nav2.py"] if os.environ["ROS_VERSION"] == "1" else []


@pytest.fixture(scope="session")
def ros():
    return EXAMPLE["connect"]()


@pytest.fixture
def trial(ros, tmp_path):
    made = Trial(ros, tmp_path)
    yield made
    made.close()
