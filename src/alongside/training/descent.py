"""Gradient descent: the learning rate schedule, the step and the device, for all training loops."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor

from alongside.errors import AlongsideError

WARM_UP = 0.05  # of the steps


def warm_cosine(progress: float) -> float:
    """The fraction of the peak learning rate: a linear warm-up, times a cosine decay."""
    return min(progress / WARM_UP + 0.1, 1) * (1 + math.cos(math.pi * progress)) / 2


def descend(optimiser: torch.optim.Optimizer, loss: Tensor, rate: float) -> None:
    """One step, with the gradient clipped. A batch without a finite gradient is skipped."""
    optimiser.param_groups[0]["lr"] = rate
    optimiser.zero_grad()
    if loss.requires_grad:
        loss.backward()  # type: ignore[no-untyped-call]
        if torch.nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], 1.0, foreach=True).isfinite():
            optimiser.step()


def check_device(name: str) -> str:
    if name == "cuda" and not torch.cuda.is_available():
        raise AlongsideError("PyTorch finds no CUDA device here. Train with --device cpu.")
    return name


@contextmanager
def one_thread() -> Iterator[None]:
    """Run PyTorch on one thread. More gain little on small tensors, and make results vary by machine."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
