"""What `hst` and `ddl` are trained to do."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor

from alongside.files.model_file import Arrays
from alongside.predict.learned import ddl, hst
from alongside.predict.learned.focus import Points, Views, as_inputs
from alongside.predict.learned.goals import describe
from alongside.predict.learned.layers import Layers
from alongside.predict.learned.trained import MODES
from alongside.training.networks.examples import Examples

SHARING = 0.2  # of the training, over which the number of modes that learn from an example falls to 1
END, LIKELIEST, SPREAD, CHOICE = 0.5, 0.1, 0.05, 0.1  # weights beside the best mode's mean error
BANK_SIZE, BANK_SOURCES = 8192, 100_000


class Loss(NamedTuple):
    total: Tensor
    error: Tensor  # m, by which a checkpoint is chosen


class Objective(NamedTuple):
    loss: Callable[[Layers, Views, Points, float], Loss]  # also of the futures, and how far training is
    rate: float
    extras: Callable[[Examples, np.random.Generator], Arrays]  # what the model holds besides its network


def _hst_loss(layers: Layers, views: Views, future: Points, progress: float) -> Loss:
    """The paper's best-mode likelihood and cross-entropy, but the means learn from their plain distance."""
    paths, logits, cholesky = hst.network(layers, views)
    misses = paths - layers.array(as_inputs(future))[:, None]
    distances = _length(misses)
    errors, everyone = distances.mean(2), torch.arange(len(paths), device=paths.device)
    winners = max(round(MODES * (1 - progress / SHARING) ** 2), 1) if progress < SHARING else 1
    loss = errors.topk(winners, largest=False).values.mean()
    loss = loss + END * distances[..., -1].topk(winners, largest=False).values.mean()
    loss = loss + LIKELIEST * errors[everyone, logits.argmax(1)].mean()

    best = errors.argmin(1)
    (along, across, shear), miss = (
        (term[everyone, best] for term in cholesky),
        misses[everyone, best].detach(),
    )
    first = miss[..., 0] / along
    second = (miss[..., 1] - shear * first) / across
    surprise = (first**2 + second**2) / 2 + (along * across).log()
    choice = torch.nn.functional.cross_entropy(logits, best)
    return Loss(loss + SPREAD * surprise.mean() + CHOICE * choice, loss)


def _ddl_loss(layers: Layers, views: Views, future: Points, progress: float) -> Loss:
    """In training alone, the goal is the true endpoint."""
    paths = ddl.network(layers, views, future[:, -1:])
    error = _length(paths[:, 0] - layers.array(as_inputs(future))).mean()
    return Loss(error, error)


def _bank(examples: Examples, random: np.random.Generator) -> Arrays:
    """Means of walks that are alike in past and future, so that a model's size is bounded."""
    count = min(BANK_SOURCES, 4 * len(examples.future))
    views, future = examples.drawn(count, random).varied(random).faced()
    steps, end, unit = describe(views.tracks)
    walks = as_inputs(np.column_stack([steps, (future[:, -1] - end) / unit])).reshape(count, -1)
    scaled = walks * np.append(np.ones(walks.shape[1] - 2), [0.2, 0.2])
    _, cells = KDTree(scaled[:BANK_SIZE]).query(scaled, eps=1)
    counts = np.bincount(cells)
    means = np.column_stack([np.bincount(cells, column)[counts > 0] for column in walks.T])
    points = (means / counts[counts > 0, None]).reshape(len(means), -1, 2).astype(np.float16)
    return {
        "bank.steps": points[:, :-1],
        "bank.misses": points[:, -1],
        "bank.counts": counts[counts > 0].astype(np.float32),
    }


def _length(vectors: Tensor) -> Tensor:
    return (vectors[..., 0] ** 2 + vectors[..., 1] ** 2 + 1e-6).sqrt()


OBJECTIVES = {
    "hst": Objective(_hst_loss, 4e-3, lambda examples, random: {}),
    "ddl": Objective(_ddl_loss, 5e-3, _bank),
}
