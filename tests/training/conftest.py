import pytest
from force_cases import busy_scene

from alongside.training.forces.dataset import ForceDataset


@pytest.fixture(autouse=True)
def few_synthetic_scenes(monkeypatch):
    monkeypatch.setattr("alongside.training.forces.synthetic.SCENES_OF_EACH", 2)


@pytest.fixture
def dataset():
    return ForceDataset.of({"hall": busy_scene()}, {}, 0)
