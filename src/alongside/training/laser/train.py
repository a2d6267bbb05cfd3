"""Gather the examples, and fit the network to them."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from alongside.files.model_file import Card, write_model
from alongside.laser.network import LEAST_ERROR, LOG_ODDS, OFFSET, OFFSET_ERROR, OUTPUTS
from alongside.laser.scan import Singles
from alongside.training.descent import descend, one_thread, warm_cosine
from alongside.training.laser.clips import Clip, examples
from alongside.training.laser.faults import add_faults, darken
from alongside.training.laser.recordings import frozen, read_recordings, split, vary
from alongside.training.laser.synthetic import synthetic_clip, with_movers

CLIPS, EPOCHS, BATCH, RATE, HIDDEN = 11_000, 9, 1024, 5e-3, (192, 96)
STATIC_KEPT, STATIC_WEIGHT = 0.4, 3.0  # the fraction of static segments that is used, and their weight


def clips(empty: list[Clip], people: list[Clip], count: int, random: np.random.Generator) -> Iterator[Clip]:
    """Real legs go into simulated places, and simulated people into real rooms. Otherwise the network could
    tell from the look of a place whether there are people in it."""
    lengths = np.array([len(one.times) for one in people])
    for kind in random.choice(["synthetic", "empty", "people"], count, p=[0.72, 0.24, 0.04]):
        legs = vary(people[random.choice(len(people), p=lengths / lengths.sum())], random, 1.15)
        legs = frozen(legs, random) if random.random() < 0.25 else legs
        if kind == "people":
            yield legs
            continue
        if kind == "synthetic":
            clip = synthetic_clip(random)
        else:
            clip = vary(empty[random.integers(len(empty))], random, 1.4)
            clip = with_movers(clip, random) if random.random() < 0.6 else clip
            if random.random() < 0.6:  # or the network would learn these rooms by heart
                clip = clip._replace(owners=clip.owners.copy())
                add_faults(random, clip.ranges, clip.owners, clip.angles[1] - clip.angles[0])
        clip = clip.behind(legs, random.uniform(-1, 1)) if random.random() < 0.3 else clip
        yield darken(clip, random) if random.random() < 0.4 else clip


def fit(features: Singles, targets: Singles, epochs: int) -> dict[str, Singles]:
    torch.manual_seed(0)
    linear = [torch.nn.Linear(*sizes) for sizes in pairwise((features.shape[1], *HIDDEN, OUTPUTS))]
    network = torch.nn.Sequential(linear[0], torch.nn.ReLU(), linear[1], torch.nn.ReLU(), linear[2])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.06, fused=True)
    inputs, wanted = torch.from_numpy(features), torch.from_numpy(targets)
    for epoch in range(epochs):
        batches = torch.split(torch.randperm(len(inputs)), BATCH)
        for index, rows in enumerate(batches):
            loss = _loss(network(inputs[rows]), wanted[rows])
            descend(optimiser, loss, RATE * warm_cosine((epoch + index / len(batches)) / epochs))
    arrays = dict[str, Singles]()
    for index, layer in enumerate(linear):
        arrays |= {
            f"weights{index}": layer.weight.detach().numpy().T,
            f"biases{index}": layer.bias.detach().numpy(),
        }
    return arrays


def _loss(out: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
    """Cross-entropy, and where known, the negative log-likelihood |e| / s + log s of each error e in the
    plane, whose mean length is s."""
    is_person, wanted = truth[:, LOG_ODDS], truth[:, OFFSET:]
    loss = functional.binary_cross_entropy_with_logits(
        out[:, LOG_ODDS], is_person, STATIC_WEIGHT ** (1 - is_person)
    )
    errors = (out[:, OFFSET:OFFSET_ERROR] - wanted.nan_to_num()).square()
    lengths = (errors[:, ::2] + errors[:, 1::2] + 1e-4).sqrt()
    expected = LEAST_ERROR + out[:, OFFSET_ERROR:].exp()
    return loss + ((lengths / expected + expected.log()) * wanted[:, ::2].isfinite()).mean()


def train_laser(folder: Path, out: Path, count: int = CLIPS, epochs: int = EPOCHS) -> None:
    random = np.random.default_rng(0)
    empty, people = (split(some)[0] for some in read_recordings(folder))
    gathered = [examples(clip, random, STATIC_KEPT) for clip in clips(empty, people, count, random)]
    features, targets = map(np.concatenate, zip(*gathered, strict=True))
    with one_thread():
        arrays = fit(features, targets, epochs)
    write_model(out, Card(model="laser", settings={"clips": count, "epochs": epochs}), arrays)
