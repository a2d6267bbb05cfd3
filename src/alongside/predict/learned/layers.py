"""Transformer parts over named weights. These run on NumPy; training swaps in PyTorch."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from alongside.errors import AlongsideError

Array = Any  # of NumPy or PyTorch

HEADS = 4
EPSILON = 1e-5


class Layers:
    xp: Any = np

    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights, self.unused = weights, set(weights)

    def weight(self, name: str, shape: tuple[int, ...], spread: float) -> Array:
        """`spread` is the standard deviation with which training initialises it."""
        if name not in self.weights or self.weights[name].shape != shape:
            raise AlongsideError(f"The weights {name} are missing, or not of the shape {shape}.")
        self.unused.discard(name)
        return self.weights[name]

    def array(self, values: Array) -> Array:
        """Convert a NumPy array to this back end's kind."""
        return values

    def affine(self, x: Array, weight: Array, bias: Array) -> Array:
        y = x.reshape(-1, x.shape[-1]) @ weight.T  # as one product, rather than one for each person
        y += bias
        return y.reshape(*x.shape[:-1], -1)

    def norm(self, x: Array) -> Array:
        """Layer normalisation. A linear layer always follows, so it needs no gain of its own."""
        centred = x - x.mean(-1, keepdims=True)
        return centred / np.sqrt(np.vecdot(centred, centred)[..., None] / x.shape[-1] + EPSILON)

    def mix(self, queries: Array, keys: Array, values: Array, seen: Array | None) -> Array:
        """Scaled dot-product attention on (batch, heads, tokens, size), to the keys that are `seen`."""
        # Keys before queries, so that the softmax sums along whole rows of memory.
        scores = keys @ (queries * queries.shape[-1] ** -0.5).swapaxes(-1, -2)
        if seen is not None:
            scores += np.where(seen, np.float32(0), -np.inf)[:, None, :, None]
        scores -= scores.max(-2, keepdims=True)
        np.exp(scores, out=scores)
        return (scores / scores.sum(-2, keepdims=True)).swapaxes(-1, -2) @ values

    def relu(self, x: Array) -> Array:
        return np.maximum(x, 0)

    def linear(self, name: str, x: Array, outputs: int, gain: float = 1.0) -> Array:
        weight = self.weight(f"{name}.weight", (outputs, x.shape[-1]), gain * x.shape[-1] ** -0.5)
        return self.affine(x, weight, self.weight(f"{name}.bias", (outputs,), 0))

    def mlp(self, name: str, x: Array, hidden: int, outputs: int, gain: float = 1.0) -> Array:
        return self.linear(f"{name}.out", self.relu(self.linear(f"{name}.in", x, hidden)), outputs, gain)

    def memory(self, name: str, tokens: Array) -> tuple[Array, Array]:
        """The keys and values of normalised `tokens`, for `attend`."""
        keys, values = (_by_head(self.linear(f"{name}.{part}", tokens, tokens.shape[-1])) for part in "kv")
        return keys, values

    def attend(self, name: str, x: Array, memory: tuple[Array, Array], seen: Array | None = None) -> Array:
        """What normalised tokens (batch, tokens, size) gather from a memory."""
        mixed = self.mix(_by_head(self.linear(f"{name}.q", x, x.shape[-1])), *memory, seen)
        return self.linear(f"{name}.out", mixed.swapaxes(1, 2).reshape(x.shape), x.shape[-1], 0.5)

    def feed_forward(self, name: str, x: Array) -> Array:
        return x + self.mlp(f"{name}.mlp", self.norm(x), 2 * x.shape[-1], x.shape[-1], 0.5)

    def encoder(self, name: str, x: Array, seen: Array | None = None) -> Array:
        """One layer of self-attention, normalised first."""
        normal = self.norm(x)
        return self.feed_forward(name, x + self.attend(name, normal, self.memory(name, normal), seen))


def _by_head(x: Array) -> Array:
    return x.reshape(*x.shape[:2], HEADS, -1).swapaxes(1, 2)
