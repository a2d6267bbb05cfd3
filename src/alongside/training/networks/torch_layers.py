"""The networks' parts in PyTorch. A weight is initialised when it is first asked for."""

import torch
from torch import Tensor
from torch.nn import functional

from alongside.predict.learned.layers import EPSILON, Array, Layers


class TorchLayers(Layers):
    xp = torch
    weights: dict[str, Tensor]

    def __init__(self, seed: int, device: str) -> None:
        super().__init__({})
        self._random, self._device = torch.Generator().manual_seed(seed), device

    def weight(self, name: str, shape: tuple[int, ...], spread: float) -> Tensor:
        if name not in self.weights:
            initial = spread * torch.randn(shape, generator=self._random)
            self.weights[name] = initial.to(self._device).requires_grad_()
        return self.weights[name]

    def array(self, values: Array) -> Tensor:
        return torch.as_tensor(values, device=self._device)

    def affine(self, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        return functional.linear(x, weight, bias)

    def norm(self, x: Tensor) -> Tensor:
        return functional.layer_norm(x, x.shape[-1:], eps=EPSILON)

    def mix(self, queries: Tensor, keys: Tensor, values: Tensor, seen: Tensor | None) -> Tensor:
        mask = None if seen is None else seen[:, None, None]
        return functional.scaled_dot_product_attention(queries, keys, values, mask)

    def relu(self, x: Tensor) -> Tensor:
        return x.relu()
