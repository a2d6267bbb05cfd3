import shutil

import pytest

from alongside.intent import write_example


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("intent") / "example"
    write_example(folder, recordings=3, episodes=4)
    return folder


@pytest.fixture
def copy(example, tmp_path):
    return shutil.copytree(example, tmp_path / "data")
