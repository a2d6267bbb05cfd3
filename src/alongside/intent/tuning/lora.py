"""A network with LoRA on its language model's attention, and its optimiser."""

import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from alongside.errors import AlongsideError
from alongside.extras import needing
from alongside.files.atomic import new_file, new_folder
from alongside.intent.huggingface.chat import Tensors, to_network_device
from alongside.intent.tuning.adapters import CONFIG, TUNING, WEIGHTS, Tuning
from alongside.intent.tuning.schedule import Recipe

with needing("finetune", "Fine-tuning"):
    import peft
    import torch
    from safetensors import SafetensorError, safe_open
    from safetensors.torch import save_file

DROPOUT, WEIGHT_DECAY = 0.05, 0.01  # as in CoMind's release
MAX_GRADIENT_NORM = 1.0


class LoraTrainer:
    def __init__(self, network: Any, recipe: Recipe) -> None:
        decoder = network.get_decoder()
        inside = set(decoder.modules())
        targets = [
            name
            for name, layer in network.named_modules()
            if layer in inside
            and isinstance(layer, torch.nn.Linear)
            and re.search(r"att(n|ention)\.\w+$", name)
        ]
        if not targets:
            raise AlongsideError(
                f"{network.name_or_path} has no attention layers to adapt. Name another model."
            )
        if network.device.type != "cpu":  # where memory is scarcer than time
            decoder.activation_checkpointing_enable()
        torch.manual_seed(recipe.seed)
        lora = peft.LoraConfig(
            r=recipe.rank, lora_alpha=recipe.alpha, lora_dropout=DROPOUT, target_modules=targets
        )
        self.network = peft.get_peft_model(network, lora).train()
        self._weights = {name: one for name, one in self.network.named_parameters() if one.requires_grad}
        self._optimiser = torch.optim.AdamW(self._weights.values(), weight_decay=WEIGHT_DECAY)

    def loss(self, inputs: Tensors, answer: torch.Tensor) -> torch.Tensor:
        """Cross-entropy summed over the answer's tokens, which end `inputs`. No other logits are computed."""
        found = self.network(
            **to_network_device(inputs, self.network), logits_to_keep=len(answer) + 1, use_cache=False
        )
        logits = found.logits[0, -len(answer) - 1 : -1].float()  # each is of the next token
        return torch.nn.functional.cross_entropy(logits, answer.to(logits.device), reduction="sum")

    def update(self, rate: float, tokens: float, summed: Callable[[Any], Any]) -> None:
        """One optimiser step. `summed` all-reduces a tensor. A process without samples adds zeros."""
        for weight in self._weights.values():
            weight.grad = summed(torch.zeros_like(weight) if weight.grad is None else weight.grad) / tokens
        if not torch.nn.utils.clip_grad_norm_(self._weights.values(), MAX_GRADIENT_NORM).isfinite():
            raise AlongsideError("The training has diverged. Start again with a lower --learning-rate.")
        self._optimiser.param_groups[0]["lr"] = rate
        self._optimiser.step()
        self._optimiser.zero_grad()

    def save_state(self, path: Path, note: str) -> None:
        tensors = {
            f"{name}/{part}": tensor.detach()
            for name, weight in self._weights.items()
            for part, tensor in {"weight": weight, **self._optimiser.state[weight]}.items()
        }
        with new_file(path, force=True) as scratch:
            save_file(tensors, scratch, {"note": note})

    def load_state(self, path: Path) -> str:
        """Restore the weights and the optimiser, and return the checkpoint's note."""
        stored: Any = safe_open
        try:
            with stored(path, "pt") as file, torch.no_grad():
                state = self._optimiser.state_dict()
                for number, (name, weight) in enumerate(self._weights.items()):
                    weight.copy_(file.get_tensor(f"{name}/weight"))
                    parts = ("step", "exp_avg", "exp_avg_sq")
                    state["state"][number] = {one: file.get_tensor(f"{name}/{one}").clone() for one in parts}
                self._optimiser.load_state_dict(state)
                return str(file.metadata()["note"])
        except (OSError, SafetensorError) as error:
            raise AlongsideError(f"{path} is damaged ({error}). Start again with --force.") from error

    def save_adapter(self, folder: Path, tuning: Tuning) -> None:
        with new_folder(folder, marker=TUNING, force=True) as scratch:
            self.network.save_pretrained(str(scratch), save_embedding_layers=False)
            (scratch / "README.md").unlink(missing_ok=True)  # an empty form
            shutil.copymode(scratch / CONFIG, scratch / WEIGHTS)  # safetensors writes for its owner alone
            (scratch / TUNING).write_text(tuning.model_dump_json(indent=1), "utf-8")
