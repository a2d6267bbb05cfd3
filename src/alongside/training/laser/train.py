"""Gather the examples, and fit the network to them."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from alongside.files.model_file import Card, write_model
from alongside.laser.network import OUTPUTS
from alongside.laser.scan import Singles
from alongside.training.descent import descend, one_thread, warm_cosine
from alongside.training.laser.clips import Clip, examples
from alongside.training.laser.recordings import part, read_recordings, vary
from alongside.training.laser.synthetic import synthetic_clip

CLIPS, EPOCHS, BATCH, RATE, HIDDEN = 3000, 12, 1024, 5e-3, (160, 64)
HELD_OUT = 0.2  # of each recording, at its end: the tracker's thresholds were chosen there
STATIC_KEPT, STATIC_WEIGHT = 0.4, 3.0  # of the static segments, which far outnumber the rest


def split(recordings: list[Clip]) -> tuple[list[Clip], list[Clip]]:
    """For training, and held out."""
    cuts = [(one, round(len(one.times) * (1 - HELD_OUT))) for one in recordings]
    return [part(one, slice(cut)) for one, cut in cuts], [part(one, slice(cut, None)) for one, cut in cuts]


def clips(folder: Path, count: int, random: np.random.Generator) -> Iterator[Clip]:
    """Real legs are put into the other clips too, or a fixed scanner would give them away."""
    empty, people = (split(some)[0] for some in read_recordings(folder))
    lengths = np.array([len(one.times) for one in people])
    for kind in random.choice(["synthetic", "empty", "people"], count, p=[0.7, 0.26, 0.04]):
        legs = vary(people[random.choice(len(people), p=lengths / lengths.sum())], random, 1.15)
        if kind == "people":
            yield legs
            continue
        clip = synthetic_clip(random) if kind == "synthetic" else vary(empty[random.integers(3)], random, 1.4)
        yield clip.behind(legs, random.uniform(-1, 1)) if random.random() < 0.35 else clip


def fit(features: Singles, targets: Singles, epochs: int) -> dict[str, Singles]:
    """Cross-entropy for the score, and Huber's loss for the offset and the velocity where they are known."""
    torch.manual_seed(0)
    linear = [torch.nn.Linear(*sizes) for sizes in pairwise((features.shape[1], *HIDDEN, OUTPUTS))]
    network = torch.nn.Sequential(linear[0], torch.nn.ReLU(), linear[1], torch.nn.ReLU(), linear[2])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.03, fused=True)
    inputs, wanted = torch.from_numpy(features), torch.from_numpy(targets)
    for epoch in range(epochs):
        batches = torch.split(torch.randperm(len(inputs)), BATCH)
        for index, rows in enumerate(batches):
            out, truth = network(inputs[rows]), wanted[rows]
            errors = functional.smooth_l1_loss(
                out[:, 1:], truth[:, 1:].nan_to_num(), reduction="none", beta=0.5
            )
            loss = functional.binary_cross_entropy_with_logits(
                out[:, 0], truth[:, 0], STATIC_WEIGHT ** (1 - truth[:, 0])
            )
            loss = loss + (errors * truth[:, 1:].isfinite()).mean()
            descend(optimiser, loss, RATE * warm_cosine((epoch + index / len(batches)) / epochs))
    arrays = dict[str, Singles]()
    for index, layer in enumerate(linear):
        arrays |= {
            f"weights{index}": layer.weight.detach().numpy().T,
            f"biases{index}": layer.bias.detach().numpy(),
        }
    return arrays


def train_laser(folder: Path, out: Path, count: int = CLIPS, epochs: int = EPOCHS) -> None:
    random = np.random.default_rng(0)
    gathered = [examples(clip, random, STATIC_KEPT) for clip in clips(folder, count, random)]
    features, targets = map(np.concatenate, zip(*gathered, strict=True))
    with one_thread():
        arrays = fit(features, targets, epochs)
    write_model(out, Card(model="laser", settings={"clips": count, "epochs": epochs}), arrays)
