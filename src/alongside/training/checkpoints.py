"""The state of an unfinished training, kept so that the same command can resume from it."""

import time
from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor

from alongside.errors import AlongsideError
from alongside.files.model_file import Card, read_model, write_model

EVERY = 10.0  # s


class Checkpoint:
    """`card` says what is being trained, on what; a checkpoint of anything else is refused."""

    def __init__(
        self, path: Path | None, card: Card, weights: Mapping[str, Tensor], optimiser: torch.optim.Optimizer
    ) -> None:
        self._path, self._card, self._weights, self._optimiser = path, card, weights, optimiser
        self._saved_at = time.monotonic()

    def restore(self, force: bool) -> int:
        """Return how many steps were done. `force` gives up a damaged checkpoint, or another training's."""
        if self._path is None or not self._path.exists():
            return 0
        try:
            state = self._read(self._path)
        except AlongsideError as error:
            if force:
                return 0
            raise AlongsideError(f"{error} To start again, use --force (force=True).") from error
        moments: dict[int, dict[str, Tensor]] = {}
        for index, (name, weight) in enumerate(self._weights.items()):
            weight.data.copy_(state[name])
            if own := {
                key.split("/")[1]: value for key, value in state.items() if key.startswith(f"{name}/")
            }:
                moments[index] = own
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": moments})
        return int(state["done"])

    def save_if_due(self, done: int) -> None:
        if self._path is None or time.monotonic() - self._saved_at < EVERY:
            return
        state = {"done": torch.tensor(done), **self._weights}
        for name, weight in self._weights.items():
            state |= {f"{name}/{key}": value for key, value in self._optimiser.state.get(weight, {}).items()}
        write_model(
            self._path, self._card, {k: v.detach().cpu().numpy() for k, v in state.items()}, force=True
        )
        self._saved_at = time.monotonic()

    def _read(self, path: Path) -> dict[str, Tensor]:
        card, arrays = read_model(path)
        if card != self._card:
            raise AlongsideError(
                f"{path} is an unfinished training with other data or settings. Repeat those to go on."
            )
        return {key: torch.tensor(array) for key, array in arrays.items()}
