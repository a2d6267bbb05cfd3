"""What is trained in PyTorch is what the kernels run."""

import numpy as np
import pytest
import torch
from force_cases import busy_scene, fixed_model

from alongside.forces import FORCES, MODELS, load_forces
from alongside.training.descent import one_thread
from alongside.training.forces.rollouts import errors
from alongside.training.forces.tensors import TrajectoryTensors
from alongside.training.forces.torch_rollouts import Batch, roll
from alongside.training.forces.trajectories import Trajectories


@pytest.fixture(scope="module")
def walks():
    far_away = busy_scene(seed=1, apart=0.4, origin=(512_345.6, 5_412_345.7))
    return Trajectories(
        {"near": busy_scene(), "far": far_away, "bare": busy_scene(5, robot=False, groups=False)}
    )


def errors_in_pytorch(model, walks):
    order = np.argsort(-walks.table["points"], kind="stable")
    first, points = walks.table["first"][order], walks.table["points"][order]
    parameters = {name: torch.tensor(value) for name, value in model.parameters.items()}
    on = {force for force, name in enumerate(FORCES) if model.acts(name) and name != "goal"}
    tensors, found = TrajectoryTensors(walks, "cpu"), np.empty((len(walks), 2))
    for known in (0, 1):
        batch = Batch(order, first + 1, first + points - 1, points - 2, np.full(len(order), known))
        with one_thread():
            found[order, known] = roll(parameters, tensors, batch, on).error
    return found


@pytest.mark.parametrize("off", [(), ("obstacle",), ("pedestrian",), ("robot",), ("robot", "group")], ids=str)
@pytest.mark.parametrize("name", [*MODELS, "shipped"])
def test_rollouts_agree_within_a_millimetre(walks, name, off):
    model = load_forces("neurosfm") if name == "shipped" else fixed_model(name)
    model = model.without(*off, *([] if model.learned else ["group"]))  # Moussaïd's force is not fitted
    expected = errors(model, walks, np.arange(len(walks)))
    np.testing.assert_allclose(errors_in_pytorch(model, walks), expected, atol=1e-3, rtol=0)


@pytest.mark.parametrize("force", FORCES[1:])
def test_each_force_shows_in_these_rollouts(walks, force):
    model, everyone = fixed_model("neurosfm"), np.arange(len(walks))
    assert abs(errors(model, walks, everyone) - errors(model.without(force), walks, everyone)).max() > 0.01
