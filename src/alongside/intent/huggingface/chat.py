"""Tokenising prompts and answers with a model's chat template, in one way for training and inference."""

from typing import Any

from PIL import Image

from alongside.errors import AlongsideError
from alongside.intent.box_conventions import Convention, convention_named, family_convention
from alongside.intent.huggingface.loading import (
    fit_tiles,
    load_config,
    load_network,
    load_processor,
    revision_of,
    torch,
    transformers,
)
from alongside.intent.moment import SOUND_RATE, Moment
from alongside.intent.prompts import Part, prompt_for

MAX_PIXELS = 401_408  # of a picture, as in CoMind's released fine-tuning
Tensors = dict[str, Any]
_PER_TOKEN = {"attention_mask": 1, "token_type_ids": 0, "mm_token_type_ids": 0}  # and their values for text


class ChatEncoder:
    """Creating one loads a model's configuration and processor, but not its weights."""

    def __init__(self, name: str, boxes: str | None, max_pixels: int | None) -> None:
        self.name, config = name, load_config(name)
        self.max_pixels = MAX_PIXELS if max_pixels is None else max_pixels
        family = convention_named(boxes) if boxes else family_convention(config.model_type)
        self.convention: Convention = family.within(self.max_pixels)
        self.revision = revision_of(name)
        self._processor = processor = load_processor(name)
        if not (hasattr(processor, "image_processor") and processor.chat_template):
            raise AlongsideError(
                f"{name} cannot chat about pictures. Name an instruction-tuned vision-language model."
            )
        fit_tiles(processor, self.max_pixels)
        rate = getattr(getattr(processor, "feature_extractor", None), "sampling_rate", None)
        self.hears = rate == SOUND_RATE and getattr(config, "audio_config", None) is not None
        self._options = (
            {"enable_thinking": False} if "enable_thinking" in str(processor.chat_template) else {}
        )

    def network(self, device: Any = None) -> Any:
        return load_network(transformers.AutoModelForImageTextToText, self.name, device)

    def encode_prompt(self, moment: Moment) -> Tensors:
        """The network's inputs for `moment`, as a batch of one."""
        content = list(map(_block, prompt_for(moment, self.convention).parts))
        options = {"tokenize": True, "return_dict": True, "return_tensors": "pt"}
        return dict(self._rendered([content], add_generation_prompt=True, **options))

    def encode_example(self, moment: Moment, answer: str) -> tuple[Tensors, Any]:
        """The prompt's inputs with the answer appended, and the answer's tokens with the end of turn."""
        asked, said = [_block("?")], [{"type": "text", "text": answer}]
        opening, whole = self._rendered([asked], add_generation_prompt=True), self._rendered([asked, said])
        turn = whole[len(opening) if whole.startswith(opening) else whole.rindex(answer) :].rstrip()
        tokens = self._processor.tokenizer(turn, add_special_tokens=False, return_tensors="pt")["input_ids"]
        inputs = self.encode_prompt(moment)
        added = {name: torch.full_like(tokens, value) for name, value in _PER_TOKEN.items() if name in inputs}
        for name, tail in (added | {"input_ids": tokens}).items():
            inputs[name] = torch.cat([inputs[name], tail], 1)
        return inputs, tokens[0]

    def text(self, tokens: Any) -> str:
        return str(self._processor.decode(tokens, skip_special_tokens=True)).strip()

    def _rendered(self, turns: list[Any], **options: Any) -> Any:
        messages = [
            {"role": role, "content": one} for role, one in zip(("user", "assistant"), turns, strict=False)
        ]
        return self._processor.apply_chat_template(messages, **options, **self._options)


def to_network_device(inputs: Tensors, network: Any) -> Tensors:
    return dict(transformers.BatchFeature(inputs).to(device=network.device, dtype=network.dtype))


def _block(part: Part) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": f"{part}\n"}  # templates put nothing between blocks
    return (
        {"type": "image", "image": part}
        if isinstance(part, Image.Image)
        else {"type": "audio", "audio": part}
    )
