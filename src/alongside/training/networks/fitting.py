"""The training loop of the predictors' networks."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from alongside.files.model_file import Arrays, Card
from alongside.training.checkpoints import Checkpoint
from alongside.training.config import TrainingConfig
from alongside.training.descent import check_device, descend, one_thread, warm_cosine
from alongside.training.networks.examples import AUGMENTATIONS, Examples
from alongside.training.networks.objectives import OBJECTIVES
from alongside.training.networks.torch_layers import TorchLayers

FINE_TUNING_RATE = 0.2  # of the learning rate, in fine-tuning
CHECKS, CHECKED = 10, 2048  # how often the validation examples are scored, and how many of them


def fit_network(
    config: TrainingConfig,
    card: Card,
    examples: tuple[list[Examples], Examples],
    start: Arrays,
    checkpoint: Path | None = None,
    force: bool = False,
    on_step: Callable[[int], object] = int,
) -> Arrays:
    """Return the weights that do best in validation. Training begins from `start`, unless it is empty.

    `examples` holds the training examples at each playback speed, and the validation examples.
    """
    (training, validation), objective, steps = examples, OBJECTIVES[config.model], config.steps or 0
    layers = TorchLayers(config.seed, check_device(config.device))
    checked = validation.sampled(CHECKED, np.random.default_rng(config.seed))
    augmentation, size, rate = (
        AUGMENTATIONS[config.model],
        objective.batch,
        objective.rate * (FINE_TUNING_RATE if start else 1),
    )
    fractions = np.array(
        [
            fraction * bool(len(one.future))
            for (_, fraction), one in zip(augmentation.playback_speeds, training, strict=True)
        ]
    )
    counts = np.ceil(size * fractions / fractions.sum()).astype(int)

    def validation_error() -> torch.Tensor:
        with torch.no_grad():
            parts = (
                checked.at(slice(first, first + size)).in_own_frames() for first in range(0, CHECKED, size)
            )
            return torch.stack([objective.loss(layers, *part, 1.0).error for part in parts]).mean()

    with one_thread():
        objective.loss(layers, *checked.at(slice(1)).in_own_frames(), 0.0)  # creates the weights
        for name in layers.weights if start else ():
            layers.weights[name].data.copy_(torch.tensor(start[name]))
        optimiser = torch.optim.AdamW(
            layers.weights.values(), betas=(0.9, 0.99), weight_decay=objective.decay, fused=True
        )
        best = {name: weight.detach().clone() for name, weight in layers.weights.items()}
        least = validation_error().cpu() if start else torch.tensor(math.inf)
        state = layers.weights | {f"best {name}": weight for name, weight in best.items()} | {"least": least}
        kept = Checkpoint(checkpoint, card, state, optimiser)
        for step in range(kept.restore(force), steps):
            random = np.random.default_rng([config.seed, step])
            sampled = [
                one.sampled(count, random) for one, count in zip(training, counts, strict=True) if count
            ]
            batch = Examples.joined(sampled).augmented(random, augmentation).in_own_frames()
            loss = objective.loss(layers, *batch, 1.0 if start else step / steps).total
            descend(optimiser, loss, rate * warm_cosine(step / steps))
            if (steps - 1 - step) % math.ceil(steps / CHECKS) == 0 and (error := validation_error()) < least:
                least.copy_(error)
                for name, weight in layers.weights.items():
                    best[name].copy_(weight.detach())
            kept.save_if_due(step + 1)
            on_step(step + 1)
    extras = dict(start)  # minutes of data must not replace what a model holds besides its network
    if objective.extras and not start:
        extras |= objective.extras(training[0], np.random.default_rng(config.seed))
    return extras | {name: weight.cpu().numpy() for name, weight in best.items()}
