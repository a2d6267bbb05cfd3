"""The training loop of `hst` and `ddl`."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from alongside.files.model_file import Arrays, Card
from alongside.training.checkpoints import Checkpoint
from alongside.training.descent import check_device, descend, one_thread, warm_cosine
from alongside.training.networks.examples import Examples
from alongside.training.networks.objectives import OBJECTIVES
from alongside.training.networks.torch_layers import TorchLayers
from alongside.training.recipe import Recipe

BATCH, DECAY = 128, 0.05
CHECKS, CHECKED = 10, 2048  # how often the validation examples are scored, and how many of them


def fit_network(
    recipe: Recipe,
    card: Card,
    examples: tuple[Examples, Examples],
    checkpoint: Path | None = None,
    force: bool = False,
    on_step: Callable[[int], object] = int,
) -> Arrays:
    """Of the training and validation `examples`, the weights that do best on the latter."""
    (training, validation), objective, steps = examples, OBJECTIVES[recipe.model], recipe.steps or 0
    layers = TorchLayers(recipe.seed, check_device(recipe.device))
    checked = validation.drawn(CHECKED, np.random.default_rng(recipe.seed))

    def validation_error() -> torch.Tensor:
        with torch.no_grad():
            parts = (checked.at(slice(first, first + BATCH)).faced() for first in range(0, CHECKED, BATCH))
            return torch.stack([objective.loss(layers, *part, 1.0).error for part in parts]).mean()

    with one_thread():
        objective.loss(layers, *training.at(slice(1)).faced(), 0.0)  # draws the weights
        optimiser = torch.optim.AdamW(
            layers.weights.values(), betas=(0.9, 0.99), weight_decay=DECAY, fused=True
        )
        best = {name: weight.detach().clone() for name, weight in layers.weights.items()}
        least = torch.tensor(math.inf)
        state = layers.weights | {f"best {name}": weight for name, weight in best.items()} | {"least": least}
        kept = Checkpoint(checkpoint, card, state, optimiser)
        for step in range(kept.restore(force), steps):
            random = np.random.default_rng([recipe.seed, step])
            batch = training.drawn(BATCH, random).varied(random).faced()
            loss = objective.loss(layers, *batch, step / steps).total
            descend(optimiser, loss, objective.rate * warm_cosine(step / steps))
            if (steps - 1 - step) % math.ceil(steps / CHECKS) == 0 and (error := validation_error()) < least:
                least.copy_(error)
                for name, weight in layers.weights.items():
                    best[name].copy_(weight.detach())
            kept.save_if_due(step + 1)
            on_step(step + 1)
    extras = objective.extras(training, np.random.default_rng(recipe.seed))
    return {name: weight.cpu().numpy() for name, weight in best.items()} | dict(extras)
