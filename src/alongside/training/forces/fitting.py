"""Training `neurosfm`, and calibrating `sfm` and `srfm`, on the same batches with the same loss."""

import math
from collections.abc import Callable, Mapping
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from alongside.forces import FORCES, ForceModel
from alongside.forces.analytic import PUBLISHED
from alongside.forces.encounters import GOAL, GROUP, ROBOT
from alongside.forces.model import NETWORKS
from alongside.predict.forecast import STEP
from alongside.training.checkpoints import Checkpoint
from alongside.training.config import TrainingConfig
from alongside.training.descent import check_device, descend, one_thread, warm_cosine
from alongside.training.forces.batches import BatchSampler
from alongside.training.forces.dataset import ForceDataset, card_of
from alongside.training.forces.tensors import TrajectoryTensors
from alongside.training.forces.torch_forces import Parameters
from alongside.training.forces.torch_rollouts import roll

BATCH = 256
NETWORK_RATE, CONSTANT_RATE = 0.02, 0.05
INPUT_NOISE = 0.25  # on the robot network's inputs, so that it cannot overfit its few encounters
EXTRA, SYNTHETIC = 0.5, 0.05  # fractions of a batch; the extra data's falls to 0 by the end
INTRUSION = 1.5  # metres of error that a metre of intrusion costs. Error alone would hardly teach repulsion.
PRIOR = 1e-3  # the cost of a factor e from a published constant, which holds it where data is lacking


def fit(
    config: TrainingConfig,
    dataset: ForceDataset,
    checkpoint: Path | None = None,
    force: bool = False,
    on_step: Callable[[int], object] = int,
) -> ForceModel:
    """Train each network alone, then all together. Each step has its own seed, so resuming is exact."""
    learned, device, card = config.model == "neurosfm", check_device(config.device), card_of(config, dataset)
    batches = BatchSampler(dataset.trajectories, dataset.subsets_for(config))
    tensors = TrajectoryTensors(dataset.trajectories, device)
    free = {name: value.to(device).requires_grad_() for name, value in _start(config).items()}
    optimiser = torch.optim.Adam(free.values(), foreach=True)
    kept = Checkpoint(checkpoint, card, free, optimiser)
    left_out = {GOAL} if learned else {GOAL, GROUP, *([ROBOT] if config.model == "sfm" else [])}
    on = {force for force, name in enumerate(FORCES) if name not in config.without} - left_out
    schedule = config.schedule()

    with one_thread():
        for step in range(kept.restore(force), len(schedule)):
            alone, progress = schedule[step]
            random = np.random.default_rng([config.seed, step])
            extra = EXTRA * (1 - progress)
            fractions = np.array([1 - extra - SYNTHETIC, extra, SYNTHETIC])
            parameters = free if learned else _constants(free)
            if alone is None:
                batch = batches.of_all_forces(fractions, BATCH, random)
                input_noise = random.normal(0, INPUT_NOISE, (NETWORKS["robot"][0], BATCH))
                losses = roll(parameters, tensors, batch, on, input_noise)
                rate = warm_cosine(progress)
            else:
                batch = batches.of_one_force(alone, fractions, BATCH, random)
                losses, rate = roll(_only(alone, parameters), tensors, batch, on & {alone}), 0.5
            loss = losses.error.mean() + INTRUSION * losses.intrusion
            if not learned:
                loss = loss + PRIOR * torch.stack(list(free.values())).square().sum()
            descend(optimiser, loss, rate * (NETWORK_RATE if learned else CONSTANT_RATE))
            kept.save_if_due(step + 1)
            on_step(step + 1)
    fitted = {
        name: value.detach().cpu().numpy() for name, value in (free if learned else _constants(free)).items()
    }
    return ForceModel(card, fitted, frozenset(config.without))


def _start(config: TrainingConfig) -> dict[str, Tensor]:
    if config.model != "neurosfm":
        return {name: torch.zeros(()) for name in PUBLISHED}
    generator, weights = torch.Generator().manual_seed(config.seed), {}
    for network, sizes in NETWORKS.items():
        for layer, (inputs, outputs) in enumerate(pairwise(sizes)):
            uniform = (2 * torch.rand(outputs, inputs + 1, generator=generator) - 1) / math.sqrt(inputs)
            uniform *= 0.1 if layer == 2 else 1  # so that it starts as a plain relaxation to the goal
            weights[f"{network}.{layer}.weight"] = uniform[:, :-1].contiguous()
            weights[f"{network}.{layer}.bias"] = uniform[:, -1].contiguous()
    return weights


def _constants(free: Mapping[str, Tensor]) -> Parameters:
    """Map free parameters to valid constants: 0 gives the published ones, and no time is under a step."""
    constants = {name: PUBLISHED[name] * value.exp() for name, value in free.items()}
    for name in ("relaxation", "arrival"):
        constants[name] = STEP + (PUBLISHED[name] - STEP) * free[name].exp()
    behind = PUBLISHED["behind"]
    constants["behind"] = (free["behind"] + math.log(behind / (1 - behind))).sigmoid()
    return constants | {"persistence": free["persistence"].tanh()}


def _only(force: int, parameters: Parameters) -> Parameters:
    """The parameters, with all but this force's network frozen."""
    own = ("goal", "speed", "pace") if force == GOAL else FORCES[force]
    return {name: value if name.startswith(own) else value.detach() for name, value in parameters.items()}
