"""Training `neurosfm`, and calibrating `sfm` and `srfm`, on the same lessons with the same loss."""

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
from alongside.training.descent import check_device, descend, one_thread, warm_cosine
from alongside.training.forces.differentiable import Parameters
from alongside.training.forces.lessons import Lessons
from alongside.training.forces.material import Material, card_of
from alongside.training.forces.rolling import roll
from alongside.training.forces.surroundings import Surroundings
from alongside.training.recipe import Recipe

BATCH = 256
NETWORK_RATE, CONSTANT_RATE = 0.02, 0.05
BLUR = 0.25  # of the robot network's inputs, which would else learn its few encounters by heart
EXTRA, SYNTHETIC = 0.5, 0.05  # shares of the lessons; the extra data's falls to 0 by the end
INTRUSION = 1.5  # metres of error that a metre of intrusion costs. Error alone would hardly teach repulsion.
PRIOR = 1e-3  # and a factor e away from a published constant, which thus stays where the data is silent


def fit(
    recipe: Recipe,
    material: Material,
    checkpoint: Path | None = None,
    force: bool = False,
    on_step: Callable[[int], object] = int,
) -> ForceModel:
    """Each network first on its own kind of track, then all together. A step depends only on its number."""
    learned, device, card = recipe.model == "neurosfm", check_device(recipe.device), card_of(recipe, material)
    lessons = Lessons(material.walks, material.pools_for(recipe))
    around = Surroundings(material.walks, device)
    free = {name: value.to(device).requires_grad_() for name, value in _start(recipe).items()}
    optimiser = torch.optim.Adam(free.values(), foreach=True)
    kept = Checkpoint(checkpoint, card, free, optimiser)
    left_out = {GOAL} if learned else {GOAL, GROUP, *([ROBOT] if recipe.model == "sfm" else [])}
    on = {force for force, name in enumerate(FORCES) if name not in recipe.without} - left_out
    schedule = recipe.schedule()

    with one_thread():
        for step in range(kept.restore(force), len(schedule)):
            alone, progress = schedule[step]
            random = np.random.default_rng([recipe.seed, step])
            extra = EXTRA * (1 - progress)
            shares = np.array([1 - extra - SYNTHETIC, extra, SYNTHETIC])
            parameters = free if learned else _constants(free)
            if alone is None:
                windows = lessons.of_all_forces(shares, BATCH, random)
                blur = random.normal(0, BLUR, (NETWORKS["robot"][0], BATCH))
                rolled = roll(parameters, around, windows, on, blur)
                rate = warm_cosine(progress)
            else:
                windows = lessons.of_one_force(alone, shares, BATCH, random)
                rolled, rate = roll(_only(alone, parameters), around, windows, on & {alone}), 0.5
            loss = rolled.error.mean() + INTRUSION * rolled.intrusion
            if not learned:
                loss = loss + PRIOR * torch.stack(list(free.values())).square().sum()
            descend(optimiser, loss, rate * (NETWORK_RATE if learned else CONSTANT_RATE))
            kept.save_if_due(step + 1)
            on_step(step + 1)
    fitted = {
        name: value.detach().cpu().numpy() for name, value in (free if learned else _constants(free)).items()
    }
    return ForceModel(card, fitted, frozenset(recipe.without))


def _start(recipe: Recipe) -> dict[str, Tensor]:
    if recipe.model != "neurosfm":
        return {name: torch.zeros(()) for name in PUBLISHED}
    generator, weights = torch.Generator().manual_seed(recipe.seed), {}
    for network, sizes in NETWORKS.items():
        for layer, (inputs, outputs) in enumerate(pairwise(sizes)):
            uniform = (2 * torch.rand(outputs, inputs + 1, generator=generator) - 1) / math.sqrt(inputs)
            uniform *= 0.1 if layer == 2 else 1  # so that it starts as a plain relaxation to the goal
            weights[f"{network}.{layer}.weight"] = uniform[:, :-1].contiguous()
            weights[f"{network}.{layer}.bias"] = uniform[:, -1].contiguous()
    return weights


def _constants(free: Mapping[str, Tensor]) -> Parameters:
    """The published constants at 0, and sound ones for any value: no time is shorter than the step."""
    constants = {name: PUBLISHED[name] * value.exp() for name, value in free.items()}
    for name in ("relaxation", "arrival"):
        constants[name] = STEP + (PUBLISHED[name] - STEP) * free[name].exp()
    behind = PUBLISHED["behind"]
    constants["behind"] = (free["behind"] + math.log(behind / (1 - behind))).sigmoid()
    return constants | {"persistence": free["persistence"].tanh()}


def _only(force: int, parameters: Parameters) -> Parameters:
    """With every other network frozen."""
    own = ("goal", "speed", "pace") if force == GOAL else FORCES[force]
    return {name: value if name.startswith(own) else value.detach() for name, value in parameters.items()}
