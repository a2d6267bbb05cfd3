"""Each network's loss and hyperparameters."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor
from torch.nn.functional import cross_entropy

from alongside.files.model_file import Arrays
from alongside.predict.learned import ddl, hst, stride_network
from alongside.predict.learned.goals import retrieval_features
from alongside.predict.learned.layers import Layers
from alongside.predict.learned.trained import MODES, Cholesky
from alongside.predict.learned.views import Points, Views, as_inputs
from alongside.training.networks.examples import Augmentation, Examples

ANNEALING = 0.2  # of the training, over which the number of modes that learn from an example falls to 1
END, LIKELIEST, LIKELIHOOD, CROSS_ENTROPY = 0.5, 0.1, 0.05, 0.1  # weights beside the best mode's mean error
MEDIAN, MEDIAN_END = 0.8, 0.3  # `stride`'s, of its first mode's mean error and of its last point's
BANK_SIZE, BANK_SOURCES = 8192, 100_000


class Loss(NamedTuple):
    total: Tensor
    error: Tensor  # m, by which a checkpoint is chosen


class Objective(NamedTuple):
    loss: Callable[[Layers, Views, Points, float], Loss]  # the last two: true futures, progress from 0 to 1
    rate: float
    batch: int = 128
    decay: float = 0.05
    extras: Callable[[Examples, np.random.Generator], Arrays] | None = None  # other arrays to store


def _hst_loss(layers: Layers, views: Views, future: Points, progress: float) -> Loss:
    """The paper's best-mode likelihood and cross-entropy, except that the means train on distance alone."""
    paths, logits, factors = hst.network(layers, views)
    residuals = paths - layers.array(as_inputs(future))[:, None]
    distances = _length(residuals)
    errors, everyone = distances.mean(2), torch.arange(len(paths), device=paths.device)
    loss = _best_errors(distances, progress) + LIKELIEST * errors[everyone, logits.argmax(1)].mean()

    best = everyone, errors.argmin(1)
    nll = _negative_log_density(residuals[best].detach(), Cholesky(*(term[best] for term in factors)))
    return Loss(loss + LIKELIHOOD * nll.mean() + CROSS_ENTROPY * cross_entropy(logits, best[1]), loss)


def _stride_loss(layers: Layers, views: Views, future: Points, progress: float) -> Loss:
    """Winner-takes-all, plus a distance loss that makes the first mode the median future.

    Cross-entropy trains each mode's weight to be its chance of being the nearest. The mixture's likelihood
    trains only the covariances.
    """
    paths, logits, factors = stride_network.network(layers, views)
    residuals = paths - layers.array(as_inputs(future))[:, None]
    distances = _length(residuals)
    median = distances[:, 0].mean() + MEDIAN_END * distances[:, 0, -1].mean()
    loss = _best_errors(distances, progress) + MEDIAN * median

    each = logits.detach().log_softmax(1)[..., None] - _negative_log_density(residuals.detach(), factors)
    choice = cross_entropy(logits, distances.mean(2).argmin(1))
    return Loss(loss - LIKELIHOOD * each.logsumexp(1).mean() + CROSS_ENTROPY * choice, loss)


def _ddl_loss(layers: Layers, views: Views, future: Points, progress: float) -> Loss:
    """The mean displacement error, with the true endpoint as the goal. Only training knows that."""
    paths = ddl.network(layers, views, future[:, -1:])
    error = _length(paths[:, 0] - layers.array(as_inputs(future))).mean()
    return Loss(error, error)


def _bank(examples: Examples, random: np.random.Generator) -> Arrays:
    """DDL's retrieval bank of trajectories. Similar ones are averaged, which bounds the model's size."""
    count = min(BANK_SOURCES, 4 * len(examples.future))
    views, future = examples.sampled(count, random).augmented(random, Augmentation()).in_own_frames()
    steps, end, unit = retrieval_features(views.tracks)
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


def _best_errors(distances: Tensor, progress: float) -> Tensor:
    """The winner-takes-all loss on ADE and FDE. At first all modes win, so that none is left unused."""
    winners = max(round(MODES * (1 - progress / ANNEALING) ** 2), 1) if progress < ANNEALING else 1
    mean, end = (
        errors.topk(winners, largest=False).values.mean()
        for errors in (distances.mean(2), distances[..., -1])
    )
    return mean + END * end


def _negative_log_density(residuals: Tensor, factors: Cholesky) -> Tensor:
    """-log of a Gaussian's density, up to a constant."""
    first = residuals[..., 0] / factors.along
    second = (residuals[..., 1] - factors.shear * first) / factors.across
    nll: Tensor = (first**2 + second**2) / 2 + (factors.along * factors.across).log()
    return nll


def _length(vectors: Tensor) -> Tensor:
    return (vectors[..., 0] ** 2 + vectors[..., 1] ** 2 + 1e-6).sqrt()


OBJECTIVES = {
    "hst": Objective(_hst_loss, 4e-3),
    "ddl": Objective(_ddl_loss, 5e-3, extras=_bank),
    "stride": Objective(_stride_loss, 1.5e-3, batch=256, decay=0.3),
}
