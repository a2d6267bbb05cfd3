import pytest
from force_cases import busy_scene

from alongside.training.forces.material import Material


@pytest.fixture(autouse=True)
def few_synthetic_scenes(monkeypatch):
    monkeypatch.setattr("alongside.training.forces.synthetic.SCENES_OF_EACH", 2)


@pytest.fixture
def material():
    return Material.of({"hall": busy_scene()}, {}, 0)
