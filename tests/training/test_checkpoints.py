from pathlib import Path

import pytest

from alongside.files.model_file import Card
from alongside.training.config import TrainingConfig

torch = pytest.importorskip("torch")

from alongside.training.checkpoints import Checkpoint  # noqa: E402

VERSION_1 = Path(__file__).with_name("version1") / "m.safetensors.checkpoint"  # never to be made again


def descent(start):
    weight = torch.tensor(start, requires_grad=True)
    optimiser = torch.optim.AdamW([weight], 0.1)

    def take(steps):
        for _ in range(steps):
            optimiser.zero_grad()
            (weight**2).sum().backward()
            optimiser.step()
        return weight.tolist()

    return Checkpoint(VERSION_1, Card(model="srfm", settings={"steps": 3}), {"w": weight}, optimiser), take


def test_a_checkpoint_of_version_1_goes_on_as_if_nothing_had_stopped():
    (checkpoint, resumed), (_, unbroken) = descent([0.0, 0.0]), descent([1.0, -2.0])
    assert checkpoint.restore(force=False) == 2
    assert resumed(1) == pytest.approx(unbroken(3), abs=1e-6)


def test_fine_tuning_has_fewer_steps_unless_they_are_given():
    recipes = (
        TrainingConfig("stride"),
        TrainingConfig("stride", fine_tunes=True),
        TrainingConfig("stride", 7, fine_tunes=True),
    )
    assert [config.steps for config in recipes] == [8000, 500, 7]
