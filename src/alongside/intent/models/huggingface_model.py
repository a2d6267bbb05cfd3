"""Running a Hugging Face model, with or without a LoRA adapter."""

from functools import cached_property
from pathlib import Path
from typing import Any

from alongside.checks import check_count
from alongside.errors import AlongsideError
from alongside.extras import needing
from alongside.files.atomic import PathLike
from alongside.intent import prompts
from alongside.intent.huggingface.chat import ChatEncoder, to_network_device
from alongside.intent.huggingface.loading import loading, torch
from alongside.intent.interface import Card, Reply
from alongside.intent.moment import Moment
from alongside.intent.tuning.adapters import is_adapter, read_adapter


class HuggingFaceModel:
    """Its weights load at the first reply, so that a dry run fetches none."""

    def __init__(
        self, name: str, adapter: PathLike | None, boxes: str | None, max_pixels: int | None, max_tokens: int
    ) -> None:
        check_count("max tokens", max_tokens, 1, 10**6)
        title = f"hf:{name}" + (f" with {adapter}" if adapter else "")
        if is_adapter(Path(name)) and adapter:
            raise AlongsideError(
                f"{name} is an adapter already. Leave out --adapter, or name the base model."
            )
        folder = name if is_adapter(Path(name)) else adapter
        self._adapter = found = read_adapter(Path(folder)) if folder else None
        tuning = found.tuning if found else None
        if tuning:
            for option, given, learnt in (
                ("boxes", boxes, tuning.boxes),
                ("max-pixels", max_pixels, tuning.max_pixels),
            ):
                if given not in (None, learnt):
                    raise AlongsideError(
                        f"{folder} was trained with --{option} {learnt}. Leave that option out."
                    )
            boxes, max_pixels = tuning.boxes, tuning.max_pixels
        self._chat = chat = ChatEncoder(found.base if found and not adapter else name, boxes, max_pixels)
        self._max_tokens = max_tokens
        self.card = Card(
            name=title,
            boxes=chat.convention.name,
            max_pixels=chat.max_pixels,
            settings={
                "prompts": prompts.VERSION,
                "max_tokens": max_tokens,
                "revision": chat.revision,
                "adapter": found.digest if found else None,
            },
            hears=chat.hears,
            schooling=tuning.schooling if tuning else None,
        )

    @cached_property
    def network(self) -> Any:
        network = self._chat.network()
        if self._adapter is None:
            return network
        with needing("finetune", "An adapter"):
            import peft

        with loading(self._adapter.folder):
            tuned = peft.PeftModel(network, peft.PeftConfig.from_pretrained(str(self._adapter.folder)))
            try:
                report = tuned.load_adapter(str(self._adapter.folder), "default")
            except RuntimeError:  # the weights have other shapes
                report = None
            if report is None or report.missing_keys or report.unexpected_keys:
                raise ValueError(f"it adapts {self._adapter.base}, and does not fit {self._chat.name}.")
        # Merged weights are quicker, but half precision would round small changes away.
        return tuned.merge_and_unload() if network.dtype == torch.float32 else tuned.eval()

    def reply(self, moment: Moment) -> Reply:
        inputs = to_network_device(self._chat.encode_prompt(moment), self.network)
        asked = inputs["input_ids"].shape[1]
        # A repetition penalty would distort boxes whose coordinates share digits.
        said = self.network.generate(
            **inputs, max_new_tokens=self._max_tokens, do_sample=False, repetition_penalty=1.0
        )[0, asked:]
        outcome: Any = "cut off" if len(said) == self._max_tokens else "answered"
        return Reply(self._chat.text(said), outcome, asked, len(said))
